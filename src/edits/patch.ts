import { isAbsolute, posix } from "node:path";
import { GIT_MODES } from "../diff/git-format";
import { decodeText } from "../diff/text";
import { nameFromBytes, nameToBytes } from "../model/name-bytes";
import { ancestorsOf, isWorkspacePath } from "../model/paths";
import type { Draft, DraftEntry } from "./draft";
import { existingEntry, moveEntry, nounFor, requireAbsent } from "./draft";
import type { FilePatch } from "./file-patch";
import { parsePatch } from "./parse-patch";
import { patchContent } from "./patch-content";
import { refusal } from "./refusal";

type Content = Exclude<DraftEntry, { kind: "directory" }>;
/** `old` is absent for a new file. */
type Outcome = { patch: FilePatch; old: Content | undefined; result: Content };

/** Applies a unified, git or `*** Begin Patch` patch. */
export function applyPatch(draft: Draft, patch: string | Uint8Array, folder = ""): void {
  const patches = parsePatch(patch);
  const isFromRoot = folder === "" || startsAtRoot(draft, patches, folder);
  const placed = (path: string | undefined): string | undefined =>
    path === undefined || isFromRoot || isAbsolute(path) ? path : posix.join(folder, path);
  for (const step of stepsOf(
    patches.map((each) => ({ ...each, from: placed(each.from), to: placed(each.to) })),
  ))
    applyStep(draft, step);
}

/** As for `git apply`, git's own patches do, and others start from the current folder unless their paths say not. */
function startsAtRoot(draft: Draft, patches: readonly FilePatch[], folder: string): boolean {
  const isOnlyAtRoot = (path: string | undefined): boolean =>
    path !== undefined &&
    isWorkspacePath(path) &&
    !draft.read(`${folder}/${path}`, { link: true }) &&
    draft.read(path, { link: true }) !== undefined;
  return patches.some(
    ({ isGit, from, to }) => isGit || (to ?? from)?.startsWith(`${folder}/`) || isOnlyAtRoot(from),
  );
}

/** The files of one step change at once, so two can swap names. A file patched again starts a new step. */
function stepsOf(patches: readonly FilePatch[]): FilePatch[][] {
  const steps: FilePatch[][] = [];
  const written = new Set<string | undefined>();
  const consumed = new Set<string | undefined>();
  for (const patch of patches) {
    const { from, to, isCopy } = patch;
    const isAgain = written.has(to ?? from) || (!isCopy && consumed.has(from));
    if (steps.length === 0 || patch.startsStep || isAgain) {
      steps.push([]);
      written.clear();
      consumed.clear();
    }
    steps.at(-1)?.push(patch);
    if (to !== undefined) written.add(to);
    if (from !== undefined && !isCopy) consumed.add(from);
  }
  return steps;
}

function applyStep(draft: Draft, patches: readonly FilePatch[]): void {
  // 1. Work out every result from the files as they are.
  const outcomes = patches.map((patch) => outcomeOf(draft, patch));

  // 2. Vacate old names. A real move keeps the whole mode, but needs a destination that is free already.
  const vacated = new Set(
    patches.flatMap(({ from, to, isCopy }) => (from === undefined || from === to || isCopy ? [] : [from])),
  );
  const vacatedFolders = new Set([...vacated].flatMap(foldersAbove));
  const isFree = (path: string): boolean =>
    !vacatedFolders.has(path) && ![path, ...foldersAbove(path)].some((each) => vacated.has(each));
  const moved = new Set<FilePatch>();
  for (const patch of patches) {
    const { from, to, isCopy } = patch;
    if (from === undefined || from === to || isCopy) continue;
    if (to === undefined || !isFree(to)) {
      draft.remove(from);
    } else {
      moveEntry(draft, from, to);
      moved.add(patch);
    }
  }

  // 3. Git has no other way to remove a folder, or to put a file in its place. Deepest first.
  const keptFolders = new Set(patches.flatMap(({ to }) => foldersAbove(to ?? "")));
  const emptied = patches.flatMap(({ from = "", isGit }) =>
    isGit && vacated.has(from) ? foldersAbove(from) : [],
  );
  for (const folder of [...new Set(emptied)].sort().reverse()) {
    if (!keptFolders.has(folder) && draft.isEmptyFolder(folder)) draft.remove(folder);
  }

  // 4. Write.
  for (const outcome of outcomes) write(draft, outcome, moved.has(outcome.patch));
}

function foldersAbove(path: string): string[] {
  return isWorkspacePath(path) ? ancestorsOf(path) : [];
}

function outcomeOf(draft: Draft, patch: FilePatch): Outcome {
  const path = patch.from ?? patch.to ?? "";
  const old = patch.from === undefined ? undefined : readSource(draft, patch.from, patch);
  const oldBytes = old?.kind === "symlink" ? nameToBytes(old.target) : (old?.bytes ?? new Uint8Array());
  const bytes = patchContent(path, oldBytes, patch);
  if (patch.to === undefined && decodeText(bytes) !== "") {
    throw refusal(
      path,
      "the patch deletes this file, but the file has content that the patch does not show.",
    );
  }

  const isLink = patch.newMode === undefined ? old?.kind === "symlink" : patch.newMode === GIT_MODES.symlink;
  if (isLink) {
    if (patch.to !== undefined && (bytes.length === 0 || bytes.includes(0)))
      throw refusal(path, "the symlink's target is empty or has a NUL.");
    return { patch, old, result: { kind: "symlink", target: nameFromBytes(bytes) } };
  }
  const executable =
    patch.newMode === undefined ? old?.kind === "file" && old.executable : /[1357]..$/.test(patch.newMode);
  return { patch, old, result: { kind: "file", bytes, executable } };
}

function readSource(draft: Draft, path: string, patch: FilePatch): Content | undefined {
  const meansLink = patch.oldMode === GIT_MODES.symlink;
  const isInPlace = patch.to === path;
  if (isInPlace && isWholeFile(patch) && !draft.read(path, { link: true })) return undefined;

  const entry = existingEntry(draft, path, { link: meansLink || !isInPlace });
  const fitsAnyKind = patch.hunks.length === 0 && patch.oldMode === undefined;
  if (entry.kind === "directory" || (!fitsAnyKind && meansLink !== (entry.kind === "symlink"))) {
    throw refusal(
      path,
      `this is a ${nounFor(entry)}, and the patch is for a ${meansLink ? "symlink" : "file"}.`,
    );
  }
  if (isWholeFile(patch) && entry.kind === "file" && entry.bytes.length > 0) {
    throw refusal(
      path,
      'the hunk "@@ -0,0" makes a new file, and this one exists. To add lines at its top, give context.',
    );
  }
  return entry;
}

/** Agents spell a new file as one hunk from line 0, often without "/dev/null". */
function isWholeFile({ oldId, hunks: [hunk, ...others] }: FilePatch): boolean {
  return (
    oldId === undefined &&
    others.length === 0 &&
    hunk?.offset === 0 &&
    hunk.lines.every(({ sign }) => sign === "+")
  );
}

function write(draft: Draft, { patch, old, result }: Outcome, wasMoved: boolean): void {
  const { from, to } = patch;
  if (to === undefined) return;
  const isThere = old !== undefined && (wasMoved || from === to);
  if (!isThere) requireAbsent(draft, to);
  else if (old.kind === "symlink" || result.kind === "symlink") draft.remove(to);

  if (result.kind === "symlink") draft.link(to, result.target);
  else if (isThere && old.kind === "file" && old.executable === result.executable)
    draft.write(to, result.bytes);
  else draft.write(to, result.bytes, { executable: result.executable });
}
