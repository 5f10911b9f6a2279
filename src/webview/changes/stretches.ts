import type { DiffLine, Hunk } from "../../model/file-diff";
import { type FileReading, isUnfolded } from "../../model/reading";
import { linesOf, type Row, rowsOf } from "./rows";

/** Consecutive lines of a hunk. */
export interface Stretch {
  isFolded: boolean;
  lines: DiffLine[];
}

/** Cuts a hunk where its folded lines begin and end. Context stays with any line beside it that has to be read. */
export function cutAtFolds({ lines }: Hunk, reading: FileReading | undefined): Stretch[] {
  if (!reading || reading.removed.length + reading.added.length === 0) return [{ isFolded: false, lines }];
  // By pairs, so that a line is never shown without the one that it replaces.
  const kindOf = (pair: Row): "context" | "read" | "folded" => {
    if (pair.before?.kind === "context") return "context";
    return linesOf(pair).some((line) => isUnfolded(reading, line)) ? "read" : "folded";
  };
  const runs = runsOf(rowsOf(lines, true), kindOf);
  const isFoldedAt = (index: number): boolean =>
    runs[index]?.key === "context"
      ? runs[index - 1]?.key !== "read" && runs[index + 1]?.key !== "read"
      : runs[index]?.key === "folded";
  return runsOf(runs, (_, index) => isFoldedAt(index)).map(({ key, items }) => ({
    isFolded: key,
    lines: items.flatMap((run) => run.items.flatMap(linesOf)),
  }));
}

function runsOf<Item, Key>(
  items: readonly Item[],
  keyOf: (item: Item, index: number) => Key,
): { key: Key; items: Item[] }[] {
  const runs: { key: Key; items: Item[] }[] = [];
  for (const [index, item] of items.entries()) {
    const [key, last] = [keyOf(item, index), runs.at(-1)];
    if (last?.key === key) last.items.push(item);
    else runs.push({ key, items: [item] });
  }
  return runs;
}
