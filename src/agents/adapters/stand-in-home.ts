import { dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { copyTree, exists, realPathSoFar } from "../../disk/files";

/**
 * Makes a folder that stands in for `real`: every entry is a link to the real one, except along `ownPath`,
 * whose end is left for the caller. Returns a function that brings back what a program has put in place of
 * a link or beside them, such as a sign-in.
 */
export function standInFor(real: string, standIn: string, ownPath: readonly string[]): () => void {
  const [own, ...deeper] = ownPath;
  if (own === undefined) return (): void => undefined;
  disk.ensureFolder(standIn);
  const others = (folder: string): string[] => disk.list(folder).filter((name) => name !== own);
  for (const name of others(real)) disk.symlink(join(real, name), join(standIn, name));
  const bringBackDeeper = standInFor(join(real, own), join(standIn, own), deeper);

  return (): void => {
    bringBackDeeper();
    for (const name of others(standIn)) {
      const [from, to] = [join(standIn, name), realPathSoFar(join(real, name))];
      const stats = disk.stat(from);
      if (!stats || stats.isSymbolicLink()) continue;
      disk.ensureFolder(dirname(to));
      if (stats.isFile() && exists(to)) {
        // The real one may have been written since, by a session outside the run.
        if (stats.mtimeMs < (disk.stat(to)?.mtimeMs ?? 0)) continue;
        disk.clone(from, `${to}.anteroom`);
        disk.rename(`${to}.anteroom`, to);
      } else {
        copyTree(from, to);
      }
    }
  };
}
