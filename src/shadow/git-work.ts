import { join } from "node:path";
import { mergeStates } from "../commit/rebase";
import { canonicalChanges } from "../diff/canonical";
import { digestOf } from "../diff/digest";
import { diffChange, summaryOf } from "../diff/file-diff";
import { GIT_MODES } from "../diff/git-format";
import { pathWithin } from "../disk/files";
import { type GitCopy, readGitFile } from "../git/copy";
import { Git } from "../git/git";
import { HELD_PUSHES, heldPushes } from "../git/held-pushes";
import { storeLargeFiles } from "../git/large-files";
import { entryChanges, type LoggedCommit, readBlobs, readCommits } from "../git/log";
import { openMirror } from "../git/mirror";
import { asGitKeeps } from "../git/quarantine";
import { NO_COMMIT, ownCommits } from "../git/starting-point";
import { readHistory } from "../git/state";
import { type Delta, pathsOf } from "../model/change";
import { ABSENT, type FileState, sameState } from "../model/file-state";
import { foundationsOf, type GitWork, type HeldCommit } from "../model/git-work";
import { LIMITS } from "../model/limits";
import { nameFromBytes } from "../model/name-bytes";
import { isWorkspacePath, type WorkspacePath } from "../model/paths";
import type { GitBase } from "./git-base";
import type { ShadowTree } from "./tree";

/** The agent can have switched, committed or pushed only if one of these has changed. */
const TRACES = ["HEAD", "logs/HEAD", HELD_PUSHES, "reftable/tables.list"];

/** Reads what an agent has done in the workspace's own repository: its branch, its commits and its pushes. */
export class GitWorkReader {
  private readonly commits = new Map<string, HeldCommit>();
  private last: { key: string; work: GitWork | undefined } | undefined;

  constructor(private readonly tree: ShadowTree) {}

  /** `deltas` are the agent's net change. Undefined if it has left the repository as the user has it. */
  read(deltas: readonly Delta[]): GitWork | undefined {
    const mirror = this.tree.mirrors.find(({ top }) => pathWithin(top, this.tree.root) !== undefined);
    if (!mirror) return undefined;
    const [head = "", ...traces] = TRACES.map((name) => readGitFile(join(mirror.top, ".git", name)));
    if (head === "" || (traces.join("") === "" && head.includes(mirror.baseline.branch))) return undefined;
    const users = readHistory(new Git(mirror.real.top));
    const key = JSON.stringify([head, traces, users, digestOf(deltas)]);
    if (this.last?.key !== key)
      this.last = { key, work: this.find(this.tree.own.gitBaseOf(mirror), users, deltas) };
    return this.last.work;
  }

  private find(
    base: GitBase,
    users: ReturnType<typeof readHistory>,
    deltas: readonly Delta[],
  ): GitWork | undefined {
    const { mirror } = base;
    const gitFolder = join(mirror.top, ".git");
    using git = openMirror(mirror);
    const {
      branch,
      refs: { HEAD: head },
    } = readHistory(git);
    const usersCommits = [...base.usersCommits, ...Object.values(users.refs)];
    const commits = this.describe(git, base, head ? ownCommits(git, gitFolder, head, usersCommits) : []);
    const pushes = heldPushes(git, gitFolder);
    const isAsUserHasIt = [mirror.baseline, users].some(
      (state) => state.branch === branch && state.refs.HEAD === head,
    );
    if (isAsUserHasIt && pushes.length === 0) return undefined;

    const byId = new Map(commits.map((commit) => [commit.id, commit]));
    let start = head;
    while (start && byId.has(start)) start = byId.get(start)?.parents[0];
    const origin = mirror.earlier?.origin ?? mirror.baseline;
    const wanted = [head ?? [], pushes.flatMap(({ to }) => to ?? [])].flat();
    const packSince = (known: readonly string[]): Buffer | undefined =>
      git.bytes(
        ["pack-objects", "--quiet", "--revs", "--stdout"],
        `${[...wanted, ...known.map((id) => `^${id}`)].join("\n")}\n`,
      );
    // A partial clone has only parts of what the agent pulled, so the user has to pull that too.
    const pack =
      packSince(Object.values(mirror.baseline.refs)) ??
      packSince([...Object.values(mirror.baseline.refs), ...foundationsOf({ start, commits })]);
    return {
      ...{ branch: branch || undefined, head, start, commits, pushes },
      hasSwitched: branch !== origin.branch,
      was: origin.refs[branch ? `refs/heads/${branch}` : "HEAD"],
      ...this.besideCommits(base, head, commits, deltas),
      pack: pack && this.tree.store.blobs.put(pack).blob,
    };
  }

