import { resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { describeKept } from "../commit/kept";
import { type Recovery, recover } from "../commit/recover";
import { disk } from "../disk/disk";
import { pathWithin, realPathSoFar } from "../disk/files";
import { FileHashes } from "../disk/stamp";
import { TreeView } from "../disk/tree-view";
import type { JevAccess } from "../evidence/jev/client";
import { AnteroomError, messageOf } from "../model/errors";
import { HiddenPaths } from "../policy/hidden-paths";
import { lock } from "../store/claim";
import { checkFormat, locateStateFolder } from "../store/state-folder";
import { Store } from "../store/store";
import { Contents } from "./content";
import { Tasks } from "./tasks";

/** What a front end brings to the engine. */
export interface Host {
  /** Undefined when this front end has no key. */
  jevAccess(): JevAccess | undefined;
  /** The folder with Anteroom's own bundles. */
  installation: string;
  /** Something that the user should hear of, although they did not ask. */
  notify(message: string): void;
}

declare const isLocked: unique symbol;

/** Proof that its holder is the workspace's only writer. Whatever writes takes one, and only `write` makes one. */
export interface Locked {
  readonly [isLocked]: true;
  /** The interrupted commit that was dealt with when the lock was taken. */
  readonly recovery: Recovery | undefined;
}

/** One workspace and its store. Every function of the engine takes one. */
export class Workspace {
  readonly root: string;
  readonly store: Store;
  readonly tasks: Tasks = new Tasks(this);
  readonly contents: Contents;
  readonly hashes: FileHashes = new FileHashes();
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
    this.contents = new Contents(this.store.blobs);
  }

  /** A look at the workspace's files as they are now. No merge or finding is to quote one that is hidden. */
  files(): TreeView {
    return new TreeView(this.root, this.hashes.of, new HiddenPaths(this.root).has);
  }

  /**
   * Runs `work` as the only writer of this workspace, in any process, and only after any interrupted
   * commit has been recovered. Not re-entrant.
   */
  write<T>(work: (locked: Locked) => T | Promise<T>): Promise<T> {
    return this.oneAtATime(async () => {
      await this.store.prepare();
      using _lock = await lock(this.store.lockFolder);
      const recovery = await recover(this.store, (recovery) => this.report(recovery));
      return await work({ recovery } as Locked);
    });
  }

  /** Tells the user, and the transaction's ledger, of something that befell the workspace. */
  tell(transaction: string, sentences: readonly string[]): void {
    if (sentences.length === 0) return;
    const summary = sentences.join(" ");
    this.host.notify(summary);
    this.logSafely(() => {
      this.tasks.findTransaction(transaction)?.log([{ kind: "workspace", origin: "anteroom", summary }]);
      this.store.audit.add({ event: "recovered", by: "anteroom", transaction, summary });
    });
  }

  private report({ transaction, outcome, kept }: Recovery): void {
    const what = `An interrupted write of ${transaction} was ${outcome === "completed" ? "completed" : "rolled back"}.`;
    this.tell(transaction, [what, ...kept.map(describeKept)]);
    if (outcome === "completed") this.logLostDecision(transaction);
  }

  /** The process that made the decision died before the audit log had it. */
  private logLostDecision(transaction: string): void {
    const { outcome, decision, latest, joined } = this.tasks.findTransaction(transaction) ?? {};
    if (!decision || (outcome !== "committed" && outcome !== "undone")) return;
    const summary = outcome === "committed" ? "Committed the changes." : "Undid the changes.";
    const about = { transaction, digest: latest?.digest, agent: joined?.agent };
    this.logSafely(() => this.store.audit.add({ ...about, event: outcome, by: decision.by, summary }));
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
