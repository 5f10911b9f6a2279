import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { copyTree, exists, isPlainFolder, linkTree, pathWithin, removeTree } from "../disk/files";
import { hasErrno } from "../model/errors";
import { ancestorsOf, childOf, parentOf } from "../model/paths";
import { GitCopy, readGitFile, SHARED_DATA, WORKTREE_DATA, worktreeData } from "./copy";
import { findRepository, Git } from "./git";
import { holdPushes } from "./held-pushes";
import { escapePattern } from "./ignore-rules";
import { lendLargeFiles } from "./large-files";
import { settingsLostByMoving } from "./mirror-settings";
import { pinnedObjects, pinObjects } from "./pinned-objects";
import { sparsePatternsIn } from "./sparse";
import { type GitState, gitStateSchema, readGitState, readHistory, sameHistory } from "./state";

/** A git directory of the shadow's own. It borrows the real objects, and nothing in it is ever applied. */
export const mirrorSchema = z.object({
  real: z.object({ top: z.string(), gitFolder: z.string(), commonFolder: z.string() }),
  /** The folder in the shadow that has the `.git`. */
  top: z.string(),
  /** A symlink to the real objects. A `mount` run hides those, and binds them at this path instead. */
  borrowed: z.string(),
  /** The user's repository, as it was last copied here. */
  baseline: gitStateSchema,
  /** Those that the agent was given. */
  sparsePatterns: z.string().optional(),
  /** For resumed work: the commit that it began from, and the user's other commits of earlier sittings. */
  earlier: z
    .object({
      head: z.string().optional(),
      tips: z.array(z.string()),
      /** The user's branches when the agent's own history began. */
      origin: gitStateSchema.pick({ branch: true, refs: true }).optional(),
    })
    .optional(),
});
export type Mirror = z.infer<typeof mirrorSchema>;

export const SETUP = ["config", "info", "hooks"];

/** The copies have other inodes and change times than the index remembers, but the same sizes and ages. */
const MIRROR_CONFIG = `
[core]
\tbare = false
\tcheckStat = minimal
\ttrustctime = false
\tfsmonitor = false
\tlogAllRefUpdates = true
\tlongpaths = true
[gc]
\treflogExpire = never
\treflogExpireUnreachable = never
`;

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
  slotFolder: string,
  workspaceRoot: string,
  holdsPushes: boolean,
): Mirror[] {
  removeTree(join(slotFolder, "borrowed"));
  return repositories.map((placed, index) =>
    createMirror(
      { ...placed, borrowed: join(slotFolder, "borrowed", String(index)) },
      workspaceRoot,
      holdsPushes,
    ),
  );
}

export function openMirror(
  { top, borrowed }: Pick<Mirror, "top" | "borrowed">,
  worktreeFolder?: string,
): GitCopy {
  return new GitCopy(dirname(borrowed), join(top, ".git"), worktreeFolder);
}

export function stateOf(mirror: Pick<Mirror, "top" | "borrowed">): GitState {
  using git = openMirror(mirror);
  return readGitState(git, join(mirror.top, ".git"));
}

/** Mends a mirror whose workspace has been moved, and its slot with it. */
export function moveMirror(
  old: Mirror,
  slotFolder: string,
  shadowRoot: string,
  workspaceRoot: string,
): Mirror {
  const moved = (path: string): string => join(slotFolder, relative(join(old.borrowed, "..", ".."), path));
  const top = moved(old.top);
  const real = findRepository(join(workspaceRoot, relative(shadowRoot, top))) ?? old.real;
  const mirror = { ...old, real, top, borrowed: moved(old.borrowed) };
  linkTree(pinnedObjects({ ...mirror, real: old.real }), pinnedObjects(mirror));
  if (isPlainFolder(top, ".git/objects/info")) borrowObjects(mirror);
  return mirror;
}

function borrowObjects(mirror: Omit<Mirror, "baseline">): void {
  const { real, top, borrowed } = mirror;
  const [objects, file] = [
    join(real.commonFolder, "objects"),
    join(top, ".git", "objects", "info", "alternates"),
  ];
  for (const path of [borrowed, file]) removeTree(path);
  if (process.platform === "linux") disk.symlink(objects, borrowed);
  const alternates = [
    exists(borrowed) ? borrowed : objects,
    pinnedObjects(mirror),
    ...lendLargeFiles(mirror),
  ];
  disk.append(file, `${alternates.join("\n")}\n`);
}

