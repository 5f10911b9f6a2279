import type { CommitPreview } from "../engine/commit-preview";
import { AnteroomError } from "../model/errors";
import type { Marks } from "../model/marks";
import type { CommitReach } from "../model/settings";
import { count, listSome } from "../model/text";
import type { Transaction } from "../model/transaction";
import type { ReviewRef } from "./folders";
import { confirm, describeBranches } from "./messages";
import { askForText } from "./quick-input";

const MOST_NAMED_FILES = 8;

const MOST_NAMED_REASONS = 8;

const REACH_NOTES: Record<CommitReach, string[]> = {
  files: [],
  git: ["It commits to git too."],
  push: ["It commits to git too, and sends the agent's pushes."],
};

/** An input box has one line, so the body stays as drafted. */
export async function editSubject(draft: string): Promise<string | undefined> {
  const [value, ...body] = draft.split("\n");
  const prompt = "The message of the git commit";
  const subject = await askForText({
    title: "Commit to Git",
    prompt,
    value,
  });
  return subject?.trim() && [subject, ...body].join("\n");
}

export function requireCommittable(
  ref: ReviewRef,
  { digest, obstacles }: CommitPreview,
  review: Transaction,
): void {
  if (digest !== ref.digest)
    throw new AnteroomError(
      "conflict",
      "The changes are no longer the ones that you saw, so nothing was written. Review them again.",
    );
  if (obstacles.length === 0) return;
  const branches = review.elsewhere === undefined ? [] : [describeBranches(review)];
  throw new AnteroomError(
    "conflict",
    ["Nothing was written.", ...branches, ...firstFew(obstacles)].join(" "),
  );
}

export function describeScope(
  { files }: CommitPreview,
  unticked: Marks["unticked"],
  reach: CommitReach,
): string[] {
  const left = listSome(unticked.map(({ path }) => path));
  return [
    `It writes ${listSome(files, MOST_NAMED_FILES)}.`,
    ...(left ? [`What you unticked in ${left} stays held.`] : []),
    ...REACH_NOTES[reach],
  ];
}

/** One question at most, and none if there is nothing to say. */
export async function confirmCommit(
  { files, concerns }: CommitPreview,
  review: Transaction,
  scope: readonly string[],
): Promise<boolean> {
  const { agent, stats, elsewhere } = review;
  const amount = `${files.length < stats.files ? `${files.length} of ` : ""}${count(stats.files, "file")}`;
  const details = [...scope, ...firstFew(concerns)];
  if (elsewhere !== undefined)
    return confirm(
      `Commit ${amount} on ${elsewhere}?`,
      [describeBranches(review), ...details],
      "Bring It Here and Commit",
    );
  if (concerns.length > 0) return confirm(`Commit ${amount} in spite of this?`, details, "Commit Anyway");
  return scope.length === 0 || confirm(`Write ${amount} from ${agent} to the workspace?`, details, "Commit");
}

function firstFew(reasons: readonly string[]): string[] {
  const more = reasons.length - MOST_NAMED_REASONS;
  return [...reasons.slice(0, MOST_NAMED_REASONS), ...(more > 0 ? [`And ${more} more.`] : [])];
}
