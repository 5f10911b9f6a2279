import { homedir, tmpdir } from "node:os";
import { dirname } from "node:path";
import { pathWithin, realPathSoFar } from "../disk/files";

/** Whether a folder can be made read-only without taking away what every program needs. */
export function canBeReadOnly(path: string, root: string): boolean {
  const isWithin = (folder: string): boolean => pathWithin(folder, path) !== undefined;
  return (
    !holdsEssentials(path) &&
    pathWithin(path, root) === undefined &&
    ![root, "/dev", "/proc", "/sys"].some(isWithin)
  );
}

export function holdsEssentials(folder: string): boolean {
  return [homedir(), tmpdir()].some((needed) => pathWithin(folder, realPathSoFar(needed)) !== undefined);
}

/** Every folder that one of these paths lies below. */
export function foldersAbove(paths: readonly string[]): Set<string> {
  const folders = new Set<string>();
  for (let path of paths) {
    for (; dirname(path) !== path; path = dirname(path)) folders.add(dirname(path));
  }
  return folders;
}
