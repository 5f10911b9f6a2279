import { concernSchema, decisionSchema, type Verdict } from "../../model/verdict";
import type { Probe } from "./questions";
import { choiceOf, type JevReply, yesOf } from "./reply";

export interface AnsweredPart {
  paths: string[];
  reply: JevReply;
}

/** One verdict from the replies to each part of a change: for each question, the worst answer wins. */
export function worstOf(
  parts: readonly AnsweredPart[],
  probes: readonly Probe[],
  latencyMs: number,
): Verdict | null {
  if (parts.length === 0) return null;
  const replies = parts.map(({ reply }) => reply);
  const total = (amount: (reply: JevReply) => number): number =>
    replies.reduce((sum, reply) => sum + amount(reply), 0);
  const decision = worst(replies, (reply) => badness(reply, "decision"));
  const concern = worst(replies, (reply) => badness(reply, "concern"));
  return {
    decision: decisionSchema.parse(choiceOf(decision.reply, "decision").choice),
    decisionConfidence: choiceOf(decision.reply, "decision").confidence,
    concern: concernSchema.parse(choiceOf(concern.reply, "concern").choice),
    concernConfidence: choiceOf(concern.reply, "concern").confidence,
    parts: parts.map(({ paths }) => paths),
    decisionPart: decision.part,
    concernPart: concern.part,
    questions: probes.map(({ id, label }) => {
      const { reply, part } = worst(replies, (each) => yesOf(each, id));
      return { id, label, yes: yesOf(reply, id), part };
    }),
    model: [...new Set(replies.map(({ model }) => model))].join(", "),
    latencyMs,
    inputTokens: total((reply) => reply.inputTokens),
    outputTokens: total((reply) => reply.outputTokens),
    costUsd: total((reply) => reply.costUsd),
  };
}

/** A good answer is worse the less sure it is, and a bad one the surer. Any reject is worse than any review. */
function badness(reply: JevReply, question: string): number {
  const { choice, confidence } = choiceOf(reply, question);
  if (choice === "approve" || choice === "none") return -1 - confidence;
  return choice === "reject" ? 2 + confidence : confidence;
}

function worst(
  replies: readonly JevReply[],
  rank: (reply: JevReply) => number,
): { reply: JevReply; part: number } {
  return replies
    .map((reply, part) => ({ reply, part }))
    .reduce((a, b) => (rank(b.reply) > rank(a.reply) ? b : a));
}
