import { readStandardInput } from "../agents/hook/payload";
import { triage } from "../agents/hook/triage";
import { type AgentName, isOwnHook, momentOf } from "../agents/names";
import { messageOf } from "../model/errors";
import { printable } from "../model/text";

/** The code with which every agent's hooks block a call. */
const BLOCKS = 2;

/** `anteroom hook`. Only a hook that has something to hold or decide loads the engine's bundle. */
export async function runHook(
  agent: AgentName,
  event: string,
  waitSeconds: number | undefined,
): Promise<void> {
  const fail = (error: unknown): never => {
    process.stderr.write(`Anteroom's hook failed: ${printable(messageOf(error))}\n`);
    // At a prompt or a turn's end, blocking would stop the user rather than an edit.
    process.exit(momentOf(event) === "before-tool" ? BLOCKS : 1);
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
