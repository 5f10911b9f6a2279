import { findingsOn } from "../../engine/evidence";
import type { Delta } from "../../model/change";
import type { Finding } from "../../model/finding";
import type { State } from "../../model/states";
import { count, listSome, printable } from "../../model/text";
import type { StagingSession } from "../../routes/staging/session";

const WAITING =
  "waits for review, and is not in the workspace yet. Call anteroom_await_decision to wait for the decision, or end your turn.";

const SENT_BACK =
  "is not in the workspace, and the reviewer asks for changes. Make them, then call anteroom_submit.";

const MEANINGS: Record<State, string> = {
  open: "is open, and not in the workspace. When your edits are complete, call anteroom_submit.",
  empty: "has no changes: the workspace already is as you staged it.",
  pending: WAITING,
  denied: WAITING,
  stale: WAITING,
  approved: "is being written to the workspace.",
  committing: "is being written to the workspace.",
  committed: "was committed: its changes are in the workspace.",
  discarded:
    "was discarded: none of it is in the workspace. Do not make the same changes again unless asked.",
  rejected:
    "was turned back: none of it is in the workspace. Do not make the same changes again unless asked.",
  undone: "was undone: its changes are no longer in the workspace.",
};

/** Where the agent's work stands, and what keeps any of it from being committed. */
export function describeStatus(
  session: StagingSession,
  edit?: { steps: readonly Delta[]; findings: readonly Finding[] },
): string {
  const record = edit ? session.transactionAfter(edit.steps) : session.transaction();
  if (!record) return "Nothing is staged.";
  const { id, state, stats, conflicts, awaitsAgent } = record;
  const findings = edit?.findings ?? findingsOn(session.workspace.tasks.transaction(id)) ?? [];
  // Warnings are for the reviewer. Telling the agent would teach it to word its way around them.
  const denials = findings
    .filter(({ severity }) => severity === "deny")
    .map(({ path, message }) => `${path} (${message})`);
  const clashes = conflicts.map(({ path, reason }) => `${path} (${reason})`);
  return [
    `Transaction ${id} (${count(stats.files, "file")}) ${awaitsAgent ? SENT_BACK : MEANINGS[state]}`,
    ...(denials.length > 0 ? [`A rule denies ${listSome(denials, 5)}. That part cannot be committed.`] : []),
    ...(clashes.length > 0
      ? [`The workspace now conflicts with ${listSome(clashes, 5)}. The reviewer resolves that.`]
      : []),
  ]
    .map(printable)
    .join("\n");
}
