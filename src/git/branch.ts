import { dirname, join } from "node:path";
import { gitDirectoryOf, topAbove } from "../disk/checkout";
import { disk } from "../disk/disk";
import { readIfPresent } from "../disk/files";
import type { Base } from "../model/transaction";
import { Git } from "./git";

const DETACHED = "a detached HEAD";

/** Undefined outside a repository. */
export function readBase(root: string): Base | undefined {
  if (!headFileOf(root)) return undefined;
  const git = new Git(root);
  const rows = git.lines([
    "for-each-ref",
    "--format=%(HEAD) %(objectname) %(refname:lstrip=2)",
    "refs/heads",
  ]);
  const branches = rows.map((row) => row.slice(2).split(" "));
  const [commit, branch] = branches[rows.findIndex((row) => row.startsWith("*"))] ?? [
    git.lines(["rev-parse", "-q", "--verify", "HEAD"])[0],
    branchOf(git),
  ];
  return { branch, commit, branches: branches.flatMap(([, name]) => name ?? []) };
}

/** Undefined for a detached HEAD. Git's own short name would be `heads/v2` while there is a tag `v2`. */
export function branchOf(git: Git): string | undefined {
  return git.lines(["symbolic-ref", "-q", "HEAD"])[0]?.replace(/^refs\/heads\//, "");
}

export function nameOfBranch({ branch }: Pick<Base, "branch">): string {
  return branch ?? DETACHED;
}

/** An answer takes several processes, and holds until git next writes `HEAD`. */
const answers = new WeakMap<Base, { head: string; elsewhere: string | undefined }>();

/** The branch that the workspace is on, if work that began from `base` does not belong there. */
export function otherBranch(root: string, base: Base): string | undefined {
  const file = headFileOf(root);
  const text = file && readIfPresent(file)?.toString().trim();
  if (!file || text === (base.branch ? `ref: refs/heads/${base.branch}` : base.commit)) return undefined;
  const head = `${text} ${disk.stat(file)?.ctimeMs} ${disk.stat(join(dirname(file), "reftable"))?.ctimeMs}`;
  if (answers.get(base)?.head !== head) {
    const now = readBase(root);
    answers.set(base, {
      head,
      elsewhere: now && !goesOnFrom(new Git(root), base, now) ? nameOfBranch(now) : undefined,
    });
  }
  return answers.get(base)?.elsewhere;
}

/** The same branch, perhaps renamed, or a new one that was made where that one was. */
function goesOnFrom(git: Git, base: Base, now: Base): boolean {
  if (now.branch !== undefined && base.branches.includes(now.branch)) return now.branch === base.branch;
  if (base.commit === undefined) return true;
  const contains = (tip: string, commit: string): boolean =>
    git.bytes(["merge-base", "--is-ancestor", commit, tip]) !== undefined;
  if (base.branch === undefined || !now.branches.includes(base.branch)) return contains("HEAD", base.commit);
  const log =
    now.branch === undefined ? [] : git.lines(["rev-list", "--walk-reflogs", `refs/heads/${now.branch}`]);
  const start = log.at(-1) ?? "HEAD";
  return contains(start, base.commit) && contains(`refs/heads/${base.branch}`, start);
}

function headFileOf(folder: string): string | undefined {
  const top = topAbove(folder);
  return top && join(gitDirectoryOf(top), "HEAD");
}
