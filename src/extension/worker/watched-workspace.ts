import { isDeepStrictEqual } from "node:util";
import { elsewhereOf } from "../../engine/branches";
import { advance, retryJev } from "../../engine/judging";
import { followMoves } from "../../engine/moved-workspace";
import { readPolicy } from "../../engine/policy";
import { pruneIfDue } from "../../engine/prune";
import { reviewOf } from "../../engine/review";
import { refresh } from "../../engine/revise";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Workspace } from "../../engine/workspace";
import type { JevKey } from "../../evidence/jev/client";
import { RelayServer } from "../../evidence/jev/relay";
import { migrate } from "../../migration/migrate";
import { messageOf } from "../../model/errors";
import { ancestorsOf, foldPath, type WorkspacePath } from "../../model/paths";
import { POLICY_PATH } from "../../model/policy";
import { recoverWorkspace } from "../../routes/recovery";
import { StagingSession } from "../../routes/staging/session";
import { Slot } from "../../shadow/slot";
import { listenForQuestions, openQuestions } from "../../store/questions";
import { connectionsOf, type Snapshot, snapshotOf } from "./snapshot";

const SETTLE_MS = 40;
/** A process that is killed tells nobody, so runs and approved edits are checked on, while there are any. */
const RUN_CHECK_MS = 5000;
const UNWATCHED_CHECK_MS = 2000;

export interface Watcher {
  isTrusted(): boolean;
  /** Only when the snapshot differs from the last. */
  snapshotChanged(snapshot: Snapshot): void;
  /** Anything in any review may have changed. */
  reviewsChanged(): void;
  logError(error: unknown): void;
}

/** Keeps one workspace moving for as long as a window has it open: recovers, merges, judges and prunes. */
export class WatchedWorkspace implements Disposable {
  private snapshot: Snapshot | undefined;
  private recoveryProblem: string | undefined;
  /** What each transaction was last advanced with. Advancing signals the store, so it must not recur. */
  private advanced = new Map<string, string>();
  private storeWatcher: Disposable | undefined;
  private listening: Disposable | undefined;
  private relay: RelayServer | undefined;
  private chat: StagingSession | undefined;
  private nextUpdate: NodeJS.Timeout | undefined;
  private nextRunCheck: NodeJS.Timeout | undefined;
  private unwatchedCheck: NodeJS.Timeout | undefined;
  private unwatched: unknown;
  private isClosed = false;

  constructor(
    readonly workspace: Workspace,
    private readonly watcher: Watcher,
  ) {}

  async start(): Promise<void> {
    await migrate(this.workspace);
    await followMoves(this.workspace);
    await this.workspace.store.prepare();
    if (this.isClosed) return;
    this.storeWatcher = this.workspace.store.watch(() => this.updateSoon());
    this.listening = listenForQuestions(this.workspace.store);
    this.unwatchedCheck = setInterval(() => void this.checkUnwatched(), UNWATCHED_CHECK_MS);
    await this.recover();
    void this.catchUp([POLICY_PATH])
      .then(() => pruneIfDue(this.workspace))
      .catch(this.watcher.logError);
  }

  async recover(): Promise<void> {
    try {
      const { runs } = await recoverWorkspace(this.workspace);
      this.recoveryProblem = undefined;
      for (const id of runs) {
        if (this.workspace.tasks.findTransaction(id)?.latest.stats.files)
          this.workspace.host.notify(`A run was killed. Its work is held for review as ${id}.`);
      }
    } catch (error) {
      this.recoveryProblem = `Recovery failed: ${messageOf(error)}`;
      this.watcher.logError(error);
    }
    this.update();
  }

  /** Merges the held transactions that these changes in the workspace bear on. */
  async catchUp(changed: readonly WorkspacePath[]): Promise<void> {
    const folded = new Set(changed.map(foldPath));
    const isChanged = (path: WorkspacePath): boolean =>
      [path, ...ancestorsOf(path)].some((each) => folded.has(foldPath(each)));
    const held = this.snapshot?.held ?? [];
    const isPolicyChanged = isChanged(POLICY_PATH);
    for (const { id, files } of held) {
      if (isPolicyChanged || files.some(({ path, from = path }) => isChanged(path) || isChanged(from)))
        await refresh(this.workspace, id).catch(this.watcher.logError);
    }
    // Any file may be one that an agent has read.
    if (isPolicyChanged || held.length > 0) this.updateSoon();
  }

