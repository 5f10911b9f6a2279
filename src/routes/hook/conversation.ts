import { dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { readIfPresent, removeTree, replaceFile } from "../../disk/files";
import { conclude } from "../../engine/approval";
import { openTransaction } from "../../engine/revise";
import type { StoredTransaction } from "../../engine/stored-transaction";
import { asking, type Task } from "../../engine/task";
import { waitUntil } from "../../engine/waiting";
import type { Locked, Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import type { EventOf, TaskEvent } from "../../model/events";
import type { Route, TaskRequest } from "../../model/transaction";

const DAY_MS = 24 * 60 * 60 * 1000;
export const HOOK_ROUTE: Route = { kind: "hook", enforced: false };
export const UNHELD: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary: "Only edit calls are held. Shell commands are screened, but what they change is not held",
};

/** The task of one agent's conversation, as its hooks use it. Each hook is a process of its own. */
export class Conversation {
  /** `folder` is the conversation's own, and names its task. */
  static update<T>(
    workspace: Workspace,
    agent: string,
    folder: string,
    work: (conversation: Conversation) => T | Promise<T>,
  ): Promise<T> {
    return workspace.write((locked) => {
      let task = taskOf(workspace, folder);
      if (!task) {
        forgetOldOnes(workspace, dirname(folder));
        task = workspace.tasks.start(locked, { agent, route: HOOK_ROUTE, preamble: [UNHELD] }, null);
        disk.ensureFolder(folder);
        replaceFile(taskFile(folder), task.id);
      }
      return work(new Conversation(locked, task));
    });
  }

  /** For as long as an edit of the conversation is undecided, waits to pass on a request for changes. */
  static async listen(
    workspace: Workspace,
    folder: string,
    signal: AbortSignal,
    wake: (news: string[]) => Promise<void>,
  ): Promise<void> {
    const isAwaited = (task?: Task): task is Task =>
      [...(task?.transactions.values() ?? [])].some(
        ({ outcome, latest }) => !outcome && latest.stats.files > 0,
      );
    using listening = await workspace.write(() => {
      const task = taskOf(workspace, folder);
      return isAwaited(task) && !task.isListening ? task.listen() : undefined;
    });
    if (!listening) return;
    const isOver = (task = taskOf(workspace, folder)): boolean => !isAwaited(task) || isAskedForChanges(task);
    await waitUntil(workspace, isOver, { signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    await workspace.write(async () => {
      const task = taskOf(workspace, folder);
      if (signal.aborted || !task || !isAskedForChanges(task)) return;
      const news = task.untold();
      await wake(news.map(({ text }) => text));
      task.markTold(news);
    });
  }

  private constructor(
    readonly locked: Locked,
    private readonly task: Task,
  ) {}

  get request(): TaskRequest | null {
    return this.task.request;
  }

  get isAskedForChanges(): boolean {
    return isAskedForChanges(this.task);
  }

  /** With the agent's own id for the conversation, a guarded run can go on with it. */
  identify(session: string | undefined): void {
    if (session && session !== this.task.session?.id) this.task.note({ type: "identified", session });
  }

  expectScheduled(starts: readonly string[]): void {
    if (starts.length > 0) this.task.note({ type: "scheduled", starts: [...starts] });
  }

  hearPrompt(text: string): void {
    const scheduled = this.task.events.flatMap((event) => (event.type === "scheduled" ? event.starts : []));
    if (scheduled.some((start) => text.trim().startsWith(start))) return;
    // Once a request has led to an edit, the next prompt starts a new one.
    const isUsed = this.since(({ type }) => type === "asked").some(
      (event) => event.type === "opened" && event.call,
    );
    this.task.note(asking({ source: "user", text }, !isUsed));
  }

  /** For the ledger of the next edit. */
  note(effects: readonly NewEffect[]): void {
    if (effects.length > 0) this.task.note({ type: "noted", effects: [...effects] });
  }

  /** For what must be on record even if no edit follows. */
  async record(effects: readonly NewEffect[]): Promise<void> {
    if (this.task.current) this.task.current.log(effects);
    else await this.begin(undefined, [], effects);
  }

  /** What has been noted joins the ledger of the latest edit, if there is one. */
  endTurn(): void {
    const effects: NewEffect[] = [{ kind: "turn-end", origin: "agent", summary: "Ended its turn" }];
    this.task.note({ type: "noted", transaction: this.task.current?.id, effects });
  }

  begin(
    call: EventOf<"opened">["call"],
    deltas: readonly Delta[],
    effects: readonly NewEffect[],
  ): Promise<StoredTransaction> {
    const progress = { progress: "turn-ended" } as const;
    return openTransaction(this.locked, this.task, { call, deltas, effects: [...effects], progress });
  }

  /** The transactions of this very call, newest first. One that went ahead with nothing to write has none. */
  transactionsFor(key: string): StoredTransaction[] {
    return this.since((event) => event.type === "called" && event.key === key && event.outcome === "needless")
      .flatMap((event) => (event.type === "opened" && event.call?.key === key ? event.transaction : []))
      .flatMap((id) => this.task.transactions.get(id) ?? [])
      .reverse();
  }

  called(key: string, outcome: EventOf<"called">["outcome"]): void {
    this.task.note({ type: "called", key, outcome });
  }

  /** Counts a call that was turned away: how often this one has been, and how many in a row. */
  countTurnedAway(key: string): { same: number; inARow: number } {
    this.called(key, "turned-away");
    const keys = this.since(
      (event) => event.type === "asked" || (event.type === "called" && event.outcome === "accepted"),
    ).flatMap((event) => (event.type === "called" && event.outcome === "turned-away" ? event.key : []));
    return { same: keys.filter((other) => other === key).length, inARow: keys.length };
  }

  /** Once a turn is over, no approved call is still to come. */
  async concludeAll(): Promise<void> {
    for (const stored of this.task.transactions.values())
      if (stored.outcome === "approved") await conclude(this.locked, stored);
  }

  /** What the agent has not heard yet, of one transaction or of all. */
  takeNews(id?: string): string[] {
    const news = this.task.untold().filter(({ transaction }) => (id ?? transaction) === transaction);
    this.task.markTold(news);
    return news.map(({ text }) => text);
  }

  /** The events after the last one of some kind. */
  private since(isStart: (event: TaskEvent) => boolean): TaskEvent[] {
    return this.task.events.slice(this.task.events.findLastIndex(isStart) + 1);
  }
}

function taskFile(folder: string): string {
  return join(folder, "task");
}

/** One that a guarded run has taken over is no longer held by hooks. */
function taskOf({ tasks }: Workspace, folder: string): Task | undefined {
  const task = tasks.find(readIfPresent(taskFile(folder))?.toString() ?? "");
  return task?.joined.route.kind === HOOK_ROUTE.kind ? task : undefined;
}

/** A call that is still waiting gets the request as its answer. */
function isAskedForChanges(task: Task): boolean {
  return task
    .untold()
    .some(({ kind, transaction }) => kind === "request" && !task.transactions.get(transaction)?.hasCaller);
}

function forgetOldOnes({ store }: Workspace, folder: string): void {
  const keptMs = Math.max(1, store.settings.read()["storage.keepDays"]) * DAY_MS;
  for (const path of disk.list(folder).map((name) => join(folder, name)))
    if (Date.now() - (disk.stat(path)?.mtimeMs ?? 0) > keptMs) removeTree(path);
}
