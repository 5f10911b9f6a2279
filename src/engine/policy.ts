import { HiddenPaths } from "../policy/hidden-paths";
import { type PolicyReading, policyInForce } from "../policy/in-force";
import type { Workspace } from "./workspace";

/** The workspace's policy, and the first thing that is wrong with it. */
export function readPolicy({ root }: Workspace): PolicyReading {
  const reading = policyInForce(root);
  const problem = reading.problem ?? new HiddenPaths(root, reading.policy).problem();
  return problem === undefined ? reading : { ...reading, problem };
}
