import type { FileDiff } from "../../model/file-diff";
import type { ReadBlob } from "../../model/file-state";
import { ChangedFile, type Rows } from "./changed-file";
import { canceller } from "./collections";
import type { Excerpt } from "./excerpt";
import { grammarOf, type Parsed, parseChange, UNPARSED } from "./parsed";

/** Parsing takes a second or two for each mebibyte, so it stops here. Lines are still searched beyond it. */
const MOST_PARSED_BYTES = 4 * 1024 * 1024;

const ANNOTATION = /^\s{0,80}(@\w|#?\[\w)/;

/** A changed line. It has only moved if the other side has one with the same key. */
interface Candidate {
  row: number;
  key: string;
}

interface Candidates {
  before: Candidate[];
  after: Candidate[];
}

/** What is worked out once for a diff, however many revisions it is part of. */
class Reading {
  readonly removesLines: boolean;
  /** How many bytes there are to parse. */
  readonly size: number;
  private file: ChangedFile;
  private parsing: Promise<Parsed> | undefined;
  private parsed: Parsed | undefined;
  private own: { moved: Rows; left: Candidates } | undefined;
  private movedRows = "/";

  constructor(diff: FileDiff, read: ReadBlob) {
    this.file = new ChangedFile(diff, read);
    this.removesLines = this.file.before.hasChanges();
    const isProgram = diff.content === "text" && grammarOf(this.file.oldPath) !== undefined;
    const sizes = [diff.before, diff.after].map((state) => (state.kind === "file" ? state.size : 0));
    this.size = isProgram && !this.file.isMinified ? sizes.reduce((a, b) => a + b) : 0;
  }

  parse(): Promise<Parsed> {
    this.parsing ??= parseChange(this.file);
    return this.parsing;
  }

  /** The changed lines that did not move within the file. */
  get left(): Candidates {
    this.own ??= movesWithin(this.file);
    return this.own.left;
  }

  /** The same object as last time, unless other lines have moved. */
  fileWith(movedAway: Candidates | undefined, read: ReadBlob, parsed: Parsed | undefined): ChangedFile {
    const before = [...(this.own?.moved.before ?? []), ...rowsOf(movedAway?.before)];
    const after = [...(this.own?.moved.after ?? []), ...rowsOf(movedAway?.after)];
    const movedRows = `${before}/${after}`;
    if (movedRows !== this.movedRows || parsed !== this.parsed)
      this.file = new ChangedFile(this.file.diff, read, { before, after }, parsed);
    [this.movedRows, this.parsed] = [movedRows, parsed];
    return this.file;
  }
}

const readings = new WeakMap<FileDiff, Reading>();

/**
 * Reads the diffs. A line that only moved, within a file or to one of the same kind, does not count as changed.
 * A diff that was read before gives the same `ChangedFile` again, so what the rules remember of it still holds.
 */
export async function changedFilesOf(
  diffs: readonly FileDiff[],
  read: ReadBlob,
  mostParsed = MOST_PARSED_BYTES,
): Promise<ChangedFile[]> {
  const all = diffs.map((diff) => {
    const reading = readings.get(diff) ?? new Reading(diff, read);
    readings.set(diff, reading);
    return reading;
  });
  const parsed = await parseWithinLimit(all, mostParsed);
  const moved = all.some(({ removesLines }) => removesLines) ? pairUp(all.map(({ left }) => left)) : [];
  return all.map((reading, index) => reading.fileWith(moved[index], read, parsed.get(reading)));
}

/** Files that lose lines come first, as most of what a tree shows is something lost. */
async function parseWithinLimit(all: readonly Reading[], mostParsed: number): Promise<Map<Reading, Parsed>> {
  const parsed = new Map<Reading, Parsed>();
  let room = mostParsed;
  for (const reading of all.toSorted((a, b) => Number(b.removesLines) - Number(a.removesLines))) {
    if (reading.size === 0) continue;
    const fits = reading.size <= room;
    if (fits) room -= reading.size;
    parsed.set(reading, fits ? await reading.parse() : UNPARSED);
  }
  return parsed;
}

function movesWithin(file: ChangedFile): { moved: Rows; left: Candidates } {
  const all = {
    before: candidatesOf(file.before, `${file.oldRole} ${file.before.language}`),
    after: candidatesOf(file.after, `${file.role} ${file.language}`),
  };
  const [{ before = [], after = [] } = {}] = pairUp([all]);
  const paired = new Set([...before, ...after]);
  const isLeft = (candidate: Candidate): boolean => !paired.has(candidate);
  return {
    moved: { before: rowsOf(before), after: rowsOf(after) },
    left: { before: all.before.filter(isLeft), after: all.after.filter(isLeft) },
  };
}

/** For each file, its candidates that have a partner on the other side of any of the files. */
function pairUp(files: readonly Candidates[]): Candidates[] {
  const keyOf = ({ key }: Candidate): string => key;
  const wasRemoved = canceller(
    files.flatMap(({ before }) => before),
    keyOf,
  );
  const arrived = files.map(({ after }) => after.filter(wasRemoved));
  const hasArrived = canceller(arrived.flat(), keyOf);
  return files.map(({ before }, index) => ({
    before: before.filter(hasArrived),
    after: arrived[index] ?? [],
  }));
}

function candidatesOf({ lines }: Excerpt, kind: string): Candidate[] {
  return lines.flatMap((line, row) => {
    if (!line.changed) return [];
    // An annotation that goes from one function to another has not just moved.
    const target = ANNOTATION.test(line.text)
      ? lines.slice(row + 1, row + 9).find(({ text }) => !ANNOTATION.test(text))
      : undefined;
    const spelling = `${line.text}${target?.text.split("(", 1)[0] ?? ""}`.replace(/[ \t\r]+/g, "");
    return [{ row, key: `${kind} ${line.inert} ${spelling}` }];
  });
}

function rowsOf(candidates: readonly Candidate[] = []): number[] {
  return candidates.map(({ row }) => row);
}
