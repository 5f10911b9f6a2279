// Every hook starts here. Most end here too, so this loads neither the engine nor any schema.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { hasErrno } from "../../model/errors";
import { tryParseJson } from "../../model/loose-json";
import { heardFile, sessionFolder, signalFile, steeringFile } from "../../store/hook-files";
import { isShell, kindOf } from "../adapters/tool-kinds";
import { type AgentName, isOwnHook, type Moment, momentOf } from "../names";
import { basicsOf, pathsIn, subagentIn } from "./payload";
import { type HookedPlace, hookedPlaces, isWithin, mayHideFiles, realSoFar, renamedPlace } from "./places";
import { countRepeats, noteUnheldCall } from "./unheld-calls";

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
  /** It holds nothing, so if it fails the agent goes on as it was. */
  isOnlySteered?: boolean;
}

/** A connected workspace has another path now. Its store must follow it before a hook can be answered. */
export interface Renamed {
  renamedTo: string;
}

/** Deals with a hook that holds nothing, and returns one that needs the engine. */
export function triage(configured: AgentName, event: string, input: string): HookCall | Renamed | undefined {
  const moment = momentOf(event);
  // A guarded run holds everything already.
  if (!moment || process.env.ANTEROOM_RUN) return undefined;
  const payload = tryParseJson(input);
  if (moment !== "before-tool" && moment !== "after-tool" && subagentIn(payload)) return undefined;
  const basics = basicsOf(configured, payload);
  const { speaker: agent, tool } = basics;
  const cwd = realSoFar(resolve(basics.cwd ?? ""));
  const paths = pathsIn(basics.input).map((path) => resolve(cwd, path));
  const kind = tool === undefined ? "edit" : kindOf(agent, tool, basics.input);
  const isEdit = kind === "edit";

  const places = hookedPlaces();
  const edited = isEdit ? paths.flatMap((path) => [path, realSoFar(path)]) : [];
  const whereFor = (name: AgentName): HookedPlace | undefined =>
    [...edited, cwd, process.env.CLAUDE_PROJECT_DIR ?? cwd]
      .map((path) => places.find((place) => place.agent === name && isWithin(place.root, path)))
      .find((place) => place !== undefined);
  const place = whereFor(configured);
  const gone = place ? [] : places.filter((each) => each.agent === configured && !existsSync(each.root));
  const renamedTo = renamedPlace(gone, cwd);
  if (renamedTo) return { renamedTo };
  // Where the speaker has a hook of its own, that one answers.
  if (!place || (agent !== configured && (agent === "cursor" || whereFor(agent)))) return undefined;
  // Another agent would not run this one in the background.
  if (moment === "idle" && agent !== configured) return undefined;

  const folder = sessionFolder(place.storeFolder, agent, basics.session);
  const call: HookCall = { agent, event, moment, payload, root: place.root, cwd, folder };
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const heard = heardFile(place.storeFolder, isOwnHook(configured, agent) ? configured : agent);
    const isFirstReport = !existsSync(heard);
    writeFileSync(heard, new Date().toISOString());
    if (isFirstReport) writeFileSync(signalFile(place.storeFolder), "");
    if (moment === "after-tool" && tool !== undefined) call.repeats = countRepeats(folder, basics);
    if (moment === "after-tool" && !isEdit) noteUnheldCall(call, isShell(kind), paths);
  } catch (error) {
    // A full disk must not keep an agent from reading. An edit meets the same failure again, and is denied.
    if (!hasErrno(error, "ENOSPC", "EDQUOT", "EROFS", "EACCES")) throw error;
  }
  if (moment === "before-tool" && (isEdit || isShell(kind) || mayHideFiles(place.root))) return call;
  if (moment === "before-tool" || moment === "before-model")
    return existsSync(steeringFile(folder)) ? { ...call, isOnlySteered: true } : undefined;
  if (moment === "after-tool") return isEdit || call.repeats ? call : undefined;
  return moment === "session-start" ? undefined : call;
}
