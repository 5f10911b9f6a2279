import { movedDeltas } from "../../commit/rebase";
import { digestOf } from "../../diff/digest";
import { TreeView } from "../../disk/tree-view";
import type { Edit } from "../../edits/edit";
import { admitUnapproved, conclude, withdraw } from "../../engine/approval";
import { unsavedAmong } from "../../engine/commit";
import { addToLedger, filesOf, latestRevision } from "../../engine/records";
import { waitUntil } from "../../engine/waiting";
import type { Workspace } from "../../engine/workspace";
import type { NewEffect } from "../../model/effect";
import { isWaiting } from "../../model/states";
import { listSome } from "../../model/text";
import type { Decider, Transaction } from "../../model/transaction";
import { Approvals } from "../../store/approvals";
import { Claim } from "../../store/claim";
import { advanceOrNotify } from "../staging/outside-proposal";
import type { Conversation } from "./conversation";
import { type Habits, preview } from "./preview";

interface EditCall {
  /** Equal for equal calls. */
  key: string;
  tool: string;
  cwd: string;
  edits: readonly Edit[];
  habits: Habits;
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
  const isDecided = (): boolean => !["pending", "stale"].includes(filesOf(workspace, id).record().state);

  for (;;) {
    await waitUntil(workspace, isDecided, { signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    const outcome = await converse(async (conversation) => {
      const outcome = await outcomeOf(workspace, conversation, id, signal.aborted);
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
  workspace: Workspace,
  conversation: Conversation,
  key: string,
  { hasFailed }: { hasFailed: boolean },
): Promise<string | undefined> {
  const [record] = conversation.transactionsFor(key);
  if (!record) return undefined;
  if (record.state === "approved") {
    // A call often fails because someone else has changed the file, and those bytes are not the agent's.
    const { decision } = await conclude(workspace, record, { hasJustEnded: !hasFailed });
    conversation.takeNews(record.id);
    return decision?.reason;
  }
  if (hasFailed) return undefined;
  if (record.state === "committed") conversation.takeNews(record.id);
  else await admitUnapproved(workspace, record);
  return undefined;
}

async function open(
  workspace: Workspace,
  conversation: Conversation,
  call: EditCall,
): Promise<Outcome | { id: string; listening: Claim }> {
  const { deltas, isExact } = preview(workspace.store, call.cwd, call.edits, call.habits);
  if (deltas.length === 0) {
    conversation.disown(call.key);
    return isExact ? { kind: "go" } : { kind: "turned-away", reason: "This edit changes nothing." };
  }
  // A hook that fires twice, or a call that is tried again, waits on the transaction that it already has.
  const isSame = ({ id, state }: Transaction): boolean =>
    (isWaiting(state) || state === "approved") &&
    filesOf(workspace, id).revision(1).digest === digestOf(deltas);
  const writes = deltas
    .filter(({ before, after }) => before.kind !== "directory" && after.kind !== "directory")
    .map(
      ({ path }): NewEffect => ({ kind: "write", origin: "agent", summary: `${call.tool} ${path}`, path }),
    );
  const { id } =
    conversation.transactionsFor(call.key).find(isSame) ??
    (await conversation.begin(call.key, { kind: "hook", previewedExactly: isExact }, deltas, writes));
  const listening = new Claim(filesOf(workspace, id).listeners);
  workspace.store.announce();
  return { id, listening };
}

/** Undefined while there is still something to wait for. */
async function outcomeOf(
  workspace: Workspace,
  conversation: Conversation,
  id: string,
  isOutOfTime: boolean,
): Promise<Outcome | undefined> {
  const files = filesOf(workspace, id);
  const record = await recheck(workspace, files.record(), isOutOfTime);
  // From the whole ledger, as another hook of the same call may have taken the news.
  const told = (): string =>
    (conversation.takeNews(id).join(" ") ||
      files.effects().findLast(({ kind }) => kind === "decision")?.summary) ??
    "";
  switch (record.state) {
    case "approved":
      new Approvals(workspace.store).release(id);
      conversation.takeNews(id);
      conversation.countAccepted();
      return { kind: "go", by: record.decision?.by };
    case "committed":
      conversation.countAccepted();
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
      const denials =
        files.assessment(record.revision)?.findings.filter(({ severity }) => severity === "deny") ?? [];
      const named = listSome(denials.map(({ path, message }) => `${path} (${message})`));
      return { kind: "turned-away", reason: `A rule denies ${named}. Nothing was written.` };
    }
    default:
      if (!isOutOfTime) return undefined;
      addToLedger(workspace, id, [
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
async function recheck(
  workspace: Workspace,
  record: Transaction,
  isOutOfTime: boolean,
): Promise<Transaction> {
  if (record.state !== "approved") return record;
  const { deltas } = latestRevision(workspace, record);
  if (
    movedDeltas(new TreeView(workspace.root), deltas).length > 0 ||
    unsavedAmong(workspace, deltas).length > 0
  )
    return withdraw(workspace, record, "The workspace changed before the agent could write this");
  const isReleased = new Approvals(workspace.store).releasedAtMs(record.id) !== undefined;
  return isOutOfTime && !isReleased
    ? withdraw(workspace, record, "The agent stopped waiting before it could write this")
    : record;
}
