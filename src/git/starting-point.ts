import { join } from "node:path";
import { disk } from "../disk/disk";
import { walk } from "../disk/walk";
import { type GitCopy, readGitFile } from "./copy";
import { heldPushes } from "./held-pushes";

/** A tree: a commit's, the empty one, or a merge that git never made because it leaves out the agent's commits. */
export type Point = string | { base: Point; ours: Point; theirs: Point };
export const NO_COMMIT = "";

/** A line of a reflog. */
interface Step {
  from: string;
  to: string;
  message: string;
}

const MAKES_A_COMMIT =
  /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|reword|squash|fixup|edit|continue|merge)\):/;
const MAKES_A_MERGE = /^commit \(merge\)|^(merge|pull)\b.*: Merge made/;
const FURTHEST_BACK = 1000;

export function stepsIn(reflog: string): Step[] {
  return [...readGitFile(reflog).matchAll(/^(\w+) (\w+) [^\t\n]*\t?(.*)$/gm)]
    .map(([, from = "", to = "", message = ""]) => ({ from, to, message }))
    .filter(({ to }) => /[^0]/.test(to));
}

export function commitsIn(point: Point): string[] {
  const [commits, met] = [new Set<string>(), new Set<Point>([point])];
  for (const each of met) {
    if (typeof each === "string") commits.add(each);
    else for (const part of [each.base, each.ours, each.theirs]) met.add(part);
  }
  return [...commits];
}

/**
 * What the working tree would hold if the agent had switched, pulled, merged and rebased as it did, but had
 * written nothing. It replays HEAD's reflog. A commit counts as somebody else's only when that is known, so
 * on a doubt more is reviewed, never less.
 */
export function startingPoint(
  git: GitCopy,
  gitFolder: string,
  origin: string,
  usersCommits: readonly string[],
): Point {
  const replay = new Replay(git, origin, madeIn(gitFolder), [origin, ...usersCommits]);
  const steps = stepsIn(join(git.gitFolder, "logs", "HEAD"));
  for (const step of steps) replay.take(step);
  const [head = NO_COMMIT] = git.lines(["rev-parse", "--quiet", "--verify", "HEAD"]);
  if (head === NO_COMMIT) return head;
  // A repository may keep no reflog that can be read here.
  replay.take({ from: steps.at(-1)?.to ?? origin, to: head, message: "" });
  for (const merging of idsIn(join(git.gitFolder, "MERGE_HEAD"))) replay.bringIn(head, merging);
  return replay.point;
}

/** The agent's own commits in a history, oldest first. As above, one is somebody else's only when that is known. */
export function ownCommits(
  git: GitCopy,
  gitFolder: string,
  head: string,
  usersCommits: readonly string[],
): string[] {
  const since = (tips: readonly string[]): string[] =>
    git.lines(
      ["rev-list", "--reverse", "--topo-order", "--ignore-missing", head, "--stdin"],
      tips.map((tip) => `^${tip}\n`).join(""),
    );
  const [made, unfetched] = [
    madeIn(gitFolder),
    new Set(since([...usersCommits, ...fetchedTips(git, gitFolder)])),
  ];
  return since(usersCommits).filter((id) => made.has(id) || unfetched.has(id));
}

/** A held push moves a remote's branch too, but to nothing that the remote has. */
function fetchedTips(git: GitCopy, gitFolder: string): string[] {
  const pushed = new Set(heldPushes(git, gitFolder).map(({ to }) => to));
  const tips = [...git.lines(["rev-parse", "--remotes"]), ...idsIn(join(git.gitFolder, "FETCH_HEAD"))];
  return tips.filter((tip) => !pushed.has(tip));
}

class Replay {
  point: Point;
  private readonly points = new Map<string, Point>();
  private rebase: { from: string; point: Point; onto: string } | undefined;

