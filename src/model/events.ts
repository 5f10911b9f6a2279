import * as z from "zod";
import { deltaSchema, ignoredRowSchema } from "./change";
import { effectSchema, newEffectSchema } from "./effect";
import { blobIdSchema } from "./file-state";
import { landedSchema, repositoryMoveSchema } from "./git-work";
import { idSchema } from "./id";
import { markSchema } from "./marks";
import {
  baseSchema,
  deciderSchema,
  progressSchema,
  requestSchema,
  revisionSchema,
  routeSchema,
} from "./transaction";
import { judgementSchema } from "./verdict";

/** What some producer found in the content with this digest. It is current while `key` is what it would read now. */
const findingsOnSchema = z.object({ digest: z.string(), key: z.string(), output: blobIdSchema.optional() });

const evidenceSchema = z.discriminatedUnion("producer", [
  /** The output is the findings. */
  findingsOnSchema.extend({ producer: z.literal("rules"), denies: z.boolean() }),
  /** The output is the exact requests. */
  findingsOnSchema.extend({ producer: z.literal("jev"), judgement: judgementSchema }),
  /** The key is the digest of the workspace's files, and the output the end of what the command printed. */
  findingsOnSchema.extend({
    producer: z.literal("check"),
    command: z.string(),
    exitCode: z.int(),
    isPart: z.boolean().optional(),
  }),
  /** The output is their sentences and findings. `authored` is the number of the revision whose work they ran. */
  findingsOnSchema.extend({ producer: z.literal("experiments"), authored: z.int() }),
]);
export type Evidence = z.infer<typeof evidenceSchema>;

/** What an agent did that is not part of any revision. */
export const leftOutSchema = z.object({
  /** Small ignored files, with their content kept. */
  ignored: z.array(deltaSchema),
  /** Each ignored file or folder that the agent changed. They are parked with the task. */
  kept: z.array(ignoredRowSchema).default([]),
  /** Files of large folders that the workspace has no ignore rule for. Only the rules read them. */
  unlisted: z.array(deltaSchema).default([]),
  /** A plain sentence for each thing that could not be carried. */
  uncarried: z.array(z.string()),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

const newsSchema = z.object({ kind: z.enum(["decision", "edit", "request"]), text: z.string() });

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const transaction = idSchema;

const taskEventSchema = z.discriminatedUnion("type", [
  /** An agent takes up the task, or goes on with one of its transactions. */
  event("joined", {
    transaction: transaction.optional(),
    agent: z.string(),
    route: routeSchema,
    /** Opens the ledger of each transaction that it works on. */
    preamble: z.array(newEffectSchema),
    /** How it was started, and in which folder of the workspace. */
    launch: z.object({ command: z.array(z.string()), folder: z.string() }).optional(),
  }),
  /** The agent's own id for its conversation. */
  event("identified", { session: z.string() }),
  /** Without a transaction, it is the request of those that open later. */
  event("asked", { transaction: transaction.optional(), request: requestSchema, isAddition: z.boolean() }),
  /** Without a transaction, these wait for the next one that opens or is noted in. */
  event("noted", { transaction: transaction.optional(), effects: z.array(newEffectSchema) }),
  /** The agent has heard these, by their place among the task's news. */
  event("told", { news: z.array(z.int()) }),
  /** A hooked call, known by a key that is equal for equal calls, and what came of it. */
  event("called", { key: z.string(), outcome: z.enum(["needless", "accepted", "turned-away"]) }),
  /** How the prompts begin that the agent has scheduled for itself. They are not the user's. */
  event("scheduled", { starts: z.array(z.string()) }),

  event("opened", {
    transaction,
    /** It is the rest of a partial commit, and begins with these marks of the reviewer's. */
    split: z.object({ from: transaction, marks: z.array(markSchema) }).optional(),
    /** It follows a decision in the same turn, so it may need what was turned away. A new prompt ends that. */
    isRemainder: z.boolean().optional(),
    /** It holds one edit call. If the preview is exact, letting the call through writes the first revision. */
    call: z.object({ key: z.string(), isExact: z.boolean() }).optional(),
    /** It holds the edits in a git worktree of the agent's own, beside the transaction in hand. */
    worktree: z.string().optional(),
    /** It holds the reverse of that committed transaction, which is undone once all of this one has landed. */
    reverses: transaction.optional(),
  }),
  /** `summary` is for the ledger, and a reviewer's is also what the agent is told. */
  event("revised", {
    transaction,
    revision: revisionSchema,
    body: blobIdSchema,
    summary: z.string().optional(),
    /** It leaves the agent something to do. */
    asksAgent: z.boolean().optional(),
    /** A reviewer's revision that takes none of the agent's work out. */
    refusesNothing: z.boolean().optional(),
  }),
  event("progressed", { transaction, to: progressSchema, reply: z.string().optional() }),
  event("based", { transaction, base: baseSchema }),
  /** The reviewer has brought it to another branch. */
  event("moved", { transaction, summary: z.string() }),
  event("left-out", { transaction, leftOut: leftOutSchema, effects: z.array(newEffectSchema) }),
  /** Anteroom had to guess, so a person decides. */
  event("doubted", { transaction, summary: z.string(), path: z.string().optional() }),
  event("examined", { transaction, evidence: evidenceSchema }),
  /** The audit log has this content as proposed. */
  event("proposed", { transaction, digest: z.string() }),
  event("marked", { transaction, mark: markSchema }),
  event("decided", {
    transaction,
    outcome: z.enum(["approved", "committed", "discarded", "rejected", "undone"]),
    by: deciderSchema,
    reason: z.string().optional(),
    /** What spoke against it. The agent is not told this. */
    past: z.array(z.string()).optional(),
    /** For a commit to git: how the repository moved, and the body of all that was written to the workspace. */
    git: z.object({ landed: landedSchema, move: repositoryMoveSchema, written: blobIdSchema }).optional(),
    summary: z.string(),
  }),
  event("pushed", { transaction, remote: z.string(), ref: z.string() }),
  /** A person restored it, or Anteroom took an approval back. */
  event("reopened", { transaction, by: z.enum(["user", "anteroom"]), summary: z.string() }),
  /** Its events so far were written down after the fact. These take the place of the ledger and the news that they give. */
  event("imported", {
    transaction,
    ledger: z.array(effectSchema),
    untold: z.array(newsSchema),
    isTouched: z.boolean(),
  }),
]);
export type TaskEvent = z.infer<typeof taskEventSchema>;
export type EventOf<Type extends TaskEvent["type"]> = Extract<TaskEvent, { type: Type }>;

/** One line of a task's log: events that happen together, or not at all. */
export const logEntrySchema = z.object({
  at: z.iso.datetime(),
  events: z.array(taskEventSchema),
});
export type LogEntry = z.infer<typeof logEntrySchema>;
