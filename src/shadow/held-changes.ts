import type { Stats } from "node:fs";
import { disk } from "../disk/disk";
import { readState } from "../disk/read-state";
import { matches, type Stamp, stampOf } from "../disk/stamp";
import type { Delta } from "../model/change";
import { AnteroomError, hasErrno } from "../model/errors";
import { ABSENT, type FileState, sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { ancestorsOf, byPath, type WorkspacePath } from "../model/paths";
import { count } from "../model/text";
import type { Blobs } from "../store/blobs";
import type { BaseEntry, BaseIndex } from "./base";
import type { Relocation } from "./relocation";
import type { Scanner } from "./scanner";

/** Where the shadow differs from the base: the agent's work, with its content in the store. */
export class HeldChanges {
  private readonly held = new Map<WorkspacePath, { state: FileState; stamp: Stamp }>();

  constructor(
    readonly scanner: Scanner,
    private readonly base: BaseIndex,
    private readonly blobs: Blobs,
    private readonly links: Relocation,
    private readonly workspaceRoot: string,
  ) {}

  paths(): WorkspacePath[] {
    return [...this.held.keys()];
  }

  /** What the shadow had at the latest scan. */
  stateOf(path: WorkspacePath): FileState {
    return this.held.get(path)?.state ?? this.base.stateOf(path);
  }

  scan(starts: Iterable<WorkspacePath>): void {
    const suspects = this.scanner.scan(starts, this.held);
    const comeOrGone = [...suspects].filter(
      ([path, found]) => found === "nothing" || (found === "file" && !this.base.get(path)),
    );
    if (comeOrGone.length > LIMITS.filesPerTransaction) {
      const [found, most] = [count(comeOrGone.length, "file"), count(LIMITS.filesPerTransaction, "file")];
      throw new AnteroomError(
        "invalid",
        `The agent changed ${found}, and a transaction takes at most ${most}.`,
      );
    }
    for (const [path, found] of suspects) {
      try {
        this.examine(path, found === "nothing" ? undefined : disk.stat(`${this.scanner.root}/${path}`));
      } catch (error) {
        if (hasErrno(error, "EACCES", "EPERM", "EBUSY")) this.scanner.obstacles.set(path, "unreadable");
        else if (hasErrno(error, "ENOENT", "ENOTDIR", "EISDIR", "EINVAL")) this.examine(path, undefined);
        else throw error;
      }
    }
  }

  /** The net change, with the old content stored too. */
  deltas(): Delta[] {
    const deltas = [...this.held].map(([path, { state }]) => ({
      path,
      before: this.storeBase(path),
      after: state,
    }));
    // A new folder with nothing but ignored files or a repository in it is not the agent's change to make.
    const forObstacles = new Set([...this.scanner.obstacles.keys()].flatMap(ancestorsOf));
    const isOnlyForObstacles = ({ path, before, after }: Delta): boolean =>
      before.kind === "absent" && after.kind === "directory" && forObstacles.has(path);
    const needed = new Set(
      deltas.filter((delta) => !isOnlyForObstacles(delta)).flatMap(({ path }) => ancestorsOf(path)),
    );
    return deltas.filter((delta) => needed.has(delta.path) || !isOnlyForObstacles(delta)).sort(byPath);
  }

  /** Records that the shadow has `state`, after Anteroom wrote there or moved the base. */
  note(path: WorkspacePath, state: FileState, stamp: Stamp = null): void {
    if (sameState(state, this.base.stateOf(path))) this.held.delete(path);
    else this.held.set(path, { state, stamp });
  }

  /** Copies a base's content from the pack into the store. False if it is not to be had there. */
  storeContent({ state, packedAt }: BaseEntry): boolean {
    if (state.kind !== "file") return false;
    if (packedAt !== undefined && !this.blobs.has(state.blob))
      this.blobs.putChunks(this.base.pack.read(packedAt, state.size));
    return this.blobs.has(state.blob);
  }

  private examine(path: WorkspacePath, stats: Stats | undefined): void {
    if (matches(this.held.get(path)?.stamp ?? null, stats)) return;
    if (stats && stats.size > LIMITS.bytesPerFile) {
      this.scanner.obstacles.set(path, "too-large");
      return;
    }
    const file = `${this.scanner.root}/${path}`;
    const stamp = stampOf(stats);
    const entry = this.base.get(path);
    const seen = stats ? this.links.outOfShadow(readState(file, stats)) : ABSENT;
    const isBase = sameState(seen, entry?.state ?? ABSENT);
    if (isBase && entry && stamp) this.base.set({ ...entry, shadow: stamp });
    this.note(path, seen.kind === "file" && !isBase ? { ...seen, ...this.blobs.putFile(file) } : seen, stamp);
  }

  /** A path's base, with its content in the store. */
  storeBase(path: WorkspacePath): FileState {
    const entry = this.base.get(path);
    // A file too large for the pack can come from the workspace, if that still has it.
    if (entry?.state.kind === "file" && !this.storeContent(entry)) {
      readState(`${this.workspaceRoot}/${path}`, undefined, this.blobs.putFile);
    }
    return entry?.state ?? ABSENT;
  }
}
