import { dirname, join } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { copyTree, exists, pathWithin, readIfPresent, removeTree } from "../disk/files";
import { hasErrno } from "../model/errors";
import { nameToBytes } from "../model/name-bytes";
import { ancestorsOf, childOf, parentOf } from "../model/paths";
import { findRepository, gitBytes, gitPaths, type Repository } from "./git";
import { escapePattern } from "./ignore-rules";
import { gitStateSchema, readGitState, sameHistory } from "./state";

/** A git directory of the shadow's own. It borrows the real objects, and nothing in it is ever applied. */
export const mirrorSchema = z.object({
  real: z.object({ top: z.string(), gitFolder: z.string(), commonFolder: z.string() }),
  /** The folder in the shadow that has the `.git`. */
  top: z.string(),
  /** A symlink to the real objects. A `mount` run hides those, and binds them at this path instead. */
  borrowed: z.string(),
  /** The mirror as Anteroom last left it. */
  baseline: gitStateSchema,
});
export type Mirror = z.infer<typeof mirrorSchema>;

const SHARED = ["packed-refs", "refs", "reftable", "shallow", "logs/refs/stash"];
const SHARED_SETUP = ["config", "info", "hooks"];
const PER_WORKTREE = /^([A-Z_]*HEAD|MERGE_\w+|index|sharedindex\.\w+|rebase-\w+|sequencer|config\.worktree)$/;

/** The copies have other inodes and change times than the index remembers, but the same sizes and ages. */
const MIRROR_CONFIG =
  "\n[core]\n\tbare = false\n\tcheckStat = minimal\n\ttrustctime = false\n\tfsmonitor = false\n";

type Placed = Pick<Mirror, "real" | "top">;

/** The repositories whose `.git` lies below the workspace's root, each with its place in the shadow. */
export function nestedRepositories(
  workspaceRoot: string,
  gitEntries: readonly string[],
  shadowRoot: string,
): Placed[] {
  return gitEntries.map(parentOf).flatMap((folder) => {
    const real = folder === "" ? undefined : findRepository(`${workspaceRoot}/${folder}`);
    return real && pathWithin(workspaceRoot, real.top) === folder
      ? [{ real, top: join(shadowRoot, folder) }]
      : [];
  });
}

export function createMirrors(
  repositories: readonly Placed[],
  borrowedFolder: string,
  workspaceRoot: string,
): Mirror[] {
  removeTree(borrowedFolder);
  return repositories.map(({ real, top }, index) =>
    createMirror(real, top, join(borrowedFolder, String(index)), workspaceRoot),
  );
}

function createMirror(real: Repository, top: string, borrowed: string, workspaceRoot: string): Mirror {
  const gitFolder = join(top, ".git");
  disk.ensureFolder(join(gitFolder, "objects", "info"));
  disk.ensureFolder(dirname(borrowed));
  const objects = join(real.commonFolder, "objects");
  if (process.platform === "linux") disk.symlink(objects, borrowed);
  disk.append(join(gitFolder, "objects", "info", "alternates"), `${exists(borrowed) ? borrowed : objects}\n`);

  copyContent(join(real.gitFolder, "info"), join(gitFolder, "info"));
  for (const name of SHARED_SETUP) copyContent(join(real.commonFolder, name), join(gitFolder, name));
  copyHistory(real, top, workspaceRoot, () => {
    for (const file of ["config", "config.worktree"].map((name) => join(gitFolder, name))) {
      // A submodule's configuration names its real working tree.
      const namesWorktree = /^\s*worktree\s*=/im.test(readIfPresent(file)?.toString() ?? "");
      if (namesWorktree)
        gitBytes(dirname(borrowed), ["config", "--file", file, "--unset-all", "core.worktree"]);
    }
    disk.append(join(gitFolder, "config"), MIRROR_CONFIG);
    disk.ensureFolder(join(gitFolder, "info"));
    disk.append(
      join(gitFolder, "info", "exclude"),
      excludesOutside(pathWithin(real.top, workspaceRoot) ?? ""),
    );
  });
  return { real, top, borrowed, baseline: readGitState(top) };
}

/** Follows the user's commits and branch switches, unless the agent has a history of its own by now. */
export function followRealHistory(mirror: Mirror, workspaceRoot: string): Mirror {
  const { real, top, baseline } = mirror;
  if (sameHistory(readGitState(real.top), baseline)) return mirror;
  const gitFolder = join(top, ".git");
  const indexLock = join(gitFolder, "index.lock");
  try {
    // Git's own lock keeps the agent's commits out until the refs are whole again.
    disk.create(indexLock, []);
  } catch (error) {
    if (hasErrno(error, "EEXIST", "ENOENT", "ENOTDIR")) return mirror;
    throw error;
  }
  try {
    const current = readGitState(top);
    if (!sameHistory(current, baseline)) return mirror;
    const perWorktree = disk
      .list(gitFolder)
      .filter((name) => PER_WORKTREE.test(name) && name !== "config.worktree");
    for (const name of [...SHARED, ...perWorktree]) removeTree(join(gitFolder, name));
    copyHistory(real, top, workspaceRoot, () => disk.remove(indexLock));
  } finally {
    disk.remove(indexLock);
  }
  return { ...mirror, baseline: { ...readGitState(top), setup: baseline.setup } };
}

function copyHistory(real: Repository, top: string, workspaceRoot: string, whenCopied: () => void): void {
  const gitFolder = join(top, ".git");
  disk.ensureFolder(join(gitFolder, "logs", "refs"));
  for (const name of SHARED) copyContent(join(real.commonFolder, name), join(gitFolder, name));
  for (const name of disk.list(real.gitFolder).filter((name) => PER_WORKTREE.test(name))) {
    copyContent(join(real.gitFolder, name), join(gitFolder, name));
  }
  whenCopied();
  const prefix = pathWithin(real.top, workspaceRoot);
  if (prefix) hideFilesOutside(top, prefix);
}

/** A symlink is copied as what it leads to, or the agent's git would write through it. */
function copyContent(from: string, to: string): void {
  try {
    copyTree(disk.realPath(from), to);
  } catch (error) {
    // Not every repository has every file, and the user's git may be moving refs right now.
    if (!hasErrno(error, "ENOENT")) throw error;
  }
}

/** Ignores all but a subfolder, so that git neither stashes nor cleans the user's untracked files around it. */
function excludesOutside(prefix: string): string {
  const folders = prefix === "" ? [] : [prefix, ...ancestorsOf(prefix)].reverse().map(escapePattern);
  return folders.map((folder) => `\n/${childOf(parentOf(folder), "*")}\n!/${folder}/\n`).join("");
}

/** For a workspace that is a repository's subfolder: git must neither miss nor rewrite the rest. */
function hideFilesOutside(top: string, prefix: string): void {
  // An unmerged entry, tagged M, cannot be marked, and would fail the call for all.
  const outside = gitPaths(top, ["ls-files", "-z", "-t"])
    .flatMap((entry) => (entry.startsWith("M ") ? [] : [entry.slice(2)]))
    .filter((path) => !path.startsWith(`${prefix}/`));
  const input = Buffer.concat(outside.map((path) => nameToBytes(`${path}\0`)));
  gitBytes(top, ["update-index", "--skip-worktree", "-z", "--stdin"], input);
}
