import { canMergeByLine, mergeFavouring, withConflictMarkers } from "../diff/merge";
import { decodeText } from "../diff/text";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import { DEFAULT_FILE_MODE, type FileState, sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { isWorkspacePath, type WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { Transaction } from "../model/transaction";
import { amended, withDeltas } from "./amend";
import { moveHere } from "./branches";
import { namePaths, turnAway } from "./decisions";
import { ignoredAt } from "./ignored";
import { noteEdit, noteResolution } from "./marks";
import { openTransaction, refresh, revise } from "./revise";
import { divide } from "./split";
import { requireHeld, requireInHand, statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Seen } from "./tasks";
import type { Locked, Workspace } from "./workspace";

export const MARKER_LABELS = { ours: "workspace", theirs: "proposal" };
const MARKER_LINE = new RegExp(`^(<{7} ${MARKER_LABELS.ours}|>{7} ${MARKER_LABELS.theirs})\\r?$`, "m");

/** Only Anteroom's own markers count, as a file may rightly have others. */
export function hasMarkers(bytes: Uint8Array): boolean {
  return MARKER_LINE.test(decodeText(bytes) ?? "");
}

/** A conflict as the reviewer is shown it. */
export interface ConflictView {
  /** What the workspace held. Resolving is refused if that has changed again. */
  inWorkspace: FileState;
  /** Both versions between markers, where both are text. */
  marked: Uint8Array | undefined;
  texts: Clash["texts"];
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
    const before = delta?.before ?? workspace.files().state(path, workspace.store.blobs.putFile);
    const after = edited(workspace, { before, after: delta?.after ?? before }, bytes);
    const earlier = stored.latest;
    await replaceDeltas(locked, stored, [{ path, before, after }], `The reviewer edited ${path}`);
    await noteEdit(locked, stored, earlier, path);
  });
}

/**
 * Takes some files out of a proposal. They become a discarded transaction of their own, so they can be restored.
 * Returns that, which is the proposal itself if nothing else is in it.
 */
export async function discardPart(
  workspace: Workspace,
  seen: Seen,
  paths: readonly WorkspacePath[],
  reason?: string,
): Promise<Transaction> {
  const discarded = await workspace.write(async (locked) => {
    const stored = workspace.tasks.asSeen(seen);
    requireHeld(stored);
    const { named, others } = divide(stored, paths);
    if (others.length === 0) return turnAway(locked, stored, "discarded", "user", reason);
    // In this order, a crash in between holds the part twice rather than never.
    const { agent, route } = stored.joined;
    const task = workspace.tasks.start(locked, { agent, route, preamble: [] }, stored.request);
    const part = await openTransaction(locked, task, { deltas: named, progress: { progress: "turn-ended" } });
    const record = await turnAway(locked, part, "discarded", "user", reason);
    const summary = `The reviewer discarded the changes to ${namePaths(part)}${reason ? `. ${reason}` : ""}`;
    await revise(locked, stored, { author: "reviewer", deltas: amended(stored, others), summary });
    return record;
  });
  await refresh(workspace, seen.id);
  return discarded;
}

export function viewConflict(workspace: Workspace, seen: Seen, path: WorkspacePath): ConflictView {
  const stored = workspace.tasks.asSeen(seen);
  const { inWorkspace, texts } = clashAt(stored, path);
  return { inWorkspace, texts, marked: texts && withConflictMarkers(...texts, MARKER_LABELS) };
}

/** Settles one conflict with the reviewer's own bytes, or with one side's lines wherever the two clash. */
export function resolveConflict(
  workspace: Workspace,
  seen: Seen,
  path: WorkspacePath,
  inWorkspace: FileState,
  resolution: "workspace" | "proposal" | Uint8Array,
): Promise<Transaction> {
  return amend(workspace, seen, async (locked, stored) => {
    const { inWorkspace: before, proposed, texts } = clashAt(stored, path);
    if (!sameState(before, inWorkspace))
      throw new AnteroomError(
        "conflict",
        `${path} has changed in the workspace again. Open the conflict afresh.`,
      );
    const bytes =
      typeof resolution === "string"
        ? texts && mergeFavouring(...texts, resolution === "workspace" ? "ours" : "theirs")
        : resolution;
    const whole = resolution === "workspace" ? before : proposed;
    const after = bytes ? edited(workspace, { before, after: proposed }, bytes) : whole;
    const [earlier, summary] = [stored.latest, `The reviewer resolved the conflict in ${path}`];
    await replaceDeltas(locked, stored, [{ path, before, after }], summary);
    await noteResolution(locked, stored, earlier, path);
  });
}

