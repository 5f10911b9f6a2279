import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { expect, onTestFinished } from "vitest";
import { STAGING_TOOLS } from "../../src/agents/tools/staging-tools";
import type { ToolResult } from "../../src/agents/tools/tool";
import type { JevAccess } from "../../src/evidence/jev/client";
import { StagingSession } from "../../src/routes/staging/session";
import { CLI, type Project } from "../support/project";

/** Tools are named without their `anteroom_`. */
function callers(call: (tool: string, input: object) => Promise<ToolResult>) {
  const expecting =
    (isError: boolean) =>
    async (tool: string, input: object = {}) => {
      const result = await call(tool, input);
      expect(result.isError, result.text).toBe(isError);
      return result.text;
    };
  return { ok: expecting(false), refused: expecting(true) };
}

/** The SDK's client, talking to the built `anteroom mcp`. */
export async function overMcp(project: Project, env: object = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", "--agent", "tester"],
    cwd: project.root,
    env: { ...project.env, ...env },
  });
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(tool: string, input: object, options?: RequestOptions) {
    const request = { name: `anteroom_${tool}`, arguments: { ...input } };
    const { content, isError } = await client.callTool(request, undefined, options);
    return { text: (content as { text: string }[])[0].text, isError: isError === true };
  }
  return { client, transport, call, ...callers(call) };
}

/** The same tools, called in this process as the editor's worker does. */
export function inProcess(project: Project, jevAccess?: JevAccess) {
  const workspace = project.workspace(jevAccess);
  const session = new StagingSession(workspace, "tester");
  onTestFinished(() => session.close());
  function call(name: string, input: object, signal?: AbortSignal) {
    const tool = STAGING_TOOLS.find((tool) => tool.name === `anteroom_${name}`);
    if (!tool) throw new Error(`There is no tool ${name}.`);
    return tool.call(session, input, signal);
  }
  return {
    workspace,
    session,
    call,
    ...callers(call),
    seen: () => ({ id: session.transaction()?.id ?? "" }),
  };
}
