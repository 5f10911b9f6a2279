import { decodeText } from "../../diff/text";
import type { FileDiff } from "../../model/file-diff";
import type { FileState, ReadBlob } from "../../model/file-state";
import { LIMITS } from "../../model/limits";
import { foldPath } from "../../model/paths";
import { Excerpt, type Line, surplus } from "./excerpt";
import { type Language, languageOf, type Role, roleOf } from "./file-kinds";
import { outlineOf } from "./outline";
import { blockCommentOf } from "./syntax";

export type Side = "before" | "after";
export type Sides = Record<Side, Excerpt>;

/** Keeps the last line of one hunk from reading as the neighbour of the next. */
const HUNK_GAP = "@@";
const ANNOTATION = /^\s{0,80}(@\w|#?\[\w)/;

/** One change, as the rules see it. */
export class ChangedFile implements Sides {
  /** Folded, as is `oldPath`. */
  readonly path: string;
  readonly oldPath: string;
  readonly language: Language;
  readonly role: Role;
  readonly oldRole: Role;
  readonly before: Excerpt;
  readonly after: Excerpt;
  private outlined: Sides | undefined;

  constructor(
    readonly diff: FileDiff,
    private readonly read: ReadBlob,
  ) {
    const from = diff.from ?? diff.path;
    const firstLine = (): string => this.text(diff.kind === "delete" ? "before" : "after").slice(0, 100);
    const oldLanguage = languageOf(from, firstLine);
    this.path = foldPath(diff.path);
    this.oldPath = foldPath(from);
    this.language = languageOf(diff.path, firstLine);
    this.role = roleOf(diff.path, this.language);
    this.oldRole = roleOf(from, oldLanguage);
    const shown = { before: this.shownLines("before"), after: this.shownLines("after") };
    // Hunks are not enough when the lines around them come to mean something else.
    const needsWhole =
      this.role !== this.oldRole ||
      this.language !== oldLanguage ||
      shown.after.some((line) => line.inert && !line.changed);
    this.before = new Excerpt(needsWhole ? this.allLines("before") : shown.before, oldLanguage);
    this.after = new Excerpt(needsWhole ? this.allLines("after") : shown.after, this.language);
  }

  /** Empty for what is not a file, or is too large to read. */
  bytes(side: Side): Uint8Array {
    const state: FileState = this.diff[side];
    return state.kind === "file" && state.size <= LIMITS.diffBytes ? this.read(state.blob) : new Uint8Array();
  }

  text(side: Side): string {
    return decodeText(this.bytes(side)) ?? "";
  }

  /** The whole file as settings (see `outlineOf`), with those that only one side has as its changed lines. */
  get outline(): Sides {
    this.outlined ??= this.buildOutline();
    return this.outlined;
  }

  private buildOutline(): Sides {
    const linesOf = (side: Side): Line[] =>
      outlineOf(this.text(side), this.language).map((entry) => ({
        ...entry,
        hunk: 0,
        block: 0,
        changed: false,
        inert: false,
      }));
    const [before, after] = [linesOf("before"), linesOf("after")];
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

interface Candidate {
  line: Line;
  key: string;
}

/** Reads the diffs, and clears `changed` on lines that only moved: within a file, or to one of the same kind. */
export function changedFilesOf(diffs: readonly FileDiff[], read: ReadBlob): ChangedFile[] {
  const files = diffs.map((diff) => new ChangedFile(diff, read));
  if (!files.some((file) => file.before.hasChanges())) return files;
  const unmoved = files.map((file) =>
    cancelMoves(
      candidatesOf(file.before, `${file.oldRole} ${file.before.language}`),
      candidatesOf(file.after, `${file.role} ${file.language}`),
    ),
  );
  cancelMoves(
    unmoved.flatMap(({ removed }) => removed),
    unmoved.flatMap(({ added }) => added),
  );
  return files;
}

function candidatesOf({ lines }: Excerpt, kind: string): Candidate[] {
  return lines.flatMap((line, row) => {
    if (!line.changed) return [];
    // An annotation that goes from one function to another has not just moved.
    const target = ANNOTATION.test(line.text)
      ? lines.slice(row + 1, row + 9).find(({ text }) => !ANNOTATION.test(text))
      : undefined;
    const spelling = `${line.text}${target?.text.split("(", 1)[0] ?? ""}`.replace(/[ \t\r]+/g, "");
    return [{ line, key: `${kind} ${line.inert} ${spelling}` }];
  });
}

function cancelMoves(removed: Candidate[], added: Candidate[]): { removed: Candidate[]; added: Candidate[] } {
  const keyOf = ({ key }: Candidate): string => key;
  const left = { removed: surplus(removed, added, keyOf), added: surplus(added, removed, keyOf) };
  for (const { line } of [...removed, ...added]) line.changed = false;
  for (const { line } of [...left.removed, ...left.added]) line.changed = true;
  return left;
}
