import { basename, dirname, join, resolve, sep } from "node:path";
import { disk } from "../disk/disk";
import { exists, pathWithin, realPathSoFar } from "../disk/files";
import { hashBytes, isSpecial } from "../disk/read-state";
import { TreeView } from "../disk/tree-view";
import type { Draft, DraftEntry } from "../edits/draft";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import {
  ABSENT,
  type BlobId,
  DEFAULT_FILE_MODE,
  DIRECTORY,
  type FileState,
  isExecutable,
  sameState,
} from "../model/file-state";
import { LIMITS } from "../model/limits";
import {
  ancestorsOf,
  byPath,
  childOf,
  foldPath,
  isAtOrUnder,
  nameOf,
  parentOf,
  type WorkspacePath,
} from "../model/paths";
import { count } from "../model/text";
import type { Store } from "../store/store";

const MOST_LINKS = 40;

/** The workspace with some deltas laid over it. Nothing is written but blobs. */
export class WorkspaceDraft implements Draft {
  private readonly tree: TreeView;
  private readonly staged: Map<WorkspacePath, Delta>;
  /** Workspace files as they were read, so that an edit's base is the very bytes that it was made on. */
  private readonly readings = new Map<WorkspacePath, Uint8Array>();

  constructor(
    private readonly store: Store,
    deltas: readonly Delta[] = [],
  ) {
    this.tree = new TreeView(store.root);
    this.staged = new Map(deltas.map((delta) => [delta.path, delta]));
  }

  deltas(): Delta[] {
    return [...this.staged.values()].filter(({ before, after }) => !sameState(before, after)).sort(byPath);
  }

  /** The blob that the workspace had at a path when this draft read it. */
  seenAt(path: WorkspacePath): BlobId | undefined {
    const bytes = this.readings.get(path);
    return bytes && hashBytes(bytes);
  }

  /** The real path that a spelling means. Denies one that leaves the workspace. */
  resolve(spelled: string, { link = false } = {}): WorkspacePath {
    if (spelled.includes("\0")) throw new AnteroomError("invalid", "A path cannot hold a NUL character.");
    if (spelled.split(sep === "/" ? "/" : /[/\\]/).includes("..")) throw outside(spelled, 'has ".." in it');
    return this.walk(this.inside(resolve(this.store.root, spelled), spelled), link, spelled, MOST_LINKS);
  }

  read(spelled: string, options?: { link: boolean }): DraftEntry | undefined {
    const path = this.resolve(spelled, options);
    const shape = this.shapeOf(path);
    if (shape.kind === "absent") return undefined;
    if (shape.kind !== "file") return shape;
    if (shape.size > LIMITS.patchBytes) {
      throw new AnteroomError(
        "invalid",
        `${path} has more than ${count(LIMITS.patchBytes, "byte")}, too many to read or edit in place.`,
      );
    }
    const after = this.staged.get(path)?.after;
    const bytes =
      after?.kind === "file"
        ? this.store.blobs.read(after.blob)
        : (this.readings.get(path) ?? disk.read(this.tree.absolute(path)));
    if (!after) this.readings.set(path, bytes);
    return { kind: "file", bytes, executable: isExecutable(shape.mode) };
  }

  /** The names in a folder, given by its resolved path. */
  names(folder: WorkspacePath): string[] {
    const staged = [...this.staged.keys()].filter((path) => parentOf(path) === folder).map(nameOf);
    return [...new Set([...this.tree.names(folder), ...staged])]
      .filter((name) => this.shapeOf(childOf(folder, name)).kind !== "absent")
      .sort();
  }

  isEmptyFolder(spelled: string): boolean {
    const path = this.resolve(spelled, { link: true });
    return path !== "" && this.shapeOf(path).kind === "directory" && this.names(path).length === 0;
  }

  write(spelled: string, bytes: Uint8Array, { executable }: { executable?: boolean } = {}): void {
    const path = this.resolve(spelled);
    const shape = this.shapeOf(path);
    if (shape.kind === "directory") throw new AnteroomError("invalid", `${spelled} is a folder.`);
    const mode = shape.kind === "file" ? shape.mode : DEFAULT_FILE_MODE;
    // As git does, whoever may read the file may run it.
    const asked = executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
    const isAsked = executable !== undefined && executable !== isExecutable(mode);
    this.stage(path, { kind: "file", ...this.store.blobs.put(bytes), mode: isAsked ? asked : mode });
  }

  link(spelled: string, target: string): void {
    const path = this.resolve(spelled, { link: true });
    if (this.shapeOf(path).kind === "directory")
      throw new AnteroomError("invalid", `${spelled} is a folder.`);
    this.stage(path, { kind: "symlink", target });
  }

  remove(spelled: string): void {
    for (const path of this.subtree(this.resolve(spelled, { link: true })).reverse())
      this.stage(path, ABSENT);
  }

