import { join } from "node:path";
import { disk } from "../disk/disk";
import { removeTree } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { walk } from "../disk/walk";
import type { WorkspacePath } from "../model/paths";
import type { IgnoredChange } from "./ignored-clones";

/** Below both of these a clone is cheap, and the agent can remove it, which it cannot do to a mount point. */
const LARGE = { entries: 5000, bytes: 256 * 1024 * 1024 };
/** Builds remove their output folder as a matter of course. Nothing does that to these. */
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor)$/;
const LARGE_DEPENDENCIES = { entries: 200, bytes: 16 * 1024 * 1024 };

/** A large ignored folder that the agent sees through an overlay: its writes go to `upper`. */
export interface Overlay {
  path: WorkspacePath;
  upper: string;
  work: string;
}

export function isLargeFolder(root: string, path: WorkspacePath): boolean {
  const large = DEPENDENCIES.test(path) ? LARGE_DEPENDENCIES : LARGE;
  let [entries, bytes] = [0, 0];
  for (const [, stats] of walk(root, [path])) {
    if (entries === 0 && !stats.isDirectory()) return false;
    entries += 1;
    bytes += stats.size;
    if (entries > large.entries || bytes > large.bytes) return true;
  }
  return false;
}

export function overlayAt(folder: string, path: WorkspacePath): Overlay {
  const own = join(folder, hashBytes(path).slice(0, 16));
  return { path, upper: join(own, "upper"), work: join(own, "work") };
}

export function resetOverlays(folder: string, overlays: readonly Overlay[]): void {
  removeTree(folder);
  for (const { upper, work } of overlays) {
    disk.ensureFolder(upper);
    disk.ensureFolder(work);
  }
}

export function changesIn({ path, upper }: Overlay): IgnoredChange[] {
  return [...walk(upper, disk.list(upper))]
    .filter(([, stats]) => !stats.isDirectory())
    .map(([inner, stats]) => ({
      path: `${path}/${inner}`,
      // An overlay records a deletion as a character device.
      file: stats.isCharacterDevice() ? undefined : `${upper}/${inner}`,
    }));
}
