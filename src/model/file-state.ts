import * as z from "zod";

/** The SHA-256 of some bytes, in hex. */
export type BlobId = string;
export const blobIdSchema = z.string().regex(/^[0-9a-f]{64}$/);

export const fileStateSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("absent") }),
  z.object({ kind: z.literal("directory") }),
  z.object({ kind: z.literal("symlink"), target: z.string() }),
  z.object({
    kind: z.literal("file"),
    blob: blobIdSchema,
    size: z.int().min(0),
    mode: z.int().min(0).max(0o777),
  }),
]);
export type FileState = z.infer<typeof fileStateSchema>;
export type RegularFile = Extract<FileState, { kind: "file" }>;

export const ABSENT: FileState = { kind: "absent" };
export const DIRECTORY: FileState = { kind: "directory" };
export const DEFAULT_FILE_MODE = 0o644;

/** Gives the bytes of a blob. */
export type ReadBlob = (blob: BlobId) => Uint8Array;

/** The group's write bit only reflects the umask of whoever last wrote the file, so it is no change. */
export function significantMode(mode: number): number {
  return mode & ~0o020;
}

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}

/** Equal for equal states, on any machine. */
export function stateKey(state: FileState): string {
  if (state.kind === "file") return `file ${significantMode(state.mode).toString(8)} ${state.blob}`;
  return state.kind === "symlink" ? `symlink ${state.target}` : state.kind;
}

export function sameState(a: FileState, b: FileState): boolean {
  if (a.kind !== "file" || b.kind !== "file") return stateKey(a) === stateKey(b);
  return a.blob === b.blob && significantMode(a.mode) === significantMode(b.mode);
}
