import type { Stats } from "node:fs";
import { disk } from "../disk/disk";
import { isSpecial } from "../disk/read-state";
import { TEMPORARY_PREFIX } from "../disk/swap";
import { TreeView } from "../disk/tree-view";
import { hasErrno } from "../model/errors";
import { ancestorsOf, childOf, isAtOrUnder, nameOf, type WorkspacePath } from "../model/paths";
import type { BaseIndex, Side } from "./base-index";
import { matches } from "./stamp";
import type { TreeWatcher } from "./tree-watcher";

export const WHOLE_TREE: readonly WorkspacePath[] = [""];

/** Why a scan went no further at some path. */
export type Obstacle = "ignored" | "git" | "special" | "unreadable" | "too-large";

/** Paths that may differ from the base, each with what is there now. */
export type Suspects = Map<WorkspacePath, Stats | undefined>;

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
  ) {}

  pathsWith(obstacle: Obstacle): WorkspacePath[] {
    return [...this.obstacles].filter(([, found]) => found === obstacle).map(([path]) => path);
  }

  /** Looks at and under `starts`. Those of `differing` that it reaches are suspects whatever their stamps. */
  scan(starts: Iterable<WorkspacePath>, differing: ReadonlyMap<WorkspacePath, unknown>): Suspects {
    const tree = new TreeView(this.root);
    // A path inside a folder that no scan has entered stands for that folder.
    const tops = new Set(
      [...starts].map((path) => ancestorsOf(path).findLast((up) => !this.isEntered(up)) ?? path),
    );
    const suspects: Suspects = new Map();
    for (const top of tops) {
      const isCovered = top !== "" && ["", ...ancestorsOf(top)].some((folder) => tops.has(folder));
      if (!isCovered) this.scanFrom(top, tree, differing, suspects);
    }
    return suspects;
  }

  private isEntered(folder: WorkspacePath): boolean {
    return folder === "" || this.base.stateOf(folder).kind === "directory" || this.newFolders.has(folder);
  }

  private scanFrom(
    top: WorkspacePath,
    tree: TreeView,
    differing: ReadonlyMap<WorkspacePath, unknown>,
    suspects: Suspects,
  ): void {
    const wasFolder = this.isEntered(top);
    const inReach = (paths: Iterable<WorkspacePath>): WorkspacePath[] =>
      wasFolder ? [...paths].filter((path) => isAtOrUnder(path, top)) : [top];
    for (const path of inReach(this.obstacles.keys())) this.obstacles.delete(path);
    for (const path of inReach(this.newFolders)) this.newFolders.delete(path);

    const seen = new Set([""]);
    const unreadable: WorkspacePath[] = [];
    const visit = (path: WorkspacePath): void => {
      try {
        const stats = path === top ? tree.stat(path) : disk.stat(tree.absolute(path));
        const standing = stats && (path === "" ? "unchanged" : this.classify(path, stats));
        if (!stats || !standing) return;
        seen.add(path);
        if (standing === "suspect" || differing.has(path)) suspects.set(path, stats);
        if (!stats.isDirectory()) return;
        if ((stats.mode & 0o200) === 0) this.lockedFolders.add(path);
        this.watcher?.enter(path);
        for (const name of disk.list(tree.absolute(path))) visit(childOf(path, name));
      } catch (error) {
        if (!hasErrno(error, "EACCES", "EPERM")) throw error;
        this.obstacles.set(path, "unreadable");
        unreadable.push(path);
      }
    };
    visit(top);

    for (const path of [...inReach(this.base.paths()), ...inReach(differing.keys())]) {
      const isKnown = this.base.get(path) !== undefined || differing.has(path);
      const isGone = isKnown && !seen.has(path) && !unreadable.some((folder) => isAtOrUnder(path, folder));
      if (isGone) suspects.set(path, undefined);
    }
  }

  /** Undefined for what is not part of the tracked tree. */
  private classify(path: WorkspacePath, stats: Stats): "unchanged" | "suspect" | undefined {
    const entry = this.base.get(path);
    const isFolder = stats.isDirectory();
    if (entry && (isFolder ? entry.state.kind === "directory" : matches(entry[this.side], stats)))
      return "unchanged";

    const name = nameOf(path);
    if (name.startsWith(TEMPORARY_PREFIX)) return undefined;
    if (name === ".git") this.obstacles.set(path, "git");
    else if (!entry && this.isIgnored(path, stats)) this.obstacles.set(path, "ignored");
    else if (isSpecial(stats)) this.obstacles.set(path, "special");
    if (this.obstacles.has(path)) return undefined;
    if (isFolder) this.newFolders.add(path);
    return "suspect";
  }
}
