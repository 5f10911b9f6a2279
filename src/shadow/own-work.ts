import { findRenames } from "../diff/renames";
import { disk } from "../disk/disk";
import { pathWithin } from "../disk/files";
import type { Mirror } from "../git/mirror";
import { type Delta, isChange, isFolderOnly } from "../model/change";
import { ABSENT, DIRECTORY, type FileState, sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { remembered } from "../model/maps";
import { ancestorsOf, byPath, isAtOrUnder, nameOf, type WorkspacePath } from "../model/paths";
import { GitBase } from "./git-base";
import { deltaOf, ownChanges } from "./ignored-changes";
import { isInDependencies } from "./ignored-files";
import type { ShadowTree } from "./tree";

/** Among more changed ignored files than this, only those with a deleted file's name or size are read. */
const MOST_COMPARED = 20;

/** Turns where the shadow differs from its base into what the agent did, which is what gets reviewed. */
export class OwnWork {
  /** Ignored paths that tracked files have been moved to during this run. */
  readonly destinations = new Set<WorkspacePath>();
  private readonly gitBases = new Map<Mirror, GitBase>();
  private lastMoves: { scans: number; deltas: Delta[] } | undefined;

  constructor(private readonly tree: ShadowTree) {}

  gitBaseOf(mirror: Mirror): GitBase {
    return remembered(this.gitBases, mirror, () => new GitBase(this.tree, mirror));
  }

  deltas(): Delta[] {
    const held = this.tree.held.deltas();
    const [bases, unreadable] = [this.bases(held), new Set(this.unreadable())];
    const rebased = held
      .filter(({ path }) => !unreadable.has(path))
      .map((delta) => ({ ...delta, before: bases.get(delta.path) ?? delta.before }))
      .filter(isChange);
    // A folder that came or went with a branch is no change, unless the agent has put something in it.
    const fromGit = new Set([...bases.keys()].flatMap(ancestorsOf));
    const isFromGit = (delta: Delta): boolean => isFolderOnly(delta) && fromGit.has(delta.path);
    const arriving = rebased.filter((delta) => !isFromGit(delta) && delta.after.kind !== "absent");
    const needed = new Set(arriving.flatMap(({ path }) => ancestorsOf(path)));
    const deltas = rebased.filter((delta) => !isFromGit(delta) || needed.has(delta.path));
    return [...deltas, ...this.movedIntoIgnored(deltas), ...this.outOfSightBeside(deltas)].sort(byPath);
  }

  /** What git had put at each held path before the agent wrote there, where that is not the base. */
  bases(held = this.tree.held.deltas()): Map<WorkspacePath, FileState> {
    const tops = this.tree.mirrors
      .map((mirror) => ({ mirror, top: pathWithin(this.tree.root, mirror.top) ?? "" }))
      .sort((a, b) => a.top.length - b.top.length);
    const files = held.filter((delta) => !isFolderOnly(delta));
    const owners = files.map(({ path }) => tops.findLast(({ top }) => isAtOrUnder(path, top))?.mirror);
    return new Map(
      tops.flatMap(({ mirror }) => [
        ...this.gitBaseOf(mirror).basesOf(files.filter((_, index) => owners[index] === mirror)),
      ]),
    );
  }

  /** The held paths whose version in the workspace the user may not read, and so cannot review or replace. */
  unreadable(): WorkspacePath[] {
    const workspace = this.tree.tracked.scanner.view();
    const open = (path: WorkspacePath): boolean => {
      const stats = workspace.stat(path);
      const isPlainlyReadable = stats?.uid === process.getuid?.() && stats && (stats.mode & 0o400) !== 0;
      if (stats?.isFile() && !isPlainlyReadable) [...disk.chunks(workspace.absolute(path), 0, 0)];
      return true;
    };
    return this.tree.held.paths().filter((path) => !workspace.ifReadable(() => open(path)));
  }

  /** The files that the agent changed outside a sparse checkout. */
  outOfSight(): Delta[] {
    return this.tree.mirrors.flatMap((mirror) => this.gitBaseOf(mirror).outOfSight());
  }

  /** Those and the folders that they need, but for what is found already. */
  private outOfSightBeside(found: readonly Delta[]): Delta[] {
    const files = this.outOfSight();
    if (files.length === 0) return [];
    const needed = files.flatMap(({ path, after }) => (after.kind === "absent" ? [] : ancestorsOf(path)));
    const folders = [...new Set(needed)]
      .filter((path) => this.tree.base.stateOf(path).kind === "absent")
      .map((path) => ({ path, before: ABSENT, after: DIRECTORY }));
    const known = new Set(found.map(({ path }) => path));
    return [...folders, ...files].filter(({ path }) => !known.has(path));
  }

  /** Without its other half, such a move would be committed as a deletion. */
  private movedIntoIgnored(deltas: readonly Delta[]): Delta[] {
    const deleted = deltas.filter((delta) => delta.after.kind === "absent" && !isFolderOnly(delta));
    if (deleted.length === 0) return [];
    const { scans } = this.tree;
    if (this.lastMoves?.scans !== scans) this.lastMoves = { scans, deltas: this.findMoves(deltas, deleted) };
    for (const { path } of this.lastMoves.deltas) this.destinations.add(path);
    return this.lastMoves.deltas;
  }

  private findMoves(deltas: readonly Delta[], deleted: readonly Delta[]): Delta[] {
    const { tree } = this;
    const names = new Set(deleted.map(({ path }) => nameOf(path)));
    const sizes = new Set(deleted.map(({ before }) => (before.kind === "file" ? before.size : undefined)));
    const written = ownChanges(tree).filter(
      ({ path, file, isFolder }) => file && !isFolder && !isInDependencies(path) && !tree.isInWorktree(path),
    );
    const workspace = tree.reader.workspace();
    const candidates = written.flatMap((change) => {
      const isAlike = names.has(nameOf(change.path)) || sizes.has(disk.stat(change.file ?? "")?.size ?? -1);
      if (!isAlike && written.length > MOST_COMPARED) return [];
      return deltaOf(tree, workspace, change, isAlike ? LIMITS.bytesPerFile : LIMITS.diffBytes) ?? [];
    });
    if (candidates.length === 0) return [];
    const { read } = tree.store.blobs;
    const explained = new Set(findRenames(deltas, read).values());
    const created = candidates.map((delta) => ({ ...delta, before: ABSENT }));
    const renames = findRenames([...deleted.filter((delta) => !explained.has(delta)), ...created], read);
    const targets = new Set([...renames.keys()].map(({ path }) => path));
    return candidates.filter(({ path, before, after }) => targets.has(path) && !sameState(before, after));
  }
}
