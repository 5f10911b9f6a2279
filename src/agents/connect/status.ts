import { disk } from "../../disk/disk";
import { exists } from "../../disk/files";
import type { Workspace } from "../../engine/workspace";
import { messageOf } from "../../model/errors";
import { type Connection, readConnections } from "../../store/connections";
import { heardFile } from "../../store/hook-files";
import { ADAPTERS } from "../adapters/adapters";
import { type AgentName, agentNamed } from "../names";
import { fileLackingHooks } from "./config-changes";
import { type ConnectionRoute, nextStep } from "./connect";
import { whySwitchedOff } from "./hook-switches";
import { launchersIn, launcherTarget } from "./launchers";

export interface ConnectionStatus {
  agent: AgentName;
  title: string;
  route: ConnectionRoute;
  /**
   * `ready`: the route needs no hooks, and holds what comes through it. `unheard`: its hooks are set, but
   * have never run here. `reporting`: they have; only this state may be called guarded. `broken`: they cannot.
   */
  state: "ready" | "unheard" | "reporting" | "broken";
  heardAt: string | null;
  /** What the user should do. Null while it is reporting. */
  advice: string | null;
}

/** The agents that are connected to this workspace. */
export function connectionStatuses({ root, store }: Workspace): ConnectionStatus[] {
  return readConnections(store.stateFolder).flatMap((connection) => {
    const agent = agentNamed(connection.agent);
    return agent && connection.root === root ? [statusOf(store.stateFolder, agent, connection)] : [];
  });
}

function statusOf(
  stateFolder: string,
  agent: AgentName,
  { root, route, hasHooks, storeFolder }: Connection,
): ConnectionStatus {
  const heardAt = (hasHooks && disk.stat(heardFile(storeFolder, agent))?.mtime.toISOString()) || null;
  const known = { agent, title: ADAPTERS[agent].title, route, heardAt };
  if (!hasHooks) return { ...known, state: "ready", advice: nextStep(agent, route) };
  const advice = whyBroken(stateFolder, agent, root, route);
  if (advice) return { ...known, state: "broken", advice };
  return heardAt
    ? { ...known, state: "reporting", advice: null }
    : { ...known, state: "unheard", advice: nextStep(agent, route) };
}

function whyBroken(
  stateFolder: string,
  agent: AgentName,
  root: string,
  route: ConnectionRoute,
): string | undefined {
  const mend = `Run: anteroom connect ${agent}${route === "hooks" ? " --hooks" : ""}`;
  const target = launcherTarget(stateFolder);
  if (!target || !exists(target) || !exists(launchersIn(stateFolder).hook))
    return `Its hooks lead to an Anteroom that is no longer there. ${mend}`;
  try {
    const file = fileLackingHooks(stateFolder, agent);
    if (file) return `${file} no longer has Anteroom's entries as they were written. ${mend}`;
    return whySwitchedOff(agent, root);
  } catch (error) {
    return `${messageOf(error)} ${mend}`;
  }
}
