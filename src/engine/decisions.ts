import { unlessDamaged } from "../disk/json";
import { AnteroomError } from "../model/errors";
import type { EventOf, TaskEvent } from "../model/events";
import { isRestorable } from "../model/states";
import { count, listSome } from "../model/text";
import type { Decider, Transaction } from "../model/transaction";
import { auditDecision } from "./audit";
import { refresh } from "./revise";
import { requireHeld, statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Seen } from "./tasks";
import type { Locked, Workspace } from "./workspace";

/** The summary is for the ledger and the audit log, and is what the agent is told. */
export type Decision = Omit<EventOf<"decided">, "type" | "transaction">;

/** `before` are the events that the decision is about, and that must not be logged without it. */
export async function decide(
  locked: Locked,
  stored: StoredTransaction,
  decision: Decision,
  ...before: TaskEvent[]
): Promise<Transaction> {
  await stored.task.record(locked, ...before, { type: "decided", transaction: stored.id, ...decision });
  await auditDecision(stored, decision);
  return statusOf(stored);
}

/** Sets a proposal aside. It stays in the store, and can be restored. */
export function discard(workspace: Workspace, seen: Seen, reason?: string): Promise<Transaction> {
  return workspace.write((locked) => {
    const stored = workspace.tasks.asSeen(seen);
    if (stored.outcome !== "rejected") requireHeld(stored);
    return turnAway(locked, stored, "discarded", "user", reason);
  });
}

export function turnAway(
  locked: Locked,
  stored: StoredTransaction,
  outcome: "discarded" | "rejected",
  by: Decider,
  reason?: string,
): Promise<Transaction> {
  const what = `${outcome === "rejected" ? "Jev turned back" : "Discarded"} the changes to ${namePaths(stored)}.`;
  return decide(locked, stored, { outcome, by, reason, summary: reason ? `${what} ${reason}` : what });
}

/** A transaction whose revision is damaged can still be turned away. */
export function namePaths(stored: StoredTransaction): string {
  const paths = unlessDamaged(() => stored.workspace.contents.of(stored).changes.map(({ path }) => path));
  return paths ? listSome(paths, 10) : count(stored.latest.stats.files, "file");
}

/** Brings back one that was discarded, rejected or undone. From then on only a person decides it. */
export async function restore(workspace: Workspace, seen: Seen): Promise<Transaction> {
  await workspace.write(async (locked) => {
    const stored = workspace.tasks.asSeen(seen);
    if (!stored.outcome || !isRestorable(stored.outcome)) {
      throw new AnteroomError(
        "conflict",
        `${stored.id} is ${statusOf(stored).state}. Only a discarded, rejected or undone transaction can be restored.`,
      );
    }
    const restored = { by: "user", summary: "Restored for review." } as const;
    await stored.task.record(locked, { type: "reopened", transaction: stored.id, ...restored });
    await auditDecision(stored, { outcome: "restored", ...restored });
  });
  return refresh(workspace, seen.id);
}
