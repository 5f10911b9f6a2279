// Arranges what an agent keeps in its home folder, for a guarded run.

import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { disk } from "../../disk/disk";
import { copyTree, exists, pathWithin, realPathSoFar, removeTree, uniqueName } from "../../disk/files";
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
export function bringBack(
  real: string,
  standIn: string,
  [own, ...deeper]: readonly string[],
  workspace: string,
): void {
  if (own === undefined) return;
  bringBack(join(real, own), join(standIn, own), deeper, workspace);
  for (const name of disk.list(standIn).filter((name) => name !== own)) {
    const [from, to] = [join(standIn, name), realPathSoFar(join(real, name))];
    const stats = disk.stat(from);
    // This runs outside the guard, so it must not be a way to the real files or to Anteroom's own state.
    const isGuarded = [workspace, locateStateFolder()].some((folder) => pathWithin(folder, to) !== undefined);
    if (!stats || stats.isSymbolicLink() || isGuarded) continue;
    disk.ensureFolder(dirname(to));
    if (!exists(to)) copyTree(from, to);
    // The real one may have been written since, by a session outside the run.
    else if (stats.isFile() && stats.mtimeMs >= (disk.stat(to)?.mtimeMs ?? 0)) {
      disk.clone(from, `${to}.anteroom`);
      disk.rename(`${to}.anteroom`, to);
    }
  }
}

/** Makes `alias` a link to the folder `real`. What `alias` had of its own moves there, where its name is free. */
export function shareFolder(alias: string, real: string): void {
  for (const folder of [real, dirname(alias)]) disk.ensureFolder(folder);
  if (realPathSoFar(alias) === realPathSoFar(real)) return;
  const isFolder = disk.stat(alias)?.isDirectory();
  for (const name of isFolder ? disk.list(alias) : [])
    if (!exists(join(real, name))) disk.rename(join(alias, name), join(real, name));
  if (isFolder && disk.list(alias).length > 0) disk.rename(alias, `${alias}-${uniqueName()}`);
  else removeTree(alias);
  // On Windows a junction needs no privilege.
  symlinkSync(real, alias, "junction");
}

export function homeFolder(name: string, variable: string): string {
  return process.env[variable] || join(homedir(), name);
}
