import type { Experiments } from "../model/experiment";
import type { Finding } from "../model/finding";
import type { Settings } from "../model/settings";
import { count, listSome, printable } from "../model/text";
import type { Check, Progress, Route, TaskRequest } from "../model/transaction";
import type { EvidenceGap, GateResult, Judgement } from "../model/verdict";
import { autoApplyGaps, experimentGaps, hasFinished, jevGaps, reviewerGaps } from "./gaps";
import { doubtsIn, objectionsIn } from "./jev/thresholds";

export interface GateInput {
  /** Of the revision to decide on, and of its request, policy and settings now (`contextOf`). */
  digest: string;
  context: string;
  route: Pick<Route, "gap">;
  progress: Progress;
  /** It holds a hooked call, whose result could not be foreseen to the byte. */
  isPreviewInexact: boolean;
  request: TaskRequest | null;
  findings: readonly Finding[];
  /** The findings are those of this content, under the rules as they are now. */
  areRulesChecked: boolean;
  /** The latest attempt, whatever it was for. */
  judgement: Judgement | null;
  hasKey: boolean;
  settings: Settings;
  policyProblem?: string;
  checks: readonly Check[];
  failedChecks: readonly string[];
  /** Absent when there is nothing to run them on. */
  experiments?: Experiments;
  /** It conflicts with the workspace, or belongs to another branch. */
  isStale: boolean;
  /** Part of the same turn's work has been decided without it. */
  isRemainder: boolean;
  /** It has git commits or pushes, which Jev does not see and a commit of the files would leave behind. */
  hasHistory?: boolean;
  /** Changed paths whose base has changed in the workspace. */
  movedPaths: readonly string[];
  unsavedPaths: readonly string[];
  /** Files that the agent read, and that have changed since. */
  changedReads: readonly string[];
  /** Plain sentences on what could not be carried or held. */
  uncarried: readonly string[];
  /** A person restored, edited or split it, so it is theirs to decide. */
  reviewerTouched: boolean;
}

/** Decides a revision's fate. It commits only when nothing is missing and nothing speaks against it. */
export function gate(input: GateInput): GateResult {
  const { settings, judgement } = input;
  const mode = settings["jev.mode"];
  const isCurrent = judgement?.digest === input.digest && judgement.context === input.context;
  const current = mode !== "off" && isCurrent ? judgement : null;
  const verdict = current?.verdict ?? null;
  const unrun = unrunChecks(input);

  const missingEvidence: EvidenceGap[] = [
    ...jevGaps(input, current),
    ...reviewerGaps(input, unrun),
    ...experimentGaps(input),
    ...(mode === "enforce" ? autoApplyGaps(input) : []),
  ];

  const objections = verdict ? objectionsIn(verdict, settings) : [];
  const mayTurnBack =
    mode === "enforce" &&
    !input.reviewerTouched &&
    hasFinished(input.progress) &&
    input.policyProblem === undefined &&
    current?.failure === null;
  if (mayTurnBack && objections.length > 0)
    return { outcome: "turn-back", reasons: objections, missingEvidence };

  const reasons = [
    mode === "off" && "Jev is off, so a person decides.",
    mode === "advise" && "Jev only advises here, so a person decides.",
    mode === "enforce" &&
      input.reviewerTouched &&
      "A person restored, edited or split it, so a person decides.",
    mode === "enforce" &&
      input.isRemainder &&
      "Earlier work of this turn was decided without it, so a person decides.",
    mode === "enforce" &&
      input.hasHistory === true &&
      "The agent made git commits or pushed, so a person decides.",
    ...objections,
    ...(verdict ? doubtsIn(verdict, settings) : []),
    input.findings.length > 0 && `The rules have ${count(input.findings.length, "finding")}.`,
    naming("A check failed", input.failedChecks),
    ...(input.experiments?.results ?? []).flatMap(({ bearing, summary }) =>
      bearing === "against" ? summary : [],
    ),
    naming("Changed in the workspace since the agent began", input.movedPaths),
    naming("Unsaved in the editor", input.unsavedPaths),
    mode === "enforce" && missingEvidence.length > 0 && "Some evidence is missing.",
  ].filter((reason) => reason !== false);
  if (reasons.length > 0) return { outcome: "hold", reasons, missingEvidence };
  return {
    outcome: "commit",
    reasons: ["Jev saw the whole change and confidently approved it, and the rules found nothing."],
    missingEvidence,
  };
}

/** The required commands that have no result on this very content, in the workspace as it is now. */
export function unrunChecks({ settings, checks }: Pick<GateInput, "settings" | "checks">): string[] {
  const done = new Set(
    checks.flatMap(({ command, isCurrent, exitCode }) =>
      isCurrent && exitCode !== undefined ? command : [],
    ),
  );
  return settings["checks.required"].filter((command) => !done.has(command));
}

function naming(problem: string, items: readonly string[]): string | false {
  return items.length > 0 && `${problem}: ${printable(listSome(items))}.`;
}
