import type { FileState, ReadBlob } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { remembered } from "../model/maps";
import { findHunks, type HunkRange } from "./hunks";
import { diffLines, type Span } from "./line-diff";
import { decodeText, encodingOf, linesOf, splitLines, withoutEnding } from "./text";

/** Some lines of a file. Indexes count from 0, and `end` is exclusive, so an empty range lies between two lines. */
export interface LineRange {
  start: number;
  end: number;
}

/** Compares versions of files, and finds the lines of one in another. It reads and compares each only once. */
export class Versions {
  private readonly texts = new Map<string, readonly string[]>();
  private readonly spans = new Map<string, readonly Span[]>();
  private readonly hunkRanges = new Map<string, readonly HunkRange[]>();

  constructor(private readonly read: ReadBlob) {}

  /** Decoded and without endings, so that a change of encoding or endings moves no line. None unless it is text. */
  lines(state: FileState): readonly string[] {
    return remembered(this.texts, keyOf(state), () =>
      splitLines(decodeText(this.bytes(state)) ?? "").map(withoutEnding),
    );
  }

  /** The same hunks as `diffChange` finds. */
  hunks(before: FileState, after: FileState): readonly HunkRange[] {
    const exactLines = (state: FileState): string[] => {
      const bytes = this.bytes(state);
      const encoding = encodingOf(bytes);
      return encoding ? linesOf(bytes, encoding) : [];
    };
    return remembered(this.hunkRanges, keyOf(before, after), () =>
      findHunks(exactLines(before), exactLines(after)),
    );
  }

  /** Where some lines of one version are in another. Lines that were rewritten are found as what replaced them. */
  follow({ start, end }: LineRange, from: FileState, to: FileState): LineRange {
    if (keyOf(from) === keyOf(to)) return { start, end };
    const spans = remembered(this.spans, keyOf(from, to), () => diffLines(this.lines(from), this.lines(to)));
    if (start < end) return { start: followLine(spans, start).start, end: followLine(spans, end - 1).end };
    const ends = [followLine(spans, start - 1).end, followLine(spans, start).start];
    return { start: Math.min(...ends), end: Math.max(...ends) };
  }

  private bytes(state: FileState): Uint8Array {
    return state.kind === "file" && state.size <= LIMITS.diffBytes ? this.read(state.blob) : new Uint8Array();
  }
}

/** Whether two ranges overlap or meet. */
export function touches(a: LineRange, b: LineRange): boolean {
  return a.start <= b.end && b.start <= a.end;
}

function followLine(spans: readonly Span[], line: number): LineRange {
  const span = spans.findLast(({ oldStart }) => oldStart <= line);
  const keepsItsPlace =
    !span || line >= span.oldEnd || span.oldEnd - span.oldStart === span.newEnd - span.newStart;
  if (!keepsItsPlace) return { start: span.newStart, end: span.newEnd };
  const start = line + (span ? span.newEnd - span.oldEnd : 0);
  return { start, end: start + 1 };
}

function keyOf(...states: FileState[]): string {
  return states.map((state) => (state.kind === "file" ? state.blob : "")).join(" ");
}