  /** Asks Jev for terminals and hooks from now on, and again about what failed, perhaps for an earlier key. */
  useKey(key: JevKey | undefined): void {
    const { workspace, watcher, snapshot } = this;
    this.relay?.[Symbol.dispose]();
    this.relay = undefined;
    if (!key || !snapshot || this.isClosed) return;
    this.relay = new RelayServer(workspace.store, key, watcher.logError);
    for (const { id, state } of snapshot.held)
      if (state === "pending") retryIfFailed(workspace, id).catch(watcher.logError);
  }

  /** The editor's chats all call the staging tools alike, so they share one session. */
  chatSession(): StagingSession {
    this.chat ??= new StagingSession(this.workspace, "vscode");
    return this.chat;
  }

  /** For a change that the store does not show: the key, trust or an unsaved buffer. */
  advanceAgain(): void {
    this.advanced.clear();
    this.updateSoon();
  }

  [Symbol.dispose](): void {
    this.isClosed = true;
    this.storeWatcher?.[Symbol.dispose]();
    this.listening?.[Symbol.dispose]();
    this.relay?.[Symbol.dispose]();
    clearTimeout(this.nextUpdate);
    clearTimeout(this.nextRunCheck);
    clearInterval(this.unwatchedCheck);
    this.chat?.close().catch(this.watcher.logError);
  }

  /** No watcher covers an agent's own settings, a linked worktree's branch, an outer policy, or a killed asker. */
  private async checkUnwatched(): Promise<void> {
    const { workspace, unwatched } = this;
    try {
      const elsewhere = this.snapshot?.held.flatMap(
        ({ id }) => elsewhereOf(workspace.tasks.transaction(id)) ?? [],
      );
      this.unwatched = [readPolicy(workspace), elsewhere];
      // Against what is shown, as a snapshot may have caught a state that came and went between two checks.
      const { connections, questions } = this.snapshot ?? {};
      const now = [connectionsOf(workspace), openQuestions(workspace.store)];
      if (!isDeepStrictEqual([connections, questions], now)) this.updateSoon();
    } catch (error) {
      // The next snapshot meets the same error, and shows it.
      this.unwatched = messageOf(error);
    }
    if (!isDeepStrictEqual(unwatched, this.unwatched)) await this.catchUp([POLICY_PATH]);
  }

  private updateSoon(): void {
    if (this.isClosed) return;
    this.nextUpdate ??= setTimeout(() => {
      this.nextUpdate = undefined;
      this.update();
      this.watcher.reviewsChanged();
    }, SETTLE_MS);
  }

  private update(): void {
    if (this.isClosed) return;
    let snapshot: Snapshot = { held: [], history: [], runs: [], problems: [] };
    try {
      snapshot = snapshotOf(this.workspace, this.snapshot);
      this.watchAgents(snapshot);
      if (this.watcher.isTrusted()) this.advanceHeld(snapshot);
    } catch (error) {
      snapshot.problems.push(messageOf(error));
    }
    if (this.recoveryProblem) snapshot.problems.push(this.recoveryProblem);
    if (isDeepStrictEqual(snapshot, this.snapshot)) return;
    this.snapshot = snapshot;
    this.watcher.snapshotChanged(snapshot);
  }

  private watchAgents({ history }: Snapshot): void {
    clearTimeout(this.nextRunCheck);
    const hasRun = Slot.folders(this.workspace.store).some((folder) => Slot.hasOwner(folder));
    const awaitsWrite = history.some(({ state }) => state === "approved");
    if ((hasRun || awaitsWrite) && !this.recoveryProblem)
      this.nextRunCheck = setTimeout(() => void this.recover(), RUN_CHECK_MS);
  }

  private advanceHeld({ held }: Snapshot): void {
    const { workspace, advanced } = this;
    const rules = [workspace.store.settings.read(), readPolicy(workspace)];
    this.advanced = new Map(
      held
        .filter(({ state }) => state === "pending" || state === "open")
        .map(({ id, updatedAt }) => [
          id,
          JSON.stringify([updatedAt, rules, runsOn(workspace.tasks.transaction(id))]),
        ]),
    );
    for (const [id, inputs] of this.advanced) {
      if (advanced.get(id) === inputs) continue;
      advance(workspace, id).catch((error: unknown) =>
        workspace.host.notify(`${id} is still held: ${messageOf(error)}`),
      );
    }
  }
}

function runsOn(stored: StoredTransaction): number {
  return stored.evidenceFrom("check").length + stored.evidenceFrom("experiments").length;
}

async function retryIfFailed(workspace: Workspace, id: string): Promise<void> {
  if (reviewOf(workspace, id).jev === "failed") await retryJev(workspace, id);
}
