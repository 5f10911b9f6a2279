import { resolve } from "node:path";
import * as z from "zod";
import { AnteroomError } from "../../model/errors";
import { field } from "../../model/loose-json";
import type { AgentEvent } from "../../routes/run/reporter";
import { basicsOf, pathsIn } from "../hook/payload";
import { type AgentName, cutsTurnShort, momentOf } from "../names";
import type { Action, Adapter, ToolUse } from "./adapter";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { opencode } from "./opencode";
import { kindOf } from "./tool-kinds";
import { vscode } from "./vscode";

export const ADAPTERS: Record<AgentName, Adapter> = {
  claude,
  codex,
  gemini,
  copilot,
  vscode,
  cursor,
  opencode,
};

/** Undefined for a tool that neither reads, edits nor runs. Throws on input that does not fit the tool. */
export function actionOf(agent: AgentName, { name, input }: ToolUse): Action | undefined {
  const { tools } = ADAPTERS[agent];
  const schema = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!schema) {
    return kindOf(agent, name, input) === "edit"
      ? { kind: "opaque", advice: "Anteroom does not know this tool. Use your usual edit tool." }
      : undefined;
  }
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  throw new AnteroomError(
    "invalid",
    `The input of ${name} is not understood: ${z.prettifyError(parsed.error).replace(/\s+/g, " ")}.`,
  );
}

/** What a hook's payload says has happened. Relative paths start at `cwd`, where that is known. */
export function agentEvents(
  agent: AgentName,
  event: string,
  payload: unknown,
  cwd: string | undefined,
): AgentEvent[] {
  const moment = momentOf(event);
  const adapter = ADAPTERS[agent];
  const session = sessionOf(agent, payload);
  if (moment === "session-start") return [{ kind: moment, session }];
  if (moment === "prompt") return [{ kind: moment, session, ...adapter.prompt(payload) }];
  if (moment === "turn-end") {
    const { reply, isPause, isCutShort = cutsTurnShort(event) } = adapter.stop(payload);
    if (isCutShort) return [{ kind: moment, session, reply, isCutShort }];
    return [{ kind: isPause || field(payload, "isCommandRunning") ? "pause" : "turn-end", session, reply }];
  }
  if (moment !== "after-tool") return [];

  const use = adapter.toolUse(payload);
  const { name, input, exitCode, error } = use;
  const refusal: AgentEvent = { kind: "refusal", summary: `${name} failed: ${error}` };
  if (error !== undefined && exitCode === undefined) return [refusal];
  const action = actionOf(agent, use);
  const located = (path: string): string => (cwd === undefined ? path : resolve(cwd, path));
  if (action?.kind === "shell") return [{ kind: "command", command: action.command, exitCode }];
  if (error !== undefined) return [refusal];
  if (!action) return [{ kind: "tool", name }];
  if (action.kind === "read") return [{ kind: "read", path: located(action.path) }];
  return pathsIn(input).map((path) => ({ kind: "write", path: located(path), tool: name }));
}

/** It goes onto a command line when the conversation is resumed, so it must not look like an option. */
export function sessionOf(agent: AgentName, payload: unknown): string | undefined {
  return /^\w[\w.-]{0,199}$/.exec(basicsOf(agent, payload).session)?.[0];
}
