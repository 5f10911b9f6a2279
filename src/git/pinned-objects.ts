import { join } from "node:path";
import { disk } from "../disk/disk";
import { hashBytes } from "../disk/read-state";
import { isSettled } from "../disk/stamp";
import { hasErrno } from "../model/errors";
import type { Borrower } from "./large-files";

const OBJECT_FOLDER = /^([0-9a-f]{2}|pack)$/;
const OBJECT_FILE = /^[0-9a-f]+$|\.(pack|idx)$/;

/** Hard links to the real objects, which keep the agent's history whole when the user's git prunes them. */
export function pinnedObjects({ real, borrowed }: Borrower): string {
  return join(borrowed, "..", "..", "pinned", hashBytes(real.top).slice(0, 12));
}

/** The packs and loose objects in a folder of objects. */
export function objectFiles(objects: string): string[] {
  return foldersIn(objects).flatMap((folder) =>
    filesIn(join(objects, folder)).map((name) => `${folder}/${name}`),
  );
}

/** No commit of the agent's needs the links that go, as it has none whenever this is called. */
export function pinObjects(mirror: Borrower): void {
  const [objects, pinned] = [join(mirror.real.commonFolder, "objects"), pinnedObjects(mirror)];
  disk.ensureFolder(pinned);
  for (const folder of new Set([objects, pinned].flatMap(foldersIn)))
    pinFolder(join(objects, folder), join(pinned, folder));
}

/**
 * A folder of links is given the real folder's time once it is complete, and is passed by while both keep it.
 * The file systems that keep no folder times have no hard links either.
 */
function pinFolder(real: string, pinned: string): void {
  const stats = disk.stat(real);
  const time = stats?.isDirectory() && isSettled(stats.mtimeMs) ? stats.mtimeMs : undefined;
  if (time !== undefined && Math.abs(time - (disk.stat(pinned)?.mtimeMs ?? 0)) < 1) return;
  const [known, wanted] = [new Set(filesIn(pinned)), new Set(filesIn(real))];
  for (const name of known) if (!wanted.has(name)) disk.remove(`${pinned}/${name}`);
  disk.ensureFolder(pinned);
  for (const name of wanted) {
    try {
      if (!known.has(name)) disk.hardLink(`${real}/${name}`, `${pinned}/${name}`);
    } catch (error) {
      // Where there can be no links, the objects are copied when the work is parked.
      if (!hasErrno(error, "ENOENT")) return;
    }
  }
  if (time !== undefined) disk.setModified(pinned, time);
}

function foldersIn(objects: string): string[] {
  return disk.list(objects).filter((name) => OBJECT_FOLDER.test(name));
}

function filesIn(folder: string): string[] {
  return disk.list(folder).filter((name) => OBJECT_FILE.test(name));
}
