import { diffArrays } from "diff";
import type { Token } from "./highlight";

const LONGEST_COMPARED_LINE = 1000;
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

/** For long lines: all that lies between the first difference and the last. */
function changedMiddle(text: string, other: string): Span[] {
  const start = sharedStart(text, other);
  let shared = 0;
  const most = Math.min(text.length, other.length) - start;
  while (shared < most && text.at(-1 - shared) === other.at(-1 - shared)) shared++;
  return [{ start, end: text.length - shared }];
}

/** Where one side of a replaced line differs from the other. */
export function changedSpans(before: string, after: string, side: "before" | "after"): Span[] {
  if (Math.max(before.length, after.length) > LONGEST_COMPARED_LINE) {
    return side === "before" ? changedMiddle(before, after) : changedMiddle(after, before);
  }
  const edits = diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], {
    maxEditLength: MOST_WORD_EDITS,
  });
  const spans: Span[] = [];
  let at = 0;
  let shared = 0;
  for (const { value, added, removed } of edits ?? []) {
    if (side === "before" ? added : removed) continue;
    const text = value.join("");
    if (added || removed) spans.push({ start: at, end: at + text.length });
    else shared += text.trim().length;
    at += text.length;
  }
  return shared >= LEAST_SHARED * Math.max(before.trim().length, after.trim().length) ? spans : [];
}

interface Stretch {
  tokens: Token[];
  marked: boolean;
}

function sliceTokens(tokens: readonly Token[], { start, end }: Span): Token[] {
  let at = 0;
  return tokens.flatMap(({ text, scope }) => {
    const piece = text.slice(Math.max(0, start - at), Math.max(0, end - at));
    at += text.length;
    return piece === "" ? [] : [{ text: piece, scope }];
  });
}

/** The part of a line within `shown`, cut wherever a mark starts or ends. */
export function stretchesOf(tokens: readonly Token[], marks: readonly Span[], shown: Span): Stretch[] {
  const within = (at: number): number => Math.min(Math.max(at, shown.start), shown.end);
  const cuts = [...marks.flatMap(({ start, end }) => [within(start), within(end)]), shown.end];
  return cuts
    .map((end, index) => ({
      tokens: sliceTokens(tokens, { start: cuts[index - 1] ?? shown.start, end }),
      marked: index % 2 === 1,
    }))
    .filter((stretch) => stretch.tokens.length > 0);
}
