import { mergeBytes } from "../../diff/merge";
import { decodeText } from "../../diff/text";
import { TreeView } from "../../disk/tree-view";
import { findingsOn } from "../../engine/evidence";
import { type ConflictView, editProposal, resolveConflict, viewConflict } from "../../engine/reviewer-edits";
import { statusOf } from "../../engine/status";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import type { FileState } from "../../model/file-state";
import type { Finding } from "../../model/finding";
import { LIMITS } from "../../model/limits";
import type { WorkspacePath } from "../../model/paths";
import { isHeld } from "../../model/states";
import type { Transaction } from "../../model/transaction";

/** `conflict` has both versions between markers, and is the same as `proposed` once that is resolved. */
export type Side = "before" | "proposed" | "conflict";

/** One side of one file, in a transaction's latest revision. */
export interface FileAddress {
  id: string;
  path: WorkspacePath;
  side: Side;
  /** Stays with what a partial commit wrote. Otherwise it follows the file into the rest. */
  isPinned?: boolean;
}

export interface ProposedFile {
  bytes: Uint8Array;
  isEditable: boolean;
}

function deltaOf(stored: StoredTransaction, path: WorkspacePath): Delta | undefined {
  return stored.workspace.contents.of(stored).deltas.find((delta) => delta.path === path);
}

/** The transaction that has the file now. */
function storedHolderOf(workspace: Workspace, { id, path, isPinned }: FileAddress): StoredTransaction {
  let holder = workspace.tasks.transaction(id);
  while (!isPinned && holder.rest && deltaOf(holder.rest, path)) holder = holder.rest;
  return holder;
}

export function holderOf(workspace: Workspace, address: FileAddress): Transaction {
  return statusOf(storedHolderOf(workspace, address));
}

function bytesOf({ store }: Workspace, state: FileState, path: WorkspacePath): Uint8Array {
  if (state.kind !== "file") return Buffer.from(state.kind === "symlink" ? state.target : "");
  if (state.size > LIMITS.diffBytes) throw new AnteroomError("invalid", `${path} is too large to show.`);
  return store.blobs.read(state.blob);
}

function read(
  workspace: Workspace,
  record: Transaction,
  { path, side }: FileAddress,
): ProposedFile & { conflict?: ConflictView } {
  const delta = deltaOf(workspace.tasks.transaction(record.id), path);
  const isInConflict = isHeld(record.state) && record.conflicts.some((conflict) => conflict.path === path);
  // A change that is in conflict starts from a version that the workspace no longer has.
  const state =
    !delta || (side === "before" && isInConflict)
      ? new TreeView(workspace.root).state(path, workspace.store.blobs.putFile)
      : delta[side === "before" ? "before" : "after"];
  const conflict = side === "conflict" && isInConflict ? viewConflict(workspace, record, path) : undefined;
  return {
    bytes: conflict?.marked ?? bytesOf(workspace, state, path),
    isEditable: side !== "before" && state.kind === "file" && isHeld(record.state),
    conflict,
  };
}

export function readProposed(workspace: Workspace, address: FileAddress): ProposedFile {
  const { bytes, isEditable } = read(workspace, holderOf(workspace, address), address);
  return { bytes, isEditable };
}

/** Makes a reviewer's save a new revision. It is merged with what has come since their buffer held `origin`. */
export async function saveProposed(
  workspace: Workspace,
  address: FileAddress,
  typed: Uint8Array,
  origin: Uint8Array | undefined,
): Promise<void> {
  const { path } = address;
  const record = holderOf(workspace, address);
  const { bytes, conflict } = read(workspace, record, address);
  const merge = origin && mergeBytes(origin, typed, bytes);
  if (merge?.kind !== "merged") {
    const cause = merge
      ? `The proposal has changed since you opened ${path}: ${merge.reason}`
      : `Anteroom cannot tell which version of ${path} you edited`;
    throw new AnteroomError("conflict", `${cause}. Copy your edit, revert the file, and make it again.`);
  }
  if (!conflict) await editProposal(workspace, record, path, merge.bytes);
  else if (/^(<{7} workspace|>{7} proposal)\r?$/m.test(decodeText(merge.bytes) ?? ""))
    throw new AnteroomError("invalid", `${path} still has conflict markers. Remove them, then save.`);
  else await resolveConflict(workspace, record, path, conflict.inWorkspace, merge.bytes);
}

export function findingsIn(workspace: Workspace, address: FileAddress): Finding[] {
  if (!workspace.tasks.findTransaction(address.id)) return [];
  const holder = storedHolderOf(workspace, address);
  const findings = (holder.isInHand && findingsOn(holder)) || [];
  return findings.filter(({ path, side = "proposed" }) => path === address.path && side === address.side);
}
