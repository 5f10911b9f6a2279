import type { Stats } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { disk } from "../disk/disk";
import { pathWithin, realPathSoFar, removeTree } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { type Stamp, stampOf } from "../disk/stamp";
import { walk } from "../disk/walk";
import { ancestorsOf, isAtOrUnder, nameOf, type WorkspacePath } from "../model/paths";
import type { HiddenPaths } from "../policy/hidden-paths";
import type { Store } from "../store/store";
import { type IgnoredChange, IgnoredClones } from "./ignored-clones";
import type { Layout } from "./layout";
import { changesIn, type Overlay } from "./overlays";
import type { Relocation } from "./relocation";
import type { Scanner } from "./scanner";

/**
 * An overlay costs no copy, but its folder cannot be removed, nor a folder in it renamed. So it is only for what
 * is too large to clone, and never for dependencies, whose tools do both.
 */
const TOO_LARGE_TO_CLONE = { entries: 500_000, bytes: 2 * 1024 * 1024 * 1024 };
/** A link to a larger folder outside stays a link. */
const LARGE = { entries: 5000, bytes: 256 * 1024 * 1024 };
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor)$/;

/** The files that git ignores, as a shadow has them: as clones, or through overlays if they are huge. */
export class IgnoredFiles {
  readonly clones: IgnoredClones;
  /** For each ignored symlink that has been met, what the shadow has a copy of in its place, if anything. */
  private readonly copiedTargets = new Map<WorkspacePath, string | undefined>();

  constructor(
    private readonly store: Store,
    private readonly slotFolder: string,
    private readonly layout: Pick<Layout, "overlays" | "placed">,
    links: Relocation,
    private readonly inWorkspace: Scanner,
    private readonly inShadow: Scanner,
    private readonly hidden: HiddenPaths,
  ) {
    this.clones = new IgnoredClones(slotFolder, store.root, inShadow.root, links, (path) =>
      this.statOriginal(path),
    );
  }

  get overlays(): Overlay[] {
    return this.layout.overlays.map((path) => {
      const own = join(this.slotFolder, "overlays", hashBytes(path).slice(0, 16));
      const lower = realPathSoFar(`${this.store.root}/${path}`);
      return { path, lower, upper: join(own, "upper"), work: join(own, "work") };
    });
  }

  /** Whether something in the shadow was put there as ignored, whatever the rules say of it now. */
  wasPlaced(path: WorkspacePath, stats: Stats): boolean {
    const { overlays, placed } = this.layout;
    return this.clones.has(path) || overlays.includes(path) || identityOf(path, stats) in placed;
  }

  /** Chooses the overlays afresh, and brings the clones up to date. The workspace has just been scanned. */
  reset(canOverlay: (folder: WorkspacePath) => boolean): void {
    const isLarge = (path: WorkspacePath): boolean =>
      !DEPENDENCIES.test(path) &&
      this.statOriginal(path)?.isDirectory() === true &&
      exceeds(realPathSoFar(`${this.store.root}/${path}`), TOO_LARGE_TO_CLONE);
    this.layout.overlays = this.inWorkspace
      .pathsWith("ignored")
      .filter((path) => canOverlay(path) && isLarge(path) && !this.hasHiddenFiles(path));
    this.layout.placed = {};
    removeTree(join(this.slotFolder, "overlays"));
    for (const folder of this.overlays.flatMap(({ upper, work }) => [upper, work])) disk.ensureFolder(folder);
    this.follow();
  }

  /** The last step of a reset. */
  markStart(): void {
    for (const path of this.layout.overlays) disk.ensureFolder(`${this.inShadow.root}/${path}`);
    this.notePlaced(this.inWorkspace.pathsWith("ignored"));
  }

