import { spawnSync } from "node:child_process";
import { disk } from "../disk/disk";
import { findPrograms } from "../disk/programs";
import { walk } from "../disk/walk";
import { nameToBytes } from "../model/name-bytes";
import { ancestorsOf, childOf, type WorkspacePath } from "../model/paths";
import type { IgnoredChange } from "./ignored-clones";

const TAR_BLOCK = 512;

/** A large ignored folder that the agent sees through an overlay: it reads `lower`, and writes `upper`. */
export interface Overlay {
  path: WorkspacePath;
  lower: string;
  upper: string;
  work: string;
}

export function changesIn({ path, lower, upper }: Overlay): IgnoredChange[] {
  const written = new Map(walk(upper, disk.list(upper)));
  // An overlay records a deletion as a character device.
  const changes = [...written].map(([inner, stats]) => ({
    path: childOf(path, inner),
    file: stats.isCharacterDevice() ? undefined : `${upper}/${inner}`,
    isFolder: stats.isDirectory(),
  }));
  const inBoth = [...written]
    .filter(([inner, stats]) => stats.isDirectory() && disk.stat(`${lower}/${inner}`)?.isDirectory())
    .map(([inner]) => inner);
  const remade = remadeFolders(upper, inBoth, lower);
  const outermost = [...remade].filter((folder) => !ancestorsOf(folder).some((up) => remade.has(up)));
  const hidden = [...walk(lower, outermost)].filter(([inner]) => !written.has(inner));
  return [
    ...changes,
    ...hidden.map(([inner, stats]) => ({ path: childOf(path, inner), isFolder: stats.isDirectory() })),
  ];
}

/**
 * Those that were removed and made again, which hides all that they held. Only an extended attribute says
 * so, and Node cannot read one. In a tar stream, a folder's attributes come just before its header.
 */
function remadeFolders(upper: string, folders: readonly string[], workspace: string): Set<string> {
  const remade = new Set<string>();
  const [tar] = folders.length > 0 ? findPrograms("tar", workspace) : [];
  if (!tar) return remade;
  const options = ["--xattrs", "--xattrs-include=*.overlay.opaque", "--no-recursion", "--null", "-T", "-"];
  const { stdout } = spawnSync(tar, ["-C", upper, "-cf", "-", ...options], {
    input: Buffer.concat(folders.map((folder) => nameToBytes(`./${folder}\0`))),
    env: {},
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  for (let [at, index] = [0, 0]; at + TAR_BLOCK <= (stdout?.length ?? 0); ) {
    const size = Number.parseInt(stdout.toString("latin1", at + 124, at + 136), 8) || 0;
    const body = stdout.subarray(at + TAR_BLOCK, at + TAR_BLOCK + size);
    if (body.includes(".overlay.opaque=y\n")) remade.add(folders[index] ?? "");
    if (stdout.toString("latin1", at + 156, at + 157) === "5") index += 1;
    at += TAR_BLOCK * (1 + Math.ceil(size / TAR_BLOCK));
  }
  return remade;
}
