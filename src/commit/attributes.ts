import { join } from "node:path";
import { findRenames } from "../diff/renames";
import { disk } from "../disk/disk";
import { removeTree } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import type { Delta } from "../model/change";
import { hasErrno } from "../model/errors";
import { ancestorsOf, type WorkspacePath } from "../model/paths";
import type { Store } from "../store/store";
import type { Step } from "./plan";

/**
 * What a file has besides its bytes and its mode: an owner, an ACL and extended attributes. A commit writes new
 * files, which would have none of these, so each takes them from the file that it replaces or is renamed from.
 * A file that is deleted leaves them on an empty file in the transaction's folder, for an undo to take.
 * A folder keeps its mode in the same way.
 */
export class Attributes {
  private readonly savedFolder: string;
  private readonly renamedFrom: ReadonlyMap<Delta, Delta>;
  private readonly oldFolderOf = new Map<WorkspacePath, WorkspacePath>();
  private readonly copies: [from: string, to: string][] = [];

  constructor(
    private readonly store: Store,
    transaction: string,
    private readonly steps: readonly Step[],
  ) {
    this.savedFolder = join(store.transactionFolder(transaction), "attributes");
    this.renamedFrom = findRenames(steps, store.blobs.read);
    for (const [to, from] of this.renamedFrom) {
      const oldFolders = ancestorsOf(from.path);
      for (const [height, folder] of ancestorsOf(to.path).entries())
        if (oldFolders[height] !== undefined) this.oldFolderOf.set(folder, oldFolders[height]);
    }
  }

  /** Where the attributes are that a step's new file should have. Undefined for a file with no past. */
  sourceFor(step: Step): string | undefined {
    const { path, before } = this.renamedFrom.get(step) ?? step;
    if (before.kind === "file") return `${this.store.root}/${path}`;
    const saved = this.savedAt(step.path);
    return disk.stat(saved)?.isFile() ? saved : undefined;
  }

  /** For a folder that comes back, or takes the place of a deleted one. Its owner can always fill it. */
  folderMode({ path }: Step): number | undefined {
    const saved = [path, this.oldFolderOf.get(path) ?? path].map((each) => disk.stat(this.savedAt(each)));
    const mode = saved.find((stats) => stats?.isDirectory())?.mode;
    return mode === undefined ? undefined : mode | 0o700;
  }

  /** Makes an empty file, which has the attributes of `from` after `copy`. */
  giveTo(path: string, from: string): void {
    disk.create(path, []);
    this.copies.push([from, path]);
  }

  saveDeleted(): void {
    const deleted = this.steps.filter(
      ({ before, after }) =>
        (before.kind === "file" || before.kind === "directory") && after.kind !== before.kind,
    );
    if (deleted.length > 0) disk.ensureFolder(this.savedFolder);
    for (const { path, before } of deleted) {
      const [original, saved] = [`${this.store.root}/${path}`, this.savedAt(path)];
      removeTree(saved);
      if (before.kind === "file") this.giveTo(saved, original);
      else disk.makeFolder(saved, disk.stat(original)?.mode);
    }
  }

  /** All at once, as it takes a process. */
  copy(): void {
    if (this.copies.length === 0) return;
    const scratch = join(this.store.folder, "attribute-links");
    removeTree(scratch);
    disk.copyAttributes(this.copies, scratch);
    removeTree(scratch);
    for (const [from, to] of this.copies) copyOwner(from, to);
  }

  private savedAt(path: WorkspacePath): string {
    return join(this.savedFolder, hashBytes(path));
  }
}

function copyOwner(from: string, to: string): void {
  const [was, is] = [disk.stat(from), disk.stat(to)];
  if (!was || !is || (was.uid === is.uid && was.gid === is.gid)) return;
  // Only root may give a file away, but anyone may give it to a group of their own.
  for (const uid of [was.uid, is.uid]) {
    try {
      disk.chown(to, uid, was.gid);
      return;
    } catch (error) {
      if (!hasErrno(error, "EPERM", "EINVAL")) throw error;
    }
  }
}
