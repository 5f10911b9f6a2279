import { type Finding, type Severity, severitySchema } from "../model/finding";
import type { ShownChange, ShownReview } from "../model/panel-messages";

/** A change, with what the review holds against it. */
export interface ReviewFile {
  change: ShownChange;
  /** Worst first. */
  findings: readonly Finding[];
  conflict: string | undefined;
  /** Why few people would read this change line by line, if that is so. */
  bulk: "lock file" | "generated" | "large" | undefined;
}

const LOCK_FILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|Package\.resolved|[^/]+\.lock(b|file)?)$/i;
const GENERATED_FILE =
  /(^|\/)(dist|node_modules|vendor|__generated__|generated)\/|(\.min\.(js|css)|\.(js|css)\.map|\.snap|\.pb\.go|_pb2\.py|\.(g|generated|designer)\.\w+)$/i;
const LARGE_CHANGE_LINES = 2000;

export function pathsOf({ path, from }: ShownChange): string[] {
  return from === undefined ? [path] : [from, path];
}

export function worstOf(file: ReviewFile): Severity | undefined {
  return file.findings[0]?.severity;
}

export function bySeverity(a: Finding, b: Finding): number {
  return severitySchema.options.indexOf(a.severity) - severitySchema.options.indexOf(b.severity);
}

/** Each message from the host brings new objects. */
export function isSameFinding(a: Finding, b: Finding | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function bulkOf({ path, added, removed }: ShownChange): ReviewFile["bulk"] {
  if (LOCK_FILE.test(path)) return "lock file";
  if (GENERATED_FILE.test(path)) return "generated";
  return added + removed > LARGE_CHANGE_LINES ? "large" : undefined;
}

export function isAlarming(file: ReviewFile): boolean {
  return file.conflict !== undefined || worstOf(file) === "deny" || worstOf(file) === "warn";
}

/** The paths of the request that drew Jev's doubt, when there was more than one request. */
function doubtedPaths({ verdict }: ShownReview): Set<string> {
  if (!verdict || verdict.parts.length < 2 || verdict.decision === "approve") return new Set();
  return new Set(verdict.parts[verdict.decisionPart]);
}

/** Riskiest first, and by path among equals. */
export function filesOf(review: ShownReview, changes: readonly ShownChange[]): ReviewFile[] {
  const findings = Map.groupBy(review.findings, ({ path }) => path);
  const conflicts = new Map(review.conflicts.map(({ path, reason }) => [path, reason]));
  const doubted = doubtedPaths(review);

  function rankOf(file: ReviewFile): number {
    if (file.conflict !== undefined) return 0;
    if (worstOf(file) === "deny") return 1;
    if (worstOf(file) === "warn") return 2;
    if (doubted.has(file.change.path)) return 3;
    if (file.bulk === "lock file" || file.bulk === "generated") return 6;
    return worstOf(file) === "note" ? 4 : 5;
  }

  const files = changes.map((change) => {
    const { path, from = path } = change;
    const isFlagged = findings.has(path) || findings.has(from);
    return {
      change,
      findings: (isFlagged ? pathsOf(change).flatMap((each) => findings.get(each) ?? []) : []).sort(
        bySeverity,
      ),
      conflict: conflicts.get(path) ?? conflicts.get(from),
      bulk: bulkOf(change),
    };
  });
  return files.sort((a, b) => rankOf(a) - rankOf(b));
}
