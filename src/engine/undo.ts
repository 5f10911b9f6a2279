import { checkContainment } from "../commit/containment";
import { type Rebased, rebase } from "../commit/rebase";
import { TreeView } from "../disk/tree-view";
import { nameOfBranch } from "../git/branch";
import { Git } from "../git/git";
import { headOf, reversed as reversedMove, stillDue, tipOf } from "../git/move";
import { type Delta, inverseOf } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { Content, Route, Transaction } from "../model/transaction";
import { basedHere, elsewhereOf } from "./branches";
import { requireNoConflict, requireSaved, writeToWorkspace } from "./commit";
import { namePaths } from "./decisions";
import { openTransaction, refresh } from "./revise";
import { statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Seen } from "./tasks";
import type { Workspace } from "./workspace";

const BY_HAND: Route = { kind: "staging", enforced: false, gap: { message: "An undo is yours to decide" } };

/** Reverses a commit through the same journal. Later edits are kept; if one overlaps, nothing is written. */
export function undo(workspace: Workspace, seen: Seen, { filesOnly = false } = {}): Promise<Transaction> {
  return workspace.write(async (locked) => {
    const stored = workspace.tasks.asSeen(seen);
    requireCommitted(stored);
    const inGit = filesOnly ? undefined : stored.inGit;
    const why = inGit && whyGitStays(workspace, stored.id);
    if (why)
      throw new AnteroomError(
        "conflict",
        `${why}, so the repository cannot be put back. To undo its files alone: anteroom undo ${stored.id} --files-only`,
      );
    const { changes, reversed, merged } = reversalOf(stored, filesOnly);
    const here = elsewhereOf(stored);
    const toUndo = new Set(merged.deltas.map(({ path }) => path));
    if (here !== undefined && changes.some(({ path }) => !toUndo.has(path))) {
      const message = `${stored.id} was committed on ${nameOfBranch(stored.base ?? {})}, and ${here} does not have all of it. Switch back to undo it.`;
      throw new AnteroomError("conflict", message);
    }
    requireNoConflict(merged, reversed, `To resolve that in a review: anteroom undo ${stored.id} --resolve`);
    requireSaved(workspace, merged.deltas);
    const { pushed = [], move } = stored.inGit ?? {};
    const lasting = [
      move && filesOnly && "Its git commits stay.",
      pushed.length > 0 && `What was pushed stays on the remote: ${listSome(pushed)}.`,
    ]
      .filter(Boolean)
      .join(" ");
    const summary =
      `Undid the changes to ${namePaths(stored)}${inGit ? ", and put the repository back" : ""}. ${lasting}`.trim();
    const decision = { outcome: "undone", by: "user", summary, reason: lasting || undefined } as const;
    const undone = await writeToWorkspace(
      locked,
      stored,
      merged.deltas,
      decision,
      [],
      inGit && stillDue(workspace.root, reversedMove(inGit.move)),
    );
    if (inGit) stored.task.note(...basedHere(workspace, stored.id));
    return undone;
  });
}

/** The paths where later edits keep a commit from being undone. */
export function undoConflicts(workspace: Workspace, id: string, filesOnly: boolean): WorkspacePath[] {
  const stored = workspace.tasks.transaction(id);
  requireCommitted(stored);
  return reversalOf(stored, filesOnly).merged.conflicts.map(({ path }) => path);
}

/** Holds the reverse of a commit's files as a transaction, whose conflicts are resolved like any other's. */
export async function proposeUndo(workspace: Workspace, seen: Seen): Promise<Transaction> {
  const { id } = await workspace.write((locked) => {
    const stored = workspace.tasks.asSeen(seen);
    requireCommitted(stored);
    const begun = workspace.tasks
      .transactions()
      .find((each) => each.reverses === stored.id && each.isInHand && each.hasWork);
    if (begun) return begun;
    const request = { text: `Undo: ${stored.request?.text ?? namePaths(stored)}`, source: "user" } as const;
    const task = workspace.tasks.start(locked, { agent: "undo", route: BY_HAND, preamble: [] }, request);
    const deltas = reversalOf(stored, true).reversed;
    return openTransaction(locked, task, {
      deltas,
      reverses: stored.id,
      progress: { progress: "turn-ended" },
    });
  });
  return refresh(workspace, id);
}

function requireCommitted(stored: StoredTransaction): void {
  if (stored.outcome === "committed") return;
  throw new AnteroomError(
    "conflict",
    `${stored.id} is ${statusOf(stored).state}. Only a committed transaction can be undone.`,
  );
}

/** `merged` is the reverse of what was written, carried over to the workspace as it is now. */
function reversalOf(
  stored: StoredTransaction,
  filesOnly: boolean,
): { changes: Content["changes"]; reversed: Delta[]; merged: Rebased } {
  const { contents, root, store } = stored.workspace;
  const { deltas, changes } =
    stored.inGit && !filesOnly
      ? contents.describe(contents.deltasIn(stored.inGit.written))
      : contents.of(stored);
  const reversed = deltas.map(inverseOf);
  const renames = changes.flatMap(({ path, from }) =>
    from === undefined ? [] : [{ from: path, path: from }],
  );
  checkContainment(root, reversed);
  return { changes, reversed, merged: rebase(new TreeView(root), store.blobs, reversed, renames) };
}

/** Why the git commits that a transaction landed can no longer be taken back, if that is so. */
export function whyGitStays(workspace: Workspace, id: string): string | undefined {
  const { inGit } = workspace.tasks.transaction(id);
  if (!inGit) return undefined;
  const { branch, head } = inGit.move;
  const git = new Git(workspace.root);
  const { to, ref = "" } = branch ?? {};
  const isNew =
    to !== undefined && git.lines(["rev-list", "-1", to, "--not", `${branch?.from ?? head.from}`]).length > 0;
  const tips = isNew
    ? git.lines(["for-each-ref", "--format=%(objectname)", "--contains", to, "refs/heads"])
    : [];
  if ((branch && tipOf(git, ref) !== to) || tips.some((tip) => tip !== to))
    return `Later commits build on those of ${id}`;
  return headOf(git) === head.to ? undefined : `HEAD has moved since ${id} was committed`;
}