function createMirror(mirror: Omit<Mirror, "baseline">, workspaceRoot: string, holdsPushes: boolean): Mirror {
  const { real, top, borrowed } = mirror;
  const gitFolder = join(top, ".git");
  for (const folder of [join(gitFolder, "objects", "info"), dirname(borrowed)]) disk.ensureFolder(folder);
  borrowObjects(mirror);

  for (const name of ["info", "config.worktree", "git-crypt"])
    copyContent(join(real.gitFolder, name), join(gitFolder, name));
  for (const name of SETUP) copyContent(join(real.commonFolder, name), join(gitFolder, name));
  for (const file of ["config", "config.worktree"].map((name) => join(gitFolder, name))) {
    // A submodule's configuration names its real working tree.
    if (/^\s*worktree\s*=/im.test(readGitFile(file)))
      new Git(dirname(borrowed)).bytes(["config", "--file", file, "--unset-all", "core.worktree"]);
  }
  // Without these, git would not take it for a repository when it is asked for its settings.
  disk.ensureFolder(join(gitFolder, "refs"));
  copyContent(join(real.gitFolder, "HEAD"), join(gitFolder, "HEAD"));
  disk.append(join(gitFolder, "config"), `\n${settingsLostByMoving(real, top)}${MIRROR_CONFIG}`);
  disk.ensureFolder(join(gitFolder, "info"));
  disk.append(join(gitFolder, "info", "exclude"), excludesOutside(pathWithin(real.top, workspaceRoot) ?? ""));

  copyHistory(mirror, workspaceRoot);
  if (holdsPushes) holdPushes(gitFolder, new Git(real.top));
  return { ...mirror, baseline: stateOf(mirror), sparsePatterns: sparsePatternsIn(gitFolder) };
}

/** Follows the user's commits and branch switches, unless the agent has a history of its own by now. */
export function followRealHistory(mirror: Mirror, workspaceRoot: string): Mirror {
  const { real, top, baseline } = mirror;
  if (sameHistory(readHistory(new Git(real.top)), baseline) || !isPlainFolder(top, ".git/logs/refs"))
    return mirror;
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
    using old = openMirror(mirror);
    const state = readGitState(old, gitFolder);
    if (!sameHistory(state, baseline)) return mirror;
    for (const name of [...SHARED_DATA, ...worktreeData(gitFolder)]) removeTree(join(gitFolder, name));
    copyHistory(mirror, workspaceRoot);
    const followed = { ...stateOf(mirror), setup: baseline.setup };
    if (state.staged !== baseline.staged) restage(old, mirror);
    return { ...mirror, earlier: undefined, baseline: followed };
  } finally {
    disk.remove(indexLock);
  }
}

/** Stages on the user's present commit what the agent had staged on an earlier one. */
export function restage(old: GitCopy, mirror: Mirror): void {
  const fields = old.paths(["diff-index", "--cached", "--raw", "-z", "HEAD", "--"]);
  const entries = fields.flatMap((field, index) => {
    const [, mode, , id] = field.split(" ");
    return index % 2 === 0 ? [`${mode} ${id}\t${fields[index + 1]}`] : [];
  });
  using git = openMirror(mirror);
  updateIndex(git, mirror, ["--index-info"], entries);
}

/** A file that was replaced in the shadow has another age than the index says, and `git apply --index` refuses that. */
export function refreshIndex(mirror: Mirror): void {
  using git = openMirror(mirror);
  const index = join(git.gitFolder, "index");
  const isFresh = git.bytes([
    "--work-tree",
    mirror.top,
    "update-index",
    "-q",
    "--ignore-submodules",
    "--refresh",
  ]);
  if (isFresh && exists(index)) disk.rename(index, join(mirror.top, ".git", "index"));
}

function updateIndex(
  git: GitCopy,
  { top }: Pick<Mirror, "top">,
  args: readonly string[],
  entries: readonly string[],
): void {
  if (entries.length > 0 && git.feed(["update-index", "-z", ...args], entries))
    disk.rename(join(git.gitFolder, "index"), join(top, ".git", "index"));
}

function copyHistory(mirror: Omit<Mirror, "baseline">, workspaceRoot: string): void {
  const { real, top } = mirror;
  const gitFolder = join(top, ".git");
  disk.ensureFolder(join(gitFolder, "logs", "refs"));
  for (const name of SHARED_DATA) copyContent(join(real.commonFolder, name), join(gitFolder, name));
  // HEAD's log starts empty, so that it tells of the agent's moves alone.
  for (const name of disk.list(real.gitFolder).filter((name) => WORKTREE_DATA.test(name)))
    copyContent(join(real.gitFolder, name), join(gitFolder, name));
  pinObjects(mirror);
  const prefix = pathWithin(real.top, workspaceRoot);
  if (prefix) hideFilesOutside(mirror, prefix);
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
function hideFilesOutside(mirror: Pick<Mirror, "top" | "borrowed">, prefix: string): void {
  using git = openMirror(mirror);
  // An unmerged entry, tagged M, cannot be marked, and would fail the call for all.
  const outside = git
    .paths(["ls-files", "-z", "-t"])
    .flatMap((entry) => (entry.startsWith("M ") ? [] : [entry.slice(2)]))
    .filter((path) => !path.startsWith(`${prefix}/`));
  updateIndex(git, mirror, ["--skip-worktree", "--stdin"], outside);
}
