import type { Span } from "../../model/changed-words";
import type { Token } from "./highlight";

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
