import type { HunkRange } from "../../diff/hunks";
import { type LineRange, remembered, touches, type Versions } from "../../diff/versions";
import type { Change, Selection } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import type { FileSummary } from "../../model/file-diff";
import type { Mark, Marks, Refusal } from "../../model/marks";
import { byPath } from "../../model/paths";
import { hasSameSides, storedFile, type Tracker } from "./history";

/** A refusal where it falls in the revision under review. One that was stored may fall in several places, or none. */
export interface Placed extends Refusal {
  file: FileSummary;
  /** Names the stored refusal. */
  key: string;
}

export function placedRefusals(tracker: Tracker): Placed[] {
  return [...standingRefusals(tracker.marks)].flatMap(([key, { revision, ...refusal }]) =>
    tracker
      .successorsOf(refusal.file, revision)
      .flatMap((file) =>
        hunksFor(tracker.versions, refusal, file).map((hunk) => ({ ...refusal, key, file, hunk })),
      ),
  );
}

/** A file with no hunk left ticked is out whole. */
export function untickedAmong(placed: readonly Placed[]): Marks["unticked"] {
  const byFile = new Map<FileSummary, Placed[]>();
  for (const refusal of placed) remembered(byFile, refusal.file, () => []).push(refusal);
  return [...byFile]
    .map(([{ path, hunkCount }, refusals]) => {
      const hunks = [...new Set(refusals.flatMap(({ hunk }) => hunk ?? []))].sort((a, b) => a - b);
      const isWhole = hunks.length === hunkCount || refusals.some(({ hunk }) => hunk === undefined);
      return {
        path,
        ...(!isWhole && { hunks }),
        ...(refusals.some(({ earlier }) => earlier) && { earlier: true }),
        ...(refusals.every(({ isSent }) => isSent) && { isSent: true }),
      };
    })
    .sort(byPath);
}

/** What is left of a selection, or of everything, once the unticked parts are taken out. */
export function withoutUnticked(
  changes: readonly FileSummary[],
  unticked: Marks["unticked"],
  selection: Selection = changes.map(({ path }) => ({ path })),
): Selection {
  const files = new Map(changes.map((change) => [change.path, change]));
  const out = new Map(unticked.map((entry) => [entry.path, entry]));
  return selection.flatMap((part) => {
    const [file, entry] = [files.get(part.path), out.get(part.path)];
    if (!file || !entry) return [part];
    const refused = new Set(entry.hunks ?? allHunks(file));
    const hunks = (part.hunks ?? allHunks(file)).filter((hunk) => !refused.has(hunk));
    return hunks.length > 0 ? [{ path: part.path, hunks }] : [];
  });
}

export function untick(tracker: Tracker, parts: Selection): Mark[] {
  const standing = new Set(placedRefusals(tracker).map(placeOf));
  const refused = [...chosenIn(tracker, parts)]
    .flatMap(([file, chosen]): Refusal[] => {
      const isCovered = (hunk: number): boolean => chosen?.has(hunk) || standing.has(placeOf({ file, hunk }));
      // A new name or mode is out too once every hunk is, and must not come back when they go.
      const isWhole = !chosen || (!isOnlyLines(file) && allHunks(file).every(isCovered));
      if (standing.has(placeOf({ file }))) return [];
      return isWhole ? [{ file }] : [...chosen].map((hunk) => ({ file, hunk }));
    })
    .filter((refusal) => !standing.has(placeOf(refusal)));
  return tickMark(tracker, [], refused);
}

/** Ends the refusals that fall on these parts. Whatever else they covered is refused anew. */
export function tick(tracker: Tracker, parts: Selection): Mark[] {
  const chosen = chosenIn(tracker, parts);
  const isChosen = ({ file, hunk }: Placed): boolean =>
    chosen.has(file) && (hunk === undefined || (chosen.get(file)?.has(hunk) ?? true));
  const placed = placedRefusals(tracker);
  const lifted = new Set(placed.filter(isChosen).map(({ key }) => key));
  const kept = placed
    .filter(({ key }) => lifted.has(key))
    .flatMap((refusal) =>
      refusal.hunk === undefined && chosen.get(refusal.file)
        ? allHunks(refusal.file).map((hunk) => ({ ...refusal, hunk }))
        : [refusal],
    )
    .filter((refusal) => !isChosen(refusal));
  return tickMark(tracker, [...lifted], kept);
}

/** The refusals of a transaction, restated for what a partial commit leaves of it. */
export function refusalsForRest(whole: Tracker, rest: Tracker): Mark[] {
  const refused = placedRefusals(whole).flatMap((refusal) => {
    // What was renamed by the part that landed is now a plain change under its new name.
    const file = rest.changeAt(refusal.file.path);
    if (!file) return [];
    return hunksFor(rest.versions, refusal, file).map((hunk) => ({ ...refusal, file, hunk, earlier: true }));
  });
  return tickMark(rest, [], refused);
}

function tickMark({ latest }: Tracker, lifted: string[], refusals: readonly Refusal[]): Mark[] {
  const refused = refusals.map(({ file, hunk, earlier, isSent }) => ({
    file: storedFile(file),
    hunk,
    earlier,
    isSent,
  }));
  return lifted.length + refused.length > 0
    ? [{ kind: "tick", revision: latest.number, lifted, refused }]
    : [];
}

