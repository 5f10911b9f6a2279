import { mergeBytes } from "../diff/merge";
import type { TreeView } from "../disk/tree-view";
import { type Change, type Conflict, type Delta, isChange, isFolderOnly } from "../model/change";
import { ABSENT, type FileState, type RegularFile, sameState, significantMode } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { remembered } from "../model/maps";
import { ancestorsOf, byPath, childOf, parentOf, type WorkspacePath } from "../model/paths";
import type { Blobs } from "../store/blobs";

export interface Rebased {
  /** A delta that conflicts stays as it was. */
  deltas: Delta[];
  conflicts: Conflict[];
  /** Paths whose base is no longer what the workspace has. */
  moved: WorkspacePath[];
}

const UNREADABLE = "It cannot be read in the workspace, as permission is denied";
const LEFT_OUT = "Your sparse checkout leaves it out. Bring it in with git sparse-checkout add";

/** Where a merge finds content, and puts what it makes. */
export type MergeBlobs = Pick<Blobs, "has" | "read" | "put" | "putFile">;

export type Rename = Pick<Change, "path" | "from">;

/** The merged state, or why there is none. */
export function mergeStates(
  blobs: MergeBlobs,
  base: FileState,
  ours: FileState,
  theirs: FileState,
): FileState | string {
  if (sameState(ours, base) || sameState(ours, theirs)) return theirs;
  if (sameState(theirs, base)) return ours;
  if (base.kind === "absent") return "It has also been created in the workspace, with other content";
  if (ours.kind === "absent") return "It has been deleted or moved in the workspace";
  if (theirs.kind === "absent") return "It is to be deleted, but has changed in the workspace";
  if (base.kind !== "file" || ours.kind !== "file" || theirs.kind !== "file") {
    return "It has changed in the workspace too, and only files can be merged";
  }
  const mode = significantMode(theirs.mode) === significantMode(base.mode) ? ours.mode : theirs.mode;
  const content = mergeContent(blobs, base, ours, theirs);
  return typeof content === "string" ? content : { ...theirs, blob: content.blob, size: content.size, mode };
}

function mergeContent(
  blobs: MergeBlobs,
  base: RegularFile,
  ours: RegularFile,
  theirs: RegularFile,
): RegularFile | string {
  if (ours.blob === base.blob || ours.blob === theirs.blob) return theirs;
  if (theirs.blob === base.blob) return ours;
  if ([base, ours, theirs].some(({ size }) => size > LIMITS.diffBytes))
    return "It has changed in the workspace too, and is too large to merge";
  if ([base, ours, theirs].some(({ blob }) => !blobs.has(blob)))
    return "It has changed in the workspace too, and a version that a merge needs is not stored";
  const merge = mergeBytes(blobs.read(base.blob), blobs.read(ours.blob), blobs.read(theirs.blob));
  return merge.kind === "conflict" ? merge.reason : { ...theirs, ...blobs.put(merge.bytes) };
}

/** The deltas whose base has changed in the workspace. A folder that came or went early is no matter. */
export function movedDeltas(tree: TreeView, deltas: readonly Delta[]): Delta[] {
  return deltas.filter((delta) => !tree.has(delta.path, delta.before) && !isFolderInPlace(tree, delta));
}

function isFolderInPlace(tree: TreeView, delta: Delta): boolean {
  return isFolderOnly(delta) && tree.has(delta.path, delta.after);
}

/** Carries deltas over to the workspace as it is now, three-way. An edit follows a file that they rename. */
export function rebase(
  tree: TreeView,
  blobs: MergeBlobs,
  deltas: readonly Delta[],
  renames: readonly Rename[],
  isSparseGap: (path: WorkspacePath) => boolean = () => false,
): Rebased {
  const result = new Map(deltas.map((delta) => [delta.path, delta]));
  const renamedTo = new Map(renames.map(({ from, path }) => [from, result.get(path)]));
  const conflicts: Conflict[] = [];
  const moved = movedDeltas(tree, deltas);

  for (const { path, before, after } of moved) {
    const current = tree.ifReadable(() => tree.state(path, blobs.putFile));
    if (!current || (current.kind === "absent" && isSparseGap(path))) {
      conflicts.push({ path, reason: current ? LEFT_OUT : UNREADABLE });
      continue;
    }
    const target = renamedTo.get(path);
    const isStillToMove = target !== undefined && tree.has(target.path, ABSENT);
    if (isStillToMove && current.kind === "absent") {
      conflicts.push({ path, reason: "It is to be renamed, but has been deleted or moved in the workspace" });
      continue;
    }
    const isFollowed = isStillToMove && current.kind === "file";
    const merged = mergeStates(blobs, before, current, isFollowed ? target.after : after);
    if (typeof merged === "string") conflicts.push({ path, reason: merged });
    else result.set(path, { path, before: current, after: isFollowed ? ABSENT : merged });
    if (typeof merged !== "string" && isFollowed) result.set(target.path, { ...target, after: merged });
  }

  const remaining = withoutSettled(tree, [...result.values()]);
  const named = new Set(conflicts.map(({ path }) => path));
  conflicts.push(...obstructions(tree, remaining).filter(({ path }) => !named.has(path)));
  return { deltas: remaining, conflicts: conflicts.sort(byPath), moved: moved.map(({ path }) => path) };
}

/** Drops what the workspace already has. A folder stays for as long as something inside it does. */
function withoutSettled(tree: TreeView, deltas: readonly Delta[]): Delta[] {
  const isSettled = (delta: Delta): boolean =>
    sameState(delta.before, delta.after) || isFolderInPlace(tree, delta);
  if (!deltas.some(isSettled)) return [...deltas];
  const needed = new Set(
    deltas.filter((delta) => !isSettled(delta)).flatMap(({ path }) => [path, ...ancestorsOf(path)]),
  );
  return deltas.filter((delta) => needed.has(delta.path) && isChange(delta));
}

/** Conflicts that no single path shows: a file where a folder is needed, or the other way round. */
function obstructions(tree: TreeView, deltas: readonly Delta[]): Conflict[] {
  const planned = new Map(deltas.map((delta) => [delta.path, delta.after]));
  const isEmptied = (folder: WorkspacePath): boolean =>
    [...tree.names(folder)].every(
      (name) => planned.get(childOf(folder, name))?.kind === "absent" && isEmptied(childOf(folder, name)),
    );
  const blocks = new Map<WorkspacePath, WorkspacePath>([["", ""]]);
  /** What is in the way of a folder, or the empty path if nothing is. */
  const blockedAt = (folder: WorkspacePath): WorkspacePath =>
    remembered(blocks, folder, () =>
      !planned.has(folder) && tree.stat(folder)?.isDirectory() === false
        ? folder
        : blockedAt(parentOf(folder)),
    );
  const obstructionOf = ({ path, before, after }: Delta): Conflict[] => {
    if (after.kind === "absent") return [];
    const blocked = blockedAt(parentOf(path));
    if (blocked) return [{ path, reason: `${blocked} is no longer a folder` }];
    const isOccupied = before.kind === "directory" && !isEmptied(path);
    return isOccupied ? [{ path, reason: "The folder that it replaces holds other files" }] : [];
  };
  return deltas.flatMap(
    (delta) => tree.ifReadable(() => obstructionOf(delta)) ?? [{ path: delta.path, reason: UNREADABLE }],
  );
}
