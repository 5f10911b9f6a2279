import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digestOf } from "../diff/digest";
import { type Conclusions, conclude, type Subject } from "../evidence/experiments/conclusions";
import { takeBackHunks } from "../evidence/experiments/hunks";
import { type Attempt, runAll } from "../evidence/experiments/runs";
import { filesRunBy } from "../evidence/experiments/test-command";
import { halvesOf } from "../evidence/experiments/trees";
import { hasFinished } from "../evidence/gaps";
import { changedFilesOf } from "../evidence/rules/moves";
import { Project } from "../evidence/rules/project";
import { Request } from "../evidence/rules/request";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import { EXPERIMENT_TITLES, type ExperimentName } from "../model/experiment";
import type { Check } from "../model/transaction";
import { onlyEnforced } from "../sandbox/confine";
import { chooseSandbox, type IsolationChoice, type Sandbox } from "../sandbox/sandbox";
import { type Claim, tryLock } from "../store/claim";
import { hasChecks } from "./check-offer";
import { checksOf } from "./checks";
import { closingMessageOf } from "./claims";
import { addEvidence, lookupsFor, promptsOf } from "./evidence";
import { Cancelled, experimentKey, experimentsOf, Sitting } from "./experiments";
import { contentOf } from "./split";
import { statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import { TestRuns } from "./test-runs";
import { partToRun, shellCommand, tryCommand } from "./try";
import type { Workspace } from "./workspace";

const QUEUE_POLL_MS = 200;
const WEAKLY_GUARDED =
  "The agent ran the checks on its draft in a copy of the workspace, which a write to an absolute path can escape";

export interface CheckOptions {
  isolation?: IsolationChoice;
  /** Runs everything afresh, whatever is known. */
  again?: boolean;
  /** With this many seconds to spend, it also takes back one hunk at a time. */
  hunkSeconds?: number;
  stop?: AbortSignal;
  onStep?(step: string): void;
}

/** Runs the experiments and the required checks on what is ticked, and waits for them. */
export async function runChecks(workspace: Workspace, id: string, options: CheckOptions = {}): Promise<void> {
  const settings = workspace.store.settings.read();
  const sandbox = await chooseSandbox(workspace.store, options.isolation ?? "auto");
  const stored = workspace.tasks.transaction(id);
  using sitting = new Sitting(stored, options);
  using _turn = await takeTurn(workspace, sitting);
  if (settings["checks.test"] !== null)
    await experiment(stored, settings["checks.test"], sandbox, sitting, options);
  await runRequired(stored, sandbox, sitting, options);
}

/** For a front end that leaves the run to another process: says now what would stop it. */
export async function requireCheckable(workspace: Workspace, id: string): Promise<void> {
  if (!hasChecks(workspace))
    throw new AnteroomError("invalid", "There is nothing to run. Set checks.test in Anteroom's settings.");
  await partToRun(workspace, { id });
}

export type DraftResult = Pick<Check, "command" | "exitCode" | "output"> & Pick<Attempt, "problem">;

/** Runs the tests and the required checks for an agent. What experiments would find is for the reviewer alone. */
export async function checkDraft(
  workspace: Workspace,
  id: string,
  stop: AbortSignal,
): Promise<DraftResult[]> {
  const {
    "checks.test": command,
    "checks.required": required,
    "checks.timeoutSeconds": seconds,
  } = workspace.store.settings.read();
  const sandbox = await chooseSandbox(workspace.store, "auto");
  const stored = workspace.tasks.transaction(id);
  using sitting = new Sitting(stored, { stop });
  using _turn = await takeTurn(workspace, sitting);
  const { chosen } = await partToRun(workspace, { id });
  if (!onlyEnforced(sandbox, workspace.store, workspace.host.installation))
    stored.log([{ kind: "gap", origin: "anteroom", summary: WEAKLY_GUARDED }]);
  const results: DraftResult[] = [];
  if (command !== null && !required.includes(command)) {
    sitting.begin(running("proposal"));
    const tests = new TestRuns(stored, {
      command,
      sandbox,
      paths: chosen.map(({ path }) => path),
      stop: sitting.stop,
    });
    for (const attempt of (await tests.attempts("proposal", chosen, 1, seconds * 1000)).slice(-1)) {
      results.push({ command, ...attempt });
      stored.log([
        { kind: "check", origin: "agent", summary: `${command} on its draft`, exitCode: attempt.exitCode },
      ]);
    }
  }
  await runRequired(stored, sandbox, sitting, {});
  const checks = checksOf(stored);
  return [
    ...results,
    ...required.flatMap((line) => checks.findLast((check) => check.command === line) ?? []),
  ];
}

async function runRequired(
  stored: StoredTransaction,
  { isolation }: Sandbox,
  sitting: Sitting,
  { again }: CheckOptions,
): Promise<void> {
  const { workspace, id } = stored;
  const settings = workspace.store.settings.read();
  const limits = { deadlineMs: settings["checks.timeoutSeconds"] * 1000, stop: sitting.stop };
  for (const line of settings["checks.required"]) {
    const last = checksOf(stored).findLast(({ command, isCurrent }) => command === line && isCurrent);
    if (last?.exitCode === 0 && !again) continue;
    sitting.begin(`Running \`${line}\``);
    await tryCommand(workspace, { id }, { ...shellCommand(line), isolation, ...limits });
  }
}

/** The agent has finished, and no experiment has seen what it left. */
export function areExperimentsDue(stored: StoredTransaction): boolean {
  if (stored.workspace.store.settings.read()["checks.test"] === null) return false;
  const status = statusOf(stored);
  const isReady = status.state === "pending" && status.stats.files > 0 && hasFinished(status);
  return isReady && !experimentsOf(stored).isCurrent;
}

/**
 * Runs the experiments if they are due. They run an agent's code with nobody watching, so only under a guard that
 * is enforced, and only until the agent goes on. Returns whether there are new results.
 */
export async function experimentUnasked(workspace: Workspace, id: string): Promise<boolean> {
  const stored = workspace.tasks.transaction(id);
  const command = workspace.store.settings.read()["checks.test"];
  if (command === null || !areExperimentsDue(stored)) return false;
  const { store, host } = workspace;
  const sandbox = onlyEnforced(await chooseSandbox(store, "auto"), store, host.installation);
  if (!sandbox) return false;
  using sitting = new Sitting(stored, { isUnasked: true });
  try {
    using _turn = await takeTurn(workspace, sitting);
    if (areExperimentsDue(stored)) await experiment(stored, command, sandbox, sitting, {});
    return true;
  } catch (error) {
    if (error instanceof Cancelled || (error instanceof AnteroomError && error.code === "conflict"))
      return false;
    throw error;
  }
}

/** Two runs of a project's tests may share a port or a database, so a workspace has one at a time. */
async function takeTurn({ store }: Workspace, sitting: Sitting): Promise<Claim> {
  for (let isFirst = true; ; isFirst = false) {
    sitting.stop.throwIfAborted();
    const turn = tryLock(join(store.folder, "checks-lock"));
    if (turn) return turn;
    if (isFirst) sitting.begin("Waiting for other checks");
    await sleep(QUEUE_POLL_MS * (1 + Math.random()));
  }
}

async function experiment(
  stored: StoredTransaction,
  command: string,
  sandbox: Sandbox,
  sitting: Sitting,
  { again, hunkSeconds }: CheckOptions,
): Promise<void> {
  const { workspace, id } = stored;
  const { blobs, settings } = workspace.store;
  const { chosen } = await partToRun(workspace, { id });
  const authored = stored.authored.number;
  const deadlineMs = settings.read()["checks.timeoutSeconds"] * 1000;
  const paths = chosen.map(({ path }) => path);
  const since = again ? Date.now() : undefined;
  const tests = new TestRuns(stored, { command, sandbox, paths, since, stop: sitting.stop });
  const subject = await subjectOf(stored, chosen, command);
  const runs = await runAll(chosen, await halvesOf(chosen, subject.named, blobs), (name, deltas, times) => {
    sitting.begin(`${running(name)}${times > 1 ? ", once more" : ""}`);
    return tests.attempts(name, deltas, times, deadlineMs);
  });
  const parts: Conclusions[] = [conclude(runs, subject)];
  if (hunkSeconds !== undefined && runs.proposal.outcome === "passed") {
    const endsAt = Date.now() + hunkSeconds * 1000;
    const hunks = await takeBackHunks(chosen, subject, blobs, async (deltas, step) => {
      sitting.begin(step);
      const left = Math.min(deadlineMs, endsAt - Date.now());
      return left > 0 ? (await tests.attempts("hunks-taken-back", deltas, 1, left))[0] : undefined;
    });
    parts.push(hunks);
  }
  const experiments = parts.flatMap((part) => part.experiments);
  const about = { digest: digestOf(chosen), key: experimentKey(tests.surroundings, command), authored };
  await addEvidence(
    stored,
    { producer: "experiments", ...about },
    { experiments, findings: parts.flatMap((part) => part.findings) },
  );
}

async function subjectOf(
  stored: StoredTransaction,
  chosen: readonly Delta[],
  command: string,
): Promise<Subject> {
  const { contents, store } = stored.workspace;
  const diffs = contentOf(stored, chosen).changes.map((change) => contents.diffOf(change));
  const files = await changedFilesOf(diffs, store.blobs.read);
  const surroundings = lookupsFor(stored);
  return {
    files,
    project: new Project(files, surroundings),
    request: new Request(promptsOf(stored)),
    closingMessage: closingMessageOf(stored) ?? "",
    named: filesRunBy(command, (path) => surroundings.textOf(path)),
  };
}

function running(name: ExperimentName): string {
  return `Running ${EXPERIMENT_TITLES[name].toLowerCase()}`;
}
