import { type LineRange, Versions } from "../../diff/versions";
import { contentOfBytes } from "../../disk/read-state";
import { changesOf } from "../../engine/content";
import { marksOf, setComment } from "../../engine/marks";
import type { Workspace } from "../../engine/workspace";
import { ABSENT, DEFAULT_FILE_MODE, type FileState } from "../../model/file-state";
import type { LineComment } from "../../model/marks";
import type { WorkspacePath } from "../../model/paths";

/** One side of a change. A renamed file goes by its new path on both. */
export interface OpenFile {
  root: string;
  id: string;
  path: WorkspacePath;
  side?: "before";
}

export function commentedPaths(workspace: Workspace, id: string): WorkspacePath[] {
  return marksOf(workspace, { id }).comments.map(({ path }) => path);
}

/** The file's comments, on the lines that they have in an editor that shows `text`. */
export function commentsIn(workspace: Workspace, file: OpenFile, text: string): LineComment[] {
  const { seen, versions, stored, shown } = compare(workspace, file, text);
  return marksOf(workspace, seen)
    .comments.filter(({ path, side }) => path === file.path && side === file.side)
    .map((comment) => {
      const { line, endLine = line } = comment;
      const lines = versions.follow({ start: line - 1, end: endLine }, stored, shown);
      return { ...comment, ...numbered(lines, versions.lines(shown).length) };
    });
}

/** `lines` are those of an editor that shows `text`. */
export async function addComment(
  workspace: Workspace,
  file: OpenFile,
  text: string,
  lines: LineRange,
  words: string,
): Promise<void> {
  const { seen, versions, stored, shown } = compare(workspace, file, text);
  const place = numbered(versions.follow(lines, shown, stored), versions.lines(stored).length);
  await setComment(workspace, seen, { path: file.path, side: file.side, ...place, text: words });
}

/** An editor may have unsaved typing, or not yet have read the latest revision. */
function compare(
  workspace: Workspace,
  { id, path, side }: OpenFile,
  text: string,
): { seen: { id: string; digest: string }; versions: Versions; stored: FileState; shown: FileState } {
  const { digest } = workspace.tasks.transaction(id).latest;
  const change = changesOf(workspace, id, digest).find((change) => change.path === path);
  const bytes = Buffer.from(text);
  const shown = { kind: "file", ...contentOfBytes(bytes), mode: DEFAULT_FILE_MODE } as const;
  const versions = new Versions((blob) => (blob === shown.blob ? bytes : workspace.store.blobs.read(blob)));
  return { seen: { id, digest }, versions, stored: change?.[side ?? "after"] ?? ABSENT, shown };
}

/** An editor has an empty line after the last, and lines that have gone leave an empty range. */
function numbered({ start, end }: LineRange, length: number): { line: number; endLine: number } {
  const line = Math.max(1, Math.min(start + 1, length));
  return { line, endLine: Math.max(line, Math.min(end, length)) };
}
