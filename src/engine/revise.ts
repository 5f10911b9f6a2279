import type { Rebased } from "../commit/rebase";
import { digestOf } from "../diff/digest";
import type { Conflict, Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import type { EventOf, TaskEvent } from "../model/events";
import type { GitWork } from "../model/git-work";
import { isWaiting } from "../model/states";
import { count, listSome } from "../model/text";
import type { Content, Progress, Transaction } from "../model/transaction";
import { amended } from "./amend";
import { audit } from "./audit";
import { basedHere } from "./branches";
import { checkRules } from "./evidence";
import { checkIgnored } from "./ignored";
import { followRefusals } from "./marks";
import { mergedNow, statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Task } from "./task";
import type { Locked, Workspace } from "./workspace";

interface Opening {
  deltas?: readonly Delta[];
  effects?: NewEffect[];
  progress?: Progress;
  call?: EventOf<"opened">["call"];
  isRemainder?: boolean;
  worktree?: string;
  reverses?: string;
}

export async function openTransaction(
  locked: Locked,
  task: Task,
  { deltas = [], effects = [], progress = { progress: "working" }, ...opened }: Opening = {},
): Promise<StoredTransaction> {
  const { tasks, contents } = task.workspace;
  const transaction = tasks.newId();
  await task.record(
    locked,
    { type: "opened", transaction, ...opened },
    ...basedHere(task.workspace, transaction),
    ...(deltas.length > 0 ? [await contents.prepare(transaction, undefined, "agent", deltas)] : []),
    { type: "noted", transaction, effects },
    { type: "progressed", transaction, to: progress },
  );
  const stored = tasks.transaction(transaction);
  tasks.index(stored);
  return stored;
}

interface Revising {
  author: "agent" | "reviewer";
  deltas: readonly Delta[];
  summary?: string;
  asksAgent?: boolean;
  refusesNothing?: boolean;
  /** Left out of a reviewer's revision, it stays as it was. */
  git?: GitWork | null;
}

/** Replaces what a transaction proposes, together with some other events. The same content makes no revision. */
export async function revise(
  locked: Locked,
  stored: StoredTransaction,
  { author, deltas, git: given, ...said }: Revising,
  ...alongside: TaskEvent[]
): Promise<void> {
  const { contents } = stored.workspace;
  const git = author === "reviewer" && given === undefined ? contents.of(stored).git : (given ?? undefined);
  const isSame = isSameContent(contents.of(stored, stored.authored), deltas, git);
  const needsMerge = author === "reviewer" || stored.latest !== stored.authored;
  const revised = isSame ? [] : [await contents.prepare(stored.id, stored, author, deltas, git)];
  await stored.task.record(locked, ...revised.map((event) => ({ ...event, ...said })), ...alongside);
  if (!isSame) await followRefusals(locked, stored);
  // Otherwise the next look at it merges, so that an agent's edit need not read every file of its work.
  if (needsMerge) await followWorkspace(locked, stored);
}

/**
 * For an agent that was given the revision `from`, and has made `deltas` of it in a copy of its own. Returns the
 * number of a revision with exactly those, which its next change starts from.
 */
export async function reviseFrom(
  locked: Locked,
  stored: StoredTransaction,
  { from, deltas, git }: { from: number; deltas: readonly Delta[]; git?: GitWork },
  ...alongside: TaskEvent[]
): Promise<number> {
  const authored = amended(stored, deltas, stored.revisions.get(from));
  await revise(locked, stored, { author: "agent", deltas: authored, git }, ...alongside);
  const digest = digestOf(deltas, git);
  const same = [stored.authored, stored.latest].find((revision) => revision.digest === digest);
  if (same) return same.number;
  const merge = await stored.workspace.contents.prepare(stored.id, stored, "merge", deltas, git);
  await stored.task.record(locked, merge);
  await followWorkspace(locked, stored);
  return merge.revision.number;
}

/** A switch of branch alone is in no digest, and is a change all the same. */
export function isSameContent(content: Content, deltas: readonly Delta[], git: GitWork | undefined): boolean {
  return (
    deltas.length === content.deltas.length &&
    digestOf(deltas, git) === content.digest &&
    git?.branch === content.git?.branch &&
    git?.head === content.git?.head
  );
}

/**
 * Where the workspace has moved under a transaction, the merge becomes the revision that is reviewed.
 * Returns what could not be merged.
 */
export async function followWorkspace(locked: Locked, stored: StoredTransaction): Promise<Conflict[]> {
  if (!stored.isInHand) return [];
  const seen = mergedNow(stored);
  if (isLatest(stored, seen)) return seen.conflicts;
  const { contents, store } = stored.workspace;
  const { deltas, moved, conflicts } = mergedNow(stored, stored.workspace.files(), store.blobs);
  const summary =
    moved.length > 0 ? `Merged with the workspace's changes to ${listSome(moved)}` : "Followed the workspace";
  await stored.task.record(locked, {
    ...(await contents.prepare(stored.id, stored, "merge", deltas, contents.of(stored).git)),
    summary,
  });
  return conflicts;
}

function isLatest(stored: StoredTransaction, { deltas }: Rebased): boolean {
  return digestOf(deltas, stored.workspace.contents.of(stored).git) === stored.latest.digest;
}

/** Brings a transaction and its findings up to date with the workspace and the policy. Call it before showing one. */
export async function refresh(workspace: Workspace, id: string): Promise<Transaction> {
  const find = (): StoredTransaction => workspace.tasks.transaction(id);
  const found = find();
  if (found.isInHand && !isLatest(found, mergedNow(found)))
    await workspace.write((locked) => followWorkspace(locked, find()));
  const stored = find();
  if (stored.isInHand) {
    await checkRules(stored, workspace.contents.of(stored));
    await checkIgnored(stored);
  }
  const status = statusOf(stored);
  if (isWaiting(status.state) && stored.proposedDigest !== status.digest)
    await workspace.write((locked) => auditAsProposed(locked, find()));
  return status;
}

async function auditAsProposed(_locked: Locked, stored: StoredTransaction): Promise<void> {
  const { id, latest, request } = stored;
  if (!stored.isInHand || stored.proposedDigest === latest.digest) return;
  const summary = `${count(latest.stats.files, "file")}${request ? `: ${request.text}` : ""}`;
  await audit(stored, { event: "proposed", by: latest.author === "merge" ? "anteroom" : "agent", summary });
  stored.task.note({ type: "proposed", transaction: id, digest: latest.digest });
}
