import { findRenames } from "../../diff/renames";
import { Versions } from "../../diff/versions";
import { type Change, type Delta, pathsOf } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import type { FileSummary } from "../../model/file-diff";
import { ABSENT, type ReadBlob, sameState, stateKey } from "../../model/file-state";
import { remembered } from "../../model/maps";
import type { Mark, MarkOf } from "../../model/marks";
import { byPath, type WorkspacePath } from "../../model/paths";
import type { Revision } from "../../model/transaction";

/** The revision under review. */
export interface Reviewed {
  number: number;
  digest: string;
  changes: readonly FileSummary[];
}

/** All that the logic of marks knows of a transaction. */
export interface History {
  latest: Reviewed;
  authorOf(revision: number): Revision["author"] | undefined;
  /** Asked only about a marked file that has changed since. */
  deltasOf(revision: number): readonly Delta[];
  read: ReadBlob;
  /** Oldest first. */
  marks: readonly Mark[];
}

type NewFiles = ReadonlyMap<WorkspacePath, Delta>;

/** A history, with the means to find in the revision under review what a mark was about. */
export class Tracker {
  readonly latest: Reviewed;
  readonly marks: readonly Mark[];
  readonly versions: Versions;
  private readonly byPath = new Map<WorkspacePath, FileSummary>();
  private readonly newByContent = new Map<string, FileSummary[]>();
  private readonly copies = new Map<string, FileSummary[]>();
  private readonly newFiles = new Map<number, NewFiles>();
  private readonly renames = new Map<string, ReadonlyMap<WorkspacePath, WorkspacePath>>();

  constructor(readonly history: History) {
    this.latest = history.latest;
    this.marks = history.marks;
    this.versions = new Versions(history.read);
    for (const change of this.marks.length > 0 ? this.latest.changes : []) {
      if (change.kind === "create")
        remembered(this.newByContent, stateKey(change.after), () => []).push(change);
    }
    for (const change of this.latest.changes)
      for (const path of pathsOf(change)) this.byPath.set(path, change);
  }

  marksOf<Kind extends Mark["kind"]>(kind: Kind): MarkOf<Kind>[] {
    return this.marks.filter((mark): mark is MarkOf<Kind> => mark.kind === kind);
  }

  /** By either name of a rename. */
  changeAt(path: WorkspacePath): FileSummary | undefined {
    return this.byPath.get(path);
  }

  requireChange(path: WorkspacePath): FileSummary {
    const change = this.changeAt(path);
    if (!change) throw new AnteroomError("invalid", `The transaction does not change ${path}.`);
    return change;
  }

  /** What a change of some revision has become, likeliest first: under its own names, renamed, or copied. */
  successorsOf(file: Change, revision: number): FileSummary[] {
    const named = pathsOf(file)
      .toReversed()
      .flatMap((path) => this.changeAt(path) ?? []);
    if (file.kind !== "create" || revision >= this.latest.number) return [...new Set(named)];
    const renamed = named.length > 0 ? undefined : this.newNameOf(file.path, revision, revision);
    if (renamed) return [renamed];
    return [...new Set([...named, ...this.copiesOf(file, revision, named.length === 0)])];
  }

  /** Whether the agent has made a revision since this one. */
  hasAgentWorkedSince(revision: number): boolean {
    for (let number = this.latest.number; number > revision; number -= 1)
      if (this.history.authorOf(number) === "agent") return true;
    return false;
  }

  /** Folders and empty files are all alike, so one counts as a copy only if the first has gone. */
  private copiesOf({ path, after }: Change, revision: number, hasGone: boolean): FileSummary[] {
    const hasContent = after.kind === "symlink" || (after.kind === "file" && after.size > 0);
    if (!hasContent && !hasGone) return [];
    const content = stateKey(after);
    const twins = this.newByContent.get(content) ?? [];
    if (twins.every((twin) => twin.path === path)) return [];
    return remembered(this.copies, `${revision} ${content}`, () =>
      twins.filter((twin) => !this.newFilesOf(revision).has(twin.path)),
    );
  }

  /**
   * A new file that is renamed shows as another new file. It is compared as it last was, so that it is still
   * known after any amount of rewriting, and only with files that have come since it was marked.
   */
  private newNameOf(path: WorkspacePath, marked: number, present: number): FileSummary | undefined {
    const last = this.lastRevisionWith(path, present);
    // The new name may come some revisions after the old one went. Doubling the step keeps the search short.
    for (let step = 1, next = last; next < this.latest.number; step *= 2) {
      next = Math.min(last + step, this.latest.number);
      const name = this.renamesBetween(marked, last, next).get(path);
      if (name !== undefined) return this.changeAt(name) ?? this.newNameOf(name, marked, next);
    }
    return undefined;
  }

  /** By bisection, as the latest revision does not have it. */
  private lastRevisionWith(path: WorkspacePath, present: number): number {
    let [low, high] = [present, this.latest.number];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.newFilesOf(middle).has(path)) low = middle;
      else high = middle;
    }
    return low;
  }

  private renamesBetween(
    marked: number,
    last: number,
    next: number,
  ): ReadonlyMap<WorkspacePath, WorkspacePath> {
    return remembered(this.renames, `${marked} ${last} ${next}`, () => {
      const gone = this.newFilesOnlyIn(last, next).map(({ path, after }) => ({
        path,
        before: after,
        after: ABSENT,
      }));
      const deltas = [...gone, ...this.newFilesOnlyIn(next, marked)].sort(byPath);
      return new Map([...findRenames(deltas, this.history.read)].map(([to, from]) => [from.path, to.path]));
    });
  }

  private newFilesOnlyIn(revision: number, other: number): Delta[] {
    const others = this.newFilesOf(other);
    return [...this.newFilesOf(revision).values()].filter(({ path }) => !others.has(path));
  }

  private newFilesOf(revision: number): NewFiles {
    return remembered(this.newFiles, revision, () => {
      const created = this.history.deltasOf(revision).filter(({ before }) => before.kind === "absent");
      return new Map(created.map((delta) => [delta.path, delta]));
    });
  }
}

/** What a mark keeps of a change. */
export function storedFile({ path, from, kind, before, after }: Change): Change {
  return { path, kind, before, after, ...(from !== undefined && { from }) };
}

export function hasSameSides(a: Change, b: Change): boolean {
  return sameState(a.before, b.before) && sameState(a.after, b.after);
}
