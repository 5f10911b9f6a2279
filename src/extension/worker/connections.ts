import { ADAPTERS } from "../../agents/adapters/adapters";
import { type ConnectionRoute, defaultRoute, findAgents } from "../../agents/connect/connect";
import { writeLaunchers } from "../../agents/connect/launchers";
import { AGENT_NAMES, type AgentName } from "../../agents/names";
import type { Workspace } from "../../engine/workspace";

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
