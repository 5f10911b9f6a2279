import type { Stats } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { isPlainFolder, removeTree } from "../disk/files";
import { isSpecial, modeOf } from "../disk/read-state";
import { isSettled, matches, rawStamp, type Stamp, stampOf } from "../disk/stamp";
import { walk } from "../disk/walk";
import { hasErrno } from "../model/errors";
import { comparePaths, nameOf, parentOf, type WorkspacePath } from "../model/paths";
import { BulkClones } from "./bulk-clones";
import { FolderLister } from "./fingerprints";
import { type Relocation, relocated } from "./relocation";
import { entrySchema, type Side, StampIndex } from "./stamp-index";

export const CLONES_FILE = "clones.log";
const BACKDATE_MS = 2500;

const cloneSchema = entrySchema.extend({
  state: z.object({ kind: z.enum(["file", "symlink", "directory"]) }),
});
type Clone = z.infer<typeof cloneSchema>;

/** What is at a path. A symlink counts as a file. */
type Found = "folder" | "file" | "uncloneable" | "nothing";

export interface IgnoredChange {
  path: WorkspacePath;
  /** The agent's version. Absent when it deleted the file. */
  file?: string;
  isFolder: boolean;
}

/** Clones of the files that git ignores, kept in step by their stamps. Never links: a link writes through. */
export class IgnoredClones {
  private readonly clones: StampIndex<Clone>;

  constructor(
    private readonly slotFolder: string,
    private readonly workspaceRoot: string,
    private readonly shadowRoot: string,
    private readonly links: Relocation,
    /** What is to be cloned for a path of the workspace's. */
    private readonly statOriginal: (path: WorkspacePath) => Stats | undefined,
  ) {
    this.clones = new StampIndex(join(slotFolder, CLONES_FILE), cloneSchema);
  }

  /** True even after the rules have changed, until the clone has been taken away. */
  has(path: WorkspacePath): boolean {
    return this.clones.get(path) !== undefined;
  }

  /** What the agent did under the shadow's ignored paths. */
  changes(inShadow: readonly WorkspacePath[]): IgnoredChange[] {
    return [...this.differences("shadow", inShadow)].flatMap(([path, found]): IgnoredChange[] => {
      const clone = this.clones.get(path);
      if (found !== "nothing")
        return [{ path, file: `${this.shadowRoot}/${path}`, isFolder: found === "folder" }];
      return clone?.shadow || isFolder(clone) ? [{ path, isFolder: isFolder(clone) }] : [];
    });
  }

  /** Remembers what the agent left as ignored, so that a later change of the rules does not make it new work. */
  abandon(inShadow: readonly WorkspacePath[]): void {
    for (const path of inShadow.filter((path) => !this.has(path)))
      this.clones.set({ path, state: { kind: "file" }, workspace: null, shadow: null });
  }

  /** Takes away whatever the agent changed. For when none is running. */
  dropChanges(inShadow: readonly WorkspacePath[]): void {
    for (const [path, found] of this.differences("shadow", inShadow)) {
      if (found !== "nothing") removeTree(`${this.shadowRoot}/${path}`);
      this.clones.delete(path);
    }
  }

  /** Gives up a path that is no longer ignored. A clone goes; a folder or the agent's own version stays. */
  disown(path: WorkspacePath): void {
    const clone = this.clones.get(path);
    if (clone && !isFolder(clone)) this.attempt(path, () => this.takeAway(path));
    this.clones.delete(path);
  }

  /**
   * Follows the workspace wherever the agent has not been. Returns the files that changed there.
   * `isWhole` says that these are all of the workspace's ignored paths.
   */
  follow(inWorkspace: readonly WorkspacePath[], isWhole: boolean): WorkspacePath[] {
    const differences = [...this.differences("workspace", inWorkspace, isWhole)];
    const outdated = new Map(differences.map(([path]) => [path, this.clones.get(path)]));
    const removed = [...outdated.keys()]
      .filter((path) => this.has(path))
      .sort(comparePaths)
      .reverse()
      .filter((path) => this.attempt(path, () => this.takeAway(path)));
    const wanted = differences
      .filter(([path, found]) => (found === "folder" || found === "file") && !this.has(path))
      .map(([path]) => path);
    using bulk = new BulkClones(join(this.slotFolder, "bulk"), this.workspaceRoot, wanted);
    const cloned = wanted.filter((path) => this.attempt(path, () => this.clone(path, bulk)));
    return [...new Set([...removed, ...cloned])].filter((path) => {
      const old = outdated.get(path);
      // A file that was too fresh for a stamp is cloned again to be safe, which is no news.
      return old ? old.workspace !== null : !isFolder(this.clones.get(path));
    });
  }

  save(): void {
    this.clones.save();
  }

