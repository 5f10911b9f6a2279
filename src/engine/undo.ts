import { checkContainment } from "../commit/containment";
import { rebase } from "../commit/rebase";
import { TreeView } from "../disk/tree-view";
import { nameOfBranch } from "../git/branch";
import { AnteroomError } from "../model/errors";
import type { Transaction } from "../model/transaction";
import { elsewhereOf } from "./branches";
import { requireNoConflict, requireSaved, writeToWorkspace } from "./commit";
import { namePaths } from "./decisions";
import { statusOf } from "./status";
import type { Seen } from "./tasks";
import type { Workspace } from "./workspace";

/** Reverses a commit through the same journal. Later edits are kept; if one overlaps, nothing is written. */
export function undo(workspace: Workspace, seen: Seen): Promise<Transaction> {
  return workspace.write((locked) => {
    const stored = workspace.tasks.asSeen(seen);
    if (stored.outcome !== "committed") {
      throw new AnteroomError(
        "conflict",
        `${stored.id} is ${statusOf(stored).state}. Only a committed transaction can be undone.`,
      );
    }
    const { deltas, changes } = workspace.contents.of(stored);
    const reversed = deltas.map(({ path, before, after }) => ({ path, before: after, after: before }));
    const renames = changes.flatMap(({ path, from }) =>
      from === undefined ? [] : [{ from: path, path: from }],
    );
    checkContainment(workspace.root, reversed);
    const merged = rebase(new TreeView(workspace.root), workspace.store.blobs, reversed, renames);
    const here = elsewhereOf(stored);
    const toUndo = new Set(merged.deltas.map(({ path }) => path));
    if (here !== undefined && changes.some(({ path }) => !toUndo.has(path))) {
      const message = `${stored.id} was committed on ${nameOfBranch(stored.base ?? {})}, and ${here} does not have all of it. Switch back to undo it.`;
      throw new AnteroomError("conflict", message);
    }
    requireNoConflict(merged, reversed);
    requireSaved(workspace, merged.deltas);
    const summary = `Undid the changes to ${namePaths(stored)}.`;
    return writeToWorkspace(locked, stored, merged.deltas, { outcome: "undone", by: "user", summary });
  });
}
