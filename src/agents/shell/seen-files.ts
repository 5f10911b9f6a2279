// The file system as a command sees it. In a guarded run, its workspace is the shadow.
import type { Stats } from "node:fs";
import { join, relative } from "node:path/posix";
import { disk } from "../../disk/disk";
import { realPathSoFar } from "../../disk/files";
import { isWithin, type Surroundings, UNKNOWN } from "./invocation";

const LARGEST_READ = 256 * 1024;

/** The path at which this process finds what the command would. */
export function onDisk(path: string, { root, shadow }: Surroundings): string {
  const moved = shadow && isWithin(path, root) ? join(shadow.folder, relative(root, path)) : path;
  return process.platform === "win32" ? moved.replace(/^\/([a-z])(\/|$)/i, "$1:/") : moved;
}

export function statsAt(path: string, around: Surroundings): Stats | undefined {
  return unlessUnreadable(path, around, (real) => disk.stat(real));
}

export function namesIn(folder: string, around: Surroundings): string[] {
  return unlessUnreadable(folder, around, (real) => disk.list(real)) ?? [];
}

/** Undefined for anything but a small regular file. */
export function textAt(path: string, around: Surroundings): string | undefined {
  const stats = statsAt(path, around);
  if (!stats?.isFile() || stats.size > LARGEST_READ) return undefined;
  return unlessUnreadable(path, around, (real) =>
    new TextDecoder().decode(disk.read(real)).replaceAll("\r\n", "\n"),
  );
}

function unlessUnreadable<T>(path: string, around: Surroundings, read: (real: string) => T): T | undefined {
  try {
    return path.includes(UNKNOWN) ? undefined : read(realPathSoFar(onDisk(path, around)));
  } catch {
    // Any word may be taken for a path, and the command could not read this one either.
    return undefined;
  }
}
