import type { Stats } from "node:fs";
import { disk } from "../disk/disk";
import { type Content, contentOfBytes, readState } from "../disk/read-state";
import { FileHashes, matches, type Stamp } from "../disk/stamp";
import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import { hasErrno } from "../model/errors";
import { ABSENT, type FileState, sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { isInGitDirectory } from "../model/paths";
import { HiddenPaths } from "../policy/hidden-paths";
import type { Store } from "../store/store";
import type { IgnoredChange } from "./ignored-clones";
import { Relocation, relocated } from "./relocation";

/**
 * Reads an agent's ignored files as they would land: where one names the shadow, it is to name the workspace.
 * A file is read again only once it has changed, as there may be thousands.
 */
export class IgnoredReader {
  private readonly hashes = new FileHashes();
  private readonly links: Relocation;

  constructor(
    private readonly store: Store,
    private readonly agentRoot: string,
    private readonly hidden = new HiddenPaths(store.root),
  ) {
    this.links = new Relocation(store.root, agentRoot);
  }

  /** With the content in the store. */
  stateOf(file: string): FileState {
    const { blobs } = this.store;
    return this.read(file, (bytes) => blobs.put(bytes), this.stored);
  }

  workspace(): TreeView {
    return new TreeView(this.store.root, this.hashes.of, this.hidden.has);
  }

  /** An install writes many a file again as it was. */
  isAsInWorkspace(workspace: TreeView, { path, file }: IgnoredChange): boolean {
    const isSame = (): boolean => {
      const real = workspace.stat(path);
      if (!real || file === undefined) return !real && file === undefined;
      const isComparable = Math.max(real.size, disk.stat(file)?.size ?? 0) <= LIMITS.diffBytes;
      return isComparable && workspace.has(path, this.read(file, contentOfBytes, this.hashes.of));
    };
    return unlessInUse(isSame) ?? false;
  }

  /** `original` is the workspace's file that the agent began from. Undefined for what cannot land. */
  deltaOf(
    workspace: TreeView,
    { path, file }: IgnoredChange,
    original: Stamp,
    largest: number,
  ): Delta | undefined {
    return unlessInUse(() => {
      const [stats, real] = [file === undefined ? undefined : disk.stat(file), workspace.stat(path)];
      if (isInGitDirectory(path) || Math.max(stats?.size ?? 0, real?.size ?? 0) > largest) return undefined;
      const after = file === undefined ? ABSENT : this.stateOf(file);
      // Calling the base absent makes a file that the user has changed since a conflict.
      const isKnown = real?.isDirectory() || matches(original, real);
      const before = isKnown ? workspace.state(path, this.stored) : ABSENT;
      return sameState(before, after) ? undefined : { path, before, after };
    });
  }

  private readonly stored = (file: string, stats: Stats): Content => {
    const { blobs } = this.store;
    const content = this.hashes.of(file, stats);
    return blobs.has(content.blob) ? content : blobs.putFile(file);
  };

  private read(
    file: string,
    ofBytes: (bytes: Buffer) => Content,
    ofFile: (file: string, stats: Stats) => Content,
  ): FileState {
    const state = readState(file, undefined, (_file, stats) => {
      const bytes = relocated(file, stats, this.agentRoot, this.store.root);
      return bytes ? ofBytes(bytes) : ofFile(file, stats);
    });
    return this.links.outOfShadow(state);
  }
}

/** A build may be replacing the file this moment. */
function unlessInUse<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrno(error, "ENOENT", "EACCES", "EPERM", "EBUSY")) return undefined;
    throw error;
  }
}
