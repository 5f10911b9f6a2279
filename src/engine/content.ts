import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { canonicalChanges } from "../diff/canonical";
import { digestOf } from "../diff/digest";
import { diffChange, summaryOf } from "../diff/file-diff";
import { type Change, changesAmong, type Delta, deltaSchema, inverseOf } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { EventOf } from "../model/events";
import { type FileDiff, type FileSummary, fileSummarySchema } from "../model/file-diff";
import type { BlobId, FileState } from "../model/file-state";
import { type GitWork, gitWorkSchema } from "../model/git-work";
import { byPath, type WorkspacePath } from "../model/paths";
import type { Content, Revision } from "../model/transaction";
import type { Blobs } from "../store/blobs";
import type { StoredRevision, StoredTransaction } from "./stored-transaction";
import type { Workspace } from "./workspace";

const NO_CONTENT: Content = { digest: digestOf([]), deltas: [], changes: [] };
/** Enough for a transaction's latest revision, its authored one, and those that a reviewer compares with them. */
const CONTENTS_REMEMBERED = 16;
const DIFFS_REMEMBERED_MS = 5 * 60_000;

const differenceSchema = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ set: z.ZodArray<Item>; gone: z.ZodArray<z.ZodString> }> =>
  z.object({ set: z.array(item), gone: z.array(z.string()) });

/** What is stored of a revision: how it differs from its parent. */
const bodySchema = z.object({
  deltas: differenceSchema(deltaSchema),
  changes: differenceSchema(fileSummarySchema),
});
type Body = z.infer<typeof bodySchema>;
type Difference<Item> = { set: Item[]; gone: string[] };

/** Reads and writes what revisions propose. It remembers recent work, so one more edit costs only that edit. */
export class Contents {
  private readonly recent = new Map<string, Content>();
  private readonly diffs = new Map<WorkspacePath, FileDiff>();
  private readonly forgetDiffs = setTimeout(() => this.diffs.clear(), DIFFS_REMEMBERED_MS).unref();

  constructor(private readonly blobs: Blobs) {}

  of(stored: StoredTransaction, revision: StoredRevision = stored.latest): Content {
    const bodies: BlobId[] = [];
    let at: StoredRevision | undefined = revision;
    for (; at?.body && !this.recent.has(keyOf(stored.id, at)); at = stored.revisions.get(at.parent))
      bodies.push(at.body);
    const start = (at && this.recent.get(keyOf(stored.id, at))) ?? NO_CONTENT;
    if (bodies.length === 0 && start.digest === revision.digest)
      return this.remember(stored.id, revision, start);

    const steps = bodies.reverse().map((body) => this.bodyIn(body));
    const deltas = patched(
      start.deltas,
      steps.map((step) => step.deltas),
    );
    const git = revision.git === undefined ? undefined : this.gitWorkIn(revision.git);
    if (digestOf(deltas, git) !== revision.digest) {
      const message = `${stored.task.log.path} is damaged, so revision ${revision.number} of ${stored.id} cannot be read. Discard it, or have the change proposed again.`;
      throw new AnteroomError("damaged", message);
    }
    const changes = patched(
      start.changes,
      steps.map((step) => step.changes),
    );
    return this.remember(stored.id, revision, { digest: revision.digest, deltas, changes, git });
  }

  /** The canonical diff of some deltas. Only the changes that `earlier` lacks are compared line by line. */
  describe(unordered: readonly Delta[], earlier = NO_CONTENT, git?: GitWork): Content {
    const deltas = unordered.toSorted(byPath);
    const known = new Map(earlier.changes.map((change) => [change.path, change]));
    const changes = canonicalChanges(deltas, this.blobs.read).map((change) => {
      const summary = known.get(change.path);
      return summary && isSame(summary, change) ? summary : summaryOf(this.diffOf(change));
    });
    return { digest: digestOf(deltas, git), deltas, changes, git };
  }

  diffOf(change: Change): FileDiff {
    const known = this.diffs.get(change.path);
    if (known && isSame(known, change)) return known;
    const diff = diffChange(change, this.blobs.read);
    this.diffs.set(change.path, diff);
    this.forgetDiffs.refresh();
    return diff;
  }

  /** Stores a revision's body, and returns the event that would publish it. `stored` is absent for a first one. */
  async prepare(
    transaction: string,
    stored: StoredTransaction | undefined,
    author: Revision["author"],
    deltas: readonly Delta[],
    git?: GitWork,
  ): Promise<EventOf<"revised">> {
    const earlier = stored ? this.of(stored) : NO_CONTENT;
    const content = this.describe(deltas, earlier, git);
    const body = this.putBody(content, earlier);
    const gitBlob = git && this.blobs.putJson(git);
    await this.blobs.flush();
    const parent = stored?.latest.number ?? 0;
    const revision = {
      number: parent + 1,
      parent,
      author,
      digest: content.digest,
      stats: statsOf(content),
      git: gitBlob,
    };
    this.remember(transaction, revision, content);
    return { type: "revised", transaction, revision, body };
  }

