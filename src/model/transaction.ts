import * as z from "zod";
import { conflictSchema, type Delta } from "./change";
import type { FileSummary } from "./file-diff";
import { stateSchema } from "./states";
import { evidenceGapSchema } from "./verdict";

/** Tasks and transactions take their ids from one supply, so a command can accept either. */
export const idSchema = z.string().regex(/^[a-z0-9]{6}$/);

export const isolationSchema = z.enum(["mount", "copy"]);
export type Isolation = z.infer<typeof isolationSchema>;

/** A way in for an agent's edits, as its answers to the engine's questions. */
export const routeSchema = z.object({
  /** These two only name it for people. */
  kind: z.enum(["run", "staging", "hook"]),
  isolation: isolationSchema.optional(),
  /** The agent has no way to write the workspace itself. */
  enforced: z.boolean(),
  /** What keeps all work that comes this way from being auto-applied. */
  gap: evidenceGapSchema.optional(),
});
export type Route = z.infer<typeof routeSchema>;

/** How far the agent has got with a transaction. */
export const progressSchema = z.object({
  /** `quiet`: the files stopped changing, which is all that is known. `lost`: the agent went without a word. */
  progress: z.enum(["working", "quiet", "turn-ended", "exited", "lost"]),
  exitCode: z.int().optional(),
  /** It was signalled, or it left in the middle of a turn, so its exit code does not say that it finished. */
  interrupted: z.boolean().optional(),
});
export type Progress = z.infer<typeof progressSchema>;

/** What was asked for. An agent's own account of it is only a claim. */
export const requestSchema = z.object({ text: z.string(), source: z.enum(["user", "agent"]) });
export type TaskRequest = z.infer<typeof requestSchema>;

const statsSchema = z.object({ files: z.int(), added: z.int(), removed: z.int() });

/** What the log says of a revision. Revision 0, where every transaction starts, changes nothing. */
export const revisionSchema = z.object({
  number: z.int().min(0),
  /** The revision that its body is a difference from. */
  parent: z.int().min(0),
  /** A merge follows the workspace. Nothing builds on one, so visiting another branch loses nothing. */
  author: z.enum(["agent", "reviewer", "merge"]),
  digest: z.string(),
  stats: statsSchema,
});
export type Revision = z.infer<typeof revisionSchema>;

/** All that a revision proposes, in path order. */
export interface Content {
  digest: string;
  deltas: Delta[];
  /** The canonical diff of the deltas. */
  changes: FileSummary[];
}

export const deciderSchema = z.enum(["user", "jev", "agent"]);
export type Decider = z.infer<typeof deciderSchema>;

/** One unit of review, as it stands at one moment. It is small, so that thousands can be listed. */
export const transactionSchema = progressSchema.extend({
  id: idSchema,
  task: idSchema,
  state: stateSchema,
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  agent: z.string(),
  route: routeSchema,
  /** The agent is still there, and this is the transaction that it works on. */
  live: z.boolean(),
  /** The reviewer has asked for changes, which the agent has yet to make. */
  awaitsAgent: z.boolean(),
  request: requestSchema.nullable(),
  /** The number, digest and size of the latest revision. */
  revision: z.int().min(0),
  digest: z.string(),
  stats: statsSchema,
  /** The agent made something that is in no revision: ignored files, commits, or what could not be carried. */
  hasLeftOut: z.boolean(),
  /** Why it is `stale`. */
  conflicts: z.array(conflictSchema),
  decision: z.object({ by: deciderSchema, at: z.iso.datetime(), reason: z.string().optional() }).optional(),
  /** The two halves of a partial commit name each other. */
  splitFrom: idSchema.optional(),
  restIn: idSchema.optional(),
});
export type Transaction = z.infer<typeof transactionSchema>;

/** A command's result on the tree that `digest` describes. */
export const checkSchema = z.object({
  command: z.string(),
  digest: z.string(),
  exitCode: z.int(),
  at: z.iso.datetime(),
});
export type Check = z.infer<typeof checkSchema>;
