import type { ByteString } from "../diff/bytes";
import { decode } from "../diff/text";
import type { AnteroomError } from "../model/errors";
import { listSome } from "../model/text";
import type { PatchHunk, PatchLine } from "./file-patch";
import { explainMismatch } from "./mismatch";
import { quote, refusal } from "./refusal";
import type { TextFile } from "./text-file";

/** A hunk's lines, and the index of the file's line where they start. */
export type Placement = { at: number; lines: PatchLine[] };

export function oldSideOf(lines: readonly PatchLine[]): PatchLine[] {
  return lines.filter(({ sign }) => sign !== "+");
}

/**
 * Where each hunk goes, in the order of the file, whose lines without their endings are `texts`. A hunk
 * must match exactly: at the line that it states, or else in one place only.
 */
export function placeHunks(
  file: TextFile,
  texts: readonly ByteString[],
  hunks: readonly PatchHunk[],
): Placement[] {
  const locator = new Locator(file, texts);
  return hunks.map((hunk) => locator.place(hunk)).sort((a, b) => a.at - b.at);
}

class Locator {
  /** The first line that no hunk has taken. */
  private cursor = 0;
  /** How far the last hunk was from the line that it stated. */
  private drift = 0;
  private linesByText: Map<ByteString, number[]> | undefined;

  constructor(
    private readonly file: TextFile,
    private readonly texts: readonly ByteString[],
  ) {}

  place(hunk: PatchHunk): Placement {
    const { lines, offset } = hunk;
    const old = oldSideOf(lines).map(({ text }) => text);
    if (old.length === 0) return { at: this.placeInsertion(hunk), lines };

    const at = this.find(hunk, old);
    if (at === undefined) {
      // Agents leave an empty line between hunks, which reads as context.
      const last = lines.at(-1);
      if (offset === undefined && last?.sign === " " && last.text === "") {
        return this.place({
          ...hunk,
          lines: lines.slice(0, lines.findLastIndex((line) => line.sign !== " " || line.text !== "") + 1),
        });
      }
      throw this.mismatch(hunk, old);
    }
    this.cursor = at + old.length;
    if (offset !== undefined) this.drift = at - offset;
    return { at, lines };
  }

  private placeInsertion(hunk: PatchHunk): number {
    const { offset, headings = [], atEnd } = hunk;
    if (offset === undefined) {
      // Tools disagree on whether such lines go after the heading or at the end of the file.
      if (headings.length > 0 && !atEnd)
        throw this.refusal(hunk, "only adds lines, so its place is unclear. Give it a line of context.");
      return this.texts.length;
    }
    const at = offset + this.drift;
    if (at < this.cursor || at > this.texts.length) {
      throw this.refusal(
        hunk,
        `adds lines after line ${offset}, which is past the end or before the previous hunk. Give it context.`,
      );
    }
    this.cursor = at;
    return at;
  }

  private find(hunk: PatchHunk, old: readonly ByteString[]): number | undefined {
    const fits = (at: number): boolean => at >= this.cursor && this.matchesAt(at, old);
    if (hunk.atEnd || hunk.lines.some(({ ending }) => ending === ""))
      return [this.texts.length - old.length].find(fits);
    const stated = hunk.offset === undefined ? undefined : [hunk.offset + this.drift, hunk.offset].find(fits);
    if (stated !== undefined) return stated;

    const matches = this.search(old).filter((at) => at >= this.cursor);
    const places = hunk.headings?.length ? this.firstAfterHeadings(hunk, matches) : matches;
    if (places.length > 1) {
      const lines = listSome(
        places.map((at) => String(at + 1)),
        5,
      );
      throw this.refusal(hunk, `matches at lines ${lines}. Give it more context.`);
    }
    return places[0];
  }

  /** For each line that the headings could lead to, the first match after it. */
  private firstAfterHeadings(hunk: PatchHunk, matches: readonly number[]): number[] {
    let starts = [this.cursor];
    for (const [depth, heading] of (hunk.headings ?? []).entries()) {
      const found = this.linesLike(heading).filter((at) => at >= (starts[0] ?? 0));
      if (found.length === 0) {
        const where = this.cursor === 0 ? "in the file" : `after line ${this.cursor}`;
        throw this.refusal(
          hunk,
          `follows ${quote(decode(heading, "utf-8"))}, but no such whole line is ${where}.`,
        );
      }
      starts = (depth === 0 ? found : firstAtOrAfter(starts, found)).map((at) => at + 1);
    }
    return firstAtOrAfter(starts, matches);
  }

  /** A heading is only a pointer, so it may leave out its indentation. */
  private linesLike(heading: ByteString): number[] {
    const exact = this.search([heading]).filter((at) => at >= this.cursor);
    const bare = heading.trim();
    return exact.length > 0 ? exact : this.texts.flatMap((text, at) => (text.trim() === bare ? [at] : []));
  }

  /** Every match, found from the hunk's rarest line. */
  private search(old: readonly ByteString[]): number[] {
    this.linesByText ??= indexLines(this.texts);
    const places = old.map((text) => this.linesByText?.get(text) ?? []);
    const rarest = places.reduce((best, each) => (each.length < best.length ? each : best));
    const shift = places.indexOf(rarest);
    return rarest.map((at) => at - shift).filter((at) => this.matchesAt(at, old));
  }

  private matchesAt(at: number, old: readonly ByteString[]): boolean {
    return old.every((text, index) => this.texts[at + index] === text);
  }

  private mismatch(hunk: PatchHunk, old: readonly ByteString[]): AnteroomError {
    const at = this.search(old).at(-1);
    if (at === undefined)
      return this.refusal(hunk, `does not match. ${explainMismatch(this.file, old, false)}`);
    if (at < this.cursor)
      return this.refusal(
        hunk,
        `matches at line ${at + 1}, before the previous hunk ends. Hunks go in order, and do not overlap.`,
      );
    return this.refusal(
      hunk,
      `matches at line ${at + 1}, which is not ${hunk.headings?.length ? 'after its "@@" line' : "the end of the file, as it says"}.`,
    );
  }

  private refusal(hunk: PatchHunk, cause: string): AnteroomError {
    return refusal(this.file.path, `the hunk at line ${hunk.patchLine} of the patch ${cause}`);
  }
}

function indexLines(texts: readonly ByteString[]): Map<ByteString, number[]> {
  const index = new Map<ByteString, number[]>();
  texts.forEach((text, at) => {
    const places = index.get(text);
    if (places) places.push(at);
    else index.set(text, [at]);
  });
  return index;
}

/** The places that come first at or after some start. Both lists ascend. */
function firstAtOrAfter(starts: readonly number[], places: readonly number[]): number[] {
  let passed = 0;
  return places.filter((place) => {
    const before = passed;
    while ((starts[passed] ?? Number.POSITIVE_INFINITY) <= place) passed++;
    return passed > before;
  });
}
