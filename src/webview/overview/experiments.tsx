import type { JSX } from "preact";
import type { CheckOffer, Experiment } from "../../model/experiment";
import { describeOffer } from "../../model/experiment";
import { isHeld } from "../../model/states";
import { count } from "../../model/text";
import { Icon } from "../controls";
import { ActionButton, usePanel } from "../panel";
import { Sentence } from "../plain";
import { Output } from "./checks";
import { Section, Summary } from "./section";

const LOOKS: Record<Experiment["bearing"], { name: string; tone: string; label: string }> = {
  for: { name: "pass", tone: "good", label: "Speaks for the change" },
  against: { name: "warning", tone: "warn", label: "Needs a look" },
  neither: { name: "info", tone: "muted", label: "For your information" },
  missing: { name: "question", tone: "warn", label: "No result" },
};

function Result({ result, isCurrent }: { result: Experiment; isCurrent: boolean }): JSX.Element {
  const { name, outcome, bearing, summary, output } = result;
  return (
    <div class="entry">
      <Icon {...LOOKS[bearing]} {...(!isCurrent && { tone: "muted" })} />
      <div class={isCurrent ? "grows" : "grows muted"}>
        <p>
          <Sentence text={summary} />
        </p>
        {output && <Output text={output} isOpen={isCurrent && name === "proposal" && outcome !== "passed"} />}
      </div>
    </div>
  );
}

function Offer({ offer }: { offer: CheckOffer }): JSX.Element {
  return (
    <div class="entry">
      <Icon name="beaker" />
      <p>
        <Sentence text={describeOffer(offer)} /> Run that on each change, in a copy?{" "}
        <ActionButton look="link" action={{ type: "answer-offer", offer, isAccepted: true }}>
          Use It
        </ActionButton>
        {" · "}
        <ActionButton look="link" action={{ type: "answer-offer", offer, isAccepted: false }}>
          No, Thanks
        </ActionButton>
      </p>
    </div>
  );
}

function Running({ step }: { step: string }): JSX.Element {
  return (
    <div class="entry" role="status">
      <Icon name="loading" />
      <p>
        <Sentence text={`${step}…`} />{" "}
        <ActionButton look="link" action={{ type: "cancel-checks" }}>
          Cancel
        </ActionButton>
      </p>
    </div>
  );
}

/** The overview's line. What speaks against the change is among the findings as well. */
export function ExperimentSummary(): JSX.Element {
  const { review, trusted } = usePanel();
  const { results, isCurrent, running } = review.experiments;
  const [proposal] = results;
  const doubts = results.slice(1).filter(({ bearing }) => bearing === "against").length;
  const { name, tone } = LOOKS[doubts > 0 ? "against" : (proposal?.bearing ?? "neither")];
  return (
    <>
      {trusted && review.checkOffer && <Offer offer={review.checkOffer} />}
      {running !== undefined && <Running step={running} />}
      {running === undefined && proposal && (
        <Summary icon={name} tone={isCurrent ? tone : "muted"} link="See the experiments">
          {!isCurrent && "On earlier files: "}
          <Sentence text={proposal.summary} />
          {doubts > 0 && ` ${count(doubts, "experiment needs", "experiments need")} a look.`}
        </Summary>
      )}
    </>
  );
}

/** What running the tests on mixes of the old files and the new has shown. */
export function Experiments(): JSX.Element | null {
  const { review, trusted } = usePanel();
  const { results, isCurrent, running } = review.experiments;
  if (results.length === 0) return null;
  return (
    <Section title="Experiments">
      {!isCurrent && <p class="muted">These ran on other ticks or earlier files.</p>}
      {results.map((result) => (
        <Result key={result.name} result={result} isCurrent={isCurrent} />
      ))}
      {trusted && isHeld(review.state) && isCurrent && running === undefined && (
        <p>
          <ActionButton look="link" action={{ type: "run-checks", again: true }}>
            Run Again
          </ActionButton>
          {results[0]?.outcome === "passed" && (
            <>
              {" · "}
              <ActionButton look="link" action={{ type: "run-checks", hunks: true }}>
                Find Untested Hunks
              </ActionButton>
            </>
          )}
        </p>
      )}
    </Section>
  );
}
