import { diffArrays } from "diff";
import { type Anchor, findAnchors, isSampled, runHashes } from "./anchors";

/** Old lines that give way to new ones. Indexes count from 0, and ends are exclusive. */
export type Span = { oldStart: number; oldEnd: number; newStart: number; newEnd: number };

/** The most lines of each side that are compared exactly at once. */
const WINDOW = 200;
/** Steps of exact comparison for one file. Work is bounded by count, so every machine gets the same diff. */
const STEP_BUDGET = 8_000_000;
const MAX_DEPTH = 6;
const RUN_LENGTH = 8;
const LINES_PER_SAMPLED_ANCHOR = 50;

/** Where two lists of lines differ, in order, with at least one common line between spans. */
export function diffLines(oldLines: readonly string[], newLines: readonly string[]): Span[] {
  return new Comparison(oldLines, newLines).run();
}

class Comparison {
  private readonly spans: Span[] = [];
  private stepsLeft = STEP_BUDGET;

  constructor(
    private readonly oldLines: readonly string[],
    private readonly newLines: readonly string[],
  ) {}

  run(): Span[] {
    this.compare({ oldStart: 0, oldEnd: this.oldLines.length, newStart: 0, newEnd: this.newLines.length }, 0);
    return this.slideDown();
  }

  private compare(range: Span, depth: number): void {
    const span = this.trim(range);
    const sizes = [span.oldEnd - span.oldStart, span.newEnd - span.newStart];
    if (sizes.includes(0) || Math.max(...sizes) === 1) {
      this.add(span);
      return;
    }
    const isSmall = Math.max(...sizes) <= WINDOW && this.stepsLeft > 0;
    const anchors = isSmall || depth === MAX_DEPTH ? [] : this.anchorsIn(span);
    if (anchors.length === 0) {
      this.compareByWindow(span);
      return;
    }
    let { oldStart, newStart } = span;
    for (const { oldAt, newAt } of anchors) {
      const oldEnd = span.oldStart + oldAt;
      const newEnd = span.newStart + newAt;
      if (oldEnd > oldStart || newEnd > newStart)
        this.compare({ oldStart, oldEnd, newStart, newEnd }, depth + 1);
      oldStart = oldEnd + 1;
      newStart = newEnd + 1;
    }
    this.compare({ ...span, oldStart, newStart }, depth + 1);
  }

  private trim({ oldStart, oldEnd, newStart, newEnd }: Span): Span {
    while (oldStart < oldEnd && newStart < newEnd && this.oldLines[oldStart] === this.newLines[newStart]) {
      oldStart++;
      newStart++;
    }
    while (
      oldStart < oldEnd &&
      newStart < newEnd &&
      this.oldLines[oldEnd - 1] === this.newLines[newEnd - 1]
    ) {
      oldEnd--;
      newEnd--;
    }
    return { oldStart, oldEnd, newStart, newEnd };
  }

  private anchorsIn(span: Span): Anchor[] {
    const before = this.oldLines.slice(span.oldStart, span.oldEnd);
    const after = this.newLines.slice(span.newStart, span.newEnd);
    // A long file with few edits needs only enough anchors to cut it into small pieces.
    const sampled = findAnchors(before, after, isSampled);
    if (sampled.length * LINES_PER_SAMPLED_ANCHOR > before.length) return sampled;
    const anchors = findAnchors(before, after);
    if (anchors.length > 0) return anchors;
    const ids = new Map<string, number>();
    return findAnchors(runHashes(before, ids, RUN_LENGTH), runHashes(after, ids, RUN_LENGTH)).filter(
      ({ oldAt, newAt }) => before[oldAt] === after[newAt],
    );
  }

  /** Exact within one window. Past that, only the first half of each window's answer is trusted. */
  private compareByWindow(span: Span): void {
    let { oldStart, newStart } = span;
    while (oldStart < span.oldEnd && newStart < span.newEnd && this.stepsLeft > 0) {
      const before = this.oldLines.slice(oldStart, Math.min(span.oldEnd, oldStart + WINDOW));
      const after = this.newLines.slice(newStart, Math.min(span.newEnd, newStart + WINDOW));
      const isLast = span.oldEnd - oldStart <= WINDOW && span.newEnd - newStart <= WINDOW;
      const trustedUntil = isLast ? Number.POSITIVE_INFINITY : oldStart + newStart + WINDOW;
      const parts = diffArrays(before, after);
      for (const { added, removed, count } of parts) {
        const oldEnd = oldStart + (added ? 0 : count);
        const newEnd = newStart + (removed ? 0 : count);
        if (added || removed) this.add({ oldStart, oldEnd, newStart, newEnd });
        oldStart = oldEnd;
        newStart = newEnd;
        if (oldStart + newStart >= trustedUntil) break;
      }
      const edits = parts.reduce((sum, part) => sum + (part.added || part.removed ? part.count : 0), 0);
      this.stepsLeft -= (edits * edits) / 2;
    }
    this.add(this.trim({ ...span, oldStart, newStart }));
  }

  private add(span: Span): void {
    if (span.oldStart < span.oldEnd || span.newStart < span.newEnd) append(this.spans, span);
  }

  /**
   * A run added or removed among repeated lines fits in several places. Always taking the last lets a merge
   * see that two sides made the same change.
   */
  private slideDown(): Span[] {
    const slid: Span[] = [];
    this.spans.forEach((found, index) => {
      const span = append(slid, { ...found });
      const limit = this.spans[index + 1]?.oldStart ?? this.oldLines.length;
      while (span.oldEnd < limit && this.oldLines[span.oldStart] === this.newLines[span.newStart]) {
        span.oldStart++;
        span.oldEnd++;
        span.newStart++;
        span.newEnd++;
      }
    });
    return slid
      .map((span) => this.trim(span))
      .filter((span) => span.oldStart < span.oldEnd || span.newStart < span.newEnd);
  }
}

/** Joins the span to the last one if they touch, and returns whichever is now last. */
function append(spans: Span[], span: Span): Span {
  const last = spans.at(-1);
  if (last?.oldEnd === span.oldStart)
    return Object.assign(last, { oldEnd: span.oldEnd, newEnd: span.newEnd });
  spans.push(span);
  return span;
}
