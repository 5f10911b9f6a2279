import { join } from "node:path";
import { messageOf } from "../../model/errors";
import type { AgentEvent, Instrumented, Reporter } from "../../routes/run/reporter";
import type { Invocation } from "../adapters/adapter";
import { ADAPTERS } from "../adapters/adapters";
import { glanceAt } from "../hook/glance";
import type { AgentName } from "../names";
import { posixWords, powershellWords } from "../shell-words";
import { agentEvents } from "./agent-events";
import { recognise } from "./recognise";

const REPORT_TIMEOUT_SECONDS = 60;

/** The reporter for a command, if it starts an agent that has one. */
export function reporterFor(command: readonly string[], installation: string): Reporter | undefined {
  const recognised = recognise(command);
  if (!recognised) return undefined;
  const { agent, start, args } = recognised;
  const adapter = ADAPTERS[agent];
  const { instrument } = adapter;
  if (!instrument) return undefined;
  const scheduled = new Set<string>();
  return {
    agent,
    instrument(_command, inbox): Instrumented {
      try {
        const { args: added, ...rest } = instrument(
          (event) => reportCommand(installation, inbox, agent, event),
          inbox,
          args,
        );
        return { ...rest, command: [...start, ...added, ...args] };
      } catch (error) {
        // The guard does not depend on reports, so the run goes ahead without them.
        return { command, env: {}, gaps: [`${adapter.title} could not be given hooks: ${messageOf(error)}`] };
      }
    },
    parse(event, payload): AgentEvent[] {
      for (const prompt of adapter.scheduledPrompts?.(payload) ?? []) scheduled.add(prompt);
      return agentEvents(agent, event, payload, glanceAt(agent, payload).cwd).map((each) =>
        each.kind === "prompt" && [...scheduled].some((start) => each.text.trim().startsWith(start))
          ? { ...each, isUsers: false }
          : each,
      );
    },
  };
}

/** Reports one event to a run's inbox. At a prompt, it also delivers the run's messages. */
function reportCommand(installation: string, inbox: string, agent: AgentName, event: string): Invocation {
  const words = [process.execPath, join(installation, "report.js"), inbox, agent, event];
  // The program may be the editor's own binary.
  return {
    posix: `ELECTRON_RUN_AS_NODE=1 ${posixWords(words)}`,
    powershell: `$env:ELECTRON_RUN_AS_NODE=1; & ${powershellWords(words)} | Write-Output`,
    timeoutSeconds: REPORT_TIMEOUT_SECONDS,
  };
}
