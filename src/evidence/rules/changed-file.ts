import { decodeText } from "../../diff/text";
import type { FileDiff } from "../../model/file-diff";
import type { FileState, ReadBlob } from "../../model/file-state";
import { LIMITS } from "../../model/limits";
import { foldPath } from "../../model/paths";
import { surplus } from "./collections";
import { Excerpt, type Line } from "./excerpt";
import { type Language, languageOf, type Role, roleOf } from "./file-kinds";
import { outlinesOf } from "./outline";
import type { Parsed } from "./parsed";
import { blockCommentOf } from "./syntax";

export type Side = "before" | "after";
export type Sides = Record<Side, Excerpt>;
/** Indexes into the lines of each side. */
export type Rows = Record<Side, readonly number[]>;

/** Keeps the last line of one hunk from reading as the neighbour of the next. */
const HUNK_GAP = "@@";
const SIDES = ["before", "after"] as const;
const SMALLEST_BUNDLE = 16 * 1024;
const LONGEST_WRITTEN_LINE = 1000;

/** One change, as the rules see it. It never changes, so a rule may remember what it found there. */
export class ChangedFile implements Sides {
  /** Folded, as is `oldPath`. */
  readonly path: string;
  readonly oldPath: string;
  readonly language: Language;
  readonly role: Role;
  readonly oldRole: Role;
  readonly before: Excerpt;
  readonly after: Excerpt;
  readonly code: Parsed["code"];
  /** A bundler wrote it, before the change as well as after. */
  readonly isMinified: boolean;

  private outlined: Sides | undefined;

  constructor(
    readonly diff: FileDiff,
    private readonly read: ReadBlob,
    moved: Rows = { before: [], after: [] },
    readonly parsed: Parsed = {},
  ) {
    this.code = parsed.code;
    const from = diff.from ?? diff.path;
    const firstLine = (): string => this.text(diff.kind === "delete" ? "before" : "after").slice(0, 100);
    const oldLanguage = languageOf(from, firstLine);
    this.path = foldPath(diff.path);
    this.oldPath = foldPath(from);
    this.language = languageOf(diff.path, firstLine);
    this.role = roleOf(diff.path, this.language);
    this.oldRole = roleOf(from, oldLanguage);
    this.isMinified =
      this.role === "source" &&
      this.language === "js" &&
      SIDES.every((side) => diff[side].kind === "absent" || isMinified(diff[side], () => this.text(side)));
    const shown = { before: this.shownLines("before"), after: this.shownLines("after") };
    // Hunks are not enough when the lines around them come to mean something else.
    const needsWhole =
      this.role !== this.oldRole ||
      this.language !== oldLanguage ||
      shown.after.some((line) => line.inert && !line.changed);
    const linesOf = (side: Side): Line[] => {
      const lines = needsWhole ? this.allLines(side) : shown[side];
      for (const line of moved[side].flatMap((row) => lines[row] ?? [])) line.changed = false;
      return lines;
    };
    this.before = new Excerpt(linesOf("before"), oldLanguage, this.code?.before.views);
    this.after = new Excerpt(linesOf("after"), this.language, this.code?.after.views);
  }

  /** Frees the copies of its text that searches have made. */
  forgetViews(): void {
    this.before.forgetViews();
    this.after.forgetViews();
    this.outlined = undefined;
  }

  /** Empty for what is not a file, or is too large to read. */
  bytes(side: Side): Uint8Array {
    const state: FileState = this.diff[side];
    const isRead =
      state.kind === "file" && state.size <= LIMITS.diffBytes && this.diff.content !== "too-large";
    return isRead ? this.read(state.blob) : new Uint8Array();
  }

  text(side: Side): string {
    return decodeText(this.bytes(side)) ?? "";
  }

  /** The whole file as settings (see `outlinesOf`), with those that only one side has as its changed lines. */
  get outline(): Sides {
    this.outlined ??= this.buildOutline();
    return this.outlined;
  }

  private buildOutline(): Sides {
    const outlines = outlinesOf([this.text("before"), this.text("after")], this.path, this.language);
    const [before = [], after = []] = outlines.map((entries) =>
      entries.map((entry): Line => ({ ...entry, hunk: 0, block: 0, changed: false, inert: false })),
    );
    for (const line of surplus(before, after, ({ text }) => text)) line.changed = true;
    for (const line of surplus(after, before, ({ text }) => text)) line.changed = true;
    return { before: new Excerpt(before, "prose"), after: new Excerpt(after, "prose") };
  }

  private shownLines(side: Side): Line[] {
    return this.diff.hunks.flatMap(({ lines }, hunk) => {
      const shown: Line[] = [];
      let block = 0;
      for (const { kind, text, oldLine, newLine } of lines) {
        if (kind === "context") block++;
        const number = side === "before" ? oldLine : newLine;
        if (number !== undefined)
          shown.push({ text, number, hunk, block, changed: kind !== "context", inert: false });
      }
      if (side === "after") markBlockComments(shown, this.language);
      shown.push({ text: HUNK_GAP, number: 0, hunk, block, changed: false, inert: false });
      return shown;
    });
  }

  private allLines(side: Side): Line[] {
    const lines = this.text(side)
      .split(/\r?\n/)
      .map((text, index) => ({ text, number: index + 1, hunk: 0, block: 0, changed: true, inert: false }));
    markBlockComments(lines, this.language);
    return lines;
  }
}

/** Most of it is in lines that nobody would write. */
function isMinified(state: FileState, text: () => string): boolean {
  if (state.kind !== "file" || state.size < SMALLEST_BUNDLE) return false;
  const long = text()
    .split("\n")
    .filter(({ length }) => length > LONGEST_WRITTEN_LINE);
  return long.reduce((sum, { length }) => sum + length, 0) > state.size / 2;
}

/** Only a changed line can open one: in a hunk, an unchanged `"""` is as likely to be an end. */
function markBlockComments(lines: readonly Line[], language: Language): void {
  const block = blockCommentOf(language);
  if (!block) return;
  let isOpen = false;
  for (const line of lines) {
    line.inert = isOpen;
    isOpen = isOpen ? !block.closes.test(line.text) : line.changed && block.opens.test(line.text);
  }
}
