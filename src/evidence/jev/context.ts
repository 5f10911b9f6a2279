import { hashBytes } from "../../disk/read-state";
import { type Brief, questionsFor } from "./questions";

/**
 * A hash of all that shapes what Jev is asked and shown, apart from the change itself. A verdict counts only
 * while this stays the same. The mode and the thresholds are left out: they change how it is read.
 */
export function contextOf(brief: Brief & { policyProblem?: string }): string {
  const { request, policy, policyProblem, settings } = brief;
  const shaping = [
    request && [request.source, request.text],
    questionsFor(brief),
    policy.unsharedPaths,
    [settings["jev.model"], settings["jev.baseUrl"], settings["jev.maxCalls"]],
    // These decide the findings, which Jev sees.
    [
      settings["rules.profile"],
      policy.profile,
      policy.protectedPaths,
      Object.entries(policy.agentPaths).sort(),
    ],
    ...(policy.outer ?? []),
    // A broken policy is read as an empty one, which a mended one may be too.
    ...(policyProblem === undefined ? [] : [policyProblem]),
  ];
  return hashBytes(JSON.stringify(shaping));
}
