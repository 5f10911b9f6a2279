// Every hook starts here. Most end here too, so this loads neither the engine nor any schema.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { hasErrno } from "../../model/errors";
import {
  connectionsFile,
  heardFile,
  sessionFolder,
  signalFile,
  spelledStateFolder,
  spoolFile,
} from "../../store/hook-files";
import { type AgentName, type Moment, momentOf } from "../names";
import {
  field,
  type Glance,
  glanceAt,
  isSubagentsTurn,
  parsed,
  pathsIn,
  soundsLikeEdit,
  soundsLikeShell,
} from "./glance";

const REPEATS_WORTH_A_WORD = 5;
/** An exit code is at one end of a command's output. */
const KEPT_AT_EACH_END = 120;
const KEPT_WHOLE = /command|path|tool_?name|^tool$|error|cwd/i;

/** A hook that needs the engine. */
export interface HookCall {
  /** The agent that really sent it. */
  agent: AgentName;
  event: string;
  moment: Moment;
  /** Undefined if it is not JSON. */
  payload: unknown;
  root: string;
  cwd: string;
  /** Where its conversation is kept. */
  folder: string;
  /** How many times in a row this same call has been made, when that is worth telling the agent. */
  repeats?: number;
}

interface Place {
  agent: unknown;
  root: string;
  storeFolder: string;
}

/** Deals with a hook that holds nothing, and returns one that needs the engine. */
export function triage(configured: AgentName, event: string, input: string): HookCall | undefined {
  const moment = momentOf(event);
  // A guarded run holds everything already.
  if (!moment || process.env.ANTEROOM_RUN) return undefined;
  const payload = parsed(input);
  if (isSubagentsTurn(event, payload)) return undefined;
  const glance = glanceAt(configured, payload);
  const { speaker: agent, tool } = glance;
  const cwd = realSoFar(resolve(glance.cwd ?? ""));
  const paths = pathsIn(glance.input).map((path) => resolve(cwd, path));
  const isEdit = tool === undefined || (soundsLikeEdit(tool) && !/todo/i.test(tool));

  const places = hookedPlaces();
  const edited = isEdit ? paths.flatMap((path) => [path, realSoFar(path)]) : [];
  const whereFor = (name: AgentName): Place | undefined =>
    [...edited, cwd, process.env.CLAUDE_PROJECT_DIR ?? cwd]
      .map((path) => places.find((place) => place.agent === name && isWithin(place.root, path)))
      .find((place) => place !== undefined);
  const place = whereFor(configured);
  // Where the speaker has a hook of its own, that one answers.
  if (!place || (agent !== configured && (agent === "cursor" || whereFor(agent)))) return undefined;

  const folder = sessionFolder(place.storeFolder, agent, glance.session);
  const call: HookCall = { agent, event, moment, payload, root: place.root, cwd, folder };
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const isFirstReport = !existsSync(heardFile(place.storeFolder, agent));
    writeFileSync(heardFile(place.storeFolder, agent), new Date().toISOString());
    if (isFirstReport) writeFileSync(signalFile(place.storeFolder), "");
    if (moment === "after-tool" && tool !== undefined) call.repeats = countRepeats(folder, glance);
    if (moment === "after-tool" && !isEdit) spool(call, glance, paths);
  } catch (error) {
    // A full disk must not keep an agent from reading. An edit meets the same failure again, and is denied.
    if (!hasErrno(error, "ENOSPC", "EDQUOT", "EROFS", "EACCES")) throw error;
  }
  if (moment === "before-tool") return isEdit || soundsLikeShell(tool) ? call : undefined;
  if (moment === "after-tool") return isEdit || call.repeats ? call : undefined;
  return moment === "session-start" ? undefined : call;
}

/** Innermost first. */
function hookedPlaces(): Place[] {
  const file = connectionsFile(spelledStateFolder());
  const connections = parsed(textOf(file) ?? "[]");
  if (!Array.isArray(connections)) throw new Error(`${file} is damaged. Remove it, and connect again.`);
  return connections
    .filter((connection) => field(connection, "hasHooks") === true)
    .map((connection) => ({
      agent: field(connection, "agent"),
      root: String(field(connection, "root")),
      storeFolder: String(field(connection, "storeFolder")),
    }))
    .sort((a, b) => b.root.length - a.root.length);
}

function countRepeats(folder: string, { tool, input }: Glance): number | undefined {
  const file = join(folder, "last-call");
  const spelled = JSON.stringify([tool, input]);
  const last = parsed(textOf(file) ?? "");
  const count = field(last, "spelled") === spelled ? Number(field(last, "count")) + 1 : 1;
  writeFileSync(file, JSON.stringify({ spelled, count }));
  return count % REPEATS_WORTH_A_WORD === 0 ? count : undefined;
}

/** Keeps enough of a finished call for the ledger, and none of what a file held. */
function spool({ event, payload, cwd, folder }: HookCall, { tool = "" }: Glance, [path]: string[]): void {
  const clip = (key: string, value: unknown): unknown => {
    if (typeof value !== "string" || KEPT_WHOLE.test(key)) return value;
    if (!soundsLikeShell(tool)) return "";
    return value.length > 2 * KEPT_AT_EACH_END
      ? `${value.slice(0, KEPT_AT_EACH_END)}\n${value.slice(-KEPT_AT_EACH_END)}`
      : value;
  };
  const stamp = path && stampOf(path);
  const line = JSON.stringify({ event, cwd, stamp, payload: JSON.parse(JSON.stringify(payload, clip)) });
  appendFileSync(spoolFile(folder), `${line}\n`, { mode: 0o600 });
}

/** Changes when a file does. It stands in for a hash until later, as loading one costs more than all the rest. */
export function stampOf(path: string): string | undefined {
  try {
    const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    return [ino, size, mtimeNs, ctimeNs].join(" ");
  } catch {
    // Then the agent did not read it either.
    return undefined;
  }
}

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

function realSoFar(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realSoFar(dirname(path)), relative(dirname(path), path));
  }
}

function isWithin(folder: string, path: string): boolean {
  const inner = relative(folder, path);
  return inner.split(sep)[0] !== ".." && !isAbsolute(inner);
}
