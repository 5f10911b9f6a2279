import { digestOf } from "../diff/digest";
import { TreeView } from "../disk/tree-view";
import { type Delta, isChange } from "../model/change";
import { type FileState, isExecutable, sameState } from "../model/file-state";
import { listSome } from "../model/text";
import type { Transaction } from "../model/transaction";
import { Approvals } from "../store/approvals";
import { type Decision, decide, namePaths } from "./decisions";
import { followWorkspace } from "./revise";
import type { StoredTransaction } from "./stored-transaction";
import type { Locked, Workspace } from "./workspace";

/** Long enough for someone to answer the agent's own prompt. */
const WRITE_PATIENCE_MS = 10 * 60_000;

/** Whether a call is waiting that, if let through, writes exactly this revision. */
export function isAgentsToWrite(stored: StoredTransaction): boolean {
  const { call, latest, revisions } = stored;
  return call?.isExact === true && latest.digest === revisions.get(1)?.digest && stored.hasCaller;
}

/** The revision's blobs already hold the base, which is all that an undo needs. */
export async function approve(
  locked: Locked,
  stored: StoredTransaction,
  decision: Pick<Decision, "by" | "past">,
): Promise<Transaction> {
  await new Approvals(stored.workspace.store).add(stored.id);
  return decide(locked, stored, {
    outcome: "approved",
    ...decision,
    summary: `Approved the changes to ${namePaths(stored)}.`,
  });
}

/** Takes an approval back. The proposal waits again, and a commit then writes it through the journal. */
export async function withdraw(locked: Locked, stored: StoredTransaction, why: string): Promise<void> {
  const summary = `${why}, so it waits for review again`;
  await stored.task.record(locked, { type: "reopened", transaction: stored.id, by: "anteroom", summary });
  new Approvals(stored.workspace.store).remove(stored.id);
  await followWorkspace(locked, stored);
}

/**
 * Ends an approval by looking at the workspace. Other bytes than the reviewed ones are the agent's only if
 * its call `hasJustEnded`; later they may be anyone's, and are merged like any other change.
 */
export async function conclude(
  locked: Locked,
  stored: StoredTransaction,
  { hasJustEnded = false } = {},
): Promise<void> {
  const { workspace } = stored;
  const reviewed = workspace.contents.of(stored).deltas;
  const tree = new TreeView(workspace.root);
  const written = asWritten(workspace, tree, reviewed);
  const differing = differingPaths(tree, reviewed);
  if (written.length === 0 || (differing.length > 0 && !hasJustEnded))
    return withdraw(locked, stored, "The agent did not write the approved change");

  const mismatch =
    differing.length > 0
      ? `The agent wrote other bytes than the reviewed ones to ${listSome(differing)}. Undo takes them out.`
      : undefined;
  const summary = mismatch ?? `Committed ${namePaths(stored)}, as the agent wrote the reviewed bytes.`;
  await recordAsWritten(locked, stored, written, {
    by: stored.decision?.by ?? "user",
    reason: mismatch,
    summary,
  });
  new Approvals(workspace.store).remove(stored.id);
}

/**
 * For a call that has run with no approval in force: its approval had lapsed, or its hook had failed. If the
 * workspace has what it proposed, that is put on record, so that it is not called held and can be undone.
 */
export async function admitUnapproved(locked: Locked, stored: StoredTransaction): Promise<void> {
  const { workspace } = stored;
  const tree = new TreeView(workspace.root);
  const proposed = [...stored.revisions.values()]
    .map((revision) => workspace.contents.of(stored, revision))
    .findLast(({ deltas }) => deltas.length > 0 && differingPaths(tree, deltas).length === 0);
  if (!proposed) return;
  const paths = listSome(
    proposed.changes.map(({ path }) => path),
    10,
  );
  const summary = `The agent wrote ${paths} while no approval was in force. Undo takes that out.`;
  const written = asWritten(workspace, tree, proposed.deltas);
  await recordAsWritten(locked, stored, written, { by: "agent", reason: summary, summary });
}

/** Ends the approvals that no hook will end. With none due it takes no lock. */
export async function concludeApprovals(workspace: Workspace): Promise<void> {
  const approvals = new Approvals(workspace.store);
  const isDue = (id: string): boolean => {
    const stored = workspace.tasks.findTransaction(id);
    if (stored?.outcome !== "approved") return true;
    const releasedAt = approvals.releasedAtMs(id);
    if (releasedAt === undefined) return !stored.hasCaller;
    const isWritten = differingPaths(workspace.files(), workspace.contents.of(stored).deltas).length === 0;
    return isWritten || Date.now() - releasedAt > WRITE_PATIENCE_MS;
  };
  if (!approvals.ids().some(isDue)) return;
  await workspace.write(async (locked) => {
    for (const id of approvals.ids().filter(isDue)) {
      const stored = workspace.tasks.findTransaction(id);
      if (stored?.outcome === "approved") await conclude(locked, stored);
      else approvals.remove(id);
    }
  });
}

/** The last revision is always what is on disk, so that an undo reverses what really happened. */
async function recordAsWritten(
  locked: Locked,
  stored: StoredTransaction,
  written: readonly Delta[],
  decision: Omit<Decision, "outcome">,
): Promise<void> {
  const { id, workspace, latest } = stored;
  const isAsReviewed = digestOf(written) === latest.digest;
  const revised = isAsReviewed ? [] : [await workspace.contents.prepare(id, stored, "agent", written)];
  await decide(locked, stored, { outcome: "committed", ...decision }, ...revised);
  if (decision.reason === undefined) return;
  stored.log([{ kind: "gap", origin: "scan", summary: decision.reason, mark: "not-held" }]);
  workspace.host.notify(decision.reason);
}

/** From the same bases to what the workspace has now. */
function asWritten({ store }: Workspace, tree: TreeView, deltas: readonly Delta[]): Delta[] {
  return deltas
    .map((delta) => ({ ...delta, after: tree.state(delta.path, store.blobs.putFile) }))
    .filter(isChange);
}

function differingPaths(tree: TreeView, deltas: readonly Delta[]): string[] {
  return deltas.filter(({ path, after }) => !sameContent(after, tree.state(path))).map(({ path }) => path);
}

/** The rest of a new file's mode comes from the agent's umask. */
function sameContent(a: FileState, b: FileState): boolean {
  if (a.kind !== "file" || b.kind !== "file") return sameState(a, b);
  return a.blob === b.blob && isExecutable(a.mode) === isExecutable(b.mode);
}
