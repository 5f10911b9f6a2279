import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { firstLineOf, gitDirectoriesOf, ifAllowed, topAbove } from "../disk/checkout";
import { disk } from "../disk/disk";
import { pathWithin, readIfPresent } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { folderId } from "./hook-files";

/** What a workspace is known by when its path changes. Reading it starts no process, and writes nothing. */
export const identitySchema = z.object({
  root: z.string(),
  /** See `folderId`. It lasts through a rename, and a copy has another. */
  folder: z.string().optional(),
  git: z
    .object({
      /** Where the workspace lies in its checkout. */
      prefix: z.string(),
      /** A hash of how the checkout began. It lasts through a move to another disk, and a clone has another. */
      beginning: z.string().optional(),
      /** The commit that the checkout began with, which an unrelated repository does not have. */
      commit: z.string().optional(),
      /** The `folderId` of the git directory that all of a repository's worktrees share. */
      repository: z.string().optional(),
      /** For a linked worktree: the name that the repository knows it by, and its `HEAD`. */
      linked: z.object({ name: z.string(), head: z.string() }).optional(),
    })
    .optional(),
});
export type Identity = z.infer<typeof identitySchema>;

export function identify(root: string): Identity {
  const top = topAbove(root);
  const folder = folderId(disk.stat(root));
  if (top === undefined) return { root, folder };
  const { own, common } = gitDirectoriesOf(top);
  const linked =
    own === common ? undefined : { name: basename(own), head: firstLineOf(join(own, "HEAD")) ?? "" };
  const firstMove = firstLineOf(join(own, "logs", "HEAD"));
  const git = {
    prefix: pathWithin(top, root) ?? "",
    beginning: firstMove && hashBytes(`${linked?.name} ${firstMove}`),
    commit: firstMove && /^\w+ ([0-9a-f]+) /.exec(firstMove)?.[1],
    repository: folderId(disk.stat(common)),
    linked,
  };
  return { root, folder, git };
}

/** Whether the very folder is still somewhere: where it was, beside that, or beside `near`. */
export function isStillAround({ root, folder, git }: Identity, near: Identity, ...alsoAt: string[]): boolean {
  const parents = new Set([topOf({ root, git }), topOf(near)].map(dirname));
  const isIt = (path: string): boolean => ifAllowed(() => folderId(disk.stat(path))) === folder;
  const isBeside = (parent: string): boolean =>
    (ifAllowed(() => disk.list(parent)) ?? []).some((name) => isIt(join(parent, name, git?.prefix ?? "")));
  return folder !== undefined && ([root, ...alsoAt].some(isIt) || [...parents].some(isBeside));
}

/** Whether git has let go of a linked worktree, or would if it were pruned. `other` is of the same repository. */
export function isRemovedWorktree(worktree: Identity, other: Identity): boolean {
  const { linked, prefix } = worktree.git ?? {};
  if (!linked) return false;
  const entry = join(gitDirectoriesOf(topOf(other)).common, "worktrees", linked.name);
  const listed = firstLineOf(join(entry, "gitdir"));
  const listedRoots = listed ? [join(dirname(resolve(entry, listed)), prefix ?? "")] : [];
  const isLocked = disk.stat(join(entry, "locked")) !== undefined;
  return !isLocked && !disk.stat(worktree.root) && !isStillAround(worktree, other, ...listedRoots);
}

/** Whether the repository is bare, so that all of its checkouts are linked worktrees. */
export function lacksMainWorktree(identity: Identity): boolean {
  const config = readIfPresent(join(gitDirectoriesOf(topOf(identity)).common, "config"));
  return /^\s*bare\s*=\s*true/im.test(config?.toString() ?? "");
}

function topOf({ root, git }: Identity): string {
  return resolve(root, git?.prefix.replace(/[^/]+/g, "..") ?? "");
}
