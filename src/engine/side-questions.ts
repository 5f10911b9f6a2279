import { join } from "node:path";
import * as z from "zod";
import { replaceDurably } from "../disk/files";
import { readJson } from "../disk/json";
import { askJev } from "../evidence/jev/client";
import type { JevQuery } from "../evidence/jev/protocol";
import type { JevReply } from "../evidence/jev/reply";
import { redactSecrets } from "../evidence/rules/secrets";
import { AnteroomError, messageOf } from "../model/errors";
import { count, shorten } from "../model/text";
import type { Locked, Workspace } from "./workspace";

const LONGEST_SUBJECT = 300;
const spentSchema = z.object({ day: z.string(), calls: z.int() });

/** A question to Jev that is not about a revision. */
interface SideQuestion {
  budget: "jev.shellCallsPerDay" | "jev.agentCallsPerDay";
  /** Sent as it is: pass every text in it through `redacted`. */
  query: JevQuery;
  /** For the audit log. */
  subject: string;
  agent?: string;
}

export async function redacted(text: string): Promise<string> {
  return (await redactSecrets(text)).text;
}

/** Asks within the day's budget, and logs what came of it. A call that fails is spent too. */
export async function askWithinBudget(
  workspace: Workspace,
  { budget, query, subject, agent }: SideQuestion,
  signal?: AbortSignal,
): Promise<JevReply> {
  const { store, host } = workspace;
  const access = host.jevAccess();
  if (!access) throw new AnteroomError("failed", "This process has no API key for Jev");
  await workspace.write((locked) => spendOne(locked, workspace, budget));
  const about = shorten(await redacted(subject), LONGEST_SUBJECT);
  const by = agent === undefined ? "anteroom" : "agent";
  try {
    const reply = await askJev(access, store.settings.read(), query, signal);
    const summary = `${about} (${describeAnswers(reply)})`;
    store.audit.add({ event: "jev-asked", by, agent, summary, costUsd: reply.costUsd });
    return reply;
  } catch (error) {
    store.audit.add({ event: "jev-failed", by, agent, summary: `${about} (${messageOf(error)})` });
    throw error;
  }
}

async function spendOne(
  _locked: Locked,
  { store }: Workspace,
  budget: SideQuestion["budget"],
): Promise<void> {
  const file = join(store.folder, `${budget}.json`);
  const [day, allowed] = [new Date().toDateString(), store.settings.read()[budget]];
  const spent = readJson(file, spentSchema, "Delete it to start the day's count again.");
  const calls = spent?.day === day ? spent.calls : 0;
  if (calls >= allowed)
    throw new AnteroomError(
      "denied",
      `Today's budget of ${count(allowed, "call")} to Jev is spent (${budget})`,
    );
  await replaceDurably(file, JSON.stringify({ day, calls: calls + 1 }));
}

function describeAnswers({ answers }: JevReply): string {
  const described = Object.entries(answers).map(([name, answer]) => {
    if (answer.type === "noul") return `${name}: ${answer.noul}`;
    return `${name}: ${answer.type === "choice" ? shorten(answer.choice, 40) : answer.score}`;
  });
  return described.join(", ");
}
