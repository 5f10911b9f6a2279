import { changedSpans } from "../model/changed-words";
import type { DiffLine, FileDiff, FileSummary, Hunk } from "../model/file-diff";
import { hunkHeading, LINE_SIGNS } from "../model/file-diff";
import { type FileReading, isHunkFolded, isUnfolded, type Reading } from "../model/reading";
import { count, printable, shorten } from "../model/text";
import type { Revision } from "../model/transaction";
import { atMost } from "./layout";
import type { Colors } from "./output";

const LONGEST_LINE = 2000;
const MOST_DETAILS = 12;
const CONTEXT = 3;
const LETTERS = { create: "A", modify: "M", delete: "D", rename: "R", mode: "M" };

export function size({ files, added, removed }: Revision["stats"], { green, red }: Colors): string {
  return `${count(files, "file")} ${green(`+${added}`)} ${red(`-${removed}`)}`;
}

export function changeLine({ kind, path, from, added, removed, notes }: FileSummary, colors: Colors): string {
  const name = printable(from === undefined ? path : `${from} -> ${path}`);
  const counts = added + removed > 0 ? `  ${colors.green(`+${added}`)} ${colors.red(`-${removed}`)}` : "";
  return `${LETTERS[kind]} ${name}${counts}${notes.length > 0 ? colors.dim(`  ${printable(notes.join("; "))}`) : ""}`;
}

export function fileRows(changes: readonly FileSummary[], reading: Reading, colors: Colors): string[] {
  return toRead(changes, reading).map(({ change }) => changeLine(change, colors));
}

export function foldRows({ folds }: Reading, { dim }: Colors): string[] {
  return folds.flatMap(({ title, details }) => [
    printable(title),
    ...atMost(MOST_DETAILS, details).map((detail) => dim(`  ${printable(detail)}`)),
  ]);
}

export function unfoldedDiffs(
  changes: readonly FileSummary[],
  reading: Reading,
  diffOf: (change: FileSummary) => FileDiff,
  colors: Colors,
): string[] {
  return toRead(changes, reading).flatMap(({ change, file }) => diffLines(diffOf(change), colors, { file }));
}

/** A blank line, the file's heading and its hunks. With `file`, what is folded is left out. */
export function diffLines(
  diff: FileDiff,
  colors: Colors,
  { file, remark }: { file?: FileReading; remark?: string } = {},
): string[] {
  return [
    "",
    colors.bold(changeLine(diff, colors)) + (remark ? colors.yellow(`  ${remark}`) : ""),
    ...diff.hunks.flatMap((hunk) => (file && isHunkFolded(file, hunk) ? [] : hunkLines(hunk, colors, file))),
  ];
}

/** With `file`, a folded line stands as it will be, marked `~`, and only where it is context for another. */
export function hunkLines(hunk: Hunk, colors: Colors, file?: FileReading): string[] {
  const isToRead = (line: DiffLine): boolean => (file ? isUnfolded(file, line) : line.kind !== "context");
  const lines = runsIn(hunk.lines, ({ kind }) => kind !== "context").flatMap((run) =>
    sideBySide(run, isToRead),
  );
  const printed = [colors.cyan(hunkHeading(hunk))];
  const isShown = (_: DiffLine, at: number): boolean =>
    lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(isToRead);
  const partners = partnersAmong(colors.isColorSupported ? runsIn(lines, isToRead) : []);
  const shown = new Set(lines.filter(isShown));
  for (const run of runsIn(lines, (line) => shown.has(line))) {
    if (!run.some((line) => shown.has(line))) printed.push(colors.dim(`… ${count(run.length, "line")}`));
    else
      for (const line of run)
        printed.push(
          line.kind === "context" || isToRead(line)
            ? paintLine(line, partners.get(line), colors)
            : colors.dim(`~${printable(shorten(line.text, LONGEST_LINE))}`),
        );
  }
  return printed;
}

/** Leaves out the old side of what is folded, and puts each other stretch of old lines beside its new ones. */
function sideBySide(run: readonly DiffLine[], isToRead: (line: DiffLine) => boolean): readonly DiffLine[] {
  const stretchesOf = (side: DiffLine["kind"]): DiffLine[][] =>
    runsIn(
      run.filter(({ kind }) => kind === side),
      isToRead,
    );
  const removed = stretchesOf("removed").filter((stretch) => stretch.some(isToRead));
  const added = stretchesOf("added");
  if (added.filter((stretch) => stretch.some(isToRead)).length !== removed.length || added.length === 0)
    return run.filter((line) => line.kind !== "removed" || isToRead(line));
  return added.flatMap((stretch) =>
    stretch.some(isToRead) ? [...(removed.shift() ?? []), ...stretch] : stretch,
  );
}

/** Cuts wherever the answer changes. */
function runsIn(lines: readonly DiffLine[], test: (line: DiffLine) => boolean): DiffLine[][] {
  const runs: DiffLine[][] = [];
  let last: boolean | undefined;
  for (const line of lines) {
    if (test(line) !== last) runs.push([]);
    runs.at(-1)?.push(line);
    last = test(line);
  }
  return runs;
}

/** Each replaced line with the one that stands opposite it, and the reverse. */
function partnersAmong(runs: readonly DiffLine[][]): Map<DiffLine, DiffLine> {
  const partners = new Map<DiffLine, DiffLine>();
  for (const run of runs) {
    const added = run.filter(({ kind }) => kind === "added");
    for (const [index, removed] of run.filter(({ kind }) => kind === "removed").entries())
      if (added[index]) partners.set(removed, added[index]).set(added[index], removed);
  }
  return partners;
}

function paintLine({ kind, text }: DiffLine, partner: DiffLine | undefined, colors: Colors): string {
  const paint = { context: String, added: colors.green, removed: colors.red }[kind];
  if (text.length > LONGEST_LINE) {
    const note = ` [cut: the line has ${count(text.length, "character")}, and --patch prints them all]`;
    return paint(LINE_SIGNS[kind] + printable(shorten(text, LONGEST_LINE))) + colors.dim(note);
  }
  const spans = !partner
    ? []
    : kind === "removed"
      ? changedSpans(text, partner.text, "before")
      : changedSpans(partner.text, text, "after");
  let [marked, at] = ["", 0];
  for (const { start, end } of spans.filter(({ start, end }) => end > start)) {
    marked += printable(text.slice(at, start)) + colors.inverse(printable(text.slice(start, end)));
    at = end;
  }
  return paint(LINE_SIGNS[kind] + marked + printable(text.slice(at)));
}

function toRead(
  changes: readonly FileSummary[],
  { files }: Reading,
): { change: FileSummary; file: FileReading }[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  return files.flatMap((file) => {
    const change = byPath.get(file.path);
    return change && !file.isFolded ? { change, file } : [];
  });
}
