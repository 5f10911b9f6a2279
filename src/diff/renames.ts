import type { Delta } from "../model/change";
import type { FileState, ReadBlob } from "../model/file-state";
import { addTo } from "../model/maps";
import { nameOf } from "../model/paths";
import { decodeText } from "./text";

/** As in git, half of the content must survive. */
const LEAST_SIMILARITY = 0.5;
/** Work is bounded by count, so every machine finds the same renames. Past it, a rename is a delete and a create. */
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_BYTES_A_SIDE = 16 * 1024 * 1024;
/** A line in more files than this, such as a licence header, points at none of them. */
const MAX_FILES_A_CLUE = 16;
const MAX_CANDIDATES = 4;

/** For each created path that continues a deleted one, that deletion. `deltas` are ordered by path. */
export function findRenames(deltas: readonly Delta[], read: ReadBlob): Map<Delta, Delta> {
  const deleted = new Set(deltas.filter((delta) => delta.after.kind === "absent" && contentOf(delta)));
  const created = new Set(deltas.filter((delta) => delta.before.kind === "absent" && contentOf(delta)));
  const renames = new Map<Delta, Delta>();
  const pair = (source: Delta | undefined, target: Delta): void => {
    if (!source || !deleted.has(source) || !created.has(target)) return;
    renames.set(target, source);
    deleted.delete(source);
    created.delete(target);
  };

  for (const keyOf of [nameAndContentOf, contentOf]) {
    const sources = groupBy([...deleted].reverse(), (delta) => [keyOf(delta)]);
    for (const target of created) pair(sources.get(keyOf(target))?.pop(), target);
  }
  for (const { source, target } of similarPairs([...deleted], [...created], read)) pair(source, target);
  return renames;
}

function stateOf({ before, after }: Delta): FileState {
  return before.kind === "absent" ? after : before;
}

/** Empty for folders and empty files, which are all alike and so never pair. */
function contentOf(delta: Delta): string {
  const state = stateOf(delta);
  if (state.kind === "symlink") return `symlink ${state.target}`;
  return state.kind === "file" && state.size > 0 ? state.blob : "";
}

function nameAndContentOf(delta: Delta): string {
  return `${nameOf(delta.path)}/${contentOf(delta)}`;
}

function groupBy<Item>(
  items: readonly Item[],
  keysOf: (item: Item) => Iterable<string>,
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) for (const key of keysOf(item)) addTo(groups, key, [item]);
  return groups;
}

/** How many characters each distinct line accounts for, leaving out indentation and endings. */
type Profile = { delta: Delta; weights: Map<string, number>; total: number };
type Pair = { source: Delta; target: Delta; score: number };

/** Best first. */
function similarPairs(deleted: readonly Delta[], created: readonly Delta[], read: ReadBlob): Pair[] {
  if (deleted.length === 0 || created.length === 0) return [];
  const sources = [...profilesOf(deleted, read)];
  const byLine = groupBy(sources, (source) => source.weights.keys());
  const byName = groupBy(sources, (source) => [nameOf(source.delta.path)]);
  const clue = (group: Profile[] = []): Profile[] => (group.length > MAX_FILES_A_CLUE ? [] : group);

  const pairs: Pair[] = [];
  for (const target of profilesOf(created, read)) {
    const votes = new Map<Profile, number>();
    for (const [line, weight] of target.weights) {
      for (const source of clue(byLine.get(line))) votes.set(source, (votes.get(source) ?? 0) + weight);
    }
    const likeliest = [...votes].sort((a, b) => b[1] - a[1]).slice(0, MAX_CANDIDATES);
    const namesakes = clue(byName.get(nameOf(target.delta.path)));
    for (const source of new Set([...namesakes, ...likeliest.map(([profile]) => profile)])) {
      const score = similarity(source, target);
      if (score >= LEAST_SIMILARITY) pairs.push({ source: source.delta, target: target.delta, score });
    }
  }
  return pairs.sort((a, b) => b.score - a.score);
}

function* profilesOf(deltas: readonly Delta[], read: ReadBlob): Generator<Profile> {
  let bytesLeft = MAX_BYTES_A_SIDE;
  for (const delta of deltas) {
    const state = stateOf(delta);
    if (state.kind !== "file" || state.size > Math.min(MAX_FILE_BYTES, bytesLeft)) continue;
    bytesLeft -= state.size;
    const profile: Profile = { delta, weights: new Map(), total: 0 };
    for (const line of decodeText(read(state.blob))?.split("\n") ?? []) {
      const text = line.trim();
      profile.weights.set(text, (profile.weights.get(text) ?? 0) + text.length);
      profile.total += text.length;
    }
    if (profile.total > 0) yield profile;
  }
}

function similarity(source: Profile, target: Profile): number {
  let shared = 0;
  for (const [line, weight] of target.weights) shared += Math.min(weight, source.weights.get(line) ?? 0);
  return shared / Math.max(source.total, target.total);
}
