import { Git } from "../../git/git";
import { listSome } from "../../model/text";
import { isDisposable, isOutside } from "./destruction";
import { type Discarding, discardedBy, type GitCommand, gitCommandOf } from "./git-commands";
import { hasOption, type Invocation, pathOf, type Surroundings, UNKNOWN } from "./invocation";
import { onDisk } from "./seen-files";

/** Each look starts git. */
const MOST_LOOKS = 100;

/** The uncommitted work that a git command would throw away, in words that follow "This command". */
export function workLostTo(
  command: GitCommand,
  earlier: () => Invocation[],
  around: Surroundings,
): string | undefined {
  const isKnown = !command.folder.includes(UNKNOWN);
  // Outside a run's sandbox, git is not started on a folder that the agent chose.
  if (around.shadow) {
    const isLost = isKnown && isOutside(command.folder, around) && discardedBy(command, () => true);
    return isLost ? "throws away uncommitted work outside the workspace" : undefined;
  }
  if (!discardedBy(command, () => false)) return undefined;
  const before = earlier()
    .filter(({ program }) => program === "git")
    .map(gitCommandOf);
  if (before.length > MOST_LOOKS) return "may throw away uncommitted work";
  const folder = isKnown ? command.folder : around.root;
  const git = new Git(onDisk(folder, around));
  const isRevision = (word: string): boolean =>
    word.includes(UNKNOWN) ||
    git.bytes(["rev-parse", "--verify", "--quiet", `${word}^{commit}`]) !== undefined;
  const discarding = discardedBy(command, isRevision);
  if (!discarding) return undefined;
  if (discarding.what === "stash") {
    const isJustStashed = before.some(stashes) && changesIn(git, []).length > 0;
    return isJustStashed || git.lines(["stash", "list"]).length > 0 ? "throws away stashed work" : undefined;
  }
  const lost =
    discarding.what === "worktree"
      ? lostWith(pathOf({ cwd: folder }, discarding.path), around)
      : lostIn(git, command.args, discarding);
  return lost.length > 0 ? `throws away uncommitted work in ${listSome(lost)}` : undefined;
}

function lostWith(worktree: string, around: Surroundings): string[] {
  return worktree.includes(UNKNOWN)
    ? []
    : changesIn(new Git(onDisk(worktree, around)), [], "normal").map(pathIn);
}

function stashes(command: GitCommand | undefined): boolean {
  return command?.verb === "stash" && /^(push|save)$/.test(command.operands[0] ?? "push");
}

function lostIn(
  git: Git,
  args: readonly string[],
  { what, paths: spelled = [] }: Exclude<Discarding, { what: "stash" | "worktree" }>,
): string[] {
  const paths = spelled.some((path) => path.includes(UNKNOWN)) ? [] : spelled;
  if (what === "untracked") return cleanedBy(git, args, paths);
  // To bring back a file that was deleted loses nothing.
  const holdsWork = what === "unstaged" ? /^.[^ D]/ : /^[^ D]|^.[^ D]/;
  return changesIn(git, paths)
    .filter((entry) => holdsWork.test(entry))
    .map(pathIn);
}

/** Each is two letters of status, a space and a path. */
function changesIn(git: Git, paths: readonly string[], untracked = "no"): string[] {
  const options = [
    "--porcelain",
    "-z",
    "--no-renames",
    "--ignore-submodules",
    `--untracked-files=${untracked}`,
  ];
  return git.paths(["status", ...options, "--", ...paths]);
}

function pathIn(entry: string): string {
  return entry.slice(3);
}

function cleanedBy(git: Git, args: readonly string[], paths: readonly string[]): string[] {
  const listed = (...options: string[]): string[] =>
    git.paths([
      "ls-files",
      "-z",
      "--others",
      "--directory",
      "--no-empty-directory",
      ...options,
      "--",
      ...paths,
    ]);
  const spared = args.flatMap((arg, at) => {
    if (arg.includes(UNKNOWN)) return [];
    if (/^(-e|--exclude)$/.test(args[at - 1] ?? "")) return [`--exclude=${arg}`];
    return arg.startsWith("--exclude=") ? [arg] : [];
  });
  const untracked = hasOption(args, "X") ? [] : listed("--exclude-standard", ...spared);
  const isKept = new Set(spared.length > 0 ? listed("--ignored", ...spared) : []);
  const ignored = hasOption(args, "xX") ? listed("--exclude-standard", "--ignored") : [];
  const takesFolders = hasOption(args, "d") || paths.length > 0;
  return [...untracked, ...ignored.filter((path) => !isKept.has(path))].filter(
    (path) => (takesFolders || !path.endsWith("/")) && !isDisposable(path),
  );
}
