import type { Stats } from "node:fs";
import { join } from "node:path";
import { disk } from "../disk/disk";
import { realPathSoFar, removeTree } from "../disk/files";
import { matches, type Stamp, stampOf } from "../disk/stamp";
import { addTo } from "../model/maps";
import { ancestorsOf, type WorkspacePath } from "../model/paths";

/** Below this, starting a program costs more than copying the files. */
const MANY = 200;

/**
 * Where only the system's `cp` can share a file's blocks, it clones each large new folder to a place beside the
 * shadow, and files are then moved in from there.
 */
export class BulkClones implements Disposable {
  /** Each file's clone, and the original's stamp from before that was made. */
  private readonly ready = new Map<WorkspacePath, { file: string; stamp: Stamp }>();

  /** `wanted` has each new folder together with all that is in it. */
  constructor(
    private readonly scratch: string,
    root: string,
    wanted: readonly WorkspacePath[],
  ) {
    if (process.platform !== "darwin" || wanted.length < MANY) return;
    const all = new Set(wanted);
    const inside = new Map<WorkspacePath, WorkspacePath[]>();
    for (const path of wanted) {
      const [top] = ancestorsOf(path)
        .filter((folder) => all.has(folder))
        .sort();
      if (top !== undefined) addTo(inside, top, [path]);
    }
    removeTree(scratch);
    disk.ensureFolder(scratch);
    for (const [index, [top, paths]] of [...inside].filter(([, paths]) => paths.length >= MANY).entries()) {
      const copy = join(scratch, String(index));
      const files = paths.map((path) => ({
        path,
        file: copy + path.slice(top.length),
        stamp: stampOf(disk.stat(`${root}/${path}`)),
      }));
      if (disk.cloneTree(realPathSoFar(`${root}/${top}`), copy))
        for (const each of files) this.ready.set(each.path, each);
    }
  }

  /** False if there is no clone of the file as it is now. Like a copy, it fails if something is at `place`. */
  moveIn(path: WorkspacePath, original: Stats, place: string): boolean {
    const clone = this.ready.get(path);
    if (!clone || !matches(clone.stamp, original)) return false;
    disk.hardLink(clone.file, place);
    disk.remove(clone.file);
    disk.chmod(place, original.mode & 0o777);
    return true;
  }

  [Symbol.dispose](): void {
    removeTree(this.scratch);
  }
}
