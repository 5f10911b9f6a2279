import type { DiffLine, FileDiff, FileSummary, Hunk } from "../../model/file-diff";
import type { Finding } from "../../model/finding";
import { imageTypeOf } from "../../model/panel-messages";
import type { ReviewFile } from "../files";
import type { Loaded } from "./content";
import { contextLines, gapBefore, linesOf, type Row, rowsOf } from "./rows";

/** Estimates, in pixels. Each block is measured once it shows. */
const HEIGHTS = { header: 33, line: 19, hunk: 25, remark: 26, images: 240 };
const ROWS_PER_BLOCK = 40;
/** Up to here a hunk is coloured in one piece, so that a long comment or string keeps its colour. */
const MOST_LINES_COLOURED_TOGETHER = 400;

type BodyPart =
  | { type: "unread" }
  /** The fold before a hunk, with that hunk's checkbox. The fold at the end of the file has no hunk. */
  | { type: "hunk"; index: number; hunk: Hunk | undefined; hidden: number | undefined }
  | { type: "rows"; rows: Row[]; passage: readonly DiffLine[]; hunkIndex: number | undefined };

type Part =
  | BodyPart
  | { type: "header"; folded: boolean }
  | { type: "remarks"; findings: Finding[] }
  | { type: "images" };

/** `name` is unique in its file, and stays the same while other parts come and go. */
type Sized<Some> = Some & { name: string; height: number };

/** The unit that the list mounts and measures: at most a screenful of one file. */
export type Block = Sized<Part> & { file: ReviewFile };

export function hasLines(change: FileSummary): boolean {
  return change.content === "text" && change.hunkCount > 0;
}

function isImage(change: FileSummary): boolean {
  return change.content === "binary" && imageTypeOf(change.path) !== undefined;
}

/** In the view since the last look, old line numbers are not those that findings use. */
export function isAt(finding: Finding, line: DiffLine, showsBase: boolean): boolean {
  if (finding.line === undefined) return false;
  return finding.side === "before"
    ? showsBase && line.oldLine === finding.line
    : line.newLine === finding.line;
}

export function holds(part: Part, finding: Finding, showsBase: boolean): boolean {
  if (part.type === "remarks") return part.findings.includes(finding);
  return part.type === "rows" && part.rows.flatMap(linesOf).some((line) => isAt(finding, line, showsBase));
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

function bodyOf(
  { hunks, kind }: FileDiff,
  { lines, revealed }: Loaded,
  sideBySide: boolean,
): Sized<BodyPart>[] {
  // A new or deleted file has one side and one hunk, which its own checkbox stands for.
  if (kind === "create" || kind === "delete") {
    return hunks.flatMap((hunk, index) => rowParts(`hunk${index}`, hunk.lines, false, index));
  }
  return [...hunks, undefined].flatMap((hunk, index): Sized<BodyPart>[] => {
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
      ...rowParts(`hunk${index}`, hunk?.lines ?? [], sideBySide, index),
    ];
  });
}

const bodies = {
  inline: new WeakMap<Loaded, Sized<BodyPart>[]>(),
  sideBySide: new WeakMap<Loaded, Sized<BodyPart>[]>(),
};

function cachedBodyOf(change: FileSummary, loaded: Loaded, sideBySide: boolean): Sized<BodyPart>[] {
  if (!hasLines(change)) return [];
  if (!loaded.diff) {
    const lines = change.added + change.removed + (change.kind === "modify" ? 7 * change.hunkCount : 0);
    return [{ type: "unread", name: "unread", height: loaded.failure ? 0 : lines * HEIGHTS.line }];
  }
  const cache = sideBySide ? bodies.sideBySide : bodies.inline;
  const body = cache.get(loaded) ?? bodyOf(loaded.diff, loaded, sideBySide);
  cache.set(loaded, body);
  return body;
}

const shownLines = new WeakMap<readonly BodyPart[], Record<"before" | "after", Set<number | undefined>>>();

/** Whether the finding's line is in the body, without a walk through the body for each finding. */
function isShown({ line, side }: Finding, body: readonly BodyPart[], showsBase: boolean): boolean {
  let shown = shownLines.get(body);
  if (!shown) {
    const lines = body.flatMap((part) => (part.type === "rows" ? part.rows.flatMap(linesOf) : []));
    shown = {
      before: new Set(lines.map(({ oldLine }) => oldLine)),
      after: new Set(lines.map(({ newLine }) => newLine)),
    };
    shownLines.set(body, shown);
  }
  return line !== undefined && (showsBase || !side) && shown[side ?? "after"].has(line);
}

interface Layout {
  folded: boolean;
  sideBySide: boolean;
  showsBase: boolean;
}

export function blocksOf(
  file: ReviewFile,
  loaded: Loaded,
  { folded, sideBySide, showsBase }: Layout,
): Block[] {
  const blocks: Block[] = [{ type: "header", name: "header", height: HEIGHTS.header, folded, file }];
  if (folded) return blocks;
  const { change, conflict } = file;
  const body = cachedBodyOf(change, loaded, sideBySide);
  const isAwaited = hasLines(change) && !loaded.diff && !loaded.failure;
  const findings = file.findings.filter((finding) =>
    isAwaited ? finding.line === undefined : !isShown(finding, body, showsBase),
  );
  const remarks =
    findings.length + change.notes.length + Number(!hasLines(change) || Boolean(conflict ?? loaded.failure));
  if (remarks > 0)
    blocks.push({ type: "remarks", name: "remarks", height: remarks * HEIGHTS.remark, findings, file });
  if (isImage(change)) blocks.push({ type: "images", name: "images", height: HEIGHTS.images, file });
  for (const part of body) blocks.push({ ...part, file });
  return blocks;
}
