import { diffLines } from "../diff/line-diff";
import type { DiffLine } from "../model/file-diff";
import { addTo } from "../model/maps";
import { count } from "../model/text";
import { type Edit, type Foldable, type Found, isFree } from "./folding";

/** Fewer are as quickly read as they are summed up. */
const LEAST_FILES = 3;
const LEAST_PLACES = 5;
/** A row has to quote both sides in full. */
const LONGEST_SIDE = 60;
const LONGEST_LINE = 1000;
const MOST_PATTERNS = 20;
const TOKEN = /[\p{L}\p{N}_$]+|\s+|./gsu;

/** Every `from` in a line gives way to `to`. Both are whole tokens. */
interface Pattern {
  from: string[];
  to: string[];
}

/** The same replacement across many files. A line is in it only if replacing gives the new line exactly. */
export function* replacementsIn(files: readonly Foldable[]): Generator<Found> {
  for (const pattern of commonPatterns(files)) {
    const lines = new Map<Foldable, DiffLine[]>();
    let places = 0;
    for (const file of files) {
      for (const pair of file.edits.flatMap((edit) => pairsBy(pattern, edit))) {
        if (!isFree(file, pair)) continue;
        addTo(lines, file, [...pair.removed, ...pair.added]);
        places += pair.places;
      }
    }
    if (lines.size < LEAST_FILES || places < LEAST_PLACES) continue;
    const what = `\`${pattern.from.join("")}\` to \`${pattern.to.join("")}\``;
    const title = `${what}, ${count(places, "place")} in ${count(lines.size, "file")}`;
    yield { kind: "replacement", title, details: [], lines };
  }
}

/** Guesses, from lines that stand opposite each other. The most widespread come first. */
function commonPatterns(files: readonly Foldable[]): Pattern[] {
  const seen = new Map<string, { pattern: Pattern; files: Set<Foldable> }>();
  for (const file of files) {
    for (const { removed, added } of file.edits) {
      for (const [index, line] of removed.entries()) {
        const pattern = file.free.has(line) && patternBetween(line.text, added[index]?.text ?? "");
        if (!pattern) continue;
        const key = JSON.stringify(pattern);
        const known = seen.get(key) ?? { pattern, files: new Set() };
        seen.set(key, known);
        known.files.add(file);
      }
    }
  }
  return [...seen.values()]
    .filter(({ files }) => files.size >= LEAST_FILES)
    .sort((a, b) => b.files.size - a.files.size)
    .slice(0, MOST_PATTERNS)
    .map(({ pattern }) => pattern);
}

function patternBetween(oldText: string, newText: string): Pattern | undefined {
  if (Math.max(oldText.length, newText.length) > LONGEST_LINE) return undefined;
  const [before, after] = [tokensOf(oldText), tokensOf(newText)];
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (start + end < shortest && before.at(-1 - end) === after.at(-1 - end)) end++;
  const word = { from: before.slice(start, start + 1), to: after.slice(start, start + 1) };
  if (isQuotable(word) && replaceIn(oldText, word).text === newText) return word;
  // What is only inserted or only removed is known by the token before it.
  if (start + end === shortest && start > 0) start--;
  const span = { from: before.slice(start, before.length - end), to: after.slice(start, after.length - end) };
  return isQuotable(span) ? span : undefined;
}

/** A change of spacing alone could not be seen in a row, and may well matter. */
function isQuotable({ from, to }: Pattern): boolean {
  const sides = [from.join(""), to.join("")];
  const [before, after] = sides.map((side) => side.replace(/\s/g, ""));
  return before !== "" && after !== "" && before !== after && sides.every((s) => s.length <= LONGEST_SIDE);
}

/** The lines of an edit that the pattern turns into each other, in their order. */
function pairsBy(pattern: Pattern, { removed, added }: Edit): (Edit & { places: number })[] {
  const replaced = removed.map(({ text }) => replaceIn(text, pattern));
  if (!replaced.some(({ places }) => places > 0)) return [];
  const spans = diffLines(
    replaced.map(({ text }, index) => text + removed[index]?.ending),
    added.map(({ text, ending }) => text + ending),
  );
  const pairs: (Edit & { places: number })[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const span of [...spans, { oldStart: removed.length, oldEnd: 0, newEnd: 0 }]) {
    for (; oldAt < span.oldStart; oldAt++, newAt++) {
      const places = replaced[oldAt]?.places ?? 0;
      if (places > 0)
        pairs.push({
          removed: removed.slice(oldAt, oldAt + 1),
          added: added.slice(newAt, newAt + 1),
          places,
        });
    }
    [oldAt, newAt] = [span.oldEnd, span.newEnd];
  }
  return pairs;
}

function replaceIn(line: string, { from, to }: Pattern): { text: string; places: number } {
  if (line.length > LONGEST_LINE || !line.includes(from.join(""))) return { text: line, places: 0 };
  const tokens = tokensOf(line);
  let [text, places] = ["", 0];
  for (let at = 0; at < tokens.length; ) {
    const isMatch = from.every((token, offset) => tokens[at + offset] === token);
    text += isMatch ? to.join("") : tokens[at];
    places += Number(isMatch);
    at += isMatch ? from.length : 1;
  }
  return { text, places };
}

function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}
