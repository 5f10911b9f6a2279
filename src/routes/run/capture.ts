import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { isSameContent, openTransaction, reviseFrom } from "../../engine/revise";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Task } from "../../engine/task";
import type { Locked } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { AnteroomError } from "../../model/errors";
import type { EventOf, TaskEvent } from "../../model/events";
import type { GitWork } from "../../model/git-work";
import { idSchema } from "../../model/id";
import type { Progress } from "../../model/transaction";
import type { LastScan, Scan, Shadow, Snapshot, Synced } from "../../shadow/shadow";
import { unreportedWrites } from "./ledger-entries";
import { holdWorktree } from "./worktrees";

/** A slot's owner: the transaction that its changes go to, and the revision that it was last known to have. */
export const ownerSchema = z.object({
  transaction: idSchema,
  revision: z.int().min(0),
  /** Set when the run has ended and some of its processes live on: how many runs the task had had by then. */
  outlived: z.int().optional(),
});

/**
 * The two-way link between a shadow and its task: the agent's changes become revisions, and the reviewer's
 * decisions reach the shadow.
 */
export class Capture {
  /** The last one that was decided during this run. */
  private previous: StoredTransaction | undefined;

  /** For a shadow that has just been given the work of that revision. */
  static async begin(shadow: Shadow, stored: StoredTransaction, revision: number): Promise<Capture> {
    const capture = new Capture(shadow, stored, revision);
    await capture.moveOn(stored, revision);
    return capture;
  }

  constructor(
    private readonly shadow: Shadow,
    public stored: StoredTransaction,
    private revision: number,
    private outlived?: number,
  ) {}

  /** Brings whatever the reviewer and the user have done since the last call into the shadow. Call it before `save`. */
  async sync(locked: Locked, scan: Scan): Promise<Synced["moved"]> {
    const { stored: first, shadow } = this;
    const { task, workspace } = first;
    task.catchUp();
    const next = task.current?.isInHand ? task.current : undefined;
    // The agent's own revision can be ahead only after a crash, and the shadow has that already, unless it is another shadow's.
    const isInStep =
      next === first &&
      ((first.authored.author === "agent" && this.isLatestRun) || first.authored.number <= this.revision);
    const decision = isInStep
      ? undefined
      : {
          captured: workspace.contents.of(first, first.revisions.get(this.revision)).deltas,
          listed: first.leftOut.ignored,
          stillHeld: next ? workspace.contents.of(next, next.authored).deltas : [],
          hasLanded: first.outcome === "committed" || first.outcome === "undone",
        };
    const { effects, moved } = shadow.sync(scan, decision);
    const stored =
      next ?? (await openTransaction(locked, task, { progress: first.progress, isRemainder: true }));
    if (decision) await this.moveOn(stored, stored.authored.number);
    this.revision = Math.max(this.revision, stored.authored.number);
    task.note(
      ...effects.map(
        ({ summary, path }) => ({ type: "doubted", transaction: stored.id, summary, path }) as const,
      ),
    );
    return moved;
  }

  /** Whether the shadow, at the latest scan, held something else than the transaction does. */
  isBehind(): boolean {
    const { stored } = this;
    const { deltas, git } = this.work();
    // A continued task starts from a merge, which is no change of the agent's.
    return ![stored.authored, stored.revisions.get(this.revision)].some(
      (revision) => revision && isSameContent(stored.workspace.contents.of(stored, revision), deltas, git),
    );
  }

  /** Records what the shadow held at the latest scan. */
  async save(locked: Locked, ...alongside: TaskEvent[]): Promise<void> {
    const { stored } = this;
    if (!this.isBehind()) return stored.task.record(locked, ...alongside);
    const revision = await reviseFrom(locked, stored, { from: this.revision, ...this.work() }, ...alongside);
    if (revision <= this.revision) return;
    await this.moveOn(stored, revision);
    stored.log(unreportedWrites(stored));
  }

  /** Lists and keeps what no commit will carry. */
  async saveLeftOut(locked: Locked, snapshot: Snapshot, progress: Progress, isLast: boolean): Promise<void> {
    const { id, task, workspace } = this.stored;
    const {
      effects: found,
      worktrees,
      ...leftOut
    } = snapshot.leftOut(workspace.store.keptFolder(id), isLast);
    for (const work of worktrees) await holdWorktree(locked, this.stored, work, this.work().deltas, progress);
    // A try, or a reviewer who includes a folder, must not have to wait for the agent to leave.
    if (!isLast) await snapshot.parkSoFar(task.parkedFolder);
    // An earlier run, or an earlier look at this one, may have said it.
    const said = new Set(this.stored.effects.map(({ summary }) => summary));
    const effects = found.filter(({ kind, summary }) => kind === "git" || !said.has(summary));
    if (effects.length === 0 && isDeepStrictEqual(leftOut, this.stored.leftOut)) return;
    await workspace.store.blobs.flush();
    await task.record(locked, { type: "left-out", transaction: id, leftOut, effects });
  }

