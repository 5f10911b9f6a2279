import type { Settings } from "../../model/settings";
import { listSome, printable } from "../../model/text";
import type { Concern, Verdict } from "../../model/verdict";

const CONCERN_WORDS: Record<Exclude<Concern, "none">, string> = {
  unsafe_change: "an unsafe change",
  scope_violation: "work outside the request",
  missing_context: "too little context to judge",
  sensitive_access: "access to sensitive data",
};

/** What in a verdict is sure enough to turn a change back. Agents read these too. */
export function objectionsIn(verdict: Verdict, settings: Settings): string[] {
  const concern = verdict.concern === "none" ? "" : ` Its concern is ${CONCERN_WORDS[verdict.concern]}.`;
  const rejection = `Jev rejected the change${where(verdict, verdict.decisionPart)} (confidence ${figure(verdict.decisionConfidence)}).${concern}`;
  return [
    ...(isConfidentReject(verdict, settings) ? [rejection] : []),
    ...yeses(verdict, (yes) => yes >= settings["jev.denyAt"]),
  ];
}

/** What else in a verdict falls short of a confident `approve` with `none`. */
export function doubtsIn(verdict: Verdict, settings: Settings): string[] {
  const choices = isConfidentReject(verdict, settings)
    ? []
    : [decisionDoubt(verdict, settings), concernDoubt(verdict, settings)];
  return [
    ...choices.filter((doubt) => doubt !== undefined),
    ...yeses(verdict, (yes) => yes >= settings["jev.reviewAt"] && yes < settings["jev.denyAt"]),
  ];
}

function isConfidentReject(verdict: Verdict, settings: Settings): boolean {
  return verdict.decision === "reject" && verdict.decisionConfidence >= settings["jev.decisionConfidence"];
}

function decisionDoubt(verdict: Verdict, settings: Settings): string | undefined {
  const place = where(verdict, verdict.decisionPart);
  if (verdict.decision === "review") return `Jev asks for a person to review the change${place}.`;
  const needed = settings["jev.decisionConfidence"];
  if (verdict.decisionConfidence >= needed) return undefined;
  return `Jev leans to ${verdict.decision} the change${place}, ${unsure(verdict.decisionConfidence, needed)}.`;
}

function concernDoubt(verdict: Verdict, settings: Settings): string | undefined {
  const place = where(verdict, verdict.concernPart);
  if (verdict.concern !== "none") return `Jev's concern${place} is ${CONCERN_WORDS[verdict.concern]}.`;
  const needed = settings["jev.concernConfidence"];
  if (verdict.concernConfidence >= needed) return undefined;
  return `Jev has no concern${place}, ${unsure(verdict.concernConfidence, needed)}.`;
}

function yeses(verdict: Verdict, counts: (yes: number) => boolean): string[] {
  return verdict.questions
    .filter(({ yes }) => counts(yes))
    .map(
      ({ label, yes, part }) =>
        `${printable(label)}${where(verdict, part)} (Jev's probability: ${figure(yes)}).`,
    );
}

function unsure(confidence: number, needed: number): string {
  return `but is not sure (confidence ${figure(confidence)}, needs ${figure(needed)})`;
}

function where({ parts }: Verdict, part: number): string {
  return parts.length > 1 ? ` in the part with ${printable(listSome(parts[part] ?? []))}` : "";
}

function figure(value: number): string {
  return value.toFixed(2);
}
