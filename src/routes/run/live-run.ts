import { isDeepStrictEqual } from "node:util";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import type { WorkspacePath } from "../../model/paths";
import { count } from "../../model/text";
import type { Sandbox } from "../../sandbox/sandbox";
import { EVERYTHING, type Scan, SHADOW_ONLY, type Shadow } from "../../shadow/shadow";
import type { Due } from "../../shadow/watcher";
import type { Capture } from "./capture";
import { Conversation } from "./conversation";
import { finishRun, recordSideEffects } from "./finish";
import type { Inbox, Report } from "./inbox";
import { effectOf } from "./ledger-entries";
import type { AgentEvent } from "./reporter";

const MOST_LISTED_UNHELD = 20;
const NEVER_REPORTED = "The agent's hooks never reported, so only its net changes are known";

/** Keeps a running agent, its transaction and the workspace in step, one pass at a time. */
export class LiveRun {
  private readonly conversation: Conversation;
  private readonly listedUnheld = new Set<string>();
  private newsCount = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly sandbox: Sandbox,
    private readonly shadow: Shadow,
    private readonly capture: Capture,
    private readonly inbox: Inbox | undefined,
    private readonly folder: WorkspacePath,
  ) {
    this.conversation = new Conversation(capture.id);
  }

  /** Returns whether the transaction may now need judging. */
  async pass(due: Due): Promise<boolean> {
    const { workspace, shadow, capture, conversation } = this;
    const reports = this.inbox?.read() ?? [];
    const prompts = reports.filter((report) => has(report, "prompt"));
    const isTurnEnded = reports.some((report) => has(report, "turn-end"));
    // A watcher only hints. Wherever it matters that nothing was missed, both trees are scanned whole.
    const isFull = due.isSweep || prompts.length > 0 || isTurnEnded;
    const scan = shadow.scan(isFull ? EVERYTHING : due);
    // Past a limit there is nothing to publish, unless the agent cleans up before it ends.
    const isScanned = scan.inShadow.length > 0 && !scan.refusal;

    return workspace.exclusively(async () => {
      const hasMoved = await this.sync(scan, reports);
      const before = capture.record();
      if (prompts.length > 0) shadow.noteNewTurn();

      const isChanged = isScanned && capture.isBehind();
      if (isTurnEnded ? !isScanned : isChanged) conversation.noteChange();
      if (due.isQuiet) conversation.noteQuiet();
      const updated = conversation.applyTo(before);
      if (isChanged) await capture.save(updated);
      else if (hasMoved || !isDeepStrictEqual(updated, before)) await capture.update(updated);
      if (conversation.isAtRest && (isChanged || isFull))
        await recordSideEffects(workspace, capture, shadow, false);

      for (const text of capture.takeNews()) this.inbox?.leave({ id: this.newsCount++, text, wakes: false });
      this.inbox?.acknowledge(reports);
      const after = capture.record();
      return after.state === "pending" && after.updatedAt !== before.updatedAt;
    });
  }

  /** Returns the transaction to show. */
  finish(agent: string, exitCode: number, wasSignalled: boolean): Promise<string> {
    const { workspace, shadow, capture, conversation } = this;
    // Where a write can escape, the workspace is looked at too.
    const scan = shadow.scan(this.sandbox.isEnforced ? SHADOW_ONLY : { ...EVERYTHING, isGitMoved: false });
    return workspace.exclusively(async () => {
      await this.sync(scan, this.inbox?.read() ?? []);
      if (this.inbox && !conversation.hasReported)
        capture.log([{ kind: "gap", origin: "anteroom", summary: NEVER_REPORTED }]);
      conversation.noteExit(exitCode, wasSignalled);
      const closing: NewEffect = { kind: "command", origin: "scan", summary: `${agent} ended`, exitCode };
      const record = conversation.applyTo(capture.record());
      return finishRun(workspace, shadow, capture, { record, closing, refusal: scan.refusal });
    });
  }

  /** Returns whether a tracked path has changed in the workspace. */
  private async sync(scan: Scan, reports: readonly Report[]): Promise<boolean> {
    const reported = reports.flatMap(({ events }): NewEffect[] => {
      if (typeof events === "string") return [{ kind: "gap", origin: "anteroom", summary: events }];
      for (const event of events) this.conversation.hear(event);
      return events.flatMap((event) => effectOf(event, this.shadow, this.folder) ?? []);
    });
    const { effects, moved } = await this.capture.sync(scan);
    this.capture.log([...reported, ...effects]);
    if (!this.sandbox.isEnforced) this.logUnheld([...moved.tracked, ...moved.ignored]);
    return moved.tracked.length > 0;
  }

  /** In a copy, nothing tells the user's own save from a write of the agent's that escaped. */
  private logUnheld(paths: readonly WorkspacePath[]): void {
    const fresh = paths.filter((path) => !this.listedUnheld.has(`${this.capture.id} ${path}`));
    for (const path of fresh) this.listedUnheld.add(`${this.capture.id} ${path}`);
    const entry = (what: string, path?: string): NewEffect => ({
      kind: "workspace",
      origin: "scan",
      summary: `${what} changed in the real workspace during the run`,
      path,
      mark: "not-held",
    });
    const more = fresh.length - MOST_LISTED_UNHELD;
    const listed = fresh.slice(0, MOST_LISTED_UNHELD).map((path) => entry(path, path));
    this.capture.log(more > 0 ? [...listed, entry(count(more, "more file"))] : listed);
  }
}

function has({ events }: Report, kind: AgentEvent["kind"]): boolean {
  return typeof events !== "string" && events.some((event) => event.kind === kind);
}
