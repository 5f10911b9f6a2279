import { digestOf } from "../diff/digest";
import { applyHunks } from "../diff/select";
import { type Delta, isChange, pathsOf, type Selection } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { FileSummary } from "../model/file-diff";
import { ABSENT, type FileState } from "../model/file-state";
import { hasHistory } from "../model/git-work";
import { ancestorsOf, type WorkspacePath } from "../model/paths";
import type { Content } from "../model/transaction";
import type { Blobs } from "../store/blobs";
import { withDeltas } from "./amend";
import { ignoredAmong } from "./ignored";
import { tickedAmong } from "./marks";
import type { StoredTransaction } from "./stored-transaction";

export interface Split {
  chosen: Delta[];
  /** Starts from where `chosen` ends. */
  rest: Delta[];
}

/** Narrows what is ticked. Nothing unticked is ever taken. */
export interface Part {
  /** Files or folders. Naming an ignored one includes it. */
  only?: readonly WorkspacePath[];
  except?: readonly WorkspacePath[];
  /** For these files, only some runs of changed lines. They count from 0, through all of a file's hunks. */
  runs?: ReadonlyMap<WorkspacePath, ReadonlySet<number>>;
}

/** What a commit or a try of the latest revision takes, and what it leaves. */
export function partOf(stored: StoredTransaction, { only, except = [], runs }: Part = {}): Split {
  const { contents, store } = stored.workspace;
  const held = contents.of(stored);
  const included = ignoredAmong(stored, only ?? []);
  const content = included.length > 0 ? contents.describe(withDeltas(stored, included), held) : held;
  if (content.changes.length === 0 && !hasHistory(held.git))
    throw new AnteroomError("invalid", `${stored.id} has no changes.`);
  const { changes } = content;
  const left = new Set(changesUnder(changes, except));
  const named = (only ? changesUnder(changes, only) : changes).filter((change) => !left.has(change));
  if (named.length === 0 && (only || left.size > 0))
    throw new AnteroomError("invalid", "No change is chosen.");
  return split(store.blobs, content, tickedAmong(stored, named), runs);
}

/** The changes at or under some paths, and all the others, each as if it were the whole. Ticks play no part. */
export function divide(
  stored: StoredTransaction,
  paths: readonly WorkspacePath[],
): Record<"named" | "others", Delta[]> {
  const { contents, store } = stored.workspace;
  const held = contents.of(stored);
  const named = new Set(changesUnder(held.changes, paths));
  const alone = (isNamed: boolean): Delta[] => {
    const selection = held.changes
      .filter((each) => named.has(each) === isNamed)
      .map(({ path }) => ({ path }));
    return split(store.blobs, held, selection).chosen;
  };
  return { named: alone(true), others: alone(false) };
}

/** What lands when these are chosen. The agent's git commits go only with the whole. */
export function contentOf(stored: StoredTransaction, chosen: readonly Delta[]): Content {
  const { contents } = stored.workspace;
  const held = contents.of(stored);
  return digestOf(chosen, held.git) === held.digest ? held : contents.describe(chosen, held);
}

/** The changes at or under some paths, by either name of a rename. */
export function changesUnder(
  changes: readonly FileSummary[],
  paths: readonly WorkspacePath[],
): FileSummary[] {
  const placesOf = (change: FileSummary): WorkspacePath[] =>
    pathsOf(change).flatMap((own) => [own, ...ancestorsOf(own), ""]);
  if (paths.length === 0) return [];
  const [wanted, changed] = [new Set(paths), new Set(changes.flatMap(placesOf))];
  const unknown = paths.find((path) => !changed.has(path));
  if (unknown !== undefined)
    throw new AnteroomError("invalid", `The transaction does not change ${unknown}.`);
  return changes.filter((change) => placesOf(change).some((place) => wanted.has(place)));
}

/** Cuts a revision in two, so that applying one part and then the other gives the whole. */
function split(blobs: Blobs, { deltas, changes }: Content, selection: Selection, runs?: Part["runs"]): Split {
  if (!runs?.size && selection.length === changes.length && selection.every(({ hunks }) => !hunks))
    return { chosen: deltas, rest: [] };
  const parts = new Map(selection.map((part) => [part.path, part]));
  const afters = new Map(deltas.map(({ path, after }) => [path, after]));
  // What each chosen path is once the chosen part has been applied.
  const between = new Map<WorkspacePath, FileState>();
  for (const change of changes.filter(({ path }) => parts.has(path))) {
    if (change.from !== undefined) between.set(change.from, afters.get(change.from) ?? ABSENT);
    between.set(change.path, withHunks(blobs, change, parts.get(change.path)?.hunks, runs?.get(change.path)));
  }
  addFolders(deltas, new Set(changes.flatMap(pathsOf)), between);

  const chosen = deltas
    .map((delta) => ({ ...delta, after: between.get(delta.path) ?? delta.before }))
    .filter(isChange);
  const rest = deltas
    .map((delta) => ({ ...delta, before: between.get(delta.path) ?? delta.before }))
    .filter(isChange);
  return { chosen, rest };
}

function withHunks(
  blobs: Blobs,
  { before, after }: FileSummary,
  hunks: readonly number[] | undefined,
  runs: ReadonlySet<number> | undefined,
): FileState {
  if (!(hunks || runs) || before.kind !== "file" || after.kind !== "file") return after;
  return { ...after, ...blobs.put(applyHunks(blobs.read(before.blob), blobs.read(after.blob), hunks, runs)) };
}

/** A folder that the diff does not show is made with its first file, and goes with its last. */
function addFolders(
  deltas: readonly Delta[],
  shown: ReadonlySet<WorkspacePath>,
  between: Map<WorkspacePath, FileState>,
): void {
  const needed = new Set(
    [...between].filter(([, state]) => state.kind !== "absent").flatMap(([path]) => ancestorsOf(path)),
  );
  const occupied = new Set<WorkspacePath>();
  for (const { path, before, after } of deltas.toReversed()) {
    if (needed.has(path) && !between.has(path)) {
      if (shown.has(path)) throw needsMore(path, "becomes the folder of a chosen file");
      between.set(path, after);
    }
    if (before.kind === "directory" && !shown.has(path) && !occupied.has(path)) between.set(path, after);
    if (before.kind === "directory" && between.has(path) && occupied.has(path))
      throw needsMore(`What is in ${path}`, "must go first");
    if ((between.get(path) ?? before).kind !== "absent")
      for (const folder of ancestorsOf(path)) occupied.add(folder);
  }
}

function needsMore(what: string, why: string): AnteroomError {
  return new AnteroomError("invalid", `${what} ${why}, so choose that too.`);
}
