import { basename, join } from "node:path";
import { Journal, type JournalEntry } from "../commit/journal";
import { disk } from "../disk/disk";
import { copyTree, replaceDurably, replaceFile, syncAll } from "../disk/files";
import { appendJsonLines, readJson, unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import type { Workspace } from "../engine/workspace";
import type { Store } from "../store/store";
import { TaskLog } from "../store/task-log";
import { conversationsIn, journalSchema, type OldConversation, OldTransaction } from "./format-1";
import { logOf, type OldTask, type Published } from "./history";
import { salvagedRecord } from "./salvage";

/**
 * Writes a log for each task into `tasksFolder`, with all that goes with it, and syncs it. Nothing that format 1
 * reads is lost, and each attempt gives the same ids, so it can be run again.
 */
export async function convert(workspace: Workspace, tasksFolder: string): Promise<void> {
  const { store } = workspace;
  const all = OldTransaction.allIn(store.folder);
  const commit = interruptedCommit(store);
  const decided = commit?.isDecided ? commit.entry.records : [];
  const [published, unreadable]: [Published[], OldTransaction[]] = [[], []];
  for (const files of all) {
    const record = decided.find(({ id }) => id === files.id) ?? files.record();
    const salvaged = !record && files.wasPublished ? salvagedRecord(files, store.audit.entries()) : undefined;
    const isDecisionUnlogged = commit?.isDecided === true && commit.entry.transaction === files.id;
    if (record) published.push({ files, record, isDecisionUnlogged, isDamaged: false });
    else if (salvaged) published.push({ files, record: salvaged, isDecisionUnlogged, isDamaged: true });
    else if (files.wasPublished) unreadable.push(files);
  }

  const takenIds = new Set(all.map(({ id }) => id));
  const taskOf = new Map<string, string>();
  const toSync = [tasksFolder];
  const start = (seed: string): TaskLog => {
    const log = new TaskLog(join(tasksFolder, newTaskId(seed, takenIds)));
    disk.ensureFolder(log.folder);
    toSync.push(log.folder);
    return log;
  };
  const nameTaskIn = (folder: string, log: TaskLog): string[] => {
    replaceFile(join(folder, "task"), basename(log.folder));
    return [join(folder, "task"), folder];
  };

  for (const task of tasksOf(published, conversationsIn(store.folder))) {
    const log = start(task.name);
    appendJsonLines(log.path, logOf(workspace, task));
    toSync.push(log.path, ...(task.conversation ? nameTaskIn(task.conversation.folder, log) : []));
    for (const { files, isDamaged } of task.transactions) {
      taskOf.set(files.id, basename(log.folder));
      nameTaskIn(files.folder, log);
      if (isDamaged) toSync.push(...keepOriginals(store, files));
    }
  }
  // A task with no log is reported as damaged, and keeps pruning away from the blobs.
  for (const files of unreadable)
    toSync.push(...nameTaskIn(files.folder, start(files.id)), ...keepOriginals(store, files));
  await store.blobs.flush();
  await syncAll(toSync);

  if (!commit) return;
  const { transaction } = commit.entry;
  // The log has the outcome already. With the fields of both formats, the file serves on either side of the commit point.
  const decision = { at: new Date().toISOString(), events: [] };
  const entry: JournalEntry = { ...commit.entry, task: taskOf.get(transaction) ?? transaction, decision };
  await replaceDurably(commit.path, JSON.stringify(entry));
}

interface InterruptedCommit {
  path: string;
  isDecided: boolean;
  entry: ReturnType<typeof journalSchema.parse>;
}

/** A damaged journal is left for recovery to report. */
function interruptedCommit({ journalFolder }: Store): InterruptedCommit | undefined {
  const heading = new Journal(journalFolder).read();
  if (!heading) return undefined;
  const { isDecided } = heading;
  const path = join(
    journalFolder,
    `${heading.entry.transaction}.roll-${isDecided ? "forward" : "back"}.json`,
  );
  const entry = unlessDamaged(() => readJson(path, journalSchema));
  return entry && { path, isDecided, entry };
}

/** A hooked conversation is one task. So is any other transaction, with what partial commits have split from it. */
function tasksOf(published: readonly Published[], conversations: readonly OldConversation[]): OldTask[] {
  const tasks = conversations.map(
    (conversation): OldTask => ({ name: basename(conversation.folder), conversation, transactions: [] }),
  );
  const owners = new Map(
    tasks.flatMap(
      (task) => task.conversation?.calls.map(({ transaction }) => [transaction, task] as const) ?? [],
    ),
  );
  const unplaced = new Map(published.map((each) => [each.record.id, each]));
  const place = (id: string | undefined): void => {
    const each = unplaced.get(id ?? "");
    if (!each) return;
    const { record } = each;
    unplaced.delete(record.id);
    // The whole comes before its rest, whatever the clock said.
    place(record.splitFrom);
    const known = owners.get(record.splitFrom ?? "") ?? owners.get(record.id);
    const task = known ?? { name: record.id, transactions: [] };
    if (!known) tasks.push(task);
    task.transactions.push(each);
    owners.set(record.id, task);
  };
  const byAge = (a: Published, b: Published): number =>
    Date.parse(a.record.createdAt) - Date.parse(b.record.createdAt);
  for (const { record } of published.toSorted(byAge)) place(record.id);
  return tasks;
}

function newTaskId(seed: string, taken: Set<string>): string {
  const hash = hashBytes(seed);
  const id = `t${hash.replace(/[01]/g, "").slice(0, 5)}`;
  if (taken.has(id)) return newTaskId(hash, taken);
  taken.add(id);
  return id;
}

/** What could not be read may still be mended by hand. Returns what is to be synced. */
function keepOriginals(store: Store, files: OldTransaction): string[] {
  const kept = store.keptFolder(files.id);
  const folder = join(kept, "before-upgrade");
  disk.ensureFolder(folder);
  const copies = files.ownNames().flatMap((name) => {
    if (!disk.stat(files.file(name))?.isFile()) return [];
    disk.remove(join(folder, name));
    copyTree(files.file(name), join(folder, name));
    return [join(folder, name)];
  });
  return [...copies, folder, kept, files.folder];
}
