import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { gitPatch } from "../diff/git-patch";
import type { Workspace } from "../engine/workspace";
import { AnteroomError } from "../model/errors";
import { LIMITS } from "../model/limits";
import type { Review } from "../model/review";
import { count, printable } from "../model/text";
import { reviewJson } from "./json";
import type { Output } from "./output";

const WAY_OUT = "Send it to a file or a pipe, without --json.";

/** A file or a pipe gets the very bytes, as a stream. JSON and a terminal get text. */
export async function printPatch(output: Output, workspace: Workspace, review: Review): Promise<void> {
  const patch = patchOf(workspace, review);
  output.endProgress();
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

/** An ignored file is no part of a plain commit, so its changed lines are comments, which git passes over. */
function* patchOf(
  { store: { blobs }, contents }: Workspace,
  { changes, ignored }: Review,
): Generator<Uint8Array> {
  for (const { path, notes, hunks } of ignored.map((change) => contents.diffOf(change))) {
    const changed = hunks.flatMap(({ lines }) => lines).filter(({ kind }) => kind !== "context");
    const lines = changed.map(({ kind, text }) => `${kind === "added" ? "+" : "-"}${text}`);
    const comments = [`${path} is ignored, and lands only with: commit --only`, ...notes, ...lines];
    yield Buffer.from(comments.map((line) => `# ${printable(line)}\n`).join(""));
  }
  yield* gitPatch(changes, blobs.read, blobs.stream);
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
