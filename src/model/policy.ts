import * as z from "zod";

export const POLICY_PATH = ".anteroom/policy.json";

/** Loosest first. */
export const profileSchema = z.enum(["balanced", "strict", "paranoid"]);
export type Profile = z.infer<typeof profileSchema>;

const entry = z.string().regex(/\S/, "is empty");
const globs = z.array(entry.max(1000, "is longer than 1,000 characters"));
export const commandRulesSchema = z.array(entry).default([]);

/** A repository's own rules. Every key can only tighten. */
export const policySchema = z.strictObject({
  $schema: z.string().optional(),
  profile: profileSchema.optional().describe("The loosest profile that a user of this repository gets."),
  protectedPaths: globs.default([]).describe("Paths that no agent may change."),
  agentPaths: z
    .record(z.string(), globs)
    .default({})
    .describe('For each agent named here, the only paths that it may change. "*" is every other agent.'),
  hiddenPaths: globs.default([]).describe("Untracked files that no agent may read, such as .env.production."),
  unsharedPaths: globs.default([]).describe("Paths whose content is never sent to Jev."),
  forbiddenCommands: commandRulesSchema.describe(
    'Commands that no agent may run, such as "npm publish". * is any text.',
  ),
  rules: z.array(entry).default([]).describe("Team rules in plain language. Jev is asked about each one."),
  checks: z
    .strictObject({
      test: entry.optional().describe("The command that runs the project's tests."),
      required: z
        .array(entry)
        .optional()
        .describe("Commands that must pass before a change is auto-applied."),
    })
    .optional()
    .describe("Commands to suggest. None of them runs until a user has accepted it."),
});

export interface Policy extends z.infer<typeof policySchema> {
  /** Those of the folders above a workspace that is part of a repository. Their paths are in force too. */
  outer?: PlacedPolicy[];
}

export interface PlacedPolicy {
  policy: Policy;
  /** Where the workspace is, seen from the policy's own folder. */
  workspace: string;
}

export function withOuterPolicies(policy: Policy): PlacedPolicy[] {
  return [{ policy, workspace: "" }, ...(policy.outer ?? [])];
}

export function hidesFiles(policy: Policy): boolean {
  return withOuterPolicies(policy).some(({ policy }) => policy.hiddenPaths.length > 0);
}

/** A mount covers the workspace's real path, but not the rest of a repository that an outer policy is about. */
export function leavesHiddenReadable(policy: Policy, coversWorkspace: boolean): boolean {
  return coversWorkspace ? (policy.outer ?? []).some(({ policy }) => hidesFiles(policy)) : hidesFiles(policy);
}

/** The way from a workspace to the policy that sees it at this path. */
export function policyPathAbove(workspace: string): string {
  return workspace === "" ? POLICY_PATH : `${workspace.replace(/[^/]+/g, "..")}/${POLICY_PATH}`;
}

export const EMPTY_POLICY: Policy = policySchema.parse({});
