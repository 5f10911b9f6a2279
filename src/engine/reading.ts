import type { Reading } from "../model/reading";
import type { Review } from "../model/review";
import { type Flag, planReading } from "../reading/reading";
import type { Workspace } from "./workspace";

/** How to read a review's changes, given all that is said about them. */
export function readingOf({ contents, store }: Workspace, review: Review): Promise<Reading> {
  const { changes, conflicts, findings, marks, verdict } = review;
  // With one request, a doubt is about every file alike.
  const isDoubted = verdict && verdict.parts.length > 1 && verdict.decision !== "approve";
  const doubted = (isDoubted && verdict.parts[verdict.decisionPart]) || [];
  const flags: Flag[] = [
    ...conflicts.map(({ path }) => ({ path, reason: "conflict" as const })),
    ...findings.map((finding) => ({ ...finding, reason: finding.severity })),
    ...doubted.map((path) => ({ path, reason: "doubt" as const })),
    ...marks.comments.map((comment) => ({ ...comment, reason: "comment" as const })),
  ];
  return planReading(changes, flags, { diffOf: (change) => contents.diffOf(change), read: store.blobs.read });
}
