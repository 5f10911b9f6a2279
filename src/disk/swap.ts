import { hasErrno } from "../model/errors";
import { disk } from "./disk";
import { exists } from "./files";

/** Files with this prefix are Anteroom's own, part-way through a swap. Scans pass over them. */
export const TEMPORARY_PREFIX = ".anteroom-tmp-";

/** Moves `from` to `to` unless something is there, in which case it returns false and changes nothing. */
export function moveIfVacant(from: string, to: string): boolean {
  const stats = disk.stat(from);
  try {
    // Unlike a rename, making a link fails when the name is taken, with no gap between check and act.
    if (stats?.isSymbolicLink()) disk.symlink(disk.readLink(from), to);
    else if (stats?.isDirectory()) return renameIfVacant(from, to);
    else disk.hardLink(from, to);
  } catch (error) {
    if (hasErrno(error, "EEXIST")) return false;
    if (hasErrno(error, "EPERM", "ENOTSUP", "ENOSYS", "EISDIR")) return renameIfVacant(from, to);
    throw error;
  }
  disk.remove(from);
  return true;
}

/** For folders, and for file systems with no hard links. */
function renameIfVacant(from: string, to: string): boolean {
  if (exists(to)) return false;
  disk.rename(from, to);
  return true;
}

/**
 * Moves `path` to `aside`, and only then checks that it is what was expected, so that a write just before
 * the move is noticed. Returns false if not; the file is then back, or still aside if its name was taken.
 */
export function moveAsideIf(path: string, aside: string, isExpected: (aside: string) => boolean): boolean {
  try {
    disk.rename(path, aside);
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return false;
    throw error;
  }
  if (isExpected(aside)) return true;
  moveIfVacant(aside, path);
  return false;
}
