import { Transform } from "node:stream";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult, ServerNotification } from "@modelcontextprotocol/sdk/types.js";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import { count } from "../../model/text";
import { StagingSession } from "../../routes/staging/session";
import { STAGING_INSTRUCTIONS, STAGING_TOOLS } from "../tools/staging-tools";
import type { ToolResult } from "../tools/tool";

const HEARTBEAT_MS = 5000;
const NOT_NEEDED =
  "Anteroom's staging tools are not needed here. This is a guarded run, which already holds every change for review: read and edit files with your usual tools.";

/** Serves the staging tools on standard input and output, until the client leaves. */
export async function serveStagingTools(workspace: Workspace, agent: string): Promise<void> {
  const session = new StagingSession(workspace, agent);
  const server = serverWith(`${STAGING_INSTRUCTIONS} Relative paths start from ${workspace.root}.`);
  const offers = STAGING_TOOLS.map((tool) => {
    const { name, title, description, input: inputSchema, readOnly } = tool;
    // Nothing is destroyed by staging, and only a question to Jev leaves the machine.
    const annotations = {
      readOnlyHint: readOnly,
      destructiveHint: false,
      openWorldHint: "isOffered" in tool,
    };
    const config = { title, description, inputSchema, annotations };
    const registered = server.registerTool(
      name,
      config,
      async (input, { signal, _meta, sendNotification }) => {
        using _heartbeat = heartbeat(_meta?.progressToken, sendNotification);
        updateOffers();
        return resultOf(await tool.call(session, input, signal));
      },
    );
    return { tool, registered };
  });
  function updateOffers(): void {
    const settings = workspace.store.settings.read();
    for (const { tool, registered } of offers) {
      const enabled = tool.isOffered?.(settings) ?? true;
      if (enabled !== registered.enabled) registered.update({ enabled });
    }
  }
  updateOffers();
  await serve(server).finally(() => session.close());
}

/** The tools keep their names, as an agent may have been told to use them. Each says why it need not. */
export async function serveInsideRun(): Promise<void> {
  const server = serverWith(NOT_NEEDED);
  for (const { name, title } of STAGING_TOOLS.filter((tool) => !tool.isOffered)) {
    const config = { title, description: NOT_NEEDED, annotations: { readOnlyHint: true } };
    server.registerTool(name, config, () =>
      resultOf({ text: `Nothing was done. ${NOT_NEEDED}`, isError: true }),
    );
  }
  await serve(server);
}

function serverWith(instructions: string): McpServer {
  return new McpServer({ name: "anteroom", version: ANTEROOM_VERSION }, { instructions });
}

async function serve(server: McpServer): Promise<void> {
  // Escaping can make a patch several times longer in JSON.
  const maxBufferSize = 2 * LIMITS.patchBytes;
  const input = process.stdin.pipe(wholeLines(maxBufferSize));
  const ended = new Promise<void>((resolve, reject) => {
    input.once("error", reject);
    server.server.onclose = resolve;
    input.once("end", resolve);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve());
  });
  await server.connect(new StdioServerTransport(input, process.stdout, { maxBufferSize }));
  try {
    await ended;
  } finally {
    // Cancels the calls that are still waiting.
    await server.close();
    process.stdin.destroy();
  }
}

/** The transport copies all that it has at each chunk, which for one long line takes quadratic time. */
function wholeLines(mostBytes: number): Transform {
  const waiting: Buffer[] = [];
  let size = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      waiting.push(chunk);
      size += chunk.length;
      if (size > mostBytes)
        done(new AnteroomError("invalid", `A message is over the limit of ${count(mostBytes, "byte")}.`));
      else if (!chunk.includes("\n")) done();
      else {
        size = 0;
        done(null, Buffer.concat(waiting.splice(0)));
      }
    },
  });
}

function resultOf({ text, isError }: ToolResult): CallToolResult {
  return { content: [{ type: "text", text }], isError };
}

/** Some clients wait for as long as a call reports progress. */
function heartbeat(
  progressToken: string | number | undefined,
  send: (notification: ServerNotification) => Promise<void>,
): Disposable | undefined {
  if (progressToken === undefined) return undefined;
  let progress = 0;
  const timer = setInterval(() => {
    progress += 1;
    // A client that has gone is noticed by the transport.
    send({ method: "notifications/progress", params: { progressToken, progress } }).catch(() => undefined);
  }, HEARTBEAT_MS);
  return { [Symbol.dispose]: (): void => clearInterval(timer) };
}