  constructor(
    private readonly git: GitCopy,
    origin: string,
    private readonly own: ReadonlySet<string>,
    /** The user's commits, and what has been fetched. The agent's own can be among them, once it has pushed. */
    private readonly foreignTips: string[],
  ) {
    this.point = origin;
    this.points.set(origin, origin);
    foreignTips.push(...git.lines(["rev-parse", "--remotes"]), ...idsIn(join(git.gitFolder, "FETCH_HEAD")));
  }

  take({ from, to, message }: Step): void {
    const [action = ""] = message.split(":");
    if (action.endsWith("(finish)") && this.rebase) {
      this.point = this.rebase.point;
      this.bringIn(this.rebase.from, this.rebase.onto);
    } else if (action.endsWith("(start)")) {
      if (action.startsWith("pull")) this.foreignTips.push(to);
      this.rebase = { from, point: this.point, onto: to };
      this.point = this.pointOf(to);
    } else if (MAKES_A_MERGE.test(message) || /^(merge|pull)\b.*: Fast-forward/.test(message)) {
      const merged = MAKES_A_MERGE.test(message) ? this.git.lines(["rev-parse", `${to}^@`]).slice(1) : [to];
      if (action.startsWith("pull")) this.foreignTips.push(...merged);
      for (const commit of merged) this.bringIn(from, commit);
    } else if (action === "commit (initial)") {
      this.point = NO_COMMIT;
    } else if (from !== to && !MAKES_A_COMMIT.test(message)) {
      // To take commits back off a branch is work like any other, and the first half of squashing them.
      const isUndoing = action === "reset" && !this.points.has(to) && this.mergeBase(from, to) === to;
      if (!isUndoing) this.point = this.pointOf(to);
    }
    this.points.set(to, this.point);
  }

  bringIn(head: string, commit: string): void {
    const base = this.pointOf(this.mergeBase(head, commit));
    this.point = merge(base, this.point, this.pointOf(commit));
  }

  private mergeBase(a: string, b: string): string {
    return this.git.lines(["merge-base", a, b])[0] ?? NO_COMMIT;
  }

  private pointOf(commit: string): Point {
    const known = this.points.get(commit);
    if (known !== undefined || commit === NO_COMMIT) return known ?? commit;
    const firstParents = ["rev-list", "--first-parent", `--max-count=${FURTHEST_BACK}`, commit];
    const line = this.git.lines(firstParents);
    const notForeign = this.foreignTips.map((tip) => `^${tip}\n`).join("");
    const unknown = new Set(this.git.lines([...firstParents, "--ignore-missing", "--stdin"], notForeign));
    const foreign = line.find((id) => this.points.has(id) || !(unknown.has(id) || this.own.has(id)));
    if (foreign !== commit) return foreign === undefined ? this.point : this.pointOf(foreign);
    // Somebody may have built on what the agent pushed.
    const pushed = line.find((id) => this.own.has(id));
    return pushed === undefined ? commit : merge(pushed, this.pointOf(pushed), commit);
  }
}

function merge(base: Point, ours: Point, theirs: Point): Point {
  if (base === theirs || ours === theirs) return ours;
  return base === ours ? theirs : { base, ours, theirs };
}

/** The commits that were made in a git directory, in any of its worktrees. */
function madeIn(gitFolder: string): Set<string> {
  const worktrees = disk.list(join(gitFolder, "worktrees")).map((name) => `worktrees/${name}/logs/HEAD`);
  const steps = [...walk(gitFolder, ["logs/HEAD", "logs/refs/heads", ...worktrees])].flatMap(([path]) =>
    stepsIn(join(gitFolder, path)),
  );
  return new Set(
    steps
      .filter(({ message }) => MAKES_A_COMMIT.test(message) || MAKES_A_MERGE.test(message))
      .map(({ to }) => to),
  );
}

function idsIn(file: string): string[] {
  return readGitFile(file).match(/^[0-9a-f]{40,}/gm) ?? [];
}
