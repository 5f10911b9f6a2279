import { randomUUID } from "node:crypto";
import type { Selection } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { FileSummary } from "../model/file-diff";
import type { CommentDraft, Mark, Marks } from "../model/marks";
import type { WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { Content } from "../model/transaction";
import { revisionWith } from "./content";
import { comment } from "./marks/comments";
import { type History, Tracker } from "./marks/history";
import { pinMoved, tick, untick, withoutUnticked } from "./marks/refusals";
import { round } from "./marks/round";
import { see, stillSeen, view } from "./marks/seen";
import { marksForEdit, marksForRest, marksIn } from "./marks/summary";
import { requireHeld } from "./status";
import type { StoredRevision, StoredTransaction } from "./stored-transaction";
import type { Seen } from "./tasks";
import type { Locked, Workspace } from "./workspace";

/** What the reviewer has seen, refused and said, as it applies to the revision with this digest, or the latest. */
export function marksOf(workspace: Workspace, { id, digest }: Seen): Marks {
  const stored = workspace.tasks.transaction(id);
  return marksIn(historyOf(stored, revisionWith(stored, digest)));
}

export function setUnticked(
  workspace: Workspace,
  seen: Seen,
  parts: Selection,
  isUnticked: boolean,
): Promise<void> {
  return mark(workspace, seen, (tracker, stored) => {
    requireHeld(stored);
    return (isUnticked ? untick : tick)(tracker, parts);
  });
}

export function markViewed(
  workspace: Workspace,
  seen: Seen,
  paths: readonly WorkspacePath[],
  isViewed: boolean,
): Promise<void> {
  return mark(workspace, seen, (tracker) => view(tracker, paths, isViewed));
}

/** The first call also fixes what counts as new from then on. */
export function markSeen(workspace: Workspace, seen: Seen, paths: readonly WorkspacePath[]): Promise<void> {
  return mark(workspace, seen, (tracker) => see(tracker, paths));
}

/** Returns the comment's id. */
export async function setComment(workspace: Workspace, seen: Seen, draft: CommentDraft): Promise<string> {
  const { id = randomUUID() } = draft;
  await mark(workspace, seen, (tracker, stored) => {
    requireHeld(stored);
    return comment(tracker, { ...draft, id });
  });
  return id;
}

/**
 * Sends the agent a message, with the comments, edits and refusals that it has not been sent yet. If one of
 * `drafts` is refused, nothing is stored. `isHeard` is false when no agent is there to get the text now.
 */
export function requestChanges(
  workspace: Workspace,
  seen: Seen,
  message: string,
  drafts: readonly CommentDraft[] = [],
): Promise<{ text: string; isHeard: boolean }> {
  return workspace.write(async (locked) => {
    const stored = workspace.tasks.asSeen(seen);
    requireHeld(stored);
    const history = historyOf(stored);
    const tracker = new Tracker(history);
    const added = [
      ...see(tracker, []),
      ...drafts.flatMap((draft) => comment(tracker, { id: randomUUID(), ...draft })),
    ];
    const request = round(new Tracker({ ...history, marks: [...history.marks, ...added] }), message);
    await store(locked, stored, [...added, request]);
    return { text: request.text, isHeard: stored.task.isListening || stored.hasCaller };
  });
}

/** What a commit or a try takes of some changes. Nothing unticked is ever taken. */
export function tickedAmong(stored: StoredTransaction, changes: readonly FileSummary[]): Selection {
  const { unticked } = marksIn(historyOf(stored));
  const ticked = withoutUnticked(changes, unticked);
  if (ticked.length > 0 || changes.length === 0) return ticked;
  const names = listSome(changes.map(({ path }) => path));
  throw new AnteroomError(
    "invalid",
    `Nothing is chosen, as the review has ${names} unticked. Tick what you want in the editor.`,
  );
}

/** For when a revision has just been made. */
export async function followRefusals(locked: Locked, stored: StoredTransaction): Promise<void> {
  if (stored.marks.some(({ kind }) => kind === "tick"))
    await store(locked, stored, pinMoved(new Tracker(historyOf(stored))));
}

/** What the rest of a partial commit begins with. */
export function marksOfRest(whole: StoredTransaction, rest: Content): Mark[] {
  return marksForRest(historyOf(whole), { ...rest, number: 1 });
}

/** For when the reviewer's edit of one file has followed the revision `earlier`. */
export function noteEdit(
  locked: Locked,
  stored: StoredTransaction,
  earlier: StoredRevision,
  path: WorkspacePath,
): Promise<void> {
  return store(locked, stored, marksForEdit(historyOf(stored, earlier), historyOf(stored).latest, path));
}

/** The reviewer has read both sides of a conflict that they resolve. */
export function noteResolution(
  locked: Locked,
  stored: StoredTransaction,
  earlier: StoredRevision,
  path: WorkspacePath,
): Promise<void> {
  const [previous, next] = [new Tracker(historyOf(stored, earlier)), new Tracker(historyOf(stored))];
  return store(locked, stored, stillSeen(previous, next, [path]));
}

/** A mark follows its content, so one that is made on an earlier revision is as good as any. */
function mark(
  workspace: Workspace,
  { id, digest }: Seen,
  make: (tracker: Tracker, stored: StoredTransaction) => Mark[],
): Promise<void> {
  return workspace.write((locked) => {
    const stored = workspace.tasks.transaction(id);
    return store(locked, stored, make(new Tracker(historyOf(stored, revisionWith(stored, digest))), stored));
  });
}

function historyOf(stored: StoredTransaction, latest = stored.latest): History {
  const { contents, store } = stored.workspace;
  return {
    latest: { ...contents.of(stored, latest), number: latest.number },
    marks: [...stored.marks],
    read: store.blobs.read,
    authorOf: (number) => stored.revisions.get(number)?.author,
    deltasOf: (number) => contents.of(stored, stored.revisions.get(number)).deltas,
  };
}

async function store(locked: Locked, { id, task }: StoredTransaction, marks: readonly Mark[]): Promise<void> {
  if (marks.length > 0)
    await task.record(locked, ...marks.map((mark) => ({ type: "marked", transaction: id, mark }) as const));
}
