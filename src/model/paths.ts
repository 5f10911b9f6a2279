import * as z from "zod";

/**
 * A path relative to the workspace root, with `/` between names and no `.` or `..`.
 * A byte that is not valid UTF-8 is held as the lone surrogate U+DC00 + byte, so every name round-trips.
 */
export type WorkspacePath = string;

export const workspacePathSchema = z
  .string()
  .refine(isWorkspacePath, "must be a relative path inside the workspace");

export function isWorkspacePath(path: string): boolean {
  return !/(^|\/)\.{0,2}(\/|$)|\0/.test(path);
}

/** Independent of locale. A folder sorts before everything inside it. */
export function comparePaths(a: WorkspacePath, b: WorkspacePath): number {
  return a < b ? -1 : Number(a > b);
}

export function byPath(a: { path: WorkspacePath }, b: { path: WorkspacePath }): number {
  return comparePaths(a.path, b.path);
}

/** The root is the empty string. */
export function parentOf(path: WorkspacePath): WorkspacePath {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: WorkspacePath): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function childOf(folder: WorkspacePath, name: string): WorkspacePath {
  return folder === "" ? name : `${folder}/${name}`;
}

/** Nearest first, without the root. */
export function ancestorsOf(path: WorkspacePath): WorkspacePath[] {
  const parent = parentOf(path);
  return parent === "" ? [] : [parent, ...ancestorsOf(parent)];
}

export function isAtOrUnder(path: WorkspacePath, folder: WorkspacePath): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** One spelling for names that some file system treats as the same: by case, composition or joiners. */
export function foldPath(path: string): string {
  return path
    .replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "")
    .normalize("NFC")
    .toLowerCase();
}

/** Whether any file system could take a part of this path for `.git`, NTFS short names and streams included. */
export function isInGitDirectory(path: string): boolean {
  return /(^|[/\\])(\.git|git~1)[. ]*([:/\\]|$)/.test(foldPath(path));
}

const IMAGE_TYPES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
  ["avif", "image/avif"],
  ["bmp", "image/bmp"],
  ["ico", "image/x-icon"],
]);

/** The media type of a picture that a browser can show. */
export function imageTypeOf(path: string): string | undefined {
  return IMAGE_TYPES.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
}
