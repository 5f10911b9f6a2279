const FILLER = new Set(
  `a an the this that these those it its they them their we our you your i my is are was be been has have do does
  and or not no of for to in on at by as with from all any some each every both whole entire completely entirely
  please now too also just only one should can will when if then so there here up out get`.split(/\s+/),
);

/** In lower case. A name is split into its words: `maxQty` and `MAX_QTY` both give `max` and `qty`. */
export function wordsOf(text: string): string[] {
  return (
    text
      .replace(/(\B\p{Ll}|\d)(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1$3 $2$4")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? []
  );
}

/** The words that tell one thing from another, without their endings: `refunds` and `refunded` are the same. */
export function stemsOf(text: string): Set<string> {
  const stemOf = (word: string): string =>
    word
      .replace(/(?<=.{3})(ing|ed|ies|es|(?<=.{5})als?|(?<!s)s|e|y)$/, "")
      .replace(/(?<=.{3})(?<=(.))\1$/, "");
  return new Set(
    wordsOf(text)
      .filter((word) => word.length > 1 && !FILLER.has(word))
      .map(stemOf),
  );
}

/** The share of `some` that `others` has too. None, if there are none. */
export function shareOf(some: Iterable<string>, others: { has(item: string): boolean }): number {
  const distinct = [...new Set(some)];
  return distinct.filter((item) => others.has(item)).length / (distinct.length || 1);
}
