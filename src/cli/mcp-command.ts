import type { Command } from "commander";
import { RUN_VARIABLE } from "../isolate/launch";
import type { Session } from "./session";

export function addMcpCommand(program: Command, session: Session): void {
  program
    .command("mcp")
    .description("serve the staging tools to an agent, over MCP on standard input and output")
    .option("--agent <name>", "the agent, as reviews and the policy name it", "mcp")
    .action(async ({ agent }: { agent: string }) => {
      // Only this verb pays for starting the SDK.
      const { serveInsideRun, serveStagingTools } = await import("../agents/mcp/server");
      if (process.env[RUN_VARIABLE]) await serveInsideRun();
      else await serveStagingTools(await session.open(), agent);
    });
}
