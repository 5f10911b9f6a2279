import type { Stats } from "node:fs";
import { hasErrno } from "../model/errors";
import { ABSENT, type FileState, sameState } from "../model/file-state";
import { nameOf, parentOf, type WorkspacePath } from "../model/paths";
import { disk } from "./disk";
import { failedWithin } from "./files";
import { hashFile, type ReadContent, readState } from "./read-state";

/**
 * A look at a folder tree that never passes through a symlink and matches names exactly, even where the
 * file system ignores case. It remembers listings, so make a new one after anything may have changed.
 */
export class TreeView {
  private readonly listings = new Map<WorkspacePath, ReadonlySet<string>>();

  constructor(
    readonly root: string,
    private readonly hash: ReadContent = hashFile,
    /** Such a path counts as absent. It is still among its folder's names, so the folder is not taken for empty. */
    private readonly isHidden: (path: WorkspacePath) => boolean = () => false,
  ) {}

  absolute(path: WorkspacePath): string {
    return path === "" ? this.root : `${this.root}/${path}`;
  }

  names(folder: WorkspacePath): ReadonlySet<string> {
    let names = this.listings.get(folder);
    if (!names) {
      names = new Set(this.stat(folder)?.isDirectory() ? disk.list(this.absolute(folder)) : []);
      this.listings.set(folder, names);
    }
    return names;
  }

  /** Whether something has been listed in it already, which takes no call to tell. */
  isKnownFolder(path: WorkspacePath): boolean {
    return Boolean(this.listings.get(path)?.size);
  }

  isListed(path: WorkspacePath): boolean {
    return path === "" || (this.names(parentOf(path)).has(nameOf(path)) && !this.isHidden(path));
  }

  stat(path: WorkspacePath): Stats | undefined {
    return this.isListed(path) ? disk.stat(this.absolute(path)) : undefined;
  }

  state(path: WorkspacePath, readContent = this.hash): FileState {
    const stats = this.stat(path);
    return stats ? readState(this.absolute(path), stats, readContent) : ABSENT;
  }

  /** Whether a path is known to have this state. One that may not be read is not. */
  has(path: WorkspacePath, state: FileState): boolean {
    return this.ifReadable(() => sameState(this.state(path), state)) ?? false;
  }

  /** Undefined if `read` comes to a file or a folder of this tree that the user may not read. */
  ifReadable<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (hasErrno(error, "EACCES", "EPERM") && failedWithin(this.root, error) !== undefined)
        return undefined;
      throw error;
    }
  }
}
