import { mergeBytes } from "../../diff/merge";
import { findingsBeyondRules } from "../../engine/claims";
import { findingsOn } from "../../engine/evidence";
import {
  type ConflictView,
  editProposal,
  hasMarkers,
  resolveConflict,
  viewConflict,
} from "../../engine/reviewer-edits";
import { statusOf } from "../../engine/status";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { type FileState, sameState } from "../../model/file-state";
import type { Finding } from "../../model/finding";
import { LIMITS } from "../../model/limits";
import { imageTypeOf, type WorkspacePath } from "../../model/paths";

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
function holderOf(workspace: Workspace, { id, path, isPinned }: FileAddress): StoredTransaction {
  let holder = workspace.tasks.transaction(id);
  while (!isPinned && holder.rest && deltaOf(holder.rest, path)) holder = holder.rest;
  return holder;
}

function bytesOf({ store }: Workspace, state: FileState, path: WorkspacePath): Uint8Array {
  if (state.kind !== "file") return Buffer.from(state.kind === "symlink" ? state.target : "");
  if (state.size > LIMITS.diffBytes) throw new AnteroomError("invalid", `${path} is too large to show.`);
  return store.blobs.read(state.blob);
}

function read(
  holder: StoredTransaction,
  { path, side }: FileAddress,
): ProposedFile & { conflict?: ConflictView } {
  const { workspace, id, isInHand } = holder;
  const delta = deltaOf(holder, path);
  const inWorkspace = (): FileState => workspace.files().state(path, workspace.store.blobs.putFile);
  // Working out the status takes all of the transaction's files, so this one must have moved first.
  const isInConflict =
    side !== "proposed" &&
    isInHand &&
    delta !== undefined &&
    !sameState(inWorkspace(), delta.before) &&
    statusOf(holder).conflicts.some((conflict) => conflict.path === path);
  // A change that is in conflict starts from a version that the workspace no longer has.
  const state =
    !delta || (side === "before" && isInConflict) ? inWorkspace() : delta[side === "before" ? side : "after"];
  const conflict = side === "conflict" && isInConflict ? viewConflict(workspace, { id }, path) : undefined;
  return {
    bytes: conflict?.marked ?? bytesOf(workspace, state, path),
    isEditable: side !== "before" && state.kind === "file" && isInHand && !imageTypeOf(path),
    conflict,
  };
}

export function readProposed(workspace: Workspace, address: FileAddress): ProposedFile {
  const { bytes, isEditable } = read(holderOf(workspace, address), address);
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
  const holder = holderOf(workspace, address);
  const seen = { id: holder.id, digest: holder.latest.digest };
  const { bytes, conflict } = read(holder, address);
  const merge = origin && mergeBytes(origin, typed, bytes);
  if (merge?.kind !== "merged") {
    const cause = merge
      ? `${conflict ? "The conflict" : "The proposal"} has changed since you opened ${path}: ${merge.reason}`
      : `Anteroom cannot tell which version of ${path} you edited`;
    throw new AnteroomError("conflict", `${cause}. Copy your edit, revert the file, and make it again.`);
  }
  if (!conflict) await editProposal(workspace, seen, path, merge.bytes);
  else if (hasMarkers(merge.bytes))
    throw new AnteroomError("invalid", `${path} still has conflict markers. Remove them, then save.`);
  else await resolveConflict(workspace, seen, path, conflict.inWorkspace, merge.bytes);
}

export function findingsIn(workspace: Workspace, address: FileAddress): Finding[] {
  if (!workspace.tasks.findTransaction(address.id)) return [];
  const holder = holderOf(workspace, address);
  const findings = holder.isInHand ? [...(findingsOn(holder) ?? []), ...findingsBeyondRules(holder)] : [];
  return findings.filter(({ path, side = "proposed" }) => path === address.path && side === address.side);
}
