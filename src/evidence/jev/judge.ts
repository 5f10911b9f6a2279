import pLimit from "p-limit";
import { messageOf } from "../../model/errors";
import { listSome, printable } from "../../model/text";
import type { Judgement } from "../../model/verdict";
import { askJev, deadlineOf, type JevAccess } from "./client";
import { contextOf } from "./context";
import { buildRequests, type Evidence, type Packet } from "./packet";
import type { JevRequest } from "./protocol";
import { probesFor } from "./questions";
import { type AnsweredPart, worstOf } from "./worst";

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
