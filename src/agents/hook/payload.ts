// A first look at a payload, on the path that every tool call takes. It loads no schemas, so it knows only
// what all agents have in common, and errs towards a closer look.

import { readSync } from "node:fs";
import { hasErrno } from "../../model/errors";
import { field } from "../../model/loose-json";
import type { AgentName } from "../names";

/** Room for the largest text that can be edited, before and after. */
const MOST_MEBIBYTES = 128;
const PATH_KEY = /^(file_?path|notebook_path|path)$/i;
/** As loose as any agent's own parser, since a path that is missed here can pass with a temporary one. */
const PATCH_HEADER = /^[^\S\r\n]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm;

/** What the payloads of all agents say. */
export interface Basics {
  /** Who really sent it. Copilot and Cursor also run the hooks of other agents' settings. */
  speaker: AgentName;
  session: string;
  cwd: string | undefined;
  /** Undefined when the payload names none. */
  tool: string | undefined;
  input: unknown;
}

/** All of it, as text. `process.stdin` loads Node's streams, which would be most of a quick hook's cost. */
export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  const keep = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > MOST_MEBIBYTES * 1024 * 1024)
      throw new Error(`The hook's input is over the limit of ${MOST_MEBIBYTES} MiB.`);
    chunks.push(Buffer.from(chunk));
  };
  try {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    for (let got = readSync(0, buffer); got > 0; got = readSync(0, buffer)) keep(buffer.subarray(0, got));
  } catch (error) {
    // A descriptor that does not block has to be waited on. Windows reports the end of a pipe as an error.
    if (hasErrno(error, "EAGAIN")) for await (const chunk of process.stdin) keep(chunk);
    else if (!hasErrno(error, "EOF")) throw error;
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function basicsOf(agent: AgentName, payload: unknown): Basics {
  const at = (...keys: string[]): unknown => keys.reduce(field, payload);
  const text = (...values: unknown[]): string | undefined =>
    values.find((value): value is string => typeof value === "string" && value !== "");
  return {
    speaker: speakerOf(agent, (key) => at(key) !== undefined),
    session:
      text(
        at("parentAgentId"),
        at("session_id"),
        at("sessionId"),
        at("conversation_id"),
        at("input", "sessionID"),
        at("properties", "sessionID"),
      ) ?? "",
    // An editor on Windows may spell a folder as in its URI: /c:/work.
    cwd: text(at("cwd"), at("workspace_roots", "0"))?.replace(/^\/(?=[a-z]:\/)/i, ""),
    tool: text(at("tool_name"), at("toolName"), at("input", "tool")),
    input: at("tool_input") ?? at("toolArgs") ?? at("input", "args") ?? at("output", "args"),
  };
}

/** The subagent that sent it, if one did. Its prompt is not the user's, and its end is not the turn's. */
export function subagentIn(payload: unknown): string | undefined {
  const id = field(payload, "agent_id") ?? (field(payload, "parentAgentId") && field(payload, "sessionId"));
  return typeof id === "string" && id !== "" ? id : undefined;
}

/** The paths that a tool's input names, as spelled. */
export function pathsIn(input: unknown, key = "patch"): string[] {
  if (typeof input === "object" && input !== null)
    return [...new Set(Object.entries(input).flatMap(([name, value]) => pathsIn(value, name)))];
  if (typeof input !== "string") return [];
  if (PATH_KEY.test(key)) return [input];
  const isPatch = /^(patch|patchText|command|input)$/.test(key);
  return isPatch ? [...input.matchAll(PATCH_HEADER)].map(([, path = ""]) => path.trim()) : [];
}

function speakerOf(agent: AgentName, has: (key: string) => boolean): AgentName {
  if (agent !== "claude" && agent !== "copilot" && agent !== "vscode") return agent;
  if (has("cursor_version")) return "cursor";
  if (!has("timestamp") || has("permission_mode")) return agent;
  const isTool = has("tool_name") || has("toolName");
  if (isTool) return has("tool_use_id") ? "vscode" : "copilot";
  if (has("stop_reason") || has("stopReason")) return "copilot";
  return has("transcript_path") ? "vscode" : "copilot";
}
