import * as fs from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { hasErrno } from "../model/errors";
import { nameFromBytes } from "../model/name-bytes";
import { isWindows, native } from "./native";
import { hasHoles, writeAndClose } from "./sparse";
import { cloneTree, copyAttributes, writeOut } from "./system-tools";

const CHUNK_BYTES = 1024 * 1024;
const RENAME_PAUSES_MS = [10, 30, 100, 300, 1000];

const fsync = promisify(fs.fsync);
const unlink = promisify(fs.unlink);

function unlessAbsent(error: unknown): void {
  if (!hasErrno(error, "ENOENT", "ENOTDIR")) throw error;
}

function isLossy(name: string): boolean {
  return !isWindows && name.includes("\ufffd");
}

/**
 * The one door to the file system: single calls that take any name. Tests swap these to inject faults.
 * They block, which is several times faster over a large tree, so the editor calls them from a worker.
 */
export const disk = {
  /** Never follows a final symlink. Undefined when nothing is there. */
  stat(path: string): fs.Stats | undefined {
    try {
      return fs.lstatSync(native(path), { throwIfNoEntry: false });
    } catch (error) {
      if (hasErrno(error, "ENOTDIR", "ENAMETOOLONG")) return undefined;
      throw error;
    }
  },

  /** Empty when there is no such folder. */
  list(folder: string): string[] {
    try {
      const names = fs.readdirSync(native(folder));
      return names.some(isLossy) ? fs.readdirSync(native(folder), "buffer").map(nameFromBytes) : names;
    } catch (error) {
      if (hasErrno(error, "ENOENT", "ENOTDIR")) return [];
      throw error;
    }
  },

  read(path: string): Buffer {
    return fs.readFileSync(native(path));
  },

  /** Streams part of a file. Each chunk is valid only until the next is asked for. */
  *chunks(path: string, start = 0, length = Number.POSITIVE_INFINITY): Generator<Buffer> {
    const file = fs.openSync(native(path), "r");
    try {
      const buffer = Buffer.allocUnsafe(Math.min(length, CHUNK_BYTES, fs.fstatSync(file).size + 1));
      for (let done = 0; done < length; ) {
        const got = fs.readSync(file, buffer, 0, Math.min(buffer.length, length - done), start + done);
        if (got === 0) return;
        done += got;
        yield buffer.subarray(0, got);
      }
    } finally {
      fs.closeSync(file);
    }
  },

  readLink(path: string): string {
    return nameFromBytes(fs.readlinkSync(native(path), "buffer"));
  },

  realPath(path: string): string {
    return nameFromBytes(fs.realpathSync.native(native(path), "buffer"));
  },

  /** Fails if the path exists. The mode is exact, whatever the umask, and blocks of zeros take no space. */
  create(path: string, chunks: Iterable<Uint8Array>, mode = 0o600): void {
    writeAndClose(fs.openSync(native(path), "wx", mode), chunks, mode);
  },

  /** Like `create`, for a file that is there already, and that keeps its attributes. */
  rewrite(path: string, chunks: Iterable<Uint8Array>, mode: number): void {
    const { O_NOFOLLOW, O_TRUNC, O_WRONLY } = fs.constants;
    const stats = fs.lstatSync(native(path));
    if ((stats.mode & 0o200) === 0) fs.chmodSync(native(path), 0o600);
    // Closing a file that was truncated, even an empty one, waits for ext4 to start writing it out.
    const flags = O_WRONLY | O_NOFOLLOW | (stats.size > 0 ? O_TRUNC : 0);
    writeAndClose(fs.openSync(native(path), flags), chunks, mode);
  },

  append(path: string, content: string | Uint8Array): void {
    fs.appendFileSync(native(path), content, { mode: 0o600 });
  },

  /** Copies a file. It shares blocks where the file system can, and keeps holes. Fails if `to` exists. */
  clone(from: string, to: string): void {
    const { COPYFILE_EXCL, COPYFILE_FICLONE, COPYFILE_FICLONE_FORCE } = fs.constants;
    const stats = fs.statSync(native(from));
    // The system's own copy fills holes in, unless it shares the blocks.
    const sharing = hasHoles(stats) ? COPYFILE_FICLONE_FORCE : COPYFILE_FICLONE;
    try {
      fs.copyFileSync(native(from), native(to), sharing | COPYFILE_EXCL);
    } catch (error) {
      if (!hasHoles(stats)) throw error;
      disk.create(to, disk.chunks(from), stats.mode & 0o777);
    }
  },

  /** The umask narrows the mode. */
  makeFolder(path: string, mode?: number): void {
    fs.mkdirSync(native(path), mode);
  },

  /** With its parents, for the owner alone. */
  ensureFolder(path: string): void {
    fs.mkdirSync(native(path), { recursive: true, mode: 0o700 });
  },

  symlink(target: string, path: string): void {
    try {
      fs.symlinkSync(native(target), native(path));
    } catch (error) {
      // Most Windows users may not make symlinks. A junction, which package managers use too, needs no right.
      if (
        !isWindows ||
        !hasErrno(error, "EPERM") ||
        !fs.statSync(resolve(path, "..", target), { throwIfNoEntry: false })?.isDirectory()
      )
        throw error;
      fs.symlinkSync(target, path, "junction");
    }
  },

  hardLink(from: string, to: string): void {
    fs.linkSync(native(from), native(to));
  },

  rename(from: string, to: string): void {
    // On Windows a virus scanner or a reader that has the file open blocks this for a moment.
    for (const pauseMs of isWindows ? RENAME_PAUSES_MS : []) {
      try {
        fs.renameSync(from, to);
        return;
      } catch (error) {
        if (!hasErrno(error, "EPERM", "EACCES", "EBUSY")) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
      }
    }
    fs.renameSync(native(from), native(to));
  },

  /** A file or a symlink, if it is there. */
  remove(path: string): void {
    try {
      fs.unlinkSync(native(path));
    } catch (error) {
      unlessAbsent(error);
    }
  },

  /** The same. Freeing a file's blocks can wait for the drive, so many go faster side by side. */
  async removeAsync(path: string): Promise<void> {
    await unlink(native(path)).catch(unlessAbsent);
  },

  removeEmptyFolder(path: string): void {
    fs.rmdirSync(native(path));
  },

  chmod(path: string, mode: number): void {
    fs.chmodSync(native(path), mode);
  },

  chown(path: string, uid: number, gid: number): void {
    fs.lchownSync(native(path), uid, gid);
  },

  setModified(path: string, epochMs: number): void {
    fs.utimesSync(native(path), epochMs / 1000, epochMs / 1000);
  },

  /** Makes a file's bytes, or a folder's names, outlast a power cut. */
  async sync(path: string): Promise<void> {
    let file: number | undefined;
    try {
      file = fs.openSync(native(path), isWindows ? "r+" : "r");
      // Only this call waits for the drive, so only this one is worth a trip to another thread.
      await fsync(file);
    } catch (error) {
      // Windows flushes only what is open for writing, which a folder or a read-only file cannot be.
      if (isWindows && hasErrno(error, "EISDIR", "EPERM")) return;
      // Some network and FUSE file systems have no such call for folders.
      if (file === undefined || !hasErrno(error, "EINVAL", "ENOTSUP")) throw error;
    } finally {
      if (file !== undefined) fs.closeSync(file);
    }
  },

  cloneTree,
  copyAttributes,
  writeOut,

  /** `name` is null when the system does not say what changed. */
  watch(folder: string, recursive: boolean, onChange: (name: string | null) => void): fs.FSWatcher {
    return fs.watch(native(folder), { recursive, encoding: "buffer" }, (_event, name) =>
      onChange(name === null ? null : nameFromBytes(name)),
    );
  },
};
