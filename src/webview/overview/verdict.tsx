import type { JSX } from "preact";
import type { ShownReview } from "../../model/panel-messages";
import type { Settings } from "../../model/settings";
import { count, listSome, printable } from "../../model/text";
import type { Concern, Decision, Verdict } from "../../model/verdict";
import { Button, Icon } from "../controls";
import { ActionButton, usePanel } from "../panel";
import { Plain } from "../plain";
import { Section, Summary } from "./section";

const DECISIONS: Record<Decision, { label: string; tone: string }> = {
  approve: { label: "Approve", tone: "good" },
  review: { label: "Review", tone: "warn" },
  reject: { label: "Reject", tone: "deny" },
};

const CONCERNS: Record<Concern, string> = {
  none: "None",
  unsafe_change: "Unsafe change",
  scope_violation: "Scope violation",
  missing_context: "Missing context",
  sensitive_access: "Sensitive access",
};

const NO_VERDICT: Record<ShownReview["jev"], string> = {
  off: "Jev was not asked: it is off for this workspace.",
  "no-key": "Jev was not asked: there is no key.",
  unasked: "Jev has not been asked about this revision.",
  asking: "Asking Jev…",
  failed: "Jev gave no valid answer.",
  answered: "Jev gave no verdict.",
};

const DOLLARS = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
});

/** Rounded down, so that a value under its threshold never reads as equal to it. */
function percent(fraction: number): string {
  return `${Math.floor(fraction * 100 + 1e-9)}%`;
}

interface AnswerProps {
  name: string;
  answer?: string;
  value: number;
  thresholds: number[];
  /** The value and its thresholds, in words. */
  meaning: string;
  tone: string;
  /** The paths that drew this answer, when that tells them from the rest. */
  drawnBy: string[] | undefined;
}

function Answer({ name, answer, value, thresholds, meaning, tone, drawnBy }: AnswerProps): JSX.Element {
  const { reveal } = usePanel();
  const first = drawnBy?.[0];
  return (
    <div class="answer">
      <p>
        <Plain text={name} />
        {answer && ": "}
        {answer && <strong>{answer}</strong>}
        {answer && thresholds.some((least) => value < least) && <span class="muted"> (below threshold)</span>}
      </p>
      <div class={`bar ${tone}`} title={meaning}>
        <meter value={value} aria-label={printable(name)} aria-valuetext={meaning} />
        {thresholds.map((threshold) => (
          <span key={threshold} class="threshold" style={{ left: `${threshold * 100}%` }} />
        ))}
      </div>
      <span>
        {percent(value)} <span class="muted">{answer ? "confident" : "likely"}</span>
      </span>
      {drawnBy && first !== undefined && (
        <p class="muted drawn-by">
          Because of{" "}
          <Button look="link" onClick={(): void => reveal({ path: first })}>
            <Plain text={listSome(drawnBy)} />
          </Button>
        </p>
      )}
    </div>
  );
}

function confidence(value: number, least: number, tone: string): Omit<AnswerProps, "name" | "drawnBy"> {
  return {
    value,
    thresholds: [least],
    meaning: `${percent(value)} confident; counts from ${percent(least)}`,
    tone: value >= least ? tone : "",
  };
}

