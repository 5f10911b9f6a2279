import * as z from "zod";
import { type Conflict, ignoredRowSchema } from "./change";
import { effectSchema } from "./effect";
import { checkOfferSchema, experimentsSchema } from "./experiment";
import { fileSummarySchema } from "./file-diff";
import { findingSchema } from "./finding";
import { shownGitWorkSchema } from "./git-work";
import { marksSchema } from "./marks";
import { type CommitReach, settingsSchema } from "./settings";
import { checkSchema, transactionSchema, turnSchema } from "./transaction";
import { gateResultSchema, verdictSchema } from "./verdict";

/** A shell command that installs dependencies, and the folder of the workspace to run it in. */
const installSchema = z.object({ folder: z.string(), command: z.string() });
export type Install = z.infer<typeof installSchema>;

/** All that a front end shows of a transaction, but for the lines of its diff. */
export const reviewSchema = transactionSchema.extend({
  changes: z.array(fileSummarySchema),
  effects: z.array(effectSchema),
  findings: z.array(findingSchema),
  /** Ignored files that the agent changed, and that the reviewer can add to the transaction. `findings` covers them. */
  ignored: z.array(fileSummarySchema),
  /** Their paths. */
  includable: z.array(z.string()),
  /** One for each ignored folder or single file that the agent changed, however many files that is. */
  ignoredRows: z.array(ignoredRowSchema),
  /** Once a commit has changed a manifest or a lock file. */
  installs: z.array(installSchema),
  /** `squashes`: a reviewer has refused something, so a git commit would land as one. */
  git: shownGitWorkSchema.extend({ squashes: z.boolean() }).optional(),
  /** After a push, the command with which the agent tried to open a pull request. */
  pullRequest: z.string().optional(),
  /** The policy hides files, and this route cannot keep a command from reading them at their real paths. */
  hiddenAreReadable: z.boolean(),
  turns: z.array(turnSchema),
  /** What the agent said at the end of its latest turn. For a command with no hooks, the end of its output. */
  closingMessage: z.string().optional(),
  checks: z.array(checkSchema),
  experiments: experimentsSchema,
  checkOffer: checkOfferSchema.optional(),
  marks: marksSchema,
  verdict: verdictSchema.nullable(),
  /** `unasked`: Jev is on, and has not been asked about this revision. */
  jev: z.enum(["off", "no-key", "unasked", "asking", "failed", "answered"]),
  gate: gateResultSchema,
  settings: settingsSchema,
});
export type Review = z.infer<typeof reviewSchema>;

/** Those of its files, after that of its branch, whose path is ".". */
export function allConflicts({ branch = "a detached HEAD", elsewhere, conflicts }: Review): Conflict[] {
  const reason = `It was made on ${branch}, and the workspace is on ${elsewhere}`;
  return elsewhere === undefined ? conflicts : [{ path: ".", reason }, ...conflicts];
}

/** The nearest to the user's choice that makes sense for this review. */
export function reachFor(
  { git, stats, settings, branch }: Pick<Review, "git" | "stats" | "settings" | "branch">,
  wanted = settings["git.commitButton"],
): CommitReach {
  if (!git && branch === undefined) return "files";
  if (wanted === "push") return git?.pushes.length ? "push" : "git";
  return git && stats.files === 0 ? "git" : wanted;
}
