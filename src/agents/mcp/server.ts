import { isAbsolute } from "node:path";
import { Transform } from "node:stream";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult, ServerNotification } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import { DEFAULT_SETTINGS } from "../../model/settings";
import { count } from "../../model/text";
import { StagingSession } from "../../routes/staging/session";
import { callInRoots } from "../tools/multi-root";
import { STAGING_INSTRUCTIONS, STAGING_TOOLS } from "../tools/staging-tools";
import type { ToolResult } from "../tools/tool";

const rootsSchema = z.object({ roots: z.array(z.object({ uri: z.string() })) });

const HEARTBEAT_MS = 5000;
const NOT_NEEDED =
  "Anteroom's staging tools are not needed here. This is a guarded run, which already holds every change for review: read and edit files with your usual tools.";

/** For a server that may have been started anywhere, such as in the home folder. */
interface Unplaced {
  open(folder: string): Promise<Workspace>;
  /** For a client that names no roots. */
  folder: string;
}

/** Serves the staging tools on standard input and output, until the client leaves. */
export async function serveStagingTools(place: Workspace | Unplaced, agent: string): Promise<void> {
  const start = "root" in place ? place.root : "the top of the project";
  const server = serverWith(`${STAGING_INSTRUCTIONS} Relative paths start from ${start}.`);
  const sessions = new Map<string, StagingSession>();
  const sessionIn = (workspace: Workspace): StagingSession => {
    const session = sessions.get(workspace.root) ?? new StagingSession(workspace, agent);
    sessions.set(workspace.root, session);
    return session;
  };
  const locate = async (): Promise<StagingSession[]> => {
    const workspaces = "root" in place ? [place] : await workspacesOf(server, place);
    updateOffers(workspaces);
    return [...new Set(workspaces.map(sessionIn))];
  };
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
        return resultOf(await callInRoots(await locate(), tool, input, signal));
      },
    );
    return { tool, registered };
  });
  function updateOffers(workspaces: readonly Workspace[]): void {
    const settings = workspaces[0]?.store.settings.read() ?? DEFAULT_SETTINGS;
    for (const { tool, registered } of offers) {
      const enabled = tool.isOffered?.(settings) ?? true;
      if (enabled !== registered.enabled) registered.update({ enabled });
    }
  }
  updateOffers("root" in place ? [place] : []);
  // The first call meets the same failure, and tells the agent.
  server.server.oninitialized = (): void => void locate().catch(() => undefined);
  await serve(server).finally(() => Promise.all([...sessions.values()].map((session) => session.close())));
}

/** Asked at each call, as a window's folders can change. */
async function workspacesOf({ server }: McpServer, { open, folder }: Unplaced): Promise<Workspace[]> {
  const { roots } = server.getClientCapabilities()?.roots
    ? await server.request({ method: "roots/list" }, rootsSchema)
    : { roots: [] };
  // Some clients give a path where the protocol asks for a URI.
  const folders = roots
    .map(({ uri }) => (uri.startsWith("file:") ? fileURLToPath(uri) : uri))
    .filter(isAbsolute);
  return Promise.all((folders.length > 0 ? folders : [folder]).map(open));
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