function Answers({ verdict, settings }: { verdict: Verdict; settings: Settings }): JSX.Element {
  const { decision, decisionConfidence, concern, concernConfidence } = verdict;
  const [reviewAt, denyAt] = [settings["jev.reviewAt"], settings["jev.denyAt"]];
  const limits = `holds from ${percent(reviewAt)}, turns back from ${percent(denyAt)}`;
  const partOf = (part: number, isProblem: boolean): string[] | undefined =>
    isProblem && verdict.parts.length > 1 ? verdict.parts[part] : undefined;
  const { raised = [], quiet = [] } = Object.groupBy(verdict.questions, ({ yes }) =>
    yes >= reviewAt ? "raised" : "quiet",
  );
  const question = ({ id, label, yes, part }: Verdict["questions"][number]): JSX.Element => (
    <Answer
      key={id}
      name={label}
      value={yes}
      thresholds={[reviewAt, denyAt]}
      meaning={`${percent(yes)} likely; ${limits}`}
      tone={yes >= denyAt ? "deny" : yes >= reviewAt ? "warn" : ""}
      drawnBy={partOf(part, yes >= reviewAt)}
    />
  );

  const [leastDecision, leastConcern] = [
    settings["jev.decisionConfidence"],
    settings["jev.concernConfidence"],
  ];
  return (
    <>
      <Answer
        name="Decision"
        answer={DECISIONS[decision].label}
        {...confidence(decisionConfidence, leastDecision, DECISIONS[decision].tone)}
        drawnBy={partOf(verdict.decisionPart, decision !== "approve")}
      />
      <Answer
        name="Concern"
        answer={CONCERNS[concern]}
        {...confidence(concernConfidence, leastConcern, concern === "none" ? "good" : "warn")}
        drawnBy={partOf(
          verdict.concernPart,
          concern !== "none" && (decision === "approve" || verdict.concernPart !== verdict.decisionPart),
        )}
      />
      {raised.map(question)}
      {verdict.questions.length > 0 && (
        <details>
          <summary class="muted">
            {raised.length === 0 ? "None" : raised.length} of {count(verdict.questions.length, "question")}{" "}
            raised a doubt
          </summary>
          {quiet.map(question)}
          <p class="muted">Yes means a problem: it {limits}.</p>
        </details>
      )}
    </>
  );
}

/** Nothing without a verdict, as the missing evidence says why. */
export function VerdictSummary(): JSX.Element | null {
  const { verdict, jev, settings } = usePanel().review;
  if (!verdict)
    return jev === "asking" ? (
      <p class="entry muted" role="status">
        <Icon name="loading" /> {NO_VERDICT[jev]}
      </p>
    ) : null;
  const { decision, decisionConfidence, concern, questions } = verdict;
  const doubts = [
    ...(concern === "none" ? [] : [CONCERNS[concern]]),
    ...questions.filter(({ yes }) => yes >= settings["jev.reviewAt"]).map(({ label }) => label),
  ];
  const isClear =
    decision === "approve" && doubts.length === 0 && decisionConfidence >= settings["jev.decisionConfidence"];
  const tone = isClear ? "good" : decision === "reject" ? "deny" : "warn";
  return (
    <Summary icon={isClear ? "check" : "law"} tone={tone} link="See the verdict">
      Jev says <strong>{DECISIONS[decision].label}</strong>, {percent(decisionConfidence)} confident.{" "}
      {doubts.length > 0 && <Plain text={`Its doubts: ${listSome(doubts)}.`} />}
    </Summary>
  );
}

export function JevVerdict(): JSX.Element {
  const { verdict, jev, settings, gate, state } = usePanel().review;
  const explainsGate = settings["jev.mode"] === "enforce" && state === "pending" && gate.outcome === "hold";
  return (
    <Section title="Jev's verdict">
      {verdict ? (
        <Answers verdict={verdict} settings={settings} />
      ) : (
        <p class="entry muted" role="status">
          <Icon name={jev === "asking" ? "loading" : "dash"} /> {NO_VERDICT[jev]}
        </p>
      )}
      {explainsGate && gate.reasons.length > 0 && (
        <details>
          <summary class="muted">Why this was not applied automatically</summary>
          {gate.reasons.map((reason) => (
            <p key={reason}>
              <Plain text={reason} />
            </p>
          ))}
        </details>
      )}
      {(verdict || jev === "failed") && (
        <p class="muted">
          {verdict && (
            <Plain
              text={[
                verdict.model,
                `${Math.round(verdict.latencyMs).toLocaleString("en-US")} ms`,
                count(verdict.inputTokens + verdict.outputTokens, "token"),
                `${DOLLARS.format(verdict.costUsd)} · `,
              ].join(" · ")}
            />
          )}
          <ActionButton look="link" action={{ type: "show-jev-request" }}>
            Show What Jev Saw
          </ActionButton>
        </p>
      )}
    </Section>
  );
}