  move(fromSpelled: string, toSpelled: string): void {
    const from = this.resolve(fromSpelled, { link: true });
    const resolved = this.resolve(toSpelled, { link: true });
    // Where case is ignored, a change of case resolves to the file itself.
    const to = resolved === from ? childOf(parentOf(from), nameOf(toSpelled.split(sep).join("/"))) : resolved;
    if (this.shapeOf(to).kind !== "absent")
      throw new AnteroomError("invalid", `${toSpelled} already exists.`);
    if (isAtOrUnder(to, from))
      throw new AnteroomError("invalid", `${fromSpelled} cannot be moved into itself.`);
    const entries = this.subtree(from).map((path) => ({ path, state: this.deltaAt(path).after }));
    for (const { path } of entries.toReversed()) this.stage(path, ABSENT);
    for (const { path, state } of entries) this.stage(to + path.slice(from.length), state);
  }

  private subtree(path: WorkspacePath): WorkspacePath[] {
    if (path === "") throw outside(".", "is the workspace itself");
    const inner = this.shapeOf(path).kind === "directory" ? this.names(path) : [];
    return [path, ...inner.flatMap((name) => this.subtree(childOf(path, name)))];
  }

  private stage(path: WorkspacePath, after: FileState): void {
    for (const folder of after.kind === "absent" ? [] : ancestorsOf(path).reverse()) {
      const { kind } = this.shapeOf(folder);
      if (kind === "absent") this.staged.set(folder, { ...this.deltaAt(folder), after: DIRECTORY });
      else if (kind !== "directory")
        throw new AnteroomError("invalid", `${path} cannot be made: ${folder} is not a folder.`);
    }
    this.staged.set(path, { ...this.deltaAt(path), after });
    if (this.staged.size > 2 * LIMITS.filesPerTransaction) {
      throw new AnteroomError(
        "invalid",
        `A transaction takes at most ${count(LIMITS.filesPerTransaction, "file")}.`,
      );
    }
  }

  private deltaAt(path: WorkspacePath): Delta {
    const known = this.staged.get(path);
    if (known) return known;
    const stats = this.tree.stat(path);
    if (stats && isSpecial(stats)) throw new AnteroomError("invalid", `${path} is a socket, pipe or device.`);
    const [{ blobs }, bytes] = [this.store, this.readings.get(path)];
    const before = this.tree.state(path, (file) => (bytes ? blobs.put(bytes) : blobs.putFile(file)));
    return { path, before, after: before };
  }

  /** A path's state, but with no blob, as its content is not read. */
  private shapeOf(path: WorkspacePath): FileState {
    return (
      this.staged.get(path)?.after ??
      this.tree.state(path, (file) => ({ blob: "", size: disk.stat(file)?.size ?? 0 }))
    );
  }

  private inside(absolute: string, spelled: string): WorkspacePath {
    const { root } = this.store;
    // The workspace itself may be reached through a symlink, as /tmp is on macOS.
    const path =
      pathWithin(root, absolute) ??
      pathWithin(root, join(realPathSoFar(dirname(absolute)), basename(absolute))) ??
      (realPathSoFar(absolute) === root ? "" : undefined);
    if (path === undefined) throw outside(spelled, "leads outside the workspace");
    return path;
  }

  private walk(
    path: WorkspacePath,
    keepsFinalLink: boolean,
    spelled: string,
    linksLeft: number,
  ): WorkspacePath {
    const names = path === "" ? [] : path.split("/");
    let at = "";
    for (const [index, name] of names.entries()) {
      at = childOf(at, this.actualName(at, name));
      const shape = this.shapeOf(at);
      if (shape.kind !== "symlink" || (keepsFinalLink && index === names.length - 1)) continue;
      if (linksLeft === 0) throw new AnteroomError("invalid", `${spelled} is a loop of symlinks.`);
      const onward = resolve(this.tree.absolute(parentOf(at)), shape.target, ...names.slice(index + 1));
      return this.walk(this.inside(onward, spelled), keepsFinalLink, spelled, linksLeft - 1);
    }
    return at;
  }

  /** On a file system that ignores case, the spelling that the folder has. */
  private actualName(folder: WorkspacePath, name: string): string {
    const path = childOf(folder, name);
    if (this.staged.has(path) || this.tree.names(folder).has(name) || !exists(this.tree.absolute(path)))
      return name;
    const isThere = (other: string): boolean => this.shapeOf(childOf(folder, other)).kind !== "absent";
    return (
      [...this.tree.names(folder)].find((other) => foldPath(other) === foldPath(name) && isThere(other)) ??
      name
    );
  }
}

function outside(spelled: string, why: string): AnteroomError {
  return new AnteroomError("denied", `${spelled} ${why}, so it is denied.`);
}
