import type { ChangedFile, Sides } from "./changed-file";
import { surplus } from "./collections";
import type { Match, View } from "./excerpt";
import type { Language, Role } from "./file-kinds";
import type { Hit } from "./rule";

/** Where a sign counts. Whatever is left out does not narrow it. */
export interface Place {
  languages?: readonly Language[];
  roles?: readonly Role[];
  /** Matched against the folded path. */
  paths?: RegExp;
  /** `code` by default. */
  view?: View | "outline";
}

/**
 * Text that gives a kind of change away. Layout is squeezed, so ` ?` allows for any. Every repeat in a pattern
 * has an upper bound, which keeps the search of a huge line linear.
 */
export interface Sign extends Place {
  says: string;
  pattern: RegExp;
  /** Excuses a match. */
  unless?: RegExp;
  /** Excuses a match by the start of its line, as written. */
  unlessLine?: RegExp;
  /** The part of a match that makes it what it is. An edit that leaves this alone adds nothing. */
  gist?: RegExp;
}

/** For `unlessLine`: a line that only imports a thing does not use it. */
export const IMPORT = /^\s{0,80}(import|from|use|using|require) |[=,] require\(/;

/** Matches what any of the patterns does. The first one's flags apply. */
export function anyOf(...patterns: [RegExp, ...RegExp[]]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), patterns[0].flags);
}

/** Joins patterns end to end. The first one's flags apply. */
export function inOrder(...patterns: [RegExp, ...RegExp[]]): RegExp {
  return new RegExp(patterns.map(({ source }) => `(?:${source})`).join(""), patterns[0].flags);
}

const GAPS = {
  /** Goes on over a backslash at the end of a line. */
  command: { character: String.raw`\\\n|[^\n\\]|\\(?!\n)`, most: 500 },
  statements: { character: "[^]", most: 300 },
  function: { character: "[^]", most: 900 },
};

/** One pattern, and another soon after. The gap stops where the first matches again, so no text is searched twice. */
export function followedBy(first: RegExp, within: keyof typeof GAPS, then: RegExp): RegExp {
  const { character, most } = GAPS[within];
  return inOrder(first, new RegExp(`(?:(?!${first.source})(?:${character})){0,${most}}?`), then);
}

export function isAt(file: ChangedFile, { languages, roles, paths }: Place): boolean {
  return (
    (languages?.includes(file.language) ?? true) &&
    (roles?.includes(file.role) ?? true) &&
    (paths?.test(file.path) ?? true)
  );
}

function matchesOf(file: ChangedFile, side: keyof Sides, sign: Sign): Match[] {
  const { pattern, unless, unlessLine, view = "code" } = sign;
  const matches =
    view === "outline" ? file.outline[side].find(pattern, "text") : file[side].find(pattern, view);
  return matches.filter(
    ({ text, line }) => !unless?.test(text) && !unlessLine?.test(line.text.slice(0, 200)),
  );
}

/** Changed matches, less as many as the other side has in their place. */
export function unanswered<Found extends Match>(
  own: Found[],
  other: Found[],
  keyOf: (match: Found) => string,
): Found[] {
  const unchangedFirst = own.toSorted((a, b) => Number(a.line.changed) - Number(b.line.changed));
  return surplus(unchangedFirst, other, keyOf).filter(({ line }) => line.changed);
}

/** The same text in the same place: its line was edited or reformatted, but the sign was there before. */
function bySpelling({ line, text }: Match): string {
  return `${line.hunk} ${line.block} ${text.replace(/[\s"'`]/g, "")}`;
}

export function addedMatches(file: ChangedFile, sign: Sign): Match[] {
  if (!isAt(file, sign)) return [];
  const matches = matchesOf(file, "after", sign);
  if (matches.length === 0) return [];
  const keyOf = (match: Match): string => sign.gist?.exec(match.text)?.[0] ?? bySpelling(match);
  return unanswered(matches, file.role === file.oldRole ? matchesOf(file, "before", sign) : [], keyOf);
}

/** Removed or commented out, with no other match in its place: in the same hunk, or anywhere in the file. */
export function removedMatches(file: ChangedFile, sign: Sign, within: "hunk" | "file"): Match[] {
  if (!isAt(file, sign) || file.diff.kind === "create") return [];
  if (sign.view !== "outline" && !file.before.hasChanges()) return [];
  const live = (side: keyof Sides): Match[] => matchesOf(file, side, sign).filter(({ line }) => !line.inert);
  const matches = live("before");
  if (!matches.some(({ line }) => line.changed)) return [];
  const keyOf = ({ line }: Match): string => (within === "hunk" ? String(line.hunk) : "");
  const remaining = live("after");
  const lost = unanswered(matches, remaining, keyOf).length;
  // Which of them went is best told by their spelling.
  return unanswered(matches, remaining, bySpelling).slice(0, lost);
}

export function addedHit({ line }: Match, message: string): Hit {
  return { line: line.number, message };
}

export function removedHit({ line, text }: Match, message: string): Hit {
  return { line: line.number, side: "before", message, removes: { kind: "guard", name: text.slice(0, 200) } };
}

/** A check for signs that a change adds. `place` holds for every sign that does not say otherwise. */
export function adds(place: Place, ...signs: Sign[]): (file: ChangedFile) => Hit[] {
  const placed = signs.map((sign) => ({ ...place, ...sign }));
  return (file) =>
    placed.flatMap((sign) => addedMatches(file, sign).map((match) => addedHit(match, sign.says)));
}

/** A check for signs that a change takes out of a file that stays. */
export function removes(place: Place, ...signs: Sign[]): (file: ChangedFile) => Hit[] {
  const placed = signs.map((sign) => ({ ...place, ...sign }));
  return (file) =>
    file.diff.kind === "delete"
      ? []
      : placed.flatMap((sign) =>
          removedMatches(file, sign, "file").map((match) => removedHit(match, sign.says)),
        );
}

/** A check for a sign that gives way, within a hunk, to something that is harmless by itself. */
export function replaces(place: Place, sign: Sign, by: RegExp): (file: ChangedFile) => Hit[] {
  return (file) => {
    const hunks = new Set(removedMatches(file, { ...place, ...sign }, "hunk").map(({ line }) => line.hunk));
    const added = hunks.size > 0 ? addedMatches(file, { ...place, ...sign, pattern: by }) : [];
    return added.filter(({ line }) => hunks.has(line.hunk)).map((match) => addedHit(match, sign.says));
  };
}
