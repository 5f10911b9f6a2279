import { AnteroomError } from "../model/errors";
import { count } from "../model/text";
import { fromByteString } from "./bytes";
import { findHunks } from "./hunks";
import { encodingOf, linesOf } from "./text";

/** `before` with only these hunks applied. They count from 0, as in `diffChange`. */
export function applyHunks(before: Uint8Array, after: Uint8Array, hunks: readonly number[]): Uint8Array {
  const oldEncoding = encodingOf(before);
  const newEncoding = encodingOf(after);
  if (!oldEncoding || !newEncoding) {
    throw new AnteroomError("invalid", "A binary file has no hunks: take all of it or none.");
  }
  const oldLines = linesOf(before, oldEncoding);
  const newLines = linesOf(after, newEncoding);
  const all = findHunks(oldLines, newLines);

  let result = "";
  let oldAt = 0;
  for (const index of [...new Set(hunks)].sort((a, b) => a - b)) {
    const hunk = all[index];
    if (!hunk) {
      throw new AnteroomError(
        "invalid",
        `There is no hunk ${index}: the file has ${count(all.length, "hunk")}, from 0.`,
      );
    }
    result +=
      oldLines.slice(oldAt, hunk.oldStart).join("") + newLines.slice(hunk.newStart, hunk.newEnd).join("");
    oldAt = hunk.oldEnd;
  }
  return fromByteString(result + oldLines.slice(oldAt).join(""));
}
