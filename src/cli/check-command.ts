import { type Command, Option } from "commander";
import { advance } from "../engine/judging";
import { reviewOf } from "../engine/review";
import { type CheckOptions, experimentUnasked } from "../engine/run-checks";
import { listTransactions } from "../engine/status";
import type { Workspace } from "../engine/workspace";
import { AnteroomError, exitCodeOf, messageOf } from "../model/errors";
import { HUNK_SECONDS } from "../model/experiment";
import type { Review } from "../model/review";
import { check, requireChecks } from "./checking";
import { reviewJson } from "./json";
import { isolationOption, secondsParser } from "./options";
import { summaryOf } from "./review-text";
import type { Session } from "./session";

interface CheckFlags extends Pick<CheckOptions, "isolation" | "again"> {
  hunks?: number;
  accept?: boolean;
  unasked?: boolean;
}

export function addCheckCommand(program: Command, session: Session): void {
  const { output } = session;
  program
    .command("check")
    .description("run the required checks, and experiments with your tests, with the workspace untouched")
    .argument("[id...]", "default: all that wait")
    .addOption(
      new Option("--hunks [seconds]", "also take back one hunk at a time, to find what no test covers")
        .preset(String(HUNK_SECONDS))
        .argParser(secondsParser("Give a number of seconds, and put ids before --hunks.")),
    )
    .option("--again", "run everything afresh, also what has a result")
    .option("--accept", "take the commands that the policy or the project suggests")
    .addOption(isolationOption())
    .addOption(new Option("--unasked").hideHelp())
    .action(async (prefixes: string[], { hunks: hunkSeconds, accept, unasked, ...options }: CheckFlags) => {
      const workspace = await session.openAsUser();
      const ids =
        prefixes.length > 0 ? prefixes.map((prefix) => workspace.tasks.resolve(prefix)) : waiting(workspace);
      if (unasked) {
        for (const id of ids) if (await experimentUnasked(workspace, id)) await advance(workspace, id);
        return;
      }
      await requireChecks(output, workspace, accept);
      const reviews: Review[] = [];
      for (const id of new Set(ids)) {
        await check(output, workspace, id, { ...options, hunkSeconds }).catch((error: unknown) => {
          // One that cannot be checked must not keep the others from it.
          if (ids.length === 1 || !(error instanceof AnteroomError) || error.code === "failed") throw error;
          output.notice(`${id}: ${messageOf(error)}`);
          process.exitCode = exitCodeOf(error);
        });
        await advance(workspace, id);
        reviews.push(reviewOf(workspace, id));
      }
      const summaries = output.isJson
        ? []
        : await Promise.all(reviews.map((review) => summaryOf(workspace, review, {})));
      output.result(reviews.map(reviewJson), (colors) =>
        reviews.length > 0
          ? summaries.flatMap((render, index) => [...(index > 0 ? [""] : []), ...render(colors)])
          : ["Nothing waits to be checked."],
      );
      if (reviews.some(hasFailed)) process.exitCode ??= 1;
    });
}

function waiting(workspace: Workspace): string[] {
  return listTransactions(workspace)
    .transactions.flatMap(({ id, state, stats }) => (state === "pending" && stats.files > 0 ? id : []))
    .reverse();
}

function hasFailed({ failedChecks, experiments }: Review): boolean {
  const isBad = experiments.results.some(
    ({ name, bearing }) => bearing === "missing" || (name === "proposal" && bearing === "against"),
  );
  return failedChecks.length > 0 || isBad;
}
