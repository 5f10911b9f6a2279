import { mergeBytes } from "../../diff/merge";
import { decodeText } from "../../diff/text";
import { TreeView } from "../../disk/tree-view";
import { filesOf, latestRevision } from "../../engine/records";
import { editProposal, resolveConflict, viewConflict } from "../../engine/reviewer-edits";
import type { Workspace } from "../../engine/workspace";
import { AnteroomError } from "../../model/errors";
import { type FileState, sameState } from "../../model/file-state";
import type { Finding } from "../../model/finding";
import { LIMITS } from "../../model/limits";
import type { WorkspacePath } from "../../model/paths";
import { isHeld } from "../../model/states";
import type { Revision, Transaction } from "../../model/transaction";

/** `conflict` has both versions between markers, and is the same as `proposed` once that is resolved. */
export type Side = "before" | "proposed" | "conflict";

/** One side of one file, in a transaction's latest revision. */
export interface FileAddress {
  id: string;
  path: WorkspacePath;
  side: Side;
}

/** What an editor's buffer was filled from, so that its save overwrites nothing newer. */
export interface Origin {
  state: FileState;
  /** For a conflict. */
  inWorkspace?: FileState;
}

export interface ProposedFile {
  bytes: Uint8Array;
  origin: Origin;
  changedAt: number;
  isEditable: boolean;
}

let lastRead: { key: string; revision: Revision } | undefined;

/** The multi-file diff asks for thousands of files of one revision, which never changes. */
function revisionOf(workspace: Workspace, record: Transaction): Revision {
  const key = `${workspace.root} ${record.id} ${record.revision} ${record.digest}`;
  if (lastRead?.key !== key) lastRead = { key, revision: latestRevision(workspace, record) };
  return lastRead.revision;
}

function stateOf(workspace: Workspace, record: Transaction, { path, side }: FileAddress): FileState {
  const delta = revisionOf(workspace, record).deltas.find((delta) => delta.path === path);
  // An open file that the transaction no longer changes is as the workspace has it.
  if (!delta) return new TreeView(workspace.root).state(path, workspace.store.blobs.putFile);
  return side === "before" ? delta.before : delta.after;
}

function bytesOf({ store }: Workspace, state: FileState, path: WorkspacePath): Uint8Array {
  if (state.kind !== "file") return Buffer.from(state.kind === "symlink" ? state.target : "");
  if (state.size > LIMITS.diffBytes) throw new AnteroomError("invalid", `${path} is too large to show.`);
  return store.blobs.read(state.blob);
}

export function readProposed(workspace: Workspace, address: FileAddress): ProposedFile {
  const { id, path, side } = address;
  const record = filesOf(workspace, id).record();
  const state = stateOf(workspace, record, address);
  const isInConflict = side === "conflict" && record.conflicts.some((conflict) => conflict.path === path);
  const conflict = isInConflict ? viewConflict(workspace, { id }, path) : undefined;
  return {
    bytes: conflict?.marked ?? bytesOf(workspace, state, path),
    origin: { state, inWorkspace: conflict?.inWorkspace },
    changedAt: Date.parse(record.updatedAt),
    isEditable: side !== "before" && state.kind === "file" && isHeld(record.state),
  };
}

/** Makes a reviewer's save a new revision. Returns the origin of their buffer from now on. */
export async function saveProposed(
  workspace: Workspace,
  address: FileAddress,
  bytes: Uint8Array,
  origin: Origin,
): Promise<Origin> {
  const { id, path } = address;
  const { blobs } = workspace.store;
  const record = filesOf(workspace, id).record();
  const current = stateOf(workspace, record, address);
  const merge = sameState(current, origin.state)
    ? ({ kind: "merged", bytes } as const)
    : mergeBytes(bytesOf(workspace, origin.state, path), bytes, bytesOf(workspace, current, path));
  if (merge.kind === "conflict") {
    throw new AnteroomError(
      "conflict",
      `The proposal has changed since you opened ${path}: ${merge.reason}. Copy your edit, revert the file, and make it again.`,
    );
  }

  if (!origin.inWorkspace) await editProposal(workspace, record, path, merge.bytes);
  else if (/^(<{7} workspace|>{7} proposal)\r?$/m.test(decodeText(bytes) ?? ""))
    throw new AnteroomError("invalid", `${path} still has conflict markers. Remove them, then save.`);
  else await resolveConflict(workspace, record, path, origin.inWorkspace, merge.bytes);
  // The buffer holds what was typed, not the merge, until the editor reads it again.
  return { state: current.kind === "file" ? { ...current, ...blobs.put(bytes) } : current };
}

export function heldFindings(workspace: Workspace, id: string): Finding[] {
  const files = filesOf(workspace, id);
  const record = files.findRecord();
  return (record && isHeld(record.state) && files.assessment(record.revision)?.findings) || [];
}
