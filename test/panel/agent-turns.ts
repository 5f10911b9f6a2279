import { onTestFinished } from "vitest";
import type { Edit } from "../../src/edits/edit";
import { StagingSession } from "../../src/routes/staging/session";
import { open as openProject } from "../engine/support";
import type { Files } from "../support/project";

/** A project, and an agent that has had one turn in it. */
export async function afterTurn(files: Files, ...edits: Edit[]) {
  const { project, workspace } = openProject(files);
  const session = new StagingSession(workspace, "agent");
  onTestFinished(() => session.close());
  let turns = 0;
  async function turn(...edits: Edit[]) {
    session.takeNews();
    for (const edit of edits) await session.stage(edit);
    return session.submit(`Step ${++turns}`);
  }
  return { project, workspace, turn, id: (await turn(...edits)).id };
}
