import { dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { removeTree, uniqueName } from "../disk/files";
import { readState } from "../disk/read-state";
import { ABSENT, type FileState, isExecutable } from "../model/file-state";
import type { HeldCommit } from "../model/git-work";
import { nameFromBytes } from "../model/name-bytes";
import type { Store } from "../store/store";
import { endedWithNul, GIT_LOCATION_VARIABLE, Git, type Repository, withoutVariables } from "./git";

/** By paths from the repository's top. */
export type Files = Map<string, FileState>;

/** Git knows no folders. */
export function asFile(state: FileState): FileState {
  return state.kind === "directory" ? ABSENT : state;
}

/** A file as git keeps it: with no folders, and no mode but the run bit. */
export function asGitKeeps(state: FileState): FileState {
  return state.kind === "file" ? { ...state, mode: isExecutable(state.mode) ? 0o755 : 0o644 } : asFile(state);
}

/**
 * The user's repository with objects, an index and a working tree of its own, so that commits can be made
 * with the user's settings while nothing reaches the repository itself.
 */
export class Quarantine extends Git implements Disposable {
  readonly emptyTree: string;
  private readonly scratch: string;

  constructor(
    private readonly store: Store,
    readonly repository: Repository,
  ) {
    const scratch = join(store.scratchFolder, uniqueName());
    super(join(scratch, "tree"), {
      ...withoutVariables(GIT_LOCATION_VARIABLE),
      GIT_DIR: repository.gitFolder,
      GIT_WORK_TREE: join(scratch, "tree"),
      GIT_INDEX_FILE: join(scratch, "index"),
      GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
    });
    this.scratch = scratch;
    for (const folder of ["tree", "objects/info", "objects/pack"]) disk.ensureFolder(join(scratch, folder));
    disk.append(join(scratch, "objects/info/alternates"), `${join(repository.commonFolder, "objects")}\n`);
    this.emptyTree = this.must(["mktree"], "");
  }

  takePack(pack: Uint8Array): void {
    this.must(["index-pack", "--stdin"], Buffer.from(pack));
  }

  treeOf(commit: string | undefined): string {
    return commit === undefined ? this.emptyTree : this.must(["rev-parse", `${commit}^{tree}`]);
  }

  /** What the user has staged. */
  stagedTree(): string {
    const [real, own] = [join(this.repository.gitFolder, "index"), join(this.scratch, "index")];
    disk.remove(own);
    if (disk.stat(real)) disk.clone(real, own);
    return this.writeTree();
  }

  /** As git would check them out, with their content stored. */
  filesIn(tree: string, paths: readonly string[]): Files {
    if (paths.length === 0) return new Map();
    this.start(tree);
    const present = this.listed();
    this.must(
      [...WHOLE_INDEX, "checkout-index", "-z", "--stdin"],
      endedWithNul(paths.filter((path) => present.has(path))),
    );
    const stateOf = (path: string): FileState =>
      present.has(path)
        ? asGitKeeps(readState(`${this.folder}/${path}`, undefined, this.store.blobs.putFile))
        : ABSENT;
    return new Map(paths.map((path) => [path, stateOf(path)]));
  }

  /** A tree with some files changed, as `git add` would take them. A new file that they have git ignore is left out. */
  treeWith(tree: string, files: Files): string {
    if (files.size === 0) return tree;
    this.start(tree);
    const [gone, written] = [[] as string[], [] as string[]];
    for (const [path, state] of files) {
      (state.kind === "absent" ? gone : written).push(path);
      const place = `${this.folder}/${path}`;
      if (state.kind !== "absent") disk.ensureFolder(dirname(place));
      if (state.kind === "file") this.store.blobs.copyTo(state.blob, place, state.mode);
      if (state.kind === "symlink") disk.symlink(state.target, place);
    }
    const ignored = this.listed("--others", "--ignored", "--exclude-standard");
    this.must([...WHOLE_INDEX, "update-index", "--force-remove", "-z", "--stdin"], endedWithNul(gone));
    const added = written.filter((path) => !ignored.has(path));
    this.must([...WHOLE_INDEX, "update-index", "--add", "--replace", "-z", "--stdin"], endedWithNul(added));
    return this.writeTree();
  }

  /** With the user's identity, and signed if their commits are. */
  commit(tree: string, parent: string | undefined, message: string, author?: HeldCommit["author"]): string {
    const signs = this.lines(["config", "--type=bool", "commit.gpgSign"])[0] === "true";
    const env = author && {
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_AUTHOR_DATE: author.date,
    };
    return this.must(
      ["commit-tree", tree, ...(parent ? ["-p", parent] : []), ...(signs ? ["-S"] : [])],
      message,
      env,
    );
  }

  /** All that these objects need and the user's repository lacks, and nothing else. */
  packOf(objects: readonly string[]): Buffer {
    const known = this.lines(["for-each-ref", "--format=^%(objectname)", "refs/heads", "refs/remotes"]);
    return this.output(
      ["pack-objects", "--quiet", "--revs", "--local", "--missing=allow-promisor", "--stdout"],
      `${[...objects, ...known].join("\n")}\n`,
    );
  }

  [Symbol.dispose](): void {
    removeTree(this.scratch);
  }

  /** It has to work, as an empty list would make every file look absent. */
  private listed(...options: string[]): Set<string> {
    return new Set(nameFromBytes(this.output([...WHOLE_INDEX, "ls-files", "-z", ...options])).split("\0"));
  }

  /** A partial clone lacks the content of what is not checked out. */
  private writeTree(): string {
    return this.must([...WHOLE_INDEX, "write-tree", "--missing-ok"]);
  }

  private start(tree: string): void {
    removeTree(this.folder);
    disk.ensureFolder(this.folder);
    disk.remove(join(this.scratch, "index"));
    this.must([...WHOLE_INDEX, "read-tree", tree]);
  }
}

/** A split index would write into the real git directory, and a sparse one can need what a partial clone lacks. */
const WHOLE_INDEX = [
  "-c",
  "core.splitIndex=false",
  "-c",
  "core.sparseCheckout=false",
  "-c",
  "index.sparse=false",
];
