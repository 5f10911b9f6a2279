import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { ADAPTERS } from "../agents/adapters/adapters";
import { whenAgentIsGone } from "../agents/agent-process";
import { answerHook, denial } from "../agents/hook/answer";
import type { HookCall } from "../agents/hook/triage";
import type { Workspace } from "../engine/workspace";
import { messageOf } from "../model/errors";
import { Output } from "./output";
import { Session } from "./session";

/** How long before the agent's own time-out a wait ends, and how long the answer may then take. */
const MARGIN_SECONDS = 10;
const GRACE_MS = 5000;

/** Answers a hook that needs the engine, and ends the process. Before a tool, every failure is a denial. */
export async function holdHook(
  call: HookCall,
  waitSeconds = ADAPTERS[call.agent].defaultTimeoutSeconds - MARGIN_SECONDS,
): Promise<void> {
  const signal = endOfWait(call, waitSeconds * 1000 - performance.now());
  const answering = async (): Promise<object | undefined> =>
    answerHook(await openWorkspace(call.root), call, signal);
  const overdue = async (): Promise<never> => {
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    await sleep(GRACE_MS);
    throw new Error("No answer was ready in time.");
  };
  const answer = await Promise.race([answering(), overdue()]).catch((error: unknown) => {
    if (call.isOnlySteered) return undefined;
    const cause = error instanceof z.ZodError ? describeMisfit(call, error) : messageOf(error);
    if (call.moment !== "before-tool") throw new Error(cause, { cause: error });
    return denial(call, `The call could not be reviewed, so it was denied. ${cause}`);
  });
  // Jev may still be thinking, and the agent waits for this process to end.
  process.stdout.write(answer ? `${JSON.stringify(answer)}\n` : "", () => process.exit());
}

export function openWorkspace(root: string): Promise<Workspace> {
  return new Session(new Output(false), () => root).open();
}

function describeMisfit({ payload }: HookCall, { issues: [issue] }: z.ZodError): string {
  if (payload === undefined) return "The hook's input is not JSON.";
  const where = issue?.path.length ? `"${issue.path.join(".")}" is missing or wrong` : "it is not an object";
  return `The hook's input is not in a form that Anteroom knows: ${where}.`;
}

/** Aborts when time is up, or when the agent has given up on this hook. */
function endOfWait({ moment }: HookCall, delayMs: number): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  setTimeout(abort, Math.min(Math.max(0, delayMs), 2 ** 31 - 1));
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, abort);
  whenAgentIsGone(moment === "idle" ? process.stdout : process.stderr, abort);
  return controller.signal;
}
