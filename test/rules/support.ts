import { canonicalChanges } from "../../src/diff/canonical";
import { diffChange } from "../../src/diff/file-diff";
import { checkChanges, type RuleInput } from "../../src/evidence/rules/check";
import type { Delta } from "../../src/model/change";
import { EMPTY_POLICY } from "../../src/model/policy";
import { type Content, MemoryBlobs } from "../support/deltas";

export type Files = Record<string, [before: Content, after: Content]>;

export function inputOf(deltas: Delta[], { read }: MemoryBlobs, more: Partial<RuleInput> = {}): RuleInput {
  return {
    diffs: canonicalChanges(deltas, read).map((change) => diffChange(change, read)),
    read,
    agent: "claude",
    policy: EMPTY_POLICY,
    profile: "balanced",
    root: "/home/dev/shop",
    stateFolder: "/home/dev/.local/state/anteroom",
    hardLinked: new Set(),
    ...more,
  };
}

export function findingsOf(files: Files, more: Partial<RuleInput> = {}) {
  const blobs = new MemoryBlobs();
  return checkChanges(inputOf(blobs.deltas(files), blobs, more));
}

/** The rules that warn or deny. */
export async function alarmsOf(files: Files, more: Partial<RuleInput> = {}) {
  const findings = await findingsOf(files, more);
  return [...new Set(findings.filter(({ severity }) => severity !== "note").map(({ rule }) => rule))];
}

/** Both sides of a diff without headers. A side with no lines is no file. */
export function edit(diff: string): [before: string | null, after: string | null] {
  const without = (sign: string) =>
    diff
      .split("\n")
      .filter((line) => !line.startsWith(sign))
      .map((line) => `${line.slice(1)}\n`)
      .join("") || null;
  return [without("+"), without("-")];
}
