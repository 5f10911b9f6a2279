import * as z from "zod";
import { conflictSchema, deltaSchema } from "./change";
import { fileSummarySchema } from "./file-diff";
import { stateSchema } from "./states";

export const transactionIdSchema = z.string().regex(/^[a-z0-9]{6}$/);

export const isolationSchema = z.enum(["mount", "copy"]);
export type Isolation = z.infer<typeof isolationSchema>;

/** How the edits came in, and how far that way in has got. */
const routeSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("run"),
    runId: z.string(),
    isolation: isolationSchema,
    /** `quiet`: the files stopped changing, which is all that is known. `lost`: the run was killed. */
    progress: z.enum(["working", "quiet", "turn-ended", "exited", "lost"]),
    exitCode: z.int().optional(),
    /** It was signalled, or it left in the middle of a turn, so its exit code does not say that it finished. */
    interrupted: z.boolean().optional(),
    /** The agent has reported through hooks, which also carry feedback to it. */
    hooked: z.boolean().optional(),
  }),
  z.object({ kind: z.literal("staging"), submitted: z.boolean() }),
  z.object({ kind: z.literal("hook"), previewedExactly: z.boolean() }),
]);
export type Route = z.infer<typeof routeSchema>;

/** What was asked for. An agent's own account of it is only a claim. */
export const requestSchema = z.object({ text: z.string(), source: z.enum(["user", "agent"]) });
export type TaskRequest = z.infer<typeof requestSchema>;

const revisionCauseSchema = z.enum(["agent", "merge", "reviewer", "split"]);
export type RevisionCause = z.infer<typeof revisionCauseSchema>;

/** Immutable. */
export const revisionSchema = z.object({
  number: z.int().min(1),
  digest: z.string(),
  createdAt: z.iso.datetime(),
  cause: revisionCauseSchema,
  /** The revision that a merge was made from; otherwise its own number. Merges never build on merges. */
  source: z.int().min(1),
  deltas: z.array(deltaSchema),
  /** The canonical diff of the deltas. */
  changes: z.array(fileSummarySchema),
});
export type Revision = z.infer<typeof revisionSchema>;

const deciderSchema = z.enum(["user", "jev", "agent"]);
export type Decider = z.infer<typeof deciderSchema>;

/** One unit of review. The record is small, so that thousands can be listed. */
export const transactionSchema = z.object({
  id: transactionIdSchema,
  state: stateSchema,
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  agent: z.string(),
  route: routeSchema,
  request: requestSchema.nullable(),
  /** The number, digest and size of the latest revision. */
  revision: z.int().min(1),
  digest: z.string(),
  stats: z.object({ files: z.int(), added: z.int(), removed: z.int() }),
  /** How many of the agent's changes are in no revision: ignored files, and what could not be carried. */
  leftOut: z.int().optional(),
  /** Why it is `stale`. */
  conflicts: z.array(conflictSchema),
  decision: z.object({ by: deciderSchema, at: z.iso.datetime(), reason: z.string().optional() }).optional(),
  /** The two halves of a partial commit name each other. */
  splitFrom: transactionIdSchema.optional(),
  restIn: transactionIdSchema.optional(),
});
export type Transaction = z.infer<typeof transactionSchema>;

/** An agent that is still at work always has a transaction ready. Until it is used, it is not worth listing. */
export function isPlaceholder({ state, route, leftOut }: Transaction): boolean {
  return state === "empty" && !leftOut && !hasEnded(route);
}

/** Whether no more of the agent's work can arrive by this route. */
export function hasEnded(route: Route): boolean {
  if (route.kind === "run") return route.progress === "exited" || route.progress === "lost";
  return route.kind === "hook" || route.submitted;
}

/** A command's result on the tree that `digest` describes. */
export const checkSchema = z.object({
  command: z.string(),
  digest: z.string(),
  exitCode: z.int(),
  at: z.iso.datetime(),
});
export type Check = z.infer<typeof checkSchema>;
