import { join } from "node:path";
import { digestOf } from "../../diff/digest";
import { exists, pathWithin } from "../../disk/files";
import { redactSecrets } from "../../evidence/rules/secrets";
import { findOwnRepository, Git, type Repository } from "../../git/git";
import { addLargeFiles } from "../../git/large-files";
import { tipOf } from "../../git/move";
import { Quarantine } from "../../git/quarantine";
import { sparseGapsIn } from "../../git/sparse";
import type { Delta } from "../../model/change";
import { AnteroomError } from "../../model/errors";
import {
  foundationsOf,
  type GitWork,
  type Landed,
  type RepositoryMove,
  subjectOf,
} from "../../model/git-work";
import { listSome, shorten } from "../../model/text";
import { amended, withDeltas } from "../amend";
import { revise } from "../revise";
import type { StoredTransaction } from "../stored-transaction";
import { filesToWrite, indexToWrite } from "./checkout";
import { type Bench, type History, planHistory } from "./history";
import { Hooks } from "./hooks";
import { type Pushes, planPushes } from "./push";

const LONGEST_SUBJECT = 72;
const OPERATIONS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

export interface GitChoices {
  /** For the commit that Anteroom makes, if it makes one. A function is given a draft to edit. */
  message?: string | ((draft: string) => string | Promise<string>);
  /** One commit, in place of the agent's own. */
  squash?: boolean;
  push?: boolean;
}

/** All of a git commit but for its last step. No ref or file has changed yet. */
export interface Prepared {
  /** Of the reviewed change that it is for. */
  digest: string;
  written: Delta[];
  move: RepositoryMove;
  landed: Landed;
  pushes: Pushes | undefined;
}

/** Whether the agent's own commits may hold something that a reviewer refused, now or earlier in the task. */
export function mustSquash(stored: StoredTransaction): boolean {
  const mayHaveLeftCommits = ({ revisions, hasRefusals, isInHand, outcome }: StoredTransaction): boolean =>
    (hasRefusals || (!isInHand && outcome !== "committed")) && [...revisions.values()].some(({ git }) => git);
  const others = [...stored.task.transactions.values()].filter((other) => other !== stored);
  const isAfterRefusal = stored.hasRefusals && !stored.beforeRefusals.has(stored.authored.digest);
  return isAfterRefusal || others.some(mayHaveLeftCommits);
}

/** Whether a commit of the whole would land the agent's own commits. */
export function keepsCommits(stored: StoredTransaction, { squash }: GitChoices): boolean {
  return !squash && !mustSquash(stored);
}

/** Makes the commits, and runs the user's hooks on them. It takes a while, and needs no lock. */
export async function prepareGitCommit(
  stored: StoredTransaction,
  chosen: readonly Delta[],
  isPart: boolean,
  choices: GitChoices,
): Promise<Prepared> {
  const { workspace, latest } = stored;
  const { store, root } = workspace;
  const work = workspace.contents.of(stored).git;
  using git = new Quarantine(store, restingRepository(root));
  if (work?.pack) git.takePack(store.blobs.read(work.pack));
  if (work) requireFoundations(git, work);
  const inner = pathWithin(git.repository.top, root);
  const bench: Bench = {
    git,
    blobs: store.blobs,
    prefix: inner ? `${inner}/` : "",
    isSparseGap: sparseGapsIn(git.repository.top),
  };
  const isSquashed = !work || isPart || !keepsCommits(stored, choices);
  if (!isSquashed)
    for (const { largeFiles = [] } of work.commits) addLargeFiles(store.blobs, git.repository, largeFiles);
  const history = planHistory(bench, work, isSquashed ? chosen : undefined, stored.base?.commit);
  requireNotCheckedOutElsewhere(git, history);
  const written = filesToWrite(bench, history, workspace.files(), chosen);
  const { index, tree: staged } = indexToWrite(bench, history, workspace.files(), written);

  const needsCommit = history.tree !== git.treeOf(history.parent);
  if (!needsCommit && isSquashed)
    throw new AnteroomError("invalid", `Git has nothing of ${stored.id} to commit. Commit it without --git.`);
  let message = needsCommit ? await messageFor(stored, isSquashed ? work : undefined, choices) : undefined;
  const isChanged = history.tree !== git.treeOf(history.start) || history.parent !== history.start;
  const wanted = [
    ...(isChanged ? (["pre-commit", "commit-msg"] as const) : []),
    ...(choices.push ? (["pre-push"] as const) : []),
  ];
  using hooks = await Hooks.open(stored, bench, history, written, wanted);
  if (hooks) {
    await reviseIfChanged(stored, latest.digest, await hooks.preCommit());
    for (const commit of isSquashed ? [] : work.commits) await hooks.commitMessage(commit.message);
    message &&= await hooks.commitMessage(message);
  }
  const commit = message ? git.commit(history.tree, history.parent, message) : history.parent;
  if (!commit) throw new AnteroomError("invalid", `Git has nothing of ${stored.id} to commit.`);

  const { branch, users, how } = history;
  const pushes = choices.push ? planPushes(git, work, branch?.ref, commit) : undefined;
  const pack = git.packOf([commit, staged, ...(pushes?.due ?? []).flatMap(({ to }) => to ?? [])]);
  const none = "0".repeat(commit.length);
  for (const { remote, ref, from = none, to = none } of pushes?.due ?? [])
    await hooks?.prePush(
      remote,
      git.must(["remote", "get-url", "--push", remote]),
      `${ref} ${to} ${ref} ${from}\n`,
      pack,
    );
  // Objects that no ref names change nothing, and git clears them away if this goes no further.
  new Git(root).must(["-c", "core.fsync=all", "unpack-objects", "-q"], pack);
  return {
    ...{ digest: digestOf(chosen, work), written, pushes },
    move: {
      branch: branch && branch.tip !== commit ? { ref: branch.ref, from: branch.tip, to: commit } : undefined,
      head: { from: users.head, to: branch?.ref ?? commit },
      index,
    },
    landed: { branch: branch?.ref.slice("refs/heads/".length), commit, how },
  };
}

