import { basename, join } from "node:path";
import { disk } from "../disk/disk";
import { exists, removeTree, replaceFile, treeBytes, uniqueName } from "../disk/files";
import { unlessDamaged } from "../disk/json";
import type { Delta } from "../model/change";
import type { BlobId } from "../model/file-state";
import { isHeld } from "../model/states";
import { Shadow } from "../shadow/shadow";
import { Slot } from "../shadow/slot";
import type { Store } from "../store/store";
import { listTransactions, statusOf } from "./status";
import type { Task } from "./task";
import type { Workspace } from "./workspace";

const DAY_MS = 24 * 60 * 60 * 1000;

/** Something that may go. `bytes` counts the blobs that it names, although others may share them. */
interface Candidate {
  usedAt: number;
  bytes: number;
  remove(): void;
}

/** Prunes at most once a day. */
export async function pruneIfDue(workspace: Workspace): Promise<void> {
  if (!workspace.store.exists()) return;
  const marker = join(workspace.store.folder, "pruned");
  const last = disk.stat(marker)?.mtimeMs;
  if (last !== undefined && Date.now() - last < DAY_MS) return;
  replaceFile(marker, "");
  if (last !== undefined) await prune(workspace);
}

/**
 * Removes finished tasks and idle shadows: all that are past the age limit, then the oldest until
 * the rest fit the size limit. That limit spares the last day's work. What is undecided always stays.
 */
export function prune(workspace: Workspace): Promise<void> {
  return workspace.write(() => {
    const { store } = workspace;
    const settings = store.settings.read();
    const limits = {
      bytes: settings["storage.maxMegabytes"] * 1024 * 1024,
      ageMs: settings["storage.keepDays"] * DAY_MS,
    };
    const room = trim(finishedTasks(workspace), limits);
    // A shadow can be made again, so it gets only the room that history leaves.
    trim(Slot.idle(store), { ...limits, bytes: room });
    removeTree(join(store.folder, "trash"));
    removeOld(store.scratchFolder);
    removeUnnamedBlobs(workspace);
    store.announce();
  });
}

/** Removes the copies of the workspace that hold nobody's work, however new. The next run makes one again. */
export function freeShadows(store: Store): void {
  for (const { folder, remove } of Slot.idle(store)) if (!hasLateWork(store, folder)) remove();
}

/** Something may have written to a run's copy since it ended, which the next run there takes in. */
function hasLateWork(store: Store, folder: string): boolean {
  if (basename(folder).startsWith("try-")) return false;
  using slot = Slot.tryTake(store, folder);
  return !slot || Shadow.isWrittenTo(slot);
}

/** Returns how many bytes of the limit are left. */
function trim(candidates: Candidate[], limits: { bytes: number; ageMs: number }): number {
  let room = candidates.reduce((left, { bytes }) => left - bytes, limits.bytes);
  for (const { usedAt, bytes, remove } of candidates.sort((a, b) => a.usedAt - b.usedAt)) {
    const age = Date.now() - usedAt;
    if (age <= limits.ageMs && (room >= 0 || age <= DAY_MS)) continue;
    remove();
    room += bytes;
  }
  return room;
}

function finishedTasks(workspace: Workspace): Candidate[] {
  const damaged = listTransactions(workspace).damaged.map(({ task }) => task);
  return workspace.tasks.all().flatMap((task) => {
    const transactions = [...task.transactions.values()];
    const isUnfinished = transactions
      .map((stored) => statusOf(stored))
      .some(({ state }) => isHeld(state) || state === "approved");
    if (isUnfinished || task.isRunning || task.isListening || damaged.includes(task.id)) return [];
    // The log goes last, so that an interrupted removal leaves no folder that nothing names.
    const folders = [...transactions.map(({ folder }) => folder), task.log.folder].filter(exists);
    const blobs = [...(blobsNamedBy(task) ?? [])].map((blob) => join(workspace.store.blobs.folder, blob));
    const bytes = [...blobs, ...folders].reduce((sum, path) => sum + treeBytes(path), 0);
    const remove = (): void => {
      for (const folder of folders) moveToTrash(workspace, folder);
    };
    return [{ usedAt: Date.parse(task.updatedAt), bytes, remove }];
  });
}

/** One rename, so that an interrupted removal leaves no half of anything in use. */
function moveToTrash({ store }: Workspace, folder: string): void {
  disk.ensureFolder(join(store.folder, "trash"));
  disk.rename(folder, join(store.folder, "trash", uniqueName()));
}

function removeUnnamedBlobs(workspace: Workspace): void {
  const { blobs } = workspace.store;
  const named = workspace.tasks.all().map(blobsNamedBy);
  // What cannot be read may name any blob.
  if (listTransactions(workspace).damaged.length > 0 || named.includes(undefined)) return;
  const needed = new Set(named.flatMap((blobs) => [...(blobs ?? [])]));
  removeOld(blobs.folder, needed);
}

/** What is newer than a day may be in use. */
function removeOld(folder: string, spared: ReadonlySet<string> = new Set()): void {
  for (const name of disk.list(folder).filter((name) => !spared.has(name))) {
    const path = join(folder, name);
    if (Date.now() - (disk.stat(path)?.mtimeMs ?? 0) > DAY_MS) removeTree(path);
  }
}

/** Undefined when the task is damaged. */
function blobsNamedBy({ workspace, events }: Task): Set<BlobId> | undefined {
  const blobs = new Set<BlobId>();
  const add = (deltas: readonly Delta[]): void => {
    for (const state of deltas.flatMap(({ before, after }) => [before, after]))
      if (state.kind === "file") blobs.add(state.blob);
  };
  const addBody = (body: BlobId): void => {
    blobs.add(body);
    add(workspace.contents.deltasIn(body));
  };
  const addGitWork = (blob: BlobId): void => {
    const { commits, uncommitted, takenIn, pack } = workspace.contents.gitWorkIn(blob);
    for (const each of [blob, pack ?? blob, ...commits.flatMap(({ largeFiles = [] }) => largeFiles)])
      blobs.add(each);
    add([...commits.flatMap(({ changes }) => changes), ...uncommitted, ...takenIn]);
  };
  return unlessDamaged(() => {
    for (const event of events) {
      if (event.type === "examined" && event.evidence.output) blobs.add(event.evidence.output);
      if (event.type === "left-out") add([...event.leftOut.ignored, ...event.leftOut.unlisted]);
      if (event.type === "decided" && event.git) addBody(event.git.written);
      if (event.type !== "revised") continue;
      addBody(event.body);
      if (event.revision.git) addGitWork(event.revision.git);
    }
    return blobs;
  });
}
