import { LIMITS } from "../model/limits";
import { count } from "../model/text";
import { BEGIN_PATCH, parseBeginPatch } from "./begin-patch";
import type { FilePatch } from "./file-patch";
import { PatchReader } from "./patch-reader";
import { refusal } from "./refusal";
import { openText, utf8Of, withoutBom } from "./text-file";
import { startsFile } from "./unified-hunk";
import { GIT_HEADER, parseUnifiedPatch } from "./unified-patch";

const THE_PATCH = "The patch";

/** The format is that of the first line that starts a patch. Only git's and diff's headers, or Codex's markers, do. */
export function parsePatch(patch: string | Uint8Array): FilePatch[] {
  if (Buffer.byteLength(patch) > LIMITS.patchBytes) {
    throw refusal(
      THE_PATCH,
      `it is over the limit of ${count(LIMITS.patchBytes, "byte")}. Split it, or use a guarded run.`,
    );
  }
  const text =
    typeof patch === "string" ? withoutBom(utf8Of(THE_PATCH, patch)) : openText(THE_PATCH, patch).body;
  if (text.trim() === "") throw refusal(THE_PATCH, "it is empty.");
  if (/^[^\r\n]*\r[^\n]/.test(text) && !isBinary(text))
    throw refusal(THE_PATCH, "its lines end in CR alone. Save it with LF or CRLF.");
  const reader = new PatchReader(text);

  const preamble: string[] = [];
  const isBeginPatch = (): boolean => reader.peek().trim() === BEGIN_PATCH;
  while (!reader.isDone && !isBeginPatch() && !reader.peek().startsWith(GIT_HEADER) && !startsFile(reader)) {
    preamble.push(reader.next());
  }
  if (preamble.at(-1)?.includes("<<") && preamble.some((line) => /(^|[;&(])[ \t]*(cd|pushd) /.test(line))) {
    throw refusal(
      THE_PATCH,
      'its paths depend on a "cd" before it. Give them from the root of the workspace.',
    );
  }
  const parse = isBeginPatch() ? parseBeginPatch : parseUnifiedPatch;
  reader.at = 0;
  const files = parse(reader);
  if (files.length === 0) throw refusal(THE_PATCH, whyNoFiles(text));
  return files;
}

function isBinary(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that text does not have.
  return /[\0-\x06\x0e-\x19]/.test(text);
}

function whyNoFiles(text: string): string {
  if (isBinary(text)) return "it is binary data, or UTF-16 without a BOM. A patch is text: save it as UTF-8.";
  if (text.includes("\x1b[")) return "it has terminal colour codes. Make it with --no-color.";
  return `it changes no file. Expected, at the start of a line: "diff --git", "--- " and "+++ " with a name, or "${BEGIN_PATCH}" with a file after it.`;
}
