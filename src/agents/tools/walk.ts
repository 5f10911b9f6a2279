import { findOwnRepository } from "../../git/git";
import { IgnoreRules } from "../../git/ignore-rules";
import { hasErrno } from "../../model/errors";
import type { FileState } from "../../model/file-state";
import { childOf, isInGitDirectory, type WorkspacePath } from "../../model/paths";
import type { StagedTree } from "../../routes/staging/staged-tree";

export interface Entry {
  path: WorkspacePath;
  shape: FileState;
  isIgnored: boolean;
}

/**
 * What lies under a folder, in order, down to some depth. It enters no symlink, no `.git` and no ignored
 * folder, and leaves out what is hidden. Nothing counts as ignored that is staged, or that lies in an ignored
 * folder which was asked for.
 */
export function* walk(
  tree: StagedTree,
  start: WorkspacePath,
  depth = Number.POSITIVE_INFINITY,
): Generator<Entry> {
  const { root } = tree.store;
  const rules = new IgnoreRules(root, findOwnRepository(root));
  const heedsRules = start === "" || !rules.ignores(start, true);

  function* under(folder: WorkspacePath, levels: number): Generator<Entry> {
    for (const name of ifPermitted(() => tree.names(folder)) ?? []) {
      const path = childOf(folder, name);
      const shape =
        isInGitDirectory(name) || tree.isHidden(path) ? undefined : ifPermitted(() => tree.shapeOf(path));
      if (!shape || shape.kind === "absent") continue;
      const isFolder = shape.kind === "directory";
      const isIgnored = heedsRules && !tree.stagedAt(path) && rules.ignores(path, isFolder);
      yield { path, shape, isIgnored };
      if (isFolder && !isIgnored && levels > 1) yield* under(path, levels - 1);
    }
  }
  yield* under(start, depth);
}

/** One file that is locked, or has just gone, must not end a look at all the others. */
export function ifPermitted<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (hasErrno(error, "EACCES", "EPERM", "EBUSY", "ENOENT")) return undefined;
    throw error;
  }
}
