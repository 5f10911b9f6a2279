import { basename, dirname, join } from "node:path";
import { Journal, type JournalEntry } from "../commit/journal";
import { disk } from "../disk/disk";
import { copyTree, replaceDurably, replaceFile, syncAll } from "../disk/files";
import { appendJsonLines, readJson, unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import type { Workspace } from "../engine/workspace";
import type { Store } from "../store/store";
import { TaskLog } from "../store/task-log";
import {
  conversationsIn,
  journalSchema,
  type OldConversation,
  type OldJournalEntry,
  OldTransaction,
} from "./format-1";
import { logOf, type OldTask, type Published } from "./history";
import { salvagedRecord } from "./salvage";

/**
 * Writes a log for each task into `tasksFolder`, with all that goes with it, and syncs it. Nothing that format 1
 * reads is lost, so it can be run again.
 */
export async function convert(workspace: Workspace, tasksFolder: string): Promise<void> {
  const { store } = workspace;
  const all = OldTransaction.allIn(store.folder);
  const commit = interruptedCommit(store);
  const published = withRemainders(
    all.flatMap((files) => publishedIn(store, files, commit) ?? []).sort(byAge),
  );
  const takenIds = new Set(all.map(({ id }) => id));
  const taskOf = new Map<string, string>();
  const toSync = [tasksFolder];
  const start = (name: string): string => {
    const id = newTaskId(name, takenIds);
    disk.ensureFolder(join(tasksFolder, id));
    toSync.push(join(tasksFolder, id));
    return id;
  };

  for (const task of tasksOf(published, conversationsIn(store.folder))) {
    const id = start(task.name);
    const { path } = new TaskLog(join(tasksFolder, id));
    appendJsonLines(path, logOf(workspace, task));
    toSync.push(path, ...(task.conversation ? nameTaskIn(task.conversation.folder, id) : []));
    for (const { files } of task.transactions) taskOf.set(files.id, id);
  }
  for (const files of all.filter((files) => taskOf.has(files.id) || files.wasPublished)) {
    // One of which nothing can be read gets a task with no log. That is reported, and keeps pruning from the blobs.
    toSync.push(...nameTaskIn(files.folder, taskOf.get(files.id) ?? start(files.id)));
    if (files.isDamaged) toSync.push(...keepOriginals(files));
  }
  await store.blobs.flush();
  await syncAll(toSync);
  if (commit) await rewriteJournal(commit);
}

/** A commit that got past its commit point counts as if it had published its records. */
function publishedIn(store: Store, files: OldTransaction, commit?: InterruptedCommit): Published | undefined {
  const decided = commit?.isDecided ? commit.entry : undefined;
  const record =
    decided?.records.find(({ id }) => id === files.id) ??
    files.record() ??
    (files.wasPublished ? salvagedRecord(files, store.audit.entries()) : undefined);
  return record && { files, record, isDecisionUnlogged: decided?.transaction === files.id };
}

function byAge(a: Published, b: Published): number {
  return Date.parse(a.record.createdAt) - Date.parse(b.record.createdAt);
}

/** A run's next transaction starts with the request of the last, which only a new prompt replaces. */
function withRemainders(oldestFirst: readonly Published[]): Published[] {
  const requests = new Set<string>();
  return oldestFirst.map((published) => {
    const { route, request, splitFrom } = published.record;
    if (route.kind !== "run" || route.runId === "") return published;
    const key = JSON.stringify([route.runId, request]);
    const isRemainder = requests.has(key) && !splitFrom;
    requests.add(key);
    return { ...published, isRemainder };
  });
}

/** Returns what is to be synced. */
function nameTaskIn(folder: string, task: string): string[] {
  replaceFile(join(folder, "task"), task);
  return [join(folder, "task"), folder];
}

interface InterruptedCommit {
  path: string;
  isDecided: boolean;
  entry: OldJournalEntry;
}

/** A damaged journal is left for recovery to report. */
function interruptedCommit({ journalFolder }: Store): InterruptedCommit | undefined {
  const journal = new Journal(journalFolder);
  const heading = journal.read();
  if (!heading) return undefined;
  const { isDecided } = heading;
  const path = journal.pathOf(heading);
  const entry = unlessDamaged(() => readJson(path, journalSchema));
  return entry && { path, isDecided, entry };
}

/** It keeps the fields of format 1, so that it serves on either side of the commit point. */
function rewriteJournal({ path, entry }: InterruptedCommit): Promise<void> {
  // The log has the outcome already, so recovery has only the workspace to see to.
  const rewritten: JournalEntry = { ...entry, decisions: [] };
  return replaceDurably(path, JSON.stringify(rewritten));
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
  for (const { record } of published) place(record.id);
  return tasks;
}

/** The same at each attempt, so that what an earlier one left behind names the right task. */
function newTaskId(seed: string, taken: Set<string>): string {
  const hash = hashBytes(seed);
  const id = `t${hash.replace(/[01]/g, "").slice(0, 5)}`;
  if (taken.has(id)) return newTaskId(hash, taken);
  taken.add(id);
  return id;
}

/** What could not be read may still be mended by hand. Returns what is to be synced. */
function keepOriginals(files: OldTransaction): string[] {
  const folder = files.originalsFolder;
  disk.ensureFolder(folder);
  const copies = files.ownNames().flatMap((name) => {
    if (!disk.stat(files.file(name))?.isFile()) return [];
    disk.remove(join(folder, name));
    copyTree(files.file(name), join(folder, name));
    return [join(folder, name)];
  });
  return [...copies, folder, dirname(folder)];
}
