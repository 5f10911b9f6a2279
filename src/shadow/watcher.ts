import { EventEmitter, once } from "node:events";
import { isInGitDirectory, nameOf, type WorkspacePath } from "../model/paths";
import { WHOLE_TREE } from "./scanner";
import type { ShadowTree } from "./tree";
import { TreeWatcher, watchFolder } from "./tree-watcher";

/** How long the agent's files must rest before they make a revision. */
const QUIET_MS = 700;
/** Long enough for an editor to finish a save. */
const SAVE_MS = 100;
/** Git moves a branch just after it has written the index. */
const GIT_MS = 500;
/** A command that ends sooner than this never pays for watchers. */
const FIRST_SWEEP_MS = 400;
/** Full scans catch what watchers miss, within this share of the time. */
const SWEEP_SHARE = { watched: 1 / 100, unwatched: 1 / 10 };
const SWEEP_FLOOR_MS = { watched: 15_000, unwatched: 2000 };

/** Where to look for changes. */
export interface Scope {
  inWorkspace: readonly WorkspacePath[];
  inShadow: readonly WorkspacePath[];
  /** The user's git may have been at work. */
  isGitMoved: boolean;
}

/** One pass over a live run. */
export interface Due extends Scope {
  /** Everything is to be scanned, for what the watchers have missed. */
  isSweep: boolean;
  /** The agent was not writing just now. */
  isQuiet: boolean;
}

/** Turns watchers and timers into passes over a live run, one at a time. */
export class Watcher implements Disposable {
  private readonly changed = { inWorkspace: new Set<WorkspacePath>(), inShadow: new Set<WorkspacePath>() };
  private readonly timers: Partial<Record<"quiet" | "save" | "git" | "sweep", NodeJS.Timeout>> = {};
  private readonly trees: readonly [TreeWatcher, TreeWatcher];
  private readonly others: Disposable[];
  private isSweepDue = false;
  private isGitMoved = false;
  private isDue = false;
  private isStopped = false;
  private readonly bell = new EventEmitter();

  constructor(
    private readonly shadow: ShadowTree,
    alsoIn: string | undefined,
  ) {
    this.trees = [
      new TreeWatcher(shadow.store.root, (path) => this.onWorkspaceChange(path)),
      new TreeWatcher(shadow.root, (path) => this.onShadowChange(path)),
    ];
    const onGitChange = (): void =>
      this.after("git", GIT_MS, () => {
        this.isGitMoved = true;
      });
    this.others = [
      shadow.store.watch(() => this.wake()),
      watchFolder(shadow.writer.spareFolder, (name) => this.onLateWrite(name)),
      ...(alsoIn === undefined ? [] : [watchFolder(alsoIn, () => this.wake())]),
      ...shadow.mirrors.map(({ real }) => watchFolder(real.gitFolder, onGitChange)),
    ];
    this.sweepAfter(FIRST_SWEEP_MS);
  }

  async *passes(): AsyncGenerator<Due> {
    while (!this.isStopped) {
      if (!this.isDue) await once(this.bell, "ring");
      if (this.isStopped) return;
      const [due, started] = [this.take(), performance.now()];
      yield due;
      if (!due.isSweep) continue;
      const kind = this.trees.every(({ isComplete }) => isComplete) ? "watched" : "unwatched";
      this.sweepAfter(Math.max(SWEEP_FLOOR_MS[kind], (performance.now() - started) / SWEEP_SHARE[kind]));
    }
  }

  [Symbol.dispose](): void {
    this.isStopped = true;
    this.shadow.tracked.scanner.watcher = undefined;
    this.shadow.held.scanner.watcher = undefined;
    for (const timer of Object.values(this.timers)) clearTimeout(timer);
    for (const watcher of [...this.trees, ...this.others]) watcher[Symbol.dispose]();
    this.wake();
  }

  private take(): Due {
    const [isSweep, isGitMoved] = [this.isSweepDue, this.isSweepDue || this.isGitMoved];
    const drain = (paths: Set<WorkspacePath>, isResting: boolean): WorkspacePath[] => {
      const drained = isSweep ? [...WHOLE_TREE] : isResting ? [...paths] : [];
      if (drained.length > 0) paths.clear();
      return drained;
    };
    const isQuiet = this.timers.quiet === undefined;
    this.isDue = false;
    this.isSweepDue = false;
    this.isGitMoved = false;
    return {
      inWorkspace: drain(this.changed.inWorkspace, this.timers.save === undefined),
      inShadow: drain(this.changed.inShadow, isQuiet),
      isSweep,
      isGitMoved,
      isQuiet,
    };
  }

  private onWorkspaceChange(path: WorkspacePath): void {
    if (isInGitDirectory(path)) return;
    if (nameOf(path) === ".gitignore") this.shadow.rules.forget();
    this.changed.inWorkspace.add(path);
    // Not put off by later saves, or a log that never rests would hold back the user's edits.
    if (!this.timers.save) this.after("save", SAVE_MS);
  }

  private onShadowChange(path: WorkspacePath): void {
    if (isInGitDirectory(path) || !this.shadow.tracks(path)) return;
    this.changed.inShadow.add(path);
    this.after("quiet", QUIET_MS);
  }

  private onLateWrite(name: string): void {
    const path = this.shadow.writer.originOf(name);
    if (path !== undefined) this.onShadowChange(path);
  }

  private sweepAfter(delayMs: number): void {
    if (this.isStopped) return;
    this.after("sweep", delayMs, () => {
      [this.shadow.tracked.scanner.watcher, this.shadow.held.scanner.watcher] = this.trees;
      this.isSweepDue = true;
    });
  }

  private after(name: keyof Watcher["timers"], delayMs: number, then?: () => void): void {
    clearTimeout(this.timers[name]);
    this.timers[name] = setTimeout(() => {
      delete this.timers[name];
      then?.();
      this.wake();
    }, delayMs);
  }

  private wake(): void {
    this.isDue = true;
    this.bell.emit("ring");
  }
}
