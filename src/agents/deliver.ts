// Hands the messages in a run's inbox to its agent. It runs in the agent's hooks, inside the guard.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasErrno } from "../model/errors";
import { MESSAGE_SUFFIX, type Message, messageSchema, RECEIPT } from "../routes/run/inbox";
import { ADAPTERS } from "./adapters/adapters";
import type { AgentName } from "./names";
import { writeReport } from "./write-report";

const PATIENCE_MS = 20_000;
const POLL_MS = 10;

/** The run acknowledges a prompt once the shadow has caught up, so a turn never starts on old code. */
export async function deliverAtPrompt(
  inbox: string,
  agent: AgentName,
  event: string,
  report: string,
): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (existsSync(report) && Date.now() < deadline) await sleep(POLL_MS);
  const messages = takeMessages(inbox);
  if (messages.length === 0) return;
  process.stdout.write(JSON.stringify(ADAPTERS[agent].tell(event, spoken(messages))), (error) => {
    if (!error) writeReport(inbox, RECEIPT, JSON.stringify(messages.map(({ id }) => id)));
  });
}

/** Only one of the hooks that race for a message can rename it. */
function takeMessages(inbox: string): Message[] {
  const names = readdirSync(inbox).filter((name) => name.endsWith(MESSAGE_SUFFIX));
  return names
    .flatMap((name) => {
      const taken = join(inbox, `${name}.${process.pid}`);
      try {
        renameSync(join(inbox, name), taken);
      } catch (error) {
        if (hasErrno(error, "ENOENT")) return [];
        throw error;
      }
      const message = messageSchema.parse(JSON.parse(readFileSync(taken, "utf8")));
      rmSync(taken);
      return message;
    })
    .sort((a, b) => a.id - b.id);
}

function spoken(messages: readonly Message[]): string {
  return [
    "Your file changes are held for review by Anteroom. Since your last turn:",
    ...messages.map(({ text }) => `- ${text}`),
    "Your working files already reflect this. Read a file again before you edit it.",
  ].join("\n");
}
