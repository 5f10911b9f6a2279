import type { Edit } from "../../edits/edit";
import { newsForAgent } from "../../engine/feedback";
import { advance } from "../../engine/judging";
import { filesOf } from "../../engine/records";
import { waitUntil } from "../../engine/waiting";
import type { Workspace } from "../../engine/workspace";
import { messageOf } from "../../model/errors";
import { isHeld, type State } from "../../model/states";
import { propose } from "./propose";

export interface OutsideProposal {
  agent: string;
  /** Only a claim. */
  intent?: string;
  edits: readonly Edit[];
}

export interface Outcome {
  id: string;
  state: State;
  /** After a partial commit, the transaction that holds the rest. It can be awaited in turn. */
  restIn?: string;
  /** What the reviewer did and said, in order. */
  messages: string[];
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

/** Waits for as long as the transaction is held. Cancelling throws, and leaves it held. */
export async function awaitOutcome(workspace: Workspace, id: string, signal?: AbortSignal): Promise<Outcome> {
  const files = filesOf(workspace, id);
  await waitUntil(workspace, () => !isHeld(files.record().state), { signal });
  // A decision is logged after it is published, and both happen under the lock.
  return workspace.exclusively(() => {
    const { state, restIn } = files.record();
    return { id, state, restIn, messages: newsForAgent(files.effects()) };
  });
}

/** The proposal is safely held by now, so a failure here is the user's to hear of, and not the proposer's. */
export async function advanceOrNotify(workspace: Workspace, id: string): Promise<void> {
  try {
    await advance(workspace, id);
  } catch (error) {
    workspace.host.notify(`${id} is held, but could not be judged: ${messageOf(error)}`);
  }
}
