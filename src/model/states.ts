import * as z from "zod";

export const stateSchema = z.enum([
  "open",
  "empty",
  "pending",
  "denied",
  "rejected",
  "stale",
  "approved",
  "committing",
  "committed",
  "discarded",
  "undone",
]);
export type State = z.infer<typeof stateSchema>;

/** Where a new revision can leave a transaction. */
const REVISED: readonly State[] = ["open", "empty", "pending", "denied", "stale"];

const MOVES: Record<State, readonly State[]> = {
  open: [...REVISED, "committing", "discarded"],
  empty: REVISED,
  pending: [...REVISED, "rejected", "approved", "committing", "discarded"],
  denied: [...REVISED, "discarded"],
  stale: [...REVISED, "discarded"],
  rejected: [...REVISED, "discarded"],
  approved: [...REVISED, "committing", "committed"],
  // A commit or an undo ends in its goal, or rolls back to where it began.
  committing: ["committed", "undone", "pending", "open", "approved"],
  committed: ["committing"],
  discarded: REVISED,
  undone: REVISED,
};

export function canMove(from: State, to: State): boolean {
  return MOVES[from].includes(to);
}

/** A person has something to decide. */
export function isWaiting(state: State): boolean {
  return state === "pending" || state === "denied" || state === "stale";
}

/** Its changes are in the anteroom, and it can take a new revision. */
export function isHeld(state: State): boolean {
  return state === "open" || isWaiting(state);
}

/** It was turned away, and can be brought back. */
export function isRestorable(state: State): boolean {
  return state === "discarded" || state === "rejected" || state === "undone";
}
