import { ABSENT, sameState } from "../../model/file-state";
import { type Mark, type Marks, NO_MARKS } from "../../model/marks";
import type { WorkspacePath } from "../../model/paths";
import { placedComments } from "./comments";
import { type History, type Reviewed, Tracker } from "./history";
import { placedRefusals, refusalsForRest, untickedAmong } from "./refusals";
import { newsIn, stillSeen, viewedInRest, viewedPaths } from "./seen";

/** The stored marks, as they apply to the revision under review. */
export function marksIn(history: History): Marks {
  if (history.marks.length === 0) return NO_MARKS;
  const tracker = new Tracker(history);
  const last = tracker.marksOf("round").at(-1);
  return {
    unticked: untickedAmong(placedRefusals(tracker)),
    viewed: viewedPaths(tracker),
    news: newsIn(tracker),
    comments: placedComments(tracker).map(({ comment }) => comment),
    ...(last && { lastRound: { revision: last.revision, digest: last.digest, message: last.message } }),
  };
}

/** The marks that the rest of a partial commit begins with. */
export function marksForRest(history: History, rest: Reviewed): Mark[] {
  if (history.marks.length === 0) return [];
  const whole = new Tracker(history);
  const { number: revision } = rest;
  const comments = placedComments(whole).map(({ comment }) => comment);
  // A comment is restated under its file's present name, as the rest has no earlier revisions to find that in.
  const paths = new Map(comments.map(({ id, path }) => [id, path]));
  const inherited = history.marks.flatMap((mark): Mark[] => {
    if (mark.kind === "tick" || mark.kind === "viewed") return [];
    if (mark.kind !== "comment") return [{ ...mark, revision }];
    return [{ ...mark, revision, file: { ...mark.file, path: paths.get(mark.id) ?? mark.file.path } }];
  });
  const next = new Tracker({ ...history, latest: rest, marks: inherited });
  return [
    ...inherited,
    { kind: "split", revision, answered: comments.filter(({ answer }) => answer).map(({ id }) => id) },
    ...refusalsForRest(whole, next),
    ...viewedInRest(whole, next),
    ...stillSeen(
      whole,
      next,
      rest.changes.map(({ path }) => path),
    ),
  ];
}

/** What to store when the reviewer's edit of one file has made the revision `edited`. */
export function marksForEdit(history: History, edited: Reviewed, path: WorkspacePath): Mark[] {
  const [previous, next] = [new Tracker(history), new Tracker({ ...history, latest: edited })];
  const [was, is] = [previous.changeAt(path), next.changeAt(path)];
  const before = was?.after ?? is?.before ?? ABSENT;
  const after = is?.after ?? was?.before ?? ABSENT;
  if (sameState(before, after)) return [];
  return [
    { kind: "edit", revision: edited.number, path, before, after },
    ...stillSeen(previous, next, [path]),
  ];
}
