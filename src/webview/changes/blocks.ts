import type { DiffLine, Hunk } from "../../model/file-diff";
import type { ShownChange, ShownDiff } from "../../model/panel-messages";
import { imageTypeOf } from "../../model/paths";
import { type FileReading, foldOf, isHunkFolded } from "../../model/reading";
import type { Remark, ReviewFile } from "../files";
import type { Loaded } from "./content";
import { contextLines, gapBefore, linesOf, type Row, rowsOf } from "./rows";
import { cutAtFolds } from "./stretches";

/** Estimates, in pixels. Each block is measured once it shows. */
const HEIGHTS = { header: 33, line: 19, hunk: 25, remark: 26, images: 240 };
const ROWS_PER_BLOCK = 40;
/** Up to here a hunk is coloured in one piece, so that a long comment or string keeps its colour. */
const MOST_LINES_COLOURED_TOGETHER = 400;

type BodyPart =
  | { type: "unread" }
  /** The fold before a hunk, with that hunk's checkbox. The fold at the end of the file has no hunk. */
  | { type: "hunk"; index: number; hunk: Hunk | undefined; hidden: number | undefined }
  /** Mechanical lines, which may be those of several hunks, and the indexes of their folds. */
  | { type: "folded"; lines: number; folds: number[] }
  | { type: "rows"; rows: Row[]; passage: readonly DiffLine[]; hunkIndex: number | undefined };

type Part =
  | BodyPart
  | { type: "header"; folded: boolean }
  | { type: "remarks"; remarks: Remark[] }
  | { type: "images" };

/** `name` is unique in its file, and stays the same while other parts come and go. */
type Sized<Some> = Some & { name: string; height: number };

/** The unit that the list mounts and measures: at most a screenful of one file. Its size is kept by `key`. */
export type Block = Sized<Part> & { file: ReviewFile; key: string };

export function hasLines(change: ShownChange): boolean {
  return change.content === "text" && change.hunkCount > 0;
}

function isImage(change: ShownChange): boolean {
  return change.content === "binary" && imageTypeOf(change.path) !== undefined;
}

function lastLineOf(remark: Remark): number | undefined {
  return ("endLine" in remark && remark.endLine) || remark.line;
}

/** A remark stands under its last line. Its old numbers are those of the base, which not every diff starts from. */
export function isAt(remark: Remark, line: DiffLine, file: ReviewFile): boolean {
  const last = lastLineOf(remark);
  if (last === undefined) return false;
  return remark.side === "before" ? file.shows !== "since" && line.oldLine === last : line.newLine === last;
}

export function holds(part: Part, remark: Remark, file: ReviewFile): boolean {
  if (part.type === "remarks") return part.remarks.includes(remark);
  return part.type === "rows" && part.rows.flatMap(linesOf).some((line) => isAt(remark, line, file));
}

function rowParts(
  name: string,
  lines: DiffLine[],
  sideBySide: boolean,
  hunkIndex?: number,
): Sized<BodyPart>[] {
  const all = rowsOf(lines, sideBySide);
  return Array.from({ length: Math.ceil(all.length / ROWS_PER_BLOCK) }, (_, index) => {
    const rows = all.slice(index * ROWS_PER_BLOCK, (index + 1) * ROWS_PER_BLOCK);
    const passage = lines.length <= MOST_LINES_COLOURED_TOGETHER ? lines : rows.flatMap(linesOf);
    return {
      type: "rows",
      name: `${name}.${index}`,
      height: rows.length * HEIGHTS.line,
      rows,
      passage,
      hunkIndex,
    };
  });
}

function hunkParts(hunk: Hunk, index: number, { sideBySide, reading }: Layout): Sized<BodyPart>[] {
  return cutAtFolds(hunk, reading).flatMap(({ isFolded, lines }, place): Sized<BodyPart>[] => {
    const name = place === 0 ? `hunk${index}` : `hunk${index}-${place}`;
    if (!isFolded) return rowParts(name, lines, sideBySide, index);
    const folds = lines.flatMap((line) => (reading && foldOf(reading, line)) ?? []);
    return [{ type: "folded", name, height: HEIGHTS.hunk, lines: folds.length, folds: [...new Set(folds)] }];
  });
}

/** Folded lines that follow each other share a row. */
function joinFolded(parts: readonly Sized<BodyPart>[]): Sized<BodyPart>[] {
  const joined: Sized<BodyPart>[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (last?.type === "folded" && part.type === "folded") {
      last.lines += part.lines;
      last.folds = [...new Set([...last.folds, ...part.folds])];
    } else joined.push(part);
  }
  return joined;
}

