import { disk } from "../disk/disk";
import { isPlainFolder, removeTree, syncAll } from "../disk/files";
import { readState } from "../disk/read-state";
import { moveIfPresent, nameIfVacant } from "../disk/swap";
import { TreeView } from "../disk/tree-view";
import { DIRECTORY, type FileState, sameState } from "../model/file-state";
import { parentOf } from "../model/paths";
import type { Store } from "../store/store";
import type { JournalEntry } from "./journal";
import { type Kept, KeptCopy } from "./kept";
import { foldersOf, holdsOnly, type Step } from "./plan";

/**
 * Puts every path back as it was, but for those that someone else has changed since, which it returns.
 * It writes no content unless there is such a path, so it works on a full disk.
 */
export async function rollBack(store: Store, { transaction, steps }: JournalEntry): Promise<Kept[]> {
  const { root } = store;
  // 1. Take the new versions out, deepest first.
  const asFound = new TreeView(root);
  for (const step of steps.toReversed()) withdraw(asFound, step);
  // 2. Give the old versions their names back, and make that last before they lose their temporary ones.
  const withdrawn = new TreeView(root);
  for (const step of steps) putBack(withdrawn, step);
  await syncAll(foldersOf(root, steps));
  // 3. Clear away the temporary names, keeping whatever has no other.
  const restored = new TreeView(root);
  const kept: Kept[] = [];
  for (const step of steps) kept.push(...(await clearAway(store, transaction, restored, step)));
  return kept;
}

/** The name that a new version has once it has been taken out again. */
function withdrawnName({ staged }: Step): string {
  return `${staged}-back`;
}

function withdraw(tree: TreeView, step: Step): void {
  if (!isPlaced(tree, step)) return;
  const [place, withdrawn] = [tree.absolute(step.path), tree.absolute(withdrawnName(step))];
  if (step.after.kind === "directory") {
    if (disk.list(place).length === 0) disk.removeEmptyFolder(place);
  } else if (moveIfPresent(place, withdrawn) && !sameContent(readState(withdrawn), step.after)) {
    // It was written just now. It goes back before its folder can be taken for empty.
    nameIfVacant(withdrawn, place);
  }
}

/** Whether the path holds the new version, and this commit put it there. */
function isPlaced(tree: TreeView, step: Step): boolean {
  if (step.after.kind === "absent" || tree.stat(withdrawnName(step))) return false;
  if (step.before.kind !== "absent" && !tree.stat(step.aside)) return false;
  const staged = tree.stat(step.staged);
  const isStillWaiting = staged?.isFile() && staged.nlink === 1 && staged.ino !== tree.stat(step.path)?.ino;
  return !isStillWaiting && sameContent(tree.state(step.path), step.after);
}

function putBack(tree: TreeView, step: Step): void {
  const source = hasLateWrite(tree, step) ? withdrawnName(step) : step.aside;
  if (!tree.stat(source) || wasDeleted(tree, step) || !isPlainFolder(tree.root, parentOf(step.path))) return;
  nameIfVacant(tree.absolute(source), tree.absolute(step.path));
}

/** Someone wrote to the new version just as it was withdrawn. */
function hasLateWrite(tree: TreeView, step: Step): boolean {
  const state = tree.state(withdrawnName(step));
  return state.kind !== "absent" && !sameContent(state, step.after);
}

/** A new file has one of its three names until the old one is back, so with none, someone deleted it. */
function wasDeleted(tree: TreeView, step: Step): boolean {
  return (
    step.after.kind === "file" &&
    [step.staged, step.path, withdrawnName(step)].every((name) => !tree.stat(name))
  );
}

async function clearAway(store: Store, transaction: string, tree: TreeView, step: Step): Promise<Kept[]> {
  const { path, before, staged, aside } = step;
  const withdrawn = withdrawnName(step);
  const [earlier, late] = [
    new KeptCopy(store, transaction, path, aside),
    new KeptCopy(store, transaction, path, withdrawn),
  ];
  const current = tree.state(path);
  const isSpare = (name: string): boolean =>
    holdsOnly(tree.absolute(name), current) || holdsOnly(tree.absolute(name), DIRECTORY);

  if (tree.stat(aside) && !isSpare(aside)) await earlier.take();
  if (hasLateWrite(tree, step) && !isSpare(withdrawn)) await late.take();
  for (const name of [aside, withdrawn, staged]) if (tree.stat(name)) removeTree(tree.absolute(name));

  const isChanged = !sameState(current, before);
  if (isChanged && !earlier.find()) await earlier.takeFromStore(before);
  const [earlierVersion, lateVersion] = [earlier.find(), late.find()];
  return [
    ...(isChanged || earlierVersion ? [{ path, earlierVersion }] : []),
    ...(lateVersion ? [{ path, lateVersion }] : []),
  ];
}

/** Modes are left out, as some file systems do not keep the one that they are given. */
function sameContent(a: FileState, b: FileState): boolean {
  return a.kind === "file" && b.kind === "file" ? a.blob === b.blob : sameState(a, b);
}
