import type { Review } from "../../model/review";
import { bulkOf, isAlarming, type ReviewFile, versionOf } from "../files";
import type { Notes } from "../memory";

/** A browser cannot scroll through much more than this. */
const MOST_LINES_UNFOLDED = 800_000;

export function isViewed(notes: Notes, whole: ReviewFile | undefined): boolean {
  const viewed = whole && notes.viewed.get(whole.change.path);
  return whole !== undefined && viewed !== undefined && viewed === versionOf(whole.change);
}

export function isFolded(notes: Notes, file: ReviewFile, { added, removed }: Review["stats"]): boolean {
  const fold = notes.folds.get(file.change.path);
  if (fold && fold.version === versionOf(file.change)) return fold.folded;
  return !isAlarming(file) && (added + removed > MOST_LINES_UNFOLDED || bulkOf(file.change) !== undefined);
}

export function withFolds(notes: Notes, files: readonly ReviewFile[], folded: boolean): Pick<Notes, "folds"> {
  const folds = new Map(notes.folds);
  for (const { change } of files) folds.set(change.path, { version: versionOf(change), folded });
  return { folds };
}

/** Viewing a file also folds it away. */
export function withViewed(
  notes: Notes,
  file: ReviewFile,
  whole: ReviewFile,
  isNowViewed: boolean,
): Partial<Notes> {
  const viewed = new Map(notes.viewed);
  if (isNowViewed) viewed.set(whole.change.path, versionOf(whole.change));
  else viewed.delete(whole.change.path);
  return { viewed, ...withFolds(notes, [file], isNowViewed) };
}
