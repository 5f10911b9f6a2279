// Files that are kept open for another process.
import * as fs from "node:fs";
import { disk } from "./disk";
import { native } from "./native";

/** Opens a file only to name it. Node does not have this flag of Linux's. */
const O_PATH = 0o10000000;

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
