import { hashBytes } from "../../disk/read-state";
import { applyEdit, type Edit } from "../../edits/edit";
import { existingBytes } from "../../edits/entries";
import { deltasBetween } from "../../engine/content";
import { addToLedger, latestRevision } from "../../engine/records";
import { draftTransaction, revise, settle } from "../../engine/revise";
import { waitUntil } from "../../engine/waiting";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import type { NewEffect } from "../../model/effect";
import { AnteroomError } from "../../model/errors";
import type { WorkspacePath } from "../../model/paths";
import { isHeld, isWaiting } from "../../model/states";
import type { Transaction } from "../../model/transaction";
import { AgentDraft } from "./agent-draft";
import { Follower, type News } from "./follower";
import { KnownContent } from "./known-content";
import { releaseUnfinished } from "./unfinished";

/** Of what an agent does before its first edit, a ledger gets this many of the latest entries. */
const MOST_EARLY_EFFECTS = 1000;
const UNSUBMITTED = { kind: "staging", submitted: false } as const;

/**
 * One agent's use of the staging tools in one workspace. Its edits build up in a transaction, and the first
 * edit after a decision starts the next. All staged work is in the store, and each call starts from there,
 * so the reviewer may act at any moment.
 */
export class StagingSession {
  readonly known = new KnownContent();
  private readonly follower: Follower;
  private early: NewEffect[] = [];
  /** What the agent has been told since it last staged or submitted anything. */
  private told: News[] = [];

  /** Writes nothing. */
  constructor(
    readonly workspace: Workspace,
    readonly agent: string,
  ) {
    this.follower = new Follower(workspace);
  }

  /** The latest transaction, decided or not. Undefined before the first edit. */
  transaction(): Transaction | undefined {
    return this.follower.current();
  }

  /** The workspace as it is now, with the staged edits. */
  view(): Promise<AgentDraft> {
    return this.workspace.exclusively(async () => this.draftOf(await this.settled()));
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
    return this.workspace.exclusively(async () => {
      signal?.throwIfAborted();
      const record = await this.settled();
      const draft = this.draftOf(record);
      const earlier = draft.deltas();
      this.known.requireUpToDate(draft, edit);
      applyEdit(draft, edit);
      const deltas = draft.deltas();
      const steps = deltasBetween({ deltas: earlier }, { deltas });
      if (steps.length === 0) return steps;
      if (record) await revise(this.workspace, { ...record, route: UNSUBMITTED }, "agent", deltas);
      else await this.begin(deltas);
      this.known.noteEdit(steps);
      this.told = [];
      this.note(steps.filter(isAboutFile).map(writeEffect));
      return steps;
    });
  }

  /** Puts the staged edits up for review. The intent is only the agent's claim. */
  submit(intent: string): Promise<Transaction> {
    return this.workspace.exclusively(async () => {
      const record = await this.settled();
      if (!record || record.state === "empty")
        throw new AnteroomError("invalid", "Nothing is staged, so there is nothing to submit.");
      this.told = [];
      this.note([
        { kind: "request", origin: "agent", summary: intent },
        { kind: "turn-end", origin: "agent", summary: "Submitted for review" },
      ]);
      const request = { text: intent, source: "agent" } as const;
      return settle(this.workspace, { ...record, request, route: { kind: "staging", submitted: true } });
    });
  }

  /** Waits until the reviewer has decided or commented, or the time has passed. */
  async awaitReviewer(patienceMs: number, signal?: AbortSignal): Promise<void> {
    if (!this.transaction()) throw new AnteroomError("invalid", "Nothing has been staged or submitted.");
    const isOver = (): boolean =>
      !isWaiting(this.transaction()?.state ?? "empty") ||
      this.follower.untold().some(({ effect }) => effect.kind !== "revision");
    await waitUntil(this.workspace, isOver, { signal, patienceMs });
    // A decision is logged after it is published, and both happen under the lock.
    await this.workspace.exclusively(() => this.settled());
  }

  /** What the reviewer has done that the agent has not been told. With `again`, what it has been told too. */
  takeNews({ again = false } = {}): News[] {
    const news = this.follower.untold();
    this.follower.markTold(news);
    this.told.push(...news);
    return again ? this.told : news;
  }

  /** Adds to the ledger of the work in hand, or of the next edit if there is none. */
  note(effects: readonly NewEffect[]): void {
    const record = this.inHand();
    if (record) addToLedger(this.workspace, record.id, effects);
    else this.early = [...this.early, ...effects].slice(-MOST_EARLY_EFFECTS);
  }

  /** Whatever was not submitted is put up for review, marked as unfinished. */
  async close(): Promise<void> {
    if (!this.workspace.store.exists()) return;
    // Behind any edit that is under way.
    await this.workspace.exclusively(() => this.follower[Symbol.dispose]());
    await releaseUnfinished(this.workspace);
  }

  private inHand(): Transaction | undefined {
    const record = this.transaction();
    return record && (isHeld(record.state) || record.state === "empty") ? record : undefined;
  }

  /** The work in hand, merged with the workspace. The caller holds the lock. */
  private async settled(): Promise<Transaction | undefined> {
    const record = this.inHand();
    return record && settle(this.workspace, record);
  }

  private draftOf(record: Transaction | undefined): AgentDraft {
    return new AgentDraft(this.workspace.store, record && latestRevision(this.workspace, record).deltas);
  }

  private async begin(deltas: readonly Delta[]): Promise<void> {
    const unseen: NewEffect = {
      kind: "gap",
      origin: "anteroom",
      summary: "Only calls to the staging tools were seen, not the agent's own tools or its shell",
    };
    const origin = { agent: this.agent, request: null, route: UNSUBMITTED };
    const record = await draftTransaction(this.workspace, origin, deltas, [unseen, ...this.early]);
    // Before it is published, so that it is never open with nobody to finish it.
    this.follower.follow(record.id);
    await settle(this.workspace, record);
    this.early = [];
  }
}

function isAboutFile({ before, after }: Delta): boolean {
  return [before, after].some(({ kind }) => kind === "file" || kind === "symlink");
}

function writeEffect({ path, before, after }: Delta): NewEffect {
  const verb = after.kind === "absent" ? "Removed" : before.kind === "absent" ? "Created" : "Changed";
  return { kind: "write", origin: "agent", summary: `${verb} ${path}`, path };
}
