import { isAscii } from "node:buffer";
import type { Change } from "../model/change";
import type { DiffLine, FileDiff, FileSummary, Hunk } from "../model/file-diff";
import type { FileState, ReadBlob } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { count } from "../model/text";
import { findHunks, headerOf, mapLines } from "./hunks";
import { sizeNote, stateNotes, textNotes } from "./notes";
import { bomOf, decode, type Encoding, encodingOf, endingOf, linesOf, withoutEnding } from "./text";

/** A change with its lines. Lines are compared as bytes, and decoded only to be shown. */
export function diffChange(change: Change, read: ReadBlob, { ignoresSpace = false } = {}): FileDiff {
  const { before, after } = change;
  const notes = stateNotes(before, after);
  const withoutLines = (content: FileDiff["content"], ...more: string[]): FileDiff => {
    return { ...change, content, added: 0, removed: 0, hunkCount: 0, notes: [...notes, ...more], hunks: [] };
  };

  if (blobOf(before) === blobOf(after)) return withoutLines("none");
  if ([before, after].some((state) => state.kind === "file" && state.size > LIMITS.diffBytes)) {
    return withoutLines("too-large", sizeNote("Too large to compare by line", before, after));
  }
  const oldBytes = before.kind === "file" ? read(before.blob) : new Uint8Array();
  const newBytes = after.kind === "file" ? read(after.blob) : new Uint8Array();
  const oldEncoding = encodingOf(oldBytes);
  const newEncoding = encodingOf(newBytes);
  if (!oldEncoding || !newEncoding) {
    const subject = binarySubject(oldBytes.length > 0 && !!oldEncoding, newBytes.length > 0 && !!newEncoding);
    return withoutLines("binary", sizeNote(subject, before, after));
  }

  if ([oldBytes, newBytes].some(hasTooManyLines)) {
    const subject = `Too large to compare, with over ${count(LIMITS.diffLines, "line")}`;
    return withoutLines("too-large", sizeNote(subject, before, after));
  }

  const hunks = hunksBetween(sideOf(oldBytes, oldEncoding), sideOf(newBytes, newEncoding), ignoresSpace);
  return {
    ...change,
    content: "text",
    added: countLines(hunks, "added"),
    removed: countLines(hunks, "removed"),
    hunkCount: hunks.length,
    notes: [...notes, ...textNotes(oldBytes, newBytes, hunks)],
    hunks,
  };
}

export function summaryOf({ hunks: _, ...summary }: FileDiff): FileSummary {
  return summary;
}

function blobOf(state: FileState): string | undefined {
  return state.kind === "file" ? state.blob : undefined;
}

function hasTooManyLines(bytes: Uint8Array): boolean {
  if (bytes.length <= LIMITS.diffLines) return false;
  let lines = 0;
  for (let at = bytes.indexOf(0x0a); at !== -1; at = bytes.indexOf(0x0a, at + 1)) lines++;
  return lines > LIMITS.diffLines;
}

function binarySubject(wasText: boolean, isText: boolean): string {
  if (wasText) return "Text becomes binary";
  return isText ? "Binary becomes text" : "Binary file";
}

type Side = { lines: string[]; textAt: (index: number) => string };

function sideOf(bytes: Uint8Array, encoding: Encoding): Side {
  const lines = linesOf(bytes, encoding);
  if (isAscii(bytes)) return { lines, textAt: (index: number): string => lines[index] ?? "" };
  const bom = bomOf(bytes, encoding);
  return {
    lines,
    textAt: (index: number): string =>
      decode(lines[index]?.slice(index === 0 ? bom.length : 0) ?? "", encoding),
  };
}

function hunksBetween(before: Side, after: Side, ignoresSpace: boolean): Hunk[] {
  const compared = ({ lines, textAt }: Side): string[] =>
    ignoresSpace ? lines.map((_, index) => textAt(index).replace(/\s/g, "")) : lines;
  return findHunks(compared(before), compared(after)).map((hunk) => ({
    ...headerOf(hunk),
    lines: mapLines(hunk, (kind, oldAt, newAt): DiffLine => {
      const line = kind === "added" ? after.textAt(newAt) : before.textAt(oldAt);
      const text = withoutEnding(line);
      const ending = endingOf(line);
      if (kind === "added") return { kind, text, ending, newLine: newAt + 1 };
      if (kind === "removed") return { kind, text, ending, oldLine: oldAt + 1 };
      return { kind, text, ending, oldLine: oldAt + 1, newLine: newAt + 1 };
    }),
  }));
}

function countLines(hunks: readonly Hunk[], kind: DiffLine["kind"]): number {
  return hunks.reduce((sum, hunk) => sum + hunk.lines.filter((line) => line.kind === kind).length, 0);
}
