import { replacedBy } from "./file-effects";
import { hasOption, type Invocation, operandsOf, pathOf, UNKNOWN } from "./invocation";

const BEFORE_VERB = /^(-[Cc]|--git-dir|--work-tree|--namespace)$/;
const VALUED = /^(-[bBes]|--(source|exclude|orphan|conflict))$/;

export interface GitCommand {
  folder: string;
  verb: string;
  /** All that follows the verb. */
  args: string[];
  operands: string[];
}

/** What a command throws away. Without `paths`, it acts on the whole repository. */
export type Discarding =
  | { what: "unstaged" | "changes"; paths?: string[] }
  | { what: "untracked"; paths: string[] }
  | { what: "worktree"; path: string }
  | { what: "stash" };

/** A roundabout way of putting files back is given as the `git restore` that it comes to. */
export function gitCommandOf(invocation: Invocation): GitCommand | undefined {
  const command = spelledOut(invocation);
  const paths = command && restoredBy(command, invocation);
  return paths ? { ...command, verb: "restore", args: paths, operands: paths } : command;
}

function restoredBy({ verb, args, operands }: GitCommand, invocation: Invocation): string[] | undefined {
  if (verb === "show" || verb === "cat-file") {
    const shown = operands.map((word) => pathOf(invocation, word.replace(/^[^:]*:/, "")));
    const paths = replacedBy(invocation).filter((path) => shown.includes(path));
    return paths.length > 0 ? paths : undefined;
  }
  const takesChanges =
    verb === "apply"
      ? hasOption(args, "R", "--reverse") && !hasOption(args, "", "--check", "--cached")
      : verb === "checkout" && !args.includes("--") && operands[0]?.includes(UNKNOWN);
  const sources = takesChanges ? [...invocation.piped, ...invocation.substituted] : [];
  return sources.some((source) => /^(diff|ls-files|status)$/.test(spelledOut(source)?.verb ?? ""))
    ? []
    : undefined;
}

function spelledOut({ program, args, cwd }: Invocation): GitCommand | undefined {
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !BEFORE_VERB.test(args[index - 1] ?? ""));
  if (program !== "git" || at === -1) return undefined;
  const folders = args.slice(0, at).filter((_, index) => args[index - 1] === "-C");
  const rest = args.slice(at + 1);
  return {
    folder: folders.reduce((from, word) => pathOf({ cwd: from }, word), cwd),
    verb: args[at] ?? "",
    args: rest,
    operands: operandsOf(rest, VALUED),
  };
}

/** `main` if it is the remote's main branch that would be overwritten or deleted. */
export function remoteRewriteBy({ verb, args, operands }: GitCommand): "main" | "other" | undefined {
  if (verb !== "push" || hasOption(args, "n", "--dry-run")) return undefined;
  const isForced =
    hasOption(args, "fd", "--force", "--delete", "--mirror", "--prune") ||
    operands.some((ref) => /^[+:]/.test(ref));
  if (isForced && operands.some((ref) => /(^\+?|:)(refs\/heads\/)?(main|master|trunk)$/.test(ref)))
    return "main";
  return isForced || hasOption(args, "", "--force-with-lease") ? "other" : undefined;
}

/** `isRevision` tells `git checkout topic` from `git checkout file`. */
export function discardedBy(
  { verb, args, operands }: GitCommand,
  isRevision: (word: string) => boolean,
): Discarding | undefined {
  const isForced = hasOption(args, "f", "--force", "--discard-changes");
  const [first = "", ...rest] = operands;
  if (
    hasOption(args, "", "--help", "--ours", "--theirs") ||
    (/^(clean|rm)$/.test(verb) && hasOption(args, "n", "--dry-run"))
  )
    return undefined;
  switch (verb) {
    case "reset":
      return args.includes("--hard") ? { what: "changes" } : undefined;
    case "switch":
    case "checkout-index":
      return isForced ? { what: "changes" } : undefined;
    case "read-tree":
      return args.includes("--reset") && args.includes("-u") ? { what: "changes" } : undefined;
    case "checkout": {
      const named = args.includes("--") ? args.slice(args.indexOf("--") + 1) : undefined;
      const paths = named ?? (first === "-" || isRevision(first) ? rest : operands);
      if (paths.length === 0 || hasOption(args, "bB")) return isForced ? { what: "changes" } : undefined;
      return { what: paths.length < operands.length ? "changes" : "unstaged", paths };
    }
    case "restore": {
      const isStaged = hasOption(args, "S", "--staged");
      if (isStaged && !hasOption(args, "W", "--worktree")) return undefined;
      return { what: isStaged ? "changes" : "unstaged", paths: operands };
    }
    case "rm":
      return isForced && !args.includes("--cached") ? { what: "changes", paths: operands } : undefined;
    case "clean":
      return isForced ? { what: "untracked", paths: operands } : undefined;
    case "worktree":
      return first === "remove" && isForced ? { what: "worktree", path: rest[0] ?? "" } : undefined;
    case "stash":
      return first === "drop" || first === "clear" ? { what: "stash" } : undefined;
    default:
      return undefined;
  }
}
