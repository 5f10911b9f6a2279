import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { pathWithin, realPathSoFar } from "../../disk/files";
import { refusalEffect } from "../../model/effect";
import type { RunInHand } from "../../routes/run/reporter";
import { ADAPTERS, actionOf } from "../adapters/adapters";
import { isShell, kindOf } from "../adapters/tool-kinds";
import { basicsOf, pathsIn } from "../hook/payload";
import type { AgentName } from "../names";
import { seekPermission } from "../shell/permission";

/** The answer to a hook that comes before a tool in a guarded run. Only what the shadow cannot hold gets one. */
export async function answerBeforeTool(
  { agent, isHeadless }: { agent: AgentName; isHeadless: boolean },
  payload: unknown,
  { stored, shadow }: RunInHand,
  signal: AbortSignal,
): Promise<object | undefined> {
  const adapter = ADAPTERS[agent];
  const use = adapter.toolUse(payload);
  const dialect = kindOf(agent, use.name, use.input);
  const start = resolve(shadow.agentRoot, basicsOf(agent, payload).cwd ?? "");
  const refuse = (what: string, refusal: string): object => {
    stored.log([refusalEffect(`Denied ${what}: ${refusal}`)]);
    return adapter.deny(`Anteroom: ${refusal}`);
  };
  if (dialect === "edit") {
    const stray = strayEdit(pathsIn(use.input), start, stored.workspace.root, shadow.agentRoot);
    return stray === undefined ? undefined : refuse(use.name, stray);
  }

  const action = actionOf(agent, use);
  if (!isShell(dialect) || action?.kind !== "shell") return undefined;
  const { command, folder = "" } = action;
  const cwd = resolve(start, folder);
  const call = { agent, isHeadless, command, dialect, cwd, request: null, shadow };
  const { question, refusal } = await seekPermission(stored.workspace, call, signal);
  return refusal === undefined ? question : refuse(command, refusal);
}

/** Where the agent works in a copy: what to tell it, if one of these paths is in the real workspace. */
function strayEdit(paths: readonly string[], start: string, root: string, copy: string): string | undefined {
  if (copy === root) return undefined;
  const real = paths.map((path) => realPathSoFar(resolve(start, path.replace(/^~(?=[/\\])/, homedir()))));
  const inner = real.map((path) => pathWithin(root, path)).find((path) => path !== undefined);
  if (inner === undefined) return undefined;
  return `${join(root, inner)} is in the real workspace, where an edit cannot be held for review. You work in a copy of it. Edit ${join(copy, inner)} instead.`;
}
