import { canonicalChanges } from "../../src/diff/canonical";
import { diffChange } from "../../src/diff/file-diff";
import { checkChanges, type RuleInput } from "../../src/evidence/rules/check";
import type { Surroundings } from "../../src/evidence/rules/project";
import type { Delta } from "../../src/model/change";
import { nameOf, parentOf } from "../../src/model/paths";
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
    prompts: [],
    ...more,
  };
}

/** A workspace that has these files, and no git. */
export function workspaceOf(paths: string[], textOf: (path: string) => string | undefined): Surroundings {
  const [files, folders] = [new Set(paths), new Map<string, Set<string>>()];
  for (const file of paths)
    for (let path = file; path !== ""; path = parentOf(path))
      folders.set(parentOf(path), (folders.get(parentOf(path)) ?? new Set<string>()).add(nameOf(path)));
  return {
    kindOf: (path) => (folders.has(path) ? "folder" : files.has(path) ? "file" : undefined),
    namesIn: (folder) => [...(folders.get(folder) ?? [])],
    textOf: (path) => (files.has(path) ? textOf(path) : undefined),
    commit: undefined,
    committed: () => undefined,
    unstored: () => [],
  };
}

/** What the rules find when an agent that was asked for something makes a change to a project. */
export function findingsIn(
  project: Record<string, string>,
  request: string,
  change: Record<string, string | null>,
) {
  const files: Files = {};
  for (const [path, text] of Object.entries(change)) files[path] = [project[path] ?? null, text];
  const surroundings = workspaceOf(Object.keys(project), (path) => project[path]);
  return findingsOf(files, { prompts: [request], surroundings });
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
