import { dirname, join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { count, listSome } from "../model/text";
import { branchOf } from "./branch";
import { type GitCopy, readGitFile } from "./copy";
import type { Git } from "./git";

export const gitStateSchema = z.object({
  /** Object ids by ref name, `HEAD` included. */
  refs: z.record(z.string(), z.string()),
  branch: z.string(),
  stashes: z.array(z.string()),
  /** Hashes of what is staged, and of the configuration and hooks. */
  staged: z.string(),
  setup: z.string(),
});
export type GitState = z.infer<typeof gitStateSchema>;

export const STASH = "refs/stash";
const KEPT_REFS = "refs/kept";
/** What `push -u` and `checkout --track` add to the configuration, which is no change of set-up. */
const TRACKING = /^\[branch ".*"\]\n(\t(remote|merge) = .*\n)*/gm;

type History = Pick<GitState, "refs" | "branch" | "stashes">;

export function readHistory(git: Git): History {
  const refs = Object.fromEntries(git.lines(["show-ref", "--head"]).map((line) => line.split(" ").reverse()));
  return {
    refs,
    branch: branchOf(git) ?? "",
    stashes: STASH in refs ? git.lines(["rev-list", "--walk-reflogs", STASH]) : [],
  };
}

/** `git` is a copy of `gitFolder`. */
export function readGitState(git: GitCopy, gitFolder: string): GitState {
  const setupFiles = ["config", ...disk.list(join(gitFolder, "hooks")).map((name) => join("hooks", name))]
    .map((name) => join(gitFolder, name))
    .filter((file) => disk.stat(file)?.isFile());
  return {
    ...readHistory(git),
    staged: hashBytes(git.lines(["diff-index", "--cached", "--raw", "HEAD", "--"]).join("\n")),
    setup: hashBytes(setupFiles.map((file) => hashBytes(readGitFile(file).replace(TRACKING, ""))).join()),
  };
}

export function sameHistory(a: History, b: History): boolean {
  return JSON.stringify([a.refs, a.branch, a.stashes]) === JSON.stringify([b.refs, b.branch, b.stashes]);
}

/** What was done to a repository, a sentence each. */
interface GitChanges {
  /** To the branch that is checked out, which can land. */
  onBranch: string[];
  elsewhere: string[];
}

export function describeGitChanges(git: GitCopy, before: GitState, after: GitState): GitChanges {
  if (!exists(join(git.gitFolder, "HEAD")))
    return { onBranch: [], elsewhere: sameHistory(before, after) ? [] : ["Deleted the git directory"] };
  const names = [...new Set([...Object.keys(before.refs), ...Object.keys(after.refs)])];
  const moved = names.filter(
    (name) => before.refs[name] !== after.refs[name] && name !== "HEAD" && name !== STASH,
  );
  const shortName = (name: string): string => name.replace(/^refs\/(heads\/|remotes\/)?/, "");
  const describeRefs = (refs: string[]): string[] =>
    Object.entries({
      Created: refs.filter((name) => !(name in before.refs)),
      Moved: refs.filter((name) => name in before.refs && name in after.refs),
      Deleted: refs.filter((name) => !(name in after.refs)),
    }).flatMap(([verb, some]) => (some.length > 0 ? `${verb} ${listSome(some.map(shortName))}` : []));
  const isOfBranch = (name: string): boolean =>
    name.replace(/^refs\/(heads|remotes\/[^/]+)\//, "") === after.branch;
  const tips = Object.entries(after.refs).flatMap(([name, id]) =>
    /^(HEAD|refs\/heads\/)/.test(name) ? [id] : [],
  );
  const commits = sameHistory(before, after)
    ? []
    : git.lines(["log", "--format=%h %s", "--ignore-missing", "--stdin"], newerThan(before, tips));
  const stashed = after.stashes.filter((id) => !before.stashes.includes(id)).length;
  const dropped = before.stashes.filter((id) => !after.stashes.includes(id)).length;
  const onBranch = [
    commits.length > 0 && `Made ${count(commits.length, "commit")}: ${listSome(commits)}`,
    ...describeRefs(moved.filter(isOfBranch)),
    before.branch !== after.branch && `Switched to ${after.branch || "a detached HEAD"}`,
    before.staged !== after.staged && "Changed what is staged",
  ].filter((sentence) => sentence !== false);
  const elsewhere = [
    ...describeRefs(moved.filter((name) => !isOfBranch(name))),
    stashed > 0 && `Made ${count(stashed, "stash", "stashes")}`,
    dropped > 0 && `Dropped ${count(dropped, "stash", "stashes")}`,
    before.setup !== after.setup && "Changed git's configuration or hooks",
  ].filter((sentence) => sentence !== false);
  return { onBranch, elsewhere };
}

/** Writes the commits and stashes that are new since `before` to a bundle. */
export function bundleNewWork(
  git: GitCopy,
  before: GitState,
  after: GitState,
  bundle: string,
): "nothing" | "bundled" | "failed" {
  // A bundle takes only named commits, and neither older stashes nor commits that were reset away have a name.
  const visited = git.lines(["rev-list", "--walk-reflogs", "HEAD", "--"]);
  const unnamed = [...new Set([...after.stashes, ...visited])].filter(
    (id) => !Object.values(after.refs).includes(id),
  );
  const revisions = newerThan(before, [
    ...Object.keys(after.refs),
    ...unnamed.map((id) => `${KEPT_REFS}/${id}`),
  ]);
  git.lines(["update-ref", "--stdin"], unnamed.map((id) => `update ${KEPT_REFS}/${id} ${id}\n`).join(""));
  // A failure to look counts as work, as nothing may be dropped on a doubt.
  if (git.bytes(["rev-list", "--max-count=1", "--ignore-missing", "--stdin"], revisions)?.length === 0)
    return "nothing";
  disk.ensureFolder(dirname(bundle));
  git.lines(["bundle", "create", "--quiet", bundle, "--ignore-missing", "--stdin"], revisions);
  return exists(bundle) ? "bundled" : "failed";
}

function newerThan(before: GitState, tips: readonly string[]): string {
  const known = new Set([...Object.values(before.refs), ...before.stashes]);
  return [...tips, ...[...known].map((id) => `^${id}`), ""].join("\n");
}
