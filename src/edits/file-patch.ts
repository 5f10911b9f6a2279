import type { ByteString } from "../diff/bytes";
import type { Ending } from "../diff/text";

/** `ending` is empty where the patch says that the file has no final newline. */
export type PatchLine = { sign: " " | "+" | "-"; text: ByteString; ending: Ending };

export type PatchHunk = {
  /** Where it starts in the patch, from 1. */
  patchLine: number;
  lines: PatchLine[];
  /** How many lines of the file the patch says come before it. */
  offset?: number;
  /** Lines that lead to it, outermost first, such as a class and a method. */
  headings?: ByteString[];
  atEnd?: boolean;
};

/** The new content whole, or git's instructions for making it from the old. */
export type BinaryPatch = { kind: "literal" | "delta"; data: Uint8Array };

/** What a patch of any format does to one file. */
export type FilePatch = {
  /** Absent when the file is created. */
  from: string | undefined;
  /** Absent when the file is deleted. */
  to: string | undefined;
  hunks: PatchHunk[];
  /** It has git's headers. */
  isGit?: boolean;
  /** `from` stays. */
  isCopy?: boolean;
  /** The file is deleted by name, without its content being quoted. */
  isBlindDelete?: boolean;
  /** From here on, the patch builds on what it has done so far, as the next commit of a series does. */
  startsStep?: boolean;
  /** Git's spelling of modes and of blob ids, which may be shortened. */
  oldMode?: string | undefined;
  newMode?: string | undefined;
  oldId?: string | undefined;
  newId?: string | undefined;
  binary?: BinaryPatch;
};
