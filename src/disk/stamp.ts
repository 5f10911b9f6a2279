import type { Stats } from "node:fs";
import { type Content, hashFile } from "./read-state";

/** While these hold, a file need not be read again. Null matches nothing. */
export type Stamp = [size: number, modifiedMs: number, changedMs: number, inode: number] | null;

/** Longer than one tick of a file system's clock: a few milliseconds, or up to two seconds on old ones. */
const FINE_TICK_MS = 40;
const COARSE_TICK_MS = 2500;

/** Whether a write made from now on is sure to get a later time than this. */
export function isSettled(timeMs: number): boolean {
  return Date.now() - timeMs > (timeMs % 10 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
}

export function rawStamp(stats: Stats): NonNullable<Stamp> {
  return [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino];
}

/** Take it before reading the file. One written this very tick could change unseen, so it gets no stamp. */
export function stampOf(stats: Stats | undefined): Stamp {
  return stats && isSettled(Math.max(stats.ctimeMs, stats.mtimeMs)) ? rawStamp(stats) : null;
}

export function matches(stamp: Stamp, stats: Stats | undefined): boolean {
  return (
    stamp !== null &&
    stamp[0] === stats?.size &&
    stamp[1] === stats.mtimeMs &&
    stamp[2] === stats.ctimeMs &&
    stamp[3] === stats.ino
  );
}

/** Hashes files, and reads one again only once its stamp has changed. */
export class FileHashes {
  private readonly known = new Map<string, { stamp: Stamp; content: Content }>();

  readonly of = (path: string, stats: Stats): Content => {
    const known = this.known.get(path);
    if (known && matches(known.stamp, stats)) return known.content;
    const fresh = { stamp: stampOf(stats), content: hashFile(path) };
    this.known.set(path, fresh);
    return fresh.content;
  };
}
