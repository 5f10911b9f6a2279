import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { hasErrno } from "../model/errors";
import { nameFromBytes, nameToBytes } from "../model/name-bytes";

const CHUNK_BYTES = 1024 * 1024;
/** The smallest hole that most file systems can make. */
const EMPTY_BLOCK = Buffer.alloc(4096);
const RENAME_PAUSES_MS = [10, 30, 100, 300, 1000];
/** Opens a file only to name it. Node does not have this flag of Linux's. */
const O_PATH = 0o10000000;
const isWindows = process.platform === "win32";
/** Never the user's PATH, which may lead into the workspace. */
const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

const fsync = promisify(fs.fsync);
const unlink = promisify(fs.unlink);

function unlessAbsent(error: unknown): void {
  if (!hasErrno(error, "ENOENT", "ENOTDIR")) throw error;
}

/** Windows names are UTF-16 already; elsewhere, escaped bytes go back to being bytes. */
function native(path: string): string | Buffer {
  return isWindows || path.isWellFormed() ? path : Buffer.from(nameToBytes(path));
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
    const { blocks, size, mode } = fs.statSync(native(from));
    // The system's own copy fills holes in, unless it shares the blocks.
    const hasHoles = !isWindows && blocks * 512 + EMPTY_BLOCK.length <= size;
    const sharing = hasHoles ? COPYFILE_FICLONE_FORCE : COPYFILE_FICLONE;
    try {
      fs.copyFileSync(native(from), native(to), sharing | COPYFILE_EXCL);
    } catch (error) {
      if (!hasHoles) throw error;
      disk.create(to, disk.chunks(from), mode & 0o777);
    }
  },

  /** On APFS, copies a whole folder by sharing its blocks, which Node cannot. False if it may not all be there. */
  cloneTree(from: string, to: string): boolean {
    return (
      process.platform === "darwin" &&
      spawnSync("/bin/cp", ["-cR", from, to], { stdio: "ignore" }).status === 0
    );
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

  /**
   * Copies ACLs and extended attributes as far as the system allows, and perhaps modes and bytes with them.
   * Node has no call for it, so one `cp` does them all: it copies a folder of links to the sources over a folder
   * of links to the targets. Both are made in `scratch`, which must not exist.
   */
  copyAttributes(pairs: readonly (readonly [from: string, to: string])[], scratch: string): void {
    if (isWindows) return;
    // Each goes by way of a link to its folder. A long link takes a block of the disk, which is slow to free.
    const parents = [...new Set(pairs.flat().map((path) => dirname(path)))];
    const numbers = new Map(parents.map((parent, number) => [parent, number]));
    for (const [side, folder] of ["from", "to"].entries()) {
      fs.mkdirSync(`${scratch}/${folder}`, { recursive: true });
      for (const [index, path] of pairs.map((pair) => pair[side] as string).entries()) {
        const target = `../${numbers.get(dirname(path))}/${basename(path)}`;
        fs.symlinkSync(native(target), `${scratch}/${folder}/${index}`);
      }
    }
    for (const [parent, number] of numbers) fs.symlinkSync(native(parent), `${scratch}/${number}`);
    const options = process.platform === "linux" ? ["--attributes-only", "--preserve=mode,xattr"] : ["-p"];
    const { stderr } = spawnSync("cp", ["-RL", ...options, "from/.", "to"], {
      cwd: scratch,
      env: { PATH: SYSTEM_PATH, LC_ALL: "C" },
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    // Its other complaints are of what this file system does not have, or this user may not set.
    const [failure] =
      /No space left on device|Dis[ck] quota exceeded|Input\/output error/.exec(`${stderr}`) ?? [];
    if (failure) throw new Error(`a file's attributes could not be kept (${failure})`);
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

  /**
   * Hands files and folders to the drive, and does not wait for it to empty its cache. Node has no such call on
   * macOS, and the system's Perl has. False if it may not have been done.
   */
  writeOut(paths: readonly string[]): boolean {
    const script = 'chomp; open(my $file, "<", $_) or die; $file->sync or die';
    const input = nameToBytes(paths.map((path) => `${path}\0`).join(""));
    return spawnSync("/usr/bin/perl", ["-MIO::Handle", "-0ne", script], { input, env: {} }).status === 0;
  },

  /** `name` is null when the system does not say what changed. */
  watch(folder: string, recursive: boolean, onChange: (name: string | null) => void): fs.FSWatcher {
    return fs.watch(native(folder), { recursive, encoding: "buffer" }, (_event, name) =>
      onChange(name === null ? null : nameFromBytes(name)),
    );
  },
};

function writeAndClose(file: number, chunks: Iterable<Uint8Array>, mode: number): void {
  try {
    let [size, written] = [0, 0];
    for (const chunk of chunks) {
      for (const [start, end] of runsOfData(chunk)) {
        for (let at = start; at < end; ) at += fs.writeSync(file, chunk, at, end - at, size + at);
        written = size + end;
      }
      size += chunk.length;
    }
    if (written < size) fs.ftruncateSync(file, size);
    if (!isWindows) setMode(file, mode);
  } finally {
    fs.closeSync(file);
  }
}

/** What lies between the blocks of zeros. */
function* runsOfData(chunk: Uint8Array): Generator<[start: number, end: number]> {
  let start = 0;
  for (let at = 0; at < chunk.length; at += EMPTY_BLOCK.length) {
    if (chunk[at] !== 0 || !EMPTY_BLOCK.equals(chunk.subarray(at, at + EMPTY_BLOCK.length))) continue;
    if (start < at) yield [start, at];
    start = at + EMPTY_BLOCK.length;
  }
  if (start < chunk.length) yield [start, chunk.length];
}

/** An empty file for another process to write, which goes when it is disposed. */
export function openScratchFile(path: string): { path: string; descriptor: number } & Disposable {
  const descriptor = fs.openSync(native(path), "w", 0o600);
  return {
    path,
    descriptor,
    [Symbol.dispose](): void {
      fs.closeSync(descriptor);
      disk.remove(path);
    },
  };
}

/**
 * On Linux, a path by which another process finds this very file until it is disposed, whatever becomes of its name.
 * Undefined for a symlink, and for what is not there or out of reach.
 */
export function pinPath(path: string): ({ path: string } & Disposable) | undefined {
  let descriptor: number;
  try {
    descriptor = fs.openSync(native(path), O_PATH | fs.constants.O_NOFOLLOW);
  } catch {
    return undefined;
  }
  if (fs.fstatSync(descriptor).isSymbolicLink()) return void fs.closeSync(descriptor);
  return {
    path: `/proc/${process.pid}/fd/${descriptor}`,
    [Symbol.dispose]: (): void => fs.closeSync(descriptor),
  };
}

function setMode(file: number, mode: number): void {
  try {
    fs.fchmodSync(file, mode);
  } catch (error) {
    // FAT and many network shares have no modes to set.
    if (!hasErrno(error, "EPERM", "ENOTSUP")) throw error;
  }
}
