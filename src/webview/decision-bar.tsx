import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { hasHistory } from "../model/git-work";
import type { ShownReview } from "../model/panel-messages";
import { reachFor } from "../model/review";
import { isHeld, isRestorable, isWaiting, type State } from "../model/states";
import { count } from "../model/text";
import { Button, Icon } from "./controls";
import { ReachPicker } from "./git-work";
import { useShortcuts } from "./keys";
import { LineCounts } from "./labels";
import { ActionButton, usePanel } from "./panel";
import { Plain } from "./plain";
import { describeTicked, tickedAmong } from "./ticks";

interface Standing {
  label: string;
  icon: string;
  tone?: string;
}

const STATES: Record<State, Standing> = {
  open: { label: "In progress", icon: "edit" },
  empty: { label: "No changes", icon: "circle-large" },
  pending: { label: "Held for review", icon: "shield", tone: "note" },
  denied: { label: "Denied by a rule", icon: "circle-slash", tone: "deny" },
  rejected: { label: "Turned back by Jev", icon: "reply", tone: "deny" },
  stale: { label: "In conflict", icon: "git-merge", tone: "warn" },
  approved: { label: "Approved", icon: "check", tone: "good" },
  committing: { label: "Writing files", icon: "loading" },
  committed: { label: "Committed", icon: "pass", tone: "good" },
  discarded: { label: "Discarded", icon: "trash" },
  undone: { label: "Undone", icon: "discard" },
};

function standingOf({ state, elsewhere, awaitsAgent }: ShownReview): Standing {
  if (isHeld(state) && elsewhere !== undefined)
    return { label: "On another branch", icon: "git-branch", tone: "warn" };
  if (state === "pending" && awaitsAgent)
    return { label: "Waiting for the agent", icon: "watch", tone: "note" };
  return STATES[state];
}

const REACH_WORDS = { files: "", git: " to Git", push: " and Push" };
const FILES_ONLY = "Write the ticked changes to your files. It makes no git commit.";
const UNTRUSTED = "Trust this workspace to run commands.";

function HeldButtons(): JSX.Element {
  const { review, files, marks, trusted, isAcknowledged, actions } = usePanel();
  const ticked = useMemo(() => tickedAmong(marks.unticked, files), [marks.unticked, files]);
  const blocked = !isAcknowledged || actions.isBusy("commit") || actions.isBusy("discard");
  const obstacle =
    review.elsewhere !== undefined
      ? "Switch back to its branch, or bring it here."
      : ticked.some(({ conflict }) => conflict !== undefined)
        ? "Resolve each conflict, or untick its file."
        : undefined;
  const cannotLand = blocked || (files.length > 0 && ticked.length === 0) || obstacle !== undefined;
  const reach = reachFor(review);
  const amount = files.length > 0 ? ` ${describeTicked(marks.unticked, ticked, files.length)}` : "";
  const drafts = review.marks.comments.filter(({ isSent }) => !isSent).length;
  useShortcuts({ c: () => document.querySelector<HTMLElement>(".decision-bar .primary")?.focus() });
  return (
    <>
      <ActionButton
        look="quiet"
        icon="play"
        action={{ type: "try" }}
        disabled={cannotLand || !trusted}
        hint={trusted ? "Run a command on the ticked changes, leaving the workspace as it is" : UNTRUSTED}
      >
        Try…
      </ActionButton>
      <ActionButton
        look="quiet"
        icon="comment"
        action={{ type: "request-changes" }}
        disabled={blocked}
        hint="Send the agent a message, with your comments, your edits and whatever is unticked"
      >
        Request Changes{drafts > 0 && ` (${count(drafts, "comment")})`}
      </ActionButton>
      {isWaiting(review.state) && !review.live && (
        <ActionButton
          look="quiet"
          icon="debug-continue"
          action={{ type: "continue" }}
          disabled={blocked || !trusted}
          hint={trusted ? "Start the agent again, on this work" : UNTRUSTED}
        >
          Continue
        </ActionButton>
      )}
      <ActionButton
        action={{ type: "discard" }}
        disabled={blocked}
        hint="Drop it all. You can restore it later."
      >
        Discard
      </ActionButton>
      <ActionButton
        look="primary"
        icon="check"
        action={{ type: "commit", reach }}
        disabled={cannotLand || actions.isBusy("choose-reach")}
        hint={obstacle ?? (reach === "files" ? FILES_ONLY : undefined)}
      >
        Commit{amount}
        {REACH_WORDS[reach]}
      </ActionButton>
      <ReachPicker />
    </>
  );
}

/** Where the transaction stands and what can be done to it. It never scrolls away. */
export function DecisionBar(): JSX.Element {
  const { review, folderName, othersWaiting, actions, files } = usePanel();
  const { label, icon, tone } = standingOf(review);
  const decidable = isHeld(review.state) && (files.length > 0 || hasHistory(review.git));
  return (
    <div class="decision-bar">
      <div class="standing">
        <p role="status">
          <Icon name={icon} tone={tone} /> <strong>{label}</strong>
        </p>
        <p class="muted">
          <Plain text={`${review.agent} in ${folderName}`} /> <LineCounts {...review.stats} />
        </p>
        {review.failedChecks.length > 0 && (
          <span class="tag deny">{count(review.failedChecks.length, "check")} failed</span>
        )}
        {othersWaiting > 0 && (
          <Button look="link" onClick={(): void => actions.start({ type: "next-review" })}>
            Next Review ({othersWaiting} waiting)
          </Button>
        )}
      </div>
      <div class="buttons" role="toolbar" aria-label="Decide">
        {decidable && <HeldButtons />}
        {review.state === "committed" && (
          <ActionButton icon="discard" action={{ type: "undo" }}>
            Undo
          </ActionButton>
        )}
        {isRestorable(review.state) && (
          <ActionButton icon="history" action={{ type: "restore" }}>
            Restore
          </ActionButton>
        )}
      </div>
    </div>
  );
}
