import { diffArrays } from "diff";

const LONGEST_SHORT_LINE = 1000;
const LONGEST_COMPARED_MIDDLE = 200_000;
const MOST_WORD_EDITS = 60;
/** Below this, the two lines are unrelated and marks would only be noise. */
const LEAST_SHARED = 0.3;
const WORD = /[\p{L}\p{N}_]+|\s+|./gsu;

/** From `start` up to, and without, `end`. */
export interface Span {
  start: number;
  end: number;
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** All that lies between the first difference and the last. */
function changedMiddle(text: string, other: string): Span {
  const start = sharedStart(text, other);
  let shared = 0;
  const most = Math.min(text.length, other.length) - start;
  while (shared < most && text.at(-1 - shared) === other.at(-1 - shared)) shared++;
  return { start, end: text.length - shared };
}

type Side = "before" | "after";

/** Empty spans stand where only the other side has words. Undefined when the two differ too much. */
function changedWords(before: string, after: string, side: Side): Span[] | undefined {
  const edits = diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], {
    maxEditLength: MOST_WORD_EDITS,
  });
  let at = 0;
  return edits?.flatMap(({ value, added, removed }) => {
    const start = at;
    if (!(side === "before" ? added : removed)) at += value.join("").length;
    return added || removed ? [{ start, end: at }] : [];
  });
}

/** Where one side of a replaced line differs from the other. A long line's spans cover every difference. */
export function changedSpans(before: string, after: string, side: Side): Span[] {
  const text = side === "before" ? before : after;
  if (Math.max(before.length, after.length) <= LONGEST_SHORT_LINE) {
    const spans = changedWords(before, after, side) ?? [];
    const shared = outside(spans, text.length).reduce(
      (sum, { start, end }) => sum + text.slice(start, end).trim().length,
      0,
    );
    return shared >= LEAST_SHARED * Math.max(before.trim().length, after.trim().length) ? spans : [];
  }
  const middle = changedMiddle(text, side === "before" ? after : before);
  const middleOf = (line: string): string => line.slice(middle.start, line.length - text.length + middle.end);
  const isComparable = Math.max(middleOf(before).length, middleOf(after).length) <= LONGEST_COMPARED_MIDDLE;
  const spans = isComparable ? changedWords(middleOf(before), middleOf(after), side) : undefined;
  return (
    spans?.map(({ start, end }) => ({ start: start + middle.start, end: end + middle.start })) ?? [middle]
  );
}

/** What the spans leave of a line, in order. They may overlap, and reach past its ends. */
export function outside(spans: readonly Span[], length: number): Span[] {
  const rest: Span[] = [];
  let at = 0;
  for (const { start, end } of [...spans, { start: length, end: length }].sort((a, b) => a.start - b.start)) {
    if (start > at && at < length) rest.push({ start: at, end: start });
    at = Math.max(at, end);
  }
  return rest;
}
