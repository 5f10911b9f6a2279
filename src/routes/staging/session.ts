import { movedDeltas } from "../../commit/rebase";
import { hashBytes } from "../../disk/read-state";
import { TreeView } from "../../disk/tree-view";
import { existingBytes } from "../../edits/draft";
import { applyEdit, type Edit } from "../../edits/edit";
import { amended } from "../../engine/amend";
import { checkRules } from "../../engine/evidence";
import type { News } from "../../engine/ledger";
import { followWorkspace, openTransaction, refresh, revise } from "../../engine/revise";
import { statusOf } from "../../engine/status";
import type { StoredTransaction } from "../../engine/stored-transaction";
import { asking, type Task } from "../../engine/task";
import { waitUntil } from "../../engine/waiting";
import type { Locked, Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { AnteroomError, messageOf } from "../../model/errors";
import type { Finding } from "../../model/finding";
import type { WorkspacePath } from "../../model/paths";
import { isWaiting } from "../../model/states";
import type { Transaction } from "../../model/transaction";
import type { Claim } from "../../store/claim";
import { AgentDraft } from "./agent-draft";
import { KnownContent } from "./known-content";
import { STAGING_ROUTE } from "./propose";

const UNSEEN: NewEffect = {
  kind: "gap",
  origin: "anteroom",
  summary: "Only calls to the staging tools were seen, not the agent's own tools or its shell",
};

/** All the deltas after an edit, and what that edit alone changed. */
interface Applied {
  deltas: Delta[];
  steps: Delta[];
}

/**
 * One agent's use of the staging tools in one workspace. Its edits build up in a transaction, and the first
 * edit after a decision starts the next. All staged work is in the store, and each call starts from there,
 * so the reviewer may act at any moment.
 */
export class StagingSession {
  readonly known = new KnownContent();
  private readonly closer = new AbortController();
  readonly closing: AbortSignal = this.closer.signal;
  /** From the first edit on. */
  private joined: { task: string; listening: Claim } | undefined;
  /** What the agent did while it had no transaction in hand, for the ledger of the next. */
  private early: NewEffect[] = [];
  /** What the agent has been told since it last staged or submitted anything. */
  private told: News[] = [];

  /** Writes nothing. */
  constructor(
    readonly workspace: Workspace,
    readonly agent: string,
  ) {}

  /** The latest transaction, decided or not. Undefined before the first edit. */
  transaction(): Transaction | undefined {
    const current = this.task()?.current;
    return current && statusOf(current);
  }

  /** The same just after an edit. Unless the workspace bears on that edit, the other files are not looked at. */
  transactionAfter(steps: readonly Delta[]): Transaction | undefined {
    const stored = this.inHand();
    if (!stored || !this.standsApart(stored, steps)) return this.transaction();
    const { deltas } = this.workspace.contents.of(stored);
    return statusOf(stored, () => ({ deltas, conflicts: [], moved: [] }));
  }

  /** The workspace as it is now, with the staged edits. */
  view(): Promise<AgentDraft> {
    return this.workspace.write(async (locked) => this.draftOf(await this.merged(locked)));
  }

  /** Returns the file's real path and its bytes. */
  async read(spelled: string): Promise<{ path: WorkspacePath; bytes: Uint8Array }> {
    const draft = await this.view();
    const [path, bytes] = [draft.resolve(spelled), existingBytes(draft, spelled)];
    const blob = hashBytes(bytes);
    this.known.noteRead(path, blob);
    const base = draft.tree.stagedAt(path)?.before ?? { kind: "file", blob };
    const seen = base.kind === "file" ? base.blob : undefined;
    this.note([{ kind: "read", origin: "agent", summary: `Read ${path}`, path, seen }]);
    return { path, bytes };
  }

  /** Durable once it returns. If it throws, nothing was staged. Returns what this edit alone changed. */
  stage(edit: Edit, signal?: AbortSignal): Promise<Delta[]> {
    return this.workspace.write(async (locked) => {
      signal?.throwIfAborted();
      const stored = this.inHand();
      const { deltas, steps } = this.quickly(stored, edit) ?? this.applied(await this.merged(locked), edit);
      if (steps.length === 0) return steps;
      const effects = steps.filter(isAboutFile).map(writeEffect);
      if (stored) {
        const transaction = stored.id;
        const working = { type: "progressed", transaction, to: { progress: "working" } } as const;
        await revise(locked, stored, { author: "agent", deltas: amended(stored, deltas) }, working, {
          type: "noted",
          transaction,
          effects,
        });
      } else {
        await openTransaction(locked, this.join(locked), { deltas, effects: [...this.early, ...effects] });
        this.early = [];
      }
      this.known.noteEdit(steps);
      this.told = [];
      return steps;
    });
  }

  /** What the rules find in the files of one edit. They see the whole when it is submitted, or looked at. */
  async check(steps: readonly Delta[]): Promise<Finding[]> {
    const findings = await this.afterwards((stored) =>
      checkRules(stored, this.workspace.contents.describe(this.deltasAt(stored, steps))),
    );
    return findings ?? [];
  }

  /** Puts the staged edits up for review. The intent is only the agent's claim. */
  async submit(intent: string): Promise<Transaction> {
    const id = await this.workspace.write(async (locked) => {
      const stored = await this.merged(locked);
      if (!stored || stored.latest.stats.files === 0)
        throw new AnteroomError("invalid", "Nothing is staged, so there is nothing to submit.");
      this.told = [];
      const transaction = stored.id;
      await stored.task.record(
        locked,
        asking({ text: intent, source: "agent" }, false, transaction),
        {
          type: "noted",
          transaction,
          effects: [{ kind: "turn-end", origin: "agent", summary: "Submitted for review" }],
        },
        { type: "progressed", transaction, to: { progress: "turn-ended" } },
      );
      return transaction;
    });
    return refresh(this.workspace, id);
  }

  /** Waits until the reviewer has decided or commented, or the time has passed. */
  async awaitReviewer(patienceMs: number, signal?: AbortSignal): Promise<void> {
    if (!this.transaction()) throw new AnteroomError("invalid", "Nothing has been staged or submitted.");
    const isOver = (): boolean => {
      const { state = "empty", awaitsAgent } = this.transaction() ?? {};
      return !isWaiting(state) || awaitsAgent || this.untold().some(({ kind }) => kind !== "edit");
    };
    await waitUntil(this.workspace, isOver, { signal, patienceMs });
    await this.refresh();
  }

  /** What the reviewer has done that the agent has not been told. With `again`, what it has been told too. */
  takeNews({ again = false } = {}): News[] {
    const news = this.untold();
    this.task()?.markTold(news);
    this.told.push(...news);
    return again ? this.told : news;
  }

  /** Adds to the ledger of the work in hand, or of the next edit if there is none. */
  note(effects: readonly NewEffect[]): void {
    const stored = this.inHand();
    if (stored) stored.log(effects);
    else this.early.push(...effects);
  }

  /** Whatever was not submitted is then up for review, as unfinished. */
  async close(): Promise<void> {
    this.closer.abort();
    if (!this.workspace.store.exists()) return;
    // Behind any edit that is under way.
    await this.workspace.write(() => this.joined?.listening[Symbol.dispose]());
    this.workspace.store.announce();
    await this.refresh();
  }

  /** Once a guarded run has taken the task over, the next edit starts another. */
  private task(): Task | undefined {
    const task = this.joined && this.workspace.tasks.find(this.joined.task);
    if (task && !task.isRunning && task.joined.route.kind === STAGING_ROUTE.kind) return task;
    this.joined?.listening[Symbol.dispose]();
    this.joined = undefined;
    return undefined;
  }

  private untold(): News[] {
    return this.task()?.untold() ?? [];
  }

  private inHand(): StoredTransaction | undefined {
    const current = this.task()?.current;
    return current?.isInHand ? current : undefined;
  }

  private async merged(locked: Locked): Promise<StoredTransaction | undefined> {
    const stored = this.inHand();
    if (stored) await followWorkspace(locked, stored);
    return stored;
  }

  private applied(stored: StoredTransaction | undefined, edit: Edit): Applied {
    const draft = this.draftOf(stored);
    this.known.requireUpToDate(draft, edit);
    applyEdit(draft, edit);
    return { deltas: draft.deltas(), steps: draft.tree.steps() };
  }

  /** Most edits need no look at the rest of the work. Undefined if the workspace may bear on this one. */
  private quickly(stored: StoredTransaction | undefined, edit: Edit): Applied | undefined {
    if (!stored) return undefined;
    try {
      const applied = this.applied(stored, edit);
      return applied.steps.length > 0 && this.standsApart(stored, applied.steps) ? applied : undefined;
    } catch (error) {
      if (error instanceof AnteroomError) return undefined;
      throw error;
    }
  }

  /** Whether nothing has been merged, and the workspace still has the bases of an edit's files. */
  private standsApart(stored: StoredTransaction, steps: readonly Delta[]): boolean {
    if (stored.latest !== stored.authored) return false;
    // No edit reaches a hidden file, so this needs no policy.
    const tree = new TreeView(this.workspace.root);
    return movedDeltas(tree, this.deltasAt(stored, steps)).length === 0;
  }

  private deltasAt(stored: StoredTransaction, steps: readonly Delta[]): Delta[] {
    const paths = new Set(steps.map(({ path }) => path));
    return this.workspace.contents.of(stored).deltas.filter(({ path }) => paths.has(path));
  }

  private async refresh(): Promise<void> {
    await this.afterwards(({ id }) => refresh(this.workspace, id));
  }

  /** The work is safely staged by now, so a failure here must not read as a refusal. */
  private async afterwards<T>(check: (stored: StoredTransaction) => Promise<T>): Promise<T | undefined> {
    const stored = this.inHand();
    if (!stored) return undefined;
    return check(stored).catch((error: unknown) => {
      this.workspace.host.notify(`${stored.id} is held, but could not be checked: ${messageOf(error)}`);
      return undefined;
    });
  }

  private draftOf(stored: StoredTransaction | undefined): AgentDraft {
    return new AgentDraft(this.workspace.store, stored && this.workspace.contents.of(stored).deltas);
  }

  private join(locked: Locked): Task {
    const joining = { agent: this.agent, route: STAGING_ROUTE, preamble: [UNSEEN] };
    const task = this.task() ?? this.workspace.tasks.start(locked, joining, null);
    this.joined ??= { task: task.id, listening: task.listen() };
    return task;
  }
}

function isAboutFile({ before, after }: Delta): boolean {
  return [before, after].some(({ kind }) => kind === "file" || kind === "symlink");
}

function writeEffect({ path, before, after }: Delta): NewEffect {
  const verb = after.kind === "absent" ? "Removed" : before.kind === "absent" ? "Created" : "Changed";
  return { kind: "write", origin: "agent", summary: `${verb} ${path}`, path };
}
