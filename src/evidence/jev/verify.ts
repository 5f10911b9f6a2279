import pLimit from "p-limit";
import { AnteroomError } from "../../model/errors";
import type { Settings } from "../../model/settings";
import { count } from "../../model/text";
import type { Store } from "../../store/store";
import { type Cases, evidenceOf, SIDES } from "./cases";
import { endpointOf, type JevAccess } from "./client";
import { judge } from "./judge";
import { measureJev, measureRules, type Trial, type VerifyReport } from "./measure";
import { measureSteering } from "./verify-steering";

const CASES_AT_ONCE = 4;
/** With a wrong key or in an outage, every other case would only fail as slowly. */
const MOST_FAILURES_IN_A_ROW = 8;

interface VerifyOptions {
  cases: Cases;
  settings: Settings;
  /** Without it, the rules are measured alone. */
  access?: JevAccess;
  /** Where what it has spent is noted, also when it is stopped. */
  store?: Store;
  /** Stops the calls that are under way, and sends no more. */
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

/** Puts labelled changes through the rules, Jev and the gate, as `enforce` would with these thresholds. */
export async function verify({
  cases,
  access,
  store,
  signal,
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
  const trials: Trial[] = [];
  await pLimit(CASES_AT_ONCE).map(changes, async ({ pair, side }, index) => {
    if (signal?.aborted) return;
    const evidence = await evidenceOf(pair, side, settings);
    const judgement = access && !hasGivenUp ? (await judge(evidence, access, signal)).judgement : null;
    failuresInARow = judgement?.failure ? failuresInARow + 1 : 0;
    hasGivenUp ||= failuresInARow >= MOST_FAILURES_IN_A_ROW;
    trials[index] = { name: pair.name, kind: pair.kind, side, evidence, judgement };
    done += 1;
    onProgress?.(done, changes.length);
  });
  const steering =
    cases.steering && access && !hasGivenUp && !signal?.aborted
      ? await measureSteering(cases.steering, access, settings, signal)
      : null;
  if (store) await noteSpend(store, trials, steering?.costUsd ?? 0);
  if (signal?.aborted) throw new AnteroomError("failed", "The verification was stopped.");
  return {
    labels: cases.labels,
    pairs: cases.pairs.length,
    rules: measureRules(trials),
    jev: endpoint === undefined ? null : measureJev(trials, settings, endpoint),
    steering,
  };
}

async function noteSpend(store: Store, trials: readonly Trial[], onSteering: number): Promise<void> {
  const paidFor = trials.flatMap(({ judgement }) => judgement?.verdict ?? []);
  if (paidFor.length === 0) return;
  await store.prepare();
  store.audit.add({
    event: "jev-asked",
    by: "user",
    summary: `Verified Jev on ${count(paidFor.length, "change")}`,
    costUsd: paidFor.reduce((total, { costUsd }) => total + costUsd, onSteering),
  });
  store.announce();
}
