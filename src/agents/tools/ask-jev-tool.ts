import * as z from "zod";
import { decodeText } from "../../diff/text";
import { readPolicy } from "../../engine/policy";
import { askWithinBudget, redacted } from "../../engine/side-questions";
import { TELLING_LENGTH } from "../../evidence/jev/privacy";
import { firstProblem, type JevQuestion, jevQuestionSchema } from "../../evidence/jev/protocol";
import { isCredentialFile } from "../../evidence/rules/secrets";
import { AnteroomError } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import { POLICY_PATH } from "../../model/policy";
import { shorten } from "../../model/text";
import { policyMatcher } from "../../policy/globs";
import type { StagingSession } from "../../routes/staging/session";
import { defineTool } from "./tool";

const questionSchema = z.strictObject({
  type: z.enum(["noul", "choice", "score"]).describe("noul gives the probability that the answer is yes."),
  question: z.string().min(1).max(2000),
  options: z
    .array(z.string().min(1).max(500))
    .max(255)
    .optional()
    .describe("For a choice, its labels. For a score, what each of 2 to 10 levels means, from 0 up."),
});

export const askJevTool = defineTool({
  name: "anteroom_ask_jev",
  title: "Ask Jev",
  description:
    "Asks Jev, a fast decision model, typed questions about some text. It answers with probabilities and writes no text. Ask narrow questions. The text leaves this machine with secrets redacted, each call counts against a daily budget, and no answer approves anything.",
  input: z.strictObject({
    state: z.string().min(1).max(60_000).describe("All that Jev needs to know. It sees nothing else."),
    questions: z.array(questionSchema).min(1).max(16),
  }),
  readOnly: false,
  isOffered: (settings): boolean => settings["jev.mode"] !== "off" && settings["jev.agentCallsPerDay"] > 0,
  async handle(session, { state, questions }, signal): Promise<string> {
    const texts = questions.flatMap(({ question, options = [] }) => [question, ...options]);
    await requireShareable(session, [state, ...texts].join("\n"));
    const named = await Promise.all(
      questions.map(async (each, at) => [`q${at + 1}`, await typed(each)] as const),
    );
    const query = { state: await redacted(state), questions: Object.fromEntries(named) };
    const subject = `Asked Jev: ${questions.map(({ question }) => question).join(" ")}`;
    const { workspace, agent } = session;
    const reply = await askWithinBudget(
      workspace,
      { budget: "jev.agentCallsPerDay", query, subject, agent },
      signal,
    );
    session.note([{ kind: "tool", origin: "agent", summary: shorten(await redacted(subject), 300) }]);
    return JSON.stringify(Object.values(reply.answers));
  },
});

async function typed({ type, question, options = [] }: z.infer<typeof questionSchema>): Promise<JevQuestion> {
  const labels = await Promise.all(options.map(redacted));
  const criteria = type === "choice" ? Object.fromEntries(labels.map((label) => [label, null])) : labels;
  const parsed = jevQuestionSchema.safeParse({ type, instructions: await redacted(question), criteria });
  if (parsed.success) return parsed.data;
  throw new AnteroomError("invalid", `The options do not fit a ${type}: ${firstProblem(parsed.error)}.`);
}

/** Only files that passed through these tools are known. What the agent read by other means is not. */
async function requireShareable(session: StagingSession, text: string): Promise<void> {
  const { policy, problem } = readPolicy(session.workspace);
  if (problem !== undefined)
    throw new AnteroomError("denied", `Nothing was sent, as ${POLICY_PATH} is broken.`);
  const isUnshared = policyMatcher(policy, "unsharedPaths", "hiddenPaths");
  const { tree } = await session.view();
  for (const path of session.known.paths().filter((path) => isUnshared(path) || isCredentialFile(path))) {
    const shape = tree.shapeOf(path);
    if (shape.kind !== "file" || shape.size > LIMITS.patchBytes) continue;
    const lines = (decodeText(tree.bytesOf(path)) ?? "").split("\n").map((line) => line.trim());
    if (lines.some((line) => line.length >= TELLING_LENGTH && text.includes(line)))
      throw new AnteroomError(
        "denied",
        `Nothing was sent, as it quotes ${path}, which is never shared with Jev.`,
      );
  }
}
