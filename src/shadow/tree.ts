import type { Stats } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { disk } from "../disk/disk";
import { exists, pathWithin, removeTree } from "../disk/files";
import { unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import type { Repository } from "../git/git";
import { IgnoreRules } from "../git/ignore-rules";
import { createMirrors, followRealHistory, type Mirror, nestedRepositories } from "../git/mirror";
import { AnteroomError } from "../model/errors";
import { byPath, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import type { Isolation } from "../model/transaction";
import type { Store } from "../store/store";
import { BASE_FILES, BaseIndex } from "./base";
import { HeldChanges } from "./held-changes";
import { CLONES_FILE, IgnoredClones } from "./ignored-clones";
import { IgnoredFiles } from "./ignored-files";
import { Relocation } from "./relocation";
import { Scanner, WHOLE_TREE } from "./scanner";
import type { Slot } from "./slot";
import { type Layout, LayoutFile } from "./slot";
import { TrackedFiles } from "./tracked-files";
import { ShadowWriter } from "./writer";

/** The parts of a shadow on disk: its files, their base, the ignored files and the git mirrors. */
export class ShadowTree {
  /** The copy of the workspace's root. */
  readonly root: string;
  /** Where the agent sees it. */
  readonly agentRoot: string;
  readonly links: Relocation;
  readonly rules: IgnoreRules;
  readonly base: BaseIndex;
  readonly tracked: TrackedFiles;
  readonly held: HeldChanges;
  readonly ignored: IgnoredFiles;
  private readonly writer: ShadowWriter;
  private readonly top: string;
  private readonly layoutFile: LayoutFile;

  /** The shadow that a slot already has, if it is whole. */
  static find({ store, folder }: Slot, repository: Repository | undefined): ShadowTree | undefined {
    const shadow = unlessDamaged(() => {
      const layout = new LayoutFile(folder).read();
      return layout && new ShadowTree(store, folder, repository, layout);
    });
    return shadow && exists(shadow.root) && exists(join(folder, BASE_FILES.log)) ? shadow : undefined;
  }

  /** Starts a slot afresh. */
  static create(
    { store, folder }: Slot,
    repository: Repository | undefined,
    isolation: Isolation,
  ): ShadowTree {
    new LayoutFile(folder).remove();
    for (const name of [...Object.values(BASE_FILES), CLONES_FILE, "tree"]) removeTree(join(folder, name));
    const prefix = prefixOf(store.root, repository);
    const shadow = new ShadowTree(store, folder, repository, {
      isolation,
      prefix,
      rules: "",
      exceptions: [],
      overlays: [],
      mirrors: [],
    });
    disk.ensureFolder(shadow.root);
    return shadow;
  }

  private constructor(
    readonly store: Store,
    readonly folder: string,
    private readonly repository: Repository | undefined,
    private readonly layout: Layout,
  ) {
    // Named as the real folder is, since tools and agents take the project's name from it.
    this.top = join(folder, "tree", layout.prefix === "" ? basename(store.root) : "repository");
    this.root = join(this.top, layout.prefix);
    this.agentRoot = layout.isolation === "mount" ? store.root : this.root;
    this.links = new Relocation(store.root, this.agentRoot);
    this.rules = new IgnoreRules(store.root, repository);
    this.base = new BaseIndex(folder);
    this.layoutFile = new LayoutFile(folder);
    this.writer = new ShadowWriter(this.root, join(folder, "spare"));

    const isIgnored = (path: WorkspacePath, stats: Stats): boolean =>
      this.rules.ignores(path, stats.isDirectory());
    const isIgnoredInShadow = (path: WorkspacePath, stats: Stats): boolean =>
      this.ignored.wasPlaced(path, stats) || isIgnored(path, stats);
    const inShadow = new Scanner(this.root, "shadow", this.base, isIgnoredInShadow);
    const inWorkspace = new Scanner(store.root, "workspace", this.base, isIgnored);
    const clones = new IgnoredClones(folder, store.root, this.root, this.links);
    this.ignored = new IgnoredFiles(folder, layout, clones, inWorkspace, inShadow);
    this.held = new HeldChanges(inShadow, this.base, store.blobs, this.links, store.root);
    this.tracked = new TrackedFiles(inWorkspace, this.held, this.base, this.writer, store.blobs, this.links);
  }

  get mirrors(): readonly Mirror[] {
    return this.layout.mirrors;
  }

  /** False when starting afresh would be better. */
  isWorthReusing(): boolean {
    return this.layout.prefix === prefixOf(this.store.root, this.repository) && !this.base.isBloated();
  }

  /** Looks for the agent's changes. Returns why they cannot be taken in, if they are past a limit. */
  scan(paths: readonly WorkspacePath[]): AnteroomError | undefined {
    try {
      this.held.scan(paths);
      return undefined;
    } catch (error) {
      if (error instanceof AnteroomError && error.code === "invalid") return error;
      throw error;
    }
  }

  /** Makes a scanned shadow the same as the workspace. Whatever it held must be in the store by now. */
  reset(withOverlays: boolean): void {
    // So that a reset that is cut short leaves nothing that looks like work.
    this.layoutFile.remove();
    this.clearLeftovers();

    this.writer.isAlone = true;
    this.tracked.scanWorkspace(WHOLE_TREE);
    this.followTracked();
    this.untrackNewlyIgnored();
    this.ignored.reset(withOverlays);
    // Clones that have just gone may have kept a folder from going.
    this.followTracked();
    this.ignored.markStart();

    const own = this.repository ? [{ real: this.repository, top: this.top }] : [];
    const nested = nestedRepositories(this.store.root, this.tracked.scanner.pathsWith("git"), this.root);
    this.layout.mirrors = createMirrors([...own, ...nested], join(this.folder, "borrowed"), this.store.root);
    this.tracked.replaced.clear();
    this.writer.clear();
    this.writer.isAlone = false;
    this.save();
  }

  /** Lets go of the held changes, so that the next reset writes over them. */
  release(): void {
    for (const path of this.held.paths()) this.tracked.moveBase(path, this.held.stateOf(path));
    this.ignored.clones.abandon(this.held.scanner.pathsWith("ignored"));
  }

  /** Whether a change at this path is held, rather than listed as one to an ignored file. */
  tracks(path: WorkspacePath): boolean {
    if (this.base.get(path) || this.held.stateOf(path).kind !== "absent") return true;
    const isFolder =
      disk.stat(`${this.root}/${path}`)?.isDirectory() ??
      disk.stat(`${this.store.root}/${path}`)?.isDirectory();
    return !this.ignored.clones.has(path) && !this.rules.ignores(path, isFolder ?? false);
  }

  /** Returns the tracked paths that changed in the workspace. */
  followTracked(): WorkspacePath[] {
    for (const path of this.tracked.pending()) this.ignored.clones.disown(path);
    return this.tracked.follow();
  }

  followGit(): void {
    this.layout.mirrors = this.mirrors.map((mirror) => followRealHistory(mirror, this.store.root));
  }

  /** What the agent wrote above its working directory, taking that for the workspace's surroundings. */
  besideRoot(): { path: string; file: string }[] {
    const own = [this.root, join(this.top, ".git"), join(this.folder, "tree", "git-pointer")];
    const onTheWay = (file: string): boolean => own.some((path) => pathWithin(file, path) !== undefined);
    const found: string[] = [];
    for (let folder = dirname(this.root); folder !== this.folder; folder = dirname(folder)) {
      found.push(...disk.list(folder).map((name) => join(folder, name)));
    }
    return found
      .filter((file) => !onTheWay(file))
      .map((file) => ({ path: relative(this.root, file).replaceAll(sep, "/"), file }));
  }

  /** Each `.git` that the agent made. */
  newRepositories(): WorkspacePath[] {
    const mirrored = this.mirrors.map(({ top }) => pathWithin(this.root, top));
    return this.held.scanner.pathsWith("git").filter((path) => !mirrored.includes(parentOf(path)));
  }

  save(): void {
    this.base.save();
    this.ignored.clones.save();
    this.layout.exceptions = [...new Set([...this.layout.exceptions, ...this.rules.exceptions])];
    this.layoutFile.write(this.layout);
  }

  /** Takes away all that the last command left but tracked files, which `follow` puts right. */
  private clearLeftovers(): void {
    const { scanner } = this.held;
    for (const path of scanner.lockedFolders) disk.chmod(`${this.root}/${path}`, 0o755);
    for (const { file } of this.besideRoot()) removeTree(file);
    this.release();
    this.writer.clear();
    removeTree(join(this.top, ".git"));
    for (const [path, obstacle] of scanner.obstacles)
      if (obstacle !== "ignored") removeTree(`${this.root}/${path}`);
    this.ignored.clones.dropChanges(scanner.pathsWith("ignored"));
    scanner.obstacles.clear();
  }

  /** Scans ask the rules only about new paths, so a change of rules needs this pass over the known ones. */
  private untrackNewlyIgnored(): void {
    const ruleFiles = this.base
      .outline()
      .filter(({ path }) => nameOf(path) === ".gitignore")
      .sort(byPath);
    const rules = hashBytes(
      JSON.stringify([this.rules.outerRules(), ruleFiles.map(({ path, state }) => [path, state])]),
    );
    // The first scan has just asked about every path.
    const isUnchanged = this.layout.rules === "" || this.layout.rules === rules;
    const doubted = isUnchanged
      ? this.layout.exceptions.flatMap((path) => this.base.get(path) ?? [])
      : this.base.all();
    this.layout.rules = rules;
    this.layout.exceptions = [];
    const ignored = doubted.filter(({ path, state }) => this.rules.ignores(path, state.kind === "directory"));
    for (const { path } of ignored) {
      removeTree(`${this.root}/${path}`);
      this.base.delete(path);
    }
    this.tracked.scanWorkspace(ignored.map(({ path }) => path));
  }
}

function prefixOf(root: string, repository: Repository | undefined): string {
  return (repository && pathWithin(repository.top, root)) ?? "";
}
