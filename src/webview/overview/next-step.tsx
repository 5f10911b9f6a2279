import type { JSX } from "preact";
import type { ShownReview } from "../../model/panel-messages";
import { isHeld, type State } from "../../model/states";
import { listSome, nameInstall, printable } from "../../model/text";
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
    <ShortList items={conflicts} first={2}>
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

function OtherBranch({ elsewhere }: { elsewhere: string }): JSX.Element {
  const { branch = "a detached HEAD" } = usePanel().review;
  return (
    <section class="next-step warn" aria-label="Next step">
      <p>
        This was made on{" "}
        <strong>
          <Plain text={branch} />
        </strong>
        , and the workspace is on{" "}
        <strong>
          <Plain text={elsewhere} />
        </strong>
        . Switch back to commit it there, or bring it here to merge it with these files.
      </p>
      <div class="buttons">
        <ActionButton icon="git-branch" action={{ type: "bring-here" }}>
          Bring It Here
        </ActionButton>
      </div>
    </section>
  );
}

function InstallOffer(): JSX.Element {
  const { review, trusted } = usePanel();
  const commands = printable(listSome(review.installs.map(nameInstall)));
  return (
    <p>
      Dependencies have changed.{" "}
      {trusted ? (
        <ActionButton look="link" action={{ type: "install" }}>
          Run {commands}
        </ActionButton>
      ) : (
        `To install them, run ${commands}.`
      )}
    </p>
  );
}

function adviceOn({ state, awaitsAgent, live }: ShownReview): string | undefined {
  if (state !== "pending") return ADVICE[state];
  if (!awaitsAgent) return undefined;
  return live
    ? "You have asked for changes. The agent's answer will show here."
    : "You have asked for changes, and the agent is not running. Continue starts it with your feedback.";
}

/** What the state means and what to do next. A plain pending review needs no explaining. */
export function NextStep(): JSX.Element | null {
  const { review, actions } = usePanel();
  const { state, decision, restIn } = review;
  if (isHeld(state) && review.elsewhere !== undefined) return <OtherBranch elsewhere={review.elsewhere} />;
  const advice = adviceOn(review);
  if (advice === undefined) return null;
  return (
    <section class={`next-step ${TONES[state] ?? ""}`} aria-label="Next step">
      <p>{advice}</p>
      {decision && !isHeld(state) && (
        <p class="muted">
          Decided by {DECIDERS[decision.by]}, <Time at={decision.at} />.{" "}
          {decision.reason && <Prose text={decision.reason} />}
        </p>
      )}
      {state === "stale" && <Conflicts conflicts={review.conflicts} />}
      {review.installs.length > 0 && <InstallOffer />}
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
