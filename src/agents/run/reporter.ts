import { join } from "node:path";
import * as z from "zod";
import type { NewEffect } from "../../model/effect";
import { messageOf } from "../../model/errors";
import type { AgentEvent, Instrumented, Reporter } from "../../routes/run/reporter";
import type { HookLine } from "../adapters/adapter";
import { ADAPTERS, agentEvents } from "../adapters/adapters";
import { COMMAND_VARIABLES } from "../agent-process";
import { basicsOf, subagentIn } from "../hook/payload";
import { type AgentName, IDLE_EVENT, IDLE_TIMEOUT_SECONDS, momentOf, STEERED_CALL } from "../names";
import { posixWords, powershellWords } from "../quoting";
import type { RunSteering } from "../steering/run-steering";
import { answerBeforeTool } from "./before-tool";
import { LONGEST_CALL_SECONDS } from "./call-run";
import { parseCommand } from "./command";

const REPORT_TIMEOUT_SECONDS = 60;

const steeredCallSchema = z.object({ call: z.object({ name: z.string(), input: z.unknown() }).optional() });

/** The reporter for a command, if it starts an agent that has one. */
export function reporterFor(
  command: readonly string[],
  installation: string,
  steering?: RunSteering,
): Reporter | undefined {
  const recognised = parseCommand(command);
  if (!recognised) return undefined;
  const { agent, start, args } = recognised;
  const adapter = ADAPTERS[agent];
  const { instrument } = adapter;
  if (!instrument) return undefined;
  // An editor that starts it without a screen may show its questions all the same.
  const isHeadless = args.has("-p", "--print", "--prompt") && !args.has("--permission-prompt-tool");
  const scheduled = new Set<string>();
  const subagents = new Set<string>();
  const inContext = (event: AgentEvent): AgentEvent => {
    if (event.kind === "turn-end" && !event.isCutShort && subagents.size > 0)
      return { ...event, kind: "pause" };
    if (event.kind !== "prompt") return event;
    const isUsers = event.isUsers && ![...scheduled].some((start) => event.text.trim().startsWith(start));
    // A subagent that the user broke off reports no end.
    if (isUsers) subagents.clear();
    return { ...event, isUsers };
  };
  let folder = "";
  return {
    agent,
    steer: steering && ((event): Promise<NewEffect[]> => steering.hear(event, folder)),
    instrument(inbox, place): Instrumented {
      folder = inbox;
      const hook = (event: string): HookLine => reportCommand(installation, inbox, agent, event);
      const setUp = { hook, folder: inbox, place, start, args, steering };
      try {
        const { args: changed, before, ...rest } = instrument(setUp);
        const shell = before ? ["/bin/sh", "-c", `${before}; exec "$@"`, "sh"] : [];
        // Whoever starts a run is its user, even another agent.
        const unset = Object.fromEntries(COMMAND_VARIABLES.map((name) => [name, undefined]));
        return {
          ...rest,
          env: { ...unset, ...rest.env },
          command: [...shell, ...start, ...withModel(changed, steering?.model)],
        };
      } catch (error) {
        // The guard does not depend on reports, so the run goes ahead without them.
        return { command, env: {}, gaps: [`${adapter.title} could not be given hooks: ${messageOf(error)}`] };
      }
    },
    answer: (payload, run, signal) => answerBeforeTool({ agent, isHeadless }, payload, run, signal),
    parse(event, payload): AgentEvent[] {
      if (event === STEERED_CALL) return [{ kind: "steered-call", ...steeredCallSchema.parse(payload) }];
      const [moment, subagent] = [momentOf(event), subagentIn(payload)];
      if (subagent && moment !== "after-tool") {
        if (moment === "prompt") subagents.add(subagent);
        else if (moment === "turn-end") subagents.delete(subagent);
        return [];
      }
      for (const prompt of adapter.scheduledPrompts?.(payload) ?? []) scheduled.add(prompt);
      return agentEvents(agent, event, payload, basicsOf(agent, payload).cwd).map(inContext);
    },
  };
}

function withModel(words: readonly string[], model: string | null | undefined): readonly string[] {
  return model ? words.toSpliced([...words, "--"].indexOf("--"), 0, `--model=${model}`) : words;
}

function timeoutFor(event: string): number {
  if (event === IDLE_EVENT) return IDLE_TIMEOUT_SECONDS;
  // Most agents let a call go ahead when its hook times out, so the hook must give up first.
  return (momentOf(event) === "before-tool" ? LONGEST_CALL_SECONDS : 0) + REPORT_TIMEOUT_SECONDS;
}

/** Reports one event to a run's inbox, and delivers the messages that wait there. */
function reportCommand(installation: string, inbox: string, agent: AgentName, event: string): HookLine {
  const words = [process.execPath, join(installation, "report.js"), inbox, agent, event];
  // The program may be the editor's own binary.
  return {
    posix: `ELECTRON_RUN_AS_NODE=1 ${posixWords(words)}`,
    powershell: `$env:ELECTRON_RUN_AS_NODE=1; & ${powershellWords(words)} | Write-Output`,
    timeoutSeconds: timeoutFor(event),
  };
}
