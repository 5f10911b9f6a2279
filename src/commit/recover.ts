import { join } from "node:path";
import { disk } from "../disk/disk";
import { exists, inParallel, removeTree, syncAll } from "../disk/files";
import { TreeView } from "../disk/tree-view";
import { takeBack } from "../git/move";
import type { Store } from "../store/store";
import { TaskLog } from "../store/task-log";
import { Journal, type JournalEntry } from "./journal";
import { type Kept, KeptCopy } from "./kept";
import { applyMoves } from "./moves";
import { foldersOf, holdsOnly, type Step } from "./plan";
import { rollBack } from "./roll-back";

export interface Recovery {
  transaction: string;
  outcome: "completed" | "rolled-back";
  kept: Kept[];
}

/**
 * Finishes or rolls back the commit in the journal, if any. The caller holds the lock.
 * It works from what is on disk, so it can itself be interrupted and run again. `report` is called
 * while the journal is still there, so that a crash repeats a report rather than loses it.
 */
export async function recover(
  store: Store,
  report?: (recovery: Recovery) => void,
): Promise<Recovery | undefined> {
  const journal = new Journal(store.journalFolder);
  const found = journal.readWhole();
  if (!found) return undefined;
  const { entry, isDecided } = found;
  // Act only on a direction that a power cut can no longer change.
  await journal.sync();
  if (entry.repository && !isDecided) takeBack(store.root, entry.repository);
  const recovery: Recovery = {
    transaction: entry.transaction,
    outcome: isDecided ? "completed" : "rolled-back",
    kept: isDecided ? await rollForward(store, entry) : await rollBack(store, entry),
  };
  await syncAll(foldersOf(store.root, entry.steps));
  report?.(recovery);
  await journal.end();
  return recovery;
}

async function rollForward(
  store: Store,
  { transaction, steps, moves = [], decisions }: JournalEntry,
): Promise<Kept[]> {
  for (const { task, entry } of decisions) {
    const log = new TaskLog(join(store.tasksFolder, task));
    // Giving up a damaged task by deleting its folder must not block the workspace.
    if (!exists(log.folder)) continue;
    log.appendOnce(entry);
    await log.sync();
  }
  const tree = new TreeView(store.root);
  const copyOf = ({ path, aside }: Step): KeptCopy => new KeptCopy(store, transaction, path, aside);
  await inParallel(steps, async (step) => {
    if (tree.stat(step.staged)) removeTree(tree.absolute(step.staged));
    const [old, stats] = [tree.absolute(step.aside), tree.stat(step.aside)];
    if (!stats) return;
    // A program that had the old version open may have written to it since it was checked.
    if (!holdsOnly(old, step.before, stats)) await copyOf(step).take();
    else if (stats.isFile()) await disk.removeAsync(old);
    else removeTree(old);
  });
  applyMoves(store.root, moves);
  if (!exists(store.keptFolder(transaction))) return [];
  return steps.flatMap((step) => {
    const lateVersion = copyOf(step).find();
    return lateVersion ? { path: step.path, lateVersion } : [];
  });
}
