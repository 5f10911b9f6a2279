import { diffChange } from "../diff/file-diff";
import { disk } from "../disk/disk";
import { hashBytes } from "../disk/read-state";
import { checkChanges } from "../evidence/rules/check";
import type { Change } from "../model/change";
import type { FileDiff } from "../model/file-diff";
import type { ReadBlob } from "../model/file-state";
import type { Finding } from "../model/finding";
import type { Policy, Profile } from "../model/policy";
import type { Transaction } from "../model/transaction";
import type { Assessment } from "../store/transaction-files";
import { readPolicy } from "./policy";
import { filesOf, latestRevision } from "./records";
import type { Workspace } from "./workspace";

export function diffsOf(changes: readonly Change[], read: ReadBlob): FileDiff[] {
  return changes.map((change) => diffChange(change, read));
}

/** Runs the rules, under the policy and the profile as they are now. */
export async function assess(
  workspace: Workspace,
  agent: string,
  diffs: readonly FileDiff[],
): Promise<Assessment> {
  const { root, store } = workspace;
  const hardLinked = diffs
    .filter(
      ({ path, from, before }) =>
        before.kind === "file" && (disk.stat(`${root}/${from ?? path}`)?.nlink ?? 1) > 1,
    )
    .map(({ path }) => path);
  const { rules, policy, profile } = rulesInForce(workspace);
  const findings = await checkChanges({
    diffs,
    read: store.blobs.read,
    agent,
    policy,
    profile,
    root,
    stateFolder: store.stateFolder,
    hardLinked: new Set(hardLinked),
  });
  return { rules, findings };
}

/** The latest revision's findings, made again if the rules have changed since. The caller holds the lock. */
export async function currentFindings(workspace: Workspace, record: Transaction): Promise<Finding[]> {
  const files = filesOf(workspace, record.id);
  const stored = files.assessment(record.revision);
  if (stored?.rules === rulesInForce(workspace).rules) return stored.findings;
  const diffs = diffsOf(latestRevision(workspace, record).changes, workspace.store.blobs.read);
  const assessment = await assess(workspace, record.agent, diffs);
  await files.writeAssessment(record.revision, assessment);
  workspace.store.announce();
  return assessment.findings;
}

function rulesInForce(workspace: Workspace): { rules: string; policy: Policy; profile: Profile } {
  const { policy } = readPolicy(workspace);
  const profile = workspace.store.settings.read()["rules.profile"];
  return { rules: hashBytes(JSON.stringify([ANTEROOM_VERSION, policy, profile])), policy, profile };
}
