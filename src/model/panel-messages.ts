import * as z from "zod";
import { ignoredFileSchema, selectionSchema } from "./change";
import { checkOfferSchema } from "./experiment";
import { type FileSummary, fileDiffSchema, fileSummarySchema } from "./file-diff";
import { stateKey } from "./file-state";
import { idSchema } from "./id";
import { commentDraftSchema } from "./marks";
import { workspacePathSchema } from "./paths";
import { readingSchema } from "./reading";
import { reviewSchema } from "./review";
import { commitReachSchema } from "./settings";
import { evidenceGapSchema } from "./verdict";

/*
 * The whole protocol between the review panel and its host, the extension. Each side validates what it gets.
 * The host's messages travel as UTF-8 JSON in a `Uint8Array`.
 *
 * The host's page loads `webview.css` and `webview.js` and holds `<div id="root">`. Its policy needs
 * `script-src`, `style-src` and `font-src` for the bundle's folder and `img-src data:`, and nothing else.
 */

/** The part of the webview's saved state from which the host reopens the panel after a reload. */
export const panelAddressSchema = z.object({ root: z.string(), id: idSchema });
export type PanelAddress = z.infer<typeof panelAddressSchema>;

/** The content that the user saw. If the transaction has another digest by now, the host refuses. */
const seen = z.object({ id: idSchema, digest: z.string() });

/**
 * A request for content. The host answers each one once, with the same `requestId`: by the message that
 * its comment names, or by `unavailable`. With `since`, the digest of an earlier revision, "before" means
 * that revision's result instead of the base. With `commit`, it is about one of `review.git.commits`.
 */
const read = seen.extend({ requestId: z.int(), since: z.string().optional(), commit: z.string().optional() });
const scope = read.pick({ digest: true, since: true, commit: true });

const markChangeSchema = z.discriminatedUnion("kind", [
  /** Hunk indexes are those of the diffs read without `since`. */
  z.object({ kind: z.literal("tick"), parts: selectionSchema, isTicked: z.boolean() }),
  z.object({ kind: z.literal("viewed"), paths: z.array(workspacePathSchema), isViewed: z.boolean() }),
  /** All that is new in these files has been on screen. */
  z.object({ kind: z.literal("seen"), paths: z.array(workspacePathSchema) }),
  z.object({ kind: z.literal("comment"), draft: commentDraftSchema }),
]);
export type MarkChange = z.infer<typeof markChangeSchema>;

/** What the user can ask for. The host ends each one with an `action` message. */
const actionSchema = z.discriminatedUnion("type", [
  /** Write what is ticked. The host asks the one modal question if anything speaks against that. */
  seen.extend({ type: z.literal("commit"), reach: commitReachSchema }),
  /** Remember how far Commit goes. */
  seen.extend({ type: z.literal("choose-reach"), reach: commitReachSchema }),
  seen.extend({ type: z.literal("discard") }),
  seen.extend({ type: z.literal("undo") }),
  seen.extend({ type: z.literal("restore") }),
  /** Ask for a message, and return it with the comments, the reviewer's edits and what is unticked. */
  seen.extend({ type: z.literal("request-changes") }),
  /** Ask for a command, and run it on what is ticked. */
  seen.extend({ type: z.literal("try") }),
  /** Run the experiments and the required checks: afresh, or with one hunk taken back at a time. */
  seen.extend({
    type: z.literal("run-checks"),
    again: z.boolean().optional(),
    hunks: z.boolean().optional(),
  }),
  seen.extend({ type: z.literal("cancel-checks") }),
  /** Accept or decline `review.checkOffer`. What is accepted is run at once. */
  seen.extend({ type: z.literal("answer-offer"), offer: checkOfferSchema, isAccepted: z.boolean() }),
  /** Open a change in the native diff editor. `line` is in the proposed file unless `side` is `before`. */
  seen.extend({
    type: z.literal("open-file"),
    path: workspacePathSchema,
    line: z.int().min(1).optional(),
    side: z.literal("before").optional(),
  }),
  /** Open every change in the native multi-file diff editor. */
  seen.extend({ type: z.literal("open-all") }),
  /** Open one of `review.conflicts` for resolving. */
  seen.extend({ type: z.literal("resolve-conflict"), path: workspacePathSchema }),
  /** Start the agent again on this work. */
  seen.extend({ type: z.literal("continue") }),
  /** Make the held files as one of `review.turns` left them. */
  seen.extend({ type: z.literal("rewind"), turn: z.int().min(1) }),
  /** Move work from its own branch to `review.elsewhere`. */
  seen.extend({ type: z.literal("bring-here") }),
  /** Add one of `review.ignoredRows`, or something in it, to the transaction. */
  seen.extend({ type: z.literal("include"), path: workspacePathSchema }),
  /** Run `review.installs` in the workspace. */
  seen.extend({ type: z.literal("install") }),
  /** The button of one of `review.gate.missingEvidence`. */
  seen.extend({ type: z.literal("supply-evidence"), action: evidenceGapSchema.shape.action.unwrap() }),
  seen.extend({ type: z.literal("show-jev-request") }),
  /** Show another transaction of the same workspace folder: `restIn` or `splitFrom`. */
  z.object({ type: z.literal("show-review"), id: idSchema }),
  /** Show the next review that waits, or `empty`. */
  z.object({ type: z.literal("next-review") }),
  z.object({ type: z.literal("start-agent") }),
  z.object({ type: z.literal("open-sample") }),
]);
export type PanelAction = z.infer<typeof actionSchema>;

