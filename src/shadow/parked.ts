import { join, relative } from "node:path";
import * as z from "zod";
import { disk } from "../disk/disk";
import { isPlainFolder, removeTree } from "../disk/files";
import { readJson } from "../disk/json";
import { modeOf } from "../disk/read-state";
import { walk } from "../disk/walk";
import type { Mirror } from "../git/mirror";
import { parkedMirrorSchema, restoreMirror } from "../git/parked";
import type { Delta, IgnoredFile } from "../model/change";
import { LIMITS } from "../model/limits";
import { byPath, isAtOrUnder, parentOf, type WorkspacePath, workspacePathSchema } from "../model/paths";
import type { Store } from "../store/store";
import { IgnoredReader } from "./ignored-reader";
import { Relocation, relocate, relocated } from "./relocation";
import { stampSchema } from "./stamp-index";
import type { ShadowTree } from "./tree";

export const LIST_FILE = "parked.json";
export const FILES_FOLDER = "files";

const entrySchema = z.object({
  path: workspacePathSchema,
  isFolder: z.boolean(),
  isDeleted: z.boolean(),
  /** The workspace's file that the agent's version started from. */
  original: stampSchema,
  isIncludable: z.boolean().default(false),
});
export type Entry = z.infer<typeof entrySchema>;

const listSchema = z.object({
  /** The subfolder that has the repositories. Each parking fills a new one before the list names it. */
  name: z.string().regex(/^\w+$/),
  /** Where the agent saw the workspace, which installed files may name. */
  agentRoot: z.string(),
  entries: z.array(entrySchema),
  /** Changes when an ignored file does. Empty if there are none. */
  version: z.string().default(""),
  /** By where each repository lies, seen from the workspace. */
  mirrors: z.array(parkedMirrorSchema.extend({ top: z.string(), index: z.int() })),
});

/** What parking left in a folder. It is only ever read, so any number of shadows can be given it. */
export class Parked {
  static read(folder: string, withoutGit = false): Parked | undefined {
    const wayOut = "Remove it to go on without the task's git state and ignored files.";
    const list = readJson(join(folder, LIST_FILE), listSchema, wayOut);
    return list && new Parked(folder, withoutGit ? { ...list, mirrors: [] } : list);
  }

  private constructor(
    private readonly folder: string,
    private readonly list: z.infer<typeof listSchema>,
  ) {}

  get version(): string {
    return this.list.version;
  }

  /** The ignored files that the reviewer could include. */
  files(): IgnoredFile[] {
    return this.list.entries.flatMap(({ path, isDeleted, isFolder, isIncludable }) =>
      isIncludable && !isFolder ? [{ path, isDeleted }] : [],
    );
  }

  /** What including some of those and their folders comes to, with the content in the store. */
  deltas(store: Store, isWanted: (path: WorkspacePath) => boolean): Delta[] {
    const reader = new IgnoredReader(store, this.list.agentRoot);
    const workspace = reader.workspace();
    return this.list.entries
      .filter(({ path, isIncludable }) => isIncludable && isWanted(path))
      .flatMap(({ path, isFolder, isDeleted, original }) => {
        const file = isDeleted ? undefined : this.placeOf(path);
        // It would be taken for a deletion.
        if (file && !disk.stat(file)) return [];
        return reader.deltaOf(workspace, { path, file, isFolder }, original, LIMITS.bytesPerFile) ?? [];
      });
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
    const restored = restoreMirror(
      mirror,
      parked,
      join(this.folder, this.list.name, `repository-${parked.index}`),
    );
    // Git names each linked worktree by its absolute path.
    const [from, to] = [this.list.agentRoot, tree.agentRoot];
    const worktrees = join(mirror.top, ".git", "worktrees");
    for (const [path] of walk(worktrees, disk.list(worktrees))) relocate(`${worktrees}/${path}`, from, to);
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

  private placeOf(path: WorkspacePath): string {
    return `${this.folder}/${FILES_FOLDER}/${path}`;
  }

  private restoreFile(path: WorkspacePath, root: string, inner: string, links: Relocation): void {
    const [kept, place] = [this.placeOf(path), `${root}/${inner}`];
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
