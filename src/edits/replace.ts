import type { ByteString } from "../diff/bytes";
import { count, listSome } from "../model/text";
import { explainMismatch } from "./mismatch";
import { refusal } from "./refusal";
import { BOM, newlineAt, requireSameEncoding, respell, type TextFile, utf8Of, withoutBom } from "./text-file";

export type Replacement = { oldText: string; newText: string; all?: boolean | undefined };
type Match = { start: number; end: number };

/** The file's body with `oldText` replaced. Only line endings and a BOM may be spelled otherwise than in the file. */
export function replaceText(file: TextFile, { oldText, newText, all = false }: Replacement): ByteString {
  const { path, body } = file;
  let [search, wanted] = [utf8Of(path, oldText), utf8Of(path, newText)];
  if (file.hasBom && search.startsWith(BOM)) [search, wanted] = [withoutBom(search), withoutBom(wanted)];
  if (search === wanted) throw refusal(path, "the old and the new text are the same.");
  if (search === "") {
    if (body !== "")
      throw refusal(
        path,
        "the text to replace is empty, and the file is not. Quote the text beside the change.",
      );
    return wanted;
  }

  // Text that spells out CRLF as the file has it means its endings. Otherwise the file's own are kept.
  const isLiteral = search.includes("\r") && body.includes(search);
  if (!isLiteral && search.includes("\r\n")) [search, wanted] = [withLf(search), withLf(wanted)];
  const matches = isLiteral ? findAll(body, search, all) : findAcrossEndings(body, search, all);
  if (matches.length === 0) {
    const lines = search.replace(/\n$/, "").split("\n");
    throw refusal(path, `the text to replace was not found. ${explainMismatch(file, lines, true)}`);
  }
  if (matches.length > 1 && !all) {
    const places = matches.map(({ start }, index) => (index < 5 ? String(lineAt(body, start)) : ""));
    throw refusal(
      path,
      `the text to replace occurs ${count(matches.length, "time")}, at lines ${listSome(places, 5)}. Quote more of what surrounds it, or replace all.`,
    );
  }

  if (isLiteral) requireSameEncoding(file, wanted);
  let result = "";
  let copied = 0;
  for (const { start, end } of matches) {
    requireCharacterStart(file, start);
    const newline = wanted.includes("\n") ? newlineAt(body, start) : "\n";
    result +=
      body.slice(copied, start) +
      (isLiteral ? wanted : respell(file, body.slice(start, end), wanted, newline));
    copied = end;
  }
  return result + body.slice(copied);
}

function withLf(text: ByteString): ByteString {
  return text.replaceAll("\r\n", "\n");
}

/** Overlapping matches count too, unless all are to be replaced: `aa` in `aaa` is ambiguous. */
function findAll(body: ByteString, search: ByteString, apart: boolean): Match[] {
  const matches: Match[] = [];
  for (
    let start = body.indexOf(search);
    start !== -1;
    start = body.indexOf(search, start + (apart || matches.length > 1 ? search.length : 1))
  ) {
    matches.push({ start, end: start + search.length });
  }
  return matches;
}

/** Finds text spelled with LF, however each of the file's lines ends. */
function findAcrossEndings(body: ByteString, search: ByteString, apart: boolean): Match[] {
  const crlfs = findAll(body, "\r\n", true);
  const offsetsIn = (): ((offset: number) => number) => {
    let dropped = 0;
    return (offset: number): number => {
      while ((crlfs[dropped]?.start ?? Number.POSITIVE_INFINITY) < offset + dropped) dropped++;
      return offset + dropped;
    };
  };
  const [startOf, endOf] = [offsetsIn(), offsetsIn()];
  return findAll(withLf(body), search, apart).map(({ start, end }) => ({
    start: startOf(start),
    end: endOf(end),
  }));
}

/** In Shift-JIS, GBK and Big5, the second byte of a character can look like an ASCII letter or a backslash. */
function requireCharacterStart({ path, body, isLegacy }: TextFile, start: number): void {
  if (isLegacy && body.charCodeAt(start - 1) > 0x80 && body.charCodeAt(start) >= 0x40) {
    throw refusal(
      path,
      `the file's encoding is not UTF-8, and the match at line ${lineAt(body, start)} may begin inside a character. Begin the text elsewhere.`,
    );
  }
}

function lineAt(body: ByteString, offset: number): number {
  return body.slice(0, offset).split("\n").length;
}