/** Makes every conflict part of the proposal, for the agent to resolve. What cannot be marked keeps the agent's version. */
export async function markConflicts(locked: Locked, stored: StoredTransaction): Promise<void> {
  const clashes = statusOf(stored).conflicts.map(({ path, reason }) => {
    const { inWorkspace: before, proposed, texts } = clashAt(stored, path);
    const marked = texts && withConflictMarkers(...texts, MARKER_LABELS);
    const after = marked ? edited(stored.workspace, { before, after: proposed }, marked) : proposed;
    const what = marked ? "It has conflict markers" : `It is as you left it. ${reason}`;
    return { delta: { path, before, after }, note: `- ${path}: ${what}.` };
  });
  const summary = [
    "The user has changed the same files as you. Resolve these conflicts, keeping what both of you meant, and remove the markers.",
    ...clashes.map(({ note }) => note),
  ].join("\n");
  const deltas = amended(
    stored,
    withDeltas(
      stored,
      clashes.map(({ delta }) => delta),
    ),
  );
  await revise(locked, stored, { author: "reviewer", deltas, summary, asksAgent: true });
}

/** Lets a transaction that was made on another branch be committed on this one. */
export function bringHere(workspace: Workspace, seen: Seen): Promise<Transaction> {
  return amend(workspace, seen, (locked, stored) => {
    requireHeld(stored);
    return moveHere(locked, stored);
  });
}

/** Adds ignored files or folders that the agent changed to its transaction, as a new revision. */
export function includeIgnored(
  workspace: Workspace,
  seen: Seen,
  paths: readonly WorkspacePath[],
): Promise<Transaction> {
  return amend(workspace, seen, async (locked, stored) => {
    requireInHand(stored);
    const included = ignoredAt(stored, paths);
    if (included.length === 0)
      throw new AnteroomError("invalid", `There is nothing to include at ${listSome(paths)}.`);
    const summary = `The reviewer included the ignored ${listSome(paths)}`;
    const deltas = amended(stored, withDeltas(stored, included));
    await revise(locked, stored, { author: "reviewer", deltas, summary, refusesNothing: true });
  });
}

interface Clash {
  inWorkspace: FileState;
  proposed: FileState;
  /** Where both sides are text. */
  texts: [base: Uint8Array, ours: Uint8Array, theirs: Uint8Array] | undefined;
}

function clashAt(stored: StoredTransaction, path: WorkspacePath): Clash {
  const { contents, store } = stored.workspace;
  const delta = contents.of(stored).deltas.find((delta) => delta.path === path);
  if (!delta || !statusOf(stored).conflicts.some((conflict) => conflict.path === path))
    throw new AnteroomError("conflict", `${path} has no conflict in ${stored.id}.`);
  const inWorkspace = stored.workspace.files().state(path, store.blobs.putFile);
  const bytesOf = (state: FileState): Uint8Array | undefined =>
    state.kind === "file" && state.size <= LIMITS.diffBytes ? store.blobs.read(state.blob) : undefined;
  const base = delta.before.kind === "absent" ? new Uint8Array() : bytesOf(delta.before);
  const [ours, theirs] = [inWorkspace, delta.after].map(bytesOf);
  const isText = base && ours && theirs && canMergeByLine([base, ours, theirs]);
  return { inWorkspace, proposed: delta.after, texts: isText ? [base, ours, theirs] : undefined };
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

async function replaceDeltas(
  locked: Locked,
  stored: StoredTransaction,
  replacements: readonly Delta[],
  summary: string,
): Promise<void> {
  const deltas = amended(stored, withDeltas(stored, replacements));
  // To take back all of it is to discard it, and that can be restored.
  if (deltas.length === 0)
    await turnAway(locked, stored, "discarded", "user", `${summary}, which left nothing.`);
  else await revise(locked, stored, { author: "reviewer", deltas, summary });
}