  private describe(git: GitCopy, base: GitBase, ids: readonly string[]): HeldCommit[] {
    for (const commit of readCommits(
      git,
      ids.filter((id) => !this.commits.has(id)),
    ))
      this.commits.set(commit.id, this.withChanges(git, base, commit));
    return ids.flatMap((id) => this.commits.get(id) ?? []);
  }

  private withChanges(git: GitCopy, base: GitBase, commit: LoggedCommit): HeldCommit {
    const { blobs } = this.tree.store;
    const entries = entryChanges(git, commit.id);
    const ids = entries.flatMap(({ from, to }) => [from, to].flatMap((entry) => entry?.split(" ")[1] ?? []));
    const contents = readBlobs(git, ids, LIMITS.patchBytes);
    const stateOf = (entry: string | undefined): FileState | undefined => {
      if (entry === undefined) return ABSENT;
      const [mode, id = ""] = entry.split(" ");
      const bytes = contents.get(id);
      if (bytes && mode === GIT_MODES.symlink) return { kind: "symlink", target: nameFromBytes(bytes) };
      return (
        bytes && { kind: "file", ...blobs.put(bytes), mode: mode === GIT_MODES.executable ? 0o755 : 0o644 }
      );
    };
    const [deltas, unshown]: [Delta[], string[]] = [[], []];
    for (const entry of entries) {
      const [path, before, after] = [base.inWorkspace(entry.path), stateOf(entry.from), stateOf(entry.to)];
      if (path && isWorkspacePath(path) && before && after) deltas.push({ path, before, after });
      else unshown.push(entry.path);
    }
    const changes = canonicalChanges(deltas, blobs.read).map((change) =>
      summaryOf(diffChange(change, blobs.read)),
    );
    const written = deltas.map(({ after }) => after);
    const largeFiles = storeLargeFiles(blobs, join(base.mirror.top, ".git"), written);
    return { ...commit, changes, unshown, largeFiles };
  }

  /** Tells what the agent has yet to commit from what the user has, in the files that the agent has touched. */
  private besideCommits(
    base: GitBase,
    head: string | undefined,
    commits: readonly HeldCommit[],
    deltas: readonly Delta[],
  ): Pick<GitWork, "uncommitted" | "takenIn"> {
    const { tree } = this;
    const { mirror, versions } = base;
    const committed = new Set(commits.flatMap(({ changes }) => changes.flatMap(pathsOf)));
    const held = new Map(deltas.map((delta) => [delta.path, delta]));
    const inner = (path: WorkspacePath): string => pathWithin(mirror.top, `${tree.root}/${path}`) ?? path;
    const skipped = base.skipped();
    const paths = [
      ...new Set([...[...committed].filter((path) => !skipped.has(inner(path))), ...held.keys()]),
    ];
    const [atHead, atUsers] = [head, mirror.baseline.refs.HEAD].map((commit) =>
      versions.at(commit ?? NO_COMMIT, paths.map(inner)),
    );
    const workspace = tree.tracked.scanner.view();
    const ignoredState = tree.ignoredStates();
    // A commit can have a file that is ignored, and so not held.
    const inShadow = (path: WorkspacePath): FileState =>
      (tree.tracks(path) ? undefined : ignoredState(path)) ?? tree.held.stateOf(path);
    const found: Pick<GitWork, "uncommitted" | "takenIn"> = { uncommitted: [], takenIn: [] };
    for (const path of paths) {
      const given = asGitKeeps(held.get(path)?.before ?? workspace.state(path, tree.store.blobs.putFile));
      const left = asGitKeeps(held.get(path)?.after ?? inShadow(path));
      const [before = ABSENT, users = ABSENT] = [atHead?.get(inner(path)), atUsers?.get(inner(path))];
      const isSame = (inGit: FileState, file: FileState): boolean =>
        sameState(inGit, file) || base.isPointerTo(inGit, file);
      const isDirty = !isSame(users, given) && sameState(given, asGitKeeps(tree.base.stateOf(path)));
      const withUsersLines = isDirty ? mergeStates(tree.store.blobs, users, given, before) : before;
      const isTakenIn =
        isDirty &&
        committed.has(path) &&
        (typeof withUsersLines === "string" || sameState(withUsersLines, before));
      if (isTakenIn) found.takenIn.push({ path, before: users, after: given });
      if (isSame(before, left)) continue;
      // From the version with the user's lines, so that a merge leaves those out.
      const from = isTakenIn || typeof withUsersLines === "string" ? before : withUsersLines;
      if (!sameState(from, left)) found.uncommitted.push({ path, before: from, after: left });
    }
    return found;
  }
}
