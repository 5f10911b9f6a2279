import { dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { copyTree, exists, pathWithin, realPathSoFar } from "../../disk/files";
import { locateStateFolder } from "../../store/state-folder";

/** Makes a folder that stands in for `real`: each entry is a link to the real one, except along `ownPath`. */
export function standInFor(real: string, standIn: string, [own, ...deeper]: readonly string[]): void {
  if (own === undefined) return;
  disk.ensureFolder(standIn);
  for (const name of disk.list(real).filter((name) => name !== own))
    disk.symlink(join(real, name), join(standIn, name));
  standInFor(join(real, own), join(standIn, own), deeper);
}

/** Copies back what a program has put beside the links or in their place, such as a sign-in. */
export function bringBack(real: string, standIn: string, [own, ...deeper]: readonly string[]): void {
  if (own === undefined) return;
  bringBack(join(real, own), join(standIn, own), deeper);
  for (const name of disk.list(standIn).filter((name) => name !== own)) {
    const [from, to] = [join(standIn, name), realPathSoFar(join(real, name))];
    const stats = disk.stat(from);
    // This runs outside the guard, so it must not be a way to Anteroom's own state.
    if (!stats || stats.isSymbolicLink() || pathWithin(locateStateFolder(), to) !== undefined) continue;
    disk.ensureFolder(dirname(to));
    if (!exists(to)) copyTree(from, to);
    // The real one may have been written since, by a session outside the run.
    else if (stats.isFile() && stats.mtimeMs >= (disk.stat(to)?.mtimeMs ?? 0)) {
      disk.clone(from, `${to}.anteroom`);
      disk.rename(`${to}.anteroom`, to);
    }
  }
}
