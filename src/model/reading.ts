import * as z from "zod";
import type { DiffLine, Hunk } from "./file-diff";

/** Mechanical changes, which one row can say in full. */
const foldSchema = z.object({
  kind: z.enum(["replacement", "formatting", "move", "generated", "lock"]),
  /** "`getUser` to `fetchUser`, 41 places in 17 files". It quotes the agent's text. */
  title: z.string(),
  /** For a lock file, a line for each package. */
  details: z.array(z.string()),
  /** The files that have lines in it. */
  paths: z.array(z.string()),
});
export type Fold = z.infer<typeof foldSchema>;

/** Consecutive changed lines in one fold, which goes by its index. Both ends are included. */
const runSchema = z.object({ first: z.int(), last: z.int(), fold: z.int() });
export type FoldedRun = z.infer<typeof runSchema>;

const fileReadingSchema = z.object({
  path: z.string(),
  /** The folds say all that there is to say of it, so it needs no row of its own. */
  isFolded: z.boolean(),
  /** In order, by the numbers of the old file and of the new one. */
  removed: z.array(runSchema),
  added: z.array(runSchema),
});
export type FileReading = z.infer<typeof fileReadingSchema>;

/** How to read a change: every file, the most needed first, and what need not be read line by line. */
export const readingSchema = z.object({ files: z.array(fileReadingSchema), folds: z.array(foldSchema) });
export type Reading = z.infer<typeof readingSchema>;

/** The index of the fold that a line is in. Context is in none. */
export function foldOf(file: FileReading, { kind, oldLine, newLine }: DiffLine): number | undefined {
  if (kind === "context") return undefined;
  const [runs, line] = [file[kind], oldLine ?? newLine ?? 0];
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((runs[middle]?.last ?? line) < line) low = middle + 1;
    else high = middle;
  }
  const run = runs[low];
  return run && run.first <= line ? run.fold : undefined;
}

/** Whether the line is a change that has to be read. */
export function isUnfolded(file: FileReading, line: DiffLine): boolean {
  return line.kind !== "context" && foldOf(file, line) === undefined;
}

export function isHunkFolded(file: FileReading, { lines }: Hunk): boolean {
  return !lines.some((line) => isUnfolded(file, line));
}
