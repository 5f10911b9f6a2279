import type { FileDiff } from "../../model/file-diff";
import type { ReadBlob } from "../../model/file-state";
import type { Finding, Severity } from "../../model/finding";
import type { Policy, Profile } from "../../model/policy";
import type { ChangedFile } from "./changed-file";

export interface RuleInput {
  diffs: readonly FileDiff[];
  read: ReadBlob;
  agent: string;
  policy: Policy;
  /** The user's own. The policy's applies instead when it is stricter. */
  profile: Profile;
  /** The workspace's absolute path. */
  root: string;
  /** Absolute. */
  stateFolder: string;
  /** The changed paths that have more than one link. */
  hardLinked: ReadonlySet<string>;
}

export interface Scope extends RuleInput {
  files: readonly ChangedFile[];
}

export type Hit = Pick<Finding, "message" | "line" | "side">;
export type FileCheck = (file: ChangedFile) => Hit[] | Promise<Hit[]>;

export interface Rule {
  id: string;
  severity: Severity;
  /** Runs once for a revision, and gives the check for each of its files. */
  prepare(scope: Scope): FileCheck;
}

/** A rule that needs nothing but the file. */
export function fileRule(id: string, severity: Severity, ...checks: ((file: ChangedFile) => Hit[])[]): Rule {
  return { id, severity, prepare: () => (file) => checks.flatMap((check) => check(file)) };
}

/** A hit on the whole file, if the condition holds. */
export function hitIf(condition: boolean, message: string): Hit[] {
  return condition ? [{ message }] : [];
}
