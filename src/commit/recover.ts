import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { copyTree, exists, removeTree, syncAll, uniqueName } from "../disk/files";
import { readState } from "../disk/read-state";
import { moveAsideIf, moveIfVacant } from "../disk/swap";
import { TreeView } from "../disk/tree-view";
import { type FileState, sameState } from "../model/file-state";
import { ancestorsOf, parentOf, type WorkspacePath } from "../model/paths";
import type { Store } from "../store/store";
import { Journal, type JournalEntry } from "./journal";
import type { Step } from "./plan";

/** A path that someone else changed part-way. It was left alone. */
export interface Kept {
  path: WorkspacePath;
  /** Where the version from before the commit now is, if there was one. */
  earlierVersion?: string;
}

export interface Recovery {
  transaction: string;
  outcome: "completed" | "rolled-back";
  kept: Kept[];
}

export function describeKept({ path, earlierVersion }: Kept): string {
  const where = earlierVersion ? ` Its earlier version is kept at ${earlierVersion}.` : "";
  return `${path} was changed meanwhile, and is left as it is.${where}`;
}

/**
 * Finishes or rolls back the commit in the journal, if any. The caller holds the lock.
 * It works from what is on disk, so it can itself be interrupted and run again.
 */
export async function recover(store: Store): Promise<Recovery | undefined> {
  const journal = new Journal(store.journalFolder);
  const found = journal.read();
  if (!found) return undefined;
  const { entry, isDecided } = found;
  // Act only on a direction that a power cut can no longer change.
  await journal.sync();
  const kept = isDecided ? await rollForward(store, entry) : await rollBack(store, entry);
  await syncAll(foldersOf(store.root, entry.steps));
  await journal.end();
  return { transaction: entry.transaction, outcome: isDecided ? "completed" : "rolled-back", kept };
}

/** Every folder whose names the steps change, and that is there now. */
export function foldersOf(root: string, steps: readonly Step[]): string[] {
  const tree = new TreeView(root);
  const folders = new Set(steps.flatMap(({ path, aside }) => [parentOf(path), parentOf(aside)]));
  return [...folders]
    .filter((folder) => tree.stat(folder)?.isDirectory())
    .map((folder) => tree.absolute(folder));
}

async function rollForward(store: Store, { steps, records }: JournalEntry): Promise<Kept[]> {
  for (const record of records) await store.transactions.files(record.id).publish(record);
  const tree = new TreeView(store.root);
  for (const name of steps.flatMap(({ staged, aside }) => [staged, aside])) {
    if (tree.stat(name)) removeTree(tree.absolute(name));
  }
  return [];
}

async function rollBack(store: Store, { transaction, steps }: JournalEntry): Promise<Kept[]> {
  const { root } = store;
  const kept = new Map<WorkspacePath, Kept>();

  const asFound = new TreeView(root);
  for (const step of steps.toReversed()) {
    if (asFound.stat(step.staged)) disk.remove(asFound.absolute(step.staged));
    if (!withdraw(asFound, step)) kept.set(step.path, { path: step.path });
  }

  const withdrawn = new TreeView(root);
  for (const step of steps) {
    if (!withdrawn.stat(step.aside) || putBack(root, step)) continue;
    const earlierVersion = join(store.transactions.files(transaction).kept, uniqueName(), step.path);
    await moveOut(withdrawn.absolute(step.aside), earlierVersion, store.folder);
    kept.set(step.path, { path: step.path, earlierVersion });
  }
  return [...kept.values()];
}

/** Takes the new version out if this commit put it there. False if a new path holds someone else's work. */
function withdraw(tree: TreeView, step: Step): boolean {
  const mayBePlaced = step.before.kind === "absent" || tree.stat(step.aside) !== undefined;
  if (step.after.kind === "absent" || !mayBePlaced || !tree.stat(step.path)) return true;
  const [place, staged] = [tree.absolute(step.path), tree.absolute(step.staged)];
  const isOurs = (path: string): boolean => sameContent(readState(path), step.after);

  if (!isOurs(place)) return step.before.kind !== "absent";
  if (step.after.kind === "directory") {
    if (disk.list(place).length === 0) disk.removeEmptyFolder(place);
  } else if (moveAsideIf(place, staged, isOurs)) {
    disk.remove(staged);
  }
  return true;
}

/** False if something else has the name now. */
function putBack(root: string, step: Step): boolean {
  const [place, aside] = [`${root}/${step.path}`, `${root}/${step.aside}`];
  if (!ancestorsOf(step.path).every((folder) => disk.stat(`${root}/${folder}`)?.isDirectory())) return false;
  if (moveIfVacant(aside, place)) return true;
  // An interrupted move leaves both names.
  const isDuplicate = sameState(readState(aside), readState(place)) && disk.list(aside).length === 0;
  if (isDuplicate) removeTree(aside);
  return isDuplicate;
}

/** Modes are left out, as some file systems do not keep the one that they are given. */
function sameContent(a: FileState, b: FileState): boolean {
  return a.kind === "file" && b.kind === "file" ? a.blob === b.blob : sameState(a, b);
}

/** The copy, and each folder down to it from `lasting`, is synced before the original goes. */
async function moveOut(from: string, to: string, lasting: string): Promise<void> {
  disk.ensureFolder(dirname(to));
  copyTree(from, to);
  const toSync = disk.stat(to)?.isFile() ? [to] : [];
  for (let folder = dirname(to); folder.length > lasting.length; folder = dirname(folder))
    toSync.push(folder);
  await syncAll(toSync);
  if (exists(to)) removeTree(from);
}
