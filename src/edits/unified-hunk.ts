import type { PatchHunk, PatchLine } from "./file-patch";
import { HUNK_LINE_RULE, isHunkLine, type PatchReader } from "./patch-reader";

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** What can follow a hunk whose counts are no guide: more of the patch, or the end of its wrapping. */
const BOUNDARY = /^(@@|diff |--- |Index: |```|~~~|EOF$)/;

type Counts = { old: number; new: number };

/**
 * Reads one hunk of a unified diff. Agents often miscount lines, so wrong counts are forgiven where the
 * hunk's end is plain without them.
 */
export function readUnifiedHunk(reader: PatchReader): PatchHunk {
  const headerAt = reader.at;
  const [, start, oldCount = "1", newCount = "1"] = HUNK_HEADER.exec(reader.nextMarker()) ?? [];
  const stated = start === undefined ? undefined : { old: Number(oldCount), new: Number(newCount) };
  const counted = stated && lengthByCounts(reader, stated);

  const lines: PatchLine[] = [];
  for (let left = counted ?? lengthByShape(reader); left > 0; left--) {
    const last = lines.at(-1);
    if (!reader.peek().startsWith("\\")) {
      lines.push(reader.nextHunkLine());
    } else if (last && /^\\ /.test(reader.peek())) {
      markUnended(last);
      reader.next();
    } else {
      throw reader.unexpected(HUNK_LINE_RULE);
    }
  }
  if (lines.length === 0) throw reader.unexpected(HUNK_LINE_RULE);

  const found = {
    old: lines.filter(({ sign }) => sign !== "+").length,
    new: lines.filter(({ sign }) => sign !== "-").length,
  };
  if (counted === undefined) requirePlainEnd(reader, headerAt, stated, found);
  const hunk = { patchLine: headerAt + 1, lines };
  // A hunk with no old lines names the line before it.
  return start === undefined ? hunk : { ...hunk, offset: Math.max(0, Number(start) - Math.sign(found.old)) };
}

/** The newline before a "\ No newline" marker is the patch's own. A CR before it is the file's. */
function markUnended(line: PatchLine): void {
  if (line.ending === "\r\n") line.text += "\r";
  line.ending = "";
}

/** How many lines the hunk takes, if its counts are right. */
function lengthByCounts(reader: PatchReader, stated: Counts): number | undefined {
  const left = { ...stated };
  let length = 0;
  for (; left.old > 0 || left.new > 0 || reader.peek(length).startsWith("\\"); length++) {
    const line = reader.peek(length);
    if (line.startsWith("\\")) continue;
    if (!reader.has(length) || !isHunkLine(line)) return undefined;
    if (!line.startsWith("+")) left.old--;
    if (!line.startsWith("-")) left.new--;
  }
  const following = skipBlanks(reader, length);
  const isOver = !continuesHunk(reader, following) || isSignature(reader, following);
  return left.old === 0 && left.new === 0 && isOver ? length : undefined;
}

/** A mail's signature is followed by its text, where a removed line would be followed by more of the patch. */
function isSignature(reader: PatchReader, ahead: number): boolean {
  const text = reader.peek(ahead + 1);
  return /^-- ?$/.test(reader.peek(ahead)) && !isHunkLine(text) && !BOUNDARY.test(text);
}

function lengthByShape(reader: PatchReader): number {
  let length = 0;
  while (continuesHunk(reader, length)) length++;
  while (length > 0 && reader.peek(length - 1) === "") length--;
  return length;
}

function continuesHunk(reader: PatchReader, ahead: number): boolean {
  const line = reader.peek(ahead);
  return reader.has(ahead) && (isHunkLine(line) || line.startsWith("\\")) && !startsFile(reader, ahead);
}

export function startsFile(reader: PatchReader, ahead = 0): boolean {
  return reader.peek(ahead).startsWith("--- ") && reader.peek(ahead + 1).startsWith("+++ ");
}

export function skipBlanks(reader: PatchReader, from: number): number {
  let ahead = from;
  while (reader.has(ahead) && reader.peek(ahead).trim() === "") ahead++;
  return ahead;
}

function requirePlainEnd(
  reader: PatchReader,
  headerAt: number,
  stated: Counts | undefined,
  found: Counts,
): void {
  reader.at += skipBlanks(reader, 0);
  if (!reader.isDone && !BOUNDARY.test(reader.peek())) throw reader.unexpected(HUNK_LINE_RULE);
  if (reader.isDone && stated && (found.old < stated.old || found.new < stated.new)) {
    throw reader.refusal(
      `the hunk's counts are ${stated.old} old and ${stated.new} new lines, but it has ${found.old} and ${found.new}. Either the patch is cut off, or the counts are wrong.`,
      headerAt,
    );
  }
}
