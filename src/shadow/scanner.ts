import type { Stats } from "node:fs";
import { disk } from "../disk/disk";
import { isSpecial } from "../disk/read-state";
import { matches } from "../disk/stamp";
import { TEMPORARY_PREFIX } from "../disk/swap";
import { TreeView } from "../disk/tree-view";
import { hasErrno } from "../model/errors";
import { ancestorsOf, childOf, isAtOrUnder, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import type { BaseIndex } from "./base";
import { FolderLister } from "./fingerprints";
import type { Side } from "./stamp-index";
import type { TreeWatcher } from "./tree-watcher";

export const WHOLE_TREE: readonly WorkspacePath[] = [""];

/** The system's limit, less room for the state folder's path and for one more name. */
const LONGEST_PATH = ({ win32: 32_767, darwin: 1024 }[process.platform as string] ?? 4096) - 512;

/** Why a scan went no further at some path. */
export type Obstacle = "ignored" | "git" | "special" | "unreadable" | "too-large" | "too-long";

/** Paths that may differ from the base, each with what is there now. A symlink counts as a file. */
type Suspects = Map<WorkspacePath, "folder" | "file" | "nothing">;

/** What one scan goes by, and what it has found so far. */
interface Walk {
  tree: TreeView;
  differing: ReadonlyMap<WorkspacePath, unknown>;
  /** The folders that those are directly in. */
  differingFolders: ReadonlySet<WorkspacePath>;
  lister: FolderLister;
  suspects: Suspects;
  seen: Set<WorkspacePath>;
  unreadable: WorkspacePath[];
}

/** Walks one side, the workspace or its shadow, and compares stamps with the base. It reads no file. */
export class Scanner {
  /** As of the latest scan that reached each of them. */
  readonly obstacles = new Map<WorkspacePath, Obstacle>();
  /** Folders that a scan has entered and that are not in the base. */
  private readonly newFolders = new Set<WorkspacePath>();
  /** Folders that their owner may not write. */
  readonly lockedFolders = new Set<WorkspacePath>();
  /** Once set, it is told of each folder that a scan enters. */
  watcher: TreeWatcher | undefined;

  constructor(
    readonly root: string,
    private readonly side: Side,
    private readonly base: BaseIndex,
    private readonly isIgnored: (path: WorkspacePath, stats: Stats) => boolean,
    private readonly isHidden?: (path: WorkspacePath) => boolean,
  ) {}

  /** A look at its side, in which what is hidden is absent. */
  view(): TreeView {
    return new TreeView(this.root, undefined, this.isHidden);
  }

  /** Past this, what lies in a folder could not be named to the system, in this tree or in a copy of it. */
  isTooLong(path: WorkspacePath): boolean {
    return path.length > LONGEST_PATH / 4 && Buffer.byteLength(path) > LONGEST_PATH;
  }

  pathsWith(obstacle: Obstacle): WorkspacePath[] {
    return [...this.obstacles].filter(([, found]) => found === obstacle).map(([path]) => path);
  }

  /** Looks at and under `starts`. Those of `differing` that it reaches are suspects whatever their stamps. */
  scan(starts: Iterable<WorkspacePath>, differing: ReadonlyMap<WorkspacePath, unknown>): Suspects {
    // A path inside a folder that no scan has entered stands for that folder.
    const tops = new Set(
      [...starts].map((path) => ancestorsOf(path).findLast((up) => !this.isEntered(up)) ?? path),
    );
    using lister = this.startLister(tops.has(""));
    const walk: Walk = {
      tree: new TreeView(this.root),
      differing,
      differingFolders: new Set([...differing.keys()].map(parentOf)),
      lister,
      suspects: new Map(),
      seen: new Set([""]),
      unreadable: [],
    };
    for (const top of tops) {
      const isCovered = top !== "" && ["", ...ancestorsOf(top)].some((folder) => tops.has(folder));
      if (!isCovered) this.scanFrom(top, walk);
    }
    return walk.suspects;
  }

  private startLister(isWhole: boolean): FolderLister {
    const folders = isWhole ? this.base.folders().map(({ path }) => path) : [];
    // A folder that is about to be watched must be looked at after that, so that no change falls between.
    const ahead = folders.filter((folder) => this.watcher?.isWatching(folder) ?? true);
    return new FolderLister(this.root, this.side, this.base, ahead);
  }

  private isEntered(folder: WorkspacePath): boolean {
    return folder === "" || this.base.stateOf(folder).kind === "directory" || this.newFolders.has(folder);
  }

  private scanFrom(top: WorkspacePath, walk: Walk): void {
    const { tree, differing, suspects, seen, lister, unreadable } = walk;
    const wasFolder = this.isEntered(top);
    const inReach = (paths: Iterable<WorkspacePath>): WorkspacePath[] =>
      wasFolder ? [...paths].filter((path) => isAtOrUnder(path, top)) : [top];
    for (const path of inReach(this.obstacles.keys())) this.obstacles.delete(path);
    for (const path of inReach(this.newFolders)) this.newFolders.delete(path);

    this.visit(top, () => tree.stat(top), walk);

    const inBase = wasFolder ? lister.pathsToMeet((folder) => isAtOrUnder(folder, top)) : [];
    for (const path of [top, ...inBase, ...inReach(differing.keys())]) {
      const isKnown = (): boolean => differing.has(path) || this.base.get(path) !== undefined;
      const isGone = !seen.has(path) && isKnown() && !unreadable.some((folder) => isAtOrUnder(path, folder));
      if (isGone) suspects.set(path, "nothing");
    }
  }

  private visit(path: WorkspacePath, stat: (absolute: string) => Stats | undefined, walk: Walk): void {
    try {
      const stats = stat(walk.tree.absolute(path));
      const standing = stats && (path === "" ? "unchanged" : this.classify(path, stats));
      if (!stats || !standing) return;
      walk.seen.add(path);
      if (standing === "suspect" || walk.differing.has(path))
        walk.suspects.set(path, stats.isDirectory() ? "folder" : "file");
      if (!stats.isDirectory()) return;
      if ((stats.mode & 0o200) === 0) this.lockedFolders.add(path);
      this.watcher?.enter(path);
      const names = walk.differingFolders.has(path)
        ? disk.list(walk.tree.absolute(path))
        : walk.lister.namesToVisit(path);
      for (const name of names) this.visit(childOf(path, name), disk.stat, walk);
    } catch (error) {
      if (!hasErrno(error, "EACCES", "EPERM")) throw error;
      this.obstacles.set(path, "unreadable");
      walk.unreadable.push(path);
    }
  }

  /** Undefined for what is not part of the tracked tree. */
  private classify(path: WorkspacePath, stats: Stats): "unchanged" | "suspect" | undefined {
    const entry = this.base.get(path);
    const isFolder = stats.isDirectory();
    if (entry && (isFolder ? entry.state.kind === "directory" : matches(entry[this.side], stats)))
      return "unchanged";

    const name = nameOf(path);
    if (name.startsWith(TEMPORARY_PREFIX) || (!entry && this.isHidden?.(path))) return undefined;
    if (this.isTooLong(path)) this.obstacles.set(path, "too-long");
    else if (name === ".git") this.obstacles.set(path, "git");
    else if (!entry && this.isIgnored(path, stats)) this.obstacles.set(path, "ignored");
    else if (isSpecial(stats)) this.obstacles.set(path, "special");
    if (this.obstacles.has(path)) return undefined;
    if (isFolder) this.newFolders.add(path);
    return "suspect";
  }
}
