import * as z from "zod";

export const decisionSchema = z.enum(["approve", "review", "reject"]);
export type Decision = z.infer<typeof decisionSchema>;

export const concernSchema = z.enum([
  "none",
  "unsafe_change",
  "scope_violation",
  "missing_context",
  "sensitive_access",
]);
export type Concern = z.infer<typeof concernSchema>;

const probability = z.number().min(0).max(1);

/** The worst answer to each question, over every request that a revision took. */
export const verdictSchema = z.object({
  decision: decisionSchema,
  decisionConfidence: probability,
  concern: concernSchema,
  concernConfidence: probability,
  /** The paths in each request. `decisionPart`, `concernPart` and `part` index this list. */
  parts: z.array(z.array(z.string())),
  decisionPart: z.int(),
  concernPart: z.int(),
  /** Yes means a problem. */
  questions: z.array(z.object({ id: z.string(), label: z.string(), yes: probability, part: z.int() })),
  model: z.string(),
  latencyMs: z.number(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  costUsd: z.number(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** Something that a decision should rest on and does not, in plain words, with the way to supply it. */
export const evidenceGapSchema = z.object({
  message: z.string(),
  remedy: z.string().optional(),
  /** A button that supplies it. */
  action: z.enum(["connect-jev", "retry-jev", "run-checks", "open-policy"]).optional(),
});
export type EvidenceGap = z.infer<typeof evidenceGapSchema>;

/** One attempt to ask Jev. It counts only for the digest and the context that it saw. */
export const judgementSchema = z.object({
  digest: z.string(),
  /** A hash of the request, the policy and the settings that shaped the questions. */
  context: z.string(),
  at: z.iso.datetime(),
  verdict: verdictSchema.nullable(),
  /** The true cause, when some request got no valid answer. */
  failure: z.string().nullable(),
  /** What Jev did not see: binary, unshared, redacted or over budget. */
  unsent: z.array(evidenceGapSchema),
});
export type Judgement = z.infer<typeof judgementSchema>;

export const gateResultSchema = z.object({
  outcome: z.enum(["commit", "hold", "turn-back"]),
  /** Why, in our own words. */
  reasons: z.array(z.string()),
  missingEvidence: z.array(evidenceGapSchema),
});
export type GateResult = z.infer<typeof gateResultSchema>;
