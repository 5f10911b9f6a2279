import { isDeepStrictEqual } from "node:util";
import { pathsOf } from "../model/change";
import type { FileSummary } from "../model/file-diff";
import { isSelfEvident } from "../model/finding";
import type { Reading } from "../model/reading";
import type { Review } from "../model/review";
import { type Flag, planReading, type Sources } from "../reading/reading";
import type { Workspace } from "./workspace";

/** How to read a review's changes, or those of one of its turns or commits, given all that the review says. */
export function readingOf(
  workspace: Workspace,
  review: Review,
  changes: readonly FileSummary[] = review.changes,
  mostLines?: number,
): Promise<Reading> {
  const [own, shown] = [underEachPath(review.changes), underEachPath(changes)];
  // A line's number means nothing in another version of its file, so there all of the file is flagged.
  const flags = flagsOf(review).map((flag): Flag => {
    const { path, reason, side = "after" } = flag;
    return isDeepStrictEqual(own.get(path)?.[side], shown.get(path)?.[side]) ? flag : { path, reason };
  });
  return planReading(changes, flags, sourcesOf(workspace), mostLines);
}

function underEachPath(changes: readonly FileSummary[]): Map<string, FileSummary> {
  return new Map(changes.flatMap((change) => pathsOf(change).map((path) => [path, change])));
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
