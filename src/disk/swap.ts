import { hasErrno } from "../model/errors";
import { disk } from "./disk";
import { exists } from "./files";

/** Files with this prefix are Anteroom's own, part-way through a swap. Scans pass over them. */
export const TEMPORARY_PREFIX = ".anteroom-tmp-";

/** Moves `from` to `to` unless something is there, in which case it returns false and changes nothing. */
export function moveIfVacant(from: string, to: string): boolean {
  if (!nameIfVacant(from, to)) return false;
  disk.remove(from);
  return true;
}

/** The first half of a move: `from` keeps its old name too, where the file system can give it two. */
export function nameIfVacant(from: string, to: string): boolean {
  const stats = disk.stat(from);
  if (stats?.isDirectory()) return renameIfVacant(from, to);
  try {
    // Unlike a rename, making a link fails when the name is taken, with no gap between check and act.
    if (stats?.isSymbolicLink()) disk.symlink(disk.readLink(from), to);
    else disk.hardLink(from, to);
    return true;
  } catch (error) {
    if (hasErrno(error, "EEXIST")) return false;
    if (hasErrno(error, "EPERM", "ENOTSUP", "ENOSYS", "EISDIR")) return renameIfVacant(from, to);
    throw error;
  }
}

/** For folders, and for file systems with no hard links. */
function renameIfVacant(from: string, to: string): boolean {
  if (exists(to)) return false;
  disk.rename(from, to);
  return true;
}

/** False if `from` has just gone. */
export function moveIfPresent(from: string, to: string): boolean {
  try {
    disk.rename(from, to);
    return true;
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return false;
    throw error;
  }
}
