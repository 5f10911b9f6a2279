import { foldPath } from "../model/paths";
import { refusal } from "./refusal";

export type DraftEntry =
  | { kind: "file"; bytes: Uint8Array; executable: boolean }
  | { kind: "symlink"; target: string }
  | { kind: "directory" };

/**
 * The workspace as an edit sees it, earlier edits included. A draft resolves and contains paths, follows
 * symlinks that stay inside, creates parent folders and keeps an existing file's mode. When an edit
 * throws, the whole draft is thrown away.
 */
export interface Draft {
  /** `path` is as the agent spelled it. With `link: true` a final symlink is itself the entry. */
  read(path: string, options?: { link: boolean }): DraftEntry | undefined;
  write(path: string, bytes: Uint8Array, options?: { executable?: boolean }): void;
  link(path: string, target: string): void;
  /** A file, a link, or a folder with all in it. */
  remove(path: string): void;
  /** Keeps the mode. Throws unless `to` is absent. */
  move(from: string, to: string): void;
  /** Whether this is a real folder (not a link to one) with nothing in it. A git patch removes the folders it empties. */
  isEmptyFolder(path: string): boolean;
}

export function existingEntry(draft: Draft, path: string, options: { link: boolean }): DraftEntry {
  const entry = draft.read(path, options);
  if (!entry) throw refusal(path, "there is no such file.");
  return entry;
}

export function existingBytes(draft: Draft, path: string): Uint8Array {
  const entry = existingEntry(draft, path, { link: false });
  if (entry.kind !== "file") throw refusal(path, `this is a ${nounFor(entry)}, not a file.`);
  return entry.bytes;
}

export function requireAbsent(draft: Draft, path: string): void {
  const entry = draft.read(path, { link: true });
  if (entry)
    throw refusal(path, `a ${nounFor(entry)} of this name already exists. Edit it, or delete it first.`);
}

export function moveEntry(draft: Draft, from: string, to: string): void {
  existingEntry(draft, from, { link: true });
  // Where case is ignored, the new spelling seems to exist already. Only the draft can tell.
  if (from === to || foldPath(from) !== foldPath(to)) requireAbsent(draft, to);
  draft.move(from, to);
}

export function nounFor(entry: DraftEntry): string {
  return entry.kind === "directory" ? "folder" : entry.kind;
}
