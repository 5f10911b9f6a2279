import { mergeStates } from "../commit/rebase";
import { diffChange } from "../diff/file-diff";
import type { NewEffect } from "../model/effect";
import { type FileState, sameState } from "../model/file-state";
import type { BaseEntry } from "./base-index";
import type { Shadow } from "./shadow";

/** Later than this after a save, an agent has had every chance to read it. */
const MEMORY_MS = 2 * 60_000;

/**
 * An agent may read a file, be handed the user's save, and then write back what it had read with its own
 * change. Taken at face value that would revert the user. So a first write that is nearer to an earlier
 * version, and merges cleanly with the saves since, counts as made on that version. That is a guess, which
 * the review shows as missing evidence.
 */
export function rebaseStaleWrites(shadow: Shadow): NewEffect[] {
  const { tracked, held, base } = shadow;
  return [...tracked.replaced].flatMap(([path, { versions: earlier, at }]): NewEffect[] => {
    const [current, written] = [base.get(path), held.stateOf(path)];
    if (!current || sameState(current.state, written)) return [];
    tracked.replaced.delete(path);
    const source = Date.now() - at < MEMORY_MS && likeliestSource(shadow, written, current, earlier);
    if (!source) return [];
    tracked.rewindBase(source);
    const summary = `The agent's ${path} lacks a save that was just made in the workspace. It may not have seen it, so that save is merged back in`;
    return [{ kind: "revision", origin: "scan", path, summary }];
  });
}

function likeliestSource(
  { held, store }: Shadow,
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
