import { mergeStates } from "../commit/rebase";
import { readState } from "../disk/read-state";
import { Git } from "../git/git";
import { type Mirror, openMirror } from "../git/mirror";
import { commitsIn, NO_COMMIT, type Point } from "../git/starting-point";
import { ABSENT, type FileState } from "../model/file-state";
import type { Blobs } from "../store/blobs";

/** A path that is missing could not be read, say in a partial clone. */
type States = Map<string, FileState>;

/** Files as a repository's commits have them, the way git would check them out, with their content stored. */
export class Versions {
  private readonly listings = new Map<string, Set<string> | undefined>();
  private readonly states = new Map<string, States>();
  private conversions: string[] | undefined;

  constructor(
    private readonly mirror: Pick<Mirror, "real" | "top" | "borrowed">,
    private readonly blobs: Blobs,
  ) {}

  /** Paths are from the repository's top. Where a merge conflicts, our side stands: settling it is work. */
  at(point: Point, paths: readonly string[], known = new Map<Point, States>()): States {
    if (typeof point === "string") return this.inCommit(point, paths);
    const cached = known.get(point);
    if (cached) return cached;
    const sides = [point.base, point.ours, point.theirs].map((side) => this.at(side, paths, known));
    const states: States = new Map();
    for (const path of paths) {
      const [base, ours, theirs] = sides.map((side) => side.get(path));
      const merged = base && ours && theirs && mergeStates(this.blobs, base, ours, theirs);
      if (merged && ours) states.set(path, typeof merged === "string" ? ours : merged);
    }
    known.set(point, states);
    return states;
  }

  /** At least those that differ between a commit and a point. */
  pathsBetween(commit: string, point: Point): string[] {
    using git = openMirror(this.mirror);
    const differing = (other: string): string[] =>
      other === NO_COMMIT
        ? [...(this.filesIn(commit) ?? [])]
        : git.paths(["diff-tree", "-r", "-z", "--name-only", commit, other]);
    return [...new Set(commitsIn(point).flatMap(differing))];
  }

  filesIn(commit: string): ReadonlySet<string> | undefined {
    if (commit === NO_COMMIT) return new Set();
    if (!this.listings.has(commit)) {
      using git = openMirror(this.mirror);
      const isThere = git.bytes(["cat-file", "-e", `${commit}^{tree}`]);
      const files = git.paths(["ls-tree", "-r", "-z", commit]).filter((entry) => /^\d+ blob /.test(entry));
      this.listings.set(
        commit,
        isThere && new Set(files.map((entry) => entry.slice(entry.indexOf("\t") + 1))),
      );
    }
    return this.listings.get(commit);
  }

  private inCommit(commit: string, paths: readonly string[]): States {
    const [states, files] = [this.states.get(commit) ?? new Map(), this.filesIn(commit)];
    this.states.set(commit, states);
    if (!files) return states;
    for (const path of paths) if (!files.has(path)) states.set(path, ABSENT);
    const wanted = paths.filter((path) => !states.has(path));
    if (wanted.length === 0) return states;
    using git = openMirror(this.mirror);
    git.bytes(["read-tree", commit]);
    git.feed([...this.lineEndings(), "checkout-index", "-z", "--stdin"], wanted);
    for (const path of wanted) {
      const state = readState(`${git.workTree}/${path}`, undefined, this.blobs.putFile);
      if (state.kind !== "absent") states.set(path, state);
    }
    return states;
  }

  /** The user's settings that change what is checked out, and that name no program. */
  private lineEndings(): string[] {
    this.conversions ??= new Git(this.mirror.real.top)
      .lines(["config", "--get-regexp", "^core\\.(autocrlf|eol|symlinks)$"])
      .filter((line) => /^core\.(autocrlf|eol|symlinks) \w+$/.test(line))
      .flatMap((line) => ["-c", line.replace(" ", "=")]);
    return this.conversions;
  }
}
