import { fstatSync } from "node:fs";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import { messageOf } from "../../model/errors";
import type { AgentEvent } from "../../routes/run/reporter";
import { ADAPTERS } from "../adapters/adapters";
import { parseCommand } from "../run/command";
import { type Choice, choose, isSteering, Steering } from "./steering";
import { hiddenTools } from "./turn";

/** Steering in a guarded run. The run has the key and the settings, and the hooks only read what it leaves. */
export interface RunSteering {
  /** To start the agent with. */
  model: string | null;
  hiddenTools: string[];
  hear(event: AgentEvent, inbox: string): Promise<NewEffect[]>;
}

/** Undefined if steering is off as the run starts, as the agent then lacks its hooks. */
export async function steeringFor(
  workspace: Workspace,
  command: readonly string[],
): Promise<RunSteering | undefined> {
  const [found, settings] = [parseCommand(command), workspace.store.settings.read()];
  if (!found || !isSteering(settings)) return undefined;
  const { agent, program, args } = found;
  const only =
    settings["steer.model"] || settings["steer.tools"] ? program.onlyPrompt?.(args)?.trim() : undefined;
  let early: Choice | undefined = only
    ? await choose(workspace, agent, settings, only, args.words)
    : undefined;

  async function hear(event: AgentEvent, steering: Steering): Promise<NewEffect[]> {
    if (event.kind === "steered-call") return steering.noteCall(event.call);
    if (event.kind === "prompt" || event.kind === "turn-end") steering.endTurn();
    if (event.kind !== "prompt" || !event.isUsers) return [];
    // opencode puts a prompt from its command line in quotes.
    const made = [only, `"${only}"`].includes(event.text.trim()) ? early : undefined;
    early = undefined;
    return steering.beginTurn(event.text, ADAPTERS[agent].steer && args.words, made);
  }
  const turn = early?.turn.isDry ? undefined : early?.turn;
  return {
    model: turn?.model ?? null,
    hiddenTools: turn && !isFed() ? hiddenTools(turn) : [],
    hear: (event, inbox): Promise<NewEffect[]> =>
      hear(event, new Steering(workspace, agent, inbox)).catch((error: unknown) => [
        { kind: "steering", origin: "anteroom", summary: `Not steered. ${messageOf(error)}` },
      ]),
  };
}

/** What is piped to an agent joins its prompt, and Jev has not seen that yet. */
function isFed(): boolean {
  const input = fstatSync(0);
  return input.isFIFO() || input.isFile();
}
