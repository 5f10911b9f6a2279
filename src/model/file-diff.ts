import * as z from "zod";
import { changeSchema } from "./change";

const diffLineSchema = z.object({
  kind: z.enum(["context", "added", "removed"]),
  /** Decoded for reading, without its ending. Bytes are never rebuilt from it. */
  text: z.string(),
  ending: z.enum(["\n", "\r\n", ""]),
  /** From 1. An added line has no old number, and a removed line no new one. */
  oldLine: z.int().optional(),
  newLine: z.int().optional(),
});
export type DiffLine = z.infer<typeof diffLineSchema>;

/** Starts and counts are those of a unified diff's `@@` line. */
const hunkSchema = z.object({
  oldStart: z.int(),
  oldLines: z.int(),
  newStart: z.int(),
  newLines: z.int(),
  lines: z.array(diffLineSchema),
});
export type Hunk = z.infer<typeof hunkSchema>;

export const LINE_SIGNS = { context: " ", added: "+", removed: "-" } as const;

export function hunkHeading({ oldStart, oldLines, newStart, newLines }: Omit<Hunk, "lines">): string {
  return `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`;
}

/** A change without its lines: small enough to list thousands. */
export const fileSummarySchema = changeSchema.extend({
  /** `none` has no content to compare: a folder, a symlink, a change of mode or name alone. */
  content: z.enum(["text", "binary", "too-large", "none"]),
  added: z.int(),
  removed: z.int(),
  hunkCount: z.int(),
  /** What lines do not show, in words: "Line endings change from LF to CRLF". */
  notes: z.array(z.string()),
});
export type FileSummary = z.infer<typeof fileSummarySchema>;

export const fileDiffSchema = fileSummarySchema.extend({ hunks: z.array(hunkSchema) });
export type FileDiff = z.infer<typeof fileDiffSchema>;
