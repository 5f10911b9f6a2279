// Where a git checkout begins, and where its git directories are. This is asked too often to start git for it.
import { dirname, join, resolve } from "node:path";
import { hasErrno } from "../model/errors";
import { disk } from "./disk";
import { readPart, realPathSoFar } from "./files";

/** A folder and those above it, as far as the top of its checkout. Empty if it has none. */
export function foldersUpToTop(folder: string): string[] {
  if (isTop(folder)) return [folder];
  const above = dirname(folder) === folder ? [] : foldersUpToTop(dirname(folder));
  return above.length > 0 ? [folder, ...above] : [];
}

export function topAbove(folder: string): string | undefined {
  return foldersUpToTop(folder).at(-1);
}

/** An empty `.git` does not count: Codex's sandbox leaves one wherever it may write. */
function isTop(folder: string): boolean {
  const dotGit = join(folder, ".git");
  const stats = disk.stat(dotGit);
  return stats?.isDirectory() ? ifAllowed(() => disk.list(dotGit))?.length !== 0 : stats !== undefined;
}

/** The one that has the checkout's `HEAD` and index. In a linked worktree or a submodule, `.git` is a file that names it. */
export function gitDirectoryOf(top: string): string {
  const pointer = firstLineOf(join(top, ".git"))?.replace(/^gitdir: /, "");
  return realPathSoFar(resolve(top, pointer ?? ".git"));
}

/** `common` is the one that all of a repository's worktrees share. */
export function gitDirectoriesOf(top: string): { own: string; common: string } {
  const own = gitDirectoryOf(top);
  return { own, common: resolve(own, firstLineOf(join(own, "commondir")) ?? "") };
}

/** Undefined for anything but a readable file with something in it. */
export function firstLineOf(path: string): string | undefined {
  if (!ifAllowed(() => disk.stat(path))?.isFile()) return undefined;
  const start = ifAllowed(() => readPart(path, 0, 8192).toString());
  return start?.split(/\r?\n/, 1)[0] || undefined;
}

export function ifAllowed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrno(error, "EACCES", "EPERM", "ELOOP")) return undefined;
    throw error;
  }
}