  originalOf(path: WorkspacePath): Stamp {
    return this.clones.get(path)?.workspace ?? null;
  }

  /** The shadow's version is the agent's own, made on that file. */
  noteOriginal(path: WorkspacePath, workspace: Stamp): void {
    const clone = this.clones.get(path);
    if (clone && !isFolder(clone)) this.clones.set({ ...clone, workspace });
  }

  /** Whether a file is the clone of `from`, unchanged but for a move. */
  isMovedClone(from: WorkspacePath, file: string): boolean {
    const [clone, stats] = [this.clones.get(from), disk.stat(file)];
    if (!clone?.shadow || !stats) return isFolder(clone) && stats?.isDirectory() === true;
    const [size, modifiedMs, , inode] = clone.shadow;
    return matches([size, modifiedMs, stats.ctimeMs, inode], stats);
  }

  /** What is not as it was cloned, parents first, and then the clones that are gone. */
  private differences(side: Side, tops: readonly WorkspacePath[], isWhole = true): Map<WorkspacePath, Found> {
    const root = side === "shadow" ? this.shadowRoot : this.workspaceRoot;
    const folders = isWhole ? this.clones.outline().filter(isFolder) : [];
    using lister = new FolderLister(
      root,
      side,
      this.clones,
      folders.map(({ path }) => path),
    );
    const differences = new Map<WorkspacePath, Found>();
    const met = new Set<WorkspacePath>();
    const statOf = side === "shadow" ? undefined : this.statOriginal;
    for (const [path, stats] of walk(root, tops, (folder) => lister.namesToVisit(folder), statOf)) {
      met.add(path);
      if (!this.isAsCloned(side, path, stats)) differences.set(path, whatIs(path, stats));
    }
    for (const path of isWhole ? lister.pathsToMeet(() => true) : tops)
      if (!met.has(path) && this.has(path)) differences.set(path, "nothing");
    return differences;
  }

  private isAsCloned(side: Side, path: WorkspacePath, stats: Stats | undefined): boolean {
    const clone = this.clones.get(path);
    return isFolder(clone) ? stats?.isDirectory() === true : matches(clone?.[side] ?? null, stats);
  }

  private takeAway(path: WorkspacePath): boolean {
    const place = `${this.shadowRoot}/${path}`;
    const stats = disk.stat(place);
    if (!this.isAsCloned("shadow", path, stats)) return false;
    if (stats?.isDirectory()) disk.removeEmptyFolder(place);
    else disk.remove(place);
    this.clones.delete(path);
    return true;
  }

  private clone(path: WorkspacePath, bulk: BulkClones): boolean {
    const [original, place] = [`${this.workspaceRoot}/${path}`, `${this.shadowRoot}/${path}`];
    const stats = this.statOriginal(path);
    if (!stats) return false;
    const stamp = stampOf(stats);
    if (stats.isDirectory()) {
      if (!disk.stat(place)?.isDirectory()) disk.makeFolder(place);
      this.clones.set({ path, state: { kind: "directory" }, workspace: null, shadow: null });
      return true;
    }
    if (stats.isSymbolicLink()) {
      disk.symlink(this.links.intoShadow(disk.readLink(original)), place);
    } else {
      const content = relocated(original, stats, this.workspaceRoot, this.links.agentRoot);
      if (content) disk.create(place, [content], modeOf(stats));
      else if (!bulk.moveIn(path, stats, place)) disk.clone(original, place);
      // Dated into the past, so that any write by the agent moves the time.
      disk.setModified(place, isSettled(stats.mtimeMs) ? stats.mtimeMs : stats.mtimeMs - BACKDATE_MS);
    }
    const placed = disk.stat(place);
    const kind = stats.isSymbolicLink() ? "symlink" : "file";
    this.clones.set({ path, state: { kind }, workspace: stamp, shadow: placed ? rawStamp(placed) : null });
    return true;
  }

  /** The agent, or a tool in the workspace, may be changing the same path. The next pass tries again. */
  private attempt(path: WorkspacePath, step: () => boolean): boolean {
    try {
      return isPlainFolder(this.shadowRoot, parentOf(path)) && step();
    } catch (error) {
      if (hasErrno(error, "ENOENT", "ENOTDIR", "ENOTEMPTY", "EEXIST", "EACCES", "EPERM", "EBUSY"))
        return false;
      throw error;
    }
  }
}

function isFolder(clone: Clone | undefined): boolean {
  return clone?.state.kind === "directory";
}

function whatIs(path: WorkspacePath, stats: Stats): Found {
  if (stats.isDirectory()) return "folder";
  // A `.git` file names the real repository, which git in the shadow would then write.
  return isSpecial(stats) || nameOf(path) === ".git" ? "uncloneable" : "file";
}
