import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { gitPatch } from "../diff/git-patch";
import { AnteroomError } from "../model/errors";
import { LIMITS } from "../model/limits";
import type { Review } from "../model/review";
import { count, printable } from "../model/text";
import type { Blobs } from "../store/blobs";
import { reviewJson } from "./json";
import type { Output } from "./output";

const WAY_OUT = "Send it to a file or a pipe, without --json.";

/** A file or a pipe gets the very bytes, as a stream. JSON and a terminal get text. */
export async function printPatch(output: Output, blobs: Blobs, review: Review): Promise<void> {
  const patch = gitPatch(review.changes, blobs.read, blobs.stream);
  if (!output.isJson && !process.stdout.isTTY) {
    // A failure to write is the output's to report.
    let outputError: unknown;
    process.stdout.once("error", (error) => {
      outputError = error;
    });
    await pipeline(Readable.from(patch, { objectMode: false }), process.stdout, { end: false }).catch(
      (error: unknown) => {
        if (error !== outputError) throw error;
      },
    );
    return;
  }
  const bytes = gathered(patch);
  if (output.isJson && !isUtf8(bytes))
    throw new AnteroomError("invalid", `The patch is not UTF-8, so JSON cannot hold it. ${WAY_OUT}`);
  const text = bytes.toString();
  output.result({ ...reviewJson(review), patch: text }, () => text.trimEnd().split("\n").map(printable));
}

function gathered(patch: Iterable<Uint8Array>): Buffer {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for (const piece of patch) {
    pieces.push(piece);
    size += piece.length;
    if (size > LIMITS.diffBytes) {
      const limit = count(LIMITS.diffBytes, "byte");
      throw new AnteroomError("invalid", `The patch is over the limit of ${limit} for text. ${WAY_OUT}`);
    }
  }
  return Buffer.concat(pieces);
}
