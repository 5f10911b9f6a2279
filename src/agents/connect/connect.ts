import { join } from "node:path";
import which from "which";
import { disk } from "../../disk/disk";
import { exists, replaceDurably } from "../../disk/files";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import { type Connection, changeConnections, readConnections } from "../../store/connections";
import { heardFile, hookedMarker } from "../../store/hook-files";
import { ADAPTERS } from "../adapters/adapters";
import { AGENT_NAMES, type AgentName } from "../names";
import { applyChanges, type ConfigChange, configChanges } from "./config-changes";
import { launcherTarget, writeLaunchers } from "./launchers";

export type ConnectionRoute = Connection["route"];

interface FoundAgent {
  agent: AgentName;
  title: string;
  route: ConnectionRoute;
  /** What starts it, for a guarded run. */
  command: string | undefined;
}

/** What connecting or disconnecting would do, to be shown before it is applied. */
export interface ConnectionPlan {
  agent: AgentName;
  /** Null disconnects. */
  route: ConnectionRoute | null;
  changes: ConfigChange[];
  /** What the user does next. */
  next: string;
}

export function defaultRoute(agent: AgentName): ConnectionRoute {
  return ADAPTERS[agent].program ? "run" : "staging";
}

/** The agents on the PATH, and Cursor if it has been used. Only an editor can tell whether it has Copilot Chat. */
export function findAgents(): FoundAgent[] {
  return AGENT_NAMES.flatMap((agent) => {
    const { title, program, folder } = ADAPTERS[agent];
    const isThere = program
      ? which.sync(program.binary, { nothrow: true })
      : agent === "cursor" && exists(folder());
    return isThere ? [{ agent, title, route: defaultRoute(agent), command: program?.binary }] : [];
  });
}

/** Writes nothing. */
export function planConnection(
  workspace: Workspace,
  agent: AgentName,
  { hooks = false } = {},
): ConnectionPlan {
  if (hooks && agent === "cursor")
    throw new AnteroomError(
      "invalid",
      "Cursor's edits cannot be held by hooks. Connect it without them, through the staging tools.",
    );
  return planFor(workspace, agent, hooks ? "hooks" : defaultRoute(agent));
}

/** Writes nothing. The agent's configuration keeps its hooks for as long as another workspace uses them. */
export function planDisconnection(workspace: Workspace, agent: AgentName): ConnectionPlan {
  return planFor(workspace, agent, null);
}

export async function applyPlan(
  { root, store, host }: Workspace,
  { agent, route, changes }: ConnectionPlan,
): Promise<void> {
  await store.prepare();
  await changeConnections(store.stateFolder, async (connections) => {
    if (route) writeLaunchers(store.stateFolder, host.installation);
    await applyChanges(changes);
    const marker = hookedMarker(store.folder, agent);
    if (hasHooks(agent, route)) await replaceDurably(marker, root);
    else disk.remove(marker);
    const others = connections.filter((each) => each.agent !== agent || each.root !== root);
    // New hooks have yet to prove that they run.
    if (!route || changes.length > 0) disk.remove(heardFile(store.folder, agent));
    return route
      ? [...others, { agent, root, storeFolder: store.folder, route, hasHooks: hasHooks(agent, route) }]
      : others;
  });
  store.audit.add({
    event: "configured",
    by: "user",
    agent,
    summary: route ? `Connected ${agent}: ${route}` : `Disconnected ${agent}`,
  });
  store.announce();
}

/**
 * Takes Anteroom out of every agent's configuration, unless the launchers now lead to another installation.
 * Returns what could not be done. The launchers stay, as an editor's setting may name the wrapper.
 */
export async function disconnectAll(stateFolder: string, installation: string): Promise<unknown[]> {
  const failures: unknown[] = [];
  if (launcherTarget(stateFolder) !== join(installation, "cli.js")) return failures;
  await changeConnections(stateFolder, async (connections) => {
    for (const agent of AGENT_NAMES.filter((name) =>
      connections.some((each) => each.agent === name && each.hasHooks),
    )) {
      try {
        await applyChanges(configChanges(stateFolder, agent, false));
      } catch (error) {
        failures.push(error);
      }
    }
    for (const { storeFolder, agent } of connections) disk.remove(hookedMarker(storeFolder, agent));
    return [];
  });
  return failures;
}

function hasHooks(agent: AgentName, route: ConnectionRoute | null): boolean {
  return route === "hooks" || (agent === "cursor" && route !== null);
}

function planFor(
  { root, store }: Workspace,
  agent: AgentName,
  route: ConnectionRoute | null,
): ConnectionPlan {
  const isUsedElsewhere = readConnections(store.stateFolder).some(
    (each) => each.agent === agent && each.root !== root && each.hasHooks,
  );
  const isWanted = hasHooks(agent, route);
  const changes = !isWanted && isUsedElsewhere ? [] : configChanges(store.stateFolder, agent, isWanted);
  return { agent, route, changes, next: nextStep(agent, route) };
}

export function nextStep(agent: AgentName, route: ConnectionRoute | null): string {
  const { title, program, whenSilent } = ADAPTERS[agent];
  if (route === null)
    return `${title}'s edits in this folder are held only if it is started in a guarded run.`;
  if (hasHooks(agent, route)) return whenSilent;
  return program
    ? `Start it with: anteroom run -- ${program.binary}`
    : "Choose the Anteroom agent in the Chat view (VS Code 1.106 or later). It edits only through the staging tools. To hold the edits of Copilot's other agents, connect with hooks.";
}
