import type * as vscode from "vscode";
import * as z from "zod";
import { pathWithin } from "../../disk/files";
import type { Edit } from "../../edits/edit";
import type { Outcome } from "../../engine/staging/outside-proposal";
import { AnteroomError } from "../../model/errors";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { dirtyDocuments } from "../unsaved";
import { cancellable } from "./cancellable";
import { editsOf } from "./workspace-edit";

const optionsSchema = z.object({ agent: z.string().trim().min(1).max(100), intent: z.string().optional() });

/** What the extension exports. Other extensions rely on it, so it may grow and never change. */
export interface AnteroomApi {
  /** Holds the edit for the user's review. It rejects, holding nothing, if any part cannot be made exactly. */
  propose(edit: vscode.WorkspaceEdit, options: z.input<typeof optionsSchema>): Promise<Proposal>;
}

export interface Proposal {
  id: string;
  /** Settles once it is no longer held. Cancelling stops the wait, and leaves it held. */
  decision(token?: vscode.CancellationToken): Promise<Decision>;
}

export interface Decision {
  state: Outcome["state"];
  /** What the reviewer did and said, in order. */
  messages: string[];
  /** After a partial commit, what is still held. */
  rest?: Proposal;
}

export function publicApi(engine: EngineProcess, folders: Folders): AnteroomApi {
  const proposal = (root: string, id: string): Proposal => ({
    id,
    async decision(token): Promise<Decision> {
      const { state, messages, restIn } = await cancellable(engine, token, (callId) =>
        engine.api.awaitOutcome(root, callId, id),
      );
      return { state, messages, ...(restIn && { rest: proposal(root, restIn) }) };
    },
  });
  return {
    async propose(workspaceEdit, options): Promise<Proposal> {
      const parsed = optionsSchema.safeParse(options);
      if (!parsed.success) throw new AnteroomError("invalid", z.prettifyError(parsed.error));
      const edits = editsOf(workspaceEdit);
      requireSavedText(edits);
      await folders.ready;
      const root = rootOf(folders, edits);
      return proposal(root, await engine.api.proposeFromOutside(root, { ...parsed.data, edits }));
    },
  };
}

/** Positions in a dirty document refer to text that is not on disk. */
function requireSavedText(edits: readonly Edit[]): void {
  const dirty = new Set(dirtyDocuments().map(({ uri }) => uri.fsPath));
  for (const edit of edits) {
    if (edit.kind === "ranges" && dirty.has(edit.path))
      throw new AnteroomError("conflict", `${edit.path} has unsaved changes. Save it first.`);
  }
}

/** The innermost folder that holds every path. A transaction belongs to one. */
function rootOf(folders: Folders, edits: readonly Edit[]): string {
  const paths = edits.flatMap((edit) =>
    edit.kind === "move" ? [edit.from, edit.to] : "path" in edit ? [edit.path] : [],
  );
  if (paths.length === 0) throw new AnteroomError("invalid", "The edit is empty.");
  const [root] = folders.guardable
    .map(({ root }) => root)
    .filter((root) => paths.every((path) => pathWithin(root, path) !== undefined))
    .sort((a, b) => b.length - a.length);
  if (root === undefined)
    throw new AnteroomError("denied", "An edit must lie within one folder of the workspace.");
  return root;
}
