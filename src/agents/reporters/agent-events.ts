import { resolve } from "node:path";
import type { AgentEvent } from "../../routes/run/reporter";
import type { Adapter } from "../adapters/adapter";
import { actionOf } from "../adapters/adapters";
import { pathsIn } from "../hook/glance";
import { momentOf } from "../names";

/** What a hook's payload says has happened. Relative paths start at `cwd`, where that is known. */
export function agentEvents(
  adapter: Adapter,
  event: string,
  payload: unknown,
  cwd: string | undefined,
): AgentEvent[] {
  const moment = momentOf(event);
  if (moment === "session-start" || moment === "turn-end") return [{ kind: moment }];
  if (moment === "prompt") return [{ kind: "prompt", ...adapter.prompt(payload) }];
  if (moment !== "after-tool") return [];

  const use = adapter.toolUse(payload);
  const { name, input, exitCode, error } = use;
  const refusal: AgentEvent = { kind: "refusal", summary: `${name} failed: ${error}` };
  if (error !== undefined && exitCode === undefined) return [refusal];
  const action = actionOf(adapter, use);
  const located = (path: string): string => (cwd === undefined ? path : resolve(cwd, path));
  if (action?.kind === "shell") return [{ kind: "command", command: action.command, exitCode }];
  if (error !== undefined) return [refusal];
  if (!action) return [{ kind: "tool", name }];
  if (action.kind === "read") return [{ kind: "read", path: located(action.path) }];
  return pathsIn(input).map((path) => ({ kind: "write", path: located(path), tool: name }));
}
