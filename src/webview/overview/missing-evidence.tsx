import type { JSX } from "preact";
import { isHeld } from "../../model/states";
import type { EvidenceGap } from "../../model/verdict";
import { Icon, ShortList } from "../controls";
import { ActionButton, usePanel } from "../panel";
import { Plain } from "../plain";

const REMEDIES: Record<NonNullable<EvidenceGap["action"]>, string> = {
  "connect-jev": "Connect Jev",
  "retry-jev": "Retry",
  "run-checks": "Run Checks",
  "open-policy": "Open Policy",
};

function Gap({ gap: { message, remedy, action } }: { gap: EvidenceGap }): JSX.Element {
  const { review, trusted } = usePanel();
  // One button runs both the required checks and the experiments.
  const isFirst = review.gate.missingEvidence.find((gap) => gap.action === action)?.message === message;
  const canSupply = action && isFirst && isHeld(review.state) && (trusted || action === "open-policy");
  // These two remedies only name the commands that the button stands for.
  const isButtonEnough = action === "connect-jev" || action === "run-checks";
  return (
    <>
      <Icon name="question" tone="muted" />
      <p class={action === "connect-jev" ? "muted" : ""}>
        <Plain text={/[.!?]$/.test(message) ? message : `${message}.`} />{" "}
        {remedy && !isButtonEnough && (
          <span class="muted">
            <Plain text={remedy} />{" "}
          </span>
        )}
        {canSupply && (
          <ActionButton look="link" action={{ type: "supply-evidence", action }}>
            {REMEDIES[action]}
          </ActionButton>
        )}
      </p>
    </>
  );
}

export function MissingEvidence(): JSX.Element {
  const { review, trusted } = usePanel();
  // That Jev is not connected is the least of them.
  const rankOf = ({ action }: EvidenceGap): number => Number(action === "connect-jev");
  const gaps = review.gate.missingEvidence.toSorted((a, b) => rankOf(a) - rankOf(b));
  return (
    <section aria-label="Missing evidence">
      {gaps.length > 0 && (
        <ShortList items={gaps} first={2}>
          {(gap): JSX.Element => <Gap gap={gap} />}
        </ShortList>
      )}
      {!trusted && (
        <p class="entry">
          <Icon name="workspace-untrusted" /> This workspace is not trusted, so nothing is run or sent.
        </p>
      )}
    </section>
  );
}
