import { EventEmitter, once } from "node:events";
import type { Workspace } from "./workspace";

/** A watcher can miss a change, so a waiter also looks this often. */
const LOOK_AGAIN_MS = 5000;

/** Waits for something in the store to become true, or for the time to pass. Throws when it is cancelled. */
export async function waitUntil(
  workspace: Workspace,
  isOver: () => boolean,
  { signal, patienceMs = Number.POSITIVE_INFINITY }: { signal?: AbortSignal; patienceMs?: number },
): Promise<void> {
  const end = performance.now() + patienceMs;
  const wakeups = new EventEmitter();
  const wake = (): void => void wakeups.emit("wake");
  using _watcher = workspace.store.watch(wake);
  while (!isOver() && performance.now() < end) {
    const timer = setTimeout(wake, Math.min(LOOK_AGAIN_MS, end - performance.now()));
    await once(wakeups, "wake", { signal }).finally(() => clearTimeout(timer));
  }
}
