import { stripVTControlCharacters } from "node:util";
import type { Colors } from "./output";

export function section(title: string, lines: readonly string[], { bold }: Colors): string[] {
  return lines.length === 0 ? [] : ["", bold(title), ...lines.map((line) => `  ${line}`)];
}

export function inColumns(rows: readonly string[][]): string[] {
  const widthOf = (cell: string): number => stripVTControlCharacters(cell).length;
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  return rows.map((row) =>
    row
      .flatMap((cell, column) => (widths[column] ? cell + " ".repeat(widths[column] - widthOf(cell)) : []))
      .join("  ")
      .trimEnd(),
  );
}

/** The count of the rest takes a line, so it never stands for just one. */
export function atMost(most: number, lines: readonly string[]): string[] {
  const more = lines.length - most;
  return more > 1 ? [...lines.slice(0, most), `and ${more} more`] : [...lines];
}
