import { dirname, join, resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { describeKept } from "../commit/kept";
import { type Recovery, recover } from "../commit/recover";
import { disk } from "../disk/disk";
import { exists, pathWithin, realPathSoFar } from "../disk/files";
import { unlessDamaged } from "../disk/json";
import type { JevAccess } from "../evidence/jev/client";
import { AnteroomError, messageOf } from "../model/errors";
import { lock } from "../store/claim";
import { checkFormat, locateStateFolder } from "../store/state-folder";
import { Store } from "../store/store";

/** What a front end brings to the engine. */
export interface Host {
  /** Undefined when this front end has no key. */
  jevAccess(): JevAccess | undefined;
  /** The folder with Anteroom's own bundles. */
  installation: string;
  /** Something that the user should hear of, although they did not ask. */
  notify(message: string): void;
}

/** One workspace and its store. Every function of the engine takes one. */
export class Workspace {
  readonly root: string;
  readonly store: Store;
  private readonly oneAtATime: LimitFunction = pLimit(1);

  /** Writes nothing. */
  constructor(
    folder: string,
    readonly host: Host,
    stateFolder = locateStateFolder(),
  ) {
    this.root = realPathSoFar(resolve(folder));
    if (!disk.stat(this.root)?.isDirectory())
      throw new AnteroomError("invalid", `${folder} is not a folder.`);
    if (pathWithin(this.root, stateFolder) !== undefined) {
      throw new AnteroomError(
        "invalid",
        `Anteroom keeps its state in ${stateFolder}, which is inside ${this.root}. Choose a project folder, or set ANTEROOM_HOME to a folder outside it.`,
      );
    }
    if (pathWithin(stateFolder, this.root) !== undefined) {
      throw new AnteroomError("denied", `${this.root} is part of Anteroom's own state, not a workspace.`);
    }
    checkFormat(stateFolder);
    this.store = new Store(stateFolder, this.root);
  }

  /**
   * Runs `work` as the only writer of this workspace, in any process, and only after any interrupted
   * commit has been recovered. Not re-entrant.
   */
  exclusively<T>(work: (recovery: Recovery | undefined) => T | Promise<T>): Promise<T> {
    return this.oneAtATime(async () => {
      await this.store.prepare();
      using _lock = await lock(this.store.lockFolder);
      return await work(await recover(this.store, (recovery) => this.report(recovery)));
    });
  }

  /** Tells the user, and the transaction's ledger, of something that befell the workspace. */
  tell(transaction: string, sentences: readonly string[]): void {
    if (sentences.length === 0) return;
    const summary = sentences.join(" ");
    this.host.notify(summary);
    this.logSafely(() => {
      this.store.transactions
        .files(transaction)
        .addEffects([{ kind: "workspace", origin: "anteroom", summary }]);
      this.store.audit.add({ event: "recovered", by: "anteroom", transaction, summary });
    });
  }

  private report({ transaction, outcome, kept }: Recovery): void {
    const what = `An interrupted write of ${transaction} was ${outcome === "completed" ? "completed" : "rolled back"}.`;
    this.tell(transaction, [what, ...kept.map(describeKept)]);
    if (outcome === "completed") this.logLostDecision(transaction);
  }

  /** The process that made the decision died before it could log it. */
  private logLostDecision(transaction: string): void {
    const files = this.store.transactions.files(transaction);
    const { state, decision, digest, agent } = unlessDamaged(() => files.findRecord()) ?? {};
    if (!decision || (state !== "committed" && state !== "undone")) return;
    const summary = state === "committed" ? "Committed the changes." : "Undid the changes.";
    this.logSafely(() => {
      files.addEffects([{ kind: "decision", origin: "anteroom", summary }]);
      this.store.audit.add({ event: state, by: decision.by, transaction, digest, agent, summary });
    });
  }

  /** A full disk must not keep a recovery from ending. */
  private logSafely(log: () => void): void {
    try {
      log();
    } catch (error) {
      this.host.notify(`That could not be logged: ${messageOf(error)}.`);
    }
    this.store.announce();
  }
}

/**
 * The workspace meant by someone standing in `folder`: the nearest one that Anteroom knows, looking no
 * higher than the top of their git repository. Otherwise the folder itself.
 */
export function findWorkspaceRoot(folder: string, stateFolder = locateStateFolder()): string {
  const start = realPathSoFar(resolve(folder));
  let known: string | undefined;
  for (let at = start; ; at = dirname(at)) {
    known ??= new Store(stateFolder, at).exists() ? at : undefined;
    if (exists(join(at, ".git"))) return known ?? start;
    if (dirname(at) === at) return start;
  }
}
