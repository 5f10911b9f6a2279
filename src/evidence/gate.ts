import type { Finding } from "../model/finding";
import type { Settings } from "../model/settings";
import { count, listSome, printable } from "../model/text";
import type { Check, Progress, Route, TaskRequest } from "../model/transaction";
import type { EvidenceGap, GateResult, Judgement } from "../model/verdict";
import { autoApplyGaps, jevGaps, reviewerGaps } from "./gaps";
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
  const { unrun, failed } = requiredChecks(input);

  const missingEvidence: EvidenceGap[] = [
    ...jevGaps(input, current),
    ...reviewerGaps(input, unrun),
    ...(mode === "enforce" ? autoApplyGaps(input) : []),
  ];

  const objections = verdict ? objectionsIn(verdict, settings) : [];
  const mayTurnBack =
    mode === "enforce" &&
    !input.reviewerTouched &&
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
    ...objections,
    ...(verdict ? doubtsIn(verdict, settings) : []),
    input.findings.length > 0 && `The rules have ${count(input.findings.length, "finding")}.`,
    naming("A required check failed", failed),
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

/** A command's latest run on this very content is the one that counts. */
function requiredChecks({ settings, checks, digest }: GateInput): { unrun: string[]; failed: string[] } {
  const exitCodes = new Map(
    checks
      .filter((check) => check.digest === digest)
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
      .map((check) => [check.command, check.exitCode]),
  );
  const required = settings["checks.required"];
  return {
    unrun: required.filter((command) => !exitCodes.has(command)),
    failed: required.filter((command) => (exitCodes.get(command) ?? 0) !== 0),
  };
}

function naming(problem: string, items: readonly string[]): string | false {
  return items.length > 0 && `${problem}: ${printable(listSome(items))}.`;
}
