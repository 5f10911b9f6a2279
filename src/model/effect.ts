import * as z from "zod";
import { blobIdSchema } from "./file-state";
import { shorten } from "./text";

export const effectKindSchema = z.enum([
  "request",
  "read",
  "write",
  "command",
  /** Any other tool call. */
  "tool",
  "turn-end",
  "refusal",
  /** What Jev chose for a turn: its tools, skills and model. */
  "steering",
  /** A change to files that git ignores. */
  "ignored",
  "git",
  /** A change to the real workspace that did not come through this transaction. */
  "workspace",
  /** Something that could not be observed or carried. */
  "gap",
  /** A merge, a split or a reviewer's edit. */
  "revision",
  "check",
  "comment",
  "decision",
]);
export type EffectKind = z.infer<typeof effectKindSchema>;

export const newEffectSchema = z.object({
  kind: effectKindSchema,
  /** `agent` is what the agent reported of itself; `scan` is what Anteroom saw on disk. */
  origin: z.enum(["user", "agent", "scan", "reviewer", "anteroom"]),
  /** One plain line. It may hold an agent's text. */
  summary: z.string(),
  path: z.string().optional(),
  exitCode: z.int().optional(),
  /** For a read: what the workspace held at the time. */
  seen: blobIdSchema.optional(),
  mark: z.enum(["undone", "refused", "not-held"]).optional(),
});
export type NewEffect = z.infer<typeof newEffectSchema>;

/** An agent's text is cut to this in the ledger. */
export const LONGEST_SUMMARY = 4000;

/** A call of the agent's that Anteroom did not let through. */
export function refusalEffect(summary: string): NewEffect {
  return { kind: "refusal", origin: "anteroom", summary: shorten(summary, LONGEST_SUMMARY), mark: "refused" };
}

/** One entry of the ledger. */
export const effectSchema = newEffectSchema.extend({ seq: z.int(), at: z.iso.datetime() });
export type Effect = z.infer<typeof effectSchema>;
