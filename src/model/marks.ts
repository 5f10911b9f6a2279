import * as z from "zod";
import { changeSchema, deltaSchema } from "./change";
import { workspacePathSchema } from "./paths";
import { listSome } from "./text";

const lineSchema = z.int().min(1);
const revisionNumberSchema = z.int().min(1);

/** Where a comment is. Lines count from 1, in the proposed file unless `side` says the old one. */
const placeSchema = z.object({
  path: workspacePathSchema,
  line: lineSchema,
  /** The last line, when it is on several. */
  endLine: lineSchema.optional(),
  side: z.literal("before").optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** A new comment, or with an `id`, new words for one. Blank words delete it. */
export const commentDraftSchema = placeSchema.extend({ id: z.string().optional(), text: z.string() });
export type CommentDraft = z.infer<typeof commentDraftSchema>;

const commentSchema = placeSchema.extend({
  id: z.string(),
  text: z.string(),
  /** The lines as they were when it was written. */
  quote: z.string(),
  isSent: z.boolean(),
  /** Once the agent has worked on: its lines as they are now, which is no text if they are gone. */
  answer: z.object({ isChanged: z.boolean(), text: z.string() }).optional(),
});
export type LineComment = z.infer<typeof commentSchema>;

/** What the reviewer has seen, refused and said, as it applies to one revision. */
export const marksSchema = z.object({
  unticked: z.array(
    z.object({
      path: workspacePathSchema,
      /** The unticked hunks, from 0. Absent for the whole file. */
      hunks: z.array(z.int().min(0)).optional(),
      /** It was refused in an earlier transaction, as before a partial commit. */
      earlier: z.boolean().optional(),
      /** A request for changes has told the agent of all of it. */
      isSent: z.boolean().optional(),
    }),
  ),
  viewed: z.array(workspacePathSchema),
  /** Files that differ from what the reviewer last saw of them, which was in `revision`, with the digest `since`. */
  news: z.array(z.object({ path: workspacePathSchema, since: z.string(), revision: revisionNumberSchema })),
  comments: z.array(commentSchema),
  /** The latest request for changes. */
  lastRound: z.object({ revision: revisionNumberSchema, digest: z.string(), message: z.string() }).optional(),
});
export type Marks = z.infer<typeof marksSchema>;

/** "a.ts", or "hunks 1, 3 of a.ts". */
export function nameUnticked({ path, hunks }: Marks["unticked"][number]): string {
  if (!hunks) return path;
  return `${hunks.length > 1 ? "hunks" : "hunk"} ${listSome(
    hunks.map((hunk) => String(hunk + 1)),
    10,
  )} of ${path}`;
}

export const NO_MARKS: Marks = { unticked: [], viewed: [], news: [], comments: [] };

/** A file, or one hunk of it, that the reviewer unticked. */
const refusalSchema = z.object({
  file: changeSchema,
  hunk: z.int().min(0).optional(),
  earlier: z.boolean().optional(),
  isSent: z.boolean().optional(),
});
export type Refusal = z.infer<typeof refusalSchema>;

/**
 * One act of the reviewer, as it is stored. It names the content that it was about, as `revision` had it,
 * so it can be followed to any other revision without reading those in between.
 */
export const markSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("tick"),
    revision: revisionNumberSchema,
    /** The keys of earlier refusals that end here. */
    lifted: z.array(z.string()),
    refused: z.array(refusalSchema),
  }),
  z.object({
    kind: z.literal("viewed"),
    revision: revisionNumberSchema,
    files: z.array(changeSchema),
    isViewed: z.boolean(),
  }),
  z.object({
    kind: z.literal("seen"),
    revision: revisionNumberSchema,
    digest: z.string(),
    files: z.array(changeSchema),
  }),
  /** It replaces any earlier comment with its `id`, and deletes it if it has no text. */
  placeSchema.omit({ path: true }).extend({
    kind: z.literal("comment"),
    revision: revisionNumberSchema,
    id: z.string(),
    file: changeSchema,
    text: z.string(),
    quote: z.string(),
  }),
  /** The reviewer changed a proposed file from `before` to `after`. */
  deltaSchema.extend({ kind: z.literal("edit"), revision: revisionNumberSchema }),
  /** A request for changes. It sends all that was said and refused before it, and `text` is what the agent gets. */
  z.object({
    kind: z.literal("round"),
    revision: revisionNumberSchema,
    digest: z.string(),
    message: z.string(),
    text: z.string(),
  }),
  /** A part was committed, and this transaction is the rest. The marks before this one come from the whole. */
  z.object({
    kind: z.literal("split"),
    revision: revisionNumberSchema,
    /** The ids of the comments that the agent had answered by then. */
    answered: z.array(z.string()),
  }),
]);
export type Mark = z.infer<typeof markSchema>;
export type MarkOf<Kind extends Mark["kind"]> = Extract<Mark, { kind: Kind }>;
