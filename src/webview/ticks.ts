import type { Marks } from "../model/marks";
import { count } from "../model/text";
import type { Tick } from "./controls";
import { type ReviewFile, worstOf } from "./files";

/** By path. */
export type Unticked = ReadonlyMap<string, Marks["unticked"][number]>;

export function canTick(file: ReviewFile): boolean {
  return worstOf(file) !== "deny";
}

export function tickOf(unticked: Unticked, file: ReviewFile): Tick {
  const entry = unticked.get(file.change.path);
  if (!canTick(file)) return false;
  return entry ? entry.hunks !== undefined && "mixed" : true;
}

export function tickOfAll(unticked: Unticked, files: readonly ReviewFile[]): Tick {
  const ticks = new Set(files.filter(canTick).map((file) => tickOf(unticked, file)));
  return ticks.size > 1 ? "mixed" : ([...ticks][0] ?? false);
}

export function isHunkTicked(unticked: Unticked, file: ReviewFile, hunk: number): boolean {
  const tick = tickOf(unticked, file);
  return tick === "mixed" ? !unticked.get(file.change.path)?.hunks?.includes(hunk) : tick;
}

export function withFiles(unticked: Unticked, files: readonly ReviewFile[], ticked: boolean): Unticked {
  const next = new Map(unticked);
  for (const { change } of files) {
    if (ticked) next.delete(change.path);
    else next.set(change.path, { path: change.path });
  }
  return next;
}

export function withHunk(unticked: Unticked, file: ReviewFile, hunk: number, ticked: boolean): Unticked {
  const { path, hunkCount } = file.change;
  const hunks = [...Array(hunkCount).keys()].filter((index) =>
    index === hunk ? !ticked : !isHunkTicked(unticked, file, index),
  );
  if (hunks.length === 0 || hunks.length === hunkCount)
    return withFiles(unticked, [file], hunks.length === 0);
  return new Map(unticked).set(path, { path, hunks });
}

/** The files of which anything would be committed. */
export function tickedAmong(unticked: Unticked, files: readonly ReviewFile[]): ReviewFile[] {
  return files.filter((file) => tickOf(unticked, file) !== false);
}

/** "4 files", "2 of 4 files", "4 files, 1 in part". */
export function describeTicked(unticked: Unticked, ticked: readonly ReviewFile[], total: number): string {
  const some = ticked.length === total ? "" : `${ticked.length.toLocaleString("en-US")} of `;
  const inPart = ticked.filter(({ change }) => unticked.has(change.path)).length;
  if (ticked.length === 1 && inPart === 1) return "part of 1 file";
  return `${some}${count(total, "file")}${inPart === 0 ? "" : `, ${inPart} in part`}`;
}
