import { delimiter, dirname, isAbsolute, resolve } from "node:path";
import which from "which";
import { pathWithin, realPathSoFar } from "./files";

const SYSTEM_FOLDER = /^(\/(usr|s?bin|nix\/store|snap|opt\/(homebrew|local))\/|[a-z]:\\program files)/i;

/**
 * The installed copies of a program that Anteroom runs outside its guard. A PATH often leads into the
 * workspace or the home folder, where an agent can write: the first is passed over, and the second comes last.
 */
export function findPrograms(name: string, workspace: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const found = (which.sync(name, { all: true, nothrow: true, path: folders.join(delimiter) }) ?? [])
    // Windows looks in the working directory too.
    .filter((file) => folders.some((folder) => resolve(folder) === dirname(file)));
  const isInWorkspace = (file: string): boolean =>
    [file, realPathSoFar(file)].some((path) => pathWithin(workspace, path) !== undefined);
  const outside = found.filter((file) => !isInWorkspace(file));
  const ranked = [...outside.filter((file) => SYSTEM_FOLDER.test(realPathSoFar(file))), ...outside];
  // Each keeps the name that it was found by, which a version manager's shim goes by.
  const real = ranked.map(realPathSoFar);
  return ranked.filter((_, index) => real.indexOf(real[index] ?? "") === index);
}
