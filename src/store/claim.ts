import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { disk } from "../disk/disk";
import { uniqueName } from "../disk/files";
import { AnteroomError } from "../model/errors";
import { FOREIGN_PATIENCE_MS, identityOf, isAlive } from "./process-identity";

const EXTENSION = ".claim";
const LOCK_PATIENCE_MS = 120_000;

/** Claims that this process gave up but could not remove. They must not block it. */
const abandoned = new Set<string>();

/** A file named after a process, which counts for as long as that process lives. */
export class Claim implements Disposable {
  readonly path: string;
  private readonly heartbeat: NodeJS.Timeout;

  constructor(folder: string, pid = process.pid) {
    this.path = join(folder, `${identityOf(pid)}-${uniqueName()}${EXTENSION}`);
    disk.ensureFolder(folder);
    this.heartbeat = setInterval(() => this.touch(), FOREIGN_PATIENCE_MS / 5).unref();
    try {
      disk.create(this.path, []);
    } catch (error) {
      // The name may be there all the same, and would hold the lock for as long as this process lives.
      this[Symbol.dispose]();
      throw error;
    }
  }

  [Symbol.dispose](): void {
    clearInterval(this.heartbeat);
    try {
      disk.remove(this.path);
    } catch {
      // Throwing here would hide the result of the work. The claim lapses when this process ends.
      abandoned.add(this.path);
    }
  }

  private touch(): void {
    try {
      disk.setModified(this.path, Date.now());
    } catch {
      // Only a process in another container reads the time, and it allows for missed beats.
    }
  }
}

/** The claims in a folder whose processes live. The others are removed, which is safe as no name recurs. */
export function liveClaims(folder: string): string[] {
  return disk.list(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = name.endsWith(EXTENSION) ? disk.stat(path) : undefined;
    if (!stats) return [];
    if (!abandoned.has(path) && isAlive(name, stats.mtimeMs)) return [path];
    disk.remove(path);
    return [];
  });
}

/** Claim first, then look: of two processes that race, at least one sees the other and backs off. */
export function tryLock(folder: string): Claim | undefined {
  if (liveClaims(folder).length > 0) return undefined;
  const claim = new Claim(folder);
  let isAlone = false;
  try {
    isAlone = liveClaims(folder).every((path) => path === claim.path);
    return isAlone ? claim : undefined;
  } finally {
    if (!isAlone) claim[Symbol.dispose]();
  }
}

export async function lock(folder: string): Promise<Claim> {
  for (let waitedMs = 0; waitedMs < LOCK_PATIENCE_MS; ) {
    const claim = tryLock(folder);
    if (claim) return claim;
    const pauseMs = 2 + Math.random() * Math.min(100, 10 + waitedMs / 4);
    await sleep(pauseMs);
    waitedMs += pauseMs;
  }
  throw new AnteroomError(
    "failed",
    `Another Anteroom process is still busy in this workspace. Its id starts the name of the file in ${folder}.`,
  );
}
