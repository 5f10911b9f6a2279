import { isUtf8 } from "node:buffer";
import type { Hunk } from "../model/file-diff";
import { type FileState, isExecutable, significantMode } from "../model/file-state";
import { count, printable } from "../model/text";
import { asBuffer } from "./bytes";
import { bomOf, decodeText, encodingOf } from "./text";

const LEGACY = "an encoding other than UTF-8";

/** What a change of type, mode or link target amounts to, in words. */
export function stateNotes(before: FileState, after: FileState): string[] {
  if (before.kind === "file" && after.kind === "file") {
    if (significantMode(before.mode) === significantMode(after.mode)) return [];
    const modes = `Mode changes from ${octal(before.mode)} to ${octal(after.mode)}`;
    if (isExecutable(before.mode) === isExecutable(after.mode)) return [modes];
    return [`${modes} (${isExecutable(after.mode) ? "now" : "no longer"} executable)`];
  }
  if (before.kind === "symlink" && after.kind === "symlink") {
    if (before.target === after.target) return [`Symlink to ${printable(after.target)}`];
    return [`Symlink target changes from ${printable(before.target)} to ${printable(after.target)}`];
  }
  if (before.kind !== "absent" && after.kind !== "absent") {
    return [`Changes from ${describe(before)} to ${describe(after)}`];
  }
  const state = before.kind === "absent" ? after : before;
  if (state.kind === "symlink") return [`Symlink to ${printable(state.target)}`];
  if (state.kind !== "file") return ["Empty folder"];
  return [
    ...(state.size === 0 ? ["Empty file"] : []),
    ...(isExecutable(state.mode) ? ["Executable file"] : []),
  ];
}

export function sizeNote(subject: string, before: FileState, after: FileState): string {
  const sizes = [before, after].flatMap((state) =>
    state.kind === "file" ? [count(state.size, "byte")] : [],
  );
  return `${subject}, ${sizes.length === 2 ? "from " : ""}${sizes.join(" to ")}`;
}

/** What differs between two text files, and cannot be seen in their decoded lines. */
export function textNotes(before: Uint8Array, after: Uint8Array, hunks: readonly Hunk[]): string[] {
  const [oldEncoding, newEncoding] = [encodingName(before), encodingName(after)];
  const notes: string[] = [];
  if (oldEncoding === LEGACY || newEncoding === LEGACY)
    notes.push("Bytes that are not UTF-8 are shown as \ufffd");
  if (before.length === 0 || after.length === 0) {
    const isOnlyBom = [before, after].some(
      (bytes) => bytes.length <= 3 && bytes.length > 0 && !decodeText(bytes),
    );
    return isOnlyBom ? ["The file holds only a byte order mark (BOM)"] : notes;
  }

  if (oldEncoding !== newEncoding) notes.push(`Encoding changes from ${oldEncoding} to ${newEncoding}`);
  if (hasBom(before) !== hasBom(after))
    notes.push(`Byte order mark (BOM) ${hasBom(after) ? "added" : "removed"}`);

  const [oldEndings, newEndings] = [endingsName(before), endingsName(after)];
  if (oldEndings && newEndings && oldEndings !== newEndings) {
    notes.push(`Line endings change from ${oldEndings} to ${newEndings}`);
  } else if (oldEndings === MIXED && hunks.some(changesAnEnding)) {
    notes.push("Some line endings change between LF and CRLF");
  }

  const unended = hunks.at(-1)?.lines.filter((line) => line.ending === "" && line.kind !== "context") ?? [];
  if (unended.length === 1)
    notes.push(`Final newline ${unended[0]?.kind === "removed" ? "added" : "removed"}`);
  return notes;
}

function octal(mode: number): string {
  return mode.toString(8).padStart(3, "0");
}

function describe(state: FileState): string {
  if (state.kind === "symlink") return `a symlink (to ${printable(state.target)})`;
  if (state.kind !== "file") return "a folder";
  if (isExecutable(state.mode)) return "an executable file";
  return state.size === 0 ? "an empty file" : "a file";
}

function encodingName(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes) ?? "utf-8";
  return encoding === "utf-8" && !isUtf8(bytes) ? LEGACY : encoding.toUpperCase();
}

function hasBom(bytes: Uint8Array): boolean {
  return bomOf(bytes, encodingOf(bytes) ?? "utf-8") !== "";
}

const MIXED = "mixed LF and CRLF";

function endingsName(bytes: Uint8Array): string | undefined {
  const buffer = asBuffer(bytes);
  if (encodingOf(bytes) === "utf-8" && !buffer.includes(0x0d))
    return buffer.includes(0x0a) ? "LF" : undefined;
  const text = decodeText(bytes) ?? "";
  const hasLf = /(?<!\r)\n/.test(text);
  if (text.includes("\r\n")) return hasLf ? MIXED : "CRLF";
  if (hasLf) return "LF";
  return text.includes("\r") ? "CR" : undefined;
}

function changesAnEnding({ lines }: Hunk): boolean {
  const removed = new Set(
    lines.filter((line) => line.kind === "removed").map((line) => line.text + line.ending),
  );
  return lines.some(
    ({ kind, text, ending }) =>
      kind === "added" && ending !== "" && removed.has(text + (ending === "\n" ? "\r\n" : "\n")),
  );
}
