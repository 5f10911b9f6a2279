import { parse, resolve } from "node:path";
import which from "which";
import { disk } from "../../disk/disk";
import type { Program, Resumed } from "../adapters/adapter";
import { ADAPTERS } from "../adapters/adapters";
import { Arguments } from "../adapters/arguments";
import { AGENT_NAMES, type AgentName } from "../names";

const RUNNERS = ["npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "bun", "node", "env"];
/** What may stand between a runner and its program: options, variables and verbs. */
const RUNNER_WORD = /^(-.*|\w+=.*|exec|x|dlx)$/;
const WRAPPER_BYTES = 16 * 1024;

interface Recognised {
  agent: AgentName;
  /** The words that start the agent. */
  start: string[];
  args: string[];
}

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

/**
 * The name of the agent that a command starts, if that has a sandbox of its own. A shell's line may start one too,
 * and so may a script that wraps it.
 */
export function sandboxedAgentIn(command: readonly string[], workspace: string): string | undefined {
  const among = (texts: readonly string[]): ReturnType<typeof parseCommand> => {
    const words = texts.flatMap((text) => text.split(/[\s;&|()]+/));
    const start = words.findIndex((word) => AGENT_NAMES.some((agent) => isProgramOf(agent, word)));
    return start < 0 ? undefined : parseCommand(words.slice(start));
  };
  const found =
    parseCommand(command) ??
    among(command) ??
    among([shellScript(command[0] ?? "", workspace), ...command.slice(1)]);
  return found?.program.isSandboxed?.(found.args, workspace) ? ADAPTERS[found.agent].title : undefined;
}

/** Without its comments. Empty for any other program. */
function shellScript(program: string, workspace: string): string {
  try {
    const [start] = disk.chunks(
      which.sync(program, { nothrow: true }) ?? resolve(workspace, program),
      0,
      WRAPPER_BYTES,
    );
    const text = start?.toString() ?? "";
    return /^#!.*sh\b/.test(text) ? text.replace(/(^|\s)#.*/g, "") : "";
  } catch {
    // Starting it will say what is wrong.
    return "";
  }
}

export function parseCommand(
  command: readonly string[],
): { agent: AgentName; start: string[]; program: Program; args: Arguments } | undefined {
  const found = recognise(command);
  const program = found && ADAPTERS[found.agent].program;
  return found && program && { ...found, program, args: Arguments.parse(found.args, program.grammar) };
}

/** Finds the agent that a command starts, directly or through `npx` and its like. */
export function recognise(command: readonly string[]): Recognised | undefined {
  let runner: string | undefined;
  for (const [index, word] of command.entries()) {
    const isOptionValue = /^(-p|--package)$/.test(command[index - 1] ?? "");
    if (runner && (isOptionValue || RUNNER_WORD.test(word))) continue;
    const name = parse(word).name.toLowerCase();
    const agent = AGENT_NAMES.find((agent) => isProgramOf(agent, word));
    if (agent) {
      const [start, args] = [command.slice(0, index + 1), command.slice(index + 1)];
      // npm takes options for its own until it has seen "--".
      if (runner !== "npm" || start.includes("--")) return { agent, start, args };
      return args[0] === "--" || args.length === 0
        ? { agent, start: [...start, "--"], args: args.slice(1) }
        : undefined;
    }
    if (!RUNNERS.includes(name)) return undefined;
    runner = name;
  }
  return undefined;
}

function isProgramOf(agent: AgentName, word: string): boolean {
  const { program } = ADAPTERS[agent];
  if (!program) return false;
  const path = word
    .replaceAll("\\", "/")
    .replace(/(?<=[^/])@[^/]*$/, "")
    .toLowerCase();
  return (
    path === program.package ||
    path.replace(/^(?!@).*\//, "").replace(/\.(exe|cmd|ps1|bat)$/, "") === program.binary ||
    path.includes(`/node_modules/${program.package}/`) ||
    path.endsWith(`/${program.package.replace(/^.*\//, "")}/cli.js`)
  );
}
