import { isDeepStrictEqual } from "node:util";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import type { WorkspacePath } from "../../model/paths";
import { count } from "../../model/text";
import { WHOLE_TREE } from "../../shadow/scanner";
import { type Shadow, scanShadow } from "../../shadow/shadow";
import { SideEffects } from "../../shadow/side-effects";
import { rebaseStaleWrites } from "../../shadow/stale-writes";
import type { Due } from "../../shadow/wakeups";
import { effectOf } from "./agent-effects";
import type { Capture } from "./capture";
import { Conversation } from "./conversation";
import { finishRun, recordSideEffects } from "./finish";
import type { Inbox, Report } from "./inbox";
import type { AgentEvent } from "./reporter";

const MOST_LISTED_UNHELD = 20;
const NEVER_REPORTED = "The agent's hooks never reported, so only its net changes are known";

/** Keeps a running agent, its transaction and the workspace in step, one pass at a time. */
export class LiveRun {
  private readonly sideEffects: SideEffects;
  private readonly conversation: Conversation;
  private readonly listedUnheld = new Set<string>();
  private newsCount = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly shadow: Shadow,
    private readonly capture: Capture,
    private readonly inbox: Inbox | undefined,
    private readonly folder: WorkspacePath,
  ) {
    this.sideEffects = new SideEffects(shadow);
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
    if (isFull) shadow.rules.forget();
    shadow.tracked.scanWorkspace(isFull ? WHOLE_TREE : due.inWorkspace);
    // Past a limit there is nothing to publish, unless the agent cleans up before it ends.
    const isScanned =
      (isFull || due.inShadow.length > 0) && !scanShadow(shadow, isFull ? WHOLE_TREE : due.inShadow);

    return workspace.exclusively(async () => {
      await capture.followReviewer();
      const before = capture.record();
      this.hear(reports);
      capture.log(rebaseStaleWrites(shadow));
      const hasMoved = this.followWorkspace(isFull ? undefined : due.inWorkspace);
      if (isFull || due.isGitMoved) shadow.followGit();
      // A new turn starts from the files as they are now.
      if (prompts.length > 0) shadow.tracked.replaced.clear();

      const isChanged = isScanned && capture.isBehind();
      if (isTurnEnded ? !isScanned : isChanged) conversation.noteChange();
      if (due.isQuiet) conversation.noteQuiet();
      const updated = conversation.applyTo(before);
      if (isChanged) await capture.save(updated);
      else if (hasMoved || !isDeepStrictEqual(updated, before)) await capture.update(updated);
      if (conversation.isAtRest && (isChanged || isFull))
        await recordSideEffects(workspace, capture, this.sideEffects, false);
      shadow.save();

      for (const text of capture.takeNews()) this.inbox?.leave({ id: this.newsCount++, text, wakes: false });
      this.inbox?.acknowledge(reports);
      const after = capture.record();
      return after.state === "pending" && after.updatedAt !== before.updatedAt;
    });
  }

  /** Returns the transaction to show. */
  finish(agent: string, exitCode: number, wasSignalled: boolean): Promise<string> {
    const { workspace, shadow, capture, conversation } = this;
    const mayHaveEscaped = shadow.isolation === "copy";
    if (mayHaveEscaped) shadow.tracked.scanWorkspace(WHOLE_TREE);
    const refusal = scanShadow(shadow);
    return workspace.exclusively(async () => {
      await capture.followReviewer();
      this.hear(this.inbox?.read() ?? []);
      capture.log(rebaseStaleWrites(shadow));
      if (mayHaveEscaped) this.followWorkspace();
      if (this.inbox && !conversation.hasReported)
        capture.log([{ kind: "gap", origin: "anteroom", summary: NEVER_REPORTED }]);
      conversation.noteExit(exitCode, wasSignalled);
      const closing: NewEffect = { kind: "command", origin: "scan", summary: `${agent} ended`, exitCode };
      const record = conversation.applyTo(capture.record());
      return finishRun(workspace, shadow, capture, this.sideEffects, { record, closing, refusal });
    });
  }

  private hear(reports: readonly Report[]): void {
    const effects = reports.flatMap(({ events }): NewEffect[] => {
      if (typeof events === "string") return [{ kind: "gap", origin: "anteroom", summary: events }];
      for (const event of events) this.conversation.hear(event);
      return events.flatMap((event) => effectOf(event, this.shadow, this.folder) ?? []);
    });
    // Having read a file again, the agent knows of the user's saves.
    for (const { kind, path } of effects)
      if (kind === "read" && path) this.shadow.tracked.replaced.delete(path);
    this.capture.log(effects);
  }

  /** Returns whether a tracked path has changed in the workspace. */
  private followWorkspace(hinted?: readonly WorkspacePath[]): boolean {
    const moved = this.shadow.followTracked();
    const ignored = this.shadow.ignored.follow(hinted);
    if (this.shadow.isolation === "copy") this.logUnheld([...moved, ...ignored]);
    return moved.length > 0;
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
