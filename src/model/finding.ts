import * as z from "zod";

/** `deny`: cannot be committed. `warn`: probably harmful. `note`: worth a look. Worst first. */
export const severitySchema = z.enum(["deny", "warn", "note"]);
export type Severity = z.infer<typeof severitySchema>;

export const findingSchema = z.object({
  rule: z.string(),
  severity: severitySchema,
  path: z.string(),
  /** From 1, in the proposed file unless `side` is `before`. Absent when the whole file is meant. */
  line: z.int().optional(),
  side: z.literal("before").optional(),
  /** Set when it is about one of the agent's git commits, and not about the net change. */
  commit: z.string().optional(),
  /** Never quotes a secret. */
  message: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

/** Those that are as bad as each other keep their order. */
export function worstFirst(findings: readonly Finding[]): Finding[] {
  return severitySchema.options.flatMap((level) => findings.filter(({ severity }) => severity === level));
}

/** A note that says no more than a list of the changed files does. */
export function isSelfEvident({ rule, severity }: Finding): boolean {
  return severity === "note" && (rule === "file-deleted" || rule === "file-renamed");
}
