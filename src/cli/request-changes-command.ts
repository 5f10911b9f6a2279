import type { Command } from "commander";
import { requestChanges } from "../engine/marks";
import { reviewOf } from "../engine/review";
import { requireHeld } from "../engine/status";
import { pathsOf } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { CommentDraft } from "../model/marks";
import type { WorkspacePath } from "../model/paths";
import { printable, shorten } from "../model/text";
import { errorJson, reviewJson } from "./json";
import type { Session } from "./session";

/** Each place where `:LINE:` or `:LINE-LINE:` could end a path. Two may share a colon. */
const LINES = /:(?=(\d+)(?:-(\d+))?:(.*))/gs;

export function addRequestChangesCommand(program: Command, session: Session): void {
  const { output } = session;
  program
    .command("request-changes")
    .description("send the agent a message, with your comments, your edits and what you unticked")
    .argument("[id]")
    .requiredOption("--message <text>", "what the agent should change")
    .option(
      "--comment <path:line:text>",
      "a comment on a line of a proposed file; give it once for each",
      (typed: string, earlier: string[] = []) => [...earlier, typed],
    )
    .action(
      async (
        prefix: string | undefined,
        { message, comment = [] }: { message: string; comment?: string[] },
      ) => {
        const workspace = await session.openAsUser();
        const id = workspace.tasks.resolve(prefix);
        try {
          requireHeld(workspace.tasks.transaction(id));
          const review = reviewOf(workspace, id);
          const changed = new Set(review.changes.flatMap(pathsOf));
          const resolve = (typed: string): WorkspacePath => session.pathsIn(workspace, [typed])[0] ?? typed;
          const drafts = comment.map((typed) => parseComment(typed, resolve, changed));
          const { text, isHeard } = await requestChanges(workspace, { id }, message, drafts);
          const json = { ...reviewJson(reviewOf(workspace, id)), feedback: text, heard: isHeard };
          output.result(json, () => text.split("\n").map(printable));
          output.aside(() => ["", isHeard ? "Sent to the agent." : notHeard(id)]);
        } catch (error) {
          if (output.isJson && error instanceof AnteroomError && ["conflict", "denied"].includes(error.code))
            await session.printSummary(workspace, id, errorJson(error));
          throw error;
        }
      },
    );
}

function notHeard(id: string): string {
  return `No agent is listening, so this waits. To deliver it: anteroom run --continue ${id}`;
}

/** Both the path and the text may hold colons. The path is the longest one that the transaction changes. */
function parseComment(
  typed: string,
  resolve: (typed: string) => WorkspacePath,
  changed: ReadonlySet<WorkspacePath>,
): CommentDraft {
  const refuse = (why: string): AnteroomError =>
    new AnteroomError("invalid", `The comment "${shorten(typed, 60)}" ${why}.`);
  const readings = [...typed.matchAll(LINES)]
    .map(({ index, 1: line, 2: endLine = line, 3: text = "" }) => ({
      path: typed.slice(0, index),
      line: Number(line),
      endLine: Number(endLine),
      text,
    }))
    // A "/.." in the text must not be taken for a step out of a folder.
    .filter(({ path }) => path !== "" && !/:\d+(-\d+)?:.*\/\.\./s.test(path))
    .map((reading) => ({ ...reading, path: resolve(reading.path) }));
  const draft = readings.findLast(({ path }) => changed.has(path)) ?? readings[0];
  if (!draft) throw refuse("is not of the form PATH:LINE:TEXT");
  if (draft.line === 0) throw refuse("names line 0, but lines count from 1");
  if (draft.text.trim() === "") throw refuse("has no text");
  return draft;
}
