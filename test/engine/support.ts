import { expect, onTestFinished } from "vitest";
import type { Edit } from "../../src/edits/edit";
import { reviewOf } from "../../src/engine/review";
import { refresh } from "../../src/engine/revise";
import { propose } from "../../src/routes/staging/propose";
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
