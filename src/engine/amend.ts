import { mergeStates } from "../commit/rebase";
import { findRenames } from "../diff/renames";
import { type Delta, isChange } from "../model/change";
import { ABSENT, DIRECTORY, type FileState, sameState } from "../model/file-state";
import { ancestorsOf, comparePaths, type WorkspacePath } from "../model/paths";
import type { Content } from "../model/transaction";
import type { Blobs } from "../store/blobs";
import type { StoredRevision, StoredTransaction } from "./stored-transaction";

/** The revision under review with some deltas put in. Whatever is to be there gets its folders. */
export function withDeltas(stored: StoredTransaction, replacements: readonly Delta[]): Delta[] {
  const { workspace } = stored;
  const deltas = byPath([...workspace.contents.of(stored).deltas, ...replacements]);
  const tree = workspace.files();
  const staying = replacements.filter(({ after }) => after.kind !== "absent");
  for (const path of staying.flatMap(({ path }) => ancestorsOf(path))) {
    const delta = deltas.get(path);
    if (delta ? delta.after.kind === "absent" : !tree.stat(path))
      deltas.set(path, { path, before: delta?.before ?? ABSENT, after: DIRECTORY });
  }
  return [...deltas.values()].filter(isChange);
}

/**
 * Someone has changed the revision `from` into `wanted`. If that revision is a merge, it lacks whatever the
 * workspace has for the moment, as on another branch. So the change is made to the authored revision instead.
 */
export function amended(
  stored: StoredTransaction,
  wanted: readonly Delta[],
  from: StoredRevision = stored.latest,
): readonly Delta[] {
  if (from.author !== "merge") return wanted;
  const { contents, store } = stored.workspace;
  const authored = contents.of(stored, stored.authored);
  const merged = contents.of(stored, from);
  const [result, shown, next] = [byPath(authored.deltas), byPath(merged.deltas), byPath(wanted)];
  const renamedFrom = new Map(authored.changes.map(({ path, from }) => [path, from]));

  for (const [path, either] of new Map([...shown, ...next])) {
    const unchanged = { ...either, after: either.before };
    const [was, now, own] = [shown.get(path) ?? unchanged, next.get(path) ?? unchanged, result.get(path)];
    const hasSameBase = sameState(was.before, now.before);
    if (hasSameBase && sameState(was.after, now.after)) continue;
    const after = own && hasSameBase ? carried(store.blobs, own, was.after, now) : undefined;
    result.set(path, own && after ? { ...own, after } : now);
    // What the workspace has under a file's old name is part of the new content now.
    const source = after ? undefined : next.get(renamedFrom.get(path) ?? "");
    if (source) result.set(source.path, source);
  }
  for (const delta of carriedRenames(store.blobs, authored, merged, wanted)) result.set(delta.path, delta);
  return [...result.values()].filter(isChange);
}

/** A renamed file is one file, so its step is carried from its old name to its new one. */
function carriedRenames(blobs: Blobs, authored: Content, shown: Content, wanted: readonly Delta[]): Delta[] {
  const byOldName = ({ changes }: Content): Map<WorkspacePath, Delta> =>
    new Map(changes.map((change) => [change.from ?? change.path, change]));
  const [owned, seen] = [byOldName(authored), byOldName(shown)];
  const ordered = wanted.toSorted((a, b) => comparePaths(a.path, b.path));
  return [...findRenames(ordered, blobs.read)].flatMap(([target, source]) => {
    const [own, was = { ...source, after: source.before }] = [owned.get(source.path), seen.get(source.path)];
    const isUntouched = was.path === target.path && sameState(was.after, target.after);
    if (own?.before.kind !== "file" || isUntouched || !sameState(was.before, source.before)) return [];
    const after = carried(blobs, own, was.after, { ...target, before: source.before });
    return after
      ? [
          { ...source, before: own.before },
          { ...target, after },
        ]
      : [];
  });
}

/** `own` with the step from `shown` to `now` made to it, if merging that with the workspace gives `now` again. */
function carried(blobs: Blobs, own: Delta, shown: FileState, now: Delta): FileState | undefined {
  const after = mergeStates(blobs, shown, own.after, now.after);
  if (typeof after === "string") return undefined;
  const merged = mergeStates(blobs, own.before, now.before, after);
  return typeof merged !== "string" && sameState(merged, now.after) ? after : undefined;
}

function byPath(deltas: readonly Delta[]): Map<WorkspacePath, Delta> {
  return new Map(deltas.map((delta) => [delta.path, delta]));
}
