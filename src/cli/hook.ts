import { readStandardInput } from "../agents/hook/payload";
import { triage } from "../agents/hook/triage";
import { type AgentName, failureCodeAt, isOwnHook } from "../agents/names";
import { messageOf } from "../model/errors";
import { printable } from "../model/text";

/** `anteroom hook`. Only a hook that has something to hold or decide loads the engine's bundle. */
export async function runHook(
  agent: AgentName,
  event: string,
  waitSeconds: number | undefined,
): Promise<void> {
  const fail = (error: unknown): never => {
    process.stderr.write(`Anteroom's hook failed: ${printable(messageOf(error))}\n`);
    process.exit(failureCodeAt(event));
  };
  process.on("uncaughtException", fail);
  try {
    const input = await readStandardInput();
    let call = triage(agent, event, input);
    if (!call) return;
    const { holdHook, openWorkspace }: typeof import("./hold-hook") = require("./hold.js");
    if ("renamedTo" in call) {
      await openWorkspace(call.renamedTo);
      call = triage(agent, event, input);
    }
    if (!call) return;
    if ("renamedTo" in call)
      throw new Error(`${call.renamedTo} has been moved, and its store could not follow it.`);
    // Another agent that runs this hook may not honour its time-out.
    await holdHook(call, isOwnHook(agent, call.agent) ? waitSeconds : undefined);
  } catch (error) {
    fail(error);
  }
}
