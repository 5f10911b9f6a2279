// The hooks at the edges of a turn in a guarded run, which hand the inbox's messages to the agent.
import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent } from "../../disk/files";
import { hasErrno } from "../../model/errors";
import { MESSAGE_SUFFIX, type Message, messageSchema, RECEIPT } from "../../routes/run/inbox";
import type { Adapter } from "../adapters/adapter";
import { ADAPTERS } from "../adapters/adapters";
import { print } from "../adapters/answers";
import { OWN_PROMPT } from "../adapters/payloads";
import { isCommandRunning, whenAgentIsGone } from "../agent-process";
import { basicsOf } from "../hook/payload";
import { type AgentName, momentOf, STEERED_CALL } from "../names";
import { adviceOf, readTurn, steeredAnswer, writeTurn } from "../steering/turn";

const PATIENCE_MS = 20_000;
const POLL_MS = { acknowledgement: 10, idle: 250 };
/** Names the one hook that waits for messages. Each new one takes over. */
const LISTENER = "listener";

/** The run's inbox, from the agent's side. */
interface Inbox {
  folder: string;
  /** Returns the report's path. */
  report(event: string, payload: string): string;
}

export function atEdgeOfTurn(inbox: Inbox, agent: AgentName, event: string, payload: object): Promise<void> {
  const adapter = ADAPTERS[agent];
  const moment = momentOf(event);
  if (moment === "prompt") return atPrompt(inbox, adapter, event, payload);
  if (moment === "turn-end") return atTurnEnd(inbox, adapter, event, payload);
  return whileIdle(inbox, adapter, basicsOf(agent, payload).session);
}

/** The run acknowledges a prompt once the shadow has caught up, so a turn never starts on old code. */
async function atPrompt(inbox: Inbox, adapter: Adapter, event: string, payload: object): Promise<void> {
  const isHeard = await acknowledged(inbox.report(event, JSON.stringify(payload)));
  const advice = isHeard ? adviceOf(readTurn(inbox.folder)) : undefined;
  const tell = (...texts: unknown[]): Promise<void> =>
    print(adapter.tell(event, texts.filter(Boolean).join("\n\n")));
  if (!(await deliver(inbox, (news) => tell(news, advice))) && advice) await tell(advice);
}

/** Returns whether it has answered. The run first makes sure that the turn's steering still holds. */
export async function steerCall(
  inbox: Inbox,
  agent: AgentName,
  event: string,
  payload: unknown,
): Promise<boolean> {
  const adapter = ADAPTERS[agent];
  const call = momentOf(event) === "before-tool" ? adapter.toolUse(payload) : undefined;
  const report = inbox.report(STEERED_CALL, JSON.stringify({ call }));
  const answerNow = (): object | undefined => steeredAnswer(readTurn(inbox.folder), adapter, event, payload);
  const answer = answerNow() && (await acknowledged(report)) && answerNow();
  if (answer) await print(answer);
  return Boolean(answer);
}

async function acknowledged(report: string): Promise<boolean> {
  const deadline = Date.now() + PATIENCE_MS;
  while (existsSync(report) && Date.now() < deadline) await sleep(POLL_MS.acknowledgement);
  return !existsSync(report);
}

/** Changes that were asked for in mid-turn keep the turn going. */
async function atTurnEnd(inbox: Inbox, { goOn }: Adapter, event: string, payload: object): Promise<void> {
  if (goOn && asksForWork(inbox) && (await deliver(inbox, (text) => print(goOn(text)))))
    return writeTurn(inbox.folder, undefined);
  inbox.report(event, JSON.stringify({ ...payload, isCommandRunning: isCommandRunning() }));
}

/** The agent runs this in the background, so the user can type, or leave. */
async function whileIdle(inbox: Inbox, { waking }: Adapter, session: string): Promise<void> {
  if (!waking?.isPossible()) return;
  const [listener, pid] = [join(inbox.folder, LISTENER), String(process.pid)];
  writeFileSync(listener, pid);
  whenAgentIsGone(process.stdout, () => process.exit(0));
  while (readIfPresent(listener)?.toString() === pid) {
    if (asksForWork(inbox) && (await deliver(inbox, (text) => waking.wake(text, session)))) break;
    await sleep(POLL_MS.idle);
  }
  process.exit();
}

function asksForWork(inbox: Inbox): boolean {
  return waitingIn(inbox).some(({ wakes }) => wakes);
}

/** Returns whether there was anything to say. If it cannot be said, it is left for the next hook. */
async function deliver(inbox: Inbox, say: (text: string) => Promise<void>): Promise<boolean> {
  const taken = waitingIn(inbox).filter(({ path }) => move(path, `${path}.taken`));
  if (taken.length === 0) return false;
  const text = [
    `${OWN_PROMPT} Your file changes are held for review. Since your last turn:`,
    ...taken.map(({ text }) => `- ${text}`),
    "Your working files are as the reviewer left them. Read a file again before you edit it.",
  ].join("\n");
  await say(text).catch((error: unknown) => {
    for (const { path } of taken) move(`${path}.taken`, path);
    throw error;
  });
  inbox.report(RECEIPT, JSON.stringify(taken.map(({ id }) => id)));
  return true;
}

function waitingIn(inbox: Inbox): (Message & { path: string })[] {
  const names = readdirSync(inbox.folder).filter((name) => name.endsWith(MESSAGE_SUFFIX));
  return names
    .flatMap((name) => {
      const path = join(inbox.folder, name);
      const text = readIfPresent(path)?.toString();
      return text ? { ...messageSchema.parse(JSON.parse(text)), path } : [];
    })
    .sort((a, b) => a.id - b.id);
}

/** Only one of the hooks that race for a message can move it. */
function move(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (hasErrno(error, "ENOENT")) return false;
    throw error;
  }
}
