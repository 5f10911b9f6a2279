import type { JSX } from "preact";
import { isHeld } from "../model/states";
import { shorten } from "../model/text";
import type { Turn } from "../model/transaction";
import { useComparisons } from "./changes/comparisons";
import { ShortList } from "./controls";
import { scopeOf } from "./files";
import { ChangesLink } from "./labels";
import { ActionButton, usePanel } from "./panel";
import { Plain, Prose } from "./plain";

const LONGEST_QUOTE = 600;

function TurnChanges({ turn }: { turn: Turn }): JSX.Element {
  const { show } = usePanel();
  const { value: [changes] = [], failure } = useComparisons([scopeOf(turn)]);
  if (!changes?.length)
    return (
      <p class="muted">
        <Plain text={failure ?? (changes ? "No file changed." : "Comparing…")} />
      </p>
    );
  return (
    <ChangesLink
      changes={changes}
      label={`Show the diff of turn ${turn.turn}`}
      onClick={(): void => show({ kind: "turn", turn: turn.turn })}
    />
  );
}

function TurnEntry({ turn, isHeldNow }: { turn: Turn; isHeldNow: boolean }): JSX.Element {
  const { review, isAcknowledged } = usePanel();
  const isWorking = review.live && review.progress === "working";
  const canRewind = !isHeldNow && (isHeld(review.state) || review.state === "empty");
  return (
    <section class="turn" aria-label={`Turn ${turn.turn}`}>
      <h2>Turn {turn.turn}</h2>
      <div class="grows">
        <p class={turn.request ? "prompt" : "muted"}>
          <Prose text={shorten(turn.request?.trim() || "No prompt was recorded", LONGEST_QUOTE)} />
        </p>
        {turn.reply && (
          <p class="muted">
            <Prose text={shorten(`${review.agent}: ${turn.reply.trim()}`, LONGEST_QUOTE)} />
          </p>
        )}
        <TurnChanges turn={turn} />
      </div>
      {isHeldNow && <span class="tag note">current</span>}
      {canRewind && (
        <ActionButton
          icon="history"
          label={`Rewind to turn ${turn.turn}`}
          hint={
            isWorking
              ? "Wait for the agent's turn to end."
              : "Make the held files as this turn left them. Your workspace is not touched."
          }
          disabled={isWorking || !isAcknowledged}
          action={{ type: "rewind", turn: turn.turn }}
        >
          Rewind
        </ActionButton>
      )}
    </section>
  );
}

/** The agent's turns, newest first. Rewinding keeps them all, so a later one can be gone back to. */
export function Turns(): JSX.Element {
  const { turns, digest } = usePanel().review;
  return (
    <div class="turns">
      <ShortList items={turns.toReversed()} first={10} class="">
        {(turn): JSX.Element => <TurnEntry turn={turn} isHeldNow={turn.digest === digest} />}
      </ShortList>
    </div>
  );
}
