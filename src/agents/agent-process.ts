// What a hook can tell of the agent that runs it. Every tool call loads this, so it imports no schemas.
import { readdirSync, readFileSync } from "node:fs";

const CHECK_MS = 1000;

/** opencode has no such variable of its own, so its plugin sets this one. */
export const OPENCODE_COMMAND = "ANTEROOM_OPENCODE_COMMAND";

/** Each agent sets one of these for the commands that it runs, and not for its hooks. */
export const COMMAND_VARIABLES = [
  "CLAUDE_CODE_EXECPATH",
  "CODEX_THREAD_ID",
  "GEMINI_CLI",
  "COPILOT_AGENT_SESSION_ID",
  OPENCODE_COMMAND,
];

/** Then its prompts are another agent's words, and its turns are part of that agent's turn. */
export function isStartedByAnAgent(): boolean {
  return COMMAND_VARIABLES.some((name) => process.env[name]);
}

/**
 * Whether the agent still has a command running: a child of its own that leads a session, as its MCP servers
 * do not. A daemon that a command left behind is no longer its child. Only Linux can say.
 */
export function isCommandRunning(): boolean {
  if (process.platform !== "linux") return false;
  const ownLine = new Set([process.pid]);
  for (const pid of ownLine) ownLine.add(statusOf(pid).parent);
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && !ownLine.has(pid))
    .some((pid) => {
      const { parent, session } = statusOf(pid);
      if (session !== pid || !ownLine.has(parent) || !isInThisRun(parent)) return false;
      const environment = `\0${procFile(pid, "environ")}`;
      return COMMAND_VARIABLES.some((name) => environment.includes(`\0${name}=`));
    });
}

/** The arguments of the agent that runs this hook, past any shell. Only Linux can say. */
export function agentArguments(pid = process.ppid): string[] | undefined {
  if (process.platform !== "linux") return undefined;
  const [program = "", ...args] = procFile(pid, "cmdline").split("\0");
  return /(^|\/)(ba|da|z)?sh$/.test(program) ? agentArguments(statusOf(pid).parent) : args;
}

/**
 * A shell stands between the agent and this process, and outlives it. But the agent reads this process's
 * streams, so a write fails once it has gone. Agents make nothing of spaces on a stream that says no more.
 */
export function whenAgentIsGone(unused: NodeJS.WriteStream, onGone: () => void): void {
  const parent = process.ppid;
  unused.on("error", onGone);
  setInterval(() => {
    if (process.ppid !== parent) onGone();
    else if (!unused.isTTY) unused.write(" ");
  }, CHECK_MS);
}

/** The sandbox's first process adopts the orphans, and what is above the run is not the agent. */
function isInThisRun(pid: number): boolean {
  return pid > 1 && procFile(pid, "environ").includes(`ANTEROOM_RUN=${process.env.ANTEROOM_RUN}\0`);
}

function statusOf(pid: number): { parent: number; session: number } {
  // The program's name comes first, in brackets, and may have anything in it.
  const [, parent = 0, , session = 0] = procFile(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
  return { parent, session };
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    // It has just ended, or is another user's.
    return "";
  }
}
