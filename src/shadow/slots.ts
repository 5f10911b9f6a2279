import { join } from "node:path";
import { disk } from "../disk/disk";
import { Claim, tryLock } from "../store/claim";
import type { Store } from "../store/store";

/** A folder for one shadow, held by one process at a time. Its path is stable, as agents key trust on it. */
export class Slot implements Disposable {
  private constructor(
    readonly folder: string,
    private readonly lock: Claim,
  ) {}

  static tryTake(folder: string): Slot | undefined {
    const lock = tryLock(join(folder, "lock"));
    return lock && new Slot(folder, lock);
  }

  /** The first one of a kind that is free. */
  static take(store: Store, kind: string): Slot {
    for (let number = 1; ; number += 1) {
      const slot = Slot.tryTake(join(store.shadowsFolder, `${kind}-${number}`));
      if (slot) return slot;
    }
  }

  static folders(store: Store): string[] {
    return disk.list(store.shadowsFolder).map((name) => join(store.shadowsFolder, name));
  }

  /** Keeps the slot taken for as long as that process lives, even if this one is killed. */
  shareWith(pid: number): Disposable {
    return new Claim(join(this.folder, "lock"), pid);
  }

  [Symbol.dispose](): void {
    this.lock[Symbol.dispose]();
  }
}
