import { resolve } from "node:path";
import { shorten } from "../../model/text";
import type { RunInHand } from "../../routes/run/reporter";
import { ADAPTERS, actionOf } from "../adapters/adapters";
import { isShell, kindOf } from "../adapters/tool-kinds";
import { basicsOf } from "../hook/payload";
import { LONGEST_SUMMARY } from "../hook/unheld-effects";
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
  const [dialect, action] = [kindOf(agent, use.name, use.input), actionOf(agent, use)];
  if (!isShell(dialect) || action?.kind !== "shell") return undefined;
  const { command, folder = "" } = action;
  const cwd = resolve(shadow.agentRoot, basicsOf(agent, payload).cwd ?? "", folder);
  const guard = { root: shadow.root, agentRoot: shadow.agentRoot, isEnforced: stored.joined.route.enforced };
  const call = { agent, isHeadless, command, dialect, cwd, request: null, shadow: guard };
  const { question, refusal } = await seekPermission(stored.workspace, call, signal);
  if (refusal === undefined) return question;
  const summary = shorten(`Denied ${command}: ${refusal}`, LONGEST_SUMMARY);
  stored.log([{ kind: "refusal", origin: "anteroom", summary, mark: "refused" }]);
  return adapter.deny(`Anteroom: ${refusal}`);
}
