import { Journal } from "../commit/journal";
import { type MergeBlobs, type Rebased, rebase } from "../commit/rebase";
import { disk } from "../disk/disk";
import { unlessDamaged } from "../disk/json";
import { hashBytes, hashFile } from "../disk/read-state";
import { sparseGapsIn } from "../git/sparse";
import { AnteroomError } from "../model/errors";
import type { BlobId } from "../model/file-state";
import { hasHistory } from "../model/git-work";
import { LIMITS } from "../model/limits";
import type { State } from "../model/states";
import type { Progress, Transaction } from "../model/transaction";
import type { Blobs } from "../store/blobs";
import { elsewhereOf } from "./branches";
import type { StoredTransaction } from "./stored-transaction";
import type { Damage } from "./tasks";
import type { Workspace } from "./workspace";

export interface Listing {
  /** Newest first. */
  transactions: Transaction[];
  /** The transaction of each guarded run that is under way, also one that is not listed yet. */
  runs: Transaction[];
  damaged: Damage[];
}

export function listTransactions(workspace: Workspace): Listing {
  const { tasks, store } = workspace;
  const tree = workspace.files();
  const committing = new Journal(store.journalFolder).read()?.entry.transaction;
  const listing: Listing = { transactions: [], runs: [], damaged: [] };
  const [indexed, found] = [disk.list(store.transactionsFolder), new Set<string>()];
  for (const task of tasks.all()) {
    for (const stored of task.transactions.values()) {
      found.add(stored.id);
      const status = statusOf(stored, () => mergedNow(stored, tree));
      if (stored === task.current && task.isRunning) listing.runs.push(status);
      if (stored.id === committing) listing.transactions.push({ ...status, state: "committing" });
      else if (!isPlaceholder(stored, status)) listing.transactions.push(status);
    }
  }
  listing.damaged = indexed.flatMap((id) => (!found.has(id) && tasks.damageTo(id)) || []);
  listing.transactions.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  return listing;
}

/** An agent at work always has a transaction ready. It is not worth listing until it is used, or is all that came of the task. */
function isPlaceholder(
  stored: StoredTransaction,
  { state, hasLeftOut, live, revision }: Transaction,
): boolean {
  if (state !== "empty" || hasLeftOut) return false;
  return live || (revision === 0 && !stored.call && stored.task.transactions.size > 1);
}

export function transactionOf({ tasks }: Workspace, id: string): Transaction {
  return statusOf(tasks.transaction(id));
}

/** A transaction as it stands, by its log, its evidence and the workspace as it is now. Writes nothing. */
export function statusOf(stored: StoredTransaction, merge = (): Rebased => mergedNow(stored)): Transaction {
  const { id, task, createdAt, updatedAt, joined, request, latest, hasLeftOut, awaitsAgent, decision } =
    stored;
  const live = stored.isLive;
  const isAbandoned = stored.isInHand && stored.progress.progress === "working" && !live;
  const progress: Progress = isAbandoned ? { progress: "lost" } : stored.progress;
  // What is damaged stays in the list, so that it can be discarded.
  const merged = stored.isInHand ? unlessDamaged(merge) : undefined;
  const elsewhere = merged && (latest.stats.files > 0 || latest.git) ? elsewhereOf(stored) : undefined;
  return {
    ...{ id, task: task.id, createdAt, updatedAt, agent: joined.agent, route: joined.route, live, request },
    ...{ revision: latest.number, digest: latest.digest, stats: latest.stats, hasLeftOut, awaitsAgent },
    ...progress,
    state: stored.outcome ?? undecidedState(stored, merged, progress, elsewhere),
    branch: stored.base?.branch,
    elsewhere,
    failedChecks: stored.failedChecks,
    conflicts: merged?.conflicts ?? [],
    decision,
    landed: stored.inGit && { ...stored.inGit.landed, pushed: [...stored.inGit.pushed] },
    splitFrom: stored.splitFrom,
    restIn: stored.rest?.id,
  };
}

function undecidedState(
  stored: StoredTransaction,
  merged: Rebased | undefined,
  { progress }: Progress,
  elsewhere: string | undefined,
): State {
  if (merged?.deltas.length === 0 && !hasHistory(stored.workspace.contents.of(stored).git)) return "empty";
  if (progress === "working") return "open";
  if (merged?.conflicts.length || elsewhere !== undefined) return "stale";
  const rules = stored.evidenceOn("rules", stored.latest.digest);
  return rules?.denies ? "denied" : "pending";
}

/** What the transaction's author proposed, carried over to the workspace as it is now. */
export function mergedNow(
  stored: StoredTransaction,
  tree = stored.workspace.files(),
  blobs = inMemory(stored.workspace.store.blobs),
): Rebased {
  const { workspace, authored, latest } = stored;
  const { deltas, changes } = workspace.contents.of(stored, authored);
  const merged = rebase(tree, blobs, deltas, changes, sparseGapsIn(workspace.root));
  // Another branch may have all of it, while its own still lacks it.
  if (merged.deltas.length === 0 && latest.stats.files > 0 && elsewhereOf(stored) !== undefined)
    return { ...merged, deltas: workspace.contents.of(stored).deltas };
  // Once the workspace has had all of it, the user's later edits to those lines are no conflict.
  const hasArrived = latest.stats.files === 0 && merged.conflicts.length > 0;
  return hasArrived ? { deltas: [], conflicts: [], moved: [] } : merged;
}

/** For a merge that is only looked at. */
function inMemory(stored: Blobs): MergeBlobs {
  const made = new Map<BlobId, Uint8Array>();
  const put: MergeBlobs["put"] = (bytes) => {
    const blob = hashBytes(bytes);
    made.set(blob, bytes);
    return { blob, size: bytes.length };
  };
  return {
    put,
    putFile: (path) =>
      (disk.stat(path)?.size ?? 0) > LIMITS.diffBytes ? hashFile(path) : put(disk.read(path)),
    has: (blob) => made.has(blob) || stored.has(blob),
    read: (blob) => made.get(blob) ?? stored.read(blob),
  };
}

export function requireInHand({ id, outcome }: StoredTransaction): void {
  if (!outcome) return;
  const hint = outcome === "committed" || outcome === "approved" ? "" : " Restore it first.";
  throw new AnteroomError(
    outcome === "rejected" ? "denied" : "conflict",
    `${id} is already ${outcome}.${hint}`,
  );
}

/** It has changes, and nobody has decided on them. */
export function requireHeld(stored: StoredTransaction): void {
  requireInHand(stored);
  if (!stored.hasWork) throw new AnteroomError("invalid", `${stored.id} has no changes.`);
}
