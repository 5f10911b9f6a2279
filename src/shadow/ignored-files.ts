import type { Stats } from "node:fs";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { removeTree } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { walk } from "../disk/walk";
import { isAtOrUnder, nameOf, type WorkspacePath } from "../model/paths";
import type { IgnoredChange, IgnoredClones } from "./ignored-clones";
import type { Scanner } from "./scanner";
import type { Layout } from "./slot";

/** The files that git ignores, as a shadow has them: large folders through overlays, the rest as clones. */
export class IgnoredFiles {
  private readonly overlaysFolder: string;
  /** These stay ignored when the agent moves their folder, and with it the `.gitignore` that named them. */
  private readonly atStart = new Set<string>();

  constructor(
    slotFolder: string,
    private readonly layout: Pick<Layout, "overlays">,
    readonly clones: IgnoredClones,
    private readonly inWorkspace: Scanner,
    private readonly inShadow: Scanner,
  ) {
    this.overlaysFolder = join(slotFolder, "overlays");
  }

  get overlays(): Overlay[] {
    return this.layout.overlays.map((path) => {
      const own = join(this.overlaysFolder, hashBytes(path).slice(0, 16));
      return { path, upper: join(own, "upper"), work: join(own, "work") };
    });
  }

  /** Whether something in the shadow was put there as ignored, whatever the rules say of it now. */
  wasPlaced(path: WorkspacePath, stats: Stats): boolean {
    return (
      this.clones.has(path) ||
      this.layout.overlays.includes(path) ||
      this.atStart.has(identityOf(path, stats))
    );
  }

  /** Chooses the overlays afresh, and brings the clones up to date. The workspace has just been scanned. */
  reset(withOverlays: boolean): void {
    const paths = this.inWorkspace.pathsWith("ignored");
    this.layout.overlays = paths.filter((path) => withOverlays && isLargeFolder(this.inWorkspace.root, path));
    removeTree(this.overlaysFolder);
    for (const folder of this.overlays.flatMap(({ upper, work }) => [upper, work])) disk.ensureFolder(folder);
    this.follow();
  }

  /** The last step before a command starts. */
  markStart(): void {
    for (const path of this.layout.overlays) disk.ensureFolder(`${this.inShadow.root}/${path}`);
    for (const path of this.inWorkspace.pathsWith("ignored")) {
      const stats = disk.stat(`${this.inShadow.root}/${path}`);
      if (stats) this.atStart.add(identityOf(path, stats));
    }
  }

  /** Everywhere, or only at some single files. Returns the files that changed in the workspace. */
  follow(hinted?: readonly WorkspacePath[]): WorkspacePath[] {
    const cloned = this.outsideOverlays(this.inWorkspace);
    const files = hinted?.filter(
      (path) => cloned.includes(path) && disk.stat(`${this.inWorkspace.root}/${path}`)?.isFile(),
    );
    return this.clones.follow(files ?? cloned, files === undefined);
  }

  /** What the agent did to them. */
  changes(): IgnoredChange[] {
    return [...this.clones.changes(this.outsideOverlays(this.inShadow)), ...this.overlays.flatMap(changesIn)];
  }

  /** False if the agent's version did not start from the one that the workspace has now. */
  isOfCurrent(path: WorkspacePath): boolean {
    return this.layout.overlays.some((folder) => isAtOrUnder(path, folder)) || this.clones.isOfCurrent(path);
  }

  private outsideOverlays(scanner: Scanner): WorkspacePath[] {
    return scanner.pathsWith("ignored").filter((path) => !this.layout.overlays.includes(path));
  }
}

/** The same through a move. The birth time tells it from a new file that was given a freed inode. */
function identityOf(path: WorkspacePath, { ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs} ${nameOf(path)}`;
}

/** Below both of these a clone is cheap, and the agent can remove it, which it cannot do to a mount point. */
const LARGE = { entries: 5000, bytes: 256 * 1024 * 1024 };
/** Builds remove their output folder as a matter of course. Nothing does that to these. */
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor)$/;
const LARGE_DEPENDENCIES = { entries: 200, bytes: 16 * 1024 * 1024 };

/** A large ignored folder that the agent sees through an overlay: its writes go to `upper`. */
export interface Overlay {
  path: WorkspacePath;
  upper: string;
  work: string;
}

function isLargeFolder(root: string, path: WorkspacePath): boolean {
  const large = DEPENDENCIES.test(path) ? LARGE_DEPENDENCIES : LARGE;
  let [entries, bytes] = [0, 0];
  for (const [, stats] of walk(root, [path])) {
    if (entries === 0 && !stats.isDirectory()) return false;
    entries += 1;
    bytes += stats.size;
    if (entries > large.entries || bytes > large.bytes) return true;
  }
  return false;
}

function changesIn({ path, upper }: Overlay): IgnoredChange[] {
  return [...walk(upper, disk.list(upper))]
    .filter(([, stats]) => !stats.isDirectory())
    .map(([inner, stats]) => ({
      path: `${path}/${inner}`,
      // An overlay records a deletion as a character device.
      file: stats.isCharacterDevice() ? undefined : `${upper}/${inner}`,
    }));
}
