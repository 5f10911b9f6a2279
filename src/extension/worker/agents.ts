import { ADAPTERS } from "../../agents/adapters/adapters";
import { OWN_PROMPT } from "../../agents/adapters/payloads";
import { type ConnectionRoute, defaultRoute, findAgents } from "../../agents/connect/connect";
import { writeLaunchers } from "../../agents/connect/launchers";
import { AGENT_NAMES, type AgentName, agentNamed } from "../../agents/names";
import { canResume } from "../../agents/run/start";
import type { Workspace } from "../../engine/workspace";
import { terminalRunning } from "./terminal-job";

/** Anteroom's prompts do not count as the user's request. The hook that sees this one adds the feedback. */
const WAKING_PROMPT = `${OWN_PROMPT} The reviewer asks for changes.`;

export interface KnownAgent {
  agent: AgentName;
  title: string;
  /** Its default. */
  route: ConnectionRoute;
  isFound: boolean;
}

export function knownAgents(): KnownAgent[] {
  const found = new Set(findAgents().map(({ agent }) => agent));
  return AGENT_NAMES.map((agent) => ({
    agent,
    title: ADAPTERS[agent].title,
    route: defaultRoute(agent),
    isFound: found.has(agent),
  }));
}

export function writeWrapper({ store, host }: Workspace): string {
  return writeLaunchers(store.stateFolder, host.installation).wrapper;
}

/** How the agent of a review's task can be reached. */
export interface TaskAgent {
  isRunning: boolean;
  canResume: boolean;
  /** The process of the terminal that it runs in, if Anteroom started that. */
  terminalPid?: number;
  /** What must be typed to it before it hears a request for changes, as it is idle and no hook can wake it. */
  wakingPrompt?: string;
}

export function agentOf({ tasks, store }: Workspace, id: string): TaskAgent {
  const { task, joined, hasCaller } = tasks.transaction(id);
  const name = agentNamed(joined.agent);
  const isAsleep = !hasCaller && task.current?.progress.progress === "turn-ended";
  return {
    isRunning: task.isRunning,
    canResume: canResume(task),
    terminalPid: terminalRunning(store, task),
    wakingPrompt: isAsleep && name && !ADAPTERS[name].waking ? WAKING_PROMPT : undefined,
  };
}