  /** These stay ignored when the agent moves their folder, and with it the `.gitignore` that named them. */
  notePlaced(paths: readonly WorkspacePath[]): void {
    const all = new Set(paths);
    for (const path of paths.filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)))) {
      const stats = disk.stat(`${this.inShadow.root}/${path}`);
      if (stats) this.layout.placed[identityOf(path, stats)] = true;
    }
  }

  /** Everywhere, or only at some single files. Returns the files that changed in the workspace. */
  follow(hinted?: readonly WorkspacePath[]): WorkspacePath[] {
    const cloned = this.outsideOverlays(this.inWorkspace);
    const files = hinted?.filter((path) => cloned.includes(path) && this.statOriginal(path)?.isFile());
    return this.clones.follow(files ?? cloned, files === undefined);
  }

  /** What the agent did to them. */
  changes(): IgnoredChange[] {
    return [...this.clones.changes(this.outsideOverlays(this.inShadow)), ...this.overlays.flatMap(changesIn)];
  }

  /** The workspace's file that the agent's version started from. */
  originalOf(path: WorkspacePath): Stamp {
    const isInOverlay = this.layout.overlays.some((folder) => isAtOrUnder(path, folder));
    return isInOverlay ? stampOf(this.statOriginal(path)) : this.clones.originalOf(path);
  }

  /** Where to write a path of the shadow's while no command is running. */
  placeOf(path: WorkspacePath): { root: string; inner: string } {
    const isOverlaid = this.layout.overlays.some((folder) => isAtOrUnder(path, folder));
    const overlay = isOverlaid ? this.overlays.find((overlay) => isAtOrUnder(path, overlay.path)) : undefined;
    return overlay
      ? { root: overlay.upper, inner: path.slice(overlay.path.length + 1) }
      : { root: this.inShadow.root, inner: path };
  }

  /** The ignored symlinks to folders outside, or to anything outside where the link itself is what is ignored. */
  linksLeadingOutside(): { path: WorkspacePath; target: string; isCopied: boolean }[] {
    return [...this.copiedTargets.keys()].flatMap((path) => {
      const target = this.targetOutside(path);
      return target ? [{ path, target, isCopied: this.copiedTargets.get(path) !== undefined }] : [];
    });
  }

  /** A link out of the workspace would write through, so the shadow gets a copy of what it leads to. */
  private statOriginal(path: WorkspacePath): Stats | undefined {
    const stats = this.hidden.has(path) ? undefined : disk.stat(`${this.store.root}/${path}`);
    if (!stats?.isSymbolicLink()) return stats;
    if (!this.copiedTargets.has(path)) this.copiedTargets.set(path, this.targetToCopy(path));
    return disk.stat(this.copiedTargets.get(path) ?? "") ?? stats;
  }

  /** An overlay would show them. */
  private hasHiddenFiles(folder: WorkspacePath): boolean {
    if (this.hidden.isEmpty) return false;
    for (const [path] of walk(
      this.store.root,
      disk.list(`${this.store.root}/${folder}`).map((name) => `${folder}/${name}`),
    ))
      if (this.hidden.has(path)) return true;
    return false;
  }

  private targetToCopy(path: WorkspacePath): string | undefined {
    // A package finds its own dependencies from its real place, and links in a copy could go round in circles.
    const keepsLinks = (folder: WorkspacePath): boolean =>
      nameOf(folder) === "node_modules" || this.copiedTargets.get(folder) !== undefined;
    const target = ancestorsOf(path).some(keepsLinks) ? undefined : this.targetOutside(path);
    if (
      !target ||
      [this.store.root, this.store.stateFolder].some((own) => pathWithin(target, own) !== undefined)
    )
      return undefined;
    return DEPENDENCIES.test(path) || !exceeds(target, LARGE) ? target : undefined;
  }

  private targetOutside(path: WorkspacePath): string | undefined {
    const target = linkTargetOutside(this.store.root, path);
    const stats = target === undefined ? undefined : disk.stat(target);
    const isItselfIgnored = this.inWorkspace.obstacles.get(path) === "ignored";
    return stats?.isDirectory() || (stats?.isFile() && isItselfIgnored) ? target : undefined;
  }

  private outsideOverlays(scanner: Scanner): WorkspacePath[] {
    return scanner.pathsWith("ignored").filter((path) => !this.layout.overlays.includes(path));
  }
}

/** Where a symlink leads, if that is out of the workspace. */
export function linkTargetOutside(root: string, path: WorkspacePath): string | undefined {
  const link = `${root}/${path}`;
  if (!disk.stat(link)?.isSymbolicLink()) return undefined;
  const spelled = resolve(dirname(link), disk.readLink(link));
  // One that leads to another link of the workspace's is dealt with there.
  const target = pathWithin(root, spelled) === undefined ? realPathSoFar(link) : spelled;
  return pathWithin(root, target) === undefined ? target : undefined;
}

/** The same through a move. The birth time tells it from a new file that was given a freed inode. */
function identityOf(path: WorkspacePath, { ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs} ${nameOf(path)}`;
}

function exceeds(path: string, limit: typeof LARGE): boolean {
  let [entries, bytes] = [0, 0];
  for (const [, stats] of walk(dirname(path), [basename(path)])) {
    entries += 1;
    bytes += stats.size;
    if (entries > limit.entries || bytes > limit.bytes) return true;
  }
  return false;
}

export function isInDependencies(path: WorkspacePath): boolean {
  return ancestorsOf(path).some((folder) => DEPENDENCIES.test(folder) || nameOf(folder) === "site-packages");
}
