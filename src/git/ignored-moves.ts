import { findRenames } from "../diff/renames";
import { disk } from "../disk/disk";
import { TreeView } from "../disk/tree-view";
import type { Delta, Move } from "../model/change";
import type { ReadBlob } from "../model/file-state";
import { ancestorsOf, childOf, type WorkspacePath } from "../model/paths";
import { findOwnRepository } from "./git";
import { IgnoreRules } from "./ignore-rules";

/**
 * The ignored files and folders that go along when deltas rename the folder that they are in. No delta names
 * them, as they are not under review. Ask before the deltas are applied, while the old ignore rules stand.
 */
export function ignoredMoves(root: string, deltas: readonly Delta[], read: ReadBlob): Move[] {
  const tree = new TreeView(root);
  const named = new Set(deltas.map(({ path }) => path));
  const leftIn = (folder: WorkspacePath): string[] =>
    [...(tree.ifReadable(() => tree.names(folder)) ?? [])].filter(
      (name) => name !== ".git" && !named.has(childOf(folder, name)),
    );
  const removed = deltas
    .filter(({ before, after }) => before.kind === "directory" && after.kind === "absent")
    .map(({ path }) => path);
  const occupied = removed.filter((folder) => leftIn(folder).length > 0);
  if (occupied.length === 0) return [];

  const renamed = renamedFolders(new Set(removed), deltas, read);
  const rules = new IgnoreRules(root, findOwnRepository(root));
  return occupied.flatMap((folder) => {
    // A folder with no file of its own follows the one above it.
    const known = [folder, ...ancestorsOf(folder)].find((path) => renamed.has(path));
    if (known === undefined) return [];
    const destination = renamed.get(known) + folder.slice(known.length);
    return leftIn(folder)
      .map((name) => ({ from: childOf(folder, name), to: childOf(destination, name) }))
      .filter(({ from, to }) => {
        const isFolder = disk.stat(`${root}/${from}`)?.isDirectory() ?? false;
        // An undo may find it where no rule names it any more.
        return rules.ignores(from, isFolder) || rules.ignores(to, isFolder);
      });
  });
}

/** Where most of each removed folder's files went, keeping their places in it. */
function renamedFolders(
  removed: ReadonlySet<WorkspacePath>,
  deltas: readonly Delta[],
  read: ReadBlob,
): Map<WorkspacePath, WorkspacePath> {
  const votes = new Map<WorkspacePath, Map<WorkspacePath, number>>();
  for (const [{ path: to }, { path: from }] of findRenames(deltas, read)) {
    for (const folder of ancestorsOf(from).filter((folder) => removed.has(folder))) {
      const inner = from.slice(folder.length);
      if (!to.endsWith(inner)) continue;
      const [tally, destination] = [
        votes.get(folder) ?? new Map<string, number>(),
        to.slice(0, -inner.length),
      ];
      votes.set(folder, tally.set(destination, (tally.get(destination) ?? 0) + 1));
    }
  }
  const winner = (tally: Map<WorkspacePath, number>): WorkspacePath =>
    [...tally].reduce((best, next) => (next[1] > best[1] ? next : best))[0];
  return new Map([...votes].map(([folder, tally]) => [folder, winner(tally)]));
}
