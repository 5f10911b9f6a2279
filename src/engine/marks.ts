import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { syncAll } from "../disk/files";
import { appendJsonLines, readJsonLines } from "../disk/json";
import type { Selection } from "../model/change";
import { AnteroomError } from "../model/errors";
import { type CommentDraft, type Mark, type Marks, markSchema } from "../model/marks";
import type { WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { Revision, Transaction } from "../model/transaction";
import { revisionWith } from "./content";
import { deliver } from "./feedback";
import { comment } from "./marks/comments";
import { type History, Tracker } from "./marks/history";
import { tick, untick, withoutUnticked } from "./marks/refusals";
import { round } from "./marks/round";
import { see, view } from "./marks/seen";
import { marksForEdit, marksForRest, marksIn } from "./marks/summary";
import { filesOf, latestRevision, recordAsSeen, requireHeld, type Seen } from "./records";
import type { Workspace } from "./workspace";

/** What the reviewer has seen, refused and said, as it applies to the revision with this digest, or the latest. */
export function marksOf(workspace: Workspace, seen: Seen, revision = revisionSeen(workspace, seen)): Marks {
  return marksIn(historyOf(workspace, seen.id, revision));
}

export function setUnticked(
  workspace: Workspace,
  seen: Seen,
  parts: Selection,
  isUnticked: boolean,
): Promise<void> {
  return mark(workspace, seen, (tracker, record) => {
    requireHeld(record);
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
  await mark(workspace, seen, (tracker, record) => {
    requireHeld(record);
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
  return workspace.exclusively(async () => {
    const record = recordAsSeen(workspace, seen);
    requireHeld(record);
    const history = historyOf(workspace, record.id, latestRevision(workspace, record));
    const tracker = new Tracker(history);
    const added = [
      ...see(tracker, []),
      ...drafts.flatMap((draft) => comment(tracker, { id: randomUUID(), ...draft })),
    ];
    const request = round(new Tracker({ ...history, marks: [...history.marks, ...added] }), message);
    await store(workspace, record.id, [...added, request]);
    return { text: request.text, isHeard: await deliver(workspace, record, request.text) };
  });
}

/** What a commit or a try takes: `within`, or else everything, less what is unticked. Undefined for everything. */
export function tickedPart(
  workspace: Workspace,
  record: Transaction,
  within?: Selection,
): Selection | undefined {
  const revision = latestRevision(workspace, record);
  const { unticked } = marksOf(workspace, { id: record.id }, revision);
  const named = within && new Set(within.map(({ path }) => path));
  const left = unticked.filter(({ path }) => named?.has(path) ?? true);
  if (left.length === 0) return within;
  const ticked = withoutUnticked(revision.changes, unticked, within);
  const names = listSome(left.map(({ path, hunks }) => (hunks ? `part of ${path}` : path)));
  if (ticked.length === 0)
    throw new AnteroomError(
      "invalid",
      `Nothing is chosen, as the review has ${names} unticked. Tick what you want in the editor.`,
    );
  return ticked;
}

/** The caller holds the lock. */
export function carryMarks(workspace: Workspace, whole: Transaction, rest: Transaction): Promise<void> {
  const history = historyOf(workspace, whole.id, latestRevision(workspace, whole));
  return store(workspace, rest.id, marksForRest(history, latestRevision(workspace, rest)));
}

/** The caller holds the lock. */
export function noteEdit(
  workspace: Workspace,
  before: Transaction,
  after: Transaction,
  path: WorkspacePath,
): Promise<void> {
  const history = historyOf(workspace, before.id, latestRevision(workspace, before));
  return store(workspace, after.id, marksForEdit(history, latestRevision(workspace, after), path));
}

/** A mark follows its content, so one that is made on an earlier revision is as good as any. */
function mark(
  workspace: Workspace,
  seen: Seen,
  make: (tracker: Tracker, record: Transaction) => Mark[],
): Promise<void> {
  return workspace.exclusively(() => {
    const tracker = new Tracker(historyOf(workspace, seen.id, revisionSeen(workspace, seen)));
    return store(workspace, seen.id, make(tracker, filesOf(workspace, seen.id).record()));
  });
}

function revisionSeen(workspace: Workspace, { id, digest }: Seen): Revision {
  return revisionWith(workspace, id, digest ?? filesOf(workspace, id).record().digest);
}

function historyOf(workspace: Workspace, id: string, latest: Revision): History {
  const files = filesOf(workspace, id);
  const marks = readJsonLines(join(files.folder, "marks.jsonl"), markSchema).filter(
    (mark) => mark !== undefined,
  );
  return {
    latest,
    marks,
    read: workspace.store.blobs.read,
    revision: (number): Revision => files.revision(number),
  };
}

async function store(workspace: Workspace, id: string, marks: readonly Mark[]): Promise<void> {
  if (marks.length === 0) return;
  const { folder } = filesOf(workspace, id);
  appendJsonLines(join(folder, "marks.jsonl"), marks);
  await syncAll([join(folder, "marks.jsonl"), folder]);
  workspace.store.announce();
}
