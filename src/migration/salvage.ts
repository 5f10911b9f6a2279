import { statsOf } from "../engine/content";
import type { AuditEntry } from "../store/audit-log";
import type { OldRecord, OldTransaction } from "./format-1";

const DECISIONS = ["committed", "discarded", "rejected", "undone"] as const;

/** A damaged record, made again from the revisions, the ledger and the audit log. Undefined if no revision can be read. */
export function salvagedRecord(
  files: OldTransaction,
  auditLog: readonly AuditEntry[],
): OldRecord | undefined {
  const { id } = files;
  const entries = auditLog.filter(({ transaction, digest }) => transaction === id && digest !== undefined);
  const last = entries.findLast(
    ({ event }) => event === "restored" || DECISIONS.some((each) => each === event),
  );
  const state = DECISIONS.find((each) => each === last?.event);
  const asked = files.ledger().findLast(({ kind }) => kind === "request");
  for (const number of files.revisionNumbers()) {
    const revision = files.revision(number);
    if (!revision) continue;
    // The chosen part of a commit that was rolled back is less than the transaction holds.
    const isUnpublished = revision.cause === "split" && number > 1 && revision.digest !== last?.digest;
    if (isUnpublished) continue;
    const isDecided = last !== undefined && state !== undefined && revision.digest === last.digest;
    return {
      ...{ id, revision: number, digest: revision.digest, stats: statsOf(revision) },
      createdAt: files.revision(1)?.createdAt ?? revision.createdAt,
      updatedAt: isDecided ? last.at : revision.createdAt,
      agent: entries.at(-1)?.agent ?? "unknown",
      route: { kind: "staging", submitted: true },
      request: asked ? { text: asked.summary, source: asked.origin === "user" ? "user" : "agent" } : null,
      state: isDecided ? state : "pending",
      decision: isDecided ? { by: last.by === "anteroom" ? "user" : last.by, at: last.at } : undefined,
    };
  }
  return undefined;
}
