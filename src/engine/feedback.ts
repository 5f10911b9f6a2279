import type { Effect } from "../model/effect";
import type { Transaction } from "../model/transaction";
import { liveClaims } from "../store/claim";
import { turnAway } from "./decisions";
import { addToLedger, filesOf, recordAsSeen, requireHeld, type Seen } from "./records";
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

/**
 * Returns a reviewer's comments to the agent. False when its route cannot carry them, so that the caller
 * hands them to the user instead. They join the ledger either way.
 */
export function requestChanges(workspace: Workspace, seen: Seen, comments: string): Promise<boolean> {
  return workspace.exclusively(async () => {
    const record = recordAsSeen(workspace, seen);
    requireHeld(record);
    const { route } = record;
    const summary = `The reviewer asks for changes:\n${comments}`;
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
  });
}