/** A subject and a body from the user's request, or else from the commits or the files. */
export async function draftMessage(stored: StoredTransaction, squashed?: GitWork): Promise<string> {
  const paths = stored.workspace.contents.of(stored).changes.map(({ path }) => path);
  const subjects = (squashed?.commits ?? []).map(subjectOf);
  const text = stored.request?.text.trim() || subjects.join("\n") || `Change ${listSome(paths)}`;
  const [first = "", ...others] = (await redactSecrets(text)).text.split("\n");
  const body = first.length > LONGEST_SUBJECT ? [first, ...others] : others;
  return `${shorten(first, LONGEST_SUBJECT)}\n\n${body.join("\n").trim()}`.trim();
}

async function messageFor(
  stored: StoredTransaction,
  squashed: GitWork | undefined,
  { message }: GitChoices,
): Promise<string> {
  const text =
    typeof message === "string" ? message : await (message ?? String)(await draftMessage(stored, squashed));
  if (text.trim() === "")
    throw new AnteroomError("invalid", "The commit message is empty, so nothing was written.");
  return `${text.trim()}\n`;
}

/** What a hook has changed was not reviewed, so it becomes a revision and the commit stops. */
async function reviseIfChanged(
  stored: StoredTransaction,
  digest: string,
  changed: readonly Delta[],
): Promise<void> {
  if (changed.length === 0) return;
  const { workspace, id } = stored;
  const summary = `Your pre-commit hook changed ${listSome(changed.map(({ path }) => path))}`;
  await workspace.write((locked) => {
    const { deltas, git } = workspace.contents.of(workspace.tasks.asSeen({ id, digest }));
    const touched = new Set(changed.map(({ path }) => path));
    const then = (first: readonly Delta[]): Delta[] => {
      const befores = new Map(first.map(({ path, before }) => [path, before]));
      return changed.map((step) => ({ ...step, before: befores.get(step.path) ?? step.before }));
    };
    const uncommitted = git && [
      ...git.uncommitted.filter(({ path }) => !touched.has(path)),
      ...then(git.uncommitted),
    ];
    const revising = {
      deltas: amended(stored, withDeltas(stored, then(deltas))),
      git: git && uncommitted && { ...git, uncommitted },
    };
    return revise(locked, stored, { author: "reviewer", ...revising, summary, refusesNothing: true });
  });
  throw new AnteroomError(
    "conflict",
    `${summary}, so nothing was written. Review that in ${id}, then commit again.`,
  );
}

function restingRepository(root: string): Repository {
  const repository = findOwnRepository(root);
  if (!repository)
    throw new AnteroomError("invalid", `${root} is not in a git repository. Commit without --git.`);
  if (OPERATIONS.some((name) => exists(join(repository.gitFolder, name))))
    throw new AnteroomError(
      "conflict",
      "A merge, rebase or cherry-pick is under way in your repository. Finish it first.",
    );
  return repository;
}

function requireFoundations(git: Git, work: GitWork): void {
  const missing = foundationsOf(work).find((id) => !tipOf(git, id));
  if (missing)
    throw new AnteroomError(
      "conflict",
      `The agent built on ${missing.slice(0, 7)}, which your repository lacks. Pull that first, or commit without --git.`,
    );
}

function requireNotCheckedOutElsewhere(git: Git, { branch, users }: History): void {
  if (
    branch &&
    branch.ref !== users.head &&
    git.lines(["worktree", "list", "--porcelain"]).includes(`branch ${branch.ref}`)
  )
    throw new AnteroomError(
      "conflict",
      `${branch.ref} is checked out in another worktree, so it cannot be moved from here.`,
    );
}
