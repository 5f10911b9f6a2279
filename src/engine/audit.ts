// What a transaction adds to the workspace's audit log, which outlasts its task.
import { redactSecrets } from "../evidence/rules/secrets";
import { AnteroomError, messageOf } from "../model/errors";
import { shorten } from "../model/text";
import type { Judgement } from "../model/verdict";
import type { AuditEntry } from "../store/audit-log";
import type { StoredTransaction } from "./stored-transaction";

const LONGEST_SUMMARY = 500;

export async function audit(
  { workspace, id, latest, joined }: StoredTransaction,
  entry: Omit<AuditEntry, "at" | "transaction" | "agent">,
): Promise<void> {
  const safe = async (text: string): Promise<string> =>
    shorten((await redactSecrets(text)).text, LONGEST_SUMMARY);
  const summary = await safe(entry.summary);
  const past = entry.past && (await Promise.all(entry.past.map(safe)));
  const about = { transaction: id, digest: latest.digest, agent: joined.agent };
  workspace.store.audit.add({ ...about, ...entry, summary, past });
}

export async function auditDecision(
  stored: StoredTransaction,
  {
    outcome,
    by,
    summary,
    past,
  }: Pick<AuditEntry, "by" | "summary" | "past"> & { outcome: AuditEntry["event"] },
): Promise<void> {
  await audit(stored, { event: outcome, by, summary, past }).catch((error: unknown) => {
    throw new AnteroomError(
      "failed",
      `${stored.id} is ${outcome}, but that could not be logged: ${messageOf(error)}.`,
    );
  });
}

export async function auditJudgement(
  stored: StoredTransaction,
  { digest, verdict, failure }: Judgement,
): Promise<void> {
  if (verdict) {
    const summary = `${verdict.decision}, concern ${verdict.concern}`;
    await audit(stored, { event: "verdict", by: "jev", digest, summary, verdict, costUsd: verdict.costUsd });
  }
  if (failure !== null)
    await audit(stored, { event: "jev-failed", by: "anteroom", digest, summary: failure });
}
