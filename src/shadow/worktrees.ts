import { dirname, join, relative } from "node:path";
import { disk } from "../disk/disk";
import { pathWithin } from "../disk/files";
import { TreeView } from "../disk/tree-view";
import { walk } from "../disk/walk";
import { type GitCopy, readGitFile } from "../git/copy";
import { openMirror } from "../git/mirror";
import { asFile } from "../git/quarantine";
import { commitsIn, type Point, startingPoint, stepsIn } from "../git/starting-point";
import type { Delta } from "../model/change";
import { sameState } from "../model/file-state";
import { LIMITS } from "../model/limits";
import { byPath, childOf } from "../model/paths";
import type { GitBase } from "./git-base";
import type { ShadowTree } from "./tree";

/** The agent's edits in a linked worktree of its own: against that worktree's commit, at their paths in the workspace. */
export interface WorktreeWork {
  /** Where it lies, seen from the workspace. */
  path: string;
  deltas: Delta[];
}

export function isLinkedWorktree(folder: string): boolean {
  return /^gitdir: .*[/\\]worktrees[/\\][^/\\]+\s*$/.test(readGitFile(`${folder}/.git`));
}

export function worktreeWork(tree: ShadowTree): WorktreeWork[] {
  return tree.mirrors.flatMap((mirror) => {
    const gitFolder = join(mirror.top, ".git");
    return disk.list(join(gitFolder, "worktrees")).flatMap((name): WorktreeWork[] => {
      const own = join(gitFolder, "worktrees", name);
      const asAgentSees = dirname(readGitFile(join(own, "gitdir")).trimEnd());
      const inside = pathWithin(tree.agentRoot, asAgentSees);
      const place = inside ? tree.ignored.placeOf(inside) : undefined;
      const folder = place ? join(place.root, place.inner) : asAgentSees;
      if (asAgentSees === "." || inside === "" || !isLinkedWorktree(folder)) return [];
      using git = openMirror(mirror, own);
      const origin =
        stepsIn(join(own, "logs", "HEAD"))[0]?.to ?? git.lines(["rev-parse", "--verify", "HEAD"])[0];
      const gitBase = tree.own.gitBaseOf(mirror);
      const point = origin ? startingPoint(git, gitFolder, origin, gitBase.usersCommits) : "";
      const path = inside ?? relative(tree.agentRoot, asAgentSees);
      return [{ path, deltas: editsIn(tree, gitBase, git, folder, point) }];
    });
  });
}

function editsIn(tree: ShadowTree, gitBase: GitBase, git: GitCopy, folder: string, point: Point): Delta[] {
  const commits = commitsIn(point);
  // A submodule's status would be asked of git on the agent's configuration.
  const compare = [`--work-tree=${folder}`, "diff-index", "-z", "--name-only", "--ignore-submodules=all"];
  const touched = commits.flatMap((commit) => git.paths([...compare, commit, "--"]));
  const isNew = (path: string): boolean =>
    commits.some((commit) => !gitBase.versions.filesIn(commit)?.has(path));
  const paths = [...new Set([...touched, ...unignoredFiles(tree, gitBase, folder).filter(isNew)])];
  const [before, files] = [gitBase.versions.at(point, paths), new TreeView(folder)];
  const deltas = paths.flatMap((inner): Delta[] => {
    const [path, was] = [gitBase.inWorkspace(inner), before.get(inner)];
    const after = files.ifReadable(() =>
      (files.stat(inner)?.size ?? 0) > LIMITS.bytesPerFile
        ? undefined
        : files.state(inner, tree.store.blobs.putFile),
    );
    if (!path || !was || !after || sameState(was, asFile(after)) || gitBase.isPointerTo(was, after))
      return [];
    return [{ path, before: was, after: asFile(after) }];
  });
  return deltas.sort(byPath);
}

/** By the workspace's ignore rules, as everywhere. */
function unignoredFiles(tree: ShadowTree, gitBase: GitBase, folder: string): string[] {
  const namesIn = (inner: string): string[] =>
    disk.list(join(folder, inner)).filter((name) => {
      const [path, place] = [gitBase.inWorkspace(childOf(inner, name)), join(folder, inner, name)];
      const isFolder = disk.stat(place)?.isDirectory() ?? false;
      return (
        name !== ".git" &&
        path &&
        !tree.rules.ignores(path, isFolder) &&
        !(isFolder && isLinkedWorktree(place))
      );
    });
  const top = pathWithin(gitBase.mirror.top, tree.root) ?? "";
  const found = walk(
    folder,
    namesIn(top).map((name) => childOf(top, name)),
    namesIn,
  );
  return [...found].flatMap(([path, stats]) => (stats.isDirectory() ? [] : [path]));
}
