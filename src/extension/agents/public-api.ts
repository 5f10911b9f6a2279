import type * as vscode from "vscode";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";

/** What the extension exports. Other extensions rely on it, so it may grow and never change. */
export interface AnteroomApi {
  /** Holds the edit for the user's review. It rejects, holding nothing, if any part cannot be made exactly. */
  propose(edit: vscode.WorkspaceEdit, options: { agent: string; intent?: string }): Promise<Proposal>;
}

export interface Proposal {
  id: string;
  /** Settles once it is no longer held. Cancelling stops the wait, and leaves it held. */
  decision(token?: vscode.CancellationToken): Promise<Decision>;
}

export interface Decision {
  /** Such as `committed`, `discarded` or `rejected`. */
  state: string;
  /** What the reviewer did and said, in order. */
  messages: string[];
  /** After a partial commit, what is still held. */
  rest?: Proposal;
}

export function publicApi(engine: EngineProcess, folders: Folders): AnteroomApi {
  const held = (root: string, id: string): Proposal => ({
    id,
    async decision(token): Promise<Decision> {
      const { state, messages, restIn } = await engine.cancellable(token, (callId) =>
        engine.api.awaitOutcome(root, callId, id),
      );
      return { state, messages, ...(restIn && { rest: held(root, restIn) }) };
    },
  });
  return {
    async propose(workspaceEdit, options): Promise<Proposal> {
      // Loaded late, as building its schemas would slow activation.
      const { readProposal } = await import("./workspace-edit");
      await folders.ready;
      const { root, proposal } = readProposal(folders, workspaceEdit, options);
      return held(root, await engine.api.proposeFromOutside(root, proposal));
    },
  };
}
