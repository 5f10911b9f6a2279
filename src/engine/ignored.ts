import { rebase } from "../commit/rebase";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import type { Content } from "../model/transaction";
import type { StoredTransaction } from "./stored-transaction";

/** The agent's changes to ignored files, which land only if the reviewer includes them. */
export function ignoredWork(stored: StoredTransaction): Content {
  const { workspace, leftOut } = stored;
  const held = new Set(
    leftOut.ignored.length > 0 ? workspace.contents.of(stored).deltas.map(({ path }) => path) : [],
  );
  const tree = workspace.files();
  return workspace.contents.describe(
    leftOut.ignored.filter(({ path, after }) => !held.has(path) && !tree.has(path, after)),
  );
}

/** Those of the paths that are among that work, merged with the workspace. */
export function ignoredAmong(stored: StoredTransaction, paths: readonly WorkspacePath[]): Delta[] {
  const { workspace } = stored;
  const named = ignoredWork(stored).deltas.filter(({ path }) => paths.includes(path));
  const {
    deltas,
    conflicts: [conflict],
  } = rebase(workspace.files(), workspace.store.blobs, named, []);
  if (conflict)
    throw new AnteroomError(
      "conflict",
      `The workspace conflicts with ${conflict.path} (${conflict.reason}).`,
    );
  return deltas;
}
