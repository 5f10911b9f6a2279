import * as z from "zod";
import { deltaSchema } from "./change";
import { fileSummarySchema } from "./file-diff";
import { blobIdSchema } from "./file-state";

export const objectIdSchema = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

const commitSchema = z.object({
  id: objectIdSchema,
  parents: z.array(objectIdSchema),
  message: z.string(),
  author: z.object({ name: z.string(), email: z.string(), date: z.string() }),
  /** From its first parent. Of a merge, only the files that differ from every parent. */
  changes: z.array(fileSummarySchema),
  /** What else it changes: submodules, huge files, and paths outside the workspace. */
  unshown: z.array(z.string()),
  /** The content that Git LFS keeps for its files. */
  largeFiles: z.array(blobIdSchema).optional(),
});
export type HeldCommit = z.infer<typeof commitSchema>;

const pushSchema = z.object({
  /** A remote's name, or else a URL without its password. */
  remote: z.string(),
  ref: z.string(),
  /** What was pushed. Absent for a deletion. */
  to: objectIdSchema.optional(),
  /** What the remote had then. */
  from: objectIdSchema.optional(),
  isForced: z.boolean(),
});
export type HeldPush = z.infer<typeof pushSchema>;

/** What an agent did to the repository, as a reviewer sees it. */
export const shownGitWorkSchema = z.object({
  /** Absent on a detached HEAD. */
  branch: z.string().optional(),
  /** The agent's own, oldest first. */
  commits: z.array(commitSchema),
  pushes: z.array(pushSchema),
});

export const gitWorkSchema = shownGitWorkSchema.extend({
  hasSwitched: z.boolean(),
  head: objectIdSchema.optional(),
  /** The commit that its own begin from, and the tip that the user's branch of that name had. */
  start: objectIdSchema.optional(),
  was: objectIdSchema.optional(),
  /** From `head` to what the agent left, without the user's own uncommitted lines. */
  uncommitted: z.array(deltaSchema),
  /** The user's uncommitted versions of files, which its commits take in. */
  takenIn: z.array(deltaSchema),
  /** The objects that the user's repository lacked. */
  pack: blobIdSchema.optional(),
});
export type GitWork = z.infer<typeof gitWorkSchema>;

const fromTo = <Value extends z.ZodType>(value: Value): z.ZodObject<{ from: Value; to: Value }> =>
  z.object({ from: value, to: value });

/** Other people's commits that the agent's own are built on. */
export function foundationsOf({ start, commits }: Pick<GitWork, "start" | "commits">): string[] {
  const own = new Set(commits.map(({ id }) => id));
  const below = new Set([...(start ? [start] : []), ...commits.flatMap(({ parents }) => parents)]);
  return [...below].filter((id) => !own.has(id));
}

/** One step of a repository, which can be taken back. What is absent on one side does not exist there. */
export const repositoryMoveSchema = z.object({
  branch: fromTo(objectIdSchema.optional()).extend({ ref: z.string() }).optional(),
  /** Each a ref's full name, or a commit. */
  head: fromTo(z.string()),
  /** Each side is a mode and an object, as `git ls-files --stage` spells them. A sparse checkout skips some. */
  index: z.array(
    fromTo(z.string().optional()).extend({ path: z.string(), isSkipped: z.boolean().optional() }),
  ),
});
export type RepositoryMove = z.infer<typeof repositoryMoveSchema>;

/** What came of `commit --git`. */
export const landedSchema = z.object({
  branch: z.string().optional(),
  commit: objectIdSchema,
  how: z.enum(["kept", "replayed", "squashed"]),
});
export type Landed = z.infer<typeof landedSchema>;

export function subjectOf({ message }: Pick<HeldCommit, "message">): string {
  return message.split("\n", 1)[0] ?? "";
}

/** Whether there is something to review even with no change to a file. */
export function hasHistory(work: Pick<GitWork, "commits" | "pushes"> | undefined): boolean {
  return work !== undefined && work.commits.length + work.pushes.length > 0;
}
