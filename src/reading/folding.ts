import type { DiffLine, FileDiff } from "../model/file-diff";
import type { Fold } from "../model/reading";

/** Old lines and the new ones that stand in their place. */
export interface Edit {
  removed: DiffLine[];
  added: DiffLine[];
}

/** A file as each kind of fold sees it. */
export interface Foldable {
  diff: FileDiff;
  /** Its runs of changed lines. */
  edits: Edit[];
  /** The changed lines that may still be folded: nothing is said about them, and no other fold has them. */
  free: Set<DiffLine>;
  textOf(side: "before" | "after"): string;
}

/** A fold, with its lines in each file. */
export interface Found extends Omit<Fold, "paths"> {
  lines: Map<Foldable, DiffLine[]>;
}

export function editsOf({ hunks }: FileDiff): Edit[] {
  const edits: Edit[] = [];
  let edit: Edit | undefined;
  for (const line of hunks.flatMap(({ lines }) => lines)) {
    if (line.kind === "context") edit = undefined;
    else {
      if (!edit) {
        edit = { removed: [], added: [] };
        edits.push(edit);
      }
      edit[line.kind].push(line);
    }
  }
  return edits;
}

export function linesOf({ removed, added }: Edit): DiffLine[] {
  return [...removed, ...added];
}

export function isFree({ free }: Foldable, edit: Edit): boolean {
  return linesOf(edit).every((line) => free.has(line));
}
