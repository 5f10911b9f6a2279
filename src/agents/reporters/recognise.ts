import { parse } from "node:path";
import { ADAPTERS } from "../adapters/adapters";
import { AGENT_NAMES, type AgentName } from "../names";

const RUNNERS = ["npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "bun", "node", "env"];
/** What may stand between a runner and its program: options, variables and verbs. */
const RUNNER_WORD = /^(-.*|\w+=.*|exec|x|dlx)$/;

interface Recognised {
  agent: AgentName;
  /** The words that start the agent. */
  start: string[];
  args: string[];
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
