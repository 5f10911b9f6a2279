import { type Finding, type Severity, severitySchema } from "../model/finding";
import type { LineComment } from "../model/marks";
import type { ShownChange, ShownReview } from "../model/panel-messages";
import type { Turn } from "../model/transaction";

/** The revisions that a diff compares: from the result of `since`, or else from the base. */
export interface Scope {
  digest: string;
  since?: string;
  /** In place of those, one git commit of that revision's, and its parent. */
  commit?: string;
}

export function scopeOf({ digest, since }: Turn): Scope {
  return { digest, since };
}

/** What is said about a line, or about a whole file. */
export type Remark = Finding | LineComment;

/** A change, with what the review holds against it. */
export interface ReviewFile {
  change: ShownChange;
  /**
   * `whole`: as it would be committed. `since`: what is new in it, so its old side is not the base.
   * `past`: as one turn or git commit left it. `ignored`: git ignores it, and it has not been included.
   */
  shows: "whole" | "since" | "past" | "ignored";
  scope: Scope;
  /** Its findings, then its comments. */
  remarks: readonly Remark[];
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
export function isSameRemark(a: Remark, b: Remark | undefined): boolean {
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
export function byRisk(review: ShownReview, files: readonly ReviewFile[]): ReviewFile[] {
  const doubted = doubtedPaths(review);

  function rankOf(file: ReviewFile): number {
    if (file.conflict !== undefined) return 0;
    if (worstOf(file) === "deny") return 1;
    if (worstOf(file) === "warn") return 2;
    if (doubted.has(file.change.path)) return 3;
    if (file.bulk === "lock file" || file.bulk === "generated") return 6;
    return worstOf(file) === "note" ? 4 : 5;
  }

  return files.toSorted((a, b) => rankOf(a) - rankOf(b));
}

const NONE: readonly never[] = [];

export function filesOf(
  review: ShownReview,
  changes: readonly ShownChange[],
  shows: ReviewFile["shows"],
  scope: Scope = { digest: review.digest },
): ReviewFile[] {
  // All of these are about the files as they are now.
  const ofNow = <Item extends { path: string }>(items: Item[]): Map<string, Item[]> =>
    Map.groupBy(shows === "past" ? [] : items, ({ path }) => path);
  const [allFindings, comments, conflicts] = [
    ofNow(review.findings),
    ofNow(review.marks.comments),
    ofNow(review.conflicts),
  ];
  return changes.map((change) => {
    const { path, from = path } = change;
    const isFlagged = allFindings.has(path) || allFindings.has(from);
    const findings = isFlagged
      ? pathsOf(change)
          .flatMap((each) => allFindings.get(each) ?? [])
          .sort(bySeverity)
      : NONE;
    return {
      change,
      shows,
      scope,
      findings,
      remarks: comments.has(path) ? [...findings, ...(comments.get(path) ?? [])] : findings,
      conflict: (conflicts.get(path) ?? conflicts.get(from))?.[0]?.reason,
      bulk: bulkOf(change),
    };
  });
}
