import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { ABSENT, type BlobId, DIRECTORY, type FileState } from "../model/file-state";
import { disk } from "./disk";

export interface Content {
  blob: BlobId;
  size: number;
}

export type ReadContent = (path: string, stats: Stats) => Content;

export function hashBytes(bytes: Uint8Array | string): BlobId {
  return createHash("sha256").update(bytes).digest("hex");
}

export function contentOfBytes(bytes: Uint8Array): Content {
  return { blob: hashBytes(bytes), size: bytes.length };
}

/** Hashes chunks as they pass through, so that a copy and its hash come from one read. */
export class Hasher {
  private readonly hash = createHash("sha256");
  private size = 0;

  *through(chunks: Iterable<Uint8Array>): Generator<Uint8Array> {
    for (const chunk of chunks) {
      this.hash.update(chunk);
      this.size += chunk.length;
      yield chunk;
    }
  }

  finish(): Content {
    return { blob: this.hash.digest("hex"), size: this.size };
  }
}

export function hashFile(path: string): Content {
  const hasher = new Hasher();
  for (const _chunk of hasher.through(disk.chunks(path)));
  return hasher.finish();
}

export function modeOf(stats: Stats): number {
  // Windows reports its read-only flag as the write bits of all three classes.
  return stats.mode & (process.platform === "win32" ? 0o644 : 0o777);
}

export function isSpecial(stats: Stats): boolean {
  return !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
}

/** What is at an absolute path, from its bytes. A socket, pipe or device counts as absent. */
export function readState(
  path: string,
  stats = disk.stat(path),
  readContent: ReadContent = hashFile,
): FileState {
  if (stats?.isDirectory()) return DIRECTORY;
  if (stats?.isSymbolicLink()) return { kind: "symlink", target: disk.readLink(path) };
  return stats?.isFile() ? { kind: "file", ...readContent(path, stats), mode: modeOf(stats) } : ABSENT;
}
