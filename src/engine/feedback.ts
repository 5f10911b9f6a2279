import type { Effect } from "../model/effect";
import type { Transaction } from "../model/transaction";
import { liveClaims } from "../store/claim";
import { turnAway } from "./decisions";
import { addToLedger, filesOf } from "./records";
import { settle } from "./revise";
import type { Workspace } from "./workspace";

/** What the agent should hear of, among some ledger entries: decisions, comments and a reviewer's edits. */
export function newsForAgent(effects: readonly Effect[]): string[] {
  return effects
    .filter(
      ({ kind, origin }) =>
        kind === "decision" || kind === "comment" || (kind === "revision" && origin === "reviewer"),
    )
    .map(({ summary }) => summary);
}

/** Whether some process is still there through which the agent can be told. */
export function hasListener(workspace: Workspace, { id }: Transaction): boolean {
  return liveClaims(filesOf(workspace, id).listeners).length > 0;
}

/** Puts a request for changes where the agent will find it. False if no agent is there. The caller holds the lock. */
export async function deliver(workspace: Workspace, record: Transaction, summary: string): Promise<boolean> {
  const { route } = record;
  const isHeard = hasListener(workspace, record) && (route.kind !== "run" || route.hooked === true);
  if (route.kind === "hook" && isHeard) {
    // The edit call can only go ahead or be refused, and a refusal carries its reason.
    await turnAway(workspace, record, "discarded", "user", summary);
    return true;
  }
  addToLedger(workspace, record.id, [{ kind: "comment", origin: "reviewer", summary }]);
  if (route.kind === "staging" && isHeard)
    await settle(workspace, { ...record, route: { ...route, submitted: false } });
  return isHeard;
}
