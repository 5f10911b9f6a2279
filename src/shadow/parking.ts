import { join, relative } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { isPlainFolder, linkTree, removeTree, replaceDurably, uniqueName } from "../disk/files";
import { readJson } from "../disk/json";
import { hashBytes, modeOf } from "../disk/read-state";
import { walk } from "../disk/walk";
import type { Mirror } from "../git/mirror";
import { parkedMirrorSchema, parkMirror, restoreMirror } from "../git/parked";
import { byPath, isAtOrUnder, parentOf, type WorkspacePath, workspacePathSchema } from "../model/paths";
import { ownChanges } from "./ignored-changes";
import type { IgnoredChange } from "./ignored-clones";
import { Relocation, relocated } from "./relocation";
import { stampSchema } from "./stamp-index";
import type { ShadowTree } from "./tree";

const LIST_FILE = "parked.json";

const entrySchema = z.object({
  path: workspacePathSchema,
  isFolder: z.boolean(),
  isDeleted: z.boolean(),
  /** The workspace's file that the agent's version started from. */
  original: stampSchema,
});
type Entry = z.infer<typeof entrySchema>;

const listSchema = z.object({
  /** The subfolder that has the files. Each parking fills a new one before the list names it. */
  name: z.string().regex(/^\w+$/),
  /** Where the agent saw the workspace, which installed files may name. */
  agentRoot: z.string(),
  entries: z.array(entrySchema),
  /** Changes when an ignored file does. Empty if there are none. */
  version: z.string().default(""),
  /** By where each repository lies, seen from the workspace. */
  mirrors: z.array(parkedMirrorSchema.extend({ top: z.string(), index: z.int() })),
});

/**
 * Keeps in a folder all that a run made and that is no delta: ignored files, repositories and git's state.
 * Files are shared with the shadow by hard links, so this is quick and can be done again after a crash.
 */
export async function park(tree: ShadowTree, folder: string): Promise<void> {
  const name = uniqueName();
  const files = join(folder, name, "files");
  const repositories = [...walk(tree.root, tree.newRepositories())].map(
    ([path, stats]): IgnoredChange => ({ path, file: `${tree.root}/${path}`, isFolder: stats.isDirectory() }),
  );
  disk.ensureFolder(files);
  const changes = ownChanges(tree).filter(({ path }) => !tree.held.scanner.isTooLong(path));
  const entries = [...changes, ...repositories].map(({ path, file, isFolder }): Entry => {
    if (file && !isFolder) linkTree(file, `${files}/${path}`);
    return { path, isFolder, isDeleted: !file, original: tree.ignored.originalOf(path) };
  });
  const mirrors = tree.mirrors.flatMap((mirror, index) => {
    const parked = parkMirror(mirror, join(folder, name, `repository-${index}`));
    return parked ? [{ ...parked, top: relative(tree.root, mirror.top), index }] : [];
  });
  await replaceDurably(
    join(folder, LIST_FILE),
    JSON.stringify({ name, agentRoot: tree.agentRoot, entries, version: versionOf(changes), mirrors }),
  );
  for (const old of disk.list(folder)) if (old !== name && old !== LIST_FILE) removeTree(join(folder, old));
}

/** By size and time, since those outlast being parked and restored. */
function versionOf(changes: readonly IgnoredChange[]): string {
  const lines = changes.flatMap(({ path, file, isFolder }) => {
    const stats = file === undefined ? undefined : disk.stat(file);
    return isFolder ? [] : [`${path}\0${stats?.size}\0${stats?.isFile() && Math.round(stats.mtimeMs)}`];
  });
  return lines.length > 0 ? hashBytes(lines.sort().join("\0")) : "";
}

/** What `park` left in a folder. It is only ever read, so any number of shadows can be given it. */
export class Parked {
  static read(folder: string, withoutGit = false): Parked | undefined {
    const wayOut = "Remove it to go on without the task's git state and ignored files.";
    const list = readJson(join(folder, LIST_FILE), listSchema, wayOut);
    return list && new Parked(join(folder, list.name), withoutGit ? { ...list, mirrors: [] } : list);
  }

