import { mergeStates } from "../../commit/rebase";
import { exists } from "../../disk/files";
import { Git } from "../../git/git";
import { entryChanges } from "../../git/log";
import { headOf, tipOf } from "../../git/move";
import { asGitKeeps, type Files, type Quarantine } from "../../git/quarantine";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { ABSENT, type FileState, sameState } from "../../model/file-state";
import { type GitWork, type HeldCommit, type Landed, subjectOf } from "../../model/git-work";
import { ancestorsOf } from "../../model/paths";
import { listSome } from "../../model/text";
import type { Blobs } from "../../store/blobs";

/** The user's repository as it is, and the means to make commits for it. */
export interface Bench {
  git: Quarantine;
  blobs: Blobs;
  /** Where the workspace lies in the repository: empty, or ending in a slash. */
  prefix: string;
  /** Whether the user's sparse checkout leaves out a path of the repository's. */
  isSparseGap(path: string): boolean;
}

/** The history that is to land, but for the commit of what the agent left uncommitted. */
export interface History {
  /** The user's HEAD, as a ref's name or a commit, and the commit that it is at. */
  users: { head: string; commit: string | undefined };
  /** Absent for a detached HEAD. `tip` is where the user has it. */
  branch: { ref: string; tip: string | undefined } | undefined;
  /** The commit that the agent's work begins from, and the last of its own. */
  start: string | undefined;
  parent: string | undefined;
  tree: string;
  how: Landed["how"];
  /** The paths that change through other people's commits, as after a switch or a pull. */
  foreign: Set<string>;
}

/** `squashed` is what lands as one commit, in place of any that the agent made. */
export function planHistory(
  bench: Bench,
  work: GitWork | undefined,
  squashed: readonly Delta[] | undefined,
  base: string | undefined,
): History {
  const { git } = bench;
  const users = { head: headOf(git) ?? "", commit: tipOf(git, "HEAD") };
  const ref = work?.hasSwitched ? work.branch && `refs/heads/${work.branch}` : users.head;
  const branch = ref?.startsWith("refs/") ? { ref, tip: tipOf(git, ref) } : undefined;
  const tip = ref === users.head ? users.commit : branch?.tip;
  const contains = (commit: string | undefined, other: string | undefined): boolean =>
    other === undefined ||
    (commit !== undefined && git.bytes(["merge-base", "--is-ancestor", other, commit]) !== undefined);
  // A new branch follows the one that it was made from, as the review has been merged with that.
  const target = tip ?? (work?.start === base && branch ? users.commit : work?.start);
  const hasMoved =
    work !== undefined && !contains(work.head, target) && (tip === undefined || tip !== work.was);
  const start = !work || hasMoved ? target : work.start;

  const how = squashed ? "squashed" : hasMoved && !contains(target, work.head) ? "replayed" : "kept";
  const kept = hasMoved ? target : work?.head;
  const parent =
    how === "squashed" ? start : how === "kept" ? kept : replay(bench, work?.commits ?? [], start);
  const uncommitted = inRepository(bench, squashed ?? work?.uncommitted ?? []);
  // What cannot be told apart from the user's uncommitted lines is committed with them.
  const tree = carry(bench, git.treeOf(parent), uncommitted, ({ path, after }, theirs) => {
    if (hasMoved && !squashed && !sameState(theirs, filesAt(bench, work.head, [path]).get(path) ?? ABSENT))
      throw conflictWithTip([path], "what the agent left uncommitted");
    return after;
  });

  const merges = how === "kept" ? (work?.commits ?? []).filter(({ parents }) => parents.length > 1) : [];
  const steps = [[git.treeOf(users.commit), git.treeOf(start)], ...merges.map(({ id }) => [`${id}^`, id])];
  const foreign = new Set(steps.flatMap((trees) => entryChanges(git, ...trees)).map(({ path }) => path));
  return { users, branch, start, parent, tree, how, foreign };
}

/** Makes some changes to a tree, three-way. `onClash` gives the file for one that does not merge. */
export function carry(
  { git, blobs }: Bench,
  tree: string,
  deltas: readonly Delta[],
  onClash: (delta: Delta, inTree: FileState) => FileState,
): string {
  const present = git.filesIn(
    tree,
    deltas.map(({ path }) => path),
  );
  const files: Files = new Map();
  for (const delta of deltas) {
    const inTree = present.get(delta.path) ?? ABSENT;
    const merged = mergeStates(blobs, delta.before, inTree, delta.after);
    const state = typeof merged === "string" ? onClash(delta, inTree) : merged;
    if (!sameState(state, inTree)) files.set(delta.path, state);
  }
  return git.treeWith(tree, files);
}

/** How two trees differ, in files as they would be checked out. */
export function deltasBetweenTrees(
  { git }: Bench,
  from: string,
  to: string,
  among?: (path: string) => boolean,
): Delta[] {
  const paths = entryChanges(git, from, to)
    .map(({ path }) => path)
    .filter((path) => among?.(path) ?? true);
  const [before, after] = [git.filesIn(from, paths), git.filesIn(to, paths)];
  return paths.map((path) => ({
    path,
    before: before.get(path) ?? ABSENT,
    after: after.get(path) ?? ABSENT,
  }));
}

/** A commit whose change the tip already has is left out. */
function replay(bench: Bench, commits: readonly HeldCommit[], onto: string | undefined): string | undefined {
  const { git } = bench;
  let tip = onto;
  for (const commit of commits) {
    const named = `${commit.id.slice(0, 7)} (${subjectOf(commit)})`;
    if (commit.parents.length > 1 || commit.unshown.length > 0)
      throw new AnteroomError(
        "conflict",
        `The branch has moved, and ${named} cannot be replayed on it. ${WAYS_OUT}`,
      );
    const deltas = deltasBetweenTrees(bench, git.treeOf(commit.parents[0]), commit.id);
    const tree = carry(bench, git.treeOf(tip), deltas, ({ path }) => {
      throw conflictWithTip([path], named);
    });
    if (tree !== git.treeOf(tip) || deltas.length === 0)
      tip = git.commit(tree, tip, commit.message, commit.author);
  }
  return tip;
}

const WAYS_OUT = "Add --squash to land what you reviewed as one commit, or have the agent rebase.";

function conflictWithTip(paths: readonly string[], what: string): AnteroomError {
  return new AnteroomError(
    "conflict",
    `The branch has moved, and ${what} conflicts with it in ${listSome(paths)}. ${WAYS_OUT}`,
  );
}

function filesAt({ git }: Bench, commit: string | undefined, paths: readonly string[]): Files {
  return git.filesIn(git.treeOf(commit), paths);
}

/** Without folders, ignored files, and the files of a submodule or another nested repository. */
function inRepository({ git, prefix }: Bench, deltas: readonly Delta[]): Delta[] {
  const { top } = git.repository;
  const own = deltas
    .map(({ path, before, after }) => ({
      path: prefix + path,
      before: asGitKeeps(before),
      after: asGitKeeps(after),
    }))
    .filter(
      ({ path, before, after }) =>
        !sameState(before, after) && !ancestorsOf(path).some((folder) => exists(`${top}/${folder}/.git`)),
    );
  const ignored = new Set(
    new Git(top).paths(
      ["check-ignore", "-z", "--stdin"],
      own.map(({ path }) => path),
    ),
  );
  return own.filter(({ path }) => !ignored.has(path));
}
