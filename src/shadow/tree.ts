import type { Stats } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { disk } from "../disk/disk";
import { exists, pathWithin, removeTree } from "../disk/files";
import { unlessDamaged } from "../disk/json";
import { TreeView } from "../disk/tree-view";
import type { Repository } from "../git/git";
import { IgnoreRules } from "../git/ignore-rules";
import { type Mirror, moveMirror } from "../git/mirror";
import type { Move } from "../model/change";
import { AnteroomError } from "../model/errors";
import { ABSENT, type FileState } from "../model/file-state";
import { remembered } from "../model/maps";
import { ancestorsOf, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import type { Isolation } from "../model/transaction";
import { HiddenPaths } from "../policy/hidden-paths";
import type { Store } from "../store/store";
import { BASE_FILES, BaseIndex } from "./base";
import { GeneratedFolders } from "./generated-folders";
import { HeldChanges } from "./held-changes";
import { CLONES_FILE } from "./ignored-clones";
import { IgnoredFiles, linkTargetOutside } from "./ignored-files";
import { IgnoredReader } from "./ignored-reader";
import { type Layout, LayoutFile } from "./layout";
import { OwnWork } from "./own-work";
import { Relocation } from "./relocation";
import { Scanner, WHOLE_TREE } from "./scanner";
import type { Slot } from "./slot";
import { TrackedFiles, type WorkspaceChange } from "./tracked-files";
import { isLinkedWorktree } from "./worktrees";
import { ShadowWriter } from "./writer";

/** The parts of a shadow on disk: its files, their base, the ignored files and the git mirrors. */
export class ShadowTree {
  /** The copy of the workspace's root. */
  readonly root: string;
  /** Where the agent sees it. */
  readonly agentRoot: string;
  /** The copy of its repository's top folder. */
  readonly top: string;
  readonly links: Relocation;
  readonly rules: IgnoreRules;
  readonly hidden: HiddenPaths;
  readonly base: BaseIndex;
  readonly tracked: TrackedFiles;
  readonly held: HeldChanges;
  readonly ignored: IgnoredFiles;
  readonly reader: IgnoredReader;
  readonly own = new OwnWork(this);
  /** How often the shadow has been scanned. */
  scans = 0;
  /** The ignored things that have gone along with a renamed folder during this run, by their old paths. */
  readonly moves = new Map<WorkspacePath, Move>();
  readonly writer: ShadowWriter;
  private readonly worktrees = new Map<WorkspacePath, boolean>();
  private readonly generated: GeneratedFolders;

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
      madeAt: { root: store.root, slot: folder },
      prefix,
      rules: "",
      hidden: new HiddenPaths(store.root).version,
      exceptions: [],
      overlays: [],
      placed: {},
      mirrors: [],
    });
    disk.ensureFolder(shadow.root);
    return shadow;
  }

  private constructor(
    readonly store: Store,
    readonly folder: string,
    readonly repository: Repository | undefined,
    readonly layout: Layout,
  ) {
    // Named as the real folder is, since tools and agents take the project's name from it.
    const made = layout.madeAt ?? { root: store.root, slot: folder };
    const top = join("tree", layout.prefix === "" ? basename(made.root) : "repository");
    this.top = join(folder, top);
    this.root = join(this.top, layout.prefix);
    this.agentRoot = layout.isolation === "mount" ? made.root : join(made.slot, top, layout.prefix);
    if (made.slot !== folder)
      layout.mirrors = layout.mirrors.map((mirror) => moveMirror(mirror, folder, this.root, store.root));
    this.links = new Relocation(store.root, this.agentRoot);
    this.rules = new IgnoreRules(store.root, repository);
    this.generated = new GeneratedFolders(this.root);
    this.hidden = new HiddenPaths(store.root);
    this.reader = new IgnoredReader(store, this.agentRoot, this.hidden);
    this.base = new BaseIndex(folder);
    this.layoutFile = new LayoutFile(folder);
    this.writer = new ShadowWriter(this.root, join(folder, "spare"));

    const isIgnored = (path: WorkspacePath, stats: Stats): boolean =>
      this.rules.ignores(path, stats.isDirectory());
    // A rule for a folder is meant for a link that stands in for it too.
    const isIgnoredInWorkspace = (path: WorkspacePath, stats: Stats): boolean =>
      isIgnored(path, stats) ||
      (stats.isSymbolicLink() &&
        linkTargetOutside(store.root, path) !== undefined &&
        this.rules.ignores(path, true));
    // What the agent writes at a hidden path is held, so that the rules deny it.
    const isIgnoredInShadow = (path: WorkspacePath, stats: Stats): boolean =>
      this.ignored.wasPlaced(path, stats) ||
      (!this.hidden.has(path) &&
        (isIgnored(path, stats) ||
          (stats.isDirectory() && (this.isWorktree(path) || this.isGenerated(path)))));
    const inShadow = new Scanner(this.root, "shadow", this.base, isIgnoredInShadow);
    const inWorkspace = new Scanner(
      store.root,
      "workspace",
      this.base,
      isIgnoredInWorkspace,
      this.hidden.has,
    );
    this.ignored = new IgnoredFiles(store, folder, layout, this.links, inWorkspace, inShadow, this.hidden);
    this.held = new HeldChanges(inShadow, this.base, store.blobs, this.links, store.root);
    this.tracked = new TrackedFiles(inWorkspace, this.held, this.base, this.writer, store.blobs, this.links);
  }

  get mirrors(): readonly Mirror[] {
    return this.layout.mirrors;
  }

  /** False when starting afresh would be better. */
  isWorthReusing(): boolean {
    const { madeAt, prefix, hidden } = this.layout;
    const isInPlace = madeAt?.slot === this.folder && prefix === prefixOf(this.store.root, this.repository);
    // Its files and its base may have what is hidden now.
    return isInPlace && hidden === this.hidden.version && !this.base.isBloated();
  }

  /** Looks for the agent's changes. Returns why they cannot be taken in, if they are past a limit. */
  scan(paths: readonly WorkspacePath[]): AnteroomError | undefined {
    try {
      this.scans += 1;
      this.worktrees.clear();
      this.generated.forget();
      this.held.scan(paths.some((path) => nameOf(path) === ".gitignore") ? WHOLE_TREE : paths);
      return undefined;
    } catch (error) {
      if (error instanceof AnteroomError && error.code === "invalid") return error;
      throw error;
    }
  }

  /** Lets go of the held changes, so that the next reset writes over them. */
  release(): void {
    for (const path of this.held.paths()) this.tracked.moveBase(path, this.held.stateOf(path));
    this.ignored.clones.abandon(this.held.scanner.pathsWith("ignored"));
  }

  /** Whether a change at this path is held, rather than listed as one to an ignored file. */
  tracks(path: WorkspacePath): boolean {
    if (this.base.get(path) || this.held.stateOf(path).kind !== "absent") return true;
    const { obstacles } = this.held.scanner;
    if ([path, ...ancestorsOf(path)].some((each) => obstacles.get(each) === "ignored")) return false;
    const isFolder =
      disk.stat(`${this.root}/${path}`)?.isDirectory() ??
      disk.stat(`${this.store.root}/${path}`)?.isDirectory();
    return (
      this.hidden.has(path) ||
      (!this.ignored.clones.has(path) && !this.rules.ignores(path, isFolder ?? false))
    );
  }

  /** Reads what the command sees at ignored paths, into the store. Undefined for what cannot be read. */
  ignoredStates(): (path: WorkspacePath) => FileState | undefined {
    const [views, workspace] = [new Map<string, TreeView>(), this.reader.workspace()];
    const viewOf = (root: string): TreeView => remembered(views, root, () => new TreeView(root));
    return (path): FileState | undefined => {
      const { root, inner } = this.ignored.placeOf(path);
      // An overlay shows the workspace's file until the command writes or deletes it.
      const [view, name] =
        root === this.root || viewOf(root).stat(inner) ? [viewOf(root), inner] : [workspace, path];
      return view.ifReadable(() => (view.stat(name) ? this.reader.stateOf(view.absolute(name)) : ABSENT));
    };
  }

  /** Whether a path lies in a linked worktree that the agent made, whose edits are held apart. */
  isInWorktree(path: WorkspacePath): boolean {
    return ancestorsOf(path).some((folder) => this.isWorktree(folder));
  }

  /** Returns the tracked paths that changed in the workspace. */
  followTracked(spared?: ReadonlySet<WorkspacePath>): WorkspaceChange[] {
    for (const path of this.tracked.pending()) this.ignored.clones.disown(path);
    return this.tracked.follow(spared);
  }

  updateMirrors(update: (mirror: Mirror) => Mirror): void {
    this.layout.mirrors = this.mirrors.map(update);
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

  /** Until it is saved, the slot has no whole shadow. So a reset that is cut short leaves nothing that looks like work. */
  markUnfinished(): void {
    this.layoutFile.remove();
  }

  save(): void {
    this.base.save();
    this.ignored.clones.save();
    this.layout.exceptions = [...new Set([...this.layout.exceptions, ...this.rules.exceptions])];
    this.layoutFile.write(this.layout);
  }

  /** It stays so, or a discard of the rule that names it would put all its files up for review. */
  private isGenerated(folder: WorkspacePath): boolean {
    const isGenerated = this.generated.has(folder);
    if (isGenerated) this.ignored.notePlaced([folder]);
    return isGenerated;
  }

  private isWorktree(folder: WorkspacePath): boolean {
    if (!this.worktrees.has(folder)) {
      const { root, inner } = this.ignored.placeOf(folder);
      this.worktrees.set(folder, isLinkedWorktree(join(root, inner)));
    }
    return this.worktrees.get(folder) === true;
  }
}

function prefixOf(root: string, repository: Repository | undefined): string {
  return (repository && pathWithin(repository.top, root)) ?? "";
}
