import { AnteroomError } from "../model/errors";
import { count } from "../model/text";
import { fromByteString } from "./bytes";
import { findHunks } from "./hunks";
import { encodingOf, linesOf } from "./text";

/**
 * `before` with only these hunks applied, and of their runs of changed lines only these. Both count from 0
 * through the file, as in `diffChange`. Leaving either out takes them all.
 */
export function applyHunks(
  before: Uint8Array,
  after: Uint8Array,
  hunks?: readonly number[],
  runs?: ReadonlySet<number>,
): Uint8Array {
  const oldEncoding = encodingOf(before);
  const newEncoding = encodingOf(after);
  if (!oldEncoding || !newEncoding) {
    throw new AnteroomError("invalid", "A binary file has no hunks: take all of it or none.");
  }
  const oldLines = linesOf(before, oldEncoding);
  const newLines = linesOf(after, newEncoding);
  const all = findHunks(oldLines, newLines);
  const unknown = hunks?.find((index) => !all[index]);
  if (unknown !== undefined)
    throw new AnteroomError(
      "invalid",
      `There is no hunk ${unknown}: the file has ${count(all.length, "hunk")}, from 0.`,
    );

  const chosen = hunks && new Set(hunks);
  const spans = all
    .flatMap(({ spans }, hunk) => spans.map((span) => ({ ...span, hunk })))
    .filter(({ hunk }, run) => (chosen?.has(hunk) ?? true) && (runs?.has(run) ?? true));
  let result = "";
  let oldAt = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of spans) {
    result += oldLines.slice(oldAt, oldStart).join("") + newLines.slice(newStart, newEnd).join("");
    oldAt = oldEnd;
  }
  return fromByteString(result + oldLines.slice(oldAt).join(""));
}
