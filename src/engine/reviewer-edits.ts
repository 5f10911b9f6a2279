import { withConflictMarkers } from "../diff/merge";
import { decodeText } from "../diff/text";
import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import { ABSENT, DEFAULT_FILE_MODE, DIRECTORY, type FileState, sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { ancestorsOf, isWorkspacePath, type WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { Transaction } from "../model/transaction";
import { noteEdit } from "./marks";
import { refresh, revise } from "./revise";
import { requireHeld, requireInHand, statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Seen } from "./tasks";
import type { Locked, Workspace } from "./workspace";

/** A conflict as the reviewer is shown it. */
export interface ConflictView {
  /** What the workspace held. Resolving is refused if that has changed again. */
  inWorkspace: FileState;
  /** Both versions between markers, where both are text. */
  marked: Uint8Array | undefined;
}

/** Replaces a proposed file's content with the reviewer's, as a new revision. */
export function editProposal(
  workspace: Workspace,
  seen: Seen,
  path: WorkspacePath,
  bytes: Uint8Array,
): Promise<Transaction> {
  return amend(workspace, seen, async (locked, stored) => {
    requireHeld(stored);
    if (!isWorkspacePath(path)) throw new AnteroomError("invalid", `${path} is not a path in the workspace.`);
    const delta = workspace.contents.of(stored).deltas.find((delta) => delta.path === path);
    const before = delta?.before ?? new TreeView(workspace.root).state(path, workspace.store.blobs.putFile);
    const after = edited(workspace, { before, after: delta?.after ?? before }, bytes);
    const earlier = stored.latest;
    await replaceDeltas(locked, stored, [{ path, before, after }], `The reviewer edited ${path}`);
    await noteEdit(locked, stored, earlier, path);
  });
}

export function viewConflict(workspace: Workspace, seen: Seen, path: WorkspacePath): ConflictView {
  const { blobs } = workspace.store;
  const { before, after } = conflictingDelta(workspace.tasks.asSeen(seen), path);
  const inWorkspace = new TreeView(workspace.root).state(path, blobs.putFile);
  const textOf = (state: FileState): Uint8Array | undefined => {
    if (state.kind === "absent") return new Uint8Array();
    const bytes =
      state.kind === "file" && state.size <= LIMITS.diffBytes ? blobs.read(state.blob) : undefined;
    return bytes && decodeText(bytes) !== undefined ? bytes : undefined;
  };
  const [base, ours, theirs] = [before, inWorkspace, after].map(textOf);
  const canMark = base && ours && theirs && inWorkspace.kind === "file" && after.kind === "file";
  return {
    inWorkspace,
    marked: canMark
      ? withConflictMarkers(base, ours, theirs, { ours: "workspace", theirs: "proposal" })
      : undefined,
  };
}

/** Settles one conflict, with one side whole or with the reviewer's own bytes. */
export function resolveConflict(
  workspace: Workspace,
  seen: Seen,
  path: WorkspacePath,
  inWorkspace: FileState,
  resolution: "workspace" | "proposal" | Uint8Array,
): Promise<Transaction> {
  return amend(workspace, seen, (locked, stored) => {
    const proposed = conflictingDelta(stored, path).after;
    const before = new TreeView(workspace.root).state(path, workspace.store.blobs.putFile);
    if (!sameState(before, inWorkspace)) {
      throw new AnteroomError(
        "conflict",
        `${path} has changed in the workspace again. Open the conflict afresh.`,
      );
    }
    const sides = { workspace: before, proposal: proposed };
    const after =
      typeof resolution === "string"
        ? sides[resolution]
        : edited(workspace, { before, after: proposed }, resolution);
    return replaceDeltas(
      locked,
      stored,
      [{ path, before, after }],
      `The reviewer resolved the conflict in ${path}`,
    );
  });
}

/** Adds ignored files that the agent changed to its transaction, as a new revision. */
export function includeIgnored(
  workspace: Workspace,
  seen: Seen,
  paths: readonly WorkspacePath[],
): Promise<Transaction> {
  return amend(workspace, seen, (locked, stored) => withIgnoredFiles(locked, stored, paths));
}

/** Passes over any path that is not a listed ignored file. */
export async function withIgnoredFiles(
  locked: Locked,
  stored: StoredTransaction,
  paths: readonly WorkspacePath[],
): Promise<void> {
  const included = includableDeltas(stored).filter(({ path }) => paths.includes(path));
  if (included.length === 0) return;
  requireInHand(stored);
  const summary = `The reviewer included the ignored ${listSome(included.map(({ path }) => path))}`;
  return replaceDeltas(locked, stored, included, summary);
}

export function includableDeltas(stored: StoredTransaction): Delta[] {
  const {
    workspace,
    leftOut: { ignored },
  } = stored;
  if (ignored.length === 0) return [];
  const held = new Set(workspace.contents.of(stored).deltas.map(({ path }) => path));
  const tree = new TreeView(workspace.root);
  return ignored.filter(({ path, after }) => !held.has(path) && !sameState(tree.state(path), after));
}

function conflictingDelta(stored: StoredTransaction, path: WorkspacePath): Delta {
  const delta = stored.workspace.contents.of(stored).deltas.find((delta) => delta.path === path);
  if (delta && statusOf(stored).conflicts.some((conflict) => conflict.path === path)) return delta;
  throw new AnteroomError("conflict", `${path} has no conflict in ${stored.id}.`);
}

/** A file that was to be deleted keeps the mode that it has. */
function edited({ store }: Workspace, { before, after }: Omit<Delta, "path">, bytes: Uint8Array): FileState {
  const model = after.kind === "absent" ? before : after;
  if (model.kind === "directory" || model.kind === "symlink") {
    throw new AnteroomError("invalid", `A ${model.kind} cannot be edited as text.`);
  }
  return {
    kind: "file",
    ...store.blobs.put(bytes),
    mode: model.kind === "file" ? model.mode : DEFAULT_FILE_MODE,
  };
}

async function amend(
  workspace: Workspace,
  seen: Seen,
  change: (locked: Locked, stored: StoredTransaction) => Promise<void>,
): Promise<Transaction> {
  await workspace.write((locked) => change(locked, workspace.tasks.asSeen(seen)));
  return refresh(workspace, seen.id);
}

function replaceDeltas(
  locked: Locked,
  stored: StoredTransaction,
  replacements: readonly Delta[],
  summary: string,
): Promise<void> {
  const { workspace } = stored;
  const deltas = new Map(
    [...workspace.contents.of(stored).deltas, ...replacements].map((delta) => [delta.path, delta]),
  );
  const tree = new TreeView(workspace.root);
  const staying = replacements.filter(({ after }) => after.kind !== "absent");
  // Whatever is to be there needs its folders, also those that the proposal removed.
  for (const path of staying.flatMap(({ path }) => ancestorsOf(path))) {
    const delta = deltas.get(path);
    if (delta ? delta.after.kind === "absent" : !tree.stat(path))
      deltas.set(path, { path, before: delta?.before ?? ABSENT, after: DIRECTORY });
  }
  const changed = [...deltas.values()].filter(({ before, after }) => !sameState(before, after));
  return revise(locked, stored, { author: "reviewer", deltas: changed, summary });
}
