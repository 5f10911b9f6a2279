import { isDeepStrictEqual } from "node:util";
import { nameOfBranch, otherBranch, readBase } from "../git/branch";
import { AnteroomError } from "../model/errors";
import type { TaskEvent } from "../model/events";
import type { StoredTransaction } from "./stored-transaction";
import type { Locked, Workspace } from "./workspace";

/** Ties a transaction to the branch that the workspace is on. */
export function basedHere({ root }: Workspace, transaction: string): TaskEvent[] {
  const base = readBase(root);
  return base ? [{ type: "based", transaction, base }] : [];
}

/** Work that has not begun yet goes where the user goes. */
export function followBranch(stored: StoredTransaction): void {
  if (stored.latest.number > 0) return;
  const base = readBase(stored.workspace.root);
  if (base && !isDeepStrictEqual(base, stored.base))
    stored.task.note({ type: "based", transaction: stored.id, base });
}

/** The branch that the workspace is on, if the transaction belongs to another. */
export function elsewhereOf({ workspace, base }: StoredTransaction): string | undefined {
  return base && otherBranch(workspace.root, base);
}

/** Lets a transaction go to the branch that the workspace is on, as the user has chosen. */
export async function moveHere(locked: Locked, stored: StoredTransaction): Promise<void> {
  const here = elsewhereOf(stored);
  if (here === undefined) return;
  const summary = `The reviewer brought it from ${nameOfBranch(stored.base ?? {})} to ${here}`;
  await stored.task.record(locked, ...basedHere(stored.workspace, stored.id), {
    type: "moved",
    transaction: stored.id,
    summary,
  });
}

/** `wayOut` is the command that brings it here. */
export function requireOwnBranch(stored: StoredTransaction, wayOut: string): void {
  const here = elsewhereOf(stored);
  if (here === undefined) return;
  throw new AnteroomError(
    "conflict",
    `${stored.id} was made on ${nameOfBranch(stored.base ?? {})}, and the workspace is on ${here}. Switch back, or bring it here with: ${wayOut}`,
  );
}
