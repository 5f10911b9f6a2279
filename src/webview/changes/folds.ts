import { isHeld } from "../../model/states";
import { isAlarming, type ReviewFile } from "../files";
import type { Notes } from "../memory";
import type { Panel } from "../panel";

/** A browser cannot scroll through much more than this. */
const MOST_LINES_UNFOLDED = 800_000;
const LARGE_CHANGE_LINES = 2000;

/** By the lines that are left to read. */
export function isLarge({ change, reading }: ReviewFile): boolean {
  const runs = reading && !reading.isFolded ? [...reading.removed, ...reading.added] : [];
  const folded = runs.reduce((sum, { first, last }) => sum + last - first + 1, 0);
  return change.added + change.removed - folded > LARGE_CHANGE_LINES;
}

export function isFolded({ notes, marks, review }: Panel, file: ReviewFile): boolean {
  const { path, version } = file.change;
  const fold = notes.folds.get(path);
  if (fold?.version === version) return fold.folded;
  if (file.shows !== "past" && isHeld(review.state) && marks.viewed.has(path)) return true;
  const isHuge = review.stats.added + review.stats.removed > MOST_LINES_UNFOLDED;
  return !isAlarming(file) && (isHuge || isLarge(file) || file.shows === "ignored");
}

export function withFolds(notes: Notes, files: readonly ReviewFile[], folded: boolean): Pick<Notes, "folds"> {
  const folds = new Map(notes.folds);
  for (const { change } of files) folds.set(change.path, { version: change.version, folded });
  return { folds };
}

/** Viewing a file also folds it away. */
export function setViewed({ notes, note, marks }: Panel, file: ReviewFile, isViewed: boolean): void {
  marks.setViewed(file, isViewed);
  note(withFolds(notes, [file], isViewed));
}