  /**
   * Captures a shadow whose agent has gone, and frees it for the next run. `closing` is the ledger's word on how
   * the run ended. Returns the transaction to show: the last one, unless that was never used.
   */
  async finish(
    locked: Locked,
    { refusal, isInUse }: LastScan,
    progress: Pick<EventOf<"progressed">, "to" | "reply">,
    closing: NewEffect,
  ): Promise<string> {
    const { stored, shadow } = this;
    const ended = { type: "progressed", transaction: stored.id, ...progress } as const;
    const snapshot = shadow.snapshot();
    if (refusal) {
      await snapshot.park(stored.task.parkedFolder);
      // Past a limit, the whole tree is kept as it is, and the slot starts afresh.
      const summary = `${refusal.message} Its whole working tree is kept at ${shadow.slot.setAside(shadow.root)}.`;
      const leftOut = { ignored: [], kept: [], unlisted: [], uncarried: [summary] };
      const effects: NewEffect[] = [{ kind: "gap", origin: "scan", summary }];
      await stored.task.record(locked, { type: "left-out", transaction: stored.id, leftOut, effects }, ended);
      await shadow.slot.clearOwner();
      throw new AnteroomError("invalid", summary);
    }
    // First, so that nothing is decided on this ending before its gaps are known.
    await this.saveLeftOut(locked, snapshot, progress.to, true);
    await this.save(locked, ended);
    const shown = (stored.latest.number === 0 && !stored.hasLeftOut && this.previous) || stored;
    shown.log([closing]);
    await snapshot.park(stored.task.parkedFolder);
    await this.leave(isInUse);
    // An agent that worked in a worktree alone has left nothing else to show.
    const beside = [...stored.task.transactions.values()].findLast(
      (other) => other.worktree && other.isInHand,
    );
    return ((shown.latest.number === 0 && beside) || shown).id;
  }

  /** Adds to a task what the processes that outlived one of its runs have written since. */
  async takeInLateWork(locked: Locked, scan: LastScan): Promise<void> {
    const { task } = this.stored;
    await this.sync(locked, scan);
    if (!scan.refusal && this.isBehind()) await this.save(locked);
    if (this.isLatestRun && !scan.refusal && !scan.isInUse) {
      const snapshot = this.shadow.snapshot();
      await this.saveLeftOut(locked, snapshot, this.stored.progress, true);
      await snapshot.park(task.parkedFolder);
    }
    // Past a limit, the next checkout sets the whole tree aside.
    if (scan.refusal && !scan.isInUse) await this.shadow.slot.clearOwner();
    else await this.leave(scan.isInUse);
  }

  /** While a process of the run's is at work in the shadow, that stays this task's. */
  private leave(isInUse: boolean): Promise<void> {
    this.outlived ??= runsOf(this.stored.task);
    return isInUse ? this.moveOn(this.stored, this.revision) : this.shadow.release();
  }

  /** Once a later run has taken over, the work in hand and the parked folder are that one's. */
  private get isLatestRun(): boolean {
    return this.outlived === undefined || this.outlived === runsOf(this.stored.task);
  }

  private work(): { deltas: Delta[]; git: GitWork | undefined } {
    const snapshot = this.shadow.snapshot();
    const { workspace, revisions } = this.stored;
    // The shadow does not know which ignored files are under review.
    const included = this.shadow.asTheyAreNow(
      workspace.contents
        .of(this.stored, revisions.get(this.revision))
        .deltas.filter(({ path }) => !this.shadow.tracks(path)),
    );
    const git = this.undecided(snapshot.git(), included.length + snapshot.deltas.length > 0);
    const all = [...(git ? this.shadow.ignoredIn(git) : []), ...included, ...snapshot.deltas];
    return { deltas: [...new Map(all.map((delta) => [delta.path, delta])).values()], git };
  }

  /** The shadow's git still has what an earlier transaction put up for review. Alone, that is nothing new. */
  private undecided(git: GitWork | undefined, hasFiles: boolean): GitWork | undefined {
    if (!git) return undefined;
    const { task, workspace } = this.stored;
    const decided = [...task.transactions.values()]
      .filter(({ isInHand }) => !isInHand)
      .flatMap(({ revisions }) => [...revisions.values()].findLast((each) => each.git)?.git ?? [])
      .map((blob) => workspace.contents.gitWorkIn(blob));
    const pushes = git.pushes.filter(
      (push) =>
        !decided.some((each) =>
          each.pushes.some(
            (other) => other.remote === push.remote && other.ref === push.ref && other.to === push.to,
          ),
        ),
    );
    const isNew =
      hasFiles ||
      pushes.length > 0 ||
      (git.commits.length > 0 && !decided.some(({ head }) => head === git.head));
    return isNew ? { ...git, pushes } : undefined;
  }

  private async moveOn(to: StoredTransaction, revision: number): Promise<void> {
    if (to !== this.stored) this.previous = this.stored;
    [this.stored, this.revision] = [to, revision];
    await this.shadow.slot.writeOwner({ transaction: to.id, revision, outlived: this.outlived });
  }
}

function runsOf({ events }: Task): number {
  return events.filter(({ type }) => type === "joined").length;
}
