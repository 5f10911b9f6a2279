import { createHash } from "node:crypto";
import { nameFromBytes, nameToBytes } from "../model/name-bytes";
import { type ByteString, fromByteString, toByteString } from "./bytes";

export const GIT_MODES = { file: "100644", executable: "100755", symlink: "120000" } as const;

/** The id that git gives to a file with these bytes. */
export function gitBlobId(bytes: Uint8Array, algorithm: "sha1" | "sha256" = "sha1"): string {
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** Whether this id, which may be shortened, is that of these bytes in either kind of repository. */
export function isBlobId(id: string | undefined, bytes: Uint8Array): boolean {
  return id !== undefined && (gitBlobId(bytes).startsWith(id) || gitBlobId(bytes, "sha256").startsWith(id));
}

const ESCAPED = '\x07\b\t\n\v\f\r"\\';
const ESCAPE_LETTERS = 'abtnvfr"\\';

/** A path in git's C-style quotes, if it holds anything but plain visible ASCII. */
export function quotePath(path: string): string {
  if (!/[^!-~]|["\\]/.test(path)) return path;
  const escaped = toByteString(nameToBytes(path)).replace(
    /[^ -~]|["\\]/g,
    (byte) => `\\${ESCAPE_LETTERS[ESCAPED.indexOf(byte)] ?? byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return `"${escaped}"`;
}

export function unquotePath(spelled: ByteString): string {
  const bytes = /^".*"$/s.test(spelled)
    ? spelled
        .slice(1, -1)
        .replace(/\\([0-3][0-7]{2}|.)/gs, (_, code: string) =>
          code.length === 3
            ? String.fromCharCode(Number.parseInt(code, 8))
            : (ESCAPED[ESCAPE_LETTERS.indexOf(code)] ?? code),
        )
    : spelled;
  return nameFromBytes(fromByteString(bytes));
}

const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/** A line of a binary patch starts with its length in bytes: `A` for 1, up to `z` for 52. */
const LENGTHS = BASE85.slice(10, 62);
export const BYTES_PER_BINARY_LINE = LENGTHS.length;

export function encodeBinaryLine(bytes: Uint8Array): string {
  let line = LENGTHS.charAt(bytes.length - 1);
  for (let at = 0; at < bytes.length; at += 4) {
    let word = 0;
    for (let offset = 0; offset < 4; offset++) word = word * 256 + (bytes[at + offset] ?? 0);
    for (let unit = 85 ** 4; unit >= 1; unit /= 85) line += BASE85.charAt(Math.floor(word / unit) % 85);
  }
  return line;
}

/** Undefined if the line is damaged. */
export function decodeBinaryLine(line: string): Uint8Array | undefined {
  const length = LENGTHS.indexOf(line.charAt(0)) + 1;
  const words = Math.ceil(length / 4);
  if (length === 0 || line.length !== 1 + words * 5) return undefined;
  const bytes = Buffer.allocUnsafe(words * 4);
  for (let index = 0; index < words; index++) {
    let word = 0;
    for (let offset = 1; offset <= 5; offset++) {
      const digit = BASE85.indexOf(line.charAt(index * 5 + offset));
      if (digit === -1) return undefined;
      word = word * 85 + digit;
    }
    if (word > 0xffffffff) return undefined;
    bytes.writeUInt32BE(word, index * 4);
  }
  return bytes.subarray(0, length);
}
