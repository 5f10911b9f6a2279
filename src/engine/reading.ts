import { isSelfEvident } from "../model/finding";
import type { Reading } from "../model/reading";
import type { Review } from "../model/review";
import { type Flag, planReading, type Sources } from "../reading/reading";
import type { Workspace } from "./workspace";

/** How to read a review's changes, given all that is said about them. */
export function readingOf(workspace: Workspace, review: Review, mostLines?: number): Promise<Reading> {
  return planReading(review.changes, flagsOf(review), sourcesOf(workspace), mostLines);
}

export function sourcesOf({ contents, store }: Workspace): Sources {
  return { diffOf: (change) => contents.diffOf(change), read: store.blobs.read };
}

export function flagsOf({ conflicts, findings, marks, verdict }: Review): Flag[] {
  // With one request, a doubt is about every file alike.
  const isDoubted = verdict && verdict.parts.length > 1 && verdict.decision !== "approve";
  const doubted = (isDoubted && verdict.parts[verdict.decisionPart]) || [];
  return [
    ...conflicts.map(({ path }) => ({ path, reason: "conflict" as const })),
    ...findings
      .filter((finding) => !isSelfEvident(finding))
      .map((finding) => ({ ...finding, reason: finding.severity })),
    ...doubted.map((path) => ({ path, reason: "doubt" as const })),
    ...marks.comments.map((comment) => ({ ...comment, reason: "comment" as const })),
  ];
}
