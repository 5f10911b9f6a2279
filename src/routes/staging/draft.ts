import type { Draft, DraftEntry } from "../../edits/draft";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { ABSENT, DEFAULT_FILE_MODE, DIRECTORY, type FileState, isExecutable } from "../../model/file-state";
import { LIMITS } from "../../model/limits";
import { ancestorsOf, childOf, isAtOrUnder, parentOf, type WorkspacePath } from "../../model/paths";
import { POLICY_PATH } from "../../model/policy";
import { count } from "../../model/text";
import type { Store } from "../../store/store";
import { deniedPath, namesIn, resolvePath } from "./resolve-path";
import { StagedTree } from "./staged-tree";

/** Turns edits into deltas, on top of any earlier ones. Nothing is written but blobs. */
export class WorkspaceDraft implements Draft {
  readonly tree: StagedTree;
  /** Workspace files as they were read, so that an edit's base is the very bytes that it was made on. */
  private readonly readings = new Map<WorkspacePath, Uint8Array>();

  constructor(store: Store, deltas: readonly Delta[] = []) {
    this.tree = new StagedTree(store, deltas);
  }

  deltas(): Delta[] {
    return this.tree.deltas();
  }

  /** The real path that a spelling means. Denies one that leaves the workspace, or that the policy hides. */
  resolve(spelled: string, { link = false } = {}): WorkspacePath {
    const path = resolvePath(this.tree, spelled, link);
    if (this.tree.isHidden(path)) throw deniedPath(spelled, `is hidden from agents by ${POLICY_PATH}`);
    return path;
  }

  read(spelled: string, options?: { link: boolean }): DraftEntry | undefined {
    const path = this.resolve(spelled, options);
    const shape = this.tree.shapeOf(path);
    if (shape.kind === "absent") return undefined;
    if (shape.kind !== "file") return shape;
    if (shape.size > LIMITS.patchBytes) {
      throw new AnteroomError(
        "invalid",
        `${path} has more than ${count(LIMITS.patchBytes, "byte")}, too many to read or edit in place.`,
      );
    }
    const isStaged = this.tree.stagedAt(path) !== undefined;
    const bytes = (isStaged ? undefined : this.readings.get(path)) ?? this.tree.bytesOf(path);
    if (!isStaged) this.readings.set(path, bytes);
    return { kind: "file", bytes, executable: isExecutable(shape.mode) };
  }

  isEmptyFolder(spelled: string): boolean {
    const path = this.resolve(spelled, { link: true });
    return path !== "" && this.tree.shapeOf(path).kind === "directory" && this.tree.names(path).length === 0;
  }

  write(spelled: string, bytes: Uint8Array, { executable }: { executable?: boolean } = {}): void {
    const path = this.resolve(spelled);
    const shape = this.tree.shapeOf(path);
    if (shape.kind === "directory" || spelled.endsWith("/")) throw isFolder(spelled);
    const mode = shape.kind === "file" ? shape.mode : DEFAULT_FILE_MODE;
    // As git does, whoever may read the file may run it.
    const asked = executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
    const isAsked = executable !== undefined && executable !== isExecutable(mode);
    this.put(path, { kind: "file", ...this.tree.store.blobs.put(bytes), mode: isAsked ? asked : mode });
  }

  link(spelled: string, target: string): void {
    const path = this.resolve(spelled, { link: true });
    if (this.tree.shapeOf(path).kind === "directory") throw isFolder(spelled);
    this.put(path, { kind: "symlink", target });
  }

  remove(spelled: string): void {
    const top = this.resolve(spelled, { link: true });
    for (const path of this.subtree(top)) this.stage(path, ABSENT);
    this.dropFoldersMadeFor(top);
  }

  move(fromSpelled: string, toSpelled: string): void {
    const from = this.resolve(fromSpelled, { link: true });
    const resolved = this.resolve(toSpelled, { link: true });
    // Where case is ignored, a change of case resolves to the file itself.
    const to = resolved === from ? childOf(parentOf(from), namesIn(toSpelled).at(-1) ?? "") : resolved;
    if (this.tree.shapeOf(to).kind !== "absent")
      throw new AnteroomError("invalid", `${toSpelled} already exists.`);
    if (isAtOrUnder(to, from))
      throw new AnteroomError("invalid", `${fromSpelled} cannot be moved into itself.`);
    if (toSpelled.endsWith("/") && this.tree.shapeOf(from).kind !== "directory") throw isFolder(toSpelled);
    for (const path of this.subtree(from)) this.put(to + path.slice(from.length), this.stage(path, ABSENT));
    this.dropFoldersMadeFor(from);
  }

  /** A folder comes before what is in it. Refuses too many before any content is copied. */
  protected subtree(top: WorkspacePath): WorkspacePath[] {
    if (top === "") throw deniedPath(".", "is the workspace itself");
    const paths = [top];
    for (const path of paths) {
      if (this.tree.shapeOf(path).kind !== "directory") continue;
      for (const name of this.tree.names(path)) paths.push(childOf(path, name));
      if (paths.length > LIMITS.filesPerTransaction) {
        throw new AnteroomError(
          "invalid",
          `${top} holds more than the ${count(LIMITS.filesPerTransaction, "file")} that a transaction takes.`,
        );
      }
    }
    if (paths.some((path) => this.tree.isHidden(path)))
      throw deniedPath(top, `holds a file that ${POLICY_PATH} hides`);
    return paths;
  }

  private put(path: WorkspacePath, after: FileState): void {
    for (const folder of ancestorsOf(path).reverse()) {
      const { kind } = this.tree.shapeOf(folder);
      if (kind === "absent") this.stage(folder, DIRECTORY);
      else if (kind !== "directory")
        throw new AnteroomError("invalid", `${path} cannot be made: ${folder} is not a folder.`);
    }
    this.stage(path, after);
  }

  /** Returns what the path was until now. */
  private stage(path: WorkspacePath, after: FileState): FileState {
    const delta = this.tree.deltaAt(path, this.readings.get(path));
    this.tree.stage({ ...delta, after });
    return delta.after;
  }

  /** A file that is made and then taken away again leaves no empty folder behind. */
  private dropFoldersMadeFor(path: WorkspacePath): void {
    for (const folder of ancestorsOf(path)) {
      if (this.tree.stagedAt(folder)?.before.kind !== "absent" || this.tree.names(folder).length > 0) return;
      this.stage(folder, ABSENT);
    }
  }
}

function isFolder(spelled: string): AnteroomError {
  return new AnteroomError("invalid", `${spelled} names a folder, not a file.`);
}
