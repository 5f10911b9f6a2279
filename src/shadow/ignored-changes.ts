import { afterMoves } from "../commit/moves";
import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import { readState } from "../disk/read-state";
import { matches } from "../disk/stamp";
import { TreeView } from "../disk/tree-view";
import { ignoredMoves } from "../git/ignored-moves";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import { hasErrno } from "../model/errors";
import { ABSENT, sameState, stateKey } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { ancestorsOf, isInGitDirectory, parentOf, type WorkspacePath } from "../model/paths";
import { count } from "../model/text";
import type { IgnoredChange } from "./ignored-clones";
import type { ShadowTree } from "./tree";

/** An ignored folder with more changes than this is listed by count. */
const MOST_LISTED_PER_FOLDER = 20;
const MOST_INCLUDABLE_FILES = 500;
/** While the command runs, a larger file is likely to change again before anyone includes it. */
const LARGEST_EARLY_BYTES = 1024 * 1024;

/** A ledger entry, and what tells it from the same words said of earlier content. */
export interface Notice {
  effect: NewEffect;
  version?: string;
}

export interface IgnoredListing {
  notices: Notice[];
  includable: Delta[];
  kept: { path: WorkspacePath; files: number }[];
  /** The outermost of what lies too deep to be listed or parked. */
  tooLong: IgnoredChange[];
}

/** What the agent did to ignored files, apart from taking them along with a folder that it renamed. */
export function ownChanges(tree: ShadowTree): IgnoredChange[] {
  const changes = tree.ignored.changes();
  const { root, blobs } = tree.store;
  for (const move of changes.length > 0 ? ignoredMoves(root, tree.held.deltas(), blobs.read) : [])
    if (exists(`${tree.root}/${move.to}`)) tree.moves.set(move.from, move);
  const moves = [...tree.moves.values()];
  const back = moves.map(({ from, to }) => ({ from: to, to: from }));
  return changes.filter(({ path, file }) => {
    const other = afterMoves(path, file ? back : moves);
    if (other === path) return true;
    return file ? !tree.ignored.clones.isMovedClone(other, file) : !exists(`${tree.root}/${other}`);
  });
}

/** Lists those changes, and stores the files that are listed by name, so that the reviewer can include them. */
export function listIgnored(tree: ShadowTree, isLast: boolean): IgnoredListing {
  const { scanner } = tree.held;
  const changes = ownChanges(tree);
  const tooLong = changes.filter(({ path }) => scanner.isTooLong(path) && !scanner.isTooLong(parentOf(path)));
  const listing: IgnoredListing = { notices: [], includable: [], kept: [], tooLong };
  const workspace = new TreeView(tree.store.root);
  const largest = isLast ? LIMITS.diffBytes : LARGEST_EARLY_BYTES;
  const note = (path: WorkspacePath, what: string, version?: string): void => {
    const summary = `${what} (not applied)`;
    listing.notices.push({ effect: { kind: "ignored", origin: "scan", path, summary }, version });
  };
  const moved = new Set(tree.own.deltas().map(({ path }) => path));
  const isReviewed = (path: WorkspacePath): boolean => moved.has(path) || tree.isInWorktree(path);
  const files = changes.filter(
    ({ path, isFolder }) => !isFolder && !scanner.isTooLong(path) && !isReviewed(path),
  );
  for (const [folder, inFolder] of byFolder(tree, files)) {
    listing.kept.push({ path: folder, files: inFolder.length });
    if (inFolder.length > MOST_LISTED_PER_FOLDER) {
      note(folder, `Changed ${count(inFolder.length, "ignored file")} in ${folder}/`);
      continue;
    }
    for (const change of inFolder) {
      const hasRoom = listing.includable.length < MOST_INCLUDABLE_FILES;
      const delta = hasRoom ? deltaOf(tree, workspace, change, largest) : undefined;
      if (delta && !sameState(delta.before, delta.after)) listing.includable.push(delta);
      const what = `${change.file ? "Wrote" : "Deleted"} the ignored ${change.path}`;
      note(change.path, what, delta && stateKey(delta.after));
    }
  }
  return listing;
}

function byFolder(tree: ShadowTree, changes: readonly IgnoredChange[]): Map<WorkspacePath, IgnoredChange[]> {
  const tops = new Set([tree.held, tree.tracked].flatMap(({ scanner }) => scanner.pathsWith("ignored")));
  const groups = new Map<WorkspacePath, IgnoredChange[]>();
  for (const change of changes) {
    const folder = ancestorsOf(change.path).findLast((folder) => tops.has(folder)) ?? change.path;
    const group = groups.get(folder) ?? [];
    group.push(change);
    groups.set(folder, group);
  }
  return groups;
}

/** Undefined for a file that is too large, or that cannot be read just now. */
export function deltaOf(
  tree: ShadowTree,
  workspace: TreeView,
  { path, file }: IgnoredChange,
  largest: number,
): Delta | undefined {
  const { putFile } = tree.store.blobs;
  try {
    const [stats, real] = [file === undefined ? undefined : disk.stat(file), workspace.stat(path)];
    if (isInGitDirectory(path) || Math.max(stats?.size ?? 0, real?.size ?? 0) > largest) return undefined;
    const after = file === undefined ? ABSENT : tree.links.outOfShadow(readState(file, stats, putFile));
    // Calling the base absent makes a file that the user has changed since a conflict.
    const before = matches(tree.ignored.originalOf(path), real) ? workspace.state(path, putFile) : ABSENT;
    return before.kind === "directory" ? undefined : { path, before, after };
  } catch (error) {
    // A build may be replacing it this moment. It is listed all the same.
    if (hasErrno(error, "ENOENT", "EACCES", "EPERM", "EBUSY")) return undefined;
    throw error;
  }
}
