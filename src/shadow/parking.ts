import { join, relative } from "node:path";
import { disk } from "../disk/disk";
import { linkTree, removeTree, replaceDurably, uniqueName } from "../disk/files";
import { hashBytes } from "../disk/read-state";
import { walk } from "../disk/walk";
import { parkMirror } from "../git/parked";
import { ancestorsOf } from "../model/paths";
import { includableAmong } from "./ignored-changes";
import type { IgnoredChange } from "./ignored-clones";
import { type Entry, FILES_FOLDER, LIST_FILE } from "./parked";
import type { ShadowTree } from "./tree";

/**
 * Keeps in a folder all that a run made and that is no delta: ignored files, repositories and git's state.
 * Files are shared with the shadow by hard links, so this is quick and can be done again after a crash.
 */
export class Parking {
  private last: { name: string; version: string } | undefined;

  constructor(private readonly tree: ShadowTree) {}

  async parkSoFar(folder: string, ignored: readonly IgnoredChange[]): Promise<void> {
    if (versionOf(this.parkable(ignored)) !== (this.last?.version ?? "")) await this.park(folder, ignored);
  }

  async park(folder: string, ignored: readonly IgnoredChange[]): Promise<void> {
    const { tree } = this;
    const changes = this.parkable(ignored);
    const [name, version] = [uniqueName(), versionOf(changes)];
    const repositories = [...walk(tree.root, tree.newRepositories())].map(
      ([path, stats]): IgnoredChange => ({
        path,
        file: `${tree.root}/${path}`,
        isFolder: stats.isDirectory(),
      }),
    );
    const includable = new Set(includableAmong(tree, changes));
    const all = [...changes, ...repositories];
    linkOnly(join(folder, FILES_FOLDER), all);
    const entries = all.map((change): Entry => {
      const { path, file, isFolder } = change;
      const original = tree.ignored.originalOf(path);
      return { path, isFolder, isDeleted: !file, original, isIncludable: includable.has(change) };
    });
    const mirrors = tree.mirrors.flatMap((mirror, index) => {
      const parked = parkMirror(mirror, join(folder, name, `repository-${index}`));
      return parked ? [{ ...parked, top: relative(tree.root, mirror.top), index }] : [];
    });
    await replaceDurably(
      join(folder, LIST_FILE),
      JSON.stringify({ name, agentRoot: tree.agentRoot, entries, version, mirrors }),
    );
    // A try may still be reading this run's last repositories.
    const needed = [LIST_FILE, FILES_FOLDER, name, this.last?.name];
    for (const old of disk.list(folder)) if (!needed.includes(old)) removeTree(join(folder, old));
    this.last = { name, version };
  }

  private parkable(ignored: readonly IgnoredChange[]): IgnoredChange[] {
    return ignored.filter(({ path }) => !this.tree.held.scanner.isTooLong(path));
  }
}

/** Makes a folder hold just these. What is linked already stays, so a turn costs only what it changed. */
function linkOnly(root: string, changes: readonly IgnoredChange[]): void {
  const written = changes.filter(({ file }) => file !== undefined);
  const files = new Map(written.flatMap(({ path, file = "", isFolder }) => (isFolder ? [] : [[path, file]])));
  const folders = new Set(
    written.flatMap(({ path, isFolder }) => [...ancestorsOf(path), ...(isFolder ? [path] : [])]),
  );
  disk.ensureFolder(root);
  for (const [path, stats] of walk(root, disk.list(root))) {
    const source = disk.stat(files.get(path) ?? "");
    if (source?.ino === stats.ino && source.dev === stats.dev) files.delete(path);
    else if (!stats.isDirectory() || !folders.has(path)) removeTree(`${root}/${path}`);
  }
  for (const folder of folders) disk.ensureFolder(`${root}/${folder}`);
  for (const [path, file] of files) linkTree(file, `${root}/${path}`);
}

/** By size and time, since those outlast being parked and restored. */
function versionOf(changes: readonly IgnoredChange[]): string {
  const lines = changes.flatMap(({ path, file, isFolder }) => {
    const stats = file === undefined ? undefined : disk.stat(file);
    return isFolder ? [] : [`${path}\0${stats?.size}\0${stats?.isFile() && Math.round(stats.mtimeMs)}`];
  });
  return lines.length > 0 ? hashBytes(lines.sort().join("\0")) : "";
}
