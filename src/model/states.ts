import * as z from "zod";

/** A decision is in the log. Every other state is worked out afresh, from the log and the workspace. */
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
