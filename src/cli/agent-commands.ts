import { Argument, type Command, Option } from "commander";
import { structuredPatch } from "diff";
import type { ConfigChange } from "../agents/connect/config-changes";
import { applyPlan, type ConnectionPlan, planConnection, planDisconnection } from "../agents/connect/connect";
import { AGENT_NAMES, type AgentName } from "../agents/names";
import { AnteroomError } from "../model/errors";
import { printable } from "../model/text";
import { runHook } from "./hook";
import { planJson } from "./json";
import { secondsParser } from "./options";
import type { Colors, Output } from "./output";
import type { Session } from "./session";

/** The verbs that link an agent to Anteroom. */
export function addAgentCommands(program: Command, session: Session): void {
  const { output } = session;
  const agentArgument = (): Argument => new Argument("<agent>").choices(AGENT_NAMES);
  const show = ({ changes }: ConnectionPlan): void =>
    output.aside((colors) => changes.flatMap((change) => renderChange(change, colors)));

  program
    .command("connect")
    .description("give an agent its way into this workspace, showing any change to its configuration first")
    .addArgument(agentArgument())
    .option("--hooks", "hold each edit of the agent as it is usually started")
    .option("--yes", "do not ask")
    .action(async (agent: AgentName, { hooks, yes }: { hooks?: true; yes?: true }) => {
      const workspace = await session.openAsUser();
      const plan = planConnection(workspace, agent, { hooks });
      show(plan);
      if (plan.changes.length > 0 && !yes) await confirm(output);
      await applyPlan(workspace, plan);
      output.result(planJson(plan), () => [`Connected ${agent} to ${printable(workspace.root)}.`, plan.next]);
    });

  program
    .command("disconnect")
    .description("undo connect")
    .addArgument(agentArgument())
    .action(async (agent: AgentName) => {
      const workspace = await session.openAsUser();
      const plan = planDisconnection(workspace, agent);
      show(plan);
      await applyPlan(workspace, plan);
      output.result(planJson(plan), () => [`Disconnected ${agent}.`, plan.next]);
    });

  program
    .command("hook")
    .description("answer an agent's hook, whose payload is on standard input")
    .addArgument(agentArgument())
    .argument("<event>", "the agent's own name for it")
    .option(
      "--wait <seconds>",
      "deny an edit that nobody has decided by then (default: within the agent's usual time-out)",
      secondsParser(),
    )
    .action((agent: AgentName, event: string, { wait }: { wait?: number }) => runHook(agent, event, wait));
}

function renderChange({ file, before, after }: ConfigChange, { bold, dim, green, red }: Colors): string[] {
  const { hunks } = structuredPatch("", "", before ?? "", after ?? "", "", "", { context: 0 });
  const lines = hunks.flatMap(({ newStart, lines }) => [
    dim(`at line ${newStart}`),
    ...lines
      .filter((line) => !line.startsWith("\\"))
      .map((line) => (line.startsWith("+") ? green : red)(printable(line.trimEnd()))),
  ]);
  return [
    bold(`${before === null ? "Create" : after === null ? "Remove" : "Change"} ${printable(file)}`),
    ...lines,
    "",
  ];
}

async function confirm(output: Output): Promise<void> {
  if (!process.stdin.isTTY)
    throw new AnteroomError("invalid", "Nothing was changed, as there is no terminal to ask in. Add --yes.");
  if (!(await output.confirm("Make this change?"))) throw new AnteroomError("failed", "Nothing was changed.");
}

export function addMcpCommand(program: Command, { output }: Session): void {
  program
    .command("mcp")
    .description("serve the staging tools to an agent, over MCP on standard input and output")
    .option("--agent <name>", "the agent, as reviews and the policy name it", "mcp")
    // For an editor's configuration, which cannot start the server in the window's folder and may not know it.
    .addOption(new Option("--from <dir>").hideHelp())
    .action(({ agent, from }: { agent: string; from?: string }) => {
      // The SDK is as large as all the rest, so only this verb loads it.
      const { serveMcp }: typeof import("./serve-mcp") = require("./mcp.js");
      return serveMcp(program.opts<{ C?: string }>().C, from, agent, output.isJson);
    });
}
