import type { FileDiff } from "../../model/file-diff";
import type { ReadBlob } from "../../model/file-state";
import type { Finding, Severity } from "../../model/finding";
import { nameOf } from "../../model/paths";
import type { Policy, Profile } from "../../model/policy";
import { printable, shorten } from "../../model/text";
import type { ChangedFile } from "./changed-file";
import type { Project, Surroundings } from "./project";
import type { Removed, Request } from "./request";
import type { WholeChange } from "./whole-change";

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
  /** What the user wrote to the agent, first to last. */
  prompts: readonly string[];
  /** The test command and the required checks. */
  commands?: readonly string[];
  /** Absent for a change that is known by itself alone. */
  surroundings?: Surroundings;
}

export interface Scope extends RuleInput {
  files: readonly ChangedFile[];
  change: WholeChange;
  project: Project;
  request: Request;
}

export interface Hit extends Pick<Finding, "message" | "line" | "side"> {
  /** What goes or is renamed. If the user asked for that, the finding is only a note. */
  removes?: Removed;
  /** The user asked for it in some other way, so it is only a note. */
  isAsked?: boolean;
  /** A sentence that says why it is likely to be ordinary work, and so only a note. */
  excuse?: string;
}

export type FileCheck = (file: ChangedFile) => Hit[] | Promise<Hit[]>;

export interface Rule {
  id: string;
  severity: Severity;
  /**
   * Runs once for a revision, and gives the check for each of its files. Most of those are the same as in the
   * revision before, so whatever reads a file's lines goes through `remembered`.
   */
  prepare(scope: Scope): FileCheck;
}

/** How many things of one kind in a file get a costly look, so that no file can stall the rules. */
export const MOST_EXAMINED = 100;

/** Works a thing out once for each file. It must depend on nothing but the file. */
export function remembered<T>(find: (file: ChangedFile) => T): (file: ChangedFile) => T {
  const known = new WeakMap<ChangedFile, T>();
  return (file) => {
    let found = known.get(file);
    if (found === undefined) {
      found = find(file);
      known.set(file, found);
    }
    return found;
  };
}

/** A rule that needs nothing but the file. */
export function fileRule(id: string, severity: Severity, ...checks: ((file: ChangedFile) => Hit[])[]): Rule {
  const hitsOf = remembered((file) => checks.flatMap((check) => check(file)));
  return { id, severity, prepare: () => hitsOf };
}

/** For a rule that looks for several things. */
export function together(...parts: Rule["prepare"][]): Rule["prepare"] {
  return (scope) => {
    const checks = parts.map((prepare) => prepare(scope));
    return (file) => {
      const found = checks.map((check) => check(file));
      return found.every(Array.isArray) ? found.flat() : Promise.all(found).then((hits) => hits.flat());
    };
  };
}

/** A name from the code, as a message shows it. */
export function quoted(name: string): string {
  return `"${printable(shorten(name, 80))}"`;
}

/** For `removes`, when it is the file itself that goes. */
export function wholeFile({ diff }: ChangedFile): Removed {
  const path = diff.from ?? diff.path;
  return { kind: "file", name: nameOf(path), context: path };
}

/** A hit on the whole file, if the condition holds. */
export function hitIf(condition: boolean, message: string, more?: Partial<Hit>): Hit[] {
  return condition ? [{ message, ...more }] : [];
}
