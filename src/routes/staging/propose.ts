import { applyEdit, type Edit } from "../../edits/edit";
import { createTransaction, type Origin } from "../../engine/revise";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import type { Transaction } from "../../model/transaction";
import { WorkspaceDraft } from "./draft";

/** Holds some edits as one submitted transaction. If any is refused, nothing is held. */
export function propose(
  workspace: Workspace,
  { agent, request }: Pick<Origin, "agent" | "request">,
  edits: readonly Edit[],
): Promise<Transaction> {
  return workspace.exclusively(() => {
    const draft = new WorkspaceDraft(workspace.store);
    for (const edit of edits) applyEdit(draft, edit);
    const effects: NewEffect[] = [
      {
        kind: "tool",
        origin: "agent",
        summary: `Proposed ${[...new Set(edits.map(({ kind }) => kind))].join(", ")}`,
      },
      {
        kind: "gap",
        origin: "anteroom",
        summary: "Only the proposal was seen, not the reads and commands that led to it",
      },
    ];
    return createTransaction(
      workspace,
      { agent, request, route: { kind: "staging", submitted: true } },
      draft.deltas(),
      effects,
    );
  });
}
