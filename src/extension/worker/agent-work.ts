import { callInRoots } from "../../agents/tools/multi-root";
import { STAGING_TOOLS } from "../../agents/tools/staging-tools";
import type { ToolResult } from "../../agents/tools/tool";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import { StagingSession } from "../../routes/staging/session";

/** The editor's chats all call the tools alike, so they share one session in each folder. */
const CHAT_AGENT = "vscode";

/** Calls that wait, for a chat in the editor or for another extension. An abort signal cannot cross the wire. */
export class AgentWork {
  private readonly sessions = new Map<Workspace, StagingSession>();
  private readonly waiting = new Map<string, AbortController>();

  callTool(
    callId: string,
    workspaces: readonly Workspace[],
    name: string,
    input: unknown,
  ): Promise<ToolResult> {
    const tool = STAGING_TOOLS.find((tool) => tool.name === name);
    if (!tool) throw new AnteroomError("invalid", `There is no tool ${name}.`);
    const sessions = workspaces.map((workspace) => this.sessionIn(workspace));
    return this.cancellable(callId, (signal) => callInRoots(sessions, tool, input, signal));
  }

  async cancellable<Result>(callId: string, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    this.waiting.set(callId, controller);
    try {
      return await work(controller.signal);
    } finally {
      this.waiting.delete(callId);
    }
  }

  cancel(callId: string): void {
    this.waiting.get(callId)?.abort();
  }

  cancelAll(): void {
    for (const controller of this.waiting.values()) controller.abort();
  }

  /** Leaves whatever was staged there waiting for review. */
  async leave(workspace: Workspace): Promise<void> {
    const session = this.sessions.get(workspace);
    this.sessions.delete(workspace);
    await session?.close();
  }

  private sessionIn(workspace: Workspace): StagingSession {
    const session = this.sessions.get(workspace) ?? new StagingSession(workspace, CHAT_AGENT);
    this.sessions.set(workspace, session);
    return session;
  }
}
