import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { hasChecks } from "../../engine/check-offer";
import { checkDraft, type DraftResult } from "../../engine/run-checks";
import { pathsOf } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import type { FileDiff } from "../../model/file-diff";
import { hunkHeading, LINE_SIGNS } from "../../model/file-diff";
import { isAtOrUnder } from "../../model/paths";
import type { StagingSession } from "../../routes/staging/session";
import { defineTool, PATIENCE_SECONDS, pathSchema } from "./tool";

const MOST_CHARACTERS = 40_000;
const MOST_OUTPUT_CHARACTERS = 8000;

export const diffTool = defineTool({
  name: "anteroom_diff",
  title: "See the staged changes",
  description:
    "Shows your staged edits as a unified diff against the workspace, which is what the user will review.",
  input: z.strictObject({ path: pathSchema.optional().describe("Only this file or folder.") }),
  readOnly: true,
  async handle(session, { path }): Promise<string> {
    const draft = await session.view();
    const { contents } = session.workspace;
    const scope = path === undefined || path === "." ? "" : draft.resolve(path);
    const { changes } = contents.describe(draft.deltas());
    let text = "";
    for (const change of changes.filter((each) => pathsOf(each).some((own) => isAtOrUnder(own, scope)))) {
      text += spell(contents.diffOf(change));
      if (text.length > MOST_CHARACTERS)
        return `${text.slice(0, MOST_CHARACTERS).toWellFormed()}\n(The diff is cut here. Ask for one path at a time.)`;
    }
    return text || "Nothing is staged there.";
  },
});

function spell({ kind, path, from = path, content, notes, hunks }: FileDiff): string {
  const lines = [
    `--- ${kind === "create" ? "/dev/null" : from}`,
    `+++ ${kind === "delete" ? "/dev/null" : path}`,
    ...[...notes, ...(content === "binary" || content === "too-large" ? [content] : [])].map(
      (note) => `(${note})`,
    ),
    ...hunks.flatMap((hunk) => [
      hunkHeading(hunk),
      ...hunk.lines.map((line) => LINE_SIGNS[line.kind] + line.text),
    ]),
  ];
  return `${lines.join("\n")}\n`;
}

interface Pending {
  digest: string;
  stop: AbortController;
  results: Promise<DraftResult[]>;
}

/** Checks may take longer than a client waits for one call, so the next call takes them up. */
const pending = new WeakMap<StagingSession, Pending>();

export const checkTool = defineTool({
  name: "anteroom_check",
  title: "Run the checks",
  description:
    "Runs the test command and the checks that the user has set up, on a copy of the workspace with your staged edits, and returns their output. Your own shell does not see staged edits. If they take long, call it again to go on waiting.",
  input: z.strictObject({
    seconds: z.int().min(0).max(3600).default(PATIENCE_SECONDS).describe("How long to wait."),
  }),
  readOnly: false,
  async handle(session, { seconds }, signal): Promise<string> {
    if (!hasChecks(session.workspace))
      throw new AnteroomError(
        "invalid",
        "The user has set up no checks, so your edits cannot be tested. Say so when you finish.",
      );
    const started = start(session);
    const patience = sleep(seconds * 1000, undefined, { ref: false, signal });
    const results = await Promise.race([started.results, patience]).catch((error: unknown) => {
      if (!signal?.aborted) pending.delete(session);
      throw error;
    });
    if (!results) return "The checks are still running. Call anteroom_check again.";
    pending.delete(session);
    return results.map(describe).join("\n\n");
  },
});

function start(session: StagingSession): Pending {
  const { id, digest } = session.transaction() ?? {};
  if (!id || !digest) throw new AnteroomError("invalid", "Nothing is staged, so there is nothing to check.");
  const earlier = pending.get(session);
  if (earlier?.digest === digest) return earlier;
  earlier?.stop.abort();
  const stop = new AbortController();
  session.closing.addEventListener("abort", () => stop.abort(), { signal: stop.signal });
  const results = checkDraft(session.workspace, id, stop.signal).finally(() => stop.abort());
  // No call may be waiting when it fails.
  results.catch(() => undefined);
  const started = { digest, stop, results };
  pending.set(session, started);
  return started;
}

function describe({ command, exitCode, problem, output = "" }: DraftResult): string {
  const outcome = problem
    ? `could not be run: ${problem}`
    : exitCode === 0
      ? "passed"
      : `failed with exit code ${exitCode}`;
  return `\`${command}\` ${outcome}.\n${output.slice(-MOST_OUTPUT_CHARACTERS).toWellFormed()}`.trimEnd();
}
