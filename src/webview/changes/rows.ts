import type { DiffLine, Hunk } from "../../model/file-diff";

/** A hunk that ends with fewer unchanged lines than this ends with the file. */
const CONTEXT_LINES = 3;

/** An unchanged line, a removed or an added one, or a removed one with the line that took its place. */
interface Pair {
  before?: DiffLine;
  after?: DiffLine;
}

/** Inline, a row shows `only` one side of its pair; the other side still gives the word marks. */
export interface Row extends Pair {
  only?: "before" | "after";
}

export function rowsOf(lines: readonly DiffLine[], sideBySide: boolean): Row[] {
  const rows: Row[] = [];
  let removed: DiffLine[] = [];
  let added: DiffLine[] = [];

  function endRun(): void {
    const pairAt = (index: number): Pair => ({ before: removed[index], after: added[index] });
    if (sideBySide) {
      for (let index = 0; index < Math.max(removed.length, added.length); index++) rows.push(pairAt(index));
    } else {
      for (const index of removed.keys()) rows.push({ ...pairAt(index), only: "before" });
      for (const index of added.keys()) rows.push({ ...pairAt(index), only: "after" });
    }
    removed = [];
    added = [];
  }

  for (const line of lines) {
    if (line.kind === "removed") removed.push(line);
    else if (line.kind === "added") added.push(line);
    else {
      endRun();
      rows.push({ before: line, after: line, only: sideBySide ? undefined : "after" });
    }
  }
  endRun();
  return rows;
}

export function linesOf({ before, after, only }: Row): DiffLine[] {
  const shown = only ? [only === "before" ? before : after] : [...new Set([before, after])];
  return shown.filter((line) => line !== undefined);
}

/** Unchanged lines that no hunk shows. */
export interface Gap {
  /** The number of the first, in the proposed file. */
  start: number;
  /** Unknown after the last hunk, until the file has been read. */
  size: number | undefined;
  /** An old line number less the new one. */
  shift: number;
}

// A side with no lines names the line before it.
function endOf(start: number, lines: number): number {
  return lines === 0 ? start + 1 : start + lines;
}

/** The gap before hunk `index`; one past the last hunk means the end of the file. */
export function gapBefore(hunks: readonly Hunk[], index: number, fileLength: number | undefined): Gap {
  const [previous, next] = [hunks[index - 1], hunks[index]];
  const start = previous ? endOf(previous.newStart, previous.newLines) : 1;
  const shift = previous ? endOf(previous.oldStart, previous.oldLines) - start : 0;
  if (next) return { start, shift, size: endOf(next.newStart, next.newLines) - next.newLines - start };
  if (fileLength !== undefined) return { start, shift, size: Math.max(0, fileLength + 1 - start) };
  const mayGoOn = previous?.lines.slice(-CONTEXT_LINES).every(({ kind }) => kind === "context");
  return { start, shift, size: mayGoOn ? undefined : 0 };
}

export function contextLines(gap: Gap, file: readonly string[], from: number, to: number): DiffLine[] {
  const first = gap.start + from;
  return file.slice(first - 1, gap.start + to - 1).map((text, index) => ({
    kind: "context",
    text,
    ending: "\n",
    oldLine: first + index + gap.shift,
    newLine: first + index,
  }));
}
