import { mergeStates } from "../commit/rebase";
import { TreeView } from "../disk/tree-view";
import type { Delta } from "../model/change";
import { type FileState, sameState } from "../model/file-state";
import { comparePaths, type WorkspacePath } from "../model/paths";
import type { Shadow } from "./shadow";

export interface Adoption {
  /** What the shadow had when it was last captured. */
  captured: readonly Delta[];
  /** What the reviewer has left held. Every other captured path is to be as the workspace has it. */
  stillHeld: readonly Delta[];
  /** Whether any of the captured changes reached the workspace. */
  hasLanded: boolean;
}

/**
 * Brings a reviewer's decision into a live shadow: a commit, a discard, a split or an edit. Whatever the
 * agent has written since the capture is merged on top. Returns the paths where that could not be done;
 * they keep the agent's version, which comes up for review again.
 */
export function adopt(shadow: Shadow, { captured, stillHeld, hasLanded }: Adoption): WorkspacePath[] {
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
  return raced;
}

function unchanged(path: WorkspacePath, state: FileState): Delta {
  return { path, before: state, after: state };
}
