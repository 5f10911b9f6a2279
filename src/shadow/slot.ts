import { basename, dirname, join } from "node:path";
import type * as z from "zod";
import { disk } from "../disk/disk";
import { exists, removeTree, replaceDurably, treeBytes, uniqueName } from "../disk/files";
import { readJson, unlessDamaged } from "../disk/json";
import { Claim, liveClaims, tryLock } from "../store/claim";
import type { Store } from "../store/store";
import { LayoutFile } from "./layout";
import { isOccupied } from "./occupants";

const OWNER_FILE = "run.json";

export interface IdleSlot {
  folder: string;
  usedAt: number;
  bytes: number;
  /** Does nothing if the slot has been taken since. */
  remove(): void;
}

/**
 * A folder for one shadow, held by one process at a time. Its path is stable, as agents key trust on it.
 * From before a run starts until its last change is stored, the slot names its owner: whose work that is.
 */
export class Slot implements Disposable {
  private constructor(
    readonly store: Store,
    readonly folder: string,
    private readonly lock: Claim,
  ) {}

  static tryTake(store: Store, folder: string): Slot | undefined {
    const lock = tryLock(join(folder, "lock"));
    return lock && new Slot(store, folder, lock);
  }

  /** The first one of a kind that is free, also of processes that have outlived their run. */
  static take(store: Store, kind: string): Slot {
    for (let number = 1; ; number += 1) {
      const folder = join(store.shadowsFolder, `${kind}-${number}`);
      const slot = Slot.tryTake(store, folder);
      if (slot && Slot.hasOwner(folder) && isOccupied(folder)) slot[Symbol.dispose]();
      else if (slot) return slot;
    }
  }

  static folders(store: Store): string[] {
    return disk.list(store.shadowsFolder).map((name) => join(store.shadowsFolder, name));
  }

  /** The slots that hold nobody's work. All that is in them can be made again from the workspace. */
  static idle(store: Store): IdleSlot[] {
    const isIdle = (folder: string): boolean =>
      !Slot.hasOwner(folder) && liveClaims(join(folder, "lock")).length === 0;
    return Slot.folders(store)
      .filter(isIdle)
      .map((folder) => ({
        folder,
        usedAt: disk.stat(new LayoutFile(folder).path)?.mtimeMs ?? 0,
        bytes: treeBytes(folder),
        remove(): void {
          using slot = Slot.tryTake(store, folder);
          if (!slot || Slot.hasOwner(folder)) return;
          // One rename, so that an interrupted removal leaves no half of a shadow in use.
          removeTree(dirname(moveInto(join(store.folder, "trash"), folder, "slot")));
        },
      }));
  }

  static hasOwner(folder: string): boolean {
    return exists(join(folder, OWNER_FILE));
  }

  /** Undefined when there is none, or its record is damaged. */
  readOwner<Owner>(schema: z.ZodType<Owner>): Owner | undefined {
    return unlessDamaged(() => readJson(join(this.folder, OWNER_FILE), schema));
  }

  writeOwner(owner: object): Promise<void> {
    return replaceDurably(join(this.folder, OWNER_FILE), JSON.stringify(owner));
  }

  /** Synced, as an owner that came back after its shadow was released would read as the agent undoing it all. */
  async clearOwner(): Promise<void> {
    disk.remove(join(this.folder, OWNER_FILE));
    await disk.sync(this.folder);
  }

  /** Moves a working tree out of the slot for good, and returns where it now is. */
  setAside(tree: string): string {
    return moveInto(this.store.setAsideFolder, tree, basename(tree));
  }

  /** Keeps the slot taken for as long as that process lives, even if this one is killed. */
  shareWith(pid: number): Disposable {
    return new Claim(join(this.folder, "lock"), pid);
  }

  [Symbol.dispose](): void {
    this.lock[Symbol.dispose]();
  }
}

/** Moves something out of a shadow before that is reused, and returns where it now is. */
export function moveInto(keptFolder: string, file: string, name: string): string {
  const kept = join(keptFolder, uniqueName(), name);
  disk.ensureFolder(dirname(kept));
  // Moving a folder rewrites its link to its parent, which takes the right to write it.
  if (disk.stat(file)?.isDirectory()) disk.chmod(file, 0o700);
  disk.rename(file, kept);
  return kept;
}
