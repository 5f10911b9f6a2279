import { applyDeltas } from "../commit/apply";
import { checkContainment } from "../commit/containment";
import type { Delta, Selection } from "../model/change";
import { AnteroomError } from "../model/errors";
import { foldPath, type WorkspacePath } from "../model/paths";
import { count, listSome } from "../model/text";
import type { Decider, Transaction } from "../model/transaction";
import { unsavedPaths } from "../store/unsaved-buffers";
import { approve, conclude, isAgentsToWrite } from "./approval";
import { currentFindings } from "./assess";
import { decided, logDecision } from "./decisions";
import { hasListener } from "./feedback";
import { carryMarks, tickedPart } from "./marks";
import { filesOf, latestRevision, moved, recordAsSeen, requireHeld, type Seen } from "./records";
import { withIgnoredFiles } from "./reviewer-edits";
import { draftTransaction, settle, stateFor, withRevision } from "./revise";
import { selectPaths, split } from "./split";
import type { Workspace } from "./workspace";

/** Narrows what is ticked. Nothing unticked is ever taken. */
export interface Part {
  selection?: Selection;
  /** Files or folders. Naming a listed ignored file includes it. */
  only?: readonly WorkspacePath[];
}

/** Writes what the user reviewed to the workspace. What they leave out becomes a new transaction. */
export function commit(
  workspace: Workspace,
  seen: Seen,
  { selection, only }: Part = {},
): Promise<Transaction> {
  return workspace.exclusively(async () => {
    let record = recordAsSeen(workspace, seen);
    if (record.state === "approved" && !hasListener(workspace, record)) {
      // The user will not wait for the agent any longer.
      record = await conclude(workspace, record);
      if (record.state === "committed") return record;
      record = recordAsSeen(workspace, seen);
    }
    if (!only) return commitHeld(workspace, record, "user", selection);
    const widened = await withIgnoredFiles(workspace, record, only);
    return commitHeld(workspace, widened, "user", selectPaths(latestRevision(workspace, widened), only));
  });
}

/** A hooked call that is still waiting is approved instead, and the agent writes it. The caller holds the lock. */
export async function commitHeld(
  workspace: Workspace,
  seen: Transaction,
  by: Decider,
  selection?: Selection,
): Promise<Transaction> {
  requireHeld(seen);
  const { chosen, rest } = split(
    workspace.store.blobs,
    latestRevision(workspace, seen),
    tickedPart(workspace, seen, selection),
  );
  const current = await settle(workspace, seen);
  checkContainment(workspace.root, chosen);
  requireNoConflict(current, chosen);
  if (current.digest !== seen.digest) {
    throw new AnteroomError(
      "conflict",
      `The workspace has changed, so nothing was written. ${seen.id} has been merged with it: review the result, then commit again.`,
    );
  }
  const landing = rest.length > 0 ? await withRevision(workspace, current, "split", chosen) : current;
  await requireAllowed(workspace, landing);
  requireSaved(workspace, chosen);
  if (rest.length === 0 && isAgentsToWrite(workspace, current)) return approve(workspace, current, by);
  if (current.route.kind === "hook" && by === "jev") {
    // Writing it here would take it past the agent's own permission rules.
    throw new AnteroomError("conflict", `The agent is not waiting to write ${seen.id}, so a person decides.`);
  }

  const remainder = rest.length > 0 ? await draftRemainder(workspace, current, rest) : undefined;
  // What lands has neither a conflict nor a denial, whatever the whole had.
  const committing = moved({ ...landing, state: "pending" }, "committing");
  const committed = { ...decided(committing, "committed", by), restIn: remainder?.id };
  const raced = await applyDeltas(workspace.store, chosen, {
    transaction: committed.id,
    records: remainder ? [remainder, committed] : [committed],
  });
  workspace.tell(committed.id, raced);

  const paths = latestRevision(workspace, committed).changes.map(({ path }) => path);
  const held = remainder ? ` The rest is still held, as ${remainder.id}.` : "";
  await logDecision(
    workspace,
    committed,
    "committed",
    `Committed ${count(paths.length, "file")}: ${listSome(paths, 10)}.${held}`,
  );
  if (remainder) await settle(workspace, remainder);
  return committed;
}

export function unsavedAmong({ root, store }: Workspace, deltas: readonly Delta[]): WorkspacePath[] {
  const unsaved = new Set(unsavedPaths(store.stateFolder, root).map(foldPath));
  return unsaved.size === 0
    ? []
    : deltas.map(({ path }) => path).filter((path) => unsaved.has(foldPath(path)));
}

export function requireSaved(workspace: Workspace, deltas: readonly Delta[]): void {
  const unsaved = unsavedAmong(workspace, deltas);
  if (unsaved.length === 0) return;
  throw new AnteroomError(
    "conflict",
    `Nothing was written, as the editor has unsaved changes in ${listSome(unsaved)}. Save or revert them first.`,
  );
}

export function requireNoConflict(
  { conflicts }: Pick<Transaction, "conflicts">,
  deltas: readonly Delta[],
): void {
  const paths = new Set(deltas.map(({ path }) => path));
  const named = conflicts
    .filter(({ path }) => paths.has(path))
    .map(({ path, reason }) => `${path} (${reason})`);
  if (named.length === 0) return;
  throw new AnteroomError(
    "conflict",
    `Nothing was written, as the workspace conflicts with ${listSome(named, 5)}.`,
  );
}

async function requireAllowed(workspace: Workspace, record: Transaction): Promise<void> {
  const denials = (await currentFindings(workspace, record)).filter(({ severity }) => severity === "deny");
  if (denials.length === 0) return;
  const named = denials.map(({ path, message }) => `${path} (${message})`);
  throw new AnteroomError(
    "denied",
    `Nothing was written, as a rule denies ${listSome(named)}. The rest can be committed alone.`,
  );
}

async function draftRemainder(
  workspace: Workspace,
  whole: Transaction,
  rest: readonly Delta[],
): Promise<Transaction> {
  const { id, agent, route, request, leftOut } = whole;
  const files = filesOf(workspace, id);
  const record = await draftTransaction(workspace, { agent, route, request, splitFrom: id }, rest, [
    ...files.effects(),
    {
      kind: "revision",
      origin: "reviewer",
      summary: `Split from ${id}, of which the reviewer committed a part`,
    },
  ]);
  await carryMarks(workspace, whole, record);
  await filesOf(workspace, record.id).writeLeftOut(files.leftOut());
  return moved({ ...record, leftOut }, stateFor(record, await currentFindings(workspace, record)));
}
