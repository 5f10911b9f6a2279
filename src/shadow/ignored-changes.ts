import { afterMoves } from "../commit/moves";
import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import type { TreeView } from "../disk/tree-view";
import { ignoredMoves } from "../git/ignored-moves";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import type { LeftOut } from "../model/events";
import { stateKey } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { addTo } from "../model/maps";
import { ancestorsOf, byPath, childOf, isInGitDirectory, parentOf, type WorkspacePath } from "../model/paths";
import { count } from "../model/text";
import type { IgnoredChange } from "./ignored-clones";
import { isInDependencies } from "./ignored-files";
import type { ShadowTree } from "./tree";

/** An ignored folder with more changes than this is listed by count. */
const MOST_LISTED_PER_FOLDER = 20;
const MOST_LISTED_FILES = 500;
/** While the command runs, a larger file is likely to change again before anyone reads it. */
const LARGEST_EARLY_BYTES = 1024 * 1024;
/** How much the rules read of the folders that are listed by count, and that the workspace does not ignore. */
const MOST_CHECKED = { files: 2000, bytes: 32 * 1024 * 1024, bytesEach: 1024 * 1024 };

/** A ledger entry, and what tells it from the same words said of earlier content. */
export interface Notice {
  effect: NewEffect;
  version?: string;
}

export interface IgnoredListing extends Pick<LeftOut, "ignored" | "kept" | "unlisted"> {
  notices: Notice[];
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

/** Those of the changes that the reviewer could include: they are in no transaction, and the workspace lacks them. */
export function includableAmong(tree: ShadowTree, changes: readonly IgnoredChange[]): IgnoredChange[] {
  const workspace = tree.reader.workspace();
  const moved = new Set(tree.own.deltas().map(({ path }) => path));
  const isElsewhere = (path: WorkspacePath): boolean => moved.has(path) || tree.isInWorktree(path);
  return changes
    .filter(({ path }) => !tree.held.scanner.isTooLong(path) && !isElsewhere(path) && !isInGitDirectory(path))
    .filter((change) => !tree.reader.isAsInWorkspace(workspace, change));
}

/** Lists those changes, and stores the files that the reviewer or the rules are to read. */
export function listIgnored(
  tree: ShadowTree,
  changes: readonly IgnoredChange[],
  isLast: boolean,
): IgnoredListing {
  const { scanner } = tree.held;
  const tooLong = changes.filter(({ path }) => scanner.isTooLong(path) && !scanner.isTooLong(parentOf(path)));
  const listing: IgnoredListing = { notices: [], ignored: [], kept: [], unlisted: [], tooLong };
  const workspace = tree.reader.workspace();
  const largest = isLast ? LIMITS.diffBytes : LARGEST_EARLY_BYTES;
  const note = (path: WorkspacePath, what: string, version?: string): void => {
    const summary = `${what} (not applied)`;
    listing.notices.push({ effect: { kind: "ignored", origin: "scan", path, summary }, version });
  };
  const files = includableAmong(tree, changes).filter(({ isFolder }) => !isFolder);
  const toCheck: IgnoredChange[][] = [];
  for (const [folder, inFolder] of byFolder(tree, files.sort(byPath))) {
    listing.kept.push({ path: folder, files: inFolder.length, isFolder: inFolder[0]?.path !== folder });
    const isByCount = inFolder.length > MOST_LISTED_PER_FOLDER;
    if (isByCount) note(folder, `Changed ${count(inFolder.length, "ignored file")} in ${folder}/`);
    const hasRoom = !isByCount && listing.ignored.length < MOST_LISTED_FILES;
    if (!hasRoom && !inFolder.every(({ path }) => tree.rules.ignores(path, false))) toCheck.push(inFolder);
    for (const change of isByCount ? [] : inFolder) {
      const delta = hasRoom ? deltaOf(tree, workspace, change, largest) : undefined;
      if (delta) listing.ignored.push(delta);
      const what = `${change.file ? "Wrote" : "Deleted"} the ignored ${change.path}`;
      note(change.path, what, delta && stateKey(delta.after));
    }
  }
  const written = toCheck.flat().filter(({ file }) => file !== undefined);
  listing.unlisted = withinBudget(written)
    .flatMap((change) => deltaOf(tree, workspace, change, MOST_CHECKED.bytesEach) ?? [])
    .sort(byPath);
  const unread = written.length - listing.unlisted.length;
  const summary = `The rules have not read ${count(unread, "new ignored file")} that your own ignore rules do not cover`;
  if (unread > 0) listing.notices.push({ effect: { kind: "gap", origin: "scan", summary } });
  return listing;
}

/** What the agent may have written itself comes first: outside installed packages, and then the latest. */
function withinBudget(changes: readonly IgnoredChange[]): IgnoredChange[] {
  let bytes = 0;
  return changes
    .flatMap((change) => {
      const stats = disk.stat(change.file ?? "");
      const rank = Number(isInDependencies(change.path));
      return stats && stats.size <= MOST_CHECKED.bytesEach ? [{ change, stats, rank }] : [];
    })
    .sort((a, b) => a.rank - b.rank || b.stats.mtimeMs - a.stats.mtimeMs)
    .slice(0, MOST_CHECKED.files)
    .flatMap(({ change, stats }) => {
      bytes += stats.size;
      return bytes <= MOST_CHECKED.bytes ? [change] : [];
    });
}

function byFolder(tree: ShadowTree, changes: readonly IgnoredChange[]): Map<WorkspacePath, IgnoredChange[]> {
  const tops = new Set([tree.held, tree.tracked].flatMap(({ scanner }) => scanner.pathsWith("ignored")));
  // Tools make folders with a `.gitignore` that names all that is in them, itself too.
  const isTop = (folder: WorkspacePath): boolean =>
    tops.has(folder) || tops.has(childOf(folder, ".gitignore"));
  const groups = new Map<WorkspacePath, IgnoredChange[]>();
  for (const change of changes) {
    const folder = ancestorsOf(change.path).findLast(isTop) ?? change.path;
    addTo(groups, folder, [change]);
  }
  return groups;
}

/** Undefined for a file that is too large, that cannot be read just now, or that takes a folder's place. */
export function deltaOf(
  tree: ShadowTree,
  workspace: TreeView,
  change: IgnoredChange,
  largest: number,
): Delta | undefined {
  const delta = tree.reader.deltaOf(workspace, change, tree.ignored.originalOf(change.path), largest);
  return delta?.before.kind === "directory" ? undefined : delta;
}
