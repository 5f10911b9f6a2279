import * as z from "zod";
import { AnteroomError } from "../../model/errors";
import { pathsIn, soundsLikeEdit } from "../hook/glance";
import type { AgentName } from "../names";
import type { Action, Adapter, ToolUse } from "./adapter";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { opencode } from "./opencode";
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
export function actionOf({ tools, otherTools }: Adapter, { name, input }: ToolUse): Action | undefined {
  const schema = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!schema) {
    const isEdit = !otherTools.test(name) && soundsLikeEdit(name) && pathsIn(input).length > 0;
    return isEdit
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
