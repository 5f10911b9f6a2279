import { redactSecrets } from "../evidence/rules/secrets";
import type { NewEffect } from "../model/effect";
import { AnteroomError } from "../model/errors";
import { canMove, isHeld, type State } from "../model/states";
import { shorten } from "../model/text";
import type { Revision, Transaction } from "../model/transaction";
import type { AuditEntry } from "../store/audit-log";
import type { TransactionFiles } from "../store/transaction-files";
import type { Workspace } from "./workspace";

const SHORTEST_DIGEST = 8;
const LONGEST_AUDIT_SUMMARY = 500;

/** A transaction as someone saw it. With a digest, acting on any other content is refused. */
export interface Seen {
  id: string;
  digest?: string;
}

export function filesOf({ store }: Workspace, id: string): TransactionFiles {
  return store.transactions.files(id);
}

export function latestRevision(workspace: Workspace, record: Transaction): Revision {
  return filesOf(workspace, record.id).revision(record.revision);
}

/** The latest revision that is not a merge. */
export function sourceRevision(workspace: Workspace, record: Transaction): Revision {
  const latest = latestRevision(workspace, record);
  return latest.source === latest.number ? latest : filesOf(workspace, record.id).revision(latest.source);
}

/** Newest first, read as they are asked for. */
export function* revisionsOf(workspace: Workspace, record: Transaction): Generator<Revision> {
  for (let number = record.revision; number > 0; number -= 1)
    yield filesOf(workspace, record.id).revision(number);
}

export function recordAsSeen(workspace: Workspace, { id, digest }: Seen): Transaction {
  const record = filesOf(workspace, id).record();
  if (digest === undefined) return record;
  if (!record.digest.startsWith(digest)) {
    throw new AnteroomError(
      "conflict",
      `${id} has other content than the digest you reviewed. Review it again.`,
    );
  }
  if (digest.length < SHORTEST_DIGEST)
    throw new AnteroomError("invalid", `Give at least ${SHORTEST_DIGEST} characters of the digest.`);
  return record;
}

export function requireHeld({ id, state }: Transaction): void {
  if (isHeld(state)) return;
  if (state === "empty") throw new AnteroomError("invalid", `${id} has no changes.`);
  const hint = state === "committed" || state === "approved" ? "" : " Restore it first.";
  throw new AnteroomError(state === "rejected" ? "denied" : "conflict", `${id} is already ${state}.${hint}`);
}

export function moved(record: Transaction, state: State): Transaction {
  if (!canMove(record.state, state)) {
    throw new AnteroomError("conflict", `${record.id} is ${record.state}, and cannot become ${state}.`);
  }
  return { ...record, state, updatedAt: new Date().toISOString() };
}

export async function publish(workspace: Workspace, record: Transaction): Promise<Transaction> {
  await filesOf(workspace, record.id).publish(record);
  workspace.store.announce();
  return record;
}

export function addToLedger(workspace: Workspace, id: string, effects: readonly NewEffect[]): void {
  if (effects.length === 0) return;
  filesOf(workspace, id).addEffects(effects);
  workspace.store.announce();
}

export async function audit(
  { store }: Workspace,
  { id, digest, agent }: Transaction,
  entry: Pick<AuditEntry, "event" | "by" | "summary" | "verdict" | "costUsd">,
): Promise<void> {
  const summary = shorten((await redactSecrets(entry.summary)).text, LONGEST_AUDIT_SUMMARY);
  store.audit.add({ ...entry, transaction: id, digest, agent, summary });
}
