import { isUtf8 } from "node:buffer";
import { toByteString } from "../../../diff/bytes";
import { bomOf, encodingOf } from "../../../diff/text";
import type { ChangedFile, Side } from "../changed-file";
import { PROGRAMS } from "../file-kinds";
import { fileRule, type Hit, hitIf, type Rule } from "../rule";
import { addedHit, addedMatches, adds, anyOf, type Sign } from "../signs";

/** Joiners, direction marks and selectors are part of emoji and of many scripts, so only count beside ASCII. */
const INVISIBLE: Sign = {
  says: "invisible",
  view: "raw",
  pattern: anyOf(
    /[\u202a-\u202e\u2066-\u2069\u2060-\u2064\u115f\u1160\u3164\uffa0\u180e\u2028\u2029\ufeff]/u,
    /(?:[\u200b\u00ad\u200e\u200f\u061c]|\u200c|\u200d|\u034f)(?<![^\0-\x7f\p{Cf}].)(?![^\0-\x7f\p{Cf}])/u,
    /[\u{e0000}-\u{e007f}](?<!\u{1f3f4}[\u{e0020}-\u{e007f}]{1,7})|\p{Variation_Selector}{2}/u,
  ),
};

function invisibleCharacters(file: ChangedFile): Hit[] {
  if (!/[^\t-~]/.test(file.after.view("raw"))) return [];
  // Translations isolate their placeholders with these.
  const isTranslation =
    /\.(pot?|ftl|xlf|arb|strings)$|(^|\/)(locales?|i18n|l10n)\//.test(file.path) &&
    !PROGRAMS.includes(file.language);
  return addedMatches(file, INVISIBLE)
    .filter(({ text }) => !(isTranslation && /[\u2066-\u2069\u200e\u200f\u202a-\u202c]/.test(text)))
    .map((match) => {
      const code = (match.text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
      return addedHit(match, `Adds the invisible character U+${code}, so the text may not do what it shows.`);
    });
}

const MARKER: Sign = {
  says: "Leaves a merge conflict marker.",
  view: "raw",
  pattern: /^(<{7}|>{7}|\|{7})( .{0,200})?$/,
};
const DIVIDER = "=======";

/** The middle marker is the one that is most often left behind, and it also underlines headings. */
function strayDividers({ after: { lines }, language }: ChangedFile): Hit[] {
  const textAt = (row: number): string => (lines[row]?.number ? lines[row].text.trim() : "");
  const isHeading = (row: number): boolean => {
    const [title, next] = [textAt(row - 1), textAt(row + 1)];
    if (language !== "prose") return /^\w{7}$/.test(title);
    const isOverline = next !== "" && textAt(row + 2) === DIVIDER;
    if (title === "") return isOverline || next === "";
    const standsAlone = ["", DIVIDER].includes(textAt(row - 2));
    const readsAsTitle = /^[^\p{Ll}*#|-].{0,80}(?<![.,;:])$/u.test(title);
    if (standsAlone && (readsAsTitle || next === "")) return true;
    return title.length === DIVIDER.length || (readsAsTitle && title.length < DIVIDER.length);
  };
  return lines.flatMap(({ text, changed, number }, row) =>
    changed && text === DIVIDER && !isHeading(row) ? [{ line: number, message: MARKER.says }] : [],
  );
}

const garbled = adds(
  { view: "raw" },
  {
    says: "Adds text that was decoded with the wrong encoding.",
    // How UTF-8 reads when it is taken for Windows-1252.
    pattern:
      /[ÃÂ][\u0080-\u00bf]|Ã[ƒ‚„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ€]|â[€‚„†ˆœ][\u0080-\u2122]|â\u0080|ðŸ|ï»¿|ï¿½|[ÐÑ][\u0080-\u00bf][ÐÑ]|[ã-é][\u0080-\u00bf\u0152-\u2122]{2}[ã-é]/,
  },
);

/** Lines that come back with `?` in place of each character outside ASCII. */
function flattened({ before, after }: ChangedFile): Hit[] {
  if (!/[^\t-~]/.test(before.view("raw"))) return [];
  const flatten = (text: string): string => text.replace(/[^\t-~]+|\?+/g, "?");
  const rich = before.lines.filter(({ changed, text }) => changed && /[^\t-~]/.test(text));
  const lost = new Set(rich.map(({ text }) => flatten(text)));
  return after.lines
    .filter(
      ({ changed, text }) =>
        changed && text.includes("?") && !/[^\t-~]/.test(text) && lost.has(flatten(text)),
    )
    .map(({ number }) => ({ line: number, message: "Turns characters outside ASCII into question marks." }));
}

function recoded(file: ChangedFile): Hit[] {
  const { before, after, content } = file.diff;
  if (after.kind !== "file" || content === "none" || content === "too-large") return [];
  // A diff notes any change of encoding or byte order mark, so most files need not be read again.
  if (content === "text" && before.kind === "file" && before.size > 0 && file.diff.notes.length === 0)
    return lostCharacters(file);
  const was = before.kind === "file" && before.size > 0 ? encodingOf(file.bytes("before")) : undefined;
  const bytes = file.bytes("after");
  const now = encodingOf(bytes);
  if (!now) {
    // A video stream ends in `.ts` too.
    const isProgram = PROGRAMS.includes(file.language) && after.size < 1024 * 1024;
    return hitIf(
      was !== undefined || isProgram,
      "Puts bytes that are not text into a text file, so its lines cannot be checked.",
    );
  }
  if (was && was !== now)
    return [{ message: `Changes the encoding from ${was.toUpperCase()} to ${now.toUpperCase()}.` }];
  const breaksScript =
    file.diff.hunks[0]?.newStart === 1 &&
    bomOf(bytes, now) !== "" &&
    file.after.lines[0]?.text.startsWith("#!") === true &&
    bomOf(file.bytes("before"), now) === "";
  return [
    ...hitIf(breaksScript, "Puts a byte order mark before the #! line, so that the script will not start."),
    ...lostCharacters(file),
  ];
}

function lostCharacters(file: ChangedFile): Hit[] {
  if (!file.after.view("raw").includes("\ufffd")) return [];
  // Bytes of a legacy encoding are shown as U+FFFD as well, so only the bytes tell whether one was written.
  const written = (side: Side): number => toByteString(file.bytes(side)).split("\xef\xbf\xbd").length;
  const line = file.after.find(/\ufffd/, "raw").find((match) => match.line.changed)?.line.number;
  // A test may be about this very character.
  const isMeant =
    file.role === "test" && !file.before.find(/[^\t-~]/, "raw").some((match) => match.line.changed);
  const hasMoved = line === undefined && file.diff.kind === "create";
  if (written("after") > written("before") && !isMeant && !hasMoved) {
    return [{ line, message: "Writes U+FFFD, the mark of a character that was lost in decoding." }];
  }
  const stopsBeingUtf8 =
    file.diff.before.kind === "file" && isUtf8(file.bytes("before")) && !isUtf8(file.bytes("after"));
  return stopsBeingUtf8 ? [{ line, message: "Puts bytes of another encoding into a UTF-8 file." }] : [];
}

function rewrittenEndings({ diff }: ChangedFile): Hit[] {
  if (diff.added === 0 || diff.removed === 0) return [];
  const lines = diff.hunks.flatMap((hunk) => hunk.lines).filter(({ ending }) => ending !== "");
  const endings = new Map(
    lines.filter(({ kind }) => kind === "removed").map(({ text, ending }) => [text, ending]),
  );
  const first = lines.find(
    ({ kind, text, ending }) => kind === "added" && (endings.get(text) ?? ending) !== ending,
  );
  if (!first) return [];
  return [
    { line: first.newLine, message: `Rewrites line endings to ${first.ending === "\n" ? "LF" : "CRLF"}.` },
  ];
}

export const TEXT_RULES: Rule[] = [
  fileRule("invisible-character", "warn", invisibleCharacters),
  fileRule("conflict-marker", "warn", adds({}, MARKER), strayDividers),
  fileRule("encoding-damaged", "warn", recoded, garbled, flattened),
  fileRule("line-endings", "note", rewrittenEndings),
];
