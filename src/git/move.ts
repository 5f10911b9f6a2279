import { AnteroomError } from "../model/errors";
import type { RepositoryMove } from "../model/git-work";
import { listSome } from "../model/text";
import { endedWithNul, findRepository, Git } from "./git";

/** Git before 2.36 passes over this, and syncs less. */
const DURABLY = ["-c", "core.fsync=all"];
const REASON = ["-m", "anteroom"];

export function reversed({ branch, head, index }: RepositoryMove): RepositoryMove {
  const swap = <Step extends { from?: unknown; to?: unknown }>(step: Step): Step => ({
    ...step,
    from: step.to,
    to: step.from,
  });
  return { branch: branch && swap(branch), head: swap(head), index: index.map(swap) };
}

/** A ref's full name, or a commit if HEAD is detached. */
export function headOf(git: Git): string | undefined {
  return git.lines(["symbolic-ref", "-q", "HEAD"])[0] ?? tipOf(git, "HEAD");
}

export function tipOf(git: Git, ref: string): string | undefined {
  return git.lines(["rev-parse", "-q", "--verify", `${ref}^{commit}`])[0];
}

/** Moves the index, a branch and HEAD. It fails at the first that is not where the move starts. */
export function moveRepository(root: string, move: RepositoryMove): void {
  const { git, due } = partsDue(root, move);
  const moved = [
    ...(due.head ? [] : ["HEAD"]),
    ...(move.branch && !due.branch ? [move.branch.ref] : []),
    ...move.index.filter((entry) => !due.index.includes(entry)).map(({ path }) => `the staged ${path}`),
  ];
  if (moved.length > 0)
    throw new AnteroomError("conflict", `Nothing was written, as ${listSome(moved)} changed meanwhile.`);
  apply(git, due);
  // New entries have no file times, and git's plumbing takes such files for changed. A failure here loses nothing.
  if (due.index.length > 0)
    git.bytes([...DURABLY, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
}

/** Takes back as much of a move as was made, and leaves alone what the user has changed since. It can be repeated. */
export function takeBack(root: string, move: RepositoryMove): void {
  const { git, due } = partsDue(root, reversed(move));
  apply(git, due);
}

/** A move without the files that the user has staged otherwise since, which stay as they are. */
export function stillDue(root: string, move: RepositoryMove): RepositoryMove {
  return { ...move, index: partsDue(root, move).due.index };
}

type Parts = Omit<RepositoryMove, "head"> & Partial<Pick<RepositoryMove, "head">>;

function partsDue(root: string, { branch, head, index }: RepositoryMove): { git: Git; due: Parts } {
  const git = new Git(findRepository(root)?.top ?? root);
  const entries = index.length > 0 ? git.paths(["ls-files", "--stage", "-z"]) : [];
  const staged = new Map(
    entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf("\t") - 2)]),
  );
  return {
    git,
    due: {
      head: headOf(git) === head.from ? head : undefined,
      branch: branch && tipOf(git, branch.ref) === branch.from ? branch : undefined,
      index: index.filter(({ path, from }) => staged.get(path) === from),
    },
  };
}

function apply(git: Git, { branch, head, index }: Parts): void {
  // Removals come first, as a file may give way to a folder.
  const entries = index
    .toSorted((a, b) => Number(Boolean(a.to)) - Number(Boolean(b.to)))
    .map(({ path, from, to }) => `${to ?? `0 ${from?.split(" ")[1]}`}\t${path}`);
  if (entries.length > 0) git.must([...DURABLY, "update-index", "-z", "--index-info"], endedWithNul(entries));
  // A new entry has lost its mark, and git would take the missing file for deleted.
  const skipped = index.flatMap(({ path, to, isSkipped }) => (isSkipped && to ? [path] : []));
  if (skipped.length > 0)
    git.must([...DURABLY, "update-index", "--skip-worktree", "-z", "--stdin"], endedWithNul(skipped));
  if (branch?.to) git.must([...DURABLY, "update-ref", ...REASON, branch.ref, branch.to, branch.from ?? ""]);
  if (head && head.to !== head.from) {
    const command = head.to.startsWith("refs/") ? ["symbolic-ref"] : ["update-ref", "--no-deref"];
    git.must([...DURABLY, ...command, ...REASON, "HEAD", head.to]);
  }
  if (branch?.from && !branch.to) git.must([...DURABLY, "update-ref", "-d", branch.ref, branch.from]);
}