function diffParts(
  { hunks, kind }: ShownDiff,
  { lines, revealed }: Loaded,
  layout: Layout,
): Sized<BodyPart>[] {
  const { sideBySide, reading } = layout;
  // A new or deleted file has one side and one hunk, which its own checkbox stands for.
  if (kind === "create" || kind === "delete") {
    return hunks.flatMap((hunk, index) => hunkParts(hunk, index, { ...layout, sideBySide: false }));
  }
  return [...hunks, undefined].flatMap((hunk, index): Sized<BodyPart>[] => {
    const nearest = hunk ?? hunks.at(-1);
    if (reading && nearest && isHunkFolded(reading, nearest))
      return hunk ? hunkParts(hunk, index, layout) : [];
    const gap = gapBefore(hunks, index, lines?.length);
    const size = gap.size ?? 0;
    const wanted = revealed?.[index] ?? 0;
    const below = hunk ? Math.min(wanted, size) : 0;
    const above = index > 0 ? Math.min(wanted, size - below) : 0;
    const hidden = gap.size === undefined ? undefined : size - above - below;
    const fold = { type: "hunk", name: `fold${index}`, height: HEIGHTS.hunk, index, hunk, hidden } as const;
    return [
      ...rowParts(`above${index}`, contextLines(gap, lines ?? [], 0, above), sideBySide),
      ...(hunk || hidden !== 0 ? [fold] : []),
      ...rowParts(`below${index}`, contextLines(gap, lines ?? [], size - below, size), sideBySide),
      ...(hunk ? hunkParts(hunk, index, layout) : []),
    ];
  });
}

function bodyOf(change: ShownChange, loaded: Loaded, layout: Layout): Sized<BodyPart>[] {
  if (!hasLines(change)) return [];
  if (loaded.diff) return joinFolded(diffParts(loaded.diff, loaded, layout));
  const lines = change.added + change.removed + (change.kind === "modify" ? 7 * change.hunkCount : 0);
  return [{ type: "unread", name: "unread", height: loaded.failure ? 0 : lines * HEIGHTS.line }];
}

/** The remarks that have no line in the body to stand under. */
function homeless(file: ReviewFile, body: readonly BodyPart[]): Remark[] {
  if (file.remarks.length === 0) return [];
  // Until the lines are read, they are taken to be coming.
  const isAwaited = body.some(({ type }) => type === "unread");
  const lines = body.flatMap((part) => (part.type === "rows" ? part.rows.flatMap(linesOf) : []));
  const before = new Map(lines.map((line) => [line.oldLine, line]));
  const after = new Map(lines.map((line) => [line.newLine, line]));
  return file.remarks.filter((remark) => {
    const line = (remark.side ? before : after).get(lastLineOf(remark));
    return remark.line === undefined || !(isAwaited || (line && isAt(remark, line, file)));
  });
}

interface Layout {
  folded: boolean;
  sideBySide: boolean;
  /** Without one, every line shows. */
  reading: FileReading | undefined;
}

function partsOf(file: ReviewFile, loaded: Loaded, layout: Layout): Sized<Part>[] {
  const { folded } = layout;
  const parts: Sized<Part>[] = [{ type: "header", name: "header", height: HEIGHTS.header, folded }];
  if (folded) return parts;
  const { change, conflict } = file;
  const body = bodyOf(change, loaded, layout);
  const remarks = homeless(file, loaded.failure && !loaded.diff ? [] : body);
  const rows =
    remarks.length + change.notes.length + Number(!hasLines(change) || Boolean(conflict ?? loaded.failure));
  if (rows > 0) parts.push({ type: "remarks", name: "remarks", height: rows * HEIGHTS.remark, remarks });
  if (isImage(change)) parts.push({ type: "images", name: "images", height: HEIGHTS.images });
  return parts.concat(body);
}

const lastMade = new WeakMap<ReviewFile, { loaded: Loaded; layout: Layout; blocks: Block[] }>();

/** The list is laid out again whenever a file is read, and only that file's blocks need to be made anew. */
export function blocksOf(file: ReviewFile, loaded: Loaded, layout: Layout): Block[] {
  const last = lastMade.get(file);
  if (last?.loaded === loaded && isSameLayout(last.layout, layout)) return last.blocks;
  const blocks = partsOf(file, loaded, layout).map((part) =>
    Object.assign(part, { file, key: `${part.name} ${part.height} ${file.change.path}` }),
  );
  lastMade.set(file, { loaded, layout, blocks });
  return blocks;
}

function isSameLayout(a: Layout, b: Layout): boolean {
  return a.folded === b.folded && a.sideBySide === b.sideBySide && a.reading === b.reading;
}
