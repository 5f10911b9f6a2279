import type { FSWatcher } from "node:fs";
import { sep } from "node:path";
import { disk } from "../disk/disk";
import { hasErrno } from "../model/errors";
import { childOf, isAtOrUnder, type WorkspacePath } from "../model/paths";

/** Linux watches one folder at a time; the other systems watch a whole tree. */
const HAS_RECURSIVE_WATCHES = process.platform !== "linux";

/** Says where a scan should look first. It may miss things, so it never decides anything. */
export class TreeWatcher implements Disposable {
  private readonly watchers = new Map<WorkspacePath, FSWatcher>();
  /** False once the system has refused a watch, after which only full scans see everything. */
  isComplete = true;

  constructor(
    private readonly root: string,
    private readonly onChange: (path: WorkspacePath) => void,
    private readonly isRecursive = HAS_RECURSIVE_WATCHES,
  ) {}

  isWatching(folder: WorkspacePath): boolean {
    return this.watchers.has(this.isRecursive ? "" : folder);
  }

  /** Starts watching a folder. Call it before listing the folder, so that nothing falls between. */
  enter(folder: WorkspacePath): void {
    if (this.watchers.has(folder) || !this.isComplete || (this.isRecursive && folder !== "")) return;
    try {
      const watcher = disk.watch(`${this.root}/${folder}`, this.isRecursive, (name) => {
        const path = name === null ? folder : childOf(folder, name.split(sep).join("/"));
        // A watch follows its folder when that is moved or replaced, so the next scan must make a new one.
        if (path !== "" && this.watchers.has(path)) this.leave(path);
        this.onChange(path);
      });
      this.watchers.set(folder, watcher.on("error", () => this.leave(folder)).unref());
    } catch (error) {
      if (!hasErrno(error, "ENOENT", "ENOTDIR", "EACCES")) this.isComplete = false;
    }
  }

  [Symbol.dispose](): void {
    this.leave("");
  }

  private leave(top: WorkspacePath): void {
    for (const [folder, watcher] of this.watchers) {
      if (!isAtOrUnder(folder, top)) continue;
      watcher.close();
      this.watchers.delete(folder);
    }
  }
}

/** One folder, without those inside it. If the system refuses, sweeps still find the changes. */
export function watchFolder(folder: string, onChange: (name: string) => void): Disposable {
  const watcher = new TreeWatcher(folder, onChange, false);
  watcher.enter("");
  return watcher;
}
