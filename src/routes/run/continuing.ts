import { moveHere, requireOwnBranch } from "../../engine/branches";
import { unparkedIgnored } from "../../engine/ignored";
import { markConflicts } from "../../engine/reviewer-edits";
import { followWorkspace } from "../../engine/revise";
import { listTransactions, statusOf } from "../../engine/status";
import type { StoredTransaction } from "../../engine/stored-transaction";
import type { Task } from "../../engine/task";
import type { Locked, Workspace } from "../../engine/workspace";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import { byPath } from "../../model/paths";
import { isWaiting } from "../../model/states";
import { listSome } from "../../model/text";
import { tryLock } from "../../store/claim";

/** A task that one run has to itself, until this is disposed. */
export interface Continued extends Disposable {
  task: Task;
  /** Its undecided work, merged with the workspace. Without any, the run opens a new transaction. */
  held?: { stored: StoredTransaction; revision: number; deltas: readonly Delta[] };
}

/** The transaction that an id means, be it a transaction's or a task's. With no id, the only one that waits. */
export function toContinue(workspace: Workspace, typed: string | undefined): StoredTransaction {
  const { tasks } = workspace;
  if (typed === undefined) return tasks.transaction(onlyWaiting(workspace));
  let stored = tasks.find(typed.toLowerCase())?.current ?? tasks.transaction(tasks.resolve(typed));
  while (stored.rest) stored = stored.rest;
  return (
    (stored.isInHand && stored.authored.number > 0 ? stored : undefined) ?? waitingIn(stored.task) ?? stored
  );
}

function onlyWaiting(workspace: Workspace): string {
  const waiting = listTransactions(workspace).transactions.filter(({ state }) => isWaiting(state));
  const [id, ...others] = waiting.map(({ id }) => id);
  if (id === undefined)
    throw new AnteroomError("invalid", "No work is waiting, so there is nothing to continue.");
  if (others.length === 0) return id;
  throw new AnteroomError(
    "invalid",
    `Several transactions are waiting: ${listSome([id, ...others], 10)}. Name the one to continue.`,
  );
}

/** The waiting work of one of an agent's conversations: that with this id, or else its latest. */
export function waitingInConversation(
  workspace: Workspace,
  agent: string,
  id?: string,
): StoredTransaction | undefined {
  const [task] = workspace.tasks
    .all()
    .filter(({ session }) => session?.agent === agent && (id === undefined || session.id === id))
    .sort((a, b) => Date.parse(b.activeAt) - Date.parse(a.activeAt));
  return task && waitingIn(task);
}

function waitingIn({ transactions, current }: Task): StoredTransaction | undefined {
  return [...transactions.values(), ...(current ? [current] : [])].findLast(
    (stored) => stored.isInHand && (stored.authored.number > 0 || stored.hasLeftOut),
  );
}

interface Choices {
  /** Hand any conflicts to the agent. */
  resolves?: boolean;
  /** Bring the work from another branch. */
  here?: boolean;
}

export async function takeUp(workspace: Workspace, id: string, choices: Choices): Promise<Continued> {
  const { task, hasCaller, isLive, progress } = workspace.tasks.transaction(id);
  const runLock =
    hasCaller || (isLive && progress.progress === "working") ? undefined : tryLock(task.runLock);
  if (!runLock)
    throw new AnteroomError(
      "conflict",
      `An agent is already running on ${id}. Go on there, or end it first.`,
    );
  const release = (): void => runLock[Symbol.dispose]();
  try {
    const held = await workspace.write((locked) =>
      heldWork(locked, workspace.tasks.transaction(id), choices),
    );
    return { task, held, [Symbol.dispose]: release };
  } catch (error) {
    release();
    throw error;
  }
}

async function heldWork(
  locked: Locked,
  named: StoredTransaction,
  { resolves, here }: Choices,
): Promise<Continued["held"]> {
  // A worktree comes back with what is parked, beside the task's main working tree.
  const stored = named.worktree === undefined ? named : named.task.current;
  if (!stored?.isInHand) return undefined;
  const { id, workspace } = stored;

  if (here) await moveHere(locked, stored);
  if (stored.hasWork) requireOwnBranch(stored, `anteroom run --continue ${id} --here`);
  await followWorkspace(locked, stored);
  if (resolves && statusOf(stored).conflicts.length > 0) await markConflicts(locked, stored);
  const conflicts = statusOf(stored).conflicts.map(({ path, reason }) => `${path} (${reason})`);
  if (conflicts.length > 0) {
    const wayOut = resolves
      ? "No markers can show that, so move the files that are in the way."
      : `To hand that to the agent with conflict markers: anteroom run --continue ${id} --resolve`;
    throw new AnteroomError("conflict", `The workspace conflicts with ${listSome(conflicts, 20)}. ${wayOut}`);
  }
  const deltas = [...workspace.contents.of(stored).deltas, ...unparkedIgnored(stored)].sort(byPath);
  return { stored, revision: stored.latest.number, deltas };
}