  private constructor(
    private readonly folder: string,
    private readonly list: z.infer<typeof listSchema>,
  ) {}

  get version(): string {
    return this.list.version;
  }

  /** Only a mount can delete from an overlay, so a folder with deletions has to be cloned. */
  deletesIn(folder: WorkspacePath): boolean {
    return this.list.entries.some(({ path, isDeleted, isFolder }) =>
      isDeleted ? isAtOrUnder(path, folder) : path === folder && !isFolder,
    );
  }

  restoreMirror(tree: ShadowTree, mirror: Mirror): Mirror {
    const parked = this.list.mirrors.find(({ top }) => top === relative(tree.root, mirror.top));
    if (!parked) return mirror;
    const restored = restoreMirror(mirror, parked, join(this.folder, `repository-${parked.index}`));
    // Git names each linked worktree by its absolute path.
    const [from, to] = [this.list.agentRoot, tree.agentRoot];
    const worktrees = join(mirror.top, ".git", "worktrees");
    for (const [path, stats] of walk(worktrees, disk.list(worktrees))) {
      const content = stats.isFile() && relocated(`${worktrees}/${path}`, stats, from, to);
      if (content) disk.rewrite(`${worktrees}/${path}`, [content], modeOf(stats));
    }
    return restored;
  }

  /** Into a shadow with no command running. `placeOf` says where each path belongs now, if anywhere. */
  restoreFiles(tree: ShadowTree, placeOf: (path: WorkspacePath) => WorkspacePath | undefined): void {
    const entries = this.list.entries.toSorted(byPath);
    const links = new Relocation(this.list.agentRoot, tree.agentRoot);
    const inOrder = [
      ...entries.filter(({ isDeleted }) => isDeleted).reverse(),
      ...entries.filter(({ isDeleted }) => !isDeleted),
    ];
    for (const entry of inOrder) {
      const path = placeOf(entry.path);
      if (path === undefined || (entry.isDeleted && tree.base.get(path))) continue;
      const { root, inner } = tree.ignored.placeOf(path);
      if (entry.isDeleted) remove(root, inner, entry.isFolder);
      else if (entry.isFolder) makeFolders(root, inner);
      else this.restoreFile(entry.path, root, inner, links);
      if (!entry.isFolder) tree.ignored.clones.noteOriginal(path, entry.original);
    }
    tree.ignored.notePlaced(
      entries.flatMap(({ path, isDeleted }) => (isDeleted ? [] : (placeOf(path) ?? []))),
    );
  }

  private restoreFile(path: WorkspacePath, root: string, inner: string, links: Relocation): void {
    const [kept, place] = [`${this.folder}/files/${path}`, `${root}/${inner}`];
    const stats = disk.stat(kept);
    if (!stats) return;
    makeFolders(root, parentOf(inner));
    removeTree(place);
    if (stats.isSymbolicLink()) disk.symlink(links.intoShadow(disk.readLink(kept)), place);
    if (!stats.isFile()) return;
    // The agent may have taken its own right to read it.
    if ((stats.mode & 0o400) === 0) disk.chmod(kept, modeOf(stats) | 0o400);
    const content = relocated(kept, stats, this.list.agentRoot, links.agentRoot);
    if (content) disk.create(place, [content], modeOf(stats));
    else disk.clone(kept, place);
    disk.setModified(place, stats.mtimeMs);
  }
}

/** A folder stays if the user has put something in it since. */
function remove(root: string, path: string, isFolder: boolean): void {
  const place = `${root}/${path}`;
  const isSpared = isFolder && disk.list(place).length > 0;
  if (!isSpared && isPlainFolder(root, parentOf(path))) removeTree(place);
}

/** Whatever else has one of the names gives way, so that nothing is written through a symlink. */
function makeFolders(root: string, folder: string): void {
  if (isPlainFolder(root, folder)) return;
  makeFolders(root, parentOf(folder));
  disk.remove(`${root}/${folder}`);
  disk.makeFolder(`${root}/${folder}`);
}
