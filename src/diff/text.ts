import { asBuffer, type ByteString, fromByteString, toByteString } from "./bytes";

/** Legacy encodings count as UTF-8 here: their line endings are the same bytes. */
export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

export const BOMS: Record<Encoding, ByteString> = {
  "utf-8": "\xef\xbb\xbf",
  "utf-16le": "\xff\xfe",
  "utf-16be": "\xfe\xff",
};

/** As in git, a NUL this near the start makes a file binary. */
const SNIFFED_BYTES = 8000;

/** Undefined for a binary file. UTF-16 is known by its BOM alone. */
export function encodingOf(bytes: Uint8Array): Encoding | undefined {
  const start = asBuffer(bytes).subarray(0, SNIFFED_BYTES);
  const mark = start.toString("latin1", 0, 2);
  if (bytes.length % 2 === 0 && (mark === BOMS["utf-16le"] || mark === BOMS["utf-16be"])) {
    if (start.toString("utf16le").includes("\0")) return undefined;
    return mark === BOMS["utf-16le"] ? "utf-16le" : "utf-16be";
  }
  return start.includes(0) ? undefined : "utf-8";
}

/** The file's byte order mark, or the empty string. */
export function bomOf(bytes: Uint8Array, encoding: Encoding): ByteString {
  return toByteString(bytes.subarray(0, 3)).startsWith(BOMS[encoding]) ? BOMS[encoding] : "";
}

/** For reading only: the BOM is dropped, and invalid bytes become U+FFFD. Undefined for a binary file. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const encoding = encodingOf(bytes);
  return encoding && new TextDecoder(encoding).decode(bytes);
}

export function encode(text: string, encoding: Encoding): ByteString {
  const bytes = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  return toByteString(encoding === "utf-16be" ? bytes.swap16() : bytes);
}

/** The inverse of `encode`, for part of a file. */
export function decode(part: ByteString, encoding: Encoding): string {
  const bytes = asBuffer(fromByteString(part));
  return (encoding === "utf-16be" ? bytes.swap16() : bytes).toString(
    encoding === "utf-8" ? "utf8" : "utf16le",
  );
}

/** Each line keeps its ending, so joining them gives the input back. */
export function splitLines(content: string, newline = "\n"): string[] {
  const lines: string[] = [];
  let start = 0;
  for (let at = content.indexOf(newline); at !== -1; at = content.indexOf(newline, at + 1)) {
    // In UTF-16, the same two bytes can straddle two characters.
    if (at % newline.length !== 0) continue;
    lines.push(content.slice(start, at + newline.length));
    start = at + newline.length;
  }
  if (start < content.length) lines.push(content.slice(start));
  return lines;
}

export function linesOf(bytes: Uint8Array, encoding: Encoding): ByteString[] {
  return splitLines(toByteString(bytes), encode("\n", encoding));
}

export type Ending = "\n" | "\r\n" | "";

export function endingOf(line: string): Ending {
  if (!line.endsWith("\n")) return "";
  return line.endsWith("\r\n") ? "\r\n" : "\n";
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}
