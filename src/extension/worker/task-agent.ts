import { canResume } from "../../agents/start-run";
import type { Workspace } from "../../engine/workspace";
import { terminalRunning } from "./terminal-job";

/** How the agent of a review's task can be reached. */
export interface TaskAgent {
  isRunning: boolean;
  canResume: boolean;
  /** The process of the terminal that it runs in, if Anteroom started that. */
  terminalPid?: number;
}

export function agentOf({ tasks, store }: Workspace, id: string): TaskAgent {
  const { task } = tasks.transaction(id);
  return {
    isRunning: task.isRunning,
    canResume: canResume(task),
    terminalPid: terminalRunning(store, task),
  };
}
