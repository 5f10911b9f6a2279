import type { News } from "../../engine/ledger";
import type { Task } from "../../engine/task";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import { takeUp, toContinue, waitingInConversation } from "../../routes/run/continuing";
import { guardedRun, type RunOptions, type RunResult } from "../../routes/run/guarded-run";
import type { AgentEvent, Reporter } from "../../routes/run/reporter";
import { requireCommand } from "../../sandbox/launch";
import { steeringFor } from "../steering/run-steering";
import { parseCommand, resumeCommand, resumedBy, sandboxedAgentIn } from "./command";
import { requireOwnProcess, withoutDaemons } from "./daemons";
import { LastWords } from "./last-words";
import { reporterFor } from "./reporter";

const LONGEST_PROMPT_BYTES = 64 * 1024;
const SEE_FEEDBACK =
  "Make the changes that the reviewer asks for. They are also in the file that ANTEROOM_FEEDBACK names.";

interface RunRequest
  extends Omit<RunOptions, "surroundings" | "reporter" | "continued" | "prompted" | "stop"> {
  /** The transaction or task to go on with, or true for the only one that waits. */
  continues?: string | true;
  resolves?: boolean;
  here?: boolean;
}

/** Runs a command under guard: as a new task, or as the next sitting of one that it names or resumes. */
export async function startRun(workspace: Workspace, request: RunRequest): Promise<RunResult> {
  const { command, continues, intent } = request;
  const isResumed = continues !== undefined && command.length === 0;
  if (!isResumed) requireCommand(command);
  requireOwnProcess(command);
  const stored = continues
    ? toContinue(workspace, continues === true ? undefined : continues)
    : resumedWork(workspace, command);
  if (!stored) return runNewTask(workspace, request);
  // Before anything is changed for an agent that cannot start.
  if (isResumed) requireCommand(resumed(stored.task, undefined).command);

  using continued = await takeUp(workspace, stored.id, request);
  if (!isResumed) return await run(workspace, { ...request, continued });
  const news = continued.task.untold();
  const { prompt, prompted } = firstPrompt(news.some(({ kind }) => kind === "request") ? news : [], intent);
  return await run(workspace, { ...request, ...resumed(continued.task, prompt), continued, prompted });
}

async function run(workspace: Workspace, options: Omit<RunOptions, "surroundings">): Promise<RunResult> {
  const reporter = options.reporter ?? (await steeredReporter(workspace, options.command));
  const sandboxedAgent = sandboxedAgentIn(options.command, workspace.root);
  const lastWords = reporter ? undefined : LastWords.listenTo(options.stdio);
  const stdio = lastWords?.stdio ?? options.stdio;
  return guardedRun(workspace, {
    ...options,
    stdio,
    lastWords,
    reporter,
    sandboxedAgent,
    surroundings: withoutDaemons(),
  });
}

async function steeredReporter(
  workspace: Workspace,
  command: readonly string[],
): Promise<Reporter | undefined> {
  return reporterFor(command, workspace.host.installation, await steeringFor(workspace, command));
}

/**
 * The user may pick a conversation from the agent's own list, so that only its first reports say which. If
 * that one has work waiting, the agent is stopped before it does anything, and started again on that work.
 */
async function runNewTask(workspace: Workspace, request: RunRequest): Promise<RunResult> {
  const reporter = await steeredReporter(workspace, request.command);
  const found = parseCommand(request.command);
  if (!reporter || !found) return run(workspace, request);
  const stop = new AbortController();
  let picked: { session: string; prompt?: string } | undefined;
  let hasBegun = false;
  const isKept = (event: AgentEvent): boolean => {
    const { kind, session } = event;
    if (hasBegun || !session) return !picked;
    if (picked || waitingInConversation(workspace, reporter.agent, session)?.task.isRunning === false) {
      picked = { session, prompt: kind === "prompt" ? event.text : picked?.prompt };
      // A prompt that is on its way must not be lost.
      if (kind === "prompt" || found.program.opensIdle?.(found.args)) stop.abort();
    } else hasBegun = kind === "prompt";
    return !picked;
  };
  const parse: Reporter["parse"] = (...report) => reporter.parse(...report).filter(isKept);
  const result = await run(workspace, { ...request, reporter: { ...reporter, parse }, stop: stop.signal });
  const command = stop.signal.aborted && picked && resumeCommand(request.command, picked);
  return command ? startRun(workspace, { ...request, command }) : result;
}

/** An agent that goes back to a conversation with its own flag remembers its edits, so it must find them. */
function resumedWork(
  workspace: Workspace,
  command: readonly string[],
): { id: string; task: Task } | undefined {
  const { agent, conversation } = resumedBy(command) ?? {};
  if (!agent || !conversation || conversation === "picked") return undefined;
  return waitingInConversation(workspace, agent, conversation === "latest" ? undefined : conversation.id);
}

export function canResume({ session }: Task): boolean {
  return session !== undefined && resumeCommand(session.launch?.command ?? [session.agent], {}) !== undefined;
}

function resumed({ session, id }: Task, prompt: string | undefined): Pick<RunOptions, "command" | "folder"> {
  const { command: original, folder } = session?.launch ?? { command: [session?.agent ?? ""], folder: "" };
  const command = session && resumeCommand(original, { session: session.id, prompt });
  if (command) return { command, folder };
  throw new AnteroomError(
    "invalid",
    `Task ${id} has no conversation that Anteroom can resume. Name a command to run, after --.`,
  );
}

/** What a command line cannot carry is left to the agent's hooks. On Windows, a line break ends one. */
function firstPrompt(
  news: readonly News[],
  intent: string | undefined,
): { prompt: string | undefined; prompted: readonly News[] } {
  const prompt = [...news.map(({ text }) => text), intent].filter(Boolean).join("\n\n") || undefined;
  const fits =
    process.platform !== "win32" &&
    Buffer.byteLength(prompt ?? "") <= LONGEST_PROMPT_BYTES &&
    !prompt?.includes("\0");
  return fits || news.length === 0
    ? { prompt, prompted: news }
    : { prompt: intent ?? SEE_FEEDBACK, prompted: [] };
}
