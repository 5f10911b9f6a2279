import type { Stats } from "node:fs";
import { disk } from "../disk/disk";
import { isPlainFolder } from "../disk/files";
import { type Content, contentOfBytes, hashBytes, readState } from "../disk/read-state";
import { isSettled, matches, rawStamp, type Stamp, stampOf } from "../disk/stamp";
import type { Delta } from "../model/change";
import { hasErrno } from "../model/errors";
import { ABSENT, type FileState, type RegularFile, sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { comparePaths, parentOf, type WorkspacePath } from "../model/paths";
import type { Blobs } from "../store/blobs";
import type { BaseEntry, BaseIndex } from "./base";
import type { HeldChanges } from "./held-changes";
import type { Relocation } from "./relocation";
import type { Scanner } from "./scanner";
import type { Displaced, Replacement, ShadowWriter } from "./writer";

const MOST_REPLACED_VERSIONS = 30;

/** A workspace file as it was read. Small files come with their bytes, so that one read serves all. */
interface Reading {
  state: FileState;
  stats: Stats | undefined;
  bytes?: Buffer;
}

/** A change that was seen in the workspace. */
export interface WorkspaceChange extends Delta {
  /** Puts the content of both sides into the store. False if either is no longer to be had. */
  store(): boolean;
}

/** Keeps the files that git does not ignore in step between a workspace and its shadow. */
export class TrackedFiles {
  /** Workspace paths that may differ from the base, with what each held when last read. */
  private readonly behind = new Map<WorkspacePath, { state: FileState; stamp: Stamp } | undefined>();
  /** Writes of the agent's that raced with a swap and could not be put back, and the files that hold them. */
  readonly strays: { path: WorkspacePath; file: string }[] = [];
  /** The versions, oldest first, that the user's saves have replaced since the agent last could have looked. */
  readonly replaced = new Map<WorkspacePath, { versions: BaseEntry[]; at: number }>();

  constructor(
    readonly scanner: Scanner,
    readonly held: HeldChanges,
    private readonly base: BaseIndex,
    private readonly writer: ShadowWriter,
    private readonly blobs: Blobs,
    private readonly links: Relocation,
  ) {}

  scanWorkspace(starts: Iterable<WorkspacePath>): void {
    for (const path of this.scanner.scan(starts, this.behind).keys())
      this.behind.set(path, this.behind.get(path));
  }

  /** The paths that the next `follow` will look at. */
  pending(): Iterable<WorkspacePath> {
    return this.behind.keys();
  }

  /**
   * Brings the workspace's changes to the shadow, wherever the agent has not been. Returns every path that
   * has newly changed in the workspace, followed or not. `spared` is the agent's work that no scan finds.
   */
  follow(spared: ReadonlySet<WorkspacePath> = new Set()): WorkspaceChange[] {
    const workspace = this.scanner.view();
    const paths = [...this.behind.keys()].filter((path) => !spared.has(path)).sort(comparePaths);
    // What has gone goes first and deepest first, which empties folders and frees names.
    const gone = paths.filter((path) => !workspace.isListed(path)).reverse();
    const changed: WorkspaceChange[] = [];
    for (const path of [...gone, ...paths.filter((path) => workspace.isListed(path))]) {
      try {
        const [entry, last] = [this.entryOf(path), this.behind.get(path)];
        const after = this.followPath(path, workspace.stat(path));
        if (after)
          changed.push(
            this.changeFrom(last ? { ...entry, state: last.state, packedAt: undefined } : entry, after),
          );
      } catch (error) {
        if (hasErrno(error, "EACCES", "EPERM", "EBUSY")) this.scanner.obstacles.set(path, "unreadable");
        else if (!hasErrno(error, "ENOENT", "ENOTDIR", "EISDIR", "EINVAL", "EEXIST")) throw error;
      }
    }
    this.rescueLateWrites();
    return changed;
  }

  /** Writes stored content into the shadow. False if the agent has changed the path since the last scan. */
  put(path: WorkspacePath, state: FileState): boolean {
    const was = this.held.stateOf(path);
    if (sameState(was, state)) return true;
    const found = readState(this.inShadow(path));
    if (!sameState(this.links.outOfShadow(found), was)) return false;
    const next = this.replacementFor(state, (spare, { blob, mode }) => {
      this.blobs.copyTo(blob, spare, mode);
      return true;
    });
    if (!next || !this.writer.swap(this.entryOf(path), found, next)) return false;
    this.held.note(path, state);
    return true;
  }

  /** Makes `state`, whose content is stored, what both sides are compared with. */
  moveBase(path: WorkspacePath, state: FileState): void {
    const entry = this.entryOf(path);
    const isSame = sameState(state, entry.state);
    const isPackable =
      !isSame && state.kind === "file" && state.size <= LIMITS.diffBytes && this.blobs.has(state.blob);
    const packedAt = isPackable ? this.base.pack.add(this.blobs.read(state.blob)) : undefined;
    this.setBase(isSame ? entry : { ...entry, state, packedAt });
  }

  /** The same, for an entry whose content is packed already. */
  setBase(entry: BaseEntry): void {
    const inShadow = this.held.stateOf(entry.path);
    this.base.set({ ...entry, workspace: null, shadow: null });
    this.held.note(entry.path, inShadow);
    this.behind.set(entry.path, undefined);
    this.replaced.delete(entry.path);
  }

  /** Takes in what the agent wrote to files that had been swapped out, so that it is held like any other write. */
  rescueLateWrites(): void {
    for (const displaced of this.writer.lateWrites()) {
      if (this.carryOverAppended(displaced)) continue;
      const { base, file, was } = displaced;
      const now = readState(this.inShadow(base.path));
      const isAsWeLeftIt = sameState(this.links.outOfShadow(now), this.held.stateOf(base.path));
      const isOurs = isAsWeLeftIt && sameState(this.held.stateOf(base.path), this.base.stateOf(base.path));
      if (isOurs && this.writer.swap(this.entryOf(base.path), now, { spare: file })) {
        this.setBase(base);
        this.moveBase(base.path, this.links.outOfShadow(was));
        this.held.scan([base.path]);
      } else {
        this.strays.push({ path: base.path, file });
      }
    }
  }

  /** What a descriptor that is still open has added goes to the end of the file that has the name now. */
  private carryOverAppended({ base, file, was }: Displaced): boolean {
    const [place, size] = [this.inShadow(base.path), disk.stat(file)?.size ?? 0];
    if (was.kind !== "file" || size <= was.size || size > LIMITS.diffBytes) return false;
    const [bytes, now] = [disk.read(file), disk.stat(place)];
    const canTakeIt = now ? now.isFile() && (now.mode & 0o200) !== 0 : !sameState(was, base.state);
    const isAppended = hashBytes(bytes.subarray(0, was.size)) === was.blob;
    if (!isAppended || !canTakeIt || !isPlainFolder(this.held.scanner.root, parentOf(base.path)))
      return false;
    if (!now) disk.create(place, [], was.mode);
    disk.append(place, bytes.subarray(was.size));
    this.writer.watch({ base, file, was: { ...was, ...this.blobs.put(bytes) } });
    this.held.scan([base.path]);
    return true;
  }

  private changeFrom(was: BaseEntry, after: FileState): WorkspaceChange {
    const { path, state: before } = was;
    const store = (): boolean => {
      const workspace = this.scanner.view();
      const now = workspace.ifReadable(() => workspace.state(path, this.blobs.putFile));
      return (
        now !== undefined && sameState(now, after) && (before.kind !== "file" || this.held.storeContent(was))
      );
    };
    return { path, before, after, store };
  }

  /** What is at the path, if it has changed since it was last read. */
  private followPath(path: WorkspacePath, stats: Stats | undefined): FileState | undefined {
    const [entry, last] = [this.entryOf(path), this.behind.get(path)];
    const isTouched = !sameState(this.held.stateOf(path), entry.state);
    if (isTouched && last && matches(last.stamp, stats)) return undefined;

    const stamp = stampOf(stats);
    const reading = this.read(path, stats);
    const { state } = reading;
    this.behind.set(path, { state, stamp });
    if (sameState(state, entry.state)) {
      if (stamp) this.base.set({ ...entry, workspace: stamp });
      this.behind.delete(path);
      return undefined;
    }

    const isSameFolder =
      state.kind === "directory" && this.isInFolder(path) && disk.stat(this.inShadow(path))?.isDirectory();
    const copy = isSameFolder ? { shadow: null } : !isTouched && this.copy(entry, reading);
    if (copy) {
      const versions =
        entry.packedAt === undefined ? [] : [...(this.replaced.get(path)?.versions ?? []), entry];
      if (versions.length > 0)
        this.replaced.set(path, { versions: versions.slice(-MOST_REPLACED_VERSIONS), at: Date.now() });
      const packedAt = reading.bytes && this.base.pack.add(reading.bytes);
      this.base.set({ path, state, packedAt, workspace: stamp, shadow: copy.shadow });
      this.held.note(path, state);
      this.behind.delete(path);
    }
    return last && sameState(last.state, state) ? undefined : state;
  }

  private read(path: WorkspacePath, stats: Stats | undefined): Reading {
    if (!stats) return { state: ABSENT, stats };
    const file = `${this.scanner.root}/${path}`;
    const bytes = stats.isFile() && stats.size <= LIMITS.diffBytes ? disk.read(file) : undefined;
    const known = bytes && ((): Content => contentOfBytes(bytes));
    return { state: readState(file, stats, known), stats, bytes };
  }

  /** The copy's stamp, or false if the agent or the user got in the way. */
  private copy(entry: BaseEntry, reading: Reading): { shadow: Stamp } | false {
    const { path } = entry;
    const { state, stats } = reading;
    const place = this.inShadow(path);
    const isNewFile = entry.state.kind === "absent" && state.kind === "file";
    // A new file keeps its age, for git and make. A replaced one must look newer than what was built from it.
    const age = isNewFile && stats && isSettled(stats.mtimeMs) ? stats.mtimeMs : undefined;
    const write = (to: string, file: RegularFile): boolean => {
      const isFaithful = this.writeCopy(path, reading, to, file);
      if (isFaithful && age !== undefined) disk.setModified(to, age);
      return isFaithful;
    };
    if (isNewFile && this.writer.isAlone && this.isInFolder(path)) {
      // This fails if anything is there, so there is no need to look first.
      if (!write(place, state)) return false;
    } else {
      const found = readState(place);
      const next = sameState(this.links.outOfShadow(found), entry.state) && this.replacementFor(state, write);
      if (!next || !this.writer.swap(entry, found, next)) return false;
    }
    // Any write from here on gives the file a later modification time than the old one that it was given.
    const placed = age === undefined ? undefined : disk.stat(place);
    return {
      shadow: placed && age !== undefined && Math.abs(placed.mtimeMs - age) < 1 ? rawStamp(placed) : null,
    };
  }

  /** False, with nothing left, if a large file changed between being hashed and being copied. */
  private writeCopy(
    path: WorkspacePath,
    { bytes }: Reading,
    to: string,
    { blob, mode }: RegularFile,
  ): boolean {
    if (bytes) {
      disk.create(to, [bytes], mode);
      return true;
    }
    disk.clone(`${this.scanner.root}/${path}`, to);
    const copied = readState(to);
    const isFaithful = copied.kind === "file" && copied.blob === blob;
    if (!isFaithful) disk.remove(to);
    return isFaithful;
  }

  private replacementFor(
    state: FileState,
    write: (spare: string, file: RegularFile) => boolean,
  ): Replacement | undefined {
    if (state.kind === "absent" || state.kind === "directory") return state.kind;
    const spare = this.writer.spareName();
    if (state.kind === "symlink") disk.symlink(this.links.intoShadow(state.target), spare);
    return state.kind === "symlink" || write(spare, state) ? { spare } : undefined;
  }

  private isInFolder(path: WorkspacePath): boolean {
    return parentOf(path) === "" || this.held.stateOf(parentOf(path)).kind === "directory";
  }

  private entryOf(path: WorkspacePath): BaseEntry {
    return this.base.get(path) ?? { path, state: ABSENT, workspace: null, shadow: null };
  }

  private inShadow(path: WorkspacePath): string {
    return `${this.held.scanner.root}/${path}`;
  }
}
