import { join } from "node:path";
import { mergeStates } from "../commit/rebase";
import { disk } from "../disk/disk";
import { exists, pathWithin } from "../disk/files";
import { readGitFile } from "../git/copy";
import { Git } from "../git/git";
import { pointedTo } from "../git/large-files";
import { entryChanges } from "../git/log";
import { type Mirror, openMirror } from "../git/mirror";
import { asFile } from "../git/quarantine";
import { skippedBy, sparsePatternsIn } from "../git/sparse";
import { NO_COMMIT, ownCommits, type Point, startingPoint } from "../git/starting-point";
import { readHistory } from "../git/state";
import type { Delta } from "../model/change";
import { ABSENT, type FileState, sameState } from "../model/file-state";
import { ancestorsOf, byPath, type WorkspacePath } from "../model/paths";
import { nearest } from "./stale-writes";
import type { ShadowTree } from "./tree";
import { Versions } from "./versions";

/** Git can have changed the files only if one of these is there, and only when one of them changes. */
const TRACES = ["logs/HEAD", "MERGE_HEAD", "info/sparse-checkout", "reftable/tables.list"];

/** What the agent has had git do to the files. */
interface Departure {
  /** The user's commit. */
  origin: string;
  point: Point;
  stashed: "nothing" | "tracked" | "everything";
  /** The tracked files that a sparse checkout leaves out, on each side. */
  sparse: Record<"workspace" | "shadow", ReadonlySet<string>>;
  /** The agent's commit, and those of the files left out on its side that its own commits change. */
  head: string;
  committedOutOfSight: string[];
  /** Those left out on the user's side that the agent has checked out, or removed from its index. */
  broughtIn: string[];
}

/**
 * What the agent's edits in one repository were made on, where that is not the workspace's version: it has
 * switched branch, pulled, stashed the user's work or changed a sparse checkout. None of that is its work.
 */
export class GitBase {
  readonly versions: Versions;
  private known: { traces: string; departure: Departure | undefined } | undefined;
  /** It only grows: the agent's work began without these, even if the user checks them out meanwhile. */
  private readonly skippedByUser = new Set<string>();

  constructor(
    private readonly tree: ShadowTree,
    readonly mirror: Mirror,
  ) {
    this.versions = new Versions(mirror, tree.store.blobs);
  }

  get usersCommits(): string[] {
    return [...Object.values(this.mirror.baseline.refs), ...(this.mirror.earlier?.tips ?? [])];
  }

  /** Undefined for a path of the repository's that lies outside the workspace. */
  inWorkspace(inner: string): WorkspacePath | undefined {
    return pathWithin(this.tree.root, `${this.mirror.top}/${inner}`);
  }

  /** For each of these held changes that was made on other content than its `before`, that content. */
  basesOf(deltas: readonly Delta[]): Map<WorkspacePath, FileState> {
    const departure = deltas.length > 0 ? this.departure() : undefined;
    if (!departure) return new Map();
    const { origin, point, stashed, sparse } = departure;
    const { blobs } = this.tree.store;
    const inner = deltas.map(({ path }) => pathWithin(this.mirror.top, `${this.tree.root}/${path}`) ?? path);
    const [committed, checkedOut] = [this.versions.at(origin, inner), this.versions.at(point, inner)];
    const baseOf = (delta: Delta, path: string): FileState => {
      const [was, is, written] = [committed.get(path), checkedOut.get(path), asFile(delta.after)];
      const users = delta.before.kind === "absent" && sparse.workspace.has(path) ? was : asFile(delta.before);
      if (!was || !is || !users) return asFile(delta.before);
      if (written.kind === "absent" && sparse.shadow.has(path)) return written;
      const isFromGit = !sameState(was, is) || users !== asFile(delta.before);
      if (isFromGit && this.isPointerTo(is, written)) return written;
      // The user's uncommitted work has come along, unless it was stashed or a forced checkout dropped it.
      const carried = mergeStates(blobs, was, users, is);
      const mayBeLeft =
        isFromGit ||
        (was.kind === "absent" ? stashed === "everything" : stashed !== "nothing" || point !== origin);
      return nearest(blobs, written, [
        typeof carried === "string" ? users : carried,
        ...(mayBeLeft ? [is] : []),
      ]);
    };
    return new Map(
      deltas.flatMap((delta, index) => {
        const base = baseOf(delta, inner[index] ?? "");
        return sameState(base, asFile(delta.before)) ? [] : [[delta.path, base]];
      }),
    );
  }

  /** The agent's changes that no scan can find, because a sparse checkout leaves the file out on one side. */
  outOfSight(): Delta[] {
    const departure = this.isSparse ? this.departure() : undefined;
    if (!departure) return [];
    const { point, head, sparse, broughtIn, committedOutOfSight } = departure;
    const missing = [...broughtIn, ...committedOutOfSight].flatMap((inner) => {
      const path = this.inWorkspace(inner);
      const isMissing = path && this.tree.tracks(path) && this.tree.held.stateOf(path).kind === "absent";
      return isMissing ? [{ inner, path }] : [];
    });
    const inner = missing.map(({ inner }) => inner);
    const [was, is] = [this.versions.at(point, inner), this.versions.at(head, committedOutOfSight)];
    return missing.flatMap(({ inner, path }) => {
      const [before, after] = [was.get(inner), sparse.shadow.has(inner) ? is.get(inner) : ABSENT];
      return before && after && !sameState(before, after) ? [{ path, before, after }] : [];
    });
  }

