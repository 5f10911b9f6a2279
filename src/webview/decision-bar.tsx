import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { isHeld, isRestorable, type State } from "../model/states";
import { count } from "../model/text";
import { Button, Icon } from "./controls";
import { useShortcuts } from "./keys";
import { LineCounts } from "./labels";
import { ActionButton, usePanel } from "./panel";
import { Plain } from "./plain";
import { choiceOf, describeChoice } from "./ticks";

const STATES: Record<State, { label: string; icon: string; tone?: string }> = {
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

const UNTRUSTED = "Trust this workspace to run commands.";

function HeldButtons({ locked }: { locked: boolean }): JSX.Element {
  const { review, files, notes, trusted, draftComments, actions } = usePanel();
  const choice = useMemo(() => choiceOf(notes.unticked, files), [notes.unticked, files]);
  const isWhole = choice.rejected.length === 0 && review.state !== "denied";
  const part = isWhole ? {} : { selection: choice.ticked };
  const blocked = locked || actions.isBusy("commit") || actions.isBusy("discard");
  const noneTicked = choice.ticked.length === 0;
  useShortcuts({ c: () => document.querySelector<HTMLElement>(".decision-bar .primary")?.focus() });
  const isStale = review.state === "stale";
  return (
    <>
      <ActionButton
        look="quiet"
        icon="play"
        action={{ type: "try", ...part }}
        disabled={blocked || noneTicked || isStale || !trusted}
        hint={trusted ? "Run a command on the ticked changes, leaving the workspace as it is" : UNTRUSTED}
      >
        Try…
      </ActionButton>
      <ActionButton
        look="quiet"
        icon="comment"
        action={{ type: "request-changes", rejected: choice.rejected }}
        disabled={blocked}
        hint="Return your line comments and whatever is unticked to the agent"
      >
        Request Changes{draftComments > 0 && ` (${count(draftComments, "comment")})`}
      </ActionButton>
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
        action={{ type: "commit", ...part }}
        disabled={blocked || noneTicked || isStale}
        hint={isStale ? "Resolve the conflicts first." : undefined}
      >
        Commit {describeChoice(choice, files.length)}
      </ActionButton>
    </>
  );
}

/** Where the transaction stands and what can be done to it. It never scrolls away. */
export function DecisionBar({ locked }: { locked: boolean }): JSX.Element {
  const { review, folderName, othersWaiting, actions, files } = usePanel();
  const { label, icon, tone } = STATES[review.state];
  const decidable = isHeld(review.state) && files.length > 0;
  return (
    <div class="decision-bar">
      <div class="standing">
        <p role="status">
          <Icon name={icon} tone={tone} /> <strong>{label}</strong>
        </p>
        <p class="muted">
          <Plain text={`${review.agent} in ${folderName}`} /> <LineCounts {...review.stats} />
        </p>
        {othersWaiting > 0 && (
          <Button look="link" onClick={(): void => actions.start({ type: "next-review" })}>
            Next Review ({othersWaiting} waiting)
          </Button>
        )}
      </div>
      <div class="buttons" role="toolbar" aria-label="Decide">
        {decidable && <HeldButtons locked={locked} />}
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
