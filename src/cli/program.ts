import { Command } from "commander";
import { addAgentCommands, addMcpCommand } from "./agent-commands";
import { addCheckCommand } from "./check-command";
import { addCommitCommand } from "./commit-command";
import { addCompletionCommands } from "./completion";
import { addConfigCommands } from "./config-commands";
import { addDecideCommands } from "./decide-commands";
import { addHoldCommands } from "./hold-commands";
import { addListCommands } from "./list-commands";
import type { Output } from "./output";
import { addRequestChangesCommand } from "./request-changes-command";
import { addResolveCommand } from "./resolve-command";
import { Session } from "./session";
import { addShowCommands } from "./show-commands";
import { addStatusCommands } from "./status-commands";
import { addSteerCommand } from "./steer-command";
import { addTryCommand } from "./try-command";

const HELP_FOOTER = `
An ID may be any unique prefix, or "last" for the newest. Where one transaction waits, it may be left out.
ANTEROOM_HOME names the state folder.
Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 conflict, 4 denied. run and try pass on their command's.`;

/** Every verb and option of the command line. */
export function createProgram(output: Output, args: readonly string[]): Command {
  const program = new Command("anteroom")
    .description("Holds a coding agent's edits outside your workspace until you commit them.")
    .version(ANTEROOM_VERSION)
    .option("-C <dir>", "the workspace (default: the top of the repository that you are in)")
    .option("--json", "print one JSON value, and nothing else, on standard output")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (): void => undefined })
    .addHelpText("after", HELP_FOOTER)
    .exitOverride();
  const session = new Session(output, () => program.opts<{ C?: string }>().C, args);
  for (const add of [
    addHoldCommands,
    addMcpCommand,
    addListCommands,
    addShowCommands,
    addStatusCommands,
    addCommitCommand,
    addCheckCommand,
    addDecideCommands,
    addResolveCommand,
    addTryCommand,
    addRequestChangesCommand,
    addAgentCommands,
    addSteerCommand,
    addConfigCommands,
    addCompletionCommands,
  ])
    add(program, session);
  return program;
}
