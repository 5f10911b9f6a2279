import { join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { exists, isPlainFolder, removeTree, replaceFile, uniqueName } from "../disk/files";
import { readJson, unlessDamaged } from "../disk/json";
import { readState } from "../disk/read-state";
import { matches, type Stamp, stampOf } from "../disk/stamp";
import { moveIfVacant } from "../disk/swap";
import { hasErrno } from "../model/errors";
import { type FileState, fileStateSchema, sameState } from "../model/file-state";
import { parentOf, type WorkspacePath } from "../model/paths";
import { type BaseEntry, baseEntrySchema } from "./base";

/** How long a write to a file that the agent had not changed is still caught after a swap. */
const GRACE_MS = 30_000;
const NOTE = ".json";

/** What goes into a path: a file or symlink that is ready in the spare folder, a folder, or nothing. */
export type Replacement = { spare: string } | "directory" | "absent";

const displacedSchema = z.object({
  /** The path's base at the time. */
  base: baseEntrySchema,
  /** What the file held when it was last looked at. */
  was: fileStateSchema,
});
/** A file that was taken out of the shadow while the agent may have been writing it. */
export type Displaced = z.infer<typeof displacedSchema> & { file: string };

/**
 * Swaps files in a shadow under a running agent. Nothing is overwritten: the old file is moved aside and
 * watched for a while, and the new one takes the name only if the agent has not.
 */
export class ShadowWriter {
  /** While no agent is running, a new file can be written straight into place. */
  isAlone = false;
  private readonly displaced = new Map<string, Displaced & { stamp: Stamp; since: number }>();

  constructor(
    private readonly root: string,
    /** On the shadow's file system, out of the agent's sight. */
    readonly spareFolder: string,
  ) {
    for (const note of disk.list(spareFolder).filter((name) => name.endsWith(NOTE))) {
      const file = join(spareFolder, note.slice(0, -NOTE.length));
      const displaced = exists(file) && unlessDamaged(() => readJson(file + NOTE, displacedSchema));
      if (displaced) this.displaced.set(file, { ...displaced, file, stamp: null, since: Date.now() });
    }
  }

  /** For when no agent is running. */
  clear(): void {
    this.displaced.clear();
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
        this.watch({ base, file, was });
      }
      if (next === "directory") disk.makeFolder(place);
      return typeof next === "string" || moveIfVacant(next.spare, place);
    } catch (error) {
      if (hasErrno(error, "ENOENT", "ENOTDIR", "ENOTEMPTY", "EEXIST", "EACCES", "EPERM", "EBUSY"))
        return false;
      throw error;
    }
  }

  /** A file that the agent has written may still be open, even after the run. So it is watched from then on. */
  watch({ base, file, was }: Displaced): void {
    this.displaced.set(file, { base, file, was, stamp: null, since: Date.now() });
    if (!sameState(was, base.state)) replaceFile(file + NOTE, JSON.stringify({ base, was }));
  }

  /** Where a file in the spare folder was taken from. */
  originOf(name: string): WorkspacePath | undefined {
    return this.displaced.get(join(this.spareFolder, name))?.base.path;
  }

  /** Hands over each displaced file that was written after all, and lets go of the old ones. */
  lateWrites(): Displaced[] {
    return [...this.displaced.values()].filter((displaced) => {
      const { base, file, was, since } = displaced;
      const stats = disk.stat(file);
      const isWritten = !matches(displaced.stamp, stats) && !sameState(readState(file, stats), was);
      const isOld = !isWritten && sameState(was, base.state) && Date.now() - since > GRACE_MS;
      displaced.stamp = stampOf(stats);
      if (isWritten || isOld) this.displaced.delete(file);
      if (isOld) disk.remove(file);
      return isWritten;
    });
  }
}
