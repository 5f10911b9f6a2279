import { isDeepStrictEqual } from "node:util";
import { WHOLE_TREE } from "../../isolate/scanner";
import type { Shadow } from "../../isolate/shadow";
import type { NewEffect } from "../../model/effect";
import type { WorkspacePath } from "../../model/paths";
import { count } from "../../model/text";
import type { TaskRequest, Transaction } from "../../model/transaction";
import type { Workspace } from "../workspace";
import { effectOf } from "./agent-effects";
import type { Capture } from "./capture";
import { finishRun, type Progress, recordSideEffects, scanShadow, withProgress } from "./finish";
import type { Inbox, Report } from "./inbox";
import type { AgentEvent } from "./reporter";
import { SideEffects } from "./side-effects";
import type { Due } from "./wakeups";

const LONGEST_REQUEST = 16_000;
const MOST_LISTED_UNHELD = 20;

/** Keeps a running agent, its transaction and the workspace in step, one pass at a time. */
export class LiveRun {
  private readonly sideEffects: SideEffects;
  private progress: Progress = { progress: "working" };
  /** Between a prompt and the end of its turn, a quiet moment means only that the agent is thinking. */
  private isInTurn = false;
  /** The transaction that the last prompt went to. Any later one starts its request afresh. */
  private prompted: string;
  private readonly listedUnheld = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly shadow: Shadow,
    private readonly capture: Capture,
    private readonly inbox: Inbox | undefined,
    private readonly folder: WorkspacePath,
  ) {
    this.sideEffects = new SideEffects(shadow);
    this.prompted = capture.id;
  }

  /** Returns whether the transaction may now need judging. */
  async pass(due: Due): Promise<boolean> {
    const { workspace, shadow, capture } = this;
    const reports = this.inbox?.drain() ?? [];
    const [isPrompted, isTurnEnded] = [reports.some(isPrompt), reports.some(isTurnEnd)];
    // A watcher only hints. Wherever it matters that nothing was missed, both trees are scanned whole.
    const isFull = due.isSweep || isPrompted || isTurnEnded;
    if (isFull) shadow.rules.forget();
    const inShadow = isFull ? WHOLE_TREE : due.inShadow;
    shadow.tracked.scanWorkspace(isFull ? WHOLE_TREE : due.inWorkspace);
    // Past a limit there is nothing to publish, unless the agent cleans up before it ends.
    const isScanned = inShadow.length > 0 && !scanShadow(shadow, inShadow);

    return workspace.exclusively(async () => {
      await capture.followReviewer();
      const before = capture.record();
      const request = this.logReports(reports, before.request);
      const moved = this.followWorkspace(isFull, due.inWorkspace);
      const isChanged = isScanned && capture.isBehind();
      if (isChanged && !isTurnEnded)
        this.progress = { ...this.progress, progress: due.isQuiet && !this.isInTurn ? "quiet" : "working" };
      if (due.isQuiet && !this.isInTurn && this.progress.progress === "working")
        this.progress = { ...this.progress, progress: "quiet" };

      const isWorthLook = isTurnEnded || (due.isSweep && !this.isInTurn);
      const leftOut = isWorthLook ? await recordSideEffects(workspace, capture, this.sideEffects, false) : 0;
      const update = (record: Transaction): Transaction =>
        withProgress({ ...record, request, ...(leftOut > 0 && { leftOut }) }, this.progress);
      if (isChanged) await capture.save(update);
      else if (moved > 0 || !isDeepStrictEqual(update(before), before)) await capture.update(update);
      shadow.save();

      for (const report of reports.filter(isPrompt)) this.inbox?.answer(report, this.news());
      const after = capture.record();
      return after.state === "pending" && after.updatedAt !== before.updatedAt;
    });
  }

  /** Returns the transaction to show. */
  finish(exitCode: number, command: string): Promise<string> {
    const { workspace, shadow, capture } = this;
    const isCopy = shadow.isolation === "copy";
    if (isCopy) shadow.tracked.scanWorkspace(WHOLE_TREE);
    return workspace.exclusively(async () => {
      await capture.followReviewer();
      const request = this.logReports(this.inbox?.drain() ?? [], capture.record().request);
      if (isCopy) this.logUnheld([...shadow.tracked.follow(), ...shadow.followIgnored()]);
      const isSilent = this.inbox && !this.progress.hooked;
      if (isSilent)
        capture.log([
          {
            kind: "gap",
            origin: "anteroom",
            summary: "The agent's hooks never reported, so only its net changes are known",
          },
        ]);
      capture.log([{ kind: "command", origin: "scan", summary: `${command} ended`, exitCode }]);
      return finishRun(workspace, shadow, capture, this.sideEffects, (record) =>
        withProgress({ ...record, request }, { ...this.progress, progress: "exited", exitCode }),
      );
    });
  }

  /** Returns the transaction's request, with any new prompts. */
  private logReports(reports: readonly Report[], earlier: TaskRequest | null): TaskRequest | null {
    let request = earlier;
    const effects: NewEffect[] = [];
    for (const { events } of reports) {
      if (typeof events === "string") effects.push({ kind: "gap", origin: "anteroom", summary: events });
      for (const event of typeof events === "string" ? [] : events) {
        const effect = effectOf(event, this.shadow, this.folder);
        if (effect) effects.push(effect);
        this.track(event);
        if (event.kind !== "prompt") continue;
        const isFollowUp =
          request &&
          request.text !== event.text &&
          (this.prompted === this.capture.id || this.capture.record().splitFrom);
        request = {
          source: "user",
          text: (isFollowUp ? `${request?.text}\n\n${event.text}` : event.text)
            .slice(-LONGEST_REQUEST)
            .toWellFormed(),
        };
        this.prompted = this.capture.id;
      }
    }
    this.capture.log(effects);
    return request;
  }

  private track({ kind }: AgentEvent): void {
    if (kind === "prompt" || kind === "turn-end") this.isInTurn = kind === "prompt";
    const progress =
      kind === "turn-end" ? "turn-ended" : kind === "prompt" ? "working" : this.progress.progress;
    this.progress = { progress, hooked: true };
  }

  /** Returns how many tracked paths have changed in the workspace. */
  private followWorkspace(isFull: boolean, hinted: readonly WorkspacePath[]): number {
    const { shadow } = this;
    const moved = shadow.tracked.follow();
    const ignored = shadow.followIgnored(isFull ? undefined : hinted);
    if (isFull) shadow.followGit();
    if (shadow.isolation === "copy") this.logUnheld([...moved, ...ignored]);
    return moved.length;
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
    this.capture.log([
      ...fresh.slice(0, MOST_LISTED_UNHELD).map((path) => entry(path, path)),
      ...(more > 0 ? [entry(count(more, "more file"))] : []),
    ]);
  }

  private news(): string | undefined {
    const news = this.capture.takeNews();
    if (news.length === 0) return undefined;
    return [
      "Your file changes are held for review by Anteroom. Since your last turn:",
      ...news.map((line) => `- ${line}`),
      "Your working files already reflect this. Read a file again before you edit it.",
    ].join("\n");
  }
}

function isPrompt({ events }: Report): boolean {
  return typeof events !== "string" && events.some(({ kind }) => kind === "prompt");
}

function isTurnEnd({ events }: Report): boolean {
  return typeof events !== "string" && events.some(({ kind }) => kind === "turn-end");
}
