import { movedDeltas } from "../../commit/rebase";
import { digestOf } from "../../diff/digest";
import { TreeView } from "../../disk/tree-view";
import type { Edit } from "../../edits/edit";
import { admitUnapproved, conclude, withdraw } from "../../engine/approval";
import { turnAway } from "../../engine/decisions";
import { findingsOn } from "../../engine/evidence";
import { advanceOrNotify } from "../../engine/judging";
import { statusOf, transactionOf } from "../../engine/status";
import type { StoredTransaction } from "../../engine/stored-transaction";
import { waitUntil } from "../../engine/waiting";
import type { Locked, Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import { listSome } from "../../model/text";
import type { Decider } from "../../model/transaction";
import { Approvals } from "../../store/approvals";
import { Claim } from "../../store/claim";
import { unsavedAmong } from "../../store/unsaved-buffers";
import type { Conversation } from "./conversation";
import { type EditingStyle, preview } from "./preview";

interface EditCall {
  /** Equal for equal calls. */
  key: string;
  tool: string;
  cwd: string;
  edits: readonly Edit[];
  editing: EditingStyle;
}

/** Runs some work on the call's conversation, under the workspace's lock. */
export type Converse = <T>(work: (conversation: Conversation) => T | Promise<T>) => Promise<T>;

/** `go`: the agent writes it. Otherwise the call must not run, and the reason is for the agent. */
export type Outcome =
  { kind: "go"; by?: Decider } | { kind: "written" | "kept" | "turned-away"; reason: string };

/** Holds an edit call as a transaction until it is decided, or until `signal` says that time is up. */
export async function holdEdit(
  workspace: Workspace,
  converse: Converse,
  call: EditCall,
  signal: AbortSignal,
): Promise<Outcome> {
  const held = await converse((conversation) => open(workspace, conversation, call));
  if ("kind" in held) return held;
  const { id } = held;
  using listening = held.listening;
  void advanceOrNotify(workspace, id);
  const isDecided = (): boolean => {
    const { state, awaitsAgent } = transactionOf(workspace, id);
    return awaitsAgent || (state !== "pending" && state !== "stale");
  };

  for (;;) {
    await waitUntil(workspace, isDecided, { signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    const outcome = await converse(async (conversation) => {
      const outcome = await outcomeOf(conversation, workspace.tasks.transaction(id), signal.aborted);
      // Under the lock, so that no commit counts on a hook that has already answered.
      if (outcome) listening[Symbol.dispose]();
      return outcome;
    });
    workspace.store.announce();
    if (outcome) return outcome;
  }
}

/** Checks what a call wrote. Returns what the agent should hear, which is nothing if all is well. */
export async function verifyEdit(
  conversation: Conversation,
  key: string,
  { hasFailed }: { hasFailed: boolean },
): Promise<string | undefined> {
  const [stored] = conversation.transactionsFor(key);
  if (!stored) return undefined;
  const { outcome } = stored;
  // A call often fails because someone else has changed the file, and those bytes are not the agent's.
  if (outcome === "approved") await conclude(conversation.locked, stored, { hasJustEnded: !hasFailed });
  else if (hasFailed) return undefined;
  else if (outcome !== "committed") return void (await admitUnapproved(conversation.locked, stored));
  conversation.takeNews(stored.id);
  return outcome === "approved" ? stored.decision?.reason : undefined;
}

async function open(
  workspace: Workspace,
  conversation: Conversation,
  call: EditCall,
): Promise<Outcome | { id: string; listening: Claim }> {
  const { deltas, isExact } = preview(workspace.store, call.cwd, call.edits, call.editing);
  if (deltas.length === 0) {
    conversation.called(call.key, "needless");
    return isExact ? { kind: "go" } : { kind: "turned-away", reason: "This edit changes nothing." };
  }
  // A hook that fires twice, or a call that is tried again, waits on the transaction that it already has.
  const isSame = ({ isInHand, outcome, revisions }: StoredTransaction): boolean =>
    (isInHand || outcome === "approved") && revisions.get(1)?.digest === digestOf(deltas);
  const writes = deltas
    .filter(({ before, after }) => before.kind !== "directory" && after.kind !== "directory")
    .map(
      ({ path }): NewEffect => ({ kind: "write", origin: "agent", summary: `${call.tool} ${path}`, path }),
    );
  const { id, callers } =
    conversation.transactionsFor(call.key).find(isSame) ??
    (await conversation.begin({ key: call.key, isExact }, deltas, writes));
  const listening = new Claim(callers);
  workspace.store.announce();
  return { id, listening };
}

/** Undefined while there is still something to wait for. */
async function outcomeOf(
  conversation: Conversation,
  stored: StoredTransaction,
  isOutOfTime: boolean,
): Promise<Outcome | undefined> {
  const { workspace, id, task, call } = stored;
  await recheck(conversation.locked, stored, isOutOfTime);
  // The call can only go ahead or be refused, and a refusal carries the reviewer's words.
  if (stored.awaitsAgent) await turnAway(conversation.locked, stored, "discarded", "user");
  // Another hook of the same call may have taken the news.
  const told = (): string =>
    (conversation.takeNews(id).join(" ") ||
      task.news.findLast(({ transaction }) => transaction === id)?.text) ??
    "";
  switch (statusOf(stored).state) {
    case "approved":
      new Approvals(workspace.store).release(id);
      conversation.takeNews(id);
      conversation.called(call?.key ?? "", "accepted");
      return { kind: "go", by: stored.decision?.by };
    case "committed":
      conversation.called(call?.key ?? "", "accepted");
      return {
        kind: "written",
        reason: `${told()} Anteroom has written that itself, in place of this call. Do not repeat the call; read the files again before you edit them.`,
      };
    case "discarded":
    case "rejected":
    case "undone":
      return { kind: "turned-away", reason: `${told()} This call changed nothing.` };
    case "empty":
      return {
        kind: "written",
        reason: "After the review nothing is left of this change to write. Read the files again.",
      };
    case "denied": {
      const denials = findingsOn(stored)?.filter(({ severity }) => severity === "deny") ?? [];
      const named = listSome(denials.map(({ path, message }) => `${path} (${message})`));
      return { kind: "turned-away", reason: `A rule denies ${named}. Nothing was written.` };
    }
    default:
      if (!isOutOfTime) return undefined;
      stored.log([
        {
          kind: "refusal",
          origin: "anteroom",
          summary: "The agent could not wait any longer, so its call was denied",
        },
      ]);
      return {
        kind: "kept",
        reason: `Nobody has reviewed this edit yet, so nothing was written. It is kept as ${id}, and the user can still commit it. Tell them so; do not make the change another way.`,
      };
  }
}

/** The workspace may have moved between the approval and now. */
async function recheck(locked: Locked, stored: StoredTransaction, isOutOfTime: boolean): Promise<void> {
  if (stored.outcome !== "approved") return;
  const { workspace } = stored;
  const { deltas } = workspace.contents.of(stored);
  if (
    movedDeltas(new TreeView(workspace.root), deltas).length > 0 ||
    unsavedAmong(workspace.store, deltas).length > 0
  )
    await withdraw(locked, stored, "The workspace changed before the agent could write this");
  else if (isOutOfTime && new Approvals(workspace.store).releasedAtMs(stored.id) === undefined)
    await withdraw(locked, stored, "The agent stopped waiting before it could write this");
}