/** From the panel to the host. */
export const panelMessageSchema = z.discriminatedUnion("type", [
  /**
   * Sent on every load of the page and by Try Again. The host answers with `empty`, `failed` or
   * `review`, and from then on sends one whenever it changes.
   */
  z.object({ type: z.literal("ready") }),
  /** Answered by `marked`, after the `review` that shows it. No later action starts before it is stored. */
  seen.extend({ type: z.literal("mark"), requestId: z.int(), change: markChangeSchema }),
  /** Answered by `diffs`, with one for each path. A rename goes by its new path. These three also read `review.ignored`. */
  read.extend({ type: z.literal("read-diffs"), paths: z.array(workspacePathSchema) }),
  /** Answered by `lines`. */
  read.extend({ type: z.literal("read-lines"), path: workspacePathSchema }),
  /** Answered by `images`. */
  read.extend({ type: z.literal("read-images"), path: workspacePathSchema }),
  /** Answered by `ignored`, for one of `review.ignoredRows`. */
  read.extend({ type: z.literal("read-ignored"), path: workspacePathSchema }),
  /** Answered by `changes`. */
  read.extend({ type: z.literal("read-changes") }),
  /** Answered by `reading`, for one list of the files of several comparisons. */
  seen.extend({
    type: z.literal("read-folds"),
    requestId: z.int(),
    parts: z.array(scope.extend({ paths: z.array(workspacePathSchema) })),
  }),
  ...actionSchema.options,
]);
export type PanelMessage = z.infer<typeof panelMessageSchema>;
export type PanelRequest = Extract<PanelMessage, { requestId: number }>;
export type PanelMark = Extract<PanelRequest, { type: "mark" }>;
export type PanelRead = Exclude<PanelRequest, PanelMark>;

/** The panel only compares a change's two states, and checking thousands of them field by field is slow. */
const shownChangeSchema = fileSummarySchema.omit({ before: true, after: true }).extend({
  /** Differs whenever either side of the change does. */
  version: z.string(),
});
export type ShownChange = z.infer<typeof shownChangeSchema>;

const shownDiffSchema = shownChangeSchema.extend({ hunks: fileDiffSchema.shape.hunks });
export type ShownDiff = z.infer<typeof shownDiffSchema>;

const shownReviewSchema = reviewSchema.extend({
  changes: z.array(shownChangeSchema),
  ignored: z.array(shownChangeSchema),
});
export type ShownReview = z.infer<typeof shownReviewSchema>;

export function forShow<Whole extends FileSummary>({
  before,
  after,
  ...rest
}: Whole): Omit<Whole, "before" | "after"> & { version: string } {
  return { ...rest, version: `${stateKey(before)} ${stateKey(after)}` };
}

const reply = z.object({ requestId: z.int() });
const imageUrl = z.string().startsWith("data:image/").nullable();

/** From the host to the panel. */
export const hostMessageSchema = z.discriminatedUnion("type", [
  /** Nothing waits. */
  z.object({ type: z.literal("empty") }),
  /** The review could not be read. `message` names the cause. */
  z.object({ type: z.literal("failed"), message: z.string() }),
  /** The one transaction to show, in any state. Sent whole, again after every change to any of it. */
  z.object({
    type: z.literal("review"),
    review: shownReviewSchema,
    /** Of `review.changes`. */
    reading: readingSchema,
    /** Any name for the workspace folder that the host can use. It comes back in `PanelAddress`. */
    root: z.string(),
    folderName: z.string(),
    othersWaiting: z.int().min(0),
    /** When false, the panel offers nothing that runs a command or asks Jev. */
    trusted: z.boolean(),
    /** Every revision after this one is the reviewer's own work, so it is no surprise to them. */
    ownEditsAfter: z.int().min(0).optional(),
  }),
  reply.extend({ type: z.literal("diffs"), diffs: z.array(shownDiffSchema) }),
  /** Every line of the proposed file, decoded and numbered as in its diff, without endings. */
  reply.extend({ type: z.literal("lines"), lines: z.array(z.string()) }),
  /** Null for a side that is absent. For a file too large to send, the host answers `unavailable`. */
  reply.extend({ type: z.literal("images"), before: imageUrl, after: imageUrl }),
  /** The canonical diff from the result of `since` to the result of `digest`. */
  reply.extend({ type: z.literal("changes"), changes: z.array(shownChangeSchema) }),
  reply.extend({ type: z.literal("reading"), reading: readingSchema }),
  reply.extend({ type: z.literal("ignored"), files: z.array(ignoredFileSchema) }),
  reply.extend({ type: z.literal("marked") }),
  reply.extend({ type: z.literal("unavailable"), message: z.string() }),
  /**
   * How an action ended. The panel does not repeat it until then, so `done` is sent also when the user cancels
   * a question. `message` is shown as it is: the outcome ("Copied to the clipboard") or the cause of the failure.
   */
  z.object({
    type: z.literal("action"),
    action: z.literal(actionSchema.options.map((option) => option.shape.type.value)),
    status: z.enum(["done", "failed"]),
    message: z.string().optional(),
  }),
]);
export type HostMessage = z.infer<typeof hostMessageSchema>;
export type ReviewMessage = Extract<HostMessage, { type: "review" }>;
