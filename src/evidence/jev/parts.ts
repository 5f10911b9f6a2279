import { sizeOf } from "./protocol";

const MOST_MISSES = 20;

/** The share of a diff that one request carries. */
interface Part {
  paths: string[];
  lines: string[];
  size: number;
}

/** Packs files into at most `most` parts of `room` bytes. A file is split only if no part could hold it. */
export class Parts {
  readonly all: Part[] = [];
  private misses = 0;

  constructor(
    private readonly room: number,
    private readonly most: number,
  ) {}

  /** The bytes left over all parts. */
  get free(): number {
    return this.all.reduce((free, part) => free - part.size, this.room * this.most);
  }

  /** After this, trying each of thousands of files against the last few bytes is not worth the time. */
  get isFull(): boolean {
    return this.misses >= MOST_MISSES;
  }

  /** Adds as much of a file as there is room for, from its start, and says whether that was all of it. */
  add(path: string, heading: readonly string[], hunks: readonly string[][]): boolean {
    const room = this.room - sizeOf(heading);
    const slices = hunks.flatMap((hunk) => runsOf(hunk, room));
    const pieces = hunks.length === 0 ? [[]] : runsOf(slices, room).map((run) => run.flat());
    const isAdded = pieces.every((piece) => this.place(path, [...heading, ...piece]));
    if (!isAdded) this.misses += 1;
    return isAdded;
  }

  private place(path: string, lines: string[]): boolean {
    const size = sizeOf(lines);
    let part = this.all.find((each) => each.size + size <= this.room);
    if (!part) {
      if (this.all.length >= this.most || size > this.room) return false;
      part = { paths: [], lines: [], size: 0 };
      this.all.push(part);
    }
    if (part.paths.at(-1) !== path) part.paths.push(path);
    part.lines.push(...lines);
    part.size += size;
    return true;
  }
}

/** Cuts a list into runs whose JSON takes at most `room` bytes. */
function runsOf<T>(items: readonly T[], room: number): T[][] {
  const runs: T[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const itemSize = sizeOf(item) + 1;
    if (size + itemSize > room) {
      runs.push([]);
      size = 1;
    }
    runs.at(-1)?.push(item);
    size += itemSize;
  }
  return runs;
}
