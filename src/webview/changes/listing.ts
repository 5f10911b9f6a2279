import { useEffect, useMemo } from "preact/hooks";
import { pathsOf } from "../../model/change";
import type { ShownReview } from "../../model/panel-messages";
import { foldPath } from "../../model/paths";
import type { Fold, Reading } from "../../model/reading";
import { isHeld } from "../../model/states";
import { filesOf, inReadingOrder, type ReviewFile, type Scope, scopeOf } from "../files";
import type { View } from "../memory";
import { usePanel } from "../panel";
import { useComparisons, useReading } from "./comparisons";

/** The files that the list shows: those of its view, filtered. */
export interface Listing {
  view: View;
  files: readonly ReviewFile[];
  /** Those, and the files that a closed fold stands for. */
  covered: readonly ReviewFile[];
  /** Of the view's files, once they are known. */
  reading: Reading | undefined;
  /** The rows above the files. There are none while the files are filtered. */
  folds: readonly Fold[];
  openFold: Fold | undefined;
  /** What to say when there are no files. */
  whyEmpty: string;
  /** The revision's own change at a listed path. Ticks and viewed marks belong to it. */
  wholeOf(file: ReviewFile): ReviewFile | undefined;
}

const NO_FOLDS: readonly Fold[] = [];
const ALL: View = { kind: "all" };
const WHY_NONE = {
  news: "Nothing has changed since you last saw it.",
  round: "Nothing has changed since your review.",
  turn: "This turn changed no file.",
  commit: "This git commit changes no file.",
};

/** A decided review shows what was decided on, whatever was being compared until then. */
function viewOf({ state, marks, turns, git }: ShownReview, wanted: View): View {
  if (wanted.kind === "turn") return turns.some(({ turn }) => turn === wanted.turn) ? wanted : ALL;
  if (wanted.kind === "commit") return git?.commits.some(({ id }) => id === wanted.id) ? wanted : ALL;
  return isHeld(state) && (wanted.kind !== "round" || marks.lastRound) ? wanted : ALL;
}

/**
 * The digests that unread files are compared with, by path, where the view would otherwise leave out some of
 * what is new in them. A file keeps its own after it has been read, so that the list holds still.
 */
function useStarts(view: View): ReadonlyMap<string, string> {
  const { review, notes, note } = usePanel();
  const { news, lastRound } = review.marks;
  const starts = useMemo(() => {
    const unread = news.filter(
      ({ path, revision }) =>
        !notes.starts.has(path) &&
        (view.kind === "news" || (view.kind === "round" && revision <= (lastRound?.revision ?? 0))),
    );
    const added = unread.map(({ path, since }) => [path, since] as const);
    return added.length === 0 ? notes.starts : new Map([...notes.starts, ...added]);
  }, [news, view, notes.starts]);
  useEffect(() => {
    if (starts !== notes.starts) note({ starts });
  }, [starts]);
  return starts;
}

export function useListing(): Listing {
  const { review, reading: ofWhole, files, ignored, notes } = usePanel();
  const view = viewOf(review, notes.view);
  const starts = useStarts(view);
  const usualStart = view.kind === "round" ? review.marks.lastRound?.digest : undefined;
  const scopes = useMemo((): Scope[] => {
    if (view.kind === "all") return [];
    if (view.kind === "turn") return review.turns.filter(({ turn }) => turn === view.turn).map(scopeOf);
    if (view.kind === "commit") return [{ digest: review.digest, commit: view.id }];
    const sinces = new Set([usualStart ?? [], ...starts.values()].flat());
    return [...sinces].map((since) => ({ digest: review.digest, since }));
  }, [view, review, starts]);
  const { value: changes, failure } = useComparisons(scopes);
  const wholes = useMemo(() => new Map(files.map((file) => [file.change.path, file])), [files]);

  const inView = useMemo(() => {
    if (view.kind === "all" || !changes) return undefined;
    if (view.kind === "turn" || view.kind === "commit")
      return filesOf(review, changes.flat(), "past", scopes[0]);
    // What was committed of the whole is not in its rest, and would look as if the agent had taken it back.
    const belongs = (path: string): boolean => review.splitFrom === undefined || wholes.has(path);
    const compared = scopes.flatMap((scope, index) => {
      const own = changes[index]?.filter(
        ({ path }) => belongs(path) && (starts.get(path) ?? usualStart) === scope.since,
      );
      return filesOf(review, own ?? [], "since", scope);
    });
    // A change can be new although its result is not, as when the workspace has moved under it.
    const listed = new Set(compared.map(({ change }) => change.path));
    const others = files.filter(({ change }) => starts.has(change.path) && !listed.has(change.path));
    return [...compared, ...others];
  }, [files, scopes, changes]);
  const ofView = useReading(inView);
  const reading = view.kind === "all" ? ofWhole : ofView;
  const all = useMemo(
    () => (view.kind === "all" ? [...files, ...ignored] : ofView ? inReadingOrder(ofView, inView ?? []) : []),
    [files, view.kind, inView, ofView],
  );

  const wanted = foldPath(notes.filter.trim());
  const folds = reading && wanted === "" ? reading.folds : NO_FOLDS;
  const openFold = folds.find(({ title }) => title === notes.openFold);
  const covered = useMemo(() => {
    const inFold = new Set(openFold?.paths);
    if (openFold) return all.filter(({ change }) => inFold.has(change.path));
    if (wanted === "") return all;
    return all.filter(({ change }) => pathsOf(change).some((path) => foldPath(path).includes(wanted)));
  }, [all, wanted, openFold]);
  const listed = useMemo(
    () => (folds.length === 0 || openFold ? covered : covered.filter((file) => !file.reading?.isFolded)),
    [covered, folds],
  );

  function whyEmpty(): string {
    if (folds.length > 0) return "Nothing else has changed.";
    if (all.length > 0) return "No file matches the filter.";
    if (view.kind === "all") return "No file has changed.";
    return failure ?? (reading ? WHY_NONE[view.kind] : "Comparing the revisions…");
  }

  return {
    view,
    files: listed,
    covered,
    folds,
    openFold,
    reading,
    whyEmpty: whyEmpty(),
    wholeOf: (file) => (file.shows === "past" ? undefined : wholes.get(file.change.path)),
  };
}
