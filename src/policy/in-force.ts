import { join } from "node:path";
import { foldersUpToTop } from "../disk/checkout";
import { pathWithin, readIfPresent } from "../disk/files";
import { messageOf } from "../model/errors";
import { EMPTY_POLICY, type Policy, policyPathAbove, profileSchema } from "../model/policy";
import { parsePolicy } from "./policy-file";

export interface PolicyReading {
  policy: Policy;
  problem?: string;
}

/**
 * Always from the real workspace, never from a proposal. A workspace that is one folder of a repository is also
 * under every policy between it and the top.
 */
export function policyInForce(root: string): PolicyReading {
  const own = readPolicyFile(root, "") ?? { policy: EMPTY_POLICY };
  const outer = foldersUpToTop(root)
    .slice(1)
    .flatMap((folder) => {
      const workspace = pathWithin(folder, root) ?? "";
      const reading = readPolicyFile(root, workspace);
      return reading ? [{ ...reading, workspace }] : [];
    });
  if (outer.length === 0) return own;
  const all = [own, ...outer];
  return {
    policy: {
      ...own.policy,
      profile: profileSchema.options.findLast((name) => all.some(({ policy }) => policy.profile === name)),
      rules: all.flatMap(({ policy }) => policy.rules),
      outer: outer.map(({ policy, workspace }) => ({ policy, workspace })),
    },
    problem: all.find(({ problem }) => problem !== undefined)?.problem,
  };
}

function readPolicyFile(root: string, workspace: string): PolicyReading | undefined {
  const name = policyPathAbove(workspace);
  try {
    const bytes = readIfPresent(join(root, name));
    return bytes && parsePolicy(bytes, name);
  } catch (error) {
    return { policy: EMPTY_POLICY, problem: messageOf(error) };
  }
}
