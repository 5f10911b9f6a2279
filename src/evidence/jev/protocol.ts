import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { AnteroomError } from "../../model/errors";
import type { Settings } from "../../model/settings";

const MAX_LABELS = 255;

const instructions = z.string().min(1);

export const jevQuestionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("noul"), instructions }),
  z.object({
    type: z.literal("choice"),
    instructions,
    criteria: z
      .record(z.string().min(1), z.string().nullable())
      .refine((labels) => Object.keys(labels).length >= 2, "needs at least 2 labels")
      .refine((labels) => Object.keys(labels).length <= MAX_LABELS, `takes at most ${MAX_LABELS} labels`)
      .describe("Each label, with what it means."),
  }),
  z.object({
    type: z.literal("score"),
    instructions,
    criteria: z
      .tuple([z.string(), z.string()], z.string())
      .refine((levels) => levels.length <= 10, "takes at most 10 levels")
      .describe("What each level means, from 0 up."),
  }),
]);
export type JevQuestion = z.infer<typeof jevQuestionSchema>;

/** The exact JSON body of one call. */
export const jevRequestSchema = z.object({
  model: z.string(),
  state: z.union([z.string(), z.record(z.string(), z.json()), z.array(z.json())]),
  questions: z
    .record(z.string().min(1), jevQuestionSchema)
    .refine((questions) => Object.keys(questions).length > 0, "needs at least one question"),
});
export type JevRequest = z.infer<typeof jevRequestSchema>;
export type JevQuery = Omit<JevRequest, "model">;

/** The SDK takes this for an attachment that is missing, and refuses to send. */
const IMAGE_REFERENCE = /<(?=image:[0-9a-f]{32}>)/g;

/** What goes over the wire for a query. Applying it to its own result changes nothing. */
export function requestBody(settings: Settings, { state, questions }: JevQuery): JevRequest {
  const json = JSON.stringify({ model: settings["jev.model"], state, questions });
  const body = jevRequestSchema.safeParse(JSON.parse(json.replace(IMAGE_REFERENCE, "\\\\x3c")));
  if (body.success) return body.data;
  throw new AnteroomError("invalid", `Jev cannot be asked this: ${firstProblem(body.error)}`);
}

export function firstProblem({ issues: [issue] }: z.ZodError): string {
  return [toDotPath(issue?.path ?? []), issue?.message].filter(Boolean).join(": ");
}

/** How much of a request a value takes up, in bytes of JSON. */
export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
