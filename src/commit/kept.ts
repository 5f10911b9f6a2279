import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { copyTree, exists, removeTree, syncAll } from "../disk/files";
import { TEMPORARY_PREFIX } from "../disk/swap";
import type { FileState } from "../model/file-state";
import { nameOf, type WorkspacePath } from "../model/paths";
import type { Store } from "../store/store";

/** A path that someone else changed part-way. What the workspace has there was left alone. */
export interface Kept {
  path: WorkspacePath;
  /** Where the version from before the commit now is, if there was one. */
  earlierVersion?: string;
  /** Where a version now is that was written after it had lost its name, through a file left open. */
  lateVersion?: string;
}

export function describeKept({ path, earlierVersion, lateVersion }: Kept): string {
  if (lateVersion)
    return `${path} was written to while it was being replaced. That version is kept at ${lateVersion}.`;
  const where = earlierVersion ? ` Its earlier version is kept at ${earlierVersion}.` : "";
  return `${path} was changed meanwhile, and is left as it is.${where}`;
}

/**
 * The place in a transaction's folder for what a commit had under one temporary name. It is the same at
 * every attempt and whole once it is there, so a recovery that is run again finds and reports it again.
 */
export class KeptCopy {
  private readonly folder: string;
  private readonly name: string;

  constructor(
    private readonly store: Store,
    transaction: string,
    path: WorkspacePath,
    private readonly temporary: WorkspacePath,
  ) {
    this.folder = join(store.keptFolder(transaction), nameOf(temporary).slice(TEMPORARY_PREFIX.length));
    this.name = nameOf(path);
  }

  find(): string | undefined {
    return exists(this.folder) ? join(this.folder, this.name) : undefined;
  }

  /** Moves the temporary file here. The copy outlasts a power cut before the original goes. */
  async take(): Promise<void> {
    const original = `${this.store.root}/${this.temporary}`;
    await this.fill((copy) => copyTree(original, copy));
    removeTree(original);
  }

  async takeFromStore(state: FileState): Promise<void> {
    const { blobs } = this.store;
    if (state.kind === "symlink") await this.fill((copy) => disk.symlink(state.target, copy));
    if (state.kind === "file" && blobs.isIntact(state.blob))
      await this.fill((copy) => blobs.copyTo(state.blob, copy, state.mode));
  }

  private async fill(write: (copy: string) => void): Promise<void> {
    const part = `${this.folder}.part`;
    removeTree(part);
    disk.ensureFolder(part);
    write(join(part, this.name));
    await syncAll(filesAndFolders(part));
    removeTree(this.folder);
    disk.rename(part, this.folder);
    const kept = dirname(this.folder);
    await syncAll([kept, dirname(kept), this.store.transactionsFolder]);
  }
}

function filesAndFolders(path: string): string[] {
  if (disk.stat(path)?.isSymbolicLink()) return [];
  return [path, ...disk.list(path).flatMap((name) => filesAndFolders(join(path, name)))];
}
