import { rebase } from "../commit/rebase";
import { digestOf } from "../diff/digest";
import { checkChanges, checkPackages } from "../evidence/rules/check";
import { type Delta, type IgnoredFile, type IgnoredRow, isFolderOnly } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { Finding } from "../model/finding";
import { ancestorsOf, byPath, isAtOrUnder, type WorkspacePath } from "../model/paths";
import type { Content } from "../model/transaction";
import { isInDependencies } from "../shadow/ignored-files";
import { Parked } from "../shadow/parked";
import { checkRules, findingsOn } from "./evidence";
import type { StoredTransaction } from "./stored-transaction";

/** The agent's changes to ignored files that are few enough to be shown. They land only if they are included. */
export function ignoredWork(stored: StoredTransaction): Content {
  return stored.workspace.contents.describe(listedDeltas(stored));
}

/** One for each ignored folder or single file in which there is something to include, given its `ignoredWork`. */
export function ignoredRows(stored: StoredTransaction, { deltas: listed }: Content): IgnoredRow[] {
  const { kept, ignored } = stored.leftOut;
  if (kept.length + ignored.length === 0) return [];
  const rows = rowsOf(stored);
  const tally = (paths: Iterable<WorkspacePath>): Map<WorkspacePath | undefined, number> => {
    const counts = new Map<WorkspacePath | undefined, number>();
    for (const path of paths) {
      const row = nearestOf(rows, path);
      counts.set(row, (counts.get(row) ?? 0) + 1);
    }
    return counts;
  };
  // The whole list can be long, so it is read only once some of it has been taken.
  const isIntact =
    listed.length === ignored.length && ![...takenPaths(stored)].some((path) => nearestOf(rows, path));
  const left = isIntact ? undefined : tally(withParked(stored, listed).map(({ path }) => path));
  return [...rows.values()]
    .map((row) => (left ? { ...row, files: left.get(row.path) ?? 0 } : row))
    .filter(({ files }) => files > 0);
}

/** The files of those rows, or of what is at or under a path. */
export function ignoredFiles(stored: StoredTransaction, folder: WorkspacePath = ""): IgnoredFile[] {
  return withParked(stored, listedDeltas(stored))
    .filter(({ path }) => isAtOrUnder(path, folder))
    .sort(byPath);
}

function withParked(stored: StoredTransaction, listed: readonly Delta[]): IgnoredFile[] {
  const parked = Parked.read(stored.task.parkedFolder)?.files() ?? [];
  const isUnlisted = unlistedIn(stored);
  return [
    ...listed.map(({ path, after }) => ({ path, isDeleted: after.kind === "absent" })),
    ...parked.filter(({ path }) => isUnlisted(path)),
  ];
}

/** What naming some paths includes. A folder that only has an ignored one in it, such as `src`, includes nothing. */
export function ignoredAt(stored: StoredTransaction, paths: readonly WorkspacePath[]): Delta[] {
  const rows = rowsOf(stored);
  const named = new Set(paths.filter((path) => nearestOf(rows, path)));
  if (named.size === 0) return [];
  const isNamed = (path: WorkspacePath): boolean => nearestOf(named, path) !== undefined;
  const isUnlisted = unlistedIn(stored);
  const parked = Parked.read(stored.task.parkedFolder);
  return [
    ...listedDeltas(stored).filter(({ path }) => isNamed(path)),
    ...(parked?.deltas(stored.workspace.store, (path) => isNamed(path) && isUnlisted(path)) ?? []),
  ].sort(byPath);
}

/** The same, merged with the workspace. */
export function ignoredAmong(stored: StoredTransaction, paths: readonly WorkspacePath[]): Delta[] {
  const { workspace } = stored;
  const {
    deltas,
    conflicts: [conflict],
  } = rebase(workspace.files(), workspace.store.blobs, ignoredAt(stored, paths), []);
  if (conflict)
    throw new AnteroomError(
      "conflict",
      `The workspace conflicts with ${conflict.path} (${conflict.reason}).`,
    );
  return deltas;
}

