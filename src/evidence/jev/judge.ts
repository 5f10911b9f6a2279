import pLimit from "p-limit";
import { messageOf } from "../../model/errors";
import { listSome, printable } from "../../model/text";
import { concernSchema, decisionSchema, type Judgement, type Verdict } from "../../model/verdict";
import { askJev, deadlineOf, type JevAccess } from "./client";
import { buildRequests, type Evidence, type Packet } from "./packet";
import type { JevRequest } from "./protocol";
import { contextOf, type Probe, probesFor } from "./questions";
import { choiceOf, type JevReply, yesOf } from "./reply";

const CALLS_AT_ONCE = 4;

type Outcome = Pick<Judgement, "verdict" | "failure" | "unsent">;

/** Asks Jev about a revision, afresh every time. A failure is part of the judgement, and is never thrown. */
export async function judge(
  evidence: Evidence,
  access: JevAccess,
  signal?: AbortSignal,
): Promise<{ judgement: Judgement; requests: JevRequest[] }> {
  let requests: JevRequest[] = [];
  let outcome: Outcome;
  try {
    const packet = await buildRequests(evidence);
    requests = packet.requests;
    outcome = await askAll(packet, evidence, access, signal);
  } catch (error) {
    outcome = { verdict: null, failure: messageOf(error), unsent: [] };
  }
  const at = new Date().toISOString();
  return { judgement: { digest: evidence.digest, context: contextOf(evidence), at, ...outcome }, requests };
}

async function askAll(
  packet: Packet,
  evidence: Evidence,
  access: JevAccess,
  signal?: AbortSignal,
): Promise<Outcome> {
  const stop = deadlineOf(evidence.settings, signal);
  const started = performance.now();
  const results = await pLimit(CALLS_AT_ONCE).map(packet.requests, async (request, index) => {
    const paths = packet.parts[index] ?? [];
    try {
      return { paths, reply: await askJev(access, evidence.settings, request, stop) };
    } catch (error) {
      return { paths, failure: messageOf(error) };
    }
  });

  const answered = results.flatMap(({ paths, reply }): AnsweredPart[] => (reply ? [{ paths, reply }] : []));
  const failed = results.filter(({ reply }) => !reply);
  const verdict = worstOf(answered, probesFor(evidence), Math.round(performance.now() - started));
  const unanswered = [...new Set(failed.flatMap(({ paths }) => paths))];
  const partial = { message: `The verdict leaves out some or all of ${printable(listSome(unanswered))}` };
  return {
    verdict,
    failure: failed[0]?.failure ?? null,
    unsent: verdict && failed.length > 0 ? [partial, ...packet.unsent] : packet.unsent,
  };
}

interface AnsweredPart {
  paths: string[];
  reply: JevReply;
}

/** One verdict from the replies to each part of a change: for each question, the worst answer wins. */
function worstOf(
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
