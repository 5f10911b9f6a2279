import { join } from "node:path";
import { readIfPresent } from "../disk/files";
import { parsePolicy } from "../evidence/rules/policy-file";
import { messageOf } from "../model/errors";
import { EMPTY_POLICY, POLICY_PATH, type Policy } from "../model/policy";
import type { Workspace } from "./workspace";

export interface PolicyReading {
  policy: Policy;
  problem?: string;
}

/** Always from the real workspace, never from a proposal. */
export function readPolicy({ root }: Workspace): PolicyReading {
  try {
    const bytes = readIfPresent(join(root, POLICY_PATH));
    return bytes ? parsePolicy(bytes) : { policy: EMPTY_POLICY };
  } catch (error) {
    return { policy: EMPTY_POLICY, problem: messageOf(error) };
  }
}
