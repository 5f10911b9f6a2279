import type { Change } from "../model/change";
import { hunkHeading, LINE_SIGNS } from "../model/file-diff";
import { type BlobId, type FileState, isExecutable, type ReadBlob } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { nameToBytes } from "../model/name-bytes";
import { asBuffer, type ByteString, fromByteString } from "./bytes";
import { deflated } from "./git-deflate";
import { encodeBinaryLines, GIT_MODES, gitBlobId, quotePath } from "./git-format";
import { findHunks, headerOf, mapLines } from "./hunks";
import { stateNotes } from "./notes";
import { linesOf } from "./text";

const NO_BLOB = "0".repeat(40);

/** A file or symlink as git sees it. */
type Entry = { path: string; mode: string; state: Extract<FileState, { kind: "file" | "symlink" }> };

/** One side of a change. Only what is small enough to compare is read `whole`. */
type Content = { size: number; whole?: Uint8Array; chunks(): Iterable<Uint8Array> };

/**
 * A patch for `git apply`, in pieces. Git knows no empty folders, and no permission but the run bit:
 * a change that is nothing more is named in a comment at the top.
 */
export function* gitPatch(
  changes: readonly Change[],
  read: ReadBlob,
  stream = (blob: BlobId): Iterable<Uint8Array> => [read(blob)],
): Iterable<Uint8Array> {
  const contentOf = (entry: Entry | undefined): Content => {
    const state = entry?.state;
    if (state?.kind === "file" && state.size > LIMITS.diffBytes)
      return { size: state.size, chunks: () => stream(state.blob) };
    const whole = state?.kind === "file" ? read(state.blob) : nameToBytes(state?.target ?? "");
    return { size: whole.length, whole, chunks: () => [whole] };
  };
  const pairs: [Entry | undefined, Entry | undefined][] = [];
  for (const change of changes) {
    const before = entryOf(change.from ?? change.path, change.before);
    const after = entryOf(change.path, change.after);
    if (before?.mode === after?.mode && (!before || change.kind === "mode")) {
      const note = stateNotes(change.before, change.after).join(". ");
      yield fromByteString(`# A git patch cannot carry this change to ${quotePath(change.path)}: ${note}\n`);
    } else if (before && after && before.state.kind !== after.state.kind) {
      pairs.push([before, undefined], [undefined, after]);
    } else {
      pairs.push([before, after]);
    }
  }
  for (const [before, after] of pairs) {
    for (const piece of filePatch(before, after, contentOf))
      yield typeof piece === "string" ? fromByteString(piece) : piece;
  }
}

function entryOf(path: string, state: FileState): Entry | undefined {
  if (state.kind === "symlink") return { path, state, mode: GIT_MODES.symlink };
  if (state.kind !== "file") return undefined;
  return { path, state, mode: isExecutable(state.mode) ? GIT_MODES.executable : GIT_MODES.file };
}

function* filePatch(
  before: Entry | undefined,
  after: Entry | undefined,
  contentOf: (entry: Entry | undefined) => Content,
): Generator<ByteString | Uint8Array> {
  const oldName = quotePath(`a/${(before ?? after)?.path}`);
  const newName = quotePath(`b/${(after ?? before)?.path}`);
  yield `diff --git ${oldName} ${newName}\n`;
  if (before && after) {
    if (before.mode !== after.mode) yield `old mode ${before.mode}\nnew mode ${after.mode}\n`;
    if (before.path !== after.path)
      yield `rename from ${quotePath(before.path)}\nrename to ${quotePath(after.path)}\n`;
    if (contentKey(before) === contentKey(after)) return;
  } else {
    yield before ? `deleted file mode ${before.mode}\n` : `new file mode ${after?.mode}\n`;
  }

  const [old, next] = [contentOf(before), contentOf(after)];
  const idOf = ({ size, chunks }: Content): string => gitBlobId(size, chunks());
  const mode = before?.mode === after?.mode ? ` ${after?.mode}` : "";
  yield `index ${before ? idOf(old) : NO_BLOB}..${after ? idOf(next) : NO_BLOB}${mode}\n`;
  if (!isText(old.whole) || !isText(next.whole)) {
    yield "GIT binary patch\n";
    yield* literal(next);
    yield* literal(old);
  } else if (old.size > 0 || next.size > 0) {
    yield `--- ${before ? oldName : "/dev/null"}\n+++ ${after ? newName : "/dev/null"}\n`;
    yield* textHunks(linesOf(old.whole, "utf-8"), linesOf(next.whole, "utf-8"));
  }
}

function contentKey({ state }: Entry): string {
  return state.kind === "file" ? state.blob : state.target;
}

function isText(bytes: Uint8Array | undefined): bytes is Uint8Array {
  return bytes !== undefined && !asBuffer(bytes).includes(0);
}

function* textHunks(oldLines: ByteString[], newLines: ByteString[]): Generator<ByteString> {
  for (const hunk of findHunks(oldLines, newLines)) {
    const lines = mapLines(hunk, (kind, oldAt, newAt) => {
      const line = LINE_SIGNS[kind] + (kind === "added" ? newLines[newAt] : oldLines[oldAt]);
      return line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`;
    });
    yield `${hunkHeading(headerOf(hunk))}\n${lines.join("")}`;
  }
}

function* literal({ size, chunks }: Content): Generator<ByteString | Uint8Array> {
  yield `literal ${size}\n`;
  for (const packed of deflated(chunks())) yield encodeBinaryLines(packed);
  yield "\n";
}
