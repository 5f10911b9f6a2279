import { join } from "node:path";
import { disk } from "../disk/disk";
import { removeTree, replaceFile, treeBytes, uniqueName } from "../disk/files";
import { unlessDamaged } from "../disk/json";
import type { Delta } from "../model/change";
import type { BlobId } from "../model/file-state";
import { isHeld } from "../model/states";
import type { Transaction } from "../model/transaction";
import { LayoutFile, Slot } from "../shadow/slot";
import { hasListener } from "./feedback";
import { filesOf, revisionsOf } from "./records";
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
 * Removes finished transactions and idle shadows: all that are past the age limit, then the oldest until
 * the rest fit the size limit. That limit spares the last day's work. What is undecided always stays.
 */
export function prune(workspace: Workspace): Promise<void> {
  return workspace.exclusively(() => {
    const { store } = workspace;
    const settings = store.settings.read();
    const candidates = [...finishedTransactions(workspace), ...idleShadows(workspace)].sort(
      (a, b) => a.usedAt - b.usedAt,
    );
    let excess =
      candidates.reduce((sum, { bytes }) => sum + bytes, 0) - settings["storage.maxMegabytes"] * 1024 * 1024;
    for (const { usedAt, bytes, remove } of candidates) {
      const age = Date.now() - usedAt;
      if (age <= settings["storage.keepDays"] * DAY_MS && (excess <= 0 || age <= DAY_MS)) continue;
      remove();
      excess -= bytes;
    }
    // Drafts are made under the lock, so any that is here now was left by a failure.
    for (const files of store.transactions.ids().map((id) => filesOf(workspace, id)))
      if (files.isDraft()) moveToTrash(workspace, files.folder);
    removeTree(join(store.folder, "trash"));
    removeUnnamedBlobs(workspace);
    store.announce();
  });
}

function finishedTransactions(workspace: Workspace): Candidate[] {
  return workspace.store.transactions.list().transactions.flatMap((record) => {
    if (isHeld(record.state) || record.state === "approved" || hasListener(workspace, record)) return [];
    const sizes = blobsNamedBy(workspace, record)?.values() ?? [];
    const { folder } = filesOf(workspace, record.id);
    const bytes = [...sizes].reduce((sum, size) => sum + size, treeBytes(folder));
    return [
      { usedAt: Date.parse(record.updatedAt), bytes, remove: (): void => moveToTrash(workspace, folder) },
    ];
  });
}

function idleShadows(workspace: Workspace): Candidate[] {
  return Slot.folders(workspace.store).map((folder) => ({
    usedAt: disk.stat(new LayoutFile(folder).path)?.mtimeMs ?? 0,
    bytes: treeBytes(folder),
    remove(): void {
      using slot = Slot.tryTake(workspace.store, folder);
      // An owner means that its work has not been captured yet.
      if (slot && !Slot.hasOwner(folder)) moveToTrash(workspace, folder);
    },
  }));
}

/** One rename, so that an interrupted removal leaves no half of anything in use. */
function moveToTrash({ store }: Workspace, folder: string): void {
  disk.ensureFolder(join(store.folder, "trash"));
  disk.rename(folder, join(store.folder, "trash", uniqueName()));
}

function removeUnnamedBlobs(workspace: Workspace): void {
  const { transactions, blobs } = workspace.store;
  const listing = transactions.list();
  const named = listing.transactions.map((record) => blobsNamedBy(workspace, record));
  // What cannot be read may name any blob.
  if (listing.damaged.length > 0 || named.includes(undefined)) return;
  const needed = new Set(named.flatMap((sizes) => [...(sizes?.keys() ?? [])]));
  for (const name of disk.list(blobs.folder)) {
    const path = join(blobs.folder, name);
    if (!needed.has(name) && Date.now() - (disk.stat(path)?.mtimeMs ?? 0) > DAY_MS) disk.remove(path);
  }
}

/** With their sizes. Undefined when the transaction is damaged. */
function blobsNamedBy(workspace: Workspace, record: Transaction): Map<BlobId, number> | undefined {
  const sizes = new Map<BlobId, number>();
  const add = (deltas: readonly Delta[]): void => {
    for (const state of deltas.flatMap(({ before, after }) => [before, after])) {
      if (state.kind === "file") sizes.set(state.blob, state.size);
    }
  };
  return unlessDamaged(() => {
    for (const { deltas } of revisionsOf(workspace, record)) add(deltas);
    add(filesOf(workspace, record.id).leftOut().ignored);
    return sizes;
  });
}
