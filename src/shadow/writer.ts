import { join } from "node:path";
import { disk } from "../disk/disk";
import { isPlainFolder, removeTree, uniqueName } from "../disk/files";
import { readState } from "../disk/read-state";
import { matches, type Stamp, stampOf } from "../disk/stamp";
import { moveIfVacant } from "../disk/swap";
import { hasErrno } from "../model/errors";
import { type FileState, sameState } from "../model/file-state";
import { parentOf } from "../model/paths";
import type { BaseEntry } from "./base";

/** How long a write through a descriptor that was opened before a swap is still caught. */
const GRACE_MS = 30_000;

/** What goes into a path: a file or symlink that is ready in the spare folder, a folder, or nothing. */
export type Replacement = { spare: string } | "directory" | "absent";

/** A file that was taken out of the shadow while the agent may have been writing it. */
export interface Displaced {
  /** The path's base at the time. */
  base: BaseEntry;
  file: string;
  was: FileState;
  stamp: Stamp;
  since: number;
}

/**
 * Swaps files in a shadow under a running agent. Nothing is overwritten: the old file is moved aside and
 * watched for a while, and the new one takes the name only if the agent has not.
 */
export class ShadowWriter {
  /** While no agent is running, a new file can be written straight into place. */
  isAlone = false;
  private displaced: Displaced[] = [];

  constructor(
    private readonly root: string,
    /** On the shadow's file system, out of the agent's sight. */
    private readonly spareFolder: string,
  ) {}

  /** For when no agent is running. */
  clear(): void {
    this.displaced = [];
    removeTree(this.spareFolder);
    disk.ensureFolder(this.spareFolder);
  }

  spareName(): string {
    return join(this.spareFolder, uniqueName());
  }

  /** `was` is what the path held a moment ago. False if the agent is in the way. */
  swap(base: BaseEntry, was: FileState, next: Replacement): boolean {
    const place = `${this.root}/${base.path}`;
    try {
      // The agent may have put a symlink where a folder was.
      if (!isPlainFolder(this.root, parentOf(base.path))) return false;
      if (was.kind === "directory") {
        disk.removeEmptyFolder(place);
      } else if (was.kind !== "absent") {
        const file = this.spareName();
        disk.rename(place, file);
        this.displaced.push({ base, file, was, stamp: null, since: Date.now() });
      }
      if (next === "directory") disk.makeFolder(place);
      return typeof next === "string" || moveIfVacant(next.spare, place);
    } catch (error) {
      if (hasErrno(error, "ENOENT", "ENOTDIR", "ENOTEMPTY", "EEXIST", "EACCES", "EPERM", "EBUSY"))
        return false;
      throw error;
    }
  }

  /** Hands over each displaced file that was written after all, and lets go of the old ones. */
  lateWrites(): Displaced[] {
    const written: Displaced[] = [];
    for (const displaced of this.displaced.splice(0)) {
      const stats = disk.stat(displaced.file);
      const isIntact =
        matches(displaced.stamp, stats) || sameState(readState(displaced.file, stats), displaced.was);
      if (!isIntact) written.push(displaced);
      else if (Date.now() - displaced.since > GRACE_MS) disk.remove(displaced.file);
      else this.displaced.push({ ...displaced, stamp: stampOf(stats) });
    }
    return written;
  }
}
