import * as z from "zod";
import { AnteroomError } from "../../model/errors";
import { printable, shorten } from "../../model/text";
import { firstProblem, type JevQuestion, type JevRequest } from "./protocol";

const USD_PER_INPUT_TOKEN = 0.042 / 1_000_000;
/** Probabilities come with two decimals, so each can be off by this much. */
const ROUNDING = 0.005;
/** How far a confidence may exceed what its probabilities support. */
const CONFIDENCE_SLACK = 0.06;

const probability = z.number().min(0).max(1);
const probabilities = z.record(z.string(), probability);
const tokens = z.int().min(0).nullish();

const answerSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("noul"), noul: probability }),
  z.object({ type: z.literal("choice"), choice: z.string(), confidence: probability, probabilities }),
  z.object({ type: z.literal("score"), score: z.number().min(0), confidence: probability, probabilities }),
]);
type JevAnswer = z.infer<typeof answerSchema>;
type ChoiceAnswer = Extract<JevAnswer, { type: "choice" }>;

const bodySchema = z.object({
  model: z.string().min(1),
  answers: z.record(z.string(), answerSchema),
  usage: z.object({ input_tokens: tokens, output_tokens: tokens }).nullish(),
});

/** Has an answer of the right type for every question that was asked, and no other. */
export interface JevReply {
  answers: Record<string, JevAnswer>;
  model: string;
  latencyMs: number;
  /** Zero when the endpoint does not say. */
  inputTokens: number;
  outputTokens: number;
  /** At TypeSafe's list price. */
  costUsd: number;
}

/** The SDK passes on any body with a 200, so this is the only check that a reply gets. */
export function readReply(
  body: unknown,
  { model: asked, questions }: JevRequest,
  latencyMs: number,
): JevReply {
  if (body === undefined) throw badReply("was empty");
  if (typeof body === "string") throw badReply("was not JSON");
  const parsed = bodySchema.safeParse(body);
  if (!parsed.success) throw badReply(`was malformed (${firstProblem(parsed.error)})`);

  const { model, answers, usage } = parsed.data;
  if (!isModel(model, asked))
    throw badReply(`came from ${model}, and the thresholds are for ${asked} (the setting jev.model)`);
  const checked = Object.entries(questions).map(([name, question]): [string, JevAnswer] => {
    const answer = answers[name];
    if (answer?.type !== question.type) throw badReply(`had no ${question.type} answer to "${name}"`);
    const contradiction = contradictionIn(answer, question);
    if (contradiction) throw badReply(`contradicted itself on "${name}": ${contradiction}`);
    return [name, answer];
  });
  const inputTokens = usage?.input_tokens ?? 0;
  return {
    answers: Object.fromEntries(checked),
    model: shorten(printable(model), 100),
    latencyMs,
    inputTokens,
    outputTokens: usage?.output_tokens ?? 0,
    costUsd: inputTokens * USD_PER_INPUT_TOKEN,
  };
}

export function choiceOf(reply: JevReply, name: string): ChoiceAnswer {
  const answer = reply.answers[name];
  if (answer?.type !== "choice") throw badReply(`had no choice answer to "${name}"`);
  return answer;
}

/** The probability of yes. */
export function yesOf(reply: JevReply, name: string): number {
  const answer = reply.answers[name];
  if (answer?.type !== "noul") throw badReply(`had no noul answer to "${name}"`);
  return answer.noul;
}

/** A gateway adds its vendor or a date to a name. An alias, or a version with no patch number, stands for several. */
function isModel(answered: string, asked: string): boolean {
  const bare = (name: string): string => name.toLowerCase().replace(/^.*\/|-\d{4}-?\d\d-?\d\d$/g, "");
  const [is, wanted] = [bare(answered), bare(asked)];
  if (!/\d/.test(wanted))
    return is === wanted || is.startsWith(`${wanted.replace(/-(latest|preview)$/, "")}-`);
  return is === wanted || `${is}.0` === wanted || is.replace(/(?<=\d\.\d+)\.\d+$/, "") === wanted;
}

function contradictionIn(answer: JevAnswer, question: JevQuestion): string | undefined {
  if (answer.type === "noul" || question.type === "noul") return undefined;
  const labels = Object.keys(question.criteria);
  if (Object.keys(answer.probabilities).some((label) => !labels.includes(label))) {
    return "it gives a probability to an option that was not offered";
  }
  const values = Object.values(answer.probabilities);
  const sum = values.reduce((total, value) => total + value, 0);
  if (sum === 0 || Math.abs(sum - 1) > ROUNDING * (labels.length + 2)) {
    return `its probabilities add up to ${sum.toFixed(2)}`;
  }
  if (answer.type === "score")
    return answer.score > labels.length - 1 ? "its score is off the scale" : undefined;

  if (!labels.includes(answer.choice)) return "its choice was not offered";
  const chosen = answer.probabilities[answer.choice] ?? 0;
  // Both figures are rounded, so in a near tie the choice may show as the lower.
  if (Math.round((Math.max(...values) - chosen) / ROUNDING) > 2)
    return "its choice is not its likeliest option";
  const chance = 1 / labels.length;
  const supported = (chosen - chance) / (1 - chance);
  return answer.confidence > supported + CONFIDENCE_SLACK
    ? "its confidence is higher than its probabilities allow"
    : undefined;
}

function badReply(problem: string): AnteroomError {
  return new AnteroomError("failed", `Jev's reply ${shorten(printable(problem), 300)}`);
}
