import { expect, onTestFinished } from "vitest";
import type { Edit } from "../../src/edits/edit";
import { reviewOf } from "../../src/engine/review";
import { refresh } from "../../src/engine/revise";
import { propose } from "../../src/routes/staging/propose";
import { StagingSession } from "../../src/routes/staging/session";
import { skipSyncs, useRealDisk } from "../commit/support/door";
import { type Files, Project } from "../support/project";

/** A real project with the engine open on it. */
export function open(files: Files = {}, options?: { git: boolean }) {
  skipSyncs();
  onTestFinished(useRealDisk);
  const project = new Project(files, options);
  const workspace = project.workspace();
  return {
    project,
    workspace,
    offer: (...edits: Edit[]) => propose(workspace, { agent: "agent", request: null }, edits),
    /** As a front end shows it: brought up to date first. */
    async shown({ id }: { id: string }) {
      await refresh(workspace, id);
      return reviewOf(workspace, id);
    },
  };
}

export const write = (path: string, content: string | Uint8Array): Edit => ({ kind: "write", path, content });

export const refusal = (code: string, text = "") => ({ code, message: expect.stringContaining(text) });

/** A review of an agent that goes on staging files. Null deletes one. */
export async function reviewing(files: Files, proposed: Files) {
  const { project, workspace, shown: show } = open(files);
  const session = new StagingSession(workspace, "agent");
  onTestFinished(() => session.close());
  const agentWrites = async (changed: Record<string, Files[string] | null | undefined>) => {
    for (const [path, content] of Object.entries(changed)) {
      if (content === null) await session.stage({ kind: "delete", path });
      else if (content !== undefined) await session.stage({ kind: "write", path, content, exact: true });
    }
  };
  await agentWrites(proposed);
  const shown = () => show({ id: session.transaction()?.id ?? "" });
  return { project, workspace, session, agentWrites, shown, marks: async () => (await shown()).marks };
}
