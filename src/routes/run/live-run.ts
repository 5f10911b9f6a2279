import { isDeepStrictEqual } from "node:util";
import { followBranch } from "../../engine/branches";
import type { Locked, Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import type { TaskEvent } from "../../model/events";
import type { WorkspacePath } from "../../model/paths";
import type { Revision } from "../../model/transaction";
import type { Sandbox } from "../../sandbox/sandbox";
import { EVERYTHING, type Scan, SHADOW_ONLY, type Shadow } from "../../shadow/shadow";
import type { Due } from "../../shadow/watcher";
import type { Capture } from "./capture";
import { Escapes } from "./escapes";
import type { Inbox, Report } from "./inbox";
import { effectOf } from "./ledger-entries";
import type { Messenger } from "./messenger";
import type { AgentEvent } from "./reporter";
import { TurnTracker } from "./turn-tracker";

const NEVER_REPORTED = "The agent's hooks never reported, so only its net changes are known";

/** Keeps a running agent, its transaction and the workspace in step, one pass at a time. */
export class LiveRun {
  private readonly turns: TurnTracker;
  private readonly startedFrom: Revision;
  private readonly escapes: Escapes;

  constructor(
    private readonly workspace: Workspace,
    sandbox: Sandbox,
    private readonly shadow: Shadow,
    private readonly capture: Capture,
    private readonly inbox: Inbox | undefined,
    private readonly messenger: Messenger,
    private readonly folder: WorkspacePath,
  ) {
    this.turns = new TurnTracker(capture.stored.id);
    this.escapes = new Escapes(workspace, sandbox);
    this.startedFrom = capture.stored.authored;
  }

  /** Returns the transaction in hand if it has changed, and so may need checking. */
  async pass(due: Due): Promise<string | undefined> {
    const { workspace, shadow, capture, turns, inbox } = this;
    const reports = ofOneTurn(inbox?.read() ?? []);
    await inbox?.steerBy(reports);
    const isPrompted = reports.some((report) => has(report, "prompt"));
    const isTurnEnded = reports.some((report) => has(report, "turn-end"));
    // A watcher only hints. Wherever it matters that nothing was missed, both trees are scanned whole.
    const isFull = due.isSweep || isPrompted || isTurnEnded || reports.some((report) => has(report, "pause"));
    const scan = shadow.scan(isFull ? EVERYTHING : due);
    // Past a limit there is nothing to publish, unless the agent cleans up before it ends.
    const isScanned = scan.inShadow.length > 0 && !scan.refusal;

    return workspace.write(async (locked) => {
      const hasMoved = await this.sync(locked, scan, reports);
      const { stored } = capture;
      if (isPrompted) shadow.noteNewTurn();
      if (isTurnEnded) await this.escapes.record(locked, stored);

      const isChanged = isScanned && capture.isBehind();
      if (isTurnEnded ? !isScanned : isChanged) turns.noteChange();
      if (due.isQuiet) turns.noteQuiet();
      if (turns.isAtRest && (isChanged || isFull))
        await capture.saveLeftOut(locked, shadow.snapshot(), turns.progress, false);
      const progressed = {
        type: "progressed",
        transaction: stored.id,
        to: turns.progress,
        reply: turns.reply,
      } as const;
      const hasProgressed = !isDeepStrictEqual(progressed.to, stored.progress);
      if (isChanged) await capture.save(locked, progressed);
      else if (hasProgressed) await stored.task.record(locked, progressed);

      this.messenger.leaveNews();
      inbox?.acknowledge(reports);
      return hasMoved || isChanged || hasProgressed || isPrompted ? stored.id : undefined;
    });
  }

  /** Returns the transaction to show. */
  async finish(exitCode: number, wasSignalled: boolean, lastWords?: string): Promise<string> {
    const { workspace, shadow, capture, turns } = this;
    await this.inbox?.steerBy(this.inbox.read());
    // Where a write can escape, the workspace is looked at too.
    const scan = shadow.scanLast(
      this.escapes.arePossible ? { ...EVERYTHING, isGitMoved: false } : SHADOW_ONLY,
    );
    return workspace.write(async (locked) => {
      await this.sync(locked, scan, this.inbox?.read() ?? []);
      const { stored } = capture;
      await this.escapes.record(locked, stored);
      if (this.inbox && !this.messenger.hasHeardFromAgent)
        stored.log([{ kind: "gap", origin: "anteroom", summary: NEVER_REPORTED }]);
      turns.noteExit(exitCode, wasSignalled);
      const closing: NewEffect = {
        kind: "command",
        origin: "scan",
        summary: `${stored.joined.agent} ended`,
        exitCode,
      };
      this.messenger.noteEnd(exitCode === 0 || capture.isBehind() || stored.authored !== this.startedFrom);
      return capture.finish(locked, scan, { to: turns.progress, reply: turns.reply ?? lastWords }, closing);
    });
  }

  /** Returns whether a tracked path has changed in the workspace. */
  private async sync(locked: Locked, scan: Scan, reports: readonly Report[]): Promise<boolean> {
    const heard = reports.flatMap(
      ({ events, steered = [] }): { event?: AgentEvent; effect: NewEffect | undefined }[] =>
        typeof events === "string"
          ? [{ effect: { kind: "gap", origin: "anteroom", summary: events } }]
          : [
              ...events.map((event) => ({ event, effect: effectOf(event, this.shadow, this.folder) })),
              ...steered.map((effect) => ({ effect })),
            ],
    );
    const moved = await this.capture.sync(locked, scan);
    const { stored } = this.capture;
    stored.task.note(
      ...heard.flatMap(({ event, effect }): TaskEvent[] => [
        ...(event ? this.turns.hear(event, stored) : []),
        ...(effect ? [{ type: "noted" as const, transaction: stored.id, effects: [effect] }] : []),
      ]),
    );
    for (const { event } of heard) if (event) this.messenger.noteReport(event.kind === "prompt");
    if (scan.isGitMoved) followBranch(stored);
    this.escapes.note(stored, moved);
    return moved.tracked.length > 0;
  }
}

/** A turn's files are stored before the next one's prompt is, so the rest waits for the next pass. */
function ofOneTurn(reports: readonly Report[]): Report[] {
  return reports.slice(0, reports.findIndex((report) => has(report, "turn-end")) + 1 || undefined);
}

function has({ events }: Report, kind: AgentEvent["kind"]): boolean {
  return typeof events !== "string" && events.some((event) => event.kind === kind);
}
