import * as z from "zod";
import { conflictSchema, type Delta } from "./change";
import type { FileSummary } from "./file-diff";
import { blobIdSchema } from "./file-state";
import { type GitWork, landedSchema } from "./git-work";
import { idSchema } from "./id";
import { stateSchema } from "./states";
import { evidenceGapSchema } from "./verdict";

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
  /** It was signalled, or its turn was cut short, so its ending does not say that it finished. */
  interrupted: z.boolean().optional(),
});
export type Progress = z.infer<typeof progressSchema>;

/** The agent failed, was stopped or went without a word, so its work may be unfinished. */
export function hasEndedBadly({ progress, exitCode, interrupted }: Progress): boolean {
  return progress === "lost" || interrupted === true || Boolean(exitCode);
}

/** What was asked for. An agent's own account of it is only a claim. */
export const requestSchema = z.object({ text: z.string(), source: z.enum(["user", "agent"]) });
export type TaskRequest = z.infer<typeof requestSchema>;

/** Where in its repository some work began. A detached HEAD has no branch, and a new repository no commit. */
export const baseSchema = z.object({
  branch: z.string().optional(),
  commit: z.string().optional(),
  /** All that there were, so that one made since can be told from them. */
  branches: z.array(z.string()),
});
export type Base = z.infer<typeof baseSchema>;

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
  /** The stored `GitWork` that comes with its files. */
  git: blobIdSchema.optional(),
});
export type Revision = z.infer<typeof revisionSchema>;

/** All that a revision proposes, in path order. */
export interface Content {
  digest: string;
  deltas: Delta[];
  /** The canonical diff of the deltas. */
  changes: FileSummary[];
  git?: GitWork;
}

/** A prompt and the work up to the agent's stop, with the revision that it left. Turns count from 1 in a task. */
export const turnSchema = z.object({
  turn: z.int().min(1),
  revision: z.int().min(0),
  digest: z.string(),
  /** The digest of the revision that it began from. */
  since: z.string(),
  request: z.string().nullable(),
  /** The agent's last words. */
  reply: z.string().optional(),
  /** Of the whole revision. */
  stats: statsSchema,
});
export type Turn = z.infer<typeof turnSchema>;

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
  /** The branch that it was made on. */
  branch: z.string().optional(),
  /** Why it is `stale`: the other branch that the workspace is on, and the files that cannot be merged. */
  elsewhere: z.string().optional(),
  conflicts: z.array(conflictSchema),
  /** The configured commands that failed when they were last tried on this work. */
  failedChecks: z.array(z.string()),
  /** `past` is what spoke against a commit. */
  decision: z
    .object({
      by: deciderSchema,
      at: z.iso.datetime(),
      reason: z.string().optional(),
      past: z.array(z.string()).optional(),
    })
    .optional(),
  /** Set when it was committed to git too, and with the remotes' refs that were then pushed. */
  landed: landedSchema.extend({ pushed: z.array(z.string()) }).optional(),
  /** The two halves of a partial commit name each other. */
  splitFrom: idSchema.optional(),
  restIn: idSchema.optional(),
});
export type Transaction = z.infer<typeof transactionSchema>;

/** A command that was tried on the workspace with the changes that `digest` describes. */
export const checkSchema = z.object({
  command: z.string(),
  digest: z.string(),
  at: z.iso.datetime(),
  /** Absent while it runs. */
  exitCode: z.int().optional(),
  /** It is about what is ticked, in the workspace as it is now. */
  isCurrent: z.boolean(),
  /** The end of what it printed, unless that went to a terminal. */
  output: z.string().optional(),
});
export type Check = z.infer<typeof checkSchema>;
