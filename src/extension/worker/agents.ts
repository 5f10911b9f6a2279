import { ADAPTERS } from "../../agents/adapters/adapters";
import { type ConnectionRoute, defaultRoute, findAgents } from "../../agents/connect/connect";
import { writeLaunchers } from "../../agents/connect/launchers";
import { AGENT_NAMES, type AgentName } from "../../agents/names";
import { canResume } from "../../agents/start-run";
import type { Workspace } from "../../engine/workspace";
import { terminalRunning } from "./terminal-job";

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
}

export function agentOf({ tasks, store }: Workspace, id: string): TaskAgent {
  const { task } = tasks.transaction(id);
  return {
    isRunning: task.isRunning,
    canResume: canResume(task),
    terminalPid: terminalRunning(store, task),
  };
}