function standingRefusals(marks: readonly Mark[]): Map<string, Refusal & { revision: number }> {
  const standing = new Map<string, Refusal & { revision: number }>();
  for (const mark of marks) {
    if (mark.kind === "round") for (const refusal of standing.values()) refusal.isSent = true;
    if (mark.kind !== "tick") continue;
    const { revision, lifted, refused } = mark;
    for (const key of lifted) standing.delete(key);
    for (const refusal of refused) standing.set(`${revision} ${placeOf(refusal)}`, { ...refusal, revision });
  }
  return standing;
}

function placeOf({ file, hunk }: Refusal): string {
  return `${hunk ?? "all"} ${file.path}`;
}

/** Each file with its chosen hunks, or with none for the whole of it. */
function chosenIn(tracker: Tracker, parts: Selection): Map<FileSummary, Set<number> | undefined> {
  const chosen = new Map<FileSummary, Set<number> | undefined>();
  for (const { path, hunks } of parts) {
    const file = tracker.requireChange(path);
    const unknown = hunks?.find((hunk) => hunk >= file.hunkCount);
    if (unknown !== undefined) throw new AnteroomError("invalid", `${path} has no hunk ${unknown + 1}.`);
    if (hunks?.length === 0) continue;
    const others = chosen.has(file) ? chosen.get(file) : [];
    chosen.set(file, hunks && others && new Set([...others, ...hunks]));
  }
  return chosen;
}

function allHunks({ hunkCount }: FileSummary): number[] {
  return Array.from({ length: hunkCount }, (_, index) => index);
}

function isOnlyLines({ kind, before, after }: Change): boolean {
  return kind === "modify" && before.kind === "file" && after.kind === "file" && before.mode === after.mode;
}

/** The hunks of `file` that a refusal falls on, where undefined stands for the whole file. */
function hunksFor(
  versions: Versions,
  { file: refused, hunk }: Refusal,
  file: FileSummary,
): (number | undefined)[] {
  if (hunk === undefined || hasSameSides(refused, file)) return [hunk];
  if (file.content === "none" && file.after.kind === "file") return [];
  if (file.content !== "text" || file.before.kind !== "file" || file.after.kind !== "file")
    return [undefined];
  const was = versions.hunks(refused.before, refused.after)[hunk];
  if (!was) return [undefined];

  const hunks = versions.hunks(file.before, file.after);
  const found = SIDES.flatMap((side) => {
    const place = versions.follow(changedLines(was, side), refused[side], file[side]);
    return hunks.filter((each) => touches(place, changedLines(each, side)));
  });
  const moved = SIDES.flatMap((side) => hunksWithMovedLines(versions, side, { refused, was }, file, found));
  const all = new Set([...found, ...moved]);
  return hunks.flatMap((each, index) => (all.has(each) ? [index] : []));
}

const SIDES = ["before", "after"] as const;
type Side = (typeof SIDES)[number];

/** From a hunk's first changed line to its last, without the context. */
function changedLines({ spans }: HunkRange, side: Side): LineRange {
  const [start, end] =
    side === "before" ? (["oldStart", "oldEnd"] as const) : (["newStart", "newEnd"] as const);
  return { start: spans[0]?.[start] ?? 0, end: spans.at(-1)?.[end] ?? 0 };
}

/** The lines that some hunks remove from one side or add to the other, however they are indented. */
function linesChangedBy(versions: Versions, file: Change, side: Side, hunks: readonly HunkRange[]): string[] {
  const lines = versions.lines(file[side]);
  return hunks
    .flatMap(({ spans }) => spans)
    .flatMap((span) =>
      side === "before" ? lines.slice(span.oldStart, span.oldEnd) : lines.slice(span.newStart, span.newEnd),
    )
    .map((line) => line.trim());
}

/** Refused lines that have left their place, but not the diff, have moved. A hunk with half of them has them. */
function hunksWithMovedLines(
  versions: Versions,
  side: Side,
  { refused, was }: { refused: Change; was: HunkRange },
  file: Change,
  found: readonly HunkRange[],
): HunkRange[] {
  const lines = new Set(linesChangedBy(versions, refused, side, [was]));
  const inPlace = new Set(linesChangedBy(versions, file, side, found));
  const missing = [...lines].filter((line) => !inPlace.has(line));
  if (weightOf(missing) === 0) return [];

  const hunks = versions.hunks(file.before, file.after);
  const then = tally(linesChangedBy(versions, refused, side, versions.hunks(refused.before, refused.after)));
  const now = tally(linesChangedBy(versions, file, side, hunks));
  const moved = new Set(missing.filter((line) => (now.get(line) ?? 0) >= (then.get(line) ?? 0)));
  const least = weightOf([...lines]) / 2;
  return hunks.filter(
    (hunk) =>
      weightOf(
        [...new Set(linesChangedBy(versions, file, side, [hunk]))].filter((line) => moved.has(line)),
      ) >= least,
  );
}

function weightOf(lines: readonly string[]): number {
  return lines.reduce((sum, { length }) => sum + length, 0);
}

function tally(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
