import { Journal } from "../commit/journal";
import { movedDeltas } from "../commit/rebase";
import { TreeView } from "../disk/tree-view";
import { gate } from "../evidence/gate";
import { contextOf } from "../evidence/jev/context";
import type { Delta } from "../model/change";
import type { Effect } from "../model/effect";
import type { WorkspacePath } from "../model/paths";
import type { Review } from "../model/review";
import { isHeld } from "../model/states";
import type { Check, Transaction } from "../model/transaction";
import type { Judgement } from "../model/verdict";
import { liveClaims } from "../store/claim";
import { LOST_ENTRY } from "../store/transaction-files";
import type { Listing } from "../store/transactions";
import { unsavedAmong } from "./commit";
import { hasListener } from "./feedback";
import { marksOf } from "./marks";
import { readPolicy } from "./policy";
import { filesOf, latestRevision, revisionsOf } from "./records";
import { includableDeltas } from "./reviewer-edits";
import type { Workspace } from "./workspace";

/** Every transaction, placeholders included. The one in the journal shows as `committing`. */
export function listTransactions({ store }: Workspace): Listing {
  const { transactions, damaged } = store.transactions.list();
  const underWay = new Journal(store.journalFolder).read()?.entry.transaction;
  return {
    transactions: transactions.map((record) =>
      record.id === underWay ? { ...record, state: "committing" } : record,
    ),
    damaged,
  };
}

/** For asking what a review would be if things were otherwise. */
interface Supposing {
  isAsking?: boolean;
  extraChecks?: readonly Check[];
}

/** A transaction with all its evidence, and the gate's answer as things stand. Writes nothing. */
export function reviewOf(workspace: Workspace, id: string, supposing: Supposing = {}): Review {
  const files = filesOf(workspace, id);
  const record = files.record();
  const revision = latestRevision(workspace, record);
  const { deltas, changes } = revision;
  const marks = marksOf(workspace, { id }, revision);
  const effects = markUndoneWrites(workspace, record, files.effects());
  const findings = files.assessment(record.revision)?.findings ?? [];
  const checks = [...files.checks(), ...(supposing.extraChecks ?? [])];
  const settings = workspace.store.settings.read();
  const { policy, problem } = readPolicy(workspace);
  const hasKey = workspace.host.jevAccess() !== undefined;

  // Once a transaction is decided, its evidence is history, and the workspace may do as it likes.
  const undecided = isHeld(record.state) ? deltas : undefined;
  const tree = new TreeView(workspace.root);
  const stored = files.judgement(record.revision);
  const context =
    (undecided ? undefined : stored?.context) ??
    contextOf({ request: record.request, policy, policyProblem: problem, settings });
  const judgement = stored?.digest === record.digest && stored.context === context ? stored : null;
  const isOff = settings["jev.mode"] === "off" && !(judgement && !undecided);
  const isAsking = supposing.isAsking ?? liveClaims(files.judgingLock).length > 0;

  return {
    ...record,
    changes,
    effects,
    findings,
    includable: includableDeltas(workspace, record).map(({ path }) => path),
    checks,
    marks,
    verdict: isOff ? null : (judgement?.verdict ?? null),
    jev: isOff ? "off" : isAsking ? "asking" : progressOf(judgement, hasKey),
    gate: gate({
      ...record,
      context,
      findings,
      judgement: stored ?? null,
      hasKey,
      settings,
      policyProblem: problem,
      checks,
      movedPaths: movedDeltas(tree, undecided ?? []).map(({ path }) => path),
      unsavedPaths: unsavedAmong(workspace, undecided ?? []),
      changedReads: undecided ? changedReads(tree, effects, undecided) : [],
      uncarried: [...files.leftOut().uncarried, ...effects.filter(isDoubt).map(({ summary }) => summary)],
      reviewerTouched:
        marks.unticked.length + marks.comments.length > 0 ||
        effects.some(({ origin, kind }) => origin === "reviewer" && kind !== "check"),
    }),
    settings,
    live: hasListener(workspace, record),
  };
}

/** A guess of Anteroom's about a racing write, or a lost entry that may have been a reviewer's. */
function isDoubt({ kind, origin, summary }: Effect): boolean {
  return (kind === "revision" && origin === "scan") || summary === LOST_ENTRY;
}

function progressOf(judgement: Judgement | null, hasKey: boolean): Review["jev"] {
  if (judgement) return judgement.failure === null ? "answered" : "failed";
  return hasKey ? "unasked" : "no-key";
}

/** A file that the agent also changed is not counted: that is a merge or a conflict. */
function changedReads(tree: TreeView, effects: readonly Effect[], deltas: readonly Delta[]): WorkspacePath[] {
  const lastSeen = new Map(
    effects.flatMap(({ kind, path, seen }) => (kind === "read" && path && seen ? [[path, seen]] : [])),
  );
  for (const { path } of deltas) lastSeen.delete(path);
  return [...lastSeen]
    .filter(([path, seen]) => {
      const state = tree.state(path);
      return state.kind !== "file" || state.blob !== seen;
    })
    .map(([path]) => path);
}

/** A write whose path the agent's own net change leaves out was undone again. */
function markUndoneWrites(workspace: Workspace, record: Transaction, effects: Effect[]): Effect[] {
  if (record.state === "open" || !effects.some(({ kind }) => kind === "write")) return effects;
  for (const { cause, deltas } of revisionsOf(workspace, record)) {
    if (cause !== "agent") continue;
    const changed = new Set(deltas.map(({ path }) => path));
    const sinceSplit = record.splitFrom
      ? effects.findLastIndex(({ kind, origin }) => kind === "revision" && origin === "reviewer")
      : -1;
    const isUndone = ({ kind, path, mark }: Effect, index: number): boolean =>
      kind === "write" && !mark && path !== undefined && !changed.has(path) && index > sinceSplit;
    return effects.map((effect, index) => (isUndone(effect, index) ? { ...effect, mark: "undone" } : effect));
  }
  return effects;
}
