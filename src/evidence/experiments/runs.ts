import * as z from "zod";
import type { Delta } from "../../model/change";
import type { ExperimentName } from "../../model/experiment";
import { type Failure, failureSchema, isAmong } from "./failures";
import type { Halves } from "./trees";

/** One run of the test command. */
export const attemptSchema = z.object({
  exitCode: z.int(),
  failures: z.array(failureSchema),
  output: z.string(),
  /** Why it says nothing of the tests, as the end of a sentence. */
  problem: z.string().optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

/** What all the attempts on one tree come to. */
export interface Run {
  outcome: "passed" | "failed" | "flaky" | "not-run";
  /** Those that failed every time, and those that failed only sometimes. Empty if the runner names none. */
  failures: Failure[];
  flaky: Failure[];
  output: string;
  problem?: string;
}

export type Runs = { proposal: Run } & Partial<Record<ExperimentName, Run>>;

/** Gives at least `times` attempts on the workspace with these deltas, unless one could not be made. */
export type RunTests = (name: ExperimentName, deltas: readonly Delta[], times: number) => Promise<Attempt[]>;

/** Runs each experiment that can tell something, and a second time if its result is a surprise. */
export async function runAll(deltas: readonly Delta[], halves: Halves, runTests: RunTests): Promise<Runs> {
  const run = async (name: ExperimentName, on: readonly Delta[], times = 1): Promise<Run> =>
    runOf(await runTests(name, on, times));
  const changesTests = halves.tests.length > 0;
  let proposal = await run("proposal", deltas);
  if (proposal.problem || (proposal.outcome === "passed" && !changesTests && !halves.changesCode))
    return { proposal };
  let base = await run("base", []);
  if (failsBeyond(proposal, base)) proposal = await run("proposal", deltas, 2);
  if (failsBeyond(base, proposal)) base = await run("base", [], 2);
  if (!changesTests || (proposal.outcome === "failed" && proposal.failures.length === 0))
    return { proposal, base };
  // With no change to the code, the old tests on the new code are the base.
  if (!halves.changesCode)
    return { proposal, base, ...(failsBeyond(base, proposal) && { "old-tests-on-new-code": base }) };

  let oldTests = await run("old-tests-on-new-code", halves.code);
  if (failsBeyond(oldTests, proposal)) oldTests = await run("old-tests-on-new-code", halves.code, 2);
  const runs = { proposal, base, "old-tests-on-new-code": oldTests };
  if (halves.tests.every(({ after }) => after.kind === "absent")) return runs;
  let newTests = await run("new-tests-on-old-code", halves.tests);
  if (!failsBeyond(newTests, proposal)) newTests = await run("new-tests-on-old-code", halves.tests, 2);
  return { ...runs, "new-tests-on-old-code": newTests };
}

/** Whether one run has a failure that another lacks. Without names, two runs that fail count as alike. */
export function failsBeyond(run: Run, other: Run): boolean {
  if (run.outcome !== "failed") return false;
  if (other.outcome === "passed") return true;
  if (run.failures.length === 0) return other.outcome === "failed" && other.failures.length > 0;
  return other.failures.length + other.flaky.length > 0 && failuresBeyond(run, other).length > 0;
}

export function failuresBeyond({ failures }: Run, other: Run): Failure[] {
  return failures.filter((failure) => !isAmong(failure, [...other.failures, ...other.flaky]));
}

function runOf(attempts: readonly Attempt[]): Run {
  const unfinished = attempts.find(({ problem }) => problem !== undefined);
  const failed = attempts.filter(({ exitCode }) => exitCode !== 0);
  const { output = "", problem } = unfinished ?? failed[0] ?? attempts[0] ?? {};
  if (unfinished) return { outcome: "not-run", failures: [], flaky: [], output, problem };
  const named = failed.flatMap(({ failures }, index) =>
    failures.filter((failure) => !failed.slice(0, index).some((other) => isAmong(failure, other.failures))),
  );
  const isSteady = (failure: Failure): boolean =>
    attempts.every(({ exitCode, failures }) => exitCode !== 0 && isAmong(failure, failures));
  const [failures, flaky] = [named.filter(isSteady), named.filter((failure) => !isSteady(failure))];
  const alwaysFails = failed.length === attempts.length && (failures.length > 0 || named.length === 0);
  const outcome = failed.length === 0 ? "passed" : alwaysFails ? "failed" : "flaky";
  return { outcome, failures, flaky, output };
}
