import { POLICY_PATH } from "../model/policy";
import { listSome, printable } from "../model/text";
import type { Progress } from "../model/transaction";
import type { EvidenceGap, Judgement } from "../model/verdict";
import type { GateInput } from "./gate";

/** Why there is no full verdict. `current` is the judgement, if it is for this digest and context. */
export function jevGaps(input: GateInput, current: Judgement | null): EvidenceGap[] {
  if (input.settings["jev.mode"] === "off") {
    const remedy =
      'For a second opinion, run "Anteroom: Connect Jev" or `anteroom config set jev.mode advise`.';
    return [{ message: "Jev is off", remedy, action: "connect-jev" }];
  }
  if (current?.verdict && current.failure === null) return current.unsent;
  if (current) return [retry(current.failure ?? "Jev gave no verdict"), ...current.unsent];
  if (!input.hasKey) {
    const remedy = 'Run "Anteroom: Connect Jev", or set TYPESAFE_API_KEY for the command line.';
    return [{ message: "Jev was not asked, because there is no API key", remedy, action: "connect-jev" }];
  }
  const later = "Jev is asked once that is settled, or you can ask now.";
  if (input.isStale) return [retry("Jev was not asked, because this conflicts with the workspace", later)];
  if (input.findings.some(({ severity }) => severity === "deny"))
    return [retry("Jev was not asked, because a rule denies part of this", later)];
  if (input.judgement === null)
    return [retry("Jev has not answered yet", "Wait for the verdict, or ask Jev now.")];
  return input.judgement.digest === input.digest
    ? [retry("The request, policy or settings have changed since Jev was asked")]
    : [retry("Jev was asked about an earlier revision, not this one")];
}

/** What a person would want to know before deciding, with or without Jev. */
export function reviewerGaps(input: GateInput, unrunChecks: readonly string[]): EvidenceGap[] {
  const gaps: EvidenceGap[] = [];
  if (!input.areRulesChecked)
    gaps.push({
      message: "The rules have not checked this revision yet",
      remedy: "Wait a moment, or show it again.",
    });
  if (input.progress.progress === "lost")
    gaps.push(doubtful("The agent went before it had finished, so the work may be incomplete"));
  if (input.policyProblem !== undefined) {
    gaps.push({
      message: `The policy was not applied: ${printable(input.policyProblem)}`,
      remedy: `Mend ${POLICY_PATH}. Until then, every change waits for a person.`,
      action: "open-policy",
    });
  }
  if (input.changedReads.length > 0) {
    gaps.push({
      message: `Changed since the agent read it: ${printable(listSome(input.changedReads))}`,
      remedy: "Check that the change still fits, or ask the agent to look again.",
    });
  }
  const isRunning = (command: string): boolean =>
    input.checks.some((check) => check.command === command && check.isCurrent);
  const [running, unrun] = [
    unrunChecks.filter(isRunning),
    unrunChecks.filter((command) => !isRunning(command)),
  ];
  if (running.length > 0)
    gaps.push({
      message: `Required, and still running: ${printable(listSome(running))}`,
      remedy: "Wait for it.",
    });
  if (unrun.length > 0) {
    gaps.push({
      message: `Required, and not yet run on these files: ${printable(listSome(unrun))}`,
      remedy: "Run the checks from the review, or with `anteroom check`.",
      action: "run-checks",
    });
  }
  const remedy = "A commit or a discard does not cover this, so check it yourself.";
  return [...gaps, ...input.uncarried.map((sentence) => ({ message: printable(sentence), remedy }))];
}

/** With no test command, none is missing. */
export function experimentGaps({ settings, experiments }: GateInput): EvidenceGap[] {
  if (settings["checks.test"] === null || !experiments) return [];
  const { results, isCurrent, running } = experiments;
  const action = "run-checks";
  if (isCurrent) {
    const remedy = "Mend that, and run `anteroom check --again`.";
    return results.flatMap(({ bearing, summary }) =>
      bearing === "missing" ? { message: summary, remedy, action } : [],
    );
  }
  if (running !== undefined)
    return [{ message: "The experiments are still running", remedy: "Wait for them." }];
  const message = `The experiments have not been run on these files${results.length > 0 ? " as they are now" : ""}`;
  return [{ message, remedy: "Run the checks from the review, or with `anteroom check`.", action }];
}

/** What only auto-apply needs. Anywhere but in `enforce`, naming these would be nagging. */
export function autoApplyGaps({ request, route, progress, isPreviewInexact }: GateInput): EvidenceGap[] {
  return [
    ...requestGaps(request),
    ...(route.gap ? [route.gap] : []),
    ...(isPreviewInexact ? [doubtful("The agent may write other bytes than the ones shown")] : []),
    ...progressGaps(progress),
  ];
}

function requestGaps(request: GateInput["request"]): EvidenceGap[] {
  if (request?.source === "user" && request.text.trim() !== "") return [];
  const message =
    request?.source === "agent"
      ? "The request is known only from the agent's own account"
      : "What you asked the agent for is not known";
  const remedy =
    "Auto-apply needs your own words: pass --intent, or use an agent whose prompts Anteroom sees.";
  return [{ message, remedy }];
}

/** Until then its work may be a draft, which is not for Jev to decide either way. */
export function hasFinished(progress: Progress): boolean {
  return progress.progress !== "lost" && progressGaps(progress).length === 0;
}

function progressGaps({ progress, exitCode, interrupted }: Progress): EvidenceGap[] {
  const stopped = interrupted ? [doubtful("The agent was stopped before it had finished")] : [];
  switch (progress) {
    case "turn-ended":
      return stopped;
    case "lost":
      return [];
    case "exited":
      if (exitCode !== 0) return [doubtful(`The command exited with code ${exitCode ?? "unknown"}`)];
      return stopped;
    case "working":
    case "quiet":
      return [unfinished("The agent has not said that it is finished")];
  }
}

function retry(message: string, remedy = "Ask Jev again, or decide without it."): EvidenceGap {
  return { message, remedy, action: "retry-jev" };
}

function unfinished(message: string): EvidenceGap {
  return { message, remedy: "Wait for it, or decide on what is here." };
}

function doubtful(message: string): EvidenceGap {
  return { message, remedy: "Check that the change is complete before you commit it." };
}
