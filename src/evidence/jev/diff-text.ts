import type { DiffLine, FileDiff, Hunk } from "../../model/file-diff";
import { hunkHeading, LINE_SIGNS } from "../../model/file-diff";
import type { FileState } from "../../model/file-state";
import { printable } from "../../model/text";
import { redactSecrets } from "../rules/secrets";
import type { Privacy } from "./privacy";

/** Longer lines are wrapped, so that any line fits in a request. */
const WRAPPED_LINE = /.{1,500}/gsu;

/** A hunk can begin in the middle of a private key, past the header that the scanner goes by. */
const KEY_BODY =
  /^\W{0,80}(?=[\w+/]*[a-z])(?=[\w+/]*[A-Z])(?=[\w+/]*\d)[A-Za-z\d+/=]{64,76}(?:\\[rn]){0,2}\W{0,8}$/;
const KEY_END = /-----END [A-Z ]*PRIVATE KEY/;

/** A file's hunks as lines to read, each hunk under its `@@` line. */
interface DiffText {
  hunks: string[][];
  redacted: boolean;
  /** Some lines were left out for lack of room. */
  cut: boolean;
}

/** Names a change. No line of content can pass for one, since those start with a sign. */
export function headingOf(diff: FileDiff): string {
  const paths = diff.from === undefined ? diff.path : `${diff.from} to ${diff.path}`;
  return printable(`=== ${diff.kind} ${paths}`);
}

/** What the lines do not show. */
export function detailsOf({ before, after, notes }: FileDiff): string[] {
  const isPlain = [before, after].every(({ kind }) => kind === "file" || kind === "absent");
  const kinds = isPlain ? [] : [`Was ${describe(before)}, becomes ${describe(after)}`];
  return [...kinds, ...notes].map((detail) => printable(`(${detail})`));
}

/** Takes whole lines until it has `most` characters, so that a huge file costs no more than can be sent. */
export async function diffText(diff: FileDiff, privacy: Privacy, most: number): Promise<DiffText> {
  const hunks = leading(diff.hunks, most);
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const safe = new Map<DiffLine, string>();
  // Each side is read as its file has it: signs and the other side's lines would break a secret's shape.
  for (const other of ["added", "removed"]) {
    const side = lines.filter(({ kind }) => kind !== other);
    if (side.length === 0) continue;
    const { text } = await redactSecrets(side.map((line) => safe.get(line) ?? line.text).join("\n"));
    const texts = text.split("\n");
    for (const [index, line] of side.entries()) {
      const isKey =
        KEY_BODY.test(line.text) ||
        (KEY_END.test(texts[index + 1] ?? "") && KEY_BODY.test(side[index - 1]?.text ?? ""));
      const scanned = isKey ? undefined : texts[index];
      const redacted = privacy.isPrivateLine(line.text) ? "[WITHHELD]" : (scanned ?? "[REDACTED]");
      if (redacted !== line.text) safe.set(line, redacted);
    }
  }
  return {
    hunks: hunks.map((hunk) => [
      hunkHeading(hunk),
      ...hunk.lines.flatMap((line) =>
        wrap(LINE_SIGNS[line.kind], (safe.get(line) ?? line.text).slice(0, most)),
      ),
    ]),
    redacted: safe.size > 0,
    cut:
      hunks.length < diff.hunkCount ||
      lines.length < diff.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0) ||
      lines.some((line) => (safe.get(line) ?? line.text).length > most),
  };
}

function leading(hunks: readonly Hunk[], most: number): Hunk[] {
  const taken: Hunk[] = [];
  let length = 0;
  for (const hunk of hunks) {
    const end = hunk.lines.findIndex(({ text }) => {
      length += text.length + 1;
      return length > most;
    });
    if (end >= 0) return [...taken, { ...hunk, lines: hunk.lines.slice(0, end + 1) }];
    taken.push(hunk);
  }
  return taken;
}

function wrap(sign: string, text: string): string[] {
  return (text.match(WRAPPED_LINE) ?? [""]).map(
    (piece, index) => sign + (index > 0 ? "…" : "") + printable(piece),
  );
}

function describe(state: FileState): string {
  if (state.kind === "symlink") return `a symbolic link to ${state.target}`;
  return state.kind === "absent" ? "absent" : `a ${state.kind}`;
}
