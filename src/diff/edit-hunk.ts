import { AnteroomError } from "../model/errors";
import { type DiffLine, LINE_SIGNS } from "../model/file-diff";
import { fromByteString, toByteString } from "./bytes";
import { encodingOf, endingOf, linesOf, splitLines, withoutEnding } from "./text";

const HELP = `# To leave out a "+" line, delete it. To keep a "-" line, make its "-" a space.
# You may change and add "+" lines. Lines that start with # are passed over.
`;

/** Some lines of a diff as a person edits them, and the proposed file that comes of that. No other byte changes. */
export class EditableHunk {
  private readonly newLines: string[];
  private readonly own: { kind: DiffLine["kind"]; bytes: string }[];

  constructor(
    before: Uint8Array,
    after: Uint8Array,
    private readonly lines: readonly DiffLine[],
  ) {
    if ([before, after].some((bytes) => encodingOf(bytes) !== "utf-8"))
      throw new AnteroomError("invalid", "A hunk in UTF-16 cannot be edited here.");
    const oldLines = linesOf(before, "utf-8");
    this.newLines = linesOf(after, "utf-8");
    this.own = lines.map(({ kind, oldLine = 0, newLine = 0 }) => ({
      kind,
      bytes: (kind === "added" ? this.newLines[newLine - 1] : oldLines[oldLine - 1]) ?? "",
    }));
  }

  get draft(): Uint8Array {
    return fromByteString(
      this.own.map(({ kind, bytes }) => `${LINE_SIGNS[kind]}${withoutEnding(bytes)}\n`).join("") + HELP,
    );
  }

  fileAfter(edited: Uint8Array): Uint8Array {
    const typed = splitLines(toByteString(edited))
      .map(withoutEnding)
      .filter((line) => !line.startsWith("#"));
    const old = this.own.flatMap(({ kind, bytes }) => (kind === "added" ? [] : bytes));
    const added = this.own.flatMap(({ kind, bytes }) => (kind === "added" ? bytes : []));
    const usual = this.own.map(({ bytes }) => endingOf(bytes)).find(Boolean) ?? "\n";
    const result: string[] = [];
    for (const line of typed) {
      // An editor may trim the space of an empty line.
      const [sign = " ", text] = [line[0], line.slice(1)];
      if (sign === "+") result.push(added.find((bytes) => withoutEnding(bytes) === text) ?? text + usual);
      else if (line === "" && old.length === 0) continue;
      else {
        const bytes = old.shift();
        if (!" -".includes(sign) || bytes === undefined || withoutEnding(bytes).trimEnd() !== text.trimEnd())
          throw misfit();
        if (sign === " ") result.push(bytes);
      }
    }
    if (old.length > 0) throw misfit();

    const numbers = this.lines.flatMap(({ newLine }) => newLine ?? []);
    const [start, end] = [(numbers[0] ?? 1) - 1, numbers.at(-1) ?? 0];
    const all = [...this.newLines.slice(0, start), ...result, ...this.newLines.slice(end)];
    const ended = all.map((line, index) =>
      endingOf(line) || index === all.length - 1 ? line : line + usual,
    );
    return fromByteString(ended.join(""));
  }
}

function misfit(): AnteroomError {
  return new AnteroomError(
    "invalid",
    'The edited hunk does not fit: only its "+" lines may differ in their text.',
  );
}
