import { disk } from "../../../src/disk/disk";
import { removeTree } from "../../../src/disk/files";
import { TreeView } from "../../../src/disk/tree-view";
import { openTransaction, refresh } from "../../../src/engine/revise";
import type { Workspace } from "../../../src/engine/workspace";
import type { NewEffect } from "../../../src/model/effect";
import { ABSENT, DIRECTORY, type FileState } from "../../../src/model/file-state";
import { ancestorsOf } from "../../../src/model/paths";
import { STAGING_ROUTE } from "../../../src/routes/staging/propose";

/** As `Project.snapshot` gives it: `644 text`, `-> target` or `folder` at each path. */
export type Tree = Record<string, string>;

export const file = (text: string, mode = 0o644) => `${mode.toString(8)} ${text}`;

/** Forty numbered lines, some of them replaced. */
export function lines(replaced: Record<number, string> = {}) {
  return Array.from({ length: 40 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join("");
}

/** Adds the folders that the paths imply, and puts everything in order. */
export function withFolders(tree: Tree): Tree {
  const paths = new Set(Object.keys(tree).flatMap((path) => [path, ...ancestorsOf(path)]));
  return Object.fromEntries([...paths].sort().map((path) => [path, tree[path] ?? "folder"]));
}

export function readTree(root: string, folder = ""): Tree {
  const tree: Tree = {};
  for (const name of disk.list(`${root}/${folder}`)) {
    const [path, absolute] = [folder + name, `${root}/${folder}${name}`];
    const stats = disk.stat(absolute);
    if (stats?.isSymbolicLink()) tree[path] = `-> ${disk.readLink(absolute)}`;
    else if (stats?.isFile()) tree[path] = file(disk.read(absolute).toString("latin1"), stats.mode & 0o777);
    else Object.assign(tree, { [path]: "folder" }, readTree(root, `${path}/`));
  }
  return tree;
}

/** Makes a folder hold exactly this. */
export function writeTree(root: string, tree: Tree) {
  disk.ensureFolder(root);
  for (const name of disk.list(root)) removeTree(`${root}/${name}`);
  for (const [path, entry] of Object.entries(withFolders(tree))) {
    if (entry === "folder") disk.makeFolder(`${root}/${path}`);
    else if (entry.startsWith("-> ")) disk.symlink(entry.slice(3), `${root}/${path}`);
    else disk.create(`${root}/${path}`, [bytesOf(entry)], modeOf(entry));
  }
}

/** As an editor does that writes a new file and renames it. */
export function save(path: string, text: string) {
  disk.create(`${path}~`, [Buffer.from(text)], 0o644);
  disk.rename(`${path}~`, path);
}

/** Holds the change from the workspace as it is to `goal`. */
export async function hold(workspace: Workspace, goal: Tree, effects: NewEffect[] = []) {
  const { root, store } = workspace;
  const stateOf = (entry: string | undefined): FileState => {
    if (entry === undefined) return ABSENT;
    if (entry === "folder") return DIRECTORY;
    if (entry.startsWith("-> ")) return { kind: "symlink", target: entry.slice(3) };
    return { kind: "file", ...store.blobs.put(bytesOf(entry)), mode: modeOf(entry) };
  };
  const { id } = await workspace.write((locked) => {
    const [before, after, view] = [readTree(root), withFolders(goal), new TreeView(root)];
    const deltas = Object.keys({ ...before, ...after })
      .filter((path) => before[path] !== after[path])
      .map((path) => ({ path, before: view.state(path, store.blobs.putFile), after: stateOf(after[path]) }));
    const task = workspace.tasks.start(locked, { agent: "agent", route: STAGING_ROUTE, preamble: [] }, null);
    return openTransaction(locked, task, { deltas, effects, progress: { progress: "turn-ended" } });
  });
  return refresh(workspace, id);
}

const bytesOf = (entry: string) => Buffer.from(entry.slice(4), "latin1");
const modeOf = (entry: string) => Number.parseInt(entry.slice(0, 3), 8);
