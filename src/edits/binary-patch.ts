import { inflateSync } from "node:zlib";
import { decodeBinaryLine } from "../diff/git-format";
import { messageOf } from "../model/errors";
import { LIMITS } from "../model/limits";
import { count } from "../model/text";
import type { BinaryPatch } from "./file-patch";
import type { PatchReader } from "./patch-reader";
import { refusal } from "./refusal";

/** A few lines can unpack to gigabytes, so the patch's limit holds for what it unpacks to as well. */
const OVER_LIMIT = `the binary patch unpacks to more than the limit of ${count(LIMITS.patchBytes, "byte")}.`;

/** Reads from a "GIT binary patch" line to the end of its first block. The second block only undoes the first. */
export function readBinaryPatch(reader: PatchReader): BinaryPatch {
  reader.next();
  const headerAt = reader.at;
  const [, kind, size] = /^(literal|delta) (\d+)$/.exec(reader.peek()) ?? [];
  if (kind !== "literal" && kind !== "delta")
    throw reader.unexpected('expected "literal" or "delta" and a size');
  if (Number(size) > LIMITS.patchBytes) throw reader.refusal(OVER_LIMIT);

  const packed: Uint8Array[] = [];
  for (reader.next(); reader.peek() !== ""; reader.next()) {
    const bytes = decodeBinaryLine(reader.peek());
    if (!bytes) throw reader.refusal("this line of a binary patch is damaged.");
    packed.push(bytes);
  }
  try {
    return { kind, data: inflateSync(Buffer.concat(packed), { maxOutputLength: Math.max(1, Number(size)) }) };
  } catch (error) {
    throw reader.refusal(`the binary patch is damaged or cut off (${messageOf(error)}).`, headerAt);
  }
}

/** The caller checks the result against its blob id, which catches any damage to the instructions. */
export function applyBinaryPatch(path: string, old: Uint8Array, { kind, data }: BinaryPatch): Uint8Array {
  if (kind === "literal") return data;
  let at = 0;
  const nextByte = (): number => data[at++] ?? 0;
  const nextSize = (): number => {
    let size = 0;
    for (let unit = 1, byte = 0x80; byte & 0x80; unit *= 0x80) {
      byte = nextByte();
      size += (byte & 0x7f) * unit;
    }
    return size;
  };
  /** A little-endian number, of which only the bytes flagged in `present` are stored. */
  const nextSparse = (present: number): number =>
    [0, 1, 2, 3].reduce((sum, place) => sum + (present & (1 << place) ? nextByte() * 256 ** place : 0), 0);

  nextSize();
  const size = nextSize();
  if (!(size <= old.length + LIMITS.patchBytes)) throw refusal(path, OVER_LIMIT);
  const result = new Uint8Array(size);
  for (let filled = 0; at < data.length; ) {
    const instruction = nextByte();
    const copiesOld = instruction >= 0x80;
    const start = copiesOld ? nextSparse(instruction & 0xf) : at;
    const length = copiesOld ? nextSparse((instruction >> 4) & 0x7) || 0x10000 : instruction;
    if (filled + length > size) throw refusal(path, "the binary patch is damaged.");
    result.set((copiesOld ? old : data).subarray(start, start + length), filled);
    filled += length;
    if (!copiesOld) at += length;
  }
  return result;
}
