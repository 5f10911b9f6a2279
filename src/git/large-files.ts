// Git LFS commits a pointer, and keeps the content in a folder of its own by the same hash as the store does.
import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { exists, removeTree, replaceFile } from "../disk/files";
import { type BlobId, DEFAULT_FILE_MODE, type FileState } from "../model/file-state";
import type { Blobs } from "../store/blobs";
import type { Repository } from "./git";

const LARGEST_POINTER = 1024;

/** The content that a file stands for, if it is a pointer. */
export function pointedTo(blobs: Blobs, state: FileState): BlobId | undefined {
  if (state.kind !== "file" || state.size > LARGEST_POINTER) return undefined;
  const text = Buffer.from(blobs.read(state.blob)).toString();
  return /^version https:\/\/git-lfs.*\noid sha256:([0-9a-f]{64})/.exec(text)?.[1];
}

/** Stores what the pointers among these files stand for, as far as a git directory has it. */
export function storeLargeFiles(blobs: Blobs, gitFolder: string, states: readonly FileState[]): BlobId[] {
  return states
    .flatMap((state) => pointedTo(blobs, state) ?? [])
    .map((blob) => placeOf(gitFolder, blob))
    .filter((file) => disk.stat(file)?.isFile())
    .map((file) => blobs.putFile(file).blob);
}

/** Until a commit points to them, they change nothing. */
export function addLargeFiles(blobs: Blobs, { commonFolder }: Repository, files: readonly BlobId[]): void {
  for (const blob of files.filter((blob) => !exists(placeOf(commonFolder, blob)))) {
    disk.ensureFolder(dirname(placeOf(commonFolder, blob)));
    replaceFile(placeOf(commonFolder, blob), blobs.stream(blob), DEFAULT_FILE_MODE);
  }
}

function placeOf(gitFolder: string, blob: BlobId): string {
  return join(gitFolder, "lfs", "objects", blob.slice(0, 2), blob.slice(2, 4), blob);
}

export interface Borrower {
  real: Repository;
  borrowed: string;
}

/**
 * Git LFS reads the `lfs` folder beside each of git's alternates, and writes only its own. So an empty alternate
 * with the real folder beside it lends a mirror the large files, and nothing is copied until it is needed.
 */
export function lentLargeFiles({
  real,
  borrowed,
}: Borrower): { alternate: string; real: string; lent: string } | undefined {
  const [folder, own] = [join(real.commonFolder, "lfs"), `${borrowed}-lfs`];
  // On other systems the real objects are themselves the alternate.
  return process.platform === "linux" && exists(folder)
    ? { alternate: join(own, "objects"), real: folder, lent: join(own, "lfs") }
    : undefined;
}

/** Returns the alternates to add. */
export function lendLargeFiles(mirror: Borrower): string[] {
  const lending = lentLargeFiles(mirror);
  if (!lending) return [];
  disk.ensureFolder(lending.alternate);
  removeTree(lending.lent);
  disk.symlink(lending.real, lending.lent);
  return [lending.alternate];
}
