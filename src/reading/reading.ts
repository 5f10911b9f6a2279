import { decodeText } from "../diff/text";
import { isLockFile } from "../evidence/rules/file-kinds";
import { type Change, pathsOf } from "../model/change";
import type { DiffLine, FileDiff, FileSummary } from "../model/file-diff";
import type { ReadBlob } from "../model/file-state";
import { addTo } from "../model/maps";
import type { FileReading, Fold, FoldedRun, Reading } from "../model/reading";
import { count, listSome } from "../model/text";
import { editsOf, type Foldable, type Found, linesOf } from "./folding";
import { formattingIn } from "./formatting";
import { lockChangesIn } from "./lock-files";
import { movesIn } from "./moves";
import { sourceThenTests } from "./order";
import { replacementsIn } from "./replacements";

/** Changed lines that are searched for folds. The files past that are ordered, and shown whole. */
const MOST_LINES = 200_000;
const GENERATED =
  /(^|\/)(dist|node_modules|__generated__|generated)\/|(\.min\.(js|css)|\.(js|css)\.map|\.pb\.go|_pb2\.py|\.(g|generated|designer)\.\w+)$/i;
/** In the order of need. */
const REASONS = ["conflict", "deny", "warn", "doubt", "note", "comment"] as const;
/** In this order, each taking from the lines that those before it have left. */
const FINDERS = [lockChangesIn, formattingIn, replacementsIn, movesIn];

/** Something said about lines, or without a `line` about a whole file. What it is about is never folded. */
export interface Flag {
  reason: (typeof REASONS)[number];
  path: string;
  line?: number;
  endLine?: number;
  side?: "before";
}

export interface Sources {
  diffOf(change: Change): FileDiff;
  read: ReadBlob;
}

/** The order in which to read some changes, and their folds. It depends on its arguments alone. */
export async function planReading(
  changes: readonly FileSummary[],
  flags: readonly Flag[],
  sources: Sources,
  mostLines = MOST_LINES,
): Promise<Reading> {
  const flagsOn = flagFinder(flags);
  const generated = new Set(changes.filter((change) => isGenerated(change) && flagsOn(change).length === 0));
  let room = mostLines;
  const foldables = changes.flatMap((change) => {
    const size = change.added + change.removed;
    if (generated.has(change) || size === 0 || size > room) return [];
    room -= size;
    return foldableOf(change, flagsOn(change), sources);
  });
  const found: Found[] = [];
  for (const find of FINDERS) {
    for (const fold of await find(foldables)) {
      found.push(fold);
      for (const [{ free }, lines] of fold.lines) for (const line of lines) free.delete(line);
    }
  }

  const folded = new Map<string, [DiffLine, number][]>();
  const folds = found.map(({ lines, ...fold }, index): Fold => {
    for (const [{ diff }, own] of lines)
      addTo(
        folded,
        diff.path,
        own.map((line): [DiffLine, number] => [line, index]),
      );
    return { ...fold, paths: [...lines.keys()].map(({ diff }) => diff.path) };
  });
  const whole = [{ first: 1, last: Number.MAX_SAFE_INTEGER, fold: folds.length }];
  if (generated.size > 0) folds.push(generatedFold([...generated]));

  const files = inReadingOrder(changes, flags).map((change): FileReading => {
    const { path } = change;
    if (generated.has(change)) return { path, isFolded: true, removed: whole, added: whole };
    const lines = folded.get(path) ?? [];
    const isFolded = flagsOn(change).length === 0 && isAllIn(change, lines.length);
    return { path, isFolded, removed: runsOf(lines, "oldLine"), added: runsOf(lines, "newLine") };
  });
  return { files: files.sort((a, b) => Number(a.isFolded) - Number(b.isFolded)), folds };
}

/** What is flagged comes first, the worst before the rest, and what a tool wrote comes last. */
export function inReadingOrder<Item extends Change>(
  changes: readonly Item[],
  flags: readonly Flag[],
): Item[] {
  const flagsOn = flagFinder(flags);
  const needOf = (change: Change): number =>
    flagsOn(change).reduce(
      (least, { reason }) => Math.min(least, REASONS.indexOf(reason)),
      REASONS.length + Number(isGenerated(change) || isLockFile(change.path)),
    );
  const byPath = new Map(changes.map((change) => [change.path, { change, need: needOf(change) }]));
  return sourceThenTests([...byPath.keys()])
    .flatMap((path) => byPath.get(path) ?? [])
    .sort((a, b) => a.need - b.need)
    .map(({ change }) => change);
}

function flagFinder(flags: readonly Flag[]): (change: Change) => Flag[] {
  const byPath = new Map<string, Flag[]>();
  for (const flag of flags) addTo(byPath, flag.path, [flag]);
  return (change) => pathsOf(change).flatMap((path) => byPath.get(path) ?? []);
}

/** A new name, a new mode or a file that comes or goes is news that no fold of lines gives. */
function isAllIn({ kind, path, notes, added, removed }: FileSummary, foldedLines: number): boolean {
  const isOnlyLines = (kind === "modify" || isLockFile(path)) && kind !== "rename" && notes.length === 0;
  return isOnlyLines && foldedLines > 0 && foldedLines === added + removed;
}

function isGenerated(change: Change): boolean {
  return change.after.kind !== "symlink" && pathsOf(change).every((path) => GENERATED.test(path));
}

function generatedFold(changes: readonly Change[]): Fold {
  const paths = changes.map(({ path }) => path);
  const places = paths.map((path) => {
    const match = GENERATED.exec(path);
    return match?.[2] ? path.slice(0, match.index + match[0].length) : path;
  });
  const title = `${count(paths.length, "generated file")}: ${listSome([...new Set(places)])}`;
  return { kind: "generated", title, details: [], paths };
}

function foldableOf(change: Change, flags: readonly Flag[], { diffOf, read }: Sources): Foldable {
  const diff = diffOf(change);
  const edits = editsOf(diff);
  const isFlagged = ({ oldLine, newLine }: DiffLine): boolean =>
    flags.some(({ line, endLine = line, side }) => {
      const number = side === "before" ? oldLine : newLine;
      return line === undefined || (number !== undefined && number >= line && number <= (endLine ?? line));
    });
  const textOf = (side: "before" | "after"): string => {
    const state = diff[side];
    return (state.kind === "file" && decodeText(read(state.blob))) || "";
  };
  return { diff, edits, textOf, free: new Set(edits.flatMap(linesOf).filter((line) => !isFlagged(line))) };
}

function runsOf(lines: readonly [DiffLine, number][], side: "oldLine" | "newLine"): FoldedRun[] {
  const numbered = lines.flatMap(([{ [side]: number }, fold]) => (number ? { number, fold } : []));
  const runs: FoldedRun[] = [];
  for (const { number, fold } of numbered.sort((a, b) => a.number - b.number)) {
    const run = runs.at(-1);
    if (run?.fold === fold && run.last === number - 1) run.last = number;
    else runs.push({ first: number, last: number, fold });
  }
  return runs;
}
