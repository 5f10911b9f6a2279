import type { ByteString } from "../diff/bytes";
import { GIT_MODES, isBlobId, unquotePath } from "../diff/git-format";
import { readBinaryPatch } from "./binary-patch";
import type { FilePatch, PatchHunk } from "./file-patch";
import { HUNK_LINE_RULE, type PatchReader } from "./patch-reader";
import { readUnifiedHunk, skipBlanks, startsFile } from "./unified-hunk";

export const GIT_HEADER = "diff --git ";
const GIT_FIELD =
  /^(old mode|new mode|deleted file mode|new file mode|rename from|rename to|copy from|copy to|index|similarity index|dissimilarity index) (.+)$/;
const UNCHECKED_STARTS =
  "+,--- ,@@,diff ,index ,old mode,new ,deleted ,rename ,copy ,similarity ,Binary files ,Index: ,From ".split(
    ",",
  );
const NEXT_COMMIT = /^(From|commit) [0-9a-f]{40}/;
/** A fence, a heredoc's end or a mail's signature. */
const END_OF_HUNKS = /^(```|~~~|EOF$|-- ?$)/;
const NO_FILE = "/dev/null";
/** `diff -N` dates a missing file at the epoch, in local time. */
const EPOCH = /\t(1970-01-01|1969-12-31) /;

/** Lines that stand for a change and do not carry it. Skipping one would apply part of a patch. */
const UNAPPLIABLE: readonly [RegExp, string][] = [
  [/^@@ /, 'this hunk has no file: "--- " and "+++ " lines, or another hunk, must come right before it.'],
  [
    /^Binary files .* differ$/,
    "this names a binary change without its content. Make the patch with git diff --binary.",
  ],
  [/^Only in .*: /, "this names a file without its content. Make the patch with diff -N."],
  [/^diff --(cc|combined) /, "a combined diff of a merge cannot be applied. Diff against one parent."],
];

/** Reads a unified diff, with or without git's headers. Text between files, such as a mail's, is skipped. */
export function parseUnifiedPatch(reader: PatchReader): FilePatch[] {
  const patches: FilePatch[] = [];
  let startsStep = false;
  /** The first line after a file's hunks, for as long as nothing has shown that they were over. */
  let strayAt: number | undefined;
  while (!reader.isDone) {
    const line = reader.peek();
    if (line.startsWith(GIT_HEADER) || startsFile(reader)) {
      patches.push({
        ...(line.startsWith(GIT_HEADER) ? readGitFile(reader) : readPlainFile(reader)),
        startsStep,
      });
      startsStep = false;
      strayAt = reader.at;
      continue;
    }
    const cause = UNAPPLIABLE.find(([pattern]) => pattern.test(line))?.[1];
    if (cause) throw reader.refusal(cause);
    if (END_OF_HUNKS.test(line) || NEXT_COMMIT.test(line)) strayAt = undefined;
    if (strayAt !== undefined && /^[+-]/.test(line)) {
      reader.at = strayAt;
      throw reader.unexpected(HUNK_LINE_RULE);
    }
    startsStep ||= NEXT_COMMIT.test(line);
    reader.next();
  }
  if (patches.length > 0 && mayBeCut(reader.unendedLine)) {
    throw reader.refusal(
      "the patch stops inside this line, so it may be cut off. If it is whole, end it with a newline.",
    );
  }
  return patches;
}

/** A line of context or a removed one is checked against the file. Nothing checks the rest of a patch. */
function mayBeCut(line: ByteString | undefined): boolean {
  return (
    line !== undefined && UNCHECKED_STARTS.some((start) => line.startsWith(start) || start.startsWith(line))
  );
}

function readPlainFile(reader: PatchReader): FilePatch {
  const headerAt = reader.at;
  const [oldLabel, newLabel] = [reader.nextMarker().slice(4), reader.next().slice(4)];
  const hunks = readHunks(reader);
  if (hunks.length === 0) throw reader.unexpected('expected a hunk that starts with "@@"');

  const [oldName, newName] = [nameIn(oldLabel), nameIn(newLabel)];
  if (oldName === NO_FILE && newName === NO_FILE) throw reader.refusal("this names no file.", headerAt);
  const path = sharedPath(oldName, newName);
  const isMissing = (label: ByteString, onlySign: string): boolean =>
    nameIn(label) === NO_FILE ||
    (EPOCH.test(label) && hunks.every(({ lines }) => lines.every(({ sign }) => sign === onlySign)));
  return {
    from: isMissing(oldLabel, "+") ? undefined : path,
    to: isMissing(newLabel, "-") ? undefined : path,
    hunks,
  };
}

function readGitFile(reader: PatchReader): FilePatch {
  const headerAt = reader.at;
  const named = pathInGitHeader(reader.nextMarker().slice(GIT_HEADER.length));
  const fields = new Map<string, ByteString>();
  for (let field = GIT_FIELD.exec(reader.peek()); field; field = GIT_FIELD.exec(reader.peek())) {
    fields.set(field[1] ?? "", field[2] ?? "");
    reader.next();
  }
  const [, oldId, newId, mode] =
    /^([0-9a-f]{4,})\.\.([0-9a-f]{4,})(?: (\d+))?/.exec(fields.get("index") ?? "") ?? [];
  const oldMode = fields.get("old mode") ?? fields.get("deleted file mode") ?? mode;
  const newMode = fields.get("new mode") ?? fields.get("new file mode");
  const odd = [oldMode, newMode].find(
    (each) => each && !each.startsWith("100") && each !== GIT_MODES.symlink,
  );
  if (odd)
    throw reader.refusal(
      "only files and symlinks can be patched, not a submodule or another mode.",
      headerAt,
    );

  const plain = startsFile(reader) ? readPlainFile(reader) : undefined;
  const isDeleted = fields.has("deleted file mode") || (plain !== undefined && plain.to === undefined);
  const isNew = fields.has("new file mode") || (plain !== undefined && plain.from === undefined);
  const pathAt = (end: "from" | "to"): string => {
    const spelled = fields.get(`rename ${end}`) ?? fields.get(`copy ${end}`);
    const path = spelled === undefined ? (named ?? plain?.to ?? plain?.from) : unquotePath(spelled);
    if (path === undefined || (isNew && isDeleted))
      throw reader.refusal("the file's name cannot be told from this line.", headerAt);
    return path;
  };
  const patch: FilePatch = {
    from: isNew ? undefined : pathAt("from"),
    to: isDeleted && !isNew ? undefined : pathAt("to"),
    hunks: plain?.hunks ?? [],
    isGit: true,
    isCopy: fields.has("copy from"),
    oldMode,
    newMode,
    oldId,
    newId,
  };
  if (plain) return patch;
  if (reader.peek() === "GIT binary patch") return { ...patch, binary: readBinaryPatch(reader) };
  if (reader.peek().startsWith("Binary files ")) {
    // The blob id is enough to delete by. Any other such line is refused when it is read.
    if (isDeleted) reader.next();
  } else if (!reader.peek().startsWith("@@") && promisesContent(patch)) {
    throw reader.refusal("this file's changes are missing, so the patch may be cut off.", headerAt);
  }
  return patch;
}

/** Whether headers with nothing after them are less than a whole change. */
function promisesContent({ from, to, oldId, newId, newMode }: FilePatch): boolean {
  if (to === undefined) return false;
  if (from === undefined) return newId !== undefined && !isBlobId(newId, new Uint8Array());
  return oldId !== newId || (from === to && newMode === undefined);
}

function readHunks(reader: PatchReader): PatchHunk[] {
  const hunks: PatchHunk[] = [];
  for (;;) {
    reader.at += skipBlanks(reader, 0);
    if (!reader.peek().startsWith("@@")) return hunks;
    hunks.push(readUnifiedHunk(reader));
  }
}

/** A tab parts the name from a date. */
function nameIn(label: ByteString): string {
  return unquotePath(label.replace(/\t.*/s, "")).trimEnd();
}

/** The one file that two names mean: `a/x` and `b/x`, `x.orig` and `x`, or `/dev/null` and `b/x`. */
function sharedPath(oldName: string, newName: string): string {
  if (newName === NO_FILE) return oldName.replace(/^a\//, "");
  if (oldName === newName) return newName;
  return (
    commonTail(oldName, newName) ??
    (oldName === NO_FILE || oldName.startsWith("a/") ? newName.replace(/^b\//, "") : newName)
  );
}

function commonTail(oldName: string, newName: string): string | undefined {
  if (oldName === newName) return newName;
  const [oldTail, newTail] = [oldName, newName].map((name) => /^[^/]+\/(.+)$/s.exec(name)?.[1]);
  return oldTail === newTail ? newTail : undefined;
}

/** Names can hold spaces, but unless the file is renamed they are equally long. */
function pathInGitHeader(names: ByteString): string | undefined {
  const middle = (names.length - 1) / 2;
  if (names[middle] !== " ") return undefined;
  return commonTail(unquotePath(names.slice(0, middle)), unquotePath(names.slice(middle + 1)));
}
