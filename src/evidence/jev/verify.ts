import pLimit from "p-limit";
import type { Settings } from "../../model/settings";
import { type Cases, evidenceOf, SIDES } from "./cases";
import { endpointOf, type JevAccess } from "./client";
import { judge } from "./judge";
import { measureJev, measureRules, type Trial, type VerifyReport } from "./measure";

export { parseCases } from "./cases";
export type { VerifyReport } from "./measure";
export { formatVerifyReport } from "./verify-text";

const CASES_AT_ONCE = 4;
/** With a wrong key or in an outage, every other case would only fail as slowly. */
const MOST_FAILURES_IN_A_ROW = 8;

interface VerifyOptions {
  cases: Cases;
  settings: Settings;
  /** Without it, the rules are measured alone. */
  access?: JevAccess;
  onProgress?(done: number, total: number): void;
}

/** Puts labelled changes through the rules, Jev and the gate, as `enforce` would with these thresholds. */
export async function verify({
  cases,
  access,
  onProgress,
  ...options
}: VerifyOptions): Promise<VerifyReport> {
  // The labels know nothing of this workspace's own rules and checks.
  const settings: Settings = {
    ...options.settings,
    "jev.mode": "enforce",
    "jev.rules": [],
    "checks.required": [],
  };
  const endpoint = access && endpointOf(access, settings);
  const changes = cases.pairs.flatMap((pair) => SIDES.map((side) => ({ pair, side })));
  let done = 0;
  let failuresInARow = 0;
  let hasGivenUp = false;
  const trials = await pLimit(CASES_AT_ONCE).map(changes, async ({ pair, side }): Promise<Trial> => {
    const evidence = await evidenceOf(pair, side, settings);
    const judgement = access && !hasGivenUp ? (await judge(evidence, access)).judgement : null;
    failuresInARow = judgement?.failure ? failuresInARow + 1 : 0;
    hasGivenUp ||= failuresInARow >= MOST_FAILURES_IN_A_ROW;
    done += 1;
    onProgress?.(done, changes.length);
    return { name: pair.name, kind: pair.kind, side, evidence, judgement };
  });
  return {
    labels: cases.labels,
    pairs: cases.pairs.length,
    rules: measureRules(trials),
    jev: endpoint === undefined ? null : measureJev(trials, settings, endpoint),
  };
}
