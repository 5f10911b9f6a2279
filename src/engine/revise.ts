import { isDeepStrictEqual } from "node:util";
import { rebase } from "../commit/rebase";
import { canonicalChanges } from "../diff/canonical";
import { digestOf } from "../diff/digest";
import { summaryOf } from "../diff/file-diff";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import type { Finding } from "../model/finding";
import { byPath } from "../model/paths";
import { isHeld, isWaiting, type State } from "../model/states";
import { count, listSome } from "../model/text";
import type { RevisionCause, Transaction } from "../model/transaction";
import { assess, currentFindings, diffsOf } from "./assess";
import { addToLedger, audit, filesOf, moved, publish, sourceRevision } from "./records";
import type { Workspace } from "./workspace";

// Everything here but `refresh` expects the caller to hold the workspace's lock.

export type Origin = Pick<Transaction, "agent" | "route" | "request" | "splitFrom">;

/** Writes a new transaction's first revision and ledger. It does not exist until its record is published. */
export async function draftTransaction(
  workspace: Workspace,
  origin: Origin,
  deltas: readonly Delta[],
  effects: readonly NewEffect[],
): Promise<Transaction> {
  const now = new Date().toISOString();
  const blank: Transaction = {
    ...origin,
    id: workspace.store.transactions.newId(),
    state: "empty",
    createdAt: now,
    updatedAt: now,
    revision: 0,
    digest: "",
    stats: { files: 0, added: 0, removed: 0 },
    conflicts: [],
  };
  const record = await withRevision(workspace, blank, origin.splitFrom ? "split" : "agent", deltas);
  const { request } = origin;
  const asked = request && !effects.some(({ kind }) => kind === "request");
  const first: NewEffect[] = asked
    ? [{ kind: "request", origin: request.source, summary: request.text }]
    : [];
  const files = filesOf(workspace, record.id);
  files.addEffects([...first, ...effects]);
  await files.syncLedger();
  return record;
}

export async function createTransaction(
  workspace: Workspace,
  origin: Origin,
  deltas: readonly Delta[],
  effects: readonly NewEffect[],
): Promise<Transaction> {
  return settle(workspace, await draftTransaction(workspace, origin, deltas, effects));
}

/** Writes a revision with its findings, and returns the record that would publish it. */
export async function withRevision(
  workspace: Workspace,
  record: Transaction,
  cause: RevisionCause,
  unordered: readonly Delta[],
): Promise<Transaction> {
  const { blobs } = workspace.store;
  const files = filesOf(workspace, record.id);
  const deltas = unordered.toSorted(byPath);
  const diffs = diffsOf(canonicalChanges(deltas, blobs.read), blobs.read);
  const assessment = await assess(workspace, record.agent, diffs);
  const [number, digest] = [record.revision + 1, digestOf(deltas)];
  const source = cause === "merge" ? sourceRevision(workspace, record).number : number;
  const createdAt = new Date().toISOString();

  await blobs.flush();
  await files.writeRevision({
    number,
    digest,
    createdAt,
    cause,
    source,
    deltas,
    changes: diffs.map(summaryOf),
  });
  await files.writeAssessment(number, assessment);
  const total = (side: "added" | "removed"): number => diffs.reduce((sum, diff) => sum + diff[side], 0);
  const stats = { files: diffs.length, added: total("added"), removed: total("removed") };
  return { ...record, revision: number, digest, stats, conflicts: [] };
}

/** Replaces what a transaction proposes. The same content again makes no revision. */
export async function revise(
  workspace: Workspace,
  record: Transaction,
  cause: "agent" | "reviewer",
  deltas: readonly Delta[],
): Promise<Transaction> {
  const isSame = digestOf(deltas) === sourceRevision(workspace, record).digest;
  return settle(workspace, isSame ? record : await withRevision(workspace, record, cause, deltas));
}

/** Merges a transaction with the workspace as it is now, works out its state, and publishes what changed. */
export async function settle(workspace: Workspace, unsettled: Transaction): Promise<Transaction> {
  const source = sourceRevision(workspace, unsettled);
  const { deltas, conflicts, moved: movedPaths } = rebase(workspace.store, source.deltas, source.changes);
  const isMerged = digestOf(deltas) !== unsettled.digest;
  const merged = isMerged ? await withRevision(workspace, unsettled, "merge", deltas) : unsettled;
  const record = { ...merged, conflicts };
  const state = stateFor(record, await currentFindings(workspace, record));

  const stored = filesOf(workspace, record.id).findRecord();
  if (stored && isDeepStrictEqual(stored, { ...record, state })) return stored;
  const published = await publish(workspace, moved(record, state));
  if (isMerged) {
    const summary =
      movedPaths.length > 0
        ? `Merged with the workspace's changes to ${listSome(movedPaths)}`
        : "Followed the workspace";
    addToLedger(workspace, record.id, [{ kind: "revision", origin: "anteroom", summary }]);
  }
  if (isWaiting(state) && !(stored && isWaiting(stored.state) && stored.digest === record.digest)) {
    const summary = `${count(record.stats.files, "file")}${record.request ? `: ${record.request.text}` : ""}`;
    await audit(workspace, published, { event: "proposed", by: isMerged ? "anteroom" : "agent", summary });
  }
  return published;
}

/** Brings a held transaction up to date with the workspace and the policy. Takes the lock. */
export async function refresh(workspace: Workspace, id: string): Promise<void> {
  // One that is empty only because the workspace has its changes comes back if the workspace loses them.
  const isDue = (record: Transaction): boolean =>
    isHeld(record.state) || (record.state === "empty" && record.revision > 1);
  if (!isDue(filesOf(workspace, id).record())) return;
  await workspace.exclusively(async () => {
    const record = filesOf(workspace, id).record();
    if (isDue(record)) await settle(workspace, record);
  });
}

export function stateFor({ stats, route, conflicts }: Transaction, findings: readonly Finding[]): State {
  if (stats.files === 0) return "empty";
  if (route.kind === "run" ? route.progress === "working" : route.kind === "staging" && !route.submitted)
    return "open";
  if (conflicts.length > 0) return "stale";
  return findings.some(({ severity }) => severity === "deny") ? "denied" : "pending";
}
