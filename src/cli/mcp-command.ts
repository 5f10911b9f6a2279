import { type Command, Option } from "commander";
import type { Session } from "./session";

export function addMcpCommand(program: Command, { output }: Session): void {
  program
    .command("mcp")
    .description("serve the staging tools to an agent, over MCP on standard input and output")
    .option("--agent <name>", "the agent, as reviews and the policy name it", "mcp")
    // For an editor's configuration, which knows the window's folder but cannot start the server in it.
    .addOption(new Option("--from <dir>").hideHelp())
    .action(({ agent, from }: { agent: string; from?: string }) => {
      if (from !== undefined) process.chdir(from);
      // The SDK is as large as all the rest, so only this verb loads it.
      const { serveMcp }: typeof import("./serve-mcp") = require("./mcp.js");
      return serveMcp(program.opts<{ C?: string }>().C, agent, output.isJson);
    });
}
