import type { Command } from "commander";
import { experimentInBackground } from "../agents/background-experiments";
import { startRun } from "../agents/run/start";
import { unmentionedOffer } from "../engine/check-offer";
import { advance } from "../engine/judging";
import { pruneIfDue } from "../engine/prune";
import { reviewOf } from "../engine/review";
import { areExperimentsDue } from "../engine/run-checks";
import type { Workspace } from "../engine/workspace";
import { AnteroomError, messageOf } from "../model/errors";
import { describeOffer, type Experiments } from "../model/experiment";
import type { Phase } from "../routes/run/guarded-run";
import { propose } from "../routes/staging/propose";
import type { IsolationChoice, Sandbox } from "../sandbox/sandbox";
import { check, requireChecks } from "./checking";
import { reviewJson } from "./json";
import { isolationOption } from "./options";
import type { Output } from "./output";
import { readInput } from "./read-input";
import { summaryOf } from "./review-text";
import type { Session } from "./session";

const PROGRESS: Record<Exclude<Phase, "running">, string> = {
  copying: "Copying the workspace, for the first run only…",
  syncing: "Bringing the shadow up to date…",
  capturing: "Collecting the changes…",
  judging: "Checking the changes…",
};

const STARTING: Experiments = { results: [], isCurrent: false, running: "Starting" };

interface RunFlags {
  intent?: string;
  isolation: IsolationChoice;
  continue?: string | true;
  resolve?: boolean;
  here?: boolean;
  check?: boolean;
}

/** The verbs that put changes into the anteroom. */
export function addHoldCommands(program: Command, session: Session): void {
  const { output } = session;

  program
    .command("run")
    .usage("[options] [-- <command...>]")
    .description("run a command on a shadow of the workspace, and hold what it changes")
    .argument("[command...]")
    .option("--continue [id]", "go on with waiting work; with no command, resume its agent")
    .option("--resolve", "hand conflicts with the workspace to the agent, with markers")
    .option("--here", "go on with it although it was made on another branch")
    .option("--intent <text>", "what you are asking for")
    .option("--check", "then run the required checks and the experiments, and wait for them")
    .addOption(isolationOption())
    .action(async (command: string[], flags: RunFlags) => {
      const { continue: continues, resolve: resolves, check: checks, ...options } = flags;
      const workspace = await session.openAsUser();
      if (checks) await requireChecks(output, workspace);
      session.sayWhoAsksJev(workspace);
      let hasStartedExperiments = false;
      const { id, exitCode } = await startRun(workspace, {
        ...options,
        continues,
        resolves,
        command,
        folder: session.folderIn(workspace),
        stdio: output.commandStdio,
        onPhase: (...news): void => showPhase(output, ...news),
        onIdle: (idle): void => {
          experimentInBackground(workspace, idle);
          hasStartedExperiments = true;
        },
        beforeJudging: checks
          ? (held): Promise<void> => checkOrNotify(output, workspace, held, options)
          : undefined,
      });
      // Their process has yet to say that it is running.
      const areStarting = hasStartedExperiments && areExperimentsDue(workspace.tasks.transaction(id));
      const review = reviewOf(workspace, id, { experiments: areStarting ? STARTING : undefined });
      // Standard output is the command's, unless JSON was asked for.
      if (output.isJson) output.result({ ...reviewJson(review), exitCode }, () => []);
      else {
        const render = await summaryOf(workspace, review, { isNew: true });
        output.aside((colors) => ["", ...render(colors)]);
      }
      const offer = !output.isJson && review.state === "pending" && unmentionedOffer(workspace);
      if (offer)
        output.notice(
          `${describeOffer(offer)} To accept that, and run it on this change: anteroom check --accept`,
        );
      process.exitCode = exitCode;
      await prune(output, workspace);
    });

  program
    .command("propose")
    .description("hold a unified, git or apply_patch patch for review")
    .argument("[file]", "the patch, or - for standard input", "-")
    .option("--intent <text>", "what the patch is for")
    .action(async (file: string, { intent }: { intent?: string }) => {
      const workspace = await session.openAsUser();
      const patch = await readInput(file);
      output.progress(PROGRESS.judging);
      // Agents run this verb too, so what it is told is a claim.
      const request = intent ? ({ text: intent, source: "agent" } as const) : null;
      const { id } = await propose(workspace, { agent: "patch", request }, [
        { kind: "patch", patch, folder: session.folderIn(workspace) },
      ]);
      session.sayWhoAsksJev(workspace);
      await advance(workspace, id);
      const { state } = await session.printSummary(workspace, id, {}, { isNew: true });
      await prune(output, workspace);
      if (state === "denied" || state === "rejected") throw new AnteroomError("denied", `${id} is ${state}.`);
    });
}

/** The work is held whatever comes of this, and its summary says what is missing. */
function checkOrNotify(
  output: Output,
  workspace: Workspace,
  id: string,
  { isolation }: Pick<RunFlags, "isolation">,
): Promise<void> {
  return check(output, workspace, id, { isolation }).catch((error: unknown) =>
    output.notice(messageOf(error)),
  );
}

function prune(output: Output, workspace: Workspace): Promise<void> {
  return pruneIfDue(workspace).catch((error: unknown) =>
    output.notice(`Pruning failed: ${messageOf(error)}`),
  );
}

function showPhase(
  output: Output,
  phase: Phase,
  { isEnforced }: Sandbox,
  reminders: readonly string[] = [],
): void {
  if (phase !== "running") {
    output.progress(PROGRESS[phase]);
    return;
  }
  const guard = isEnforced
    ? ""
    : " Weaker guard: writes to the workspace's absolute path are not held. See: anteroom doctor";
  if (process.stderr.isTTY)
    output.aside(({ dim }) => [
      dim(`Anteroom is holding this run's edits for review.${guard}`),
      ...reminders.map(dim),
    ]);
}
