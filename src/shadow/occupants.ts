import { spawnSync } from "node:child_process";
import { disk } from "../disk/disk";
import { pathWithin, realPathSoFar } from "../disk/files";

/**
 * Whether a process that a run started in a slot is still alive. It is known by its environment, which names the
 * slot, or by its working directory. Windows cannot say.
 */
export function isOccupied(slotFolder: string): boolean {
  const folder = realPathSoFar(slotFolder);
  const namesIt = (text: Buffer): boolean =>
    ["\0", " ", "\n", "/"].some((end) => text.includes(folder + end));
  if (process.platform === "darwin")
    return namesIt(
      spawnSync("/bin/ps", ["-xEww"], { maxBuffer: Number.POSITIVE_INFINITY }).stdout ?? Buffer.alloc(0),
    );
  const others = disk.list("/proc").filter((name) => /^\d+$/.test(name) && name !== String(process.pid));
  return others.some((pid) => {
    try {
      return (
        pathWithin(folder, disk.readLink(`/proc/${pid}/cwd`)) !== undefined ||
        namesIt(disk.read(`/proc/${pid}/environ`))
      );
    } catch {
      // It has just ended, or it is somebody else's.
      return false;
    }
  });
}
