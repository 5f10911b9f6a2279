import { resolve } from "node:path";
import { disk } from "../disk/disk";
import { failedWithin, pathWithin, realPathSoFar } from "../disk/files";
import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import { AnteroomError, hasErrno, reasonOf } from "../model/errors";
import {
  ancestorsOf,
  childOf,
  foldPath,
  isAtOrUnder,
  isInGitDirectory,
  type WorkspacePath,
} from "../model/paths";

/** Refuses any delta that would write outside the workspace or into a `.git`, as the tree stands now. */
export function checkContainment(root: string, deltas: readonly Delta[]): void {
  unreadableAsConflict(root, () => checkPaths(new TreeView(root), deltas));
}

/** Nothing is known of what may not be read, so nothing may be written over it. */
export function unreadableAsConflict<T>(root: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const path = hasErrno(error, "EACCES", "EPERM") ? failedWithin(root, error) : undefined;
    if (path === undefined) throw error;
    throw new AnteroomError(
      "conflict",
      `${path || root} cannot be read (${reasonOf(error)}), so nothing was written.`,
    );
  }
}

function checkPaths(tree: TreeView, deltas: readonly Delta[]): void {
  const { root } = tree;
  const replaced = new Set(deltas.filter(({ before }) => before.kind === "symlink").map(({ path }) => path));
  const folders = new Set(["", ...deltas.flatMap(({ path }) => ancestorsOf(path))]);
  const gitDirectories = [...folders].flatMap((folder) => gitDirectoryNamedIn(tree, folder) ?? []);
  const isGits = (path: WorkspacePath): boolean =>
    isInGitDirectory(path) || gitDirectories.some((folder) => isAtOrUnder(foldPath(path), folder));

  const checked = new Set<WorkspacePath>();
  for (const { path } of deltas) {
    if (pathWithin(root, tree.absolute(path)) !== path)
      throw denied(path, "is not a plain path in the workspace");
    if (isGits(path)) throw denied(path, "is inside a git directory");
    for (const folder of ancestorsOf(path)) {
      if (checked.has(folder)) break;
      checked.add(folder);
      if (replaced.has(folder) || !tree.stat(folder)?.isSymbolicLink()) continue;
      const target = pathWithin(root, realPathSoFar(tree.absolute(folder)));
      if (target === undefined)
        throw denied(path, `leads outside the workspace through the symlink ${folder}`);
      if (isGits(target)) throw denied(path, `leads into a git directory through the symlink ${folder}`);
    }
  }
}

/** A git directory can have any name, when `.git` is a symlink or a file that points to it. Folded. */
function gitDirectoryNamedIn(tree: TreeView, folder: WorkspacePath): WorkspacePath | undefined {
  const entry = childOf(folder, ".git");
  const stats = tree.stat(entry);
  // A workspace that is itself part of a git directory is told from a worktree kept there by its `.git`.
  if (!stats) return folder === "" && isInGitDirectory(tree.root) ? "" : undefined;
  const pointer = stats.isFile() ? /^gitdir: (.*)/.exec(disk.read(tree.absolute(entry)).toString()) : null;
  const target = pathWithin(tree.root, realPathSoFar(resolve(tree.absolute(folder), pointer?.[1] ?? ".git")));
  return target && foldPath(target);
}

function denied(path: WorkspacePath, why: string): AnteroomError {
  return new AnteroomError("denied", `${path} ${why}, so nothing was written.`);
}
