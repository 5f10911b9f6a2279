import type { ByteString } from "../diff/bytes";
import { decode, endingOf, splitLines, withoutEnding } from "../diff/text";
import type { AnteroomError } from "../model/errors";
import type { PatchLine } from "./file-patch";
import { quote, refusal } from "./refusal";

/** A place in a patch's lines. */
export class PatchReader {
  /** The current line, from 0. */
  at = 0;
  /** Whether the patch was saved with CRLF, which then says nothing of the files' endings. */
  savedWithCrlf = false;
  private readonly lines: ByteString[];

  constructor(text: ByteString) {
    this.lines = splitLines(text);
  }

  get isDone(): boolean {
    return this.at >= this.lines.length;
  }

  /** The last line, if no newline ends it. */
  get unendedLine(): ByteString | undefined {
    const last = this.lines.at(-1);
    return last?.endsWith("\n") ? undefined : last;
  }

  /** A line without its ending. Past the end, it is empty. */
  peek(ahead = 0): ByteString {
    return withoutEnding(this.lines[this.at + ahead] ?? "");
  }

  has(ahead: number): boolean {
    return this.at + ahead < this.lines.length;
  }

  next(): ByteString {
    const line = this.peek();
    this.at++;
    return line;
  }

  /** Takes a line of the format's own, whose ending shows how the patch was saved. */
  nextMarker(): ByteString {
    if (this.has(1)) this.savedWithCrlf = endingOf(this.lines[this.at] ?? "") === "\r\n";
    return this.next();
  }

  /** Takes a line of a hunk. An empty one is context that has lost its space. */
  nextHunkLine(): PatchLine {
    const whole = this.lines[this.at++] ?? "";
    const line = `${this.savedWithCrlf || endingOf(whole) === "" ? withoutEnding(whole) : whole.slice(0, -1)}\n`;
    const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
    return { sign, text: withoutEnding(line).slice(1), ending: endingOf(line) };
  }

  refusal(cause: string, at = this.at): AnteroomError {
    return refusal(`Line ${Math.min(at + 1, this.lines.length)} of the patch`, cause);
  }

  unexpected(expectation: string): AnteroomError {
    return this.refusal(`${expectation}, but this is ${quote(decode(this.peek(), "utf-8"))}.`);
  }
}

export const HUNK_LINE_RULE = 'each line of a hunk starts with a space, "+" or "-"';

export function isHunkLine(line: ByteString): boolean {
  return /^([ +-]|$)/.test(line);
}
