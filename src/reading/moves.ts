import type { DiffLine } from "../model/file-diff";
import { addTo } from "../model/maps";
import { count } from "../model/text";
import type { Foldable, Found } from "./folding";

/** A shorter move is a change in the order of steps, which has to be read. */
const LEAST_LINES = 8;
const MOST_PLACES_TRIED = 8;

/** Changed lines from `at` on. */
interface Place {
  file: Foldable;
  lines: DiffLine[];
  at: number;
}

/** Runs of lines that leave one place and arrive at another, unchanged to the last space. */
export function movesIn(files: readonly Foldable[]): Found[] {
  const sources = new Map<string, Place[]>();
  for (const place of placesIn(files, "removed")) addTo(sources, keyOf(place), [place]);

  const taken = new Set<DiffLine>();
  const moves = new Map<string, { from: Place; to: Place; length: number }[]>();
  for (const to of placesIn(files, "added")) {
    const [best] = (sources.get(keyOf(to)) ?? [])
      .slice(0, MOST_PLACES_TRIED)
      .map((from) => ({ from, to, length: sharedLength(from, to, taken) }))
      .sort((a, b) => b.length - a.length);
    if (!best || best.length < LEAST_LINES) continue;
    for (const place of [best.from, to]) for (const line of linesAt(place, best.length)) taken.add(line);
    const [oldPath, newPath] = [best.from.file.diff.path, to.file.diff.path];
    addTo(moves, oldPath === newPath ? `within ${newPath}` : `from ${oldPath} to ${newPath}`, [best]);
  }

  return [...moves].map(([where, runs]) => {
    const lines = new Map<Foldable, DiffLine[]>();
    for (const { from, to, length } of runs)
      for (const place of [from, to]) addTo(lines, place.file, linesAt(place, length));
    const amount = runs.reduce((sum, { length }) => sum + length, 0);
    return { kind: "move", title: `${count(amount, "line")} moved ${where}`, details: [], lines };
  });
}

function* placesIn(files: readonly Foldable[], side: "removed" | "added"): Generator<Place> {
  for (const file of files)
    for (const { [side]: lines } of file.edits)
      for (let at = 0; at + LEAST_LINES <= lines.length; at++) yield { file, lines, at };
}

function linesAt({ lines, at }: Place, length: number): DiffLine[] {
  return lines.slice(at, at + length);
}

function keyOf(place: Place): string {
  return linesAt(place, LEAST_LINES)
    .map(({ text }) => text)
    .join("\n");
}

function sharedLength(from: Place, to: Place, taken: ReadonlySet<DiffLine>): number {
  for (let length = 0; ; length++) {
    const [removed, added] = [from.lines[from.at + length], to.lines[to.at + length]];
    if (!removed || !added || removed.text !== added.text || removed.ending !== added.ending) return length;
    if (!from.file.free.has(removed) || !to.file.free.has(added)) return length;
    if (taken.has(removed) || taken.has(added)) return length;
  }
}
