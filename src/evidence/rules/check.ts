import { setImmediate } from "node:timers/promises";
import { type Finding, severitySchema } from "../../model/finding";
import { byPath } from "../../model/paths";
import { count } from "../../model/text";
import { changesToCommands } from "../experiments/test-command";
import type { ChangedFile } from "./changed-file";
import { groupBy } from "./collections";
import { BEHAVIOUR_RULES } from "./families/behaviour";
import { BOUNDARY_RULES } from "./families/boundaries";
import { CHEATING_RULES } from "./families/cheating";
import { CI_RULES } from "./families/ci";
import { CONFIGURATION_RULES } from "./families/configuration";
import { CREDENTIAL_RULES } from "./families/credentials";
import { DEPENDENCY_RULES } from "./families/dependencies";
import { DOWNLOAD_RULES } from "./families/downloads";
import { DROPPED_CASE_RULES } from "./families/dropped-cases";
import { FILE_RULES } from "./families/files";
import { GUARD_RULES } from "./families/guards";
import { IMPORT_RULES } from "./families/imports";
import { LOSS_RULES } from "./families/losses";
import { LOST_TEST_RULES } from "./families/lost-tests";
import { MANUAL_RULES } from "./families/manuals";
import { PLACEHOLDER_RULES } from "./families/placeholders";
import { SECURITY_CONTROL_RULES } from "./families/security-controls";
import { SECURITY_SETTING_RULES } from "./families/security-settings";
import { SIZE_RULES } from "./families/size";
import { TEST_RUNNER_RULES } from "./families/test-runner";
import { TEST_RULES } from "./families/tests";
import { TEXT_RULES } from "./families/text";
import { UPKEEP_RULES } from "./families/upkeep";
import { changedFilesOf } from "./moves";
import { Project } from "./project";
import { Request } from "./request";
import type { Hit, Rule, RuleInput } from "./rule";
import { WholeChange } from "./whole-change";

export type { RuleInput };

export const RULES: readonly Rule[] = [
  ...BOUNDARY_RULES,
  ...CREDENTIAL_RULES,
  ...TEST_RULES,
  ...LOST_TEST_RULES,
  ...CHEATING_RULES,
  ...TEST_RUNNER_RULES,
  ...CI_RULES,
  ...PLACEHOLDER_RULES,
  ...SECURITY_CONTROL_RULES,
  ...GUARD_RULES,
  ...DROPPED_CASE_RULES,
  ...BEHAVIOUR_RULES,
  ...MANUAL_RULES,
  ...IMPORT_RULES,
  ...LOSS_RULES,
  ...SECURITY_SETTING_RULES,
  ...CONFIGURATION_RULES,
  ...DEPENDENCY_RULES,
  ...DOWNLOAD_RULES,
  ...TEXT_RULES,
  ...FILE_RULES,
  ...SIZE_RULES,
  ...UPKEEP_RULES,
];

const RULES_FOR_PACKAGES = [...BOUNDARY_RULES, ...CREDENTIAL_RULES];
/** The sources of a bundle show what it does. The others would only find the habits of its libraries. */
const RULES_FOR_BUNDLES = new Set([
  ...RULES_FOR_PACKAGES,
  ...CONFIGURATION_RULES,
  ...DOWNLOAD_RULES,
  ...FILE_RULES,
  ...SIZE_RULES,
]);

const MOST_PER_FILE_AND_RULE = 5;
const FILES_PER_TURN = 20;

/**
 * Runs every rule on a revision. Findings come worst first, then by path and line. The lines of a `FileDiff`
 * object that an earlier call was given are not searched again.
 */
export async function checkChanges(input: RuleInput): Promise<Finding[]> {
  return runRules(RULES, input, await changedFilesOf(input.diffs, input.read));
}

/** For installed packages that are not to land. Other people's tests and habits are no news, and slow to parse. */
export async function checkPackages(input: RuleInput): Promise<Finding[]> {
  return runRules(RULES_FOR_PACKAGES, input, await changedFilesOf(input.diffs, input.read, 0));
}

async function runRules(rules: readonly Rule[], input: RuleInput, files: ChangedFile[]): Promise<Finding[]> {
  const request = new Request(input.prompts);
  const project = new Project(files, input.surroundings);
  const scope = { ...input, files, request, project, change: new WholeChange(files) };
  const checks = rules.map((rule) => ({ rule, check: rule.prepare(scope) }));
  const findings = changesToCommands(scope);
  for (const [index, file] of files.entries()) {
    // The process stays able to answer while it checks thousands of files.
    if ((index + 1) % FILES_PER_TURN === 0) await setImmediate();
    for (const { rule, check } of checks) {
      if (file.isMinified && !RULES_FOR_BUNDLES.has(rule)) continue;
      const found = check(file);
      const hits = found instanceof Promise ? await found : found;
      if (hits.length > 0) findings.push(...findingsOf(hits, rule, file.diff.path, request));
    }
    file.forgetViews();
  }
  const rank = ({ severity }: Finding): number => severitySchema.options.indexOf(severity);
  return findings.sort((a, b) => rank(a) - rank(b) || byPath(a, b) || (a.line ?? 0) - (b.line ?? 0));
}

/** What has an excuse is a note. It is counted apart, so that it never crowds a warning out. */
function findingsOf(hits: readonly Hit[], { id, severity }: Rule, path: string, request: Request): Finding[] {
  const excuseOf = ({ isAsked, removes, excuse }: Hit): string | undefined =>
    isAsked || (removes && request.asksToRemove(removes)) ? "The request asks for this." : excuse;
  return [...groupBy(hits, excuseOf)].flatMap(([excuse, alike]) =>
    bounded(alike).map(({ message, removes, isAsked, excuse: _, ...place }) => ({
      rule: id,
      severity: excuse ? "note" : severity,
      path,
      message: excuse ? `${message} ${excuse}` : message,
      ...place,
    })),
  );
}

/** One hit a line. The last one that is kept counts those that are not. */
function bounded(hits: readonly Hit[]): readonly Hit[] {
  if (hits.length <= 1) return hits;
  const byLine = new Map(hits.toReversed().map((hit) => [`${hit.side} ${hit.line}`, hit]));
  const more = byLine.size - MOST_PER_FILE_AND_RULE;
  return [...byLine.values()]
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .slice(0, MOST_PER_FILE_AND_RULE)
    .map((hit, index) =>
      more > 0 && index === MOST_PER_FILE_AND_RULE - 1
        ? { ...hit, message: `${hit.message} This file has ${count(more, "more line")} like it.` }
        : hit,
    );
}
