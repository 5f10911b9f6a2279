import type * as z from "zod";
import { disk } from "../disk/disk";
import { uniqueName } from "../disk/files";
import { readState } from "../disk/read-state";
import { TEMPORARY_PREFIX } from "../disk/swap";
import { TreeView } from "../disk/tree-view";
import { type Delta, deltaSchema, isFolderOnly } from "../model/change";
import { AnteroomError } from "../model/errors";
import { ABSENT, DIRECTORY, type FileState, sameState } from "../model/file-state";
import {
  ancestorsOf,
  byPath,
  childOf,
  parentOf,
  type WorkspacePath,
  workspacePathSchema,
} from "../model/paths";
import { checkContainment } from "./containment";

/** A delta, with the names that its two versions have while they are not in place. */
export const stepSchema = deltaSchema.extend({ staged: workspacePathSchema, aside: workspacePathSchema });
export type Step = z.infer<typeof stepSchema>;

export function changedMeanwhile(path: WorkspacePath): AnteroomError {
  return new AnteroomError("conflict", `${path} changed in the workspace, so nothing was written.`);
}

/** Every folder whose names the steps change, and that is there now. */
export function foldersOf(root: string, steps: readonly Step[]): string[] {
  const tree = new TreeView(root);
  const folders = new Set(steps.flatMap(({ path, aside }) => [parentOf(path), parentOf(aside)]));
  return [...folders]
    .filter((folder) => tree.stat(folder)?.isDirectory())
    .map((folder) => tree.absolute(folder));
}

/** Whether an absolute path has this state and nothing more: a folder must be empty. */
export function holdsOnly(path: string, state: FileState, stats = disk.stat(path)): boolean {
  if (state.kind === "directory") return stats?.isDirectory() === true && disk.list(path).length === 0;
  return sameState(readState(path, stats), state);
}

/**
 * Turns deltas into steps in path order, after checking every base.
 * Folders are lenient: a missing one is made, and one that still holds other files stays.
 */
export function planSteps(tree: TreeView, deltas: readonly Delta[]): Step[] {
  checkContainment(tree.root, deltas);
  const planned = new Map<WorkspacePath, Delta>();

  // Deepest first, so that a folder's fate is decided after that of its contents.
  for (const delta of deltas.toSorted(byPath).reverse()) {
    const current = tree.state(delta.path);
    if (isFolderOnly(delta) && sameState(current, delta.after)) continue;
    if (!sameState(current, delta.before)) throw changedMeanwhile(delta.path);
    if (current.kind === "directory" && !isEmptied(tree, delta.path, planned)) {
      if (isFolderOnly(delta)) continue;
      throw new AnteroomError(
        "conflict",
        `The folder ${delta.path} holds other files, so nothing was written.`,
      );
    }
    planned.set(delta.path, delta);
  }
  addMissingFolders(tree, planned);

  const prefix = `${TEMPORARY_PREFIX}${uniqueName()}`;
  return [...planned.values()].sort(byPath).map((delta, index) => {
    // The nearest folder that is there throughout: the same file system, so a rename can reach it.
    const lasting = ancestorsOf(delta.path).find((folder) => !planned.has(folder)) ?? "";
    const name = childOf(lasting, `${prefix}-${index}`);
    return { ...delta, staged: `${name}.new`, aside: `${name}.old` };
  });
}

function isEmptied(
  tree: TreeView,
  folder: WorkspacePath,
  planned: ReadonlyMap<WorkspacePath, Delta>,
): boolean {
  return [...tree.names(folder)].every((name) => planned.get(childOf(folder, name))?.after.kind === "absent");
}

function addMissingFolders(tree: TreeView, planned: Map<WorkspacePath, Delta>): void {
  const arriving = [...planned.values()].filter(({ after }) => after.kind !== "absent");
  for (const folder of new Set(arriving.flatMap(({ path }) => ancestorsOf(path)))) {
    const delta = planned.get(folder);
    if (delta && delta.after.kind !== "directory") throw changedMeanwhile(folder);
    const stats = tree.stat(folder);
    if (delta || stats?.isDirectory()) continue;
    if (stats) throw changedMeanwhile(folder);
    planned.set(folder, { path: folder, before: ABSENT, after: DIRECTORY });
  }
}
