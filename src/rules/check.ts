import { pathsOf } from "../model/change";
import type { FileDiff } from "../model/file-diff";
import type { ReadBlob } from "../model/file-state";
import type { Finding } from "../model/finding";
import { isInGitDirectory } from "../model/paths";
import type { Policy, Profile } from "../model/policy";
import { pathMatcher } from "./globs";

export interface RuleInput {
  diffs: readonly FileDiff[];
  read: ReadBlob;
  agent: string;
  policy: Policy;
  profile: Profile;
  root: string;
  stateFolder: string;
  hardLinked: ReadonlySet<string>;
}

export async function checkChanges({ diffs, policy }: RuleInput): Promise<Finding[]> {
  const isProtected = pathMatcher(policy.protectedPaths);
  return diffs.flatMap((diff): Finding[] => {
    const denial = { severity: "deny", path: diff.path } as const;
    if (pathsOf(diff).some(isInGitDirectory)) {
      return [{ ...denial, rule: "git-directory", message: "Writes inside .git." }];
    }
    return pathsOf(diff).some(isProtected)
      ? [{ ...denial, rule: "protected-path", message: "The policy protects this path." }]
      : [];
  });
}
