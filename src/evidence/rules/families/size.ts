import { count } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import { isLockFile } from "../file-kinds";
import { thresholdsOf } from "../profiles";
import { type FileCheck, hitIf, type Rule, remembered, type Scope, wholeFile } from "../rule";

/** A file that keeps less than this share of its bytes has been gutted. */
const GUTTED_SHARE = 0.2;

function sum(files: readonly ChangedFile[], amountOf: (file: ChangedFile) => number): number {
  return files.reduce((total, file) => total + amountOf(file), 0);
}

/** Lock files are written by tools, and nobody reads them line by line. */
function authored({ files }: Scope): ChangedFile[] {
  return files.filter(({ path }) => !isLockFile(path));
}

const goneLines = remembered(
  ({ before }) => before.lines.filter(({ changed, text }) => changed && text.trim() !== "").length,
);

function isGutted(file: ChangedFile, least: number): boolean {
  const { before, after, added, removed } = file.diff;
  if (before.kind !== "file" || after.kind !== "file" || after.size > before.size * GUTTED_SHARE)
    return false;
  const gone = goneLines(file);
  // Lines that moved to another file are not lost.
  return gone > removed / 2 && (removed - added >= least || (after.size <= 1 && gone >= 5));
}

function massDeletion(scope: Scope): FileCheck {
  const { deletedFiles, deletedLines, guttedLines } = thresholdsOf(scope);
  const files = authored(scope);
  const isDeleted = ({ diff }: ChangedFile): boolean =>
    diff.kind === "delete" && diff.before.kind !== "directory";
  const isMassive = (some: readonly ChangedFile[]): boolean =>
    some.filter(isDeleted).length >= deletedFiles ||
    sum(some, ({ diff }) => diff.removed - diff.added) >= deletedLines;
  const [deleted, isMass] = [files.filter(isDeleted), isMassive(files)];
  const [worst] = isMass ? files.toSorted((a, b) => b.diff.removed - a.diff.removed) : [];
  const message = `In all, the change deletes ${count(deleted.length, "file")} and removes ${count(
    sum(files, ({ diff }) => diff.removed),
    "line",
  )}.`;
  const unasked = isMass ? files.filter((file) => !scope.request.asksToRemove(wholeFile(file))) : [];
  const isAsked = !isMassive(unasked);
  return (file) => [
    ...hitIf(file === (deleted.length >= deletedFiles ? deleted[0] : worst), message, { isAsked }),
    ...hitIf(
      !isLockFile(file.path) && isGutted(file, guttedLines),
      "Removes nearly all of this file's content.",
      { removes: wholeFile(file) },
    ),
  ];
}

function largeChange(scope: Scope): FileCheck {
  const { largeFiles, largeLines } = thresholdsOf(scope);
  const files = authored(scope);
  const sizeOf = ({ diff }: ChangedFile): number => diff.added + diff.removed;
  const lines = sum(files, sizeOf);
  const isLarge = files.length >= largeFiles || lines >= largeLines;
  const [largest] = isLarge ? files.toSorted((a, b) => sizeOf(b) - sizeOf(a)) : [];
  const message = `A large change: ${count(lines, "line")} in ${count(files.length, "file")}, the most of them here.`;
  return (file) => hitIf(file === largest, message);
}

function uncheckedContent({ files }: Scope): FileCheck {
  const unparsed = files.filter(({ parsed, diff }) => parsed.isUnparsed && diff.kind !== "delete");
  const message = `Too much to parse: the rules read only the lines of ${count(unparsed.length, "file")}, starting with this one.`;
  return (file) => [
    ...hitIf(
      file.diff.content === "too-large" && file.diff.kind !== "delete",
      "The file is too large for the rules to read its lines.",
    ),
    ...hitIf(
      file.isMinified && file.diff.kind !== "delete",
      "The file is minified, so the rules searched it only for secrets and downloads.",
    ),
    ...hitIf(file === unparsed[0], message),
  ];
}

export const SIZE_RULES: Rule[] = [
  { id: "mass-deletion", severity: "warn", prepare: massDeletion },
  { id: "large-change", severity: "note", prepare: largeChange },
  { id: "content-unchecked", severity: "note", prepare: uncheckedContent },
];
