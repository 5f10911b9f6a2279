import type { ByteString } from "../diff/bytes";
import { decode } from "../diff/text";
import { quote } from "./refusal";
import { isAsciiText, type TextFile } from "./text-file";

/** Lines of the search text that are looked for. More would only cost time. */
const MAX_CLUES = 40;

/**
 * Why some lines are not in a file: the nearest place, and the first difference there.
 * With `partial`, the search text may begin and end inside a line.
 */
export function explainMismatch(file: TextFile, search: readonly ByteString[], partial: boolean): string {
  if (file.isLegacy && !search.every(isAsciiText)) {
    return "The file's encoding is not UTF-8, so only its ASCII text can be matched.";
  }
  if (file.body.includes("\r") && !file.body.includes("\n")) {
    return "The file's lines end in CR alone, so it counts as one line. Replace text within a line, or write it whole.";
  }
  const lines = decode(file.body, "utf-8").split(/\r?\n/);
  const wanted = search.map((line) => decode(line, "utf-8"));
  if (lines.at(-1) === "") lines.pop();
  if (lines.length === 0) return "The file is empty.";
  const start = nearestByLines(lines, wanted) ?? nearestByWords(lines, wanted);
  if (start === undefined) return "No line of the file is like it. Read the file again.";

  for (const [index, expected] of wanted.entries()) {
    const actual = lines[start + index];
    if (actual === undefined) {
      const edge = start + index < 0 ? "starts" : `ends at line ${lines.length},`;
      return `The nearest match is at line ${Math.max(1, start + 1)}, but the file ${edge} where ${quote(expected)} was expected.`;
    }
    const openStart = partial && index === 0;
    const openEnd = partial && index === wanted.length - 1;
    const fits = (have: string, want: string): boolean => {
      if (openStart) return openEnd ? have.includes(want) : have.endsWith(want);
      return openEnd ? have.startsWith(want) : have === want;
    };
    if (fits(actual, expected)) continue;
    const difference = differenceOf(actual, expected, fits);
    const from = firstDifference(actual, expected);
    return `The nearest is line ${start + index + 1}, where ${difference}: it has ${excerpt(actual, from)}, not ${excerpt(expected, from)}.`;
  }
  return `The lines are at line ${start + 1}, which is not where the edit puts them.`;
}

function differenceOf(
  actual: string,
  expected: string,
  fits: (have: string, want: string) => boolean,
): string {
  const apartFrom = (strip: (text: string) => string): boolean => fits(strip(actual), strip(expected));
  if (apartFrom((text) => text.replace(/\s+/g, ""))) {
    if (apartFrom((text) => text.trimEnd())) return "trailing white space differs";
    if (actual.includes("\t") === expected.includes("\t")) return "the white space differs";
    return actual.includes("\t")
      ? "the file has a tab and the edit has spaces"
      : "the file has spaces and the edit has a tab";
  }
  if (apartFrom((text) => text.toLowerCase())) return "the letter case differs";
  return apartFrom((text) => text.normalize()) ? "accents are composed differently" : "the text differs";
}

function squash(line: string): string {
  return line.replace(/\s+/g, "").toLowerCase().normalize();
}

/** Each line that is found, but for white space and case, votes for where the search text would start. */
function nearestByLines(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const clues = wanted.slice(0, MAX_CLUES).map(squash);
  const votes = new Map<number, number>();
  lines.map(squash).forEach((line, at) => {
    clues.forEach((clue, index) => {
      if (clue === line) votes.set(at - index, (votes.get(at - index) ?? 0) + line.length);
    });
  });
  return winner(votes);
}

function nearestByWords(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const index = wanted.findIndex((line) => line.trim() !== "");
  const wordsOf = (line = ""): string[] => line.toLowerCase().match(/[\p{L}\p{N}]+|\S/gu) ?? [];
  const words = new Set(wordsOf(wanted[index]));
  return winner(
    lines.map((line, at) => [
      at - index,
      [...new Set(wordsOf(line))].filter((word) => words.has(word)).join("").length,
    ]),
  );
}

function winner(votes: Iterable<[start: number, score: number]>): number | undefined {
  let best: [start: number | undefined, score: number] = [undefined, 0];
  for (const vote of votes) if (vote[1] > best[1]) best = vote;
  return best[0];
}

function firstDifference(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/** In a long line, the part around `at`. */
function excerpt(line: string, at: number): string {
  return quote(at > 100 ? `…${line.slice(at - 40).toWellFormed()}` : line);
}
