import * as z from "zod";
import { appendJsonLines, readJsonLines } from "../disk/json";
import { verdictSchema } from "../model/verdict";

const steeringSchema = z.object({
  turn: z.string(),
  isDry: z.boolean(),
  /** For the turn itself. */
  plan: z
    .object({ hiddenTools: z.int(), skills: z.array(z.string()), model: z.string().nullable() })
    .optional(),
  /** For a call. */
  hiddenTool: z.string().optional(),
  usedSkill: z.string().optional(),
});

const auditEntrySchema = z.object({
  at: z.iso.datetime(),
  event: z.enum([
    "proposed",
    "verdict",
    "jev-failed",
    /** A question to Jev that was not about a revision. */
    "jev-asked",
    /** A turn that steering was asked about, or a call in it that steering has a bearing on. */
    "steered",
    "approved",
    "committed",
    "discarded",
    "rejected",
    "restored",
    "undone",
    "recovered",
    "configured",
  ]),
  by: z.enum(["user", "jev", "agent", "anteroom"]),
  transaction: z.string().optional(),
  digest: z.string().optional(),
  agent: z.string().optional(),
  /** With secrets redacted. */
  summary: z.string(),
  /** The failed checks and warnings that a commit went past. */
  past: z.array(z.string()).optional(),
  verdict: verdictSchema
    .omit({ parts: true, questions: true, decisionPart: true, concernPart: true })
    .optional(),
  steering: steeringSchema.optional(),
  /** What any call to Jev cost. */
  costUsd: z.number().optional(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

/** Append-only JSON Lines. Pruning never touches it. */
export class AuditLog {
  constructor(readonly path: string) {}

  add(entry: Omit<AuditEntry, "at">): void {
    appendJsonLines(this.path, [auditEntrySchema.parse({ at: new Date().toISOString(), ...entry })]);
  }

  /** Oldest first. */
  entries(): AuditEntry[] {
    return readJsonLines(this.path, auditEntrySchema).filter((entry) => entry !== undefined);
  }
}
