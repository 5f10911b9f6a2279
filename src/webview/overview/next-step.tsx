import type { JSX } from "preact";
import type { ShownReview } from "../../model/panel-messages";
import { isHeld, type State } from "../../model/states";
import { printable } from "../../model/text";
import type { Decider } from "../../model/transaction";
import { Button, ShortList } from "../controls";
import { PathLabel, Time } from "../labels";
import { ActionButton, usePanel } from "../panel";
import { Plain, Prose } from "../plain";

const ADVICE: Record<Exclude<State, "pending">, string> = {
  open: "The agent is still working, so more may come. You can commit or discard what it has so far without stopping it.",
  empty:
    "There is nothing to commit: no file differs from the workspace. The ledger shows what the agent did.",
  denied: "A rule denies part of this. Commit the rest, request changes, or discard it all.",
  rejected: "Jev turned this back, and nothing was written. Restore it to decide for yourself.",
  stale:
    "The workspace has changed in the same places. Resolve each conflict, or untick its file and commit the rest.",
  approved: "The agent is about to write this itself. It counts as committed once the bytes match.",
  committing: "The files are being written. If that is cut short, Anteroom finishes it or rolls it back.",
  committed: "These changes are in your workspace. Undo takes them out and keeps your later edits.",
  discarded: "Nothing was written. Restore brings these changes back for review.",
  undone: "These changes were taken out of your workspace. Restore brings them back for review.",
};

const TONES: Partial<Record<State, string>> = { denied: "deny", rejected: "deny", stale: "warn" };
const DECIDERS: Record<Decider, string> = { user: "you", jev: "Jev", agent: "the agent" };

function Conflicts({ conflicts }: Pick<ShownReview, "conflicts">): JSX.Element {
  return (
    <ShortList items={conflicts} first={5}>
      {({ path, reason }): JSX.Element => (
        <p>
          <PathLabel path={path} />: <Plain text={reason} />{" "}
          <ActionButton
            look="link"
            label={`Resolve ${printable(path)}`}
            action={{ type: "resolve-conflict", path }}
          >
            Resolve
          </ActionButton>
        </p>
      )}
    </ShortList>
  );
}

/** What the state means and what to do next. A plain pending review needs no explaining. */
export function NextStep(): JSX.Element | null {
  const { review, actions } = usePanel();
  const { state, decision, restIn } = review;
  if (state === "pending") return null;
  return (
    <section class={`next-step ${TONES[state] ?? ""}`} aria-label="Next step">
      <p>{ADVICE[state]}</p>
      {decision && !isHeld(state) && (
        <p class="muted">
          Decided by {DECIDERS[decision.by]}, <Time at={decision.at} />.{" "}
          {decision.reason && <Prose text={decision.reason} />}
        </p>
      )}
      {state === "stale" && <Conflicts conflicts={review.conflicts} />}
      {restIn && (
        <p>
          What was left out became a review of its own.{" "}
          <Button look="link" onClick={(): void => actions.start({ type: "show-review", id: restIn })}>
            Show the Rest
          </Button>
        </p>
      )}
    </section>
  );
}
