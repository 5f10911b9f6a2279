import { mergeStates } from "../commit/rebase";
import { diffChange } from "../diff/file-diff";
import type { NewEffect } from "../model/effect";
import { type FileState, sameState } from "../model/file-state";
import type { Blobs } from "../store/blobs";
import type { BaseEntry } from "./base";
import type { ShadowTree } from "./tree";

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
  const stored = [current, ...earlier.toReversed()].filter((entry) => held.storeContent(entry));
  const state = nearest(
    store.blobs,
    written,
    stored.map(({ state }) => state),
  );
  const source = stored.find((entry) => entry.state === state);
  if (!source || source === current) return undefined;
  const merged = mergeStates(store.blobs, source.state, current.state, written);
  return typeof merged === "string" || sameState(merged, written) ? undefined : source;
}

/** The version that takes the fewest changed lines to become `written`. The first one wins a tie. */
export function nearest(blobs: Blobs, written: FileState, versions: readonly FileState[]): FileState {
  const distanceOf = (before: FileState): number => {
    if (sameState(before, written)) return -1;
    if (versions.length === 1 || written.kind !== "file") return 0;
    if (before.kind === "file" && !blobs.has(before.blob)) return Number.MAX_SAFE_INTEGER;
    const { added, removed } = diffChange({ path: "", kind: "modify", before, after: written }, blobs.read);
    return added + removed;
  };
  const distances = versions.map(distanceOf);
  return versions[distances.indexOf(Math.min(...distances))] ?? written;
}
