import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import { type FileState, isExecutable, sameState } from "../model/file-state";
import { listSome } from "../model/text";
import type { Decider, Transaction } from "../model/transaction";
import { Approvals } from "../store/approvals";
import { decided, logDecision, namePaths } from "./decisions";
import { hasListener } from "./feedback";
import { addToLedger, filesOf, latestRevision, moved, publish, revisionsOf } from "./records";
import { settle, withRevision } from "./revise";
import type { Workspace } from "./workspace";

// Everything here but `concludeApprovals` expects the caller to hold the workspace's lock.

/** Long enough for someone to answer the agent's own prompt. */
const WRITE_PATIENCE_MS = 10 * 60_000;

/** Whether a call is waiting that, if let through, writes exactly this revision. */
export function isAgentsToWrite(workspace: Workspace, record: Transaction): boolean {
  const { id, route, digest, splitFrom } = record;
  return (
    route.kind === "hook" &&
    route.previewedExactly &&
    !splitFrom &&
    digest === filesOf(workspace, id).revision(1).digest &&
    hasListener(workspace, record)
  );
}

/** The revision's blobs already hold the base, which is all that an undo needs. */
export async function approve(workspace: Workspace, record: Transaction, by: Decider): Promise<Transaction> {
  await new Approvals(workspace.store).add(record.id);
  const approved = await publish(workspace, decided(record, "approved", by));
  await logDecision(
    workspace,
    approved,
    "approved",
    `Approved the changes to ${namePaths(workspace, record)}.`,
  );
  return approved;
}

/** Takes an approval back. The proposal waits again, and a commit then writes it through the journal. */
export async function withdraw(workspace: Workspace, record: Transaction, why: string): Promise<Transaction> {
  const { decision: _, ...undecided } = record;
  addToLedger(workspace, record.id, [
    { kind: "refusal", origin: "anteroom", summary: `${why}, so it waits for review again` },
  ]);
  const held = await settle(workspace, undecided);
  new Approvals(workspace.store).remove(record.id);
  return held;
}

/**
 * Ends an approval by looking at the workspace. Other bytes than the reviewed ones are the agent's only if
 * its call `hasJustEnded`; later they may be anyone's, and are merged like any other change.
 */
export async function conclude(
  workspace: Workspace,
  record: Transaction,
  { hasJustEnded = false } = {},
): Promise<Transaction> {
  const reviewed = latestRevision(workspace, record).deltas;
  const tree = new TreeView(workspace.root);
  const written = asWritten(workspace, tree, reviewed);
  const differing = differingPaths(tree, reviewed);
  if (written.length === 0 || (differing.length > 0 && !hasJustEnded))
    return withdraw(workspace, record, "The agent did not write the approved change");

  // The last revision is always what is on disk, so that an undo reverses what really happened.
  const isSame = reviewed.every(({ path, after }) => sameState(after, tree.state(path)));
  const landed = isSame ? record : await withRevision(workspace, record, "agent", written);
  const mismatch =
    differing.length > 0
      ? `The agent wrote other bytes than the reviewed ones to ${listSome(differing)}. Undo takes them out.`
      : undefined;
  const by = record.decision?.by ?? "user";
  const committed = await publish(
    workspace,
    mismatch ? decided(landed, "committed", by, mismatch) : moved(landed, "committed"),
  );
  new Approvals(workspace.store).remove(record.id);
  if (mismatch) reportNotHeld(workspace, record, mismatch);
  await logDecision(
    workspace,
    committed,
    "committed",
    mismatch ?? `Committed ${namePaths(workspace, record)}, as the agent wrote the reviewed bytes.`,
  );
  return committed;
}

/**
 * For a call that has run with no approval in force: its approval had lapsed, or its hook had failed. If the
 * workspace has what it proposed, that is put on record, so that it is not called held and can be undone.
 */
export async function admitUnapproved(workspace: Workspace, record: Transaction): Promise<void> {
  const tree = new TreeView(workspace.root);
  const proposed = [...revisionsOf(workspace, record)].find(
    ({ deltas }) => deltas.length > 0 && differingPaths(tree, deltas).length === 0,
  );
  if (!proposed) return;
  const landed = await withRevision(workspace, record, "agent", asWritten(workspace, tree, proposed.deltas));
  const summary = `The agent wrote ${namePaths(workspace, landed)} while no approval was in force. Undo takes that out.`;
  // Whatever had been decided, it is in the workspace.
  const committed = await publish(
    workspace,
    decided({ ...landed, state: "approved" }, "committed", "agent", summary),
  );
  reportNotHeld(workspace, committed, summary);
  await logDecision(workspace, committed, "committed", summary);
}

/** Ends the approvals that no hook will end. With none due it takes no lock. */
export async function concludeApprovals(workspace: Workspace): Promise<void> {
  const approvals = new Approvals(workspace.store);
  const isDue = (id: string): boolean => {
    const record = filesOf(workspace, id).findRecord();
    if (record?.state !== "approved") return true;
    const releasedAt = approvals.releasedAtMs(id);
    if (releasedAt === undefined) return !hasListener(workspace, record);
    const isWritten =
      differingPaths(new TreeView(workspace.root), latestRevision(workspace, record).deltas).length === 0;
    return isWritten || Date.now() - releasedAt > WRITE_PATIENCE_MS;
  };
  if (!approvals.ids().some(isDue)) return;
  await workspace.exclusively(async () => {
    for (const id of approvals.ids().filter(isDue)) {
      const record = filesOf(workspace, id).findRecord();
      if (record?.state === "approved") await conclude(workspace, record);
      else approvals.remove(id);
    }
  });
}

/** From the same bases to what the workspace has now. */
function asWritten({ store }: Workspace, tree: TreeView, deltas: readonly Delta[]): Delta[] {
  return deltas
    .map((delta) => ({ ...delta, after: tree.state(delta.path, store.blobs.putFile) }))
    .filter(({ before, after }) => !sameState(before, after));
}

function reportNotHeld(workspace: Workspace, { id }: Transaction, summary: string): void {
  addToLedger(workspace, id, [{ kind: "gap", origin: "scan", summary, mark: "not-held" }]);
  workspace.host.notify(summary);
}

function differingPaths(tree: TreeView, deltas: readonly Delta[]): string[] {
  return deltas.filter(({ path, after }) => !sameContent(after, tree.state(path))).map(({ path }) => path);
}

/** The rest of a new file's mode comes from the agent's umask. */
function sameContent(a: FileState, b: FileState): boolean {
  if (a.kind !== "file" || b.kind !== "file") return sameState(a, b);
  return a.blob === b.blob && isExecutable(a.mode) === isExecutable(b.mode);
}
