import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { hasErrno } from "../model/errors";

/**
 * Kills a process that leads a group of its own, with all that it started. On Linux, one that has left the group
 * is known by `variable`, an entry of its environment.
 */
export function killTree(pid: number, variable: string): void {
  if (process.platform === "win32") {
    endTreeOnWindows(pid);
    return;
  }
  const strays =
    process.platform === "linux" ? disk.list("/proc").filter((name) => isMarked(name, variable)) : [];
  for (const target of [-pid, ...strays.map(Number)]) {
    try {
      process.kill(target, "SIGKILL");
    } catch (error) {
      if (!hasErrno(error, "ESRCH", "EPERM")) throw error;
    }
  }
}

/** Windows has no signals, and Node would end only the first process, which is often just `cmd.exe`. */
export function endTreeOnWindows(pid: number | undefined): boolean {
  if (process.platform !== "win32") return false;
  // By its full path, as Windows would look in the workspace first.
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  return spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true }).status === 0;
}

function isMarked(pid: string, variable: string): boolean {
  try {
    return /^\d+$/.test(pid) && disk.read(`/proc/${pid}/environ`).includes(`${variable}\0`);
  } catch {
    // It has just ended, or it is somebody else's.
    return false;
  }
}
