import { TextDocument } from "vscode-languageserver-textdocument";
import * as z from "zod";
import { decodeText } from "../diff/text";
import { messageOf } from "../model/errors";
import { refusal } from "./refusal";

/** From 0, in UTF-16 units of the text without its BOM, as editors count. */
const positionSchema = z.object({ line: z.int().min(0), character: z.int().min(0) });

export const rangeEditSchema = z.object({
  range: z.object({ start: positionSchema, end: positionSchema }),
  newText: z.string(),
});

/** A file's text with edits that all refer to it as it is now. */
export function withRangeEdits(
  path: string,
  bytes: Uint8Array,
  edits: z.infer<typeof rangeEditSchema>[],
): string {
  const text = decodeText(bytes);
  if (text === undefined) throw refusal(path, "the file is binary, so it can only be replaced whole.");
  // As in an editor, new lines end the way that the document's do.
  const newline = /\r?\n/.exec(text)?.[0] ?? "\n";
  const respelled = edits.map(({ range, newText }) => ({
    range,
    newText: newText.replace(/\r?\n/g, newline),
  }));
  try {
    return TextDocument.applyEdits(TextDocument.create(path, "", 0, text), respelled);
  } catch (error) {
    throw refusal(path, `its text edits cannot all be made (${messageOf(error)}).`);
  }
}
