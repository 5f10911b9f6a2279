import type { DiffLine, Hunk } from "../model/file-diff";
import { diffLines, type Span } from "./line-diff";

const CONTEXT = 3;

/** The lines of one hunk, context included, and the spans among them that change. */
export type HunkRange = Span & { spans: Span[] };

export function findHunks(oldLines: readonly string[], newLines: readonly string[]): HunkRange[] {
  const hunks: HunkRange[] = [];
  for (const span of diffLines(oldLines, newLines)) {
    const leading = Math.min(CONTEXT, span.oldStart);
    const trailing = Math.min(CONTEXT, oldLines.length - span.oldEnd);
    const ends = { oldEnd: span.oldEnd + trailing, newEnd: span.newEnd + trailing };
    const last = hunks.at(-1);
    if (last && span.oldStart - leading <= last.oldEnd) Object.assign(last, ends).spans.push(span);
    else
      hunks.push({
        oldStart: span.oldStart - leading,
        newStart: span.newStart - leading,
        ...ends,
        spans: [span],
      });
  }
  return hunks;
}

/** The numbers of the `@@` line, where an empty side names the line before it. */
export function headerOf(hunk: HunkRange): Omit<Hunk, "lines"> {
  const oldLines = hunk.oldEnd - hunk.oldStart;
  const newLines = hunk.newEnd - hunk.newStart;
  return {
    oldStart: hunk.oldStart + Math.sign(oldLines),
    oldLines,
    newStart: hunk.newStart + Math.sign(newLines),
    newLines,
  };
}

/** Each line of a hunk in reading order, made from its indexes in the old and the new file. */
export function mapLines<Line>(
  hunk: HunkRange,
  make: (kind: DiffLine["kind"], oldAt: number, newAt: number) => Line,
): Line[] {
  const lines: Line[] = [];
  let { oldStart: oldAt, newStart: newAt } = hunk;
  for (const span of hunk.spans) {
    while (oldAt < span.oldStart) lines.push(make("context", oldAt++, newAt++));
    while (oldAt < span.oldEnd) lines.push(make("removed", oldAt++, newAt));
    while (newAt < span.newEnd) lines.push(make("added", oldAt, newAt++));
  }
  while (oldAt < hunk.oldEnd) lines.push(make("context", oldAt++, newAt++));
  return lines;
}
