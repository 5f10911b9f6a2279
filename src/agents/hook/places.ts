// Where hooks are in force. Every tool call loads this, so it imports no schemas.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { hasErrno } from "../../model/errors";
import { field, tryParseJson } from "../../model/loose-json";
import {
  connectionsFile,
  folderId,
  hookedMarker,
  identityFile,
  spelledStateFolder,
} from "../../store/hook-files";
import { AGENT_NAMES } from "../names";

/** A workspace to which an agent is connected by hooks. */
export interface HookedPlace {
  agent: string;
  root: string;
  storeFolder: string;
}

/** Innermost first. */
export function hookedPlaces(): HookedPlace[] {
  const stateFolder = spelledStateFolder();
  return (listedPlaces(stateFolder) ?? markedPlaces(stateFolder)).sort(
    (a, b) => b.root.length - a.root.length,
  );
}

/** The folder at or above `cwd` that one of these places has been renamed to, if any. */
export function renamedPlace(places: readonly HookedPlace[], cwd: string): string | undefined {
  const ids = places.map(({ storeFolder }) =>
    field(tryParseJson(textOf(identityFile(storeFolder)) ?? ""), "folder"),
  );
  for (let folder = cwd; ids.length > 0 && folder !== dirname(folder); folder = dirname(folder)) {
    const id = existsSync(folder) ? folderId(statSync(folder)) : undefined;
    if (id !== undefined && ids.includes(id)) return folder;
  }
  return undefined;
}

/** Whether a policy at or above a folder seems to hide files. Only then does a read need the engine. */
export function mayHideFiles(folder: string): boolean {
  const isRoot = dirname(folder) === folder;
  try {
    // Without the zero bytes of UTF-16.
    const policy = textOf(join(folder, ".anteroom", "policy.json"))?.replaceAll("\0", "");
    return /hidden/i.test(policy ?? "") || (!isRoot && mayHideFiles(dirname(folder)));
  } catch {
    return true;
  }
}

/** Undefined if the list is damaged, or cannot be read. */
function listedPlaces(stateFolder: string): HookedPlace[] | undefined {
  try {
    const connections: unknown = JSON.parse(textOf(connectionsFile(stateFolder)) ?? "[]");
    if (!Array.isArray(connections)) return undefined;
    const hooked: unknown[] = connections.filter((connection) => field(connection, "hasHooks") !== false);
    return hooked.every(isPlace) ? hooked : undefined;
  } catch {
    return undefined;
  }
}

function isPlace(connection: unknown): connection is HookedPlace {
  return ["agent", "root", "storeFolder"].every((key) => typeof field(connection, key) === "string");
}

function markedPlaces(stateFolder: string): HookedPlace[] {
  const stores = join(stateFolder, "workspaces");
  if (!existsSync(stores))
    throw new Error(`${connectionsFile(stateFolder)} is damaged. Remove it, and connect again.`);
  return readdirSync(stores).flatMap((name) =>
    AGENT_NAMES.flatMap((agent) => {
      const storeFolder = join(stores, name);
      const root = textOf(hookedMarker(storeFolder, agent));
      return root ? [{ agent, root, storeFolder }] : [];
    }),
  );
}

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

export function realSoFar(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realSoFar(dirname(path)), relative(dirname(path), path));
  }
}

export function isWithin(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== ".." && !isAbsolute(inner);
}
