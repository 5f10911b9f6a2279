import { applyEdit, type Edit } from "../../edits/edit";
import { advanceOrNotify } from "../../engine/judging";
import { openTransaction, refresh } from "../../engine/revise";
import { transactionOf } from "../../engine/status";
import { waitUntil } from "../../engine/waiting";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import { isHeld, type State } from "../../model/states";
import type { Route, Transaction } from "../../model/transaction";
import { WorkspaceDraft } from "./draft";

export const STAGING_ROUTE: Route = { kind: "staging", enforced: false };

const UNSEEN: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary: "Only the proposal was seen, not the reads and commands that led to it",
};

/** Holds some edits as one submitted transaction. If any is refused, nothing is held. */
export async function propose(
  workspace: Workspace,
  { agent, request }: Pick<Transaction, "agent" | "request">,
  edits: readonly Edit[],
): Promise<Transaction> {
  const { id } = await workspace.write((locked) => {
    const draft = new WorkspaceDraft(workspace.store);
    for (const edit of edits) applyEdit(draft, edit);
    const summary = `Proposed ${[...new Set(edits.map(({ kind }) => kind))].join(", ")}`;
    const task = workspace.tasks.start(locked, { agent, route: STAGING_ROUTE, preamble: [] }, request);
    return openTransaction(locked, task, {
      deltas: draft.deltas(),
      effects: [{ kind: "tool", origin: "agent", summary }, UNSEEN],
      progress: { progress: "turn-ended" },
    });
  });
  return refresh(workspace, id);
}

export interface OutsideProposal {
  agent: string;
  /** Only a claim. */
  intent?: string;
  edits: readonly Edit[];
}

/** Holds another program's edits for review, and returns the transaction's id. Jev is asked meanwhile. */
export async function proposeFromOutside(
  workspace: Workspace,
  { agent, intent, edits }: OutsideProposal,
): Promise<string> {
  const request = intent ? ({ text: intent, source: "agent" } as const) : null;
  const { id } = await propose(workspace, { agent, request }, edits);
  void advanceOrNotify(workspace, id);
  return id;
}

export interface Outcome {
  id: string;
  state: State;
  /** After a partial commit, the transaction that holds the rest. It can be awaited in turn. */
  restIn?: string;
  /** What the reviewer did and said, in order. */
  messages: string[];
}

/** Waits for as long as the transaction is held. Cancelling throws, and leaves it held. */
export async function awaitOutcome(workspace: Workspace, id: string, signal?: AbortSignal): Promise<Outcome> {
  // A commit has written the files a moment before it is logged, and holds the lock until then.
  const settled = (): Promise<Transaction> => workspace.write(() => transactionOf(workspace, id));
  let outcome = await settled();
  for (; isHeld(outcome.state); outcome = await settled())
    await waitUntil(workspace, () => !isHeld(transactionOf(workspace, id).state), { signal });
  const news = workspace.tasks.transaction(id).task.news.filter(({ transaction }) => transaction === id);
  return { id, state: outcome.state, restIn: outcome.restIn, messages: news.map(({ text }) => text) };
}
