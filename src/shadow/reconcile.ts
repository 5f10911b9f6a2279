import { dirname } from "node:path";
import { mergeStates } from "../commit/rebase";
import { diffChange } from "../diff/file-diff";
import { disk } from "../disk/disk";
import { removeTree } from "../disk/files";
import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import type { NewEffect } from "../model/effect";
import { AnteroomError } from "../model/errors";
import { type FileState, sameState } from "../model/file-state";
import { comparePaths, isInGitDirectory, type WorkspacePath } from "../model/paths";
import { listSome } from "../model/text";
import type { BaseEntry } from "./base";
import type { ShadowTree } from "./tree";

export interface Decision {
  /** What the shadow had when it was last captured. */
  captured: readonly Delta[];
  /** What the reviewer has left held. Every other captured path is to be as the workspace has it. */
  stillHeld: readonly Delta[];
  /** Whether any of the captured changes reached the workspace. */
  hasLanded: boolean;
}

/**
 * Brings a reviewer's decision into a live shadow: a commit, a discard, a split or an edit. Whatever the
 * agent has written since the capture is merged on top. Where that cannot be done the agent's version
 * stays, and comes up for review again.
 */
export function adopt(shadow: ShadowTree, { captured, stillHeld, hasLanded }: Decision): NewEffect[] {
  const { tracked, held, base, store } = shadow;
  const workspace = new TreeView(store.root);
  const capturedStates = new Map(captured.map(({ path, after }) => [path, after]));
  const heldDeltas = new Map(stillHeld.map((delta) => [delta.path, delta]));
  const paths = [...new Set([...capturedStates.keys(), ...heldDeltas.keys()])].filter((path) =>
    shadow.tracks(path),
  );
  held.scan(paths);

  const moves = paths.sort(comparePaths).map((path) => {
    const wanted = heldDeltas.get(path) ?? unchanged(path, workspace.state(path, store.blobs.putFile));
    const common = capturedStates.get(path) ?? base.stateOf(path);
    return { wanted, common, merged: mergeStates(store.blobs, common, wanted.after, held.stateOf(path)) };
  });
  const isRemoval = ({ merged }: (typeof moves)[number]): boolean =>
    typeof merged !== "string" && merged.kind === "absent";
  const inOrder = [...moves.filter(isRemoval).reverse(), ...moves.filter((move) => !isRemoval(move))];

  const raced: WorkspacePath[] = [];
  for (const { wanted, common, merged } of inOrder) {
    const { path } = wanted;
    const isPlaced = typeof merged !== "string" && tracked.put(path, merged);
    // A folder stays while the agent has anything in it, which is no race.
    if (isPlaced || common.kind === "directory") {
      tracked.moveBase(path, wanted.before);
      continue;
    }
    raced.push(path);
    // The agent's newer write builds on what it had, so that must be what a merge starts from.
    if (hasLanded && !heldDeltas.has(path) && !sameState(wanted.after, base.stateOf(path)))
      tracked.moveBase(path, common);
  }
  tracked.rescueLateWrites();
  const summary = `The agent changed ${listSome(raced)} again during the review, so its own version is held`;
  return raced.length > 0 ? [{ kind: "revision", origin: "scan", summary }] : [];
}

function unchanged(path: WorkspacePath, state: FileState): Delta {
  return { path, before: state, after: state };
}

/** Writes deltas, in path order, straight into a shadow: for where no command is at work. */
export function applyWork(shadow: ShadowTree, deltas: readonly Delta[]): void {
  const { links, store } = shadow;
  const placeOf = ({ path }: Delta): string => {
    if (isInGitDirectory(path)) throw new AnteroomError("denied", `${path} is inside a git directory.`);
    const { root, inner } = shadow.ignored.placeOf(path);
    return `${root}/${inner}`;
  };
  // Deepest first. A folder that still holds ignored files stays, as it will in the workspace.
  for (const delta of deltas.filter(({ before }) => before.kind !== "absent").reverse()) {
    const place = placeOf(delta);
    if (delta.before.kind !== "directory" || disk.list(place).length === 0) removeTree(place);
  }
  for (const delta of deltas.filter(({ after }) => after.kind !== "absent")) {
    const [place, { after }] = [placeOf(delta), delta];
    disk.ensureFolder(after.kind === "directory" ? place : dirname(place));
    if (after.kind !== "directory") disk.remove(place);
    if (after.kind === "file") store.blobs.copyTo(after.blob, place, after.mode);
    if (after.kind === "symlink") disk.symlink(links.intoShadow(after.target), place);
  }
}

/** Later than this after a save, an agent has had every chance to read it. */
const MEMORY_MS = 2 * 60_000;

/**
 * An agent may read a file, be handed the user's save, and then write back what it had read with its own
 * change. Taken at face value that would revert the user. So a first write that is nearer to an earlier
 * version, and merges cleanly with the saves since, counts as made on that version. That is a guess, which
 * the review shows as missing evidence.
 */
export function rebaseStaleWrites(shadow: ShadowTree): NewEffect[] {
  const { tracked, held, base } = shadow;
  return [...tracked.replaced].flatMap(([path, { versions: earlier, at }]): NewEffect[] => {
    const [current, written] = [base.get(path), held.stateOf(path)];
    if (!current || sameState(current.state, written)) return [];
    tracked.replaced.delete(path);
    const source = Date.now() - at < MEMORY_MS && likeliestSource(shadow, written, current, earlier);
    if (!source) return [];
    tracked.setBase(source);
    const summary = `The agent's ${path} lacks a save that was just made in the workspace. It may not have seen it, so that save is merged back in`;
    return [{ kind: "revision", origin: "scan", path, summary }];
  });
}

function likeliestSource(
  { held, store }: ShadowTree,
  written: FileState,
  current: BaseEntry,
  earlier: readonly BaseEntry[],
): BaseEntry | undefined {
  // Nothing but an earlier version is a revert that was meant.
  if (written.kind !== "file" || earlier.some(({ state }) => sameState(state, written))) return undefined;
  const distances = [current, ...earlier.toReversed()]
    .filter((entry) => held.storeContent(entry))
    .map((entry) => {
      const { added, removed } = diffChange(
        { path: entry.path, kind: "modify", before: entry.state, after: written },
        store.blobs.read,
      );
      return { entry, lines: added + removed };
    });
  const nearest = distances.sort((a, b) => a.lines - b.lines)[0]?.entry;
  if (!nearest || nearest === current) return undefined;
  const merged = mergeStates(store.blobs, nearest.state, current.state, written);
  return typeof merged === "string" || sameState(merged, written) ? undefined : nearest;
}
