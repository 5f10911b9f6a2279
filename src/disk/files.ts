import { randomBytes } from "node:crypto";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { hasErrno } from "../model/errors";
import type { WorkspacePath } from "../model/paths";
import { disk } from "./disk";

const PARALLEL_CALLS = 16;
const FEW_SYNCS = 3;
const DEEPEST_REMOVAL = 400;

export function uniqueName(): string {
  return randomBytes(6).toString("hex");
}

export function exists(path: string): boolean {
  return disk.stat(path) !== undefined;
}

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return disk.read(path);
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

/** Part of a file, in one piece. */
export function readPart(path: string, start: number, length?: number): Buffer {
  return Buffer.concat(Array.from(disk.chunks(path, start, length), (chunk) => Buffer.from(chunk)));
}

/** Resolves symlinks as far as the path exists, and keeps the rest as spelled. */
export function realPathSoFar(path: string): string {
  try {
    return disk.realPath(path);
  } catch (error) {
    const parent = dirname(path);
    if (parent === path || !hasErrno(error, "ENOENT", "ENOTDIR", "ELOOP", "EACCES")) throw error;
    return join(realPathSoFar(parent), relative(parent, path));
  }
}

/** An absolute path as seen from a folder: the empty string for the folder, undefined outside it. */
export function pathWithin(folder: string, path: string): WorkspacePath | undefined {
  const inner = relative(folder, path);
  if (inner === ".." || inner.startsWith(`..${sep}`) || isAbsolute(inner)) return undefined;
  return inner.split(sep).join("/");
}

/** The path that a failed system call names, if it is in this folder. */
export function failedWithin(folder: string, error: unknown): WorkspacePath | undefined {
  const path = error instanceof Error && "path" in error ? error.path : undefined;
  return typeof path === "string" ? pathWithin(folder, path) : undefined;
}

/** Whether a folder is there, with no symlink on the way to it, at this moment. */
export function isPlainFolder(root: string, folder: WorkspacePath): boolean {
  const absolute = `${root}/${folder}`;
  try {
    const real = disk.realPath(absolute);
    const isDirect = real === absolute || pathWithin(root, real) === folder;
    return isDirect && disk.stat(real)?.isDirectory() === true;
  } catch (error) {
    if (hasErrno(error, "ENOENT", "ENOTDIR", "ELOOP")) return false;
    throw error;
  }
}

/** Waits for every call, even after one has failed, so that none is still running during a rollback. */
export async function inParallel<Item>(
  items: readonly Item[],
  call: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = items.values();
  const work = async (): Promise<void> => {
    for (const item of queue) await call(item);
  };
  const results = await Promise.allSettled(Array.from({ length: PARALLEL_CALLS }, work));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

export function syncAll(paths: Iterable<string>): Promise<void> {
  return inParallel(stillToSync([...new Set(paths)]), (path) => disk.sync(path));
}

/** On macOS each sync empties the drive's whole cache, which is slow. Once all is in there, one for each drive will do. */
function stillToSync(paths: string[]): string[] {
  if (process.platform !== "darwin" || paths.length <= FEW_SYNCS || !disk.writeOut(paths)) return paths;
  return [...new Map(paths.map((path) => [disk.stat(path)?.dev, path])).values()];
}

/** Readers see the old content or the new, but a power cut may lose it. */
export function replaceFile(path: string, content: string | Iterable<Uint8Array>, mode?: number): void {
  const temporary = `${path}.${uniqueName()}.tmp`;
  try {
    disk.create(temporary, typeof content === "string" ? [Buffer.from(content)] : content, mode);
    disk.rename(temporary, path);
  } catch (error) {
    disk.remove(temporary);
    throw error;
  }
}

/** Readers see the old content or the new, and the new outlasts a power cut once this returns. */
export async function replaceDurably(path: string, content: string, mode?: number): Promise<void> {
  const temporary = `${path}.${uniqueName()}.tmp`;
  try {
    disk.create(temporary, [Buffer.from(content)], mode);
    await disk.sync(temporary);
    disk.rename(temporary, path);
  } catch (error) {
    disk.remove(temporary);
    throw error;
  }
  await disk.sync(dirname(path));
}

/** Removes whatever is there, read-only folders included. Never follows a symlink. */
export function removeTree(path: string): void {
  const remove = (inner: string): void => {
    const stats = disk.stat(inner);
    if (!stats?.isDirectory()) {
      disk.remove(inner);
      return;
    }
    if ((stats.mode & 0o700) !== 0o700) disk.chmod(inner, 0o700);
    // A tree can be deeper than any path that the system takes, so a deep folder is brought to the top first.
    const folder = inner.length - path.length > DEEPEST_REMOVAL ? join(path, uniqueName()) : inner;
    if (folder !== inner) disk.rename(inner, folder);
    for (const name of disk.list(folder)) remove(`${folder}/${name}`);
    disk.removeEmptyFolder(folder);
  };
  remove(path);
}

/** Copies files, folders and symlinks. What is already at `to` stays. */
export function copyTree(from: string, to: string): void {
  const stats = disk.stat(from);
  if (stats?.isDirectory()) {
    disk.ensureFolder(to);
    for (const name of disk.list(from)) copyTree(`${from}/${name}`, `${to}/${name}`);
  } else if (stats && !exists(to)) {
    if (stats.isSymbolicLink()) disk.symlink(disk.readLink(from), to);
    if (!stats.isFile()) return;
    disk.clone(from, to);
    disk.setModified(to, stats.mtimeMs);
  }
}

/** Like `copyTree`, but files get a second name instead wherever they can. It makes the folders above `to`. */
export function linkTree(from: string, to: string): void {
  disk.ensureFolder(dirname(to));
  linkInto(from, to);
}

function linkInto(from: string, to: string): void {
  const stats = disk.stat(from);
  if (stats?.isDirectory()) {
    disk.ensureFolder(to);
    if ((stats.mode & 0o500) !== 0o500) disk.chmod(from, 0o700);
    for (const name of disk.list(from)) linkInto(`${from}/${name}`, `${to}/${name}`);
    return;
  }
  try {
    if (stats?.isFile()) disk.hardLink(from, to);
    else copyTree(from, to);
  } catch (error) {
    if (!hasErrno(error, "EEXIST", "ENOENT", "EXDEV", "EPERM", "ENOTSUP", "ENOSYS", "EISDIR", "EMLINK"))
      throw error;
    copyTree(from, to);
  }
}

/** The space that removing the files would free. Holes take none, and nor does a file with another name. */
export function treeBytes(path: string): number {
  const stats = disk.stat(path);
  if (!stats) return 0;
  if (!stats.isDirectory()) return stats.nlink > 1 ? 0 : Math.min(stats.size, stats.blocks * 512);
  if ((stats.mode & 0o400) === 0) return 0;
  return disk.list(path).reduce((sum, name) => sum + treeBytes(`${path}/${name}`), 0);
}
