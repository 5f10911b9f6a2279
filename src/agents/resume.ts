import type { Program, Resumed } from "./adapters/adapter";
import { ADAPTERS } from "./adapters/adapters";
import { Arguments } from "./adapters/arguments";
import type { AgentName } from "./names";
import { recognise } from "./reporters/recognise";

/**
 * The command that goes on with the conversation which `command` had: headless or interactive as that was,
 * with its options and without its prompt. With no `session`, it is the agent's latest conversation.
 * Undefined if `command` starts no agent that Anteroom knows.
 */
export function resumeCommand(
  command: readonly string[],
  { session, prompt }: { session?: string; prompt?: string },
): string[] | undefined {
  const found = parseCommand(command);
  return found && [...found.start, ...found.program.resume(found.args, session, prompt)];
}

/** The conversation that a command goes back to with the agent's own flag. A fork remembers as much, so it counts. */
export function resumedBy(
  command: readonly string[],
): { agent: AgentName; conversation: Resumed } | undefined {
  const found = parseCommand(command);
  const conversation = found?.program.resumed(found.args);
  return found && conversation && { agent: found.agent, conversation };
}

export function parseCommand(
  command: readonly string[],
): { agent: AgentName; start: string[]; program: Program; args: Arguments } | undefined {
  const found = recognise(command);
  const program = found && ADAPTERS[found.agent].program;
  return found && program && { ...found, program, args: Arguments.parse(found.args, program.grammar) };
}