/** The ignored files of migrated work, merged with the workspace. No parked folder gives them to a shadow. */
export function unparkedIgnored(stored: StoredTransaction): Delta[] {
  const { workspace, task } = stored;
  const listed = listedDeltas(stored);
  if (listed.length === 0 || Parked.read(task.parkedFolder)) return [];
  return rebase(workspace.files(), workspace.store.blobs, listed, []).deltas;
}

/** Has the rules read the ignored files, so that an agent gains nothing by ignoring one. */
export async function checkIgnored(stored: StoredTransaction): Promise<void> {
  await checkRules(stored, ignoredWork(stored));
  // Once is enough for these, as they are checked afresh if they are included.
  for (const { deltas, digest, rules } of unlistedGroups(stored))
    if (!stored.evidenceOn("rules", digest))
      await checkRules(stored, { ...stored.workspace.contents.describe(deltas), digest }, rules);
}

export function findingsOnIgnored(stored: StoredTransaction, listed: Content): Finding[] {
  const unlisted = unlistedGroups(stored).flatMap(({ digest }) => findingsOn(stored, digest) ?? []);
  const taken = unlisted.length > 0 ? takenPaths(stored) : undefined;
  return [...(findingsOn(stored, listed.digest) ?? []), ...unlisted.filter(({ path }) => !taken?.has(path))];
}

function unlistedGroups({
  leftOut,
}: StoredTransaction): { deltas: Delta[]; digest: string; rules: typeof checkChanges }[] {
  return [true, false].flatMap((arePackages) => {
    const deltas = leftOut.unlisted.filter(({ path }) => isInDependencies(path) === arePackages);
    // No revision has this digest, so these findings never stand for those of a whole check.
    const digest = `unlisted ${digestOf(deltas)}`;
    return deltas.length > 0 ? [{ deltas, digest, rules: arePackages ? checkPackages : checkChanges }] : [];
  });
}

function listedDeltas(stored: StoredTransaction): Delta[] {
  const { ignored } = stored.leftOut;
  if (ignored.length === 0) return [];
  const [held, tree] = [heldPaths(stored), stored.workspace.files()];
  return ignored.filter(({ path, after }) => !held.has(path) && !tree.has(path, after));
}

/** Whether a parked path is in a row, and is neither shown nor taken already. */
function unlistedIn(stored: StoredTransaction): (path: WorkspacePath) => boolean {
  const rows = rowsOf(stored);
  const known = new Set([...takenPaths(stored), ...stored.leftOut.ignored.map(({ path }) => path)]);
  return (path) => !known.has(path) && nearestOf(rows, path) !== undefined;
}

/** Work that was migrated has its files, and no rows. */
function rowsOf({ leftOut: { kept, ignored } }: StoredTransaction): Map<WorkspacePath, IgnoredRow> {
  const rows = kept.length > 0 ? kept : ignored.map(({ path }) => ({ path, files: 1, isFolder: false }));
  return new Map(rows.map((row) => [row.path, row]));
}

function nearestOf(
  paths: { has(path: WorkspacePath): boolean },
  path: WorkspacePath,
): WorkspacePath | undefined {
  return [path, ...ancestorsOf(path)].find((each) => paths.has(each));
}

/** The files in the transaction, and in the commits that it is the rest of. */
function takenPaths(stored: StoredTransaction): Set<WorkspacePath> {
  return new Set([...heldPaths(stored), ...(stored.whole ? takenPaths(stored.whole) : [])]);
}

function heldPaths(stored: StoredTransaction): Set<WorkspacePath> {
  const { deltas } = stored.workspace.contents.of(stored);
  return new Set(deltas.flatMap((delta) => (isFolderOnly(delta) ? [] : delta.path)));
}
