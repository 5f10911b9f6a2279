import type { News, Task } from "../engine/task";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import { takeUp, toContinue, waitingInConversation } from "../routes/run/continuing";
import { guardedRun, type RunOptions, type RunResult } from "../routes/run/guarded-run";
import { requireCommand } from "../sandbox/launch";
import { reporterFor } from "./reporters/reporter-for";
import { resumeCommand, resumedBy } from "./resume";

export interface RunRequest extends Omit<RunOptions, "reporter" | "continued" | "prompted"> {
  /** The transaction or task to go on with, or true for the only one that waits. */
  continues?: string | true;
  resolves?: boolean;
  here?: boolean;
}

/** Runs a command under guard: as a new task, or as the next sitting of one that it names or resumes. */
export async function startRun(workspace: Workspace, request: RunRequest): Promise<RunResult> {
  const { command, continues, intent } = request;
  const run = (options: Partial<RunOptions> & Pick<RunOptions, "command">): Promise<RunResult> =>
    guardedRun(workspace, {
      ...request,
      ...options,
      reporter: reporterFor(options.command, workspace.host.installation),
    });
  const isResumed = continues !== undefined && command.length === 0;
  if (!isResumed) requireCommand(command);
  const stored = continues
    ? toContinue(workspace, continues === true ? undefined : continues)
    : resumedWork(workspace, command);
  if (!stored) return run({ command });
  // Before anything is changed for an agent that cannot start.
  if (isResumed) requireCommand(resumed(stored.task, undefined).command);

  using continued = await takeUp(workspace, stored.id, request);
  if (!isResumed) return await run({ command, continued });
  const news = continued.task.untold();
  const prompted = news.some(({ kind }) => kind === "request") ? news : [];
  return await run({ ...resumed(continued.task, promptFrom(prompted, intent)), continued, prompted });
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

function promptFrom(news: readonly News[], intent: string | undefined): string | undefined {
  return [...news.map(({ text }) => text), intent].filter(Boolean).join("\n\n") || undefined;
}
