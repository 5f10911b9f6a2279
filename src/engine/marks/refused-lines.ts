import type { HunkRange } from "../../diff/hunks";
import { type LineRange, touches, type Versions } from "../../diff/versions";
import { type Delta, pathsOf } from "../../model/change";
import type { FileSummary } from "../../model/file-diff";
import { ABSENT, sameState } from "../../model/file-state";
import { remembered } from "../../model/maps";
import type { Refusal } from "../../model/marks";
import { hasSameSides, type Tracker } from "./history";

/** Work is bounded by count. When more files than this have changed since a refusal, only its own is searched. */
const MOST_SEARCHED_FILES = 500;
/** Fewer lines than this, out of many that were refused, may be alike by chance. */
const FEWEST_TELLING_LINES = 3;

const SIDES = ["before", "after"] as const;
type Side = (typeof SIDES)[number];
type Sides = Pick<Delta, Side>;

/** A hunk of the revision under review, or with no `hunk` a whole file. */
export interface Part {
  file: FileSummary;
  hunk: number | undefined;
  /** It is not where the refusal was made, and is known only by its content. */
  hasMoved?: boolean;
}

/** A hunk that adds a line more often than its file did when the refusal was made. */
interface Gain extends Part {
  /** The length of all the lines that the hunk adds. */
  size: number;
}

/** Finds what a refusal falls on: whatever has taken its place, and wherever its lines have gone. */
export class RefusalFinder {
  private readonly versions: Versions;
  private readonly gains = new Map<number, Map<string, Gain[]>>();

  /** With `since`, only the files that have changed after that revision are searched for moved lines. */
  constructor(
    private readonly tracker: Tracker,
    private readonly since?: number,
  ) {
    this.versions = tracker.versions;
  }

  partsFor(refusal: Refusal, revision: number): Part[] {
    const successors = this.tracker.successorsOf(refusal.file, revision);
    const isNamed = (file: FileSummary): boolean =>
      pathsOf(file).some((path) => pathsOf(refusal.file).includes(path));
    const inPlace = successors.flatMap((file) =>
      hunksInPlace(this.versions, refusal, file).map((hunk) => ({ file, hunk, hasMoved: !isNamed(file) })),
    );
    if (successors.some((file) => hasSameSides(file, refusal.file))) return inPlace;
    const moved = [
      ...(refusal.hunk === undefined ? [] : successors).flatMap((file) =>
        this.movedWithin(file, refusal, inPlace),
      ),
      ...this.movedElsewhere(refusal, this.since ?? revision, inPlace).filter(
        ({ file }) => !successors.includes(file),
      ),
    ];
    return [...inPlace, ...moved.map((part) => ({ ...part, hasMoved: true }))];
  }

  /** A line that has left its place has moved, if the file's diff has it as often as before. */
  private movedWithin(file: FileSummary, refusal: Refusal, inPlace: readonly Part[]): Part[] {
    return SIDES.flatMap((side) => {
      const missing = this.missingLines(refusal, side, inPlace).flat();
      if (missing.length === 0) return [];
      const hunks = this.linesOf(file, side);
      const fewer = surplusOf(this.linesOf(refusal.file, side), hunks);
      const moved = new Set(missing.filter((line) => !fewer.has(line)));
      return hunks.flatMap((lines, hunk) =>
        lines.some((line) => moved.has(line)) ? [partOf(file, hunk)] : [],
      );
    });
  }

  /** The hunks of other files that have gained half of the missing lines, or are half made of them. */
  private movedElsewhere(refusal: Refusal, revision: number, inPlace: readonly Part[]): Part[] {
    const gains = this.gainsSince(revision);
    return (gains.size > 0 ? this.missingLines(refusal, "after", inPlace) : []).flatMap((missing) => {
      const shared = new Map<Gain, string[]>();
      for (const line of missing)
        for (const gain of gains.get(line) ?? []) remembered(shared, gain, () => []).push(line);
      const needed = sizeOf(missing);
      return [...shared]
        .filter(
          ([{ size }, lines]) =>
            2 * sizeOf(lines) >= (lines.length < FEWEST_TELLING_LINES ? needed : Math.min(needed, size)),
        )
        .map(([{ file, hunk }]) => ({ file, hunk }));
    });
  }

