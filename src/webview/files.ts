import { type Change, pathsOf } from "../model/change";
import type { FileSummary } from "../model/file-diff";
import { stateKey } from "../model/file-state";
import { type Finding, type Severity, severitySchema } from "../model/finding";
import type { Review } from "../model/review";

/** A change, with what the review holds against it. */
export interface ReviewFile {
  change: FileSummary;
  /** Worst first. */
  findings: readonly Finding[];
  conflict: string | undefined;
}

const LOCK_FILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|Package\.resolved|[^/]+\.lock(b|file)?)$/i;
const GENERATED_FILE =
  /(^|\/)(dist|node_modules|vendor|__generated__|generated)\/|(\.min\.(js|css)|\.(js|css)\.map|\.snap|\.pb\.go|_pb2\.py|\.(g|generated|designer)\.\w+)$/i;
const LARGE_CHANGE_LINES = 2000;

/** Differs whenever either side of the change does. */
export function versionOf(change: Change): string {
  return `${stateKey(change.before)} ${stateKey(change.after)}`;
}

export function worstOf(file: ReviewFile): Severity | undefined {
  return file.findings[0]?.severity;
}

export function bySeverity(a: Finding, b: Finding): number {
  return severitySchema.options.indexOf(a.severity) - severitySchema.options.indexOf(b.severity);
}

/** Why few people would read this change line by line, if that is so. */
export function bulkOf({ path, added, removed }: FileSummary): string | undefined {
  if (LOCK_FILE.test(path)) return "lock file";
  if (GENERATED_FILE.test(path)) return "generated";
  return added + removed > LARGE_CHANGE_LINES ? "large" : undefined;
}

export function isAlarming(file: ReviewFile): boolean {
  return file.conflict !== undefined || worstOf(file) === "deny" || worstOf(file) === "warn";
}

/** The paths of the request that drew Jev's doubt, when there was more than one request. */
function doubtedPaths({ verdict }: Review): Set<string> {
  if (!verdict || verdict.parts.length < 2 || verdict.decision === "approve") return new Set();
  return new Set(verdict.parts[verdict.decisionPart]);
}

/** Riskiest first, and by path among equals. */
export function filesOf(review: Review, changes: readonly FileSummary[]): ReviewFile[] {
  const findings = Map.groupBy(review.findings, ({ path }) => path);
  const conflicts = new Map(review.conflicts.map(({ path, reason }) => [path, reason]));
  const doubted = doubtedPaths(review);

  function rankOf(file: ReviewFile): number {
    if (file.conflict !== undefined) return 0;
    if (worstOf(file) === "deny") return 1;
    if (worstOf(file) === "warn") return 2;
    if (doubted.has(file.change.path)) return 3;
    if (LOCK_FILE.test(file.change.path) || GENERATED_FILE.test(file.change.path)) return 6;
    return worstOf(file) === "note" ? 4 : 5;
  }

  const files = changes.map((change) => ({
    change,
    findings: pathsOf(change)
      .flatMap((path) => findings.get(path) ?? [])
      .sort(bySeverity),
    conflict: conflicts.get(change.path) ?? conflicts.get(change.from ?? change.path),
  }));
  return [...Map.groupBy(files, rankOf)].sort(([a], [b]) => a - b).flatMap(([, equals]) => equals);
}
