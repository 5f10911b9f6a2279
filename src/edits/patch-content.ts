import { type ByteString, fromByteString, sameBytes, toByteString } from "../diff/bytes";
import { isBlobId } from "../diff/git-format";
import { endingOf, splitLines, withoutEnding } from "../diff/text";
import { applyBinaryPatch } from "./binary-patch";
import type { BinaryPatch, FilePatch, PatchHunk } from "./file-patch";
import { oldSideOf, type Placement, placeHunks } from "./locate";
import { refusal } from "./refusal";
import { BOM, openText, requireSameEncoding, saveText, type TextFile } from "./text-file";

/** A file's bytes after a patch. Of a deleted file, they are what the patch did not account for. */
export function patchContent(path: string, old: Uint8Array, patch: FilePatch): Uint8Array {
  const isSameFile = patch.from === undefined || isBlobId(patch.oldId, old);
  if (patch.to === undefined && (isSameFile || patch.isBlindDelete)) return new Uint8Array();
  if (patch.binary && !isSameFile) {
    throw refusal(
      path,
      'the binary patch was made from other content than the file has, by its "index" line.',
    );
  }
  if (patch.binary) return patchBinary(path, old, patch, patch.binary);
  if (patch.hunks.length === 0) return old;
  if (isSameFile) {
    const result = patchVerbatim(old, patch.hunks);
    if (isBlobId(patch.newId, result)) return result;
  }
  const result = patchText(openText(path, old), patch.hunks);
  const changesLines = patch.hunks.some(({ lines }) => lines.some(({ sign }) => sign !== " "));
  if (changesLines && patch.from === patch.to && sameBytes(old, result)) {
    throw refusal(
      path,
      "the patch changes nothing here. If it is meant to change line endings, they were lost when it was saved.",
    );
  }
  return result;
}

function patchBinary(path: string, old: Uint8Array, patch: FilePatch, binary: BinaryPatch): Uint8Array {
  const result = applyBinaryPatch(path, old, binary);
  if (!isBlobId(patch.newId, result)) {
    throw refusal(path, 'the binary patch is damaged: its result is not what its "index" line says.');
  }
  return result;
}

/** For a patch that git made from this very file. It may change anything, the encoding too, since its blob ids prove the result. */
function patchVerbatim(old: Uint8Array, hunks: readonly PatchHunk[]): Uint8Array {
  const lines = splitLines(toByteString(old));
  let result = "";
  let copied = 0;
  for (const { offset = 0, lines: hunkLines } of hunks) {
    result += lines.slice(copied, offset).join("");
    for (const { sign, text, ending } of hunkLines) if (sign !== "-") result += text + ending;
    copied = offset + oldSideOf(hunkLines).length;
  }
  return fromByteString(result + lines.slice(copied).join(""));
}

function patchText(opened: TextFile, hunks: readonly PatchHunk[]): Uint8Array {
  // To diff tools a BOM is part of the first line. Agents never see it.
  const spellsBom = opened.hasBom && oldSideOf(hunks[0]?.lines ?? [])[0]?.text.startsWith(BOM);
  const file = spellsBom ? { ...opened, hasBom: false, body: BOM + opened.body } : opened;
  const lines = splitLines(file.body);
  const pieces: ByteString[] = [];
  let copied = 0;
  for (const placement of placeHunks(file, lines.map(withoutEnding), hunks)) {
    pieces.push(lines.slice(copied, placement.at).join(""));
    for (const line of newLinesOf(file, lines, placement)) pieces.push(line);
    copied = placement.at + oldSideOf(placement.lines).length;
  }
  pieces.push(lines.slice(copied).join(""));

  // A line that was last, and is no longer, needs an ending.
  const newline = endingOf(lines.at(-2) ?? "") || "\n";
  const ended = pieces
    .filter((piece) => piece !== "")
    .map((piece, index, all) => (index < all.length - 1 && endingOf(piece) === "" ? piece + newline : piece));
  return saveText(file, ended.join(""));
}

/** Context keeps the file's bytes. Added lines end as their neighbours do, unless the hunk shows that it knows better. */
function newLinesOf(
  file: TextFile,
  lines: readonly ByteString[],
  { at, lines: hunk }: Placement,
): ByteString[] {
  const old = oldSideOf(hunk);
  const endings = old.map((_, index) => endingOf(lines[at + index] ?? ""));
  if (old.at(-1)?.ending === "" && endings.at(-1) !== "") {
    throw refusal(
      file.path,
      `the patch says that line ${lines.length} has no final newline, but it has one.`,
    );
  }
  const knowsEndings =
    old.length === 0
      ? lines.length === 0
      : old.every(({ ending }, index) => ending !== "" && ending === endings[index]);
  const neighbour = [at, at - 1, at - 2]
    .map((index) => endingOf(lines[index] ?? ""))
    .find((ending) => ending !== "");
  // A patch that says nothing of the final newline leaves it as it is.
  const staysUnended =
    at + old.length === lines.length &&
    endingOf(lines.at(-1) ?? "\n") === "" &&
    hunk.every(({ ending }) => ending !== "");

  let oldAt = at;
  return hunk
    .flatMap(({ sign, text, ending }) => {
      if (sign === "+") {
        requireSameEncoding(file, text);
        return [
          { isAdded: true, line: text + (ending === "" || knowsEndings ? ending : (neighbour ?? ending)) },
        ];
      }
      const line = lines[oldAt++] ?? "";
      return sign === " " ? [{ isAdded: false, line }] : [];
    })
    .map(({ isAdded, line }, index, all) =>
      isAdded && staysUnended && index === all.length - 1 ? withoutEnding(line) || line : line,
    );
}
