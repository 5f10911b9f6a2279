// Where hooks keep things. Every tool call loads this, so it imports no schemas.
import type { Stats } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";

/** As spelled, with no symlink resolved. */
export function spelledStateFolder(): string {
  return resolve(process.env.ANTEROOM_HOME || usualStateFolder());
}

/** An agent works inside it, and the space in macOS's "Application Support" breaks many builds. */
function usualStateFolder(): string {
  if (process.platform === "darwin") return join(homedir(), ".local", "share", "anteroom");
  return envPaths("anteroom", { suffix: "" }).data;
}

/** Written after each change to a store, so that one watcher sees them all. */
export function signalFile(storeFolder: string): string {
  return join(storeFolder, "signal", "changed");
}

export function connectionsFile(stateFolder: string): string {
  return join(stateFolder, "connections.json");
}

/** It holds the workspace's root, so that damage to the list of connections neither ends nor spreads a guard. */
export function hookedMarker(storeFolder: string, agent: string): string {
  return join(storeFolder, `${agent}.hooked`);
}

/** There once any connected agent has been steered. Until then, a hook before the model starts no process. */
export function steeredMarker(stateFolder: string): string {
  return join(stateFolder, "steered");
}

/** Says which workspace a store is for. */
export function identityFile(storeFolder: string): string {
  return join(storeFolder, "workspace.json");
}

/** Tells a folder from all others on any path. Inodes are used again, so it needs a time of birth to go by. */
export function folderId(stats: Stats | undefined): string | undefined {
  const isKnown = stats?.isDirectory() && stats.birthtimeMs > 0;
  return isKnown ? `${stats?.ino}-${stats?.birthtimeMs}` : undefined;
}

/** Touched whenever the agent's hook runs in this workspace. */
export function heardFile(storeFolder: string, agent: string): string {
  return join(storeFolder, "hooks", `${agent}.heard`);
}

export function sessionsFolder(storeFolder: string): string {
  return join(storeFolder, "hooks", "sessions");
}

/** One conversation of one agent. */
export function sessionFolder(storeFolder: string, agent: string, session: string): string {
  return join(sessionsFolder(storeFolder), `${agent}-${session.replace(/[^\w-]/g, "_").slice(0, 100)}`);
}

/** Tool calls that were not held, as JSON Lines, until a hook that has loaded the engine takes them. */
export function unheldCallsFile(sessionFolder: string): string {
  return join(sessionFolder, "spool.jsonl");
}

/** There only while a turn is being steered, in a conversation's folder or a run's inbox. */
export function steeringFile(folder: string): string {
  return join(folder, "steering.json");
}

/** Where a run's hooks ask it about tool calls. A call has the form of a report, and is touched while its hook waits. */
export function callsFolder(inbox: string): string {
  return join(inbox, "calls");
}
export const CALL_SUFFIX = ".call";
export const CALL_HEARTBEAT_MS = 1000;
/** Follows the call's name. The file is empty until there is an answer. */
export const ANSWER_SUFFIX = ".answer";
