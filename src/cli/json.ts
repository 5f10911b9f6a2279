// What `--json` prints. Programs rely on it, so each field is named here, and none is spread from the store.
import type { ConnectionPlan, ConnectionRoute } from "../agents/connect/connect";
import type { ConnectionStatus } from "../agents/connect/status";
import type { Overview } from "../engine/overview";
import { AnteroomError, messageOf } from "../model/errors";
import type { FileDiff, FileSummary, Hunk } from "../model/file-diff";
import { subjectOf } from "../model/git-work";
import { allConflicts, type Review } from "../model/review";
import type { Route, Transaction } from "../model/transaction";
import type { Recovered } from "../routes/recovery";
import type { AuditEntry } from "../store/audit-log";
import type { Row } from "./list-text";

const VERDICT_FIELDS = [
  "decision",
  "decisionConfidence",
  "concern",
  "concernConfidence",
  "model",
  "latencyMs",
  "inputTokens",
  "outputTokens",
  "costUsd",
] as const;

export function transactionJson(record: Transaction): object {
  const { route, request, stats, decision } = record;
  return {
    ...pick(record, "id", "state", "digest", "revision", "agent", "task", "branch"),
    route: route.kind,
    ...pick(route, "isolation", "enforced"),
    ...pick(record, "exitCode"),
    request: request && pick(request, "text", "source"),
    stats: pick(stats, "files", "added", "removed"),
    decision: decision && pick(decision, "by", "at", "reason", "past"),
    landed: record.landed && pick(record.landed, "branch", "commit", "how", "pushed"),
    ...pick(record, "createdAt", "updatedAt", "splitFrom", "restIn", "failedChecks", "awaitsAgent"),
  };
}

export function rowJson({ record, standing }: Row): object {
  return {
    ...transactionJson(record),
    ...(standing && {
      ...pick(standing, "passedChecks", "tests", "denials", "warnings"),
      overlaps: standing.overlaps.map((each) => pick(each, "id", "paths")),
    }),
  };
}

export function diffJson(
  review: Review,
  stats: Review["stats"],
  diffs: readonly FileDiff[],
  withHunks: boolean,
): object {
  const hunkJson = (hunk: Hunk): object => ({
    ...pick(hunk, "oldStart", "oldLines", "newStart", "newLines"),
    lines: hunk.lines.map((line) => pick(line, "kind", "text", "oldLine", "newLine")),
  });
  return {
    ...pick(review, "id", "digest", "revision"),
    stats: pick(stats, "files", "added", "removed"),
    changes: diffs.map((diff) => ({
      ...changeJson(diff),
      ...(withHunks && { hunks: diff.hunks.map(hunkJson) }),
    })),
  };
}

function changeJson(change: FileSummary): object {
  return pick(change, "path", "kind", "from", "content", "added", "removed", "notes");
}

export function reviewJson(review: Review): object {
  const { changes, effects, findings, git, turns, includable, marks, gate, verdict } = review;
  return {
    ...transactionJson(review),
    changes: changes.map(changeJson),
    effects: effects.map((each) =>
      pick(each, "seq", "kind", "at", "origin", "summary", "path", "exitCode", "mark"),
    ),
    findings: findings.map((each) =>
      pick(each, "rule", "severity", "path", "line", "side", "commit", "message"),
    ),
    conflicts: allConflicts(review).map((each) => pick(each, "path", "reason")),
    git: git && {
      ...pick(git, "branch", "squashes"),
      commits: git.commits.map((each) => ({ id: each.id, subject: subjectOf(each) })),
      pushes: git.pushes.map((each) => ({
        ...pick(each, "remote", "ref"),
        forced: each.isForced,
        deletes: !each.to,
      })),
    },
    ...pick(review, "pullRequest", "closingMessage"),
    turns: turns.map((each) => pick(each, "turn", "revision", "request")),
    experiments: review.experiments.results.map((each) => ({
      ...pick(each, "name", "outcome", "bearing", "summary", "output"),
      current: review.experiments.isCurrent,
    })),
    includable,
    ...(review.hiddenAreReadable && { hiddenAreReadable: true }),
    ignored: review.ignoredRows.map((each) => pick(each, "path", "files")),
    ...(review.installs.length > 0 && {
      install: review.installs.map((each) => pick(each, "folder", "command")),
    }),
    ...(marks.unticked.length > 0 && { unticked: marks.unticked.map((each) => pick(each, "path", "hunks")) }),
    missingEvidence: gate.missingEvidence.map(({ message }) => message),
    verdict: verdict && {
      ...pick(verdict, ...VERDICT_FIELDS),
      questions: verdict.questions.map((each) => pick(each, "id", "label", "yes")),
    },
  };
}

/** A review's fields, for a transaction of which only the record can be read. */
export function damagedReviewJson(record: Transaction, problem: string): object {
  const nothing = { changes: [], effects: [], findings: [], conflicts: [], turns: [], includable: [] };
  return {
    ...transactionJson(record),
    ...nothing,
    ignored: [],
    experiments: [],
    missingEvidence: [problem],
    verdict: null,
  };
}

export function statusJson(overview: Overview, agents: readonly ConnectionStatus[]): object {
  const { runs, damaged, settings, hasKey, jev } = overview;
  return {
    ...pick(overview, "workspace", "stateFolder", "counts", "policyProblem"),
    runs: runs.map((each) => pick(each, "transaction", "agent", "isolation", "enforced")),
    agents: agents.map((each) => ({
      ...pick(each, "agent", "state", "heardAt", "advice"),
      route: routeName(each.route),
    })),
    damaged: damaged.map((each) => pick(each, "id", "problem")),
    jev: {
      mode: settings["jev.mode"],
      hasKey,
      ...pick(jev, "verdicts", "failures", "medianLatencyMs", "p95LatencyMs", "spendUsd", "agreement"),
    },
    steering: overview.steering,
  };
}

export function auditEntryJson(entry: AuditEntry): object {
  return {
    ...pick(entry, "at", "event", "by", "transaction", "digest", "agent", "summary", "past", "costUsd"),
    verdict: entry.verdict && pick(entry.verdict, ...VERDICT_FIELDS),
  };
}

export function recoveredJson({ write, runs }: Recovered): object {
  return {
    write: write && {
      ...pick(write, "transaction", "outcome"),
      kept: write.kept.map((each) => pick(each, "path", "earlierVersion", "lateVersion")),
    },
    runs,
  };
}

/** Without the files' content, which may hold the user's keys. */
export function planJson({ agent, route, changes, next }: ConnectionPlan): object {
  return { agent, route: route && routeName(route), files: changes.map(({ file }) => file), next };
}

export function errorJson(error: unknown): object {
  return {
    error: { code: error instanceof AnteroomError ? error.code : "failed", message: messageOf(error) },
  };
}

/** A connection's route goes by the name that its transactions give it. */
function routeName(route: ConnectionRoute): Route["kind"] {
  return route === "hooks" ? "hook" : route;
}

function pick<T>(source: T, ...keys: (keyof T)[]): object {
  return Object.fromEntries(keys.map((key) => [key, source[key]]));
}
