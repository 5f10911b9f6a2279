import { applyDeltas } from "../commit/apply";
import { checkContainment } from "../commit/containment";
import { rebase } from "../commit/rebase";
import { digestOf } from "../diff/digest";
import { AnteroomError } from "../model/errors";
import { listSome } from "../model/text";
import type { Transaction } from "../model/transaction";
import { requireNoConflict, requireSaved } from "./commit";
import { decided, logDecision } from "./decisions";
import { latestRevision, moved, recordAsSeen, type Seen } from "./records";
import type { Workspace } from "./workspace";

/** Reverses a commit through the same journal. Later edits are kept; if one overlaps, nothing is written. */
export function undo(workspace: Workspace, seen: Seen): Promise<Transaction> {
  return workspace.exclusively(async () => {
    const record = recordAsSeen(workspace, seen);
    if (record.state !== "committed") {
      throw new AnteroomError(
        "conflict",
        `${record.id} is ${record.state}. Only a committed transaction can be undone.`,
      );
    }
    const { deltas, changes } = latestRevision(workspace, record);
    if (digestOf(deltas) !== record.digest)
      throw new AnteroomError(
        "damaged",
        `What is stored of ${record.id} is not what was committed, so nothing was written.`,
      );
    const reversed = deltas.map(({ path, before, after }) => ({ path, before: after, after: before }));
    const renames = changes.flatMap(({ path, from }) =>
      from === undefined ? [] : [{ from: path, path: from }],
    );
    checkContainment(workspace.root, reversed);
    const merged = rebase(workspace.store, reversed, renames);
    requireNoConflict(merged, reversed);
    requireSaved(workspace, merged.deltas);

    const undone = decided(moved(record, "committing"), "undone", "user");
    const outcome = { transaction: record.id, records: [undone] };
    workspace.tell(record.id, await applyDeltas(workspace.store, merged.deltas, outcome));
    const paths = changes.map(({ path }) => path);
    await logDecision(workspace, undone, "undone", `Undid the changes to ${listSome(paths, 10)}.`);
    return undone;
  });
}