  /** For each refused hunk, the lines that it added or removed, and that are no longer in its place. */
  private missingLines({ file, hunk }: Refusal, side: Side, inPlace: readonly Part[]): string[][] {
    const kept = new Set(inPlace.flatMap((part) => this.linesOf(part.file, side, part.hunk).flat()));
    return this.linesOf(file, side, hunk).map((lines) =>
      [...new Set(lines)].filter((line) => !kept.has(line)),
    );
  }

  /** By line. */
  private gainsSince(revision: number): Map<string, Gain[]> {
    return remembered(this.gains, revision, () => {
      const deltas = new Map(this.tracker.history.deltasOf(revision).map((delta) => [delta.path, delta]));
      const changed = this.tracker.latest.changes.flatMap((file) => {
        const [first, last = first] = pathsOf(file).map((path) => deltas.get(path));
        const was = { before: first?.before ?? ABSENT, after: last?.after ?? ABSENT };
        return file.content === "text" && !sameState(was.after, file.after) ? [{ file, was }] : [];
      });
      const gains = new Map<string, Gain[]>();
      for (const { file, was } of changed.length > MOST_SEARCHED_FILES ? [] : changed) {
        const hunks = this.linesOf(file, "after");
        const gained = surplusOf(hunks, this.linesOf(was, "after"));
        for (const [hunk, added] of hunks.entries()) {
          const lines = [...new Set(added)];
          const gain = { ...partOf(file, hunk), size: sizeOf(lines) };
          for (const line of lines) if (gained.has(line)) remembered(gains, line, () => []).push(gain);
        }
      }
      return gains;
    });
  }

  /** What each hunk, or one, removes from a side or adds to it: the lines with words, however they are indented. */
  private linesOf(file: Sides, side: Side, only?: number): string[][] {
    const lines = this.versions.lines(file[side]);
    const hunks = this.versions.hunks(file.before, file.after);
    return (only === undefined ? hunks : hunks.slice(only, only + 1)).map((hunk) =>
      changedRanges(hunk, side)
        .flatMap(({ start, end }) => lines.slice(start, end))
        .filter((line) => /[\p{L}\p{N}]/u.test(line))
        .map((line) => line.trim()),
    );
  }
}

/** The hunks of `file` that lie where a refused one lay, on either side. Undefined stands for the whole file. */
export function hunksInPlace(
  versions: Versions,
  { file: refused, hunk }: Refusal,
  file: FileSummary,
): Part["hunk"][] {
  if (hunk === undefined || hasSameSides(refused, file)) return [hunk];
  if (file.content === "none" && file.after.kind === "file") return [];
  const was = versions.hunks(refused.before, refused.after)[hunk];
  if (!was || !isDivisible(file)) return [undefined];
  const places = SIDES.map((side) => ({
    side,
    place: versions.follow(extentOf(was, side), refused[side], file[side]),
  }));
  return versions
    .hunks(file.before, file.after)
    .flatMap((each, index) =>
      places.some(({ side, place }) => touches(place, extentOf(each, side))) ? [index] : [],
    );
}

function partOf(file: FileSummary, hunk: number): Part {
  return { file, hunk: isDivisible(file) ? hunk : undefined };
}

/** The lines that some hunks have more often than others do. */
function surplusOf(hunks: readonly string[][], others: readonly string[][]): Set<string> {
  const counts = new Map<string, number>();
  for (const line of hunks.flat()) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of others.flat()) counts.set(line, (counts.get(line) ?? 0) - 1);
  return new Set([...counts].flatMap(([line, count]) => (count > 0 ? [line] : [])));
}

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, { length }) => sum + length, 0);
}

function isDivisible({ content, before, after }: FileSummary): boolean {
  return content === "text" && before.kind === "file" && after.kind === "file";
}

function changedRanges({ spans }: HunkRange, side: Side): LineRange[] {
  return spans.map(({ oldStart, oldEnd, newStart, newEnd }) =>
    side === "before" ? { start: oldStart, end: oldEnd } : { start: newStart, end: newEnd },
  );
}

/** From a hunk's first changed line to its last, without the context. */
function extentOf(hunk: HunkRange, side: Side): LineRange {
  const ranges = changedRanges(hunk, side);
  return { start: ranges[0]?.start ?? 0, end: ranges.at(-1)?.end ?? 0 };
}
