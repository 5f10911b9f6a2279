import { homedir, tmpdir } from "node:os";
import { resolve } from "node:path";
import picomatch from "picomatch";
import { disk } from "../../disk/disk";
import { pathWithin, realPathSoFar } from "../../disk/files";
import type { Workspace } from "../../engine/workspace";
import type { Adapter } from "../adapters/adapter";
import { ADAPTERS } from "../adapters/adapters";

/** Whether a path is one of an agent's plans, its memory or a temporary file, which are not the project's. */
export function isScratch(
  { root, store, host }: Workspace,
  adapter: Adapter,
  cwd: string,
  spelled: string,
): boolean {
  const absolute = resolve(cwd, spelled);
  const real = realPathSoFar(absolute);
  const isIn = (folder: string): boolean => pathWithin(realPathSoFar(folder), real) !== undefined;
  // Neither a ".." nor a symlink turns a path of the project into a temporary one.
  const isIndirect =
    spelled.split(/[/\\]/).includes("..") ||
    pathWithin(root, absolute) !== undefined ||
    disk.stat(real)?.isSymbolicLink();
  if (isIndirect || [root, store.stateFolder, host.installation].some(isIn)) return false;

  const folder = adapter.folder();
  const isOwn = adapter.scratch.some((pattern) => {
    const { base, glob } = picomatch.scan(pattern);
    const inner = pathWithin(realPathSoFar(resolve(folder, base)), real);
    return Boolean(inner) && picomatch.isMatch(inner ?? "", glob, { dot: true });
  });
  const isConfiguration = Object.values(ADAPTERS).some((each) => isIn(each.folder()));
  // On Windows the temporary folder is inside the home folder. Elsewhere it may be the other way round.
  const isTemporary = [tmpdir(), "/tmp"].some(
    (temp) => isIn(temp) && (!isIn(homedir()) || pathWithin(homedir(), temp) !== undefined),
  );
  return isOwn || (isTemporary && !isConfiguration);
}
