import type { Versions } from "../../diff/versions";
import type { Change } from "../../model/change";
import { type FileState, sameState, significantMode, stateKey } from "../../model/file-state";
import type { Mark, Marks } from "../../model/marks";
import type { WorkspacePath } from "../../model/paths";
import { hasSameSides, storedFile, type Tracker } from "./history";

export function viewedPaths(tracker: Tracker): WorkspacePath[] {
  const viewed = new Map<WorkspacePath, Change | undefined>();
  for (const { files, isViewed } of tracker.marksOf("viewed"))
    for (const file of files) viewed.set(file.path, isViewed ? file : undefined);
  return tracker.latest.changes
    .filter((change) => isSameDiff(tracker.versions, viewed.get(change.path), change))
    .map(({ path }) => path);
}

/** Nothing is news before the first look. A file that has come since then is news since that look. */
export function newsIn(tracker: Tracker): Marks["news"] {
  const looks = tracker.marksOf("seen");
  const [first] = looks;
  if (!first) return [];
  const lastSeen = new Map(looks.flatMap((look) => look.files.map((file) => [file.path, { look, file }])));
  return tracker.latest.changes.flatMap((change) => {
    const seen = lastSeen.get(change.path);
    const { digest: since, revision } = seen?.look ?? first;
    return isSameDiff(tracker.versions, seen?.file, change) ? [] : [{ path: change.path, since, revision }];
  });
}

/** The first look takes in every file. Later ones store only what was news, so looking again costs nothing. */
export function see(tracker: Tracker, paths: readonly WorkspacePath[]): Mark[] {
  const { number: revision, digest, changes } = tracker.latest;
  const looked = new Set(paths);
  const news = new Set(newsIn(tracker).map(({ path }) => path));
  const isFirst = tracker.marksOf("seen").length === 0;
  const files = changes.filter(({ path }) => isFirst || (looked.has(path) && news.has(path))).map(storedFile);
  return files.length > 0 ? [{ kind: "seen", revision, digest, files }] : [];
}

export function view(tracker: Tracker, paths: readonly WorkspacePath[], isViewed: boolean): Mark[] {
  const files = paths.map((path) => storedFile(tracker.requireChange(path)));
  const viewed: Mark = { kind: "viewed", revision: tracker.latest.number, files, isViewed };
  return isViewed ? [...see(tracker, paths), viewed] : [viewed];
}

/** The reviewer's own doing is no news to them: of `paths`, what they were up to date with stays so in `next`. */
export function stillSeen(previous: Tracker, next: Tracker, paths: readonly WorkspacePath[]): Mark[] {
  if (previous.marksOf("seen").length === 0) return [];
  const news = new Set(newsIn(previous).map(({ path }) => path));
  return see(
    next,
    paths.filter((path) => !news.has(path)),
  );
}

/** What a partial commit leaves of a viewed file has been viewed. */
export function viewedInRest(whole: Tracker, rest: Tracker): Mark[] {
  const files = viewedPaths(whole)
    .flatMap((path) => rest.changeAt(path) ?? [])
    .map(storedFile);
  return files.length > 0 ? [{ kind: "viewed", revision: rest.latest.number, files, isViewed: true }] : [];
}

/** A merge with edits elsewhere in the file changes both of its sides, and nothing of what the diff shows. */
function isSameDiff(versions: Versions, seen: Change | undefined, change: Change): boolean {
  if (!seen || seen.kind !== change.kind || seen.from !== change.from) return false;
  if (hasSameSides(seen, change)) return true;
  if (sameState(seen.before, change.before) || sameState(seen.after, change.after)) return false;
  const shown = shownOf(versions, change);
  return shown !== undefined && shown === shownOf(versions, seen);
}

/** The modes, and the lines of each hunk with their context but not their numbers. Undefined without hunks. */
function shownOf(versions: Versions, { before, after }: Change): string | undefined {
  const [old, proposed] = [versions.lines(before), versions.lines(after)];
  if (old.length === 0 || proposed.length === 0) return undefined;
  const modeOf = (state: FileState): number | string =>
    state.kind === "file" ? significantMode(state.mode) : stateKey(state);
  const hunks = versions
    .hunks(before, after)
    .map((hunk) => [old.slice(hunk.oldStart, hunk.oldEnd), proposed.slice(hunk.newStart, hunk.newEnd)]);
  return JSON.stringify([modeOf(before), modeOf(after), hunks]);
}
