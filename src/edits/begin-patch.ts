import { fromByteString } from "../diff/bytes";
import { nameFromBytes } from "../model/name-bytes";
import type { FilePatch, PatchHunk, PatchLine } from "./file-patch";
import { HUNK_LINE_RULE, isHunkLine, type PatchReader } from "./patch-reader";

export const BEGIN_PATCH = "*** Begin Patch";
const END_PATCH = "*** End Patch";
const END_OF_FILE = "*** End of File";
const ENVIRONMENT = "*** Environment ID: ";
const FILE_HEADER = /^[ \t]*\*\*\* (Add|Delete|Update) File: (.+)$/;
const MOVE_HEADER = /^\*\*\* Move to: (.+)$/;

/** Reads the format of Codex's `apply_patch`. What surrounds a patch, such as a fence or a heredoc, is skipped. */
export function parseBeginPatch(reader: PatchReader): FilePatch[] {
  const patches: FilePatch[] = [];
  while (!reader.isDone) {
    if (FILE_HEADER.test(reader.peek())) throw reader.refusal(`this file comes after "${END_PATCH}".`);
    if (reader.nextMarker().trim() !== BEGIN_PATCH) continue;
    if (reader.peek().trimStart().startsWith(ENVIRONMENT)) reader.next();
    while (reader.peek().trim() !== END_PATCH) {
      if (reader.isDone) throw reader.refusal(`the patch has no "${END_PATCH}" line, so it may be cut off.`);
      if (reader.peek().trim() === "") reader.next();
      else patches.push({ ...readFile(reader), startsStep: true });
    }
  }
  return patches;
}

function readFile(reader: PatchReader): FilePatch {
  const [, verb, name] = FILE_HEADER.exec(reader.peek()) ?? [];
  if (name === undefined) {
    throw reader.unexpected(
      `expected "*** Add File: ", "*** Update File: ", "*** Delete File: " or "${END_PATCH}"`,
    );
  }
  reader.next();
  const path = pathOf(name);
  if (verb === "Delete") return { from: path, to: undefined, hunks: [], isBlindDelete: true };
  if (verb === "Add") return { from: undefined, to: path, hunks: [readAddedLines(reader)] };

  const destination = MOVE_HEADER.exec(reader.peek())?.[1];
  if (destination !== undefined) reader.next();
  const hunks: PatchHunk[] = [];
  while (!endsFile(reader)) {
    if (reader.peek() === "") reader.next();
    else hunks.push(readHunk(reader));
  }
  if (hunks.length === 0 && destination === undefined)
    throw reader.refusal("this update has no hunks.", reader.at - 1);
  return { from: path, to: destination === undefined ? path : pathOf(destination), hunks };
}

/** Not `trim`, which would take the byte A0 off the end of a letter such as "à". */
function pathOf(name: string): string {
  return nameFromBytes(fromByteString(name)).trim();
}

/** An indented marker is a line of context, unless it is the one that closes the patch. */
function endsFile(reader: PatchReader): boolean {
  const line = reader.peek();
  return reader.isDone || line.startsWith("*** ") || (line.trim() === END_PATCH && !reader.has(1));
}

function readAddedLines(reader: PatchReader): PatchHunk {
  const patchLine = reader.at + 1;
  const lines: PatchLine[] = [];
  while (reader.peek().startsWith("+")) lines.push(reader.nextHunkLine());
  while (!reader.isDone && reader.peek() === "") reader.next();
  if (!reader.isDone && !reader.peek().trim().startsWith("*** ")) {
    throw reader.refusal(
      'each line of a new file starts with "+", an empty one too.',
      patchLine - 1 + lines.length,
    );
  }
  return { patchLine, lines };
}

function readHunk(reader: PatchReader): PatchHunk {
  const patchLine = reader.at + 1;
  const headings: string[] = [];
  while (/^@@( |$)/.test(reader.peek())) {
    const heading = reader.next().slice(3);
    if (heading.trim() !== "") headings.push(heading);
  }
  const lines: PatchLine[] = [];
  while (!endsFile(reader) && isHunkLine(reader.peek())) lines.push(reader.nextHunkLine());
  if (lines.length === 0) throw reader.unexpected(HUNK_LINE_RULE);
  const atEnd = reader.peek().trim() === END_OF_FILE;
  if (atEnd) reader.next();
  return { patchLine, lines, headings, atEnd };
}
