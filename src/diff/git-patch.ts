import { deflateSync } from "node:zlib";
import type { Change } from "../model/change";
import { type FileState, isExecutable, type ReadBlob } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { nameToBytes } from "../model/name-bytes";
import { asBuffer, type ByteString, fromByteString } from "./bytes";
import { BYTES_PER_BINARY_LINE, encodeBinaryLine, GIT_MODES, gitBlobId, quotePath } from "./git-format";
import { findHunks, headerOf, mapLines } from "./hunks";
import { stateNotes } from "./notes";
import { linesOf } from "./text";

const NO_BLOB = "0".repeat(40);
const SIGNS = { context: " ", added: "+", removed: "-" } as const;
const BINARY_CHUNK_BYTES = BYTES_PER_BINARY_LINE * 1024;

/** A file or symlink as git sees it. */
type Entry = { path: string; mode: string; state: Extract<FileState, { kind: "file" | "symlink" }> };

/**
 * A patch for `git apply`, in pieces. Git knows no empty folders, and no permission but the run bit:
 * a change that is nothing more is named in a comment at the top.
 */
export function* gitPatch(changes: readonly Change[], read: ReadBlob): Iterable<Uint8Array> {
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
    for (const piece of filePatch(before, after, read)) yield fromByteString(piece);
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
  read: ReadBlob,
): Generator<ByteString> {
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

  const [oldBytes, newBytes] = [bytesOf(before, read), bytesOf(after, read)];
  const mode = before?.mode === after?.mode ? ` ${after?.mode}` : "";
  yield `index ${before ? gitBlobId(oldBytes) : NO_BLOB}..${after ? gitBlobId(newBytes) : NO_BLOB}${mode}\n`;
  if ([oldBytes, newBytes].some((bytes) => bytes.length > LIMITS.diffBytes || asBuffer(bytes).includes(0))) {
    yield "GIT binary patch\n";
    yield* literal(newBytes);
    yield* literal(oldBytes);
  } else if (oldBytes.length > 0 || newBytes.length > 0) {
    yield `--- ${before ? oldName : "/dev/null"}\n+++ ${after ? newName : "/dev/null"}\n`;
    yield* textHunks(linesOf(oldBytes, "utf-8"), linesOf(newBytes, "utf-8"));
  }
}

function contentKey({ state }: Entry): string {
  return state.kind === "file" ? state.blob : state.target;
}

function bytesOf(entry: Entry | undefined, read: ReadBlob): Uint8Array {
  if (!entry) return new Uint8Array();
  return entry.state.kind === "file" ? read(entry.state.blob) : nameToBytes(entry.state.target);
}

function* textHunks(oldLines: ByteString[], newLines: ByteString[]): Generator<ByteString> {
  for (const hunk of findHunks(oldLines, newLines)) {
    const header = headerOf(hunk);
    const lines = mapLines(hunk, (kind, oldAt, newAt) => {
      const line = SIGNS[kind] + (kind === "added" ? newLines[newAt] : oldLines[oldAt]);
      return line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`;
    });
    yield `@@ -${header.oldStart},${header.oldLines} +${header.newStart},${header.newLines} @@\n${lines.join("")}`;
  }
}

function* literal(bytes: Uint8Array): Generator<ByteString> {
  yield `literal ${bytes.length}\n`;
  const packed = deflateSync(bytes);
  for (let start = 0; start < packed.length; start += BINARY_CHUNK_BYTES) {
    const chunk = packed.subarray(start, start + BINARY_CHUNK_BYTES);
    let lines = "";
    for (let at = 0; at < chunk.length; at += BYTES_PER_BINARY_LINE) {
      lines += `${encodeBinaryLine(chunk.subarray(at, at + BYTES_PER_BINARY_LINE))}\n`;
    }
    yield lines;
  }
  yield "\n";
}
