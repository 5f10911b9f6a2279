import { pathsOf } from "../../model/change";
import type { Effect } from "../../model/effect";
import type { FileDiff } from "../../model/file-diff";
import type { FileState } from "../../model/file-state";
import { nameOf } from "../../model/paths";
import type { Policy } from "../../model/policy";
import { policyMatcher } from "../../policy/globs";
import { isCredentialFile } from "../rules/secrets";

/** Shorter lines, such as `}` or `end`, turn up everywhere and give nothing away. */
export const TELLING_LENGTH = 12;
/** Longer than any path that a system takes. */
const LONGEST_WORD = 4096;
/** Matching every ending of a path takes cubic time, and encoded data can look like a very deep one. */
const DEEPEST_TAIL = 24;

/** The target of a redirection or of `tee`, or the last argument of a command that copies. */
const WRITTEN_TO =
  /(?:>|\btee\s+(?:-a\s)?)\s*("[^"]*"|'[^']*'|[^\s>]+)|\b(?:cp|mv|rsync|copy|Copy-Item)\s[^|>]*?\s("[^"]*"|'[^']*'|[^\s|>]+)\s*(?=$|\||\d?>)/g;

export type PrivateKind = "credential" | "unshared" | "copied";

/** Knows which content must stay on this machine, and follows it where a change has moved or copied it. */
export class Privacy {
  private readonly isUnshared: (path: string) => boolean;
  private readonly names = new Set<string>();
  private readonly blobs = new Set<string>();
  private readonly lines = new Set<string>();
  /** The names of files that a command wrote from a private one. */
  private readonly copies = new Set<string>();

  constructor(policy: Policy, diffs: readonly FileDiff[], effects: readonly Effect[]) {
    this.isUnshared = policyMatcher(policy, "unsharedPaths", "hiddenPaths");
    for (const diff of diffs.filter((each) => this.kindByPath(pathsOf(each)))) {
      for (const path of pathsOf(diff)) this.names.add(nameOf(path));
      for (const blob of blobsOf(diff.before, diff.after)) this.blobs.add(blob);
      for (const { text } of diff.hunks.flatMap((hunk) => hunk.lines)) {
        if (text.trim().length >= TELLING_LENGTH) this.lines.add(text.trim());
      }
    }
    for (const effect of effects) {
      if (effect.seen && this.touchesPrivate(effect)) this.blobs.add(effect.seen);
      if (effect.kind === "command") this.followCopies(effect.summary);
    }
  }

  /** Why none of this change's content may be sent. */
  kindOf(diff: FileDiff): PrivateKind | undefined {
    const isCopy =
      blobsOf(diff.before, diff.after).some((blob) => this.blobs.has(blob)) ||
      this.copies.has(nameOf(diff.path));
    return this.kindByPath(pathsOf(diff)) ?? (isCopy ? "copied" : undefined);
  }

  /** Whether this line also stands in a private file's diff. */
  isPrivateLine(text: string): boolean {
    return this.lines.has(text.trim());
  }

  quotesPrivateLine(text: string): boolean {
    for (const line of this.lines) if (text.includes(line)) return true;
    return false;
  }

  /** A command that names a private file may also spell out its content, as `echo … > .env` does. */
  touchesPrivate({ path, summary }: Effect): boolean {
    if (path !== undefined && (this.isUnshared(path) || this.isPrivateWord(path.replaceAll("\\", "/"))))
      return true;
    return wordsOf(summary).some((word) => this.isPrivateWord(word));
  }

  /** The source of a copy may be unchanged, and then the command is the only trace of it. */
  private followCopies(command: string): void {
    for (const pipeline of command.split(/&&|\|\||<<|[;\n]/)) {
      const targets = [...pipeline.matchAll(WRITTEN_TO)].map((match) => match[1] ?? match[2] ?? "");
      if (targets.length === 0) continue;
      const sources = wordsOf(pipeline).filter((word) => this.isPrivateWord(word));
      if (sources.length === 0) continue;
      // A copy into a folder keeps its name.
      for (const word of [...sources, ...targets.flatMap(wordsOf)]) this.copies.add(nameOf(word));
    }
  }

  private isPrivateWord(word: string): boolean {
    return this.names.has(nameOf(word)) || this.kindByPath(tailsOf(word)) !== undefined;
  }

  private kindByPath(paths: readonly string[]): PrivateKind | undefined {
    if (paths.some(isCredentialFile)) return "credential";
    return paths.some(this.isUnshared) ? "unshared" : undefined;
  }
}

/** Every empty file has the same blob, which says nothing. */
function blobsOf(...states: FileState[]): string[] {
  return states.flatMap((state) => (state.kind === "file" && state.size > 0 ? [state.blob] : []));
}

/** Whatever could be a path in a command: bare words, and quoted or escaped ones with spaces. */
function wordsOf(text: string): string[] {
  const bare = text.split(/[\s"'`<>|&;=,:()]+/);
  const spaced = text.match(/"[^"\n]*"|'[^'\n]*'|(?<!\S)(?:\S*\\ )+\S*/g) ?? [];
  return [...bare, ...spaced.map((word) => word.replace(/^["']|["']$|\\(?= )/g, ""))]
    .filter((word) => word !== "" && word.length <= LONGEST_WORD)
    .map((word) => word.replaceAll("\\", "/"));
}

/** A path may be absolute, or relative to any folder, so each of its endings is tried. */
function tailsOf(path: string): string[] {
  const names = path
    .split("/")
    .filter((name) => name !== "" && name !== ".")
    .slice(-DEEPEST_TAIL);
  return names.map((_, index) => names.slice(index).join("/"));
}
