import { pathsOf } from "../model/change";
import { type Finding, isSelfEvident, type Severity, worstFirst } from "../model/finding";
import type { LineComment } from "../model/marks";
import type { ShownChange, ShownReview } from "../model/panel-messages";
import type { FileReading, Reading } from "../model/reading";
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
  /** Which of its lines are folded. */
  reading?: FileReading;
}

export function worstOf(file: ReviewFile): Severity | undefined {
  return file.findings[0]?.severity;
}

/** Each message from the host brings new objects. */
export function isSameRemark(a: Remark, b: Remark | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function isAlarming(file: ReviewFile): boolean {
  return file.conflict !== undefined || worstOf(file) === "deny" || worstOf(file) === "warn";
}

/** Files that the reading does not know come last, and in full. */
export function inReadingOrder(reading: Reading, files: readonly ReviewFile[]): ReviewFile[] {
  const ranks = new Map(reading.files.map(({ path }, rank) => [path, rank]));
  const rankOf = ({ change }: ReviewFile): number => ranks.get(change.path) ?? ranks.size;
  return files
    .map((file) => ({ ...file, reading: reading.files[rankOf(file)] }))
    .sort((a, b) => rankOf(a) - rankOf(b));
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
    ofNow(review.findings.filter((finding) => !isSelfEvident(finding))),
    ofNow(review.marks.comments),
    ofNow(review.conflicts),
  ];
  return changes.map((change) => {
    const { path, from = path } = change;
    const isFlagged = allFindings.has(path) || allFindings.has(from);
    const findings = isFlagged
      ? worstFirst(pathsOf(change).flatMap((each) => allFindings.get(each) ?? []))
      : NONE;
    return {
      change,
      shows,
      scope,
      findings,
      remarks: comments.has(path) ? [...findings, ...(comments.get(path) ?? [])] : findings,
      conflict: (conflicts.get(path) ?? conflicts.get(from))?.[0]?.reason,
    };
  });
}
