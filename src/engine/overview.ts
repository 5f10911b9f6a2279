import { isRelay } from "../evidence/jev/client";
import { profileInForce } from "../evidence/rules/profiles";
import type { Profile } from "../model/policy";
import type { Settings } from "../model/settings";
import type { State } from "../model/states";
import type { Isolation } from "../model/transaction";
import type { Decision } from "../model/verdict";
import type { AuditEntry } from "../store/audit-log";
import { readPolicy } from "./policy";
import { listTransactions } from "./status";
import { type SteeringRecord, steeringRecordOf } from "./steering-record";
import type { Workspace } from "./workspace";

export interface Overview {
  workspace: string;
  stateFolder: string;
  settings: Settings;
  hasKey: boolean;
  /** This process has no key of its own, and an editor window asks Jev for it. */
  isKeyInEditor: boolean;
  profile: Profile;
  policyProblem: string | null;
  /** The guarded runs that are under way. */
  runs: { agent: string; isolation: Isolation | undefined; enforced: boolean; transaction: string }[];
  counts: Partial<Record<State, number>>;
  damaged: { id: string; problem: string }[];
  jev: JevRecord;
  steering: SteeringRecord;
}

export interface JevRecord {
  verdicts: number;
  failures: number;
  medianLatencyMs: number | null;
  p95LatencyMs: number | null;
  spendUsd: number;
  /** For each of Jev's decisions, what became of that very content. Where Jev acted, the user let it stand or not. */
  outcomes: Record<Decision, { committed: number; discarded: number }>;
  /** The share of Jev's approvals and rejections that a person went along with. */
  agreement: number | null;
}

export function overviewOf(workspace: Workspace): Overview {
  const { root, store, host } = workspace;
  const { transactions, runs, damaged } = listTransactions(workspace);
  const [entries, settings] = [store.audit.entries(), store.settings.read()];
  const { policy, problem } = readPolicy(workspace);
  const counts: Overview["counts"] = {};
  for (const { state } of transactions) counts[state] = (counts[state] ?? 0) + 1;
  return {
    workspace: root,
    stateFolder: store.stateFolder,
    settings,
    hasKey: host.jevAccess() !== undefined,
    isKeyInEditor: isRelay(host.jevAccess()),
    profile: profileInForce({ profile: settings["rules.profile"], policy }),
    policyProblem: problem ?? null,
    runs: runs.map(({ agent, route, id }) => ({
      agent,
      isolation: route.isolation,
      enforced: route.enforced,
      transaction: id,
    })),
    counts,
    damaged,
    jev: jevRecordOf(entries),
    steering: steeringRecordOf(entries),
  };
}

function jevRecordOf(entries: readonly AuditEntry[]): JevRecord {
  const latencies = entries.flatMap(({ verdict }) => verdict?.latencyMs ?? []).sort((a, b) => a - b);
  const quantile = (share: number): number | null =>
    latencies[Math.ceil(share * latencies.length) - 1] ?? null;

  const advice = new Map<string, Decision>();
  const lastWord = new Map<string, "committed" | "discarded">();
  for (const { event, verdict, transaction, digest } of entries) {
    const content = `${transaction} ${digest}`;
    if (verdict) advice.set(content, verdict.decision);
    if (!advice.has(content)) continue;
    if (event === "committed" || event === "approved") lastWord.set(content, "committed");
    if (event === "discarded" || event === "rejected" || event === "undone")
      lastWord.set(content, "discarded");
    if (event === "restored") lastWord.delete(content);
  }
  const outcomes = {
    approve: { committed: 0, discarded: 0 },
    review: { committed: 0, discarded: 0 },
    reject: { committed: 0, discarded: 0 },
  };
  for (const [content, decision] of advice) {
    const outcome = lastWord.get(content);
    if (outcome) outcomes[decision][outcome] += 1;
  }
  const agreed = outcomes.approve.committed + outcomes.reject.discarded;
  const compared = agreed + outcomes.approve.discarded + outcomes.reject.committed;

  return {
    verdicts: latencies.length,
    failures: entries.filter(({ event }) => event === "jev-failed").length,
    medianLatencyMs: quantile(0.5),
    p95LatencyMs: quantile(0.95),
    spendUsd: entries.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0),
    outcomes,
    agreement: compared === 0 ? null : agreed / compared,
  };
}
