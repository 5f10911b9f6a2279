import * as fs from "node:fs";
import { hasErrno } from "../model/errors";
import { isWindows } from "./native";

/** The smallest hole that most file systems can make. */
const EMPTY_BLOCK = Buffer.alloc(4096);

export function hasHoles({ blocks, size }: fs.Stats): boolean {
  return !isWindows && blocks * 512 + EMPTY_BLOCK.length <= size;
}

/** Blocks of zeros are left as holes. */
export function writeAndClose(file: number, chunks: Iterable<Uint8Array>, mode: number): void {
  try {
    let [size, written] = [0, 0];
    for (const chunk of chunks) {
      for (const [start, end] of runsOfData(chunk)) {
        for (let at = start; at < end; ) at += fs.writeSync(file, chunk, at, end - at, size + at);
        written = size + end;
      }
      size += chunk.length;
    }
    if (written < size) fs.ftruncateSync(file, size);
    if (!isWindows) setMode(file, mode);
  } finally {
    fs.closeSync(file);
  }
}

/** What lies between the blocks of zeros. */
function* runsOfData(chunk: Uint8Array): Generator<[start: number, end: number]> {
  let start = 0;
  for (let at = 0; at < chunk.length; at += EMPTY_BLOCK.length) {
    if (chunk[at] !== 0 || !EMPTY_BLOCK.equals(chunk.subarray(at, at + EMPTY_BLOCK.length))) continue;
    if (start < at) yield [start, at];
    start = at + EMPTY_BLOCK.length;
  }
  if (start < chunk.length) yield [start, chunk.length];
}

function setMode(file: number, mode: number): void {
  try {
    fs.fchmodSync(file, mode);
  } catch (error) {
    // FAT and many network shares have no modes to set.
    if (!hasErrno(error, "EPERM", "ENOTSUP")) throw error;
  }
}
