import { isUtf8 } from "node:buffer";
import { type ByteString, fromByteString, toByteString } from "../diff/bytes";
import { diffLines } from "../diff/line-diff";
import {
  BOMS,
  bomOf,
  decode,
  type Encoding,
  encode,
  encodingOf,
  endingOf,
  splitLines,
  withoutEnding,
} from "../diff/text";
import { LIMITS } from "../model/limits";
import { count } from "../model/text";
import { refusal } from "./refusal";

export const BOM = BOMS["utf-8"];

/** A file opened for editing. Saving an unchanged `body` gives the very bytes that were opened. */
export type TextFile = {
  path: string;
  encoding: Encoding;
  hasBom: boolean;
  /** What follows the BOM: UTF-16 is turned into UTF-8, and any other bytes are as they were. */
  body: ByteString;
  /** In some encoding that nothing in the file names, of which only the ASCII part is known. */
  isLegacy: boolean;
};

export function openText(path: string, bytes: Uint8Array): TextFile {
  if (bytes.length > LIMITS.patchBytes) {
    throw refusal(path, `this is over the limit of ${count(LIMITS.patchBytes, "byte")} for text.`);
  }
  const encoding = encodingOf(bytes) ?? "utf-8";
  const bom = bomOf(bytes, encoding);
  const body = toByteString(bytes.subarray(bom.length));
  const file = { path, encoding, hasBom: bom !== "" };
  if (encoding === "utf-8") return { ...file, body, isLegacy: !isUtf8(bytes) };
  return { ...file, body: utf8Of(path, decode(body, encoding)), isLegacy: false };
}

export function saveText({ encoding, hasBom, body: oldBody }: TextFile, body: ByteString): Uint8Array {
  const repeatsBom = body.startsWith(BOM) && !oldBody.startsWith(BOM);
  const whole = hasBom && !repeatsBom ? BOM + body : body;
  return fromByteString(encoding === "utf-8" ? whole : encode(decode(whole, "utf-8"), encoding));
}

export function utf8Of(path: string, text: string): ByteString {
  if (!text.isWellFormed())
    throw refusal(path, "the text has half of a surrogate pair, which is not valid Unicode.");
  return encode(text, "utf-8");
}

export function withoutBom(text: ByteString): ByteString {
  return text.startsWith(BOM) ? text.slice(BOM.length) : text;
}

export function isAsciiText(text: ByteString): boolean {
  return !/[\x80-\xff]/.test(text);
}

/** Refuses to leave one file in two encodings. */
export function requireSameEncoding(file: TextFile, added: ByteString): void {
  if (isAsciiText(added)) return;
  const addsUtf8 = isUtf8(fromByteString(added));
  if (file.isLegacy && addsUtf8) {
    throw refusal(
      file.path,
      "the file's encoding is not UTF-8, and the new text is not ASCII, so it would be garbled. Add only ASCII, or convert the file first.",
    );
  }
  if (!file.isLegacy && !addsUtf8 && (file.hasBom || !isAsciiText(file.body))) {
    throw refusal(
      file.path,
      `the file's encoding is ${file.encoding.toUpperCase()}, and the new text is in another. Save the patch as UTF-8.`,
    );
  }
}

/** The ending of the line that holds `offset`, or failing that of the last line that has one. */
export function newlineAt(body: ByteString, offset: number): string {
  const next = body.indexOf("\n", offset);
  return body[(next === -1 ? body.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/**
 * What to put in the place of `old` so that it reads as `wanted`. An agent reads decoded text and writes
 * LF, so lines that it only repeated keep their bytes, and new lines end in `newline`. Text that spells
 * out CRLF means its endings.
 */
export function respell(file: TextFile, old: ByteString, wanted: ByteString, newline: string): ByteString {
  const oldLines = splitLines(old);
  const newLines = splitLines(wanted);
  const meansEndings = wanted.includes("\r\n");
  const asRead = (line: ByteString): ByteString => {
    const text = file.isLegacy ? encode(decode(line, "utf-8"), "utf-8") : line;
    return meansEndings || endingOf(text) === "" ? text : `${withoutEnding(text)}\n`;
  };

  let result = "";
  let oldAt = 0;
  for (const span of diffLines(oldLines.map(asRead), newLines)) {
    const added = newLines.slice(span.newStart, span.newEnd).join("");
    requireSameEncoding(file, added);
    result +=
      oldLines.slice(oldAt, span.oldStart).join("") +
      (meansEndings ? added : added.replaceAll("\n", newline));
    oldAt = span.oldEnd;
  }
  return result + oldLines.slice(oldAt).join("");
}