  /** Stores how some content differs from its parent's. It lasts once the blobs are flushed. */
  putBody(content: Content, parent = NO_CONTENT): BlobId {
    const body: Body = {
      deltas: differenceOf(parent.deltas, content.deltas),
      changes: differenceOf(parent.changes, content.changes),
    };
    return this.blobs.putJson(body);
  }

  /** The deltas that a revision has and its parent lacks. */
  deltasIn(body: BlobId): Delta[] {
    return this.bodyIn(body).deltas.set;
  }

  gitWorkIn(blob: BlobId): GitWork {
    return this.blobs.readJson(blob, gitWorkSchema);
  }

  private bodyIn(blob: BlobId): Body {
    return this.blobs.readJson(blob, bodySchema);
  }

  private remember(transaction: string, revision: Revision, content: Content): Content {
    this.recent.delete(keyOf(transaction, revision));
    this.recent.set(keyOf(transaction, revision), content);
    for (const key of [...this.recent.keys()].slice(0, -CONTENTS_REMEMBERED)) this.recent.delete(key);
    return content;
  }
}

export function statsOf({ changes }: Pick<Content, "changes">): Revision["stats"] {
  const total = (side: "added" | "removed"): number => changes.reduce((sum, each) => sum + each[side], 0);
  return { files: changes.length, added: total("added"), removed: total("removed") };
}

/** A revision's changes: from its base, or from the result of the revision `since`. */
export function changesOf(workspace: Workspace, id: string, digest: string, since?: string): FileSummary[] {
  const stored = workspace.tasks.transaction(id);
  const content = contentWith(stored, digest);
  if (since === undefined) return content.changes;
  return workspace.contents.describe(deltasBetween(contentWith(stored, since), content)).changes;
}

/** The newest revision with this digest, or else the latest. Earlier ones stay readable while their task is kept. */
export function revisionWith(
  { id, latest, revisions }: StoredTransaction,
  digest = latest.digest,
): StoredRevision {
  const revision = [...revisions.values()].findLast((each) => each.digest === digest);
  if (!revision) throw new AnteroomError("invalid", `${id} has no revision with the digest ${digest}.`);
  return revision;
}

/** The rest of a partial commit goes on from the revisions of the whole. */
export function contentWith(stored: StoredTransaction, digest: string): Content {
  const isOwn = [...stored.revisions.values()].some((each) => each.digest === digest);
  if (!isOwn && stored.whole) return contentWith(stored.whole, digest);
  return stored.workspace.contents.of(stored, revisionWith(stored, digest));
}

export function deltasBetween(earlier: Pick<Content, "deltas">, later: Pick<Content, "deltas">): Delta[] {
  const reverted = earlier.deltas.map(inverseOf);
  const deltas = new Map(reverted.map((delta) => [delta.path, delta]));
  for (const delta of later.deltas)
    deltas.set(delta.path, { ...delta, before: deltas.get(delta.path)?.before ?? delta.before });
  return changesAmong(deltas);
}

/** With the digest, as a revision that was prepared and never published gives its number to another. */
function keyOf(transaction: string, { number, digest }: Revision): string {
  return `${transaction} ${number} ${digest}`;
}

function isSame(a: Delta & Partial<Change>, b: Delta & Partial<Change>): boolean {
  return a.from === b.from && isEqual(a.before, b.before) && isEqual(a.after, b.after);
}

/** Unlike `sameState`, it counts every bit of a mode. */
function isEqual(a: FileState, b: FileState): boolean {
  return a === b || isDeepStrictEqual(a, b);
}

/** Both are ordered by path. */
function differenceOf<Item extends Delta>(
  earlier: readonly Item[],
  later: readonly Item[],
): Difference<Item> {
  const gone: string[] = [];
  let at = 0;
  const set = later.filter((item) => {
    let was = earlier[at];
    for (; was && byPath(was, item) < 0; was = earlier[++at]) gone.push(was.path);
    if (was?.path !== item.path) return true;
    at += 1;
    return !isSame(was, item);
  });
  return { set, gone: [...gone, ...earlier.slice(at).map(({ path }) => path)] };
}

function patched<Item extends Delta>(start: readonly Item[], steps: readonly Difference<Item>[]): Item[] {
  const items = new Map(start.map((item) => [item.path, item]));
  for (const { set, gone } of steps) {
    for (const path of gone) items.delete(path);
    for (const item of set) items.set(item.path, item);
  }
  return [...items.values()].sort(byPath);
}
