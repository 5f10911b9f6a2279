import { disk } from "../../disk/disk";
import { exists } from "../../disk/files";
import { isSpecial } from "../../disk/read-state";
import { TreeView } from "../../disk/tree-view";
import { changesAmong, type Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { DIRECTORY, type FileState } from "../../model/file-state";
import { childOf, foldPath, nameOf, parentOf, type WorkspacePath } from "../../model/paths";
import { HiddenPaths } from "../../policy/hidden-paths";
import type { Store } from "../../store/store";

/**
 * The workspace with some deltas laid over it, by exact path: no symlink is followed. It writes nothing
 * but blobs, and remembers listings, so make a new one after anything may have changed.
 */
export class StagedTree {
  /** Whether the policy keeps a path from agents. */
  readonly isHidden: (path: WorkspacePath) => boolean;
  private readonly workspace: TreeView;
  private readonly staged = new Map<WorkspacePath, Delta>();
  private readonly stagedNames = new Map<WorkspacePath, Set<string>>();
  private readonly sinceMade = new Map<WorkspacePath, Delta>();

  constructor(
    readonly store: Store,
    deltas: readonly Delta[],
  ) {
    this.workspace = new TreeView(store.root);
    this.isHidden = new HiddenPaths(store.root).has;
    for (const delta of deltas) this.lay(delta);
  }

  deltas(): Delta[] {
    return changesAmong(this.staged);
  }

  /** What has been staged here, on top of the deltas that it was made with. */
  steps(): Delta[] {
    return changesAmong(this.sinceMade);
  }

  stagedAt(path: WorkspacePath): Delta | undefined {
    return this.staged.get(path);
  }

  /** A path's state. A file that is not staged has no blob, as its content is not read. */
  shapeOf(path: WorkspacePath): FileState {
    const staged = this.staged.get(path)?.after;
    if (staged) return staged;
    if (this.workspace.isKnownFolder(path)) return DIRECTORY;
    return this.workspace.state(path, (_file, { size }) => ({ blob: "", size }));
  }

  /** Of a path whose shape is a file. */
  bytesOf(path: WorkspacePath): Uint8Array {
    const after = this.staged.get(path)?.after;
    return after?.kind === "file"
      ? this.store.blobs.read(after.blob)
      : disk.read(this.workspace.absolute(path));
  }

  names(folder: WorkspacePath): string[] {
    return [...new Set([...this.workspace.names(folder), ...(this.stagedNames.get(folder) ?? [])])]
      .filter((name) => this.staged.get(childOf(folder, name))?.after.kind !== "absent")
      .sort();
  }

  /** On a file system that ignores case, the spelling that the folder has. */
  actualName(folder: WorkspacePath, name: string): string {
    const path = childOf(folder, name);
    const onDisk = this.workspace.names(folder);
    if (this.staged.has(path) || onDisk.has(name) || onDisk.size === 0) return name;
    if (!exists(this.workspace.absolute(path))) return name;
    return this.names(folder).find((other) => foldPath(other) === foldPath(name)) ?? name;
  }

  /** The delta so far, with the base's content kept. `reading` is that content, if it has been read. */
  deltaAt(path: WorkspacePath, reading?: Uint8Array): Delta {
    const known = this.staged.get(path);
    if (known) return known;
    const stats = this.workspace.stat(path);
    if (stats && isSpecial(stats)) throw new AnteroomError("invalid", `${path} is a socket, pipe or device.`);
    const { blobs } = this.store;
    const before = this.workspace.state(path, (file) => (reading ? blobs.put(reading) : blobs.putFile(file)));
    return { path, before, after: before };
  }

  stage(delta: Delta): void {
    const { path } = delta;
    const before = this.sinceMade.get(path)?.before ?? this.staged.get(path)?.after ?? delta.before;
    this.sinceMade.set(path, { ...delta, before });
    this.lay(delta);
  }

  private lay(delta: Delta): void {
    const folder = parentOf(delta.path);
    this.staged.set(delta.path, delta);
    this.stagedNames.set(folder, (this.stagedNames.get(folder) ?? new Set<string>()).add(nameOf(delta.path)));
  }
}
