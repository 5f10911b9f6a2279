/** A line that both sides share, by its index in each. */
export type Anchor = { oldAt: number; newAt: number };

const REPEATED = -1;

/** The anchors of a patience diff: the longest chain, in order on both sides, of keys found once in each. */
export function findAnchors<Key>(
  oldKeys: readonly Key[],
  newKeys: readonly Key[],
  isCandidate?: (key: Key) => boolean,
): Anchor[] {
  const places = new Map<Key, number>();
  oldKeys.forEach((key, oldAt) => {
    if (isCandidate?.(key) === false) return;
    const known = places.get(key);
    if (known !== REPEATED) places.set(key, known === undefined ? oldAt : REPEATED);
  });
  const partners = new Array<number | undefined>(oldKeys.length);
  newKeys.forEach((key, newAt) => {
    if (isCandidate?.(key) === false) return;
    const oldAt = places.get(key) ?? REPEATED;
    if (oldAt !== REPEATED) partners[oldAt] = partners[oldAt] === undefined ? newAt : REPEATED;
  });
  return longestChain(partners);
}

/** About one line in eight, chosen by content so that both sides choose the same. It costs far less than a hash. */
export function isSampled(line: string): boolean {
  const { length } = line;
  return (length + line.charCodeAt(length >> 1) + line.charCodeAt(Math.max(0, length - 6))) % 8 === 0;
}

type Link = Anchor & { previous: Link | undefined };

function longestChain(partners: readonly (number | undefined)[]): Anchor[] {
  /** For each length, the chain of that length that ends soonest. */
  const best: Link[] = [];
  partners.forEach((newAt = REPEATED, oldAt) => {
    if (newAt === REPEATED) return;
    // Most lines have not moved, and extend the longest chain.
    let low = (best.at(-1)?.newAt ?? 0) < newAt ? best.length : 0;
    for (let high = best.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((best[middle]?.newAt ?? 0) < newAt) low = middle + 1;
      else high = middle;
    }
    best[low] = { oldAt, newAt, previous: low === 0 ? undefined : best[low - 1] };
  });
  const chain: Anchor[] = [];
  for (let link = best.at(-1); link; link = link.previous) chain.push(link);
  return chain.reverse();
}

/** For each line, a hash of the run that it starts. Runs are often unique where single lines are not. */
export function runHashes(lines: readonly string[], ids: Map<string, number>, length: number): number[] {
  const numbered = lines.map((line) => {
    const id = ids.get(line) ?? ids.size + 1;
    if (id > ids.size) ids.set(line, id);
    return id;
  });
  return numbered.map((_, start) => {
    let hash = 0;
    for (let at = start; at < start + length; at++) hash = Math.imul(hash ^ (numbered[at] ?? 0), 0x9e3779b1);
    return hash;
  });
}