  /** The repository's paths that the agent's sparse checkout leaves out. */
  skipped(): ReadonlySet<string> {
    return (this.isSparse ? this.departure()?.sparse.shadow : undefined) ?? new Set();
  }

  /** Takes a fresh copy of the workspace to the branch that resumed work is on, wherever that merges. */
  toOwnBranch(): Delta[] {
    const departure = this.departure();
    if (!departure) return [];
    const { origin, point, sparse } = departure;
    const paths = [...new Set([...this.versions.pathsBetween(origin, point), ...sparse.workspace])].filter(
      (path) => !sparse.shadow.has(path),
    );
    const [committed, checkedOut] = [this.versions.at(origin, paths), this.versions.at(point, paths)];
    const deltas = paths.flatMap((inner): Delta[] => {
      const [path, was, is] = [this.inWorkspace(inner), committed.get(inner), checkedOut.get(inner)];
      if (!path || !was || !is || !this.tree.tracks(path) || this.isPointerTo(is)) return [];
      const before = this.tree.held.stateOf(path);
      const isBlocked = (folder: string): boolean => asFile(this.tree.held.stateOf(folder)).kind !== "absent";
      if (before.kind === "directory" || ancestorsOf(path).some(isBlocked)) return [];
      this.tree.held.storeBase(path);
      const isLeftOut = before.kind === "absent" && sparse.workspace.has(inner);
      const after = isLeftOut ? is : mergeStates(this.tree.store.blobs, was, before, is);
      return typeof after === "string" || sameState(before, after) ? [] : [{ path, before, after }];
    });
    return deltas.sort(byPath);
  }

  /** As Git LFS commits it. */
  isPointerTo(pointer: FileState, content?: FileState): boolean {
    const blob = pointedTo(this.tree.store.blobs, pointer);
    return blob !== undefined && (!content || (content.kind === "file" && content.blob === blob));
  }

  private get isSparse(): boolean {
    return exists(join(this.mirror.top, ".git/info/sparse-checkout"));
  }

  private departure(): Departure | undefined {
    const gitFolder = join(this.mirror.top, ".git");
    const head = readGitFile(join(gitFolder, "HEAD"));
    const texts = TRACES.map((name) => readGitFile(join(gitFolder, name)));
    if (head === "" || (texts.join("") === "" && head.includes(this.mirror.baseline.branch)))
      return undefined;
    const stashes = readGitFile(join(gitFolder, "logs/refs/stash"));
    const { isSparse } = this;
    const traces = [head, ...texts, stashes, isSparse && disk.stat(join(gitFolder, "index"))?.mtimeMs].join(
      "\0",
    );
    if (this.known?.traces !== traces)
      this.known = { traces, departure: this.findDeparture(gitFolder, isSparse) };
    return this.known.departure;
  }

  private findDeparture(gitFolder: string, isSparse: boolean): Departure | undefined {
    const { baseline, earlier, real } = this.mirror;
    const origin = earlier?.head ?? baseline.refs.HEAD;
    if (!origin) return undefined;
    using git = openMirror(this.mirror);
    const point = startingPoint(git, gitFolder, origin, this.usersCommits);
    const history = readHistory(git);
    const stashes = history.stashes.filter((id) => !baseline.stashes.includes(id));
    if (point === origin && stashes.length === 0 && !isSparse) return undefined;
    // A stash keeps untracked files in its third parent.
    const hasUntracked = stashes.some((id) => git.bytes(["rev-parse", "--quiet", "--verify", `${id}^3`]));
    const leftOutBy = (side: Git): Set<string> => (isSparse ? skippedBy(side) : new Set());
    for (const path of leftOutBy(new Git(real.top))) this.skippedByUser.add(path);
    const sparse = { workspace: this.skippedByUser, shadow: leftOutBy(git) };
    const head = history.refs.HEAD ?? NO_COMMIT;
    const own = isSparse && head ? ownCommits(git, gitFolder, head, this.usersCommits) : [];
    const committed = new Set(own.flatMap((id) => entryChanges(git, id)).map(({ path }) => path));
    // Otherwise it is the user who has narrowed the checkout meanwhile.
    const hasOwnPatterns = sparsePatternsIn(gitFolder) !== this.mirror.sparsePatterns;
    const unskipped = [...sparse.workspace].filter((path) => !sparse.shadow.has(path));
    const indexed = new Set(hasOwnPatterns || unskipped.length === 0 ? [] : git.paths(["ls-files", "-z"]));
    return {
      origin,
      point,
      stashed: hasUntracked ? "everything" : stashes.length > 0 ? "tracked" : "nothing",
      sparse,
      head,
      broughtIn: unskipped.filter((path) => !indexed.has(path)),
      committedOutOfSight: [...committed].filter((path) => sparse.shadow.has(path)),
    };
  }
}
