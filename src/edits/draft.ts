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
