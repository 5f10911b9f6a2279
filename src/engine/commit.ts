import { applyDeltas } from "../commit/apply";
import { checkContainment } from "../commit/containment";
import { digestOf } from "../diff/digest";
import { ignoredMoves } from "../git/ignored-moves";
import type { Delta } from "../model/change";
import { AnteroomError } from "../model/errors";
import type { TaskEvent } from "../model/events";
import type { Finding } from "../model/finding";
import { count, listSome } from "../model/text";
import type { Content, Decider, Transaction } from "../model/transaction";
import { HiddenPaths } from "../policy/hidden-paths";
import { unsavedAmong } from "../store/unsaved-buffers";
import { approve, conclude, isAgentsToWrite } from "./approval";
import { auditDecision } from "./audit";
import { basedHere, moveHere, requireOwnBranch } from "./branches";
import { concernsAbout } from "./commit-preview";
import { type Decision, namePaths } from "./decisions";
import { checkRules, currentFindings } from "./evidence";
import { type GitChoices, keepsCommits, type Prepared, prepareGitCommit } from "./git-commit/prepare";
import { sendPushes } from "./git-commit/push";
import { marksOfRest } from "./marks";
import { followWorkspace, refresh } from "./revise";
import { contentOf, type Part, partOf, type Split } from "./split";
import { requireInHand, statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Seen } from "./tasks";
import type { Locked, Workspace } from "./workspace";

export interface CommitChoices extends Part {
  /** Although it was made on another branch. */
  here?: boolean;
  /** Commits to git too, and does not only write the files. */
  git?: GitChoices;
}

/** The workspace has moved, and what would land is no longer the revision that was `reviewed`. */
export class MergedMeanwhile extends AnteroomError {
  constructor(
    id: string,
    readonly reviewed: string,
  ) {
    super(
      "conflict",
      `The workspace has changed, so nothing was written. ${id} has been merged with it: review the result, then commit again.`,
    );
  }
}

/** Slow work that a commit still needs: the rules on what would land, or git's commits. */
type Unready = { unchecked: Content } | { unprepared: Split; choices: GitChoices };

/** Writes what the user reviewed to the workspace. What they leave out becomes a new transaction. */
export async function commit(
  workspace: Workspace,
  seen: Seen,
  { here, git, ...part }: CommitChoices = {},
): Promise<Transaction> {
  let reviewed = seen;
  let prepared: Prepared | undefined;
  for (;;) {
    const result = await workspace.write(async (locked) => {
      const stored = workspace.tasks.asSeen(reviewed);
      if (stored.outcome === "approved" && !stored.hasCaller) {
        // The user will not wait for the agent any longer.
        await conclude(locked, stored);
        if (!stored.isInHand) return statusOf(stored);
        workspace.tasks.asSeen(reviewed);
      }
      reviewed = { id: stored.id, digest: stored.latest.digest };
      requireInHand(stored);
      if (here) await moveHere(locked, stored);
      return commitHeld(locked, stored, "user", part, git && { choices: git, prepared });
    });
    // What takes a while is done without the lock, and then all is looked at again.
    const stored = workspace.tasks.transaction(seen.id);
    if ("unchecked" in result) {
      await checkRules(stored, result.unchecked);
    } else if ("unprepared" in result) {
      const { chosen, rest } = result.unprepared;
      prepared = await prepareGitCommit(stored, chosen, rest.length > 0, result.choices);
    } else {
      if (result.restIn) await refresh(workspace, result.restIn);
      if (prepared?.pushes) await sendPushes(stored, prepared.pushes, prepared.landed.branch);
      return statusOf(stored);
    }
  }
}

/**
 * A hooked call that is still waiting is approved instead, and the agent writes it. While anything is
 * unready, nothing is written.
 */
export async function commitHeld(
  locked: Locked,
  stored: StoredTransaction,
  by: Decider,
  part?: Part,
  git?: { choices: GitChoices; prepared: Prepared | undefined },
): Promise<Transaction | Unready> {
  const { workspace, id } = stored;
  const { contents } = workspace;
  const { chosen, rest } = await choose(locked, stored, part);
  const held = contents.of(stored);
  const landing = contentOf(stored, chosen);
  if (chosen.length === 0 && !git)
    throw new AnteroomError(
      "invalid",
      `${id} changes no file, and has only git commits or pushes. Commit it with --git.`,
    );
  const findings = currentFindings(stored, landing);
  if (!findings) return { unchecked: landing };
  requireAllowed(findings);
  requireSaved(workspace, chosen);
  const prepared = git?.prepared?.digest === digestOf(chosen, held.git) ? git.prepared : undefined;
  if (git && !prepared) return { unprepared: { chosen, rest }, choices: git.choices };
  requireSaved(workspace, prepared?.written ?? []);
  const concerns =
    by === "user"
      ? concernsAbout(stored, landing, findings, git !== undefined && keepsCommits(stored, git.choices))
      : [];
  const past = concerns.length > 0 ? concerns : undefined;
  if (!git && landing === held && isAgentsToWrite(stored)) return approve(locked, stored, { by, past });
  // Writing it here would take it past the agent's own permission rules.
  if (stored.call && by === "jev")
    throw new AnteroomError("conflict", `The agent is not waiting to write ${id}, so a person decides.`);

  const restId = rest.length > 0 ? workspace.tasks.newId() : undefined;
  const events: TaskEvent[] = [];
  if (restId) {
    const split = { from: id, marks: marksOfRest(stored, contents.describe(rest, held)) };
    events.push(
      { type: "opened", transaction: restId, split },
      await contents.prepare(restId, undefined, "reviewer", rest),
    );
  }
  if (landing !== held) events.push(await contents.prepare(id, stored, "reviewer", chosen));
  const paths = landing.changes.map(({ path }) => path);
  const { branch = "a detached HEAD", commit = "", how } = prepared?.landed ?? {};
  const summary = [
    `Committed ${count(paths.length, "file")}${paths.length > 0 ? `: ${listSome(paths, 10)}` : ""}.`,
    how &&
      `In git, ${branch} is now at ${commit.slice(0, 7)}${held.git?.commits.length ? `, with the agent's commits ${how}` : ""}.`,
    restId && `The rest is still held, as ${restId}.`,
  ]
    .filter(Boolean)
    .join(" ");
  const inGit = prepared && {
    landed: prepared.landed,
    move: prepared.move,
    written: contents.putBody(contents.describe(prepared.written, held)),
  };
  await writeToWorkspace(
    locked,
    stored,
    prepared?.written ?? chosen,
    { outcome: "committed", by, past, summary, git: inGit },
    events,
  );
  if (stored.rest) workspace.tasks.index(stored.rest);
  // What is left goes on from the branch that is checked out now.
  if (prepared) stored.task.note(...[id, restId ?? []].flat().flatMap((each) => basedHere(workspace, each)));
  return statusOf(stored);
}

/** Cuts the revision that was reviewed in two, provided that the chosen part still fits the workspace. */
async function choose(locked: Locked, stored: StoredTransaction, part?: Part): Promise<Split> {
  const { workspace, id, latest: reviewed } = stored;
  // One that has come back since the workspace had all of it has nothing to cut yet.
  const parts = reviewed.stats.files > 0 ? partOf(stored, part) : undefined;
  const conflicts = await followWorkspace(locked, stored);
  const { chosen, rest } = parts ?? partOf(stored, part);
  requireOwnBranch(stored, `anteroom commit ${id} --here`);
  checkContainment(workspace.root, chosen);
  requireNoConflict({ conflicts }, chosen);
  if (stored.latest.digest === reviewed.digest) return { chosen, rest };
  throw new MergedMeanwhile(id, reviewed.digest);
}

/** The files and the decision change together, or neither does. `before` is logged with the decision. */
export async function writeToWorkspace(
  _locked: Locked,
  stored: StoredTransaction,
  deltas: readonly Delta[],
  decision: Decision,
  before: readonly TaskEvent[] = [],
  repository = decision.git?.move,
): Promise<Transaction> {
  const { workspace, id: transaction } = stored;
  const hasRest = stored.rest !== undefined || before.some(({ type }) => type === "opened");
  const decided: Decided[] = [{ stored, decision, before }, ...(hasRest ? [] : onReversed(stored, decision))];
  const at = new Date().toISOString();
  const decisions = decided.map(({ stored, decision, before = [] }) => ({
    task: stored.task.id,
    entry: { at, events: [...before, { type: "decided", transaction: stored.id, ...decision } as const] },
  }));
  const hidden = new HiddenPaths(workspace.root);
  // A renamed folder must not take a hidden file to where the policy no longer names it.
  const moves = ignoredMoves(workspace.root, deltas, workspace.store.blobs.read).filter(
    ({ from, to }) => !hidden.names(from) || hidden.names(to),
  );
  const outcome = { transaction, decisions, moves, repository };
  const raced = await applyDeltas(workspace.store, deltas, outcome, workspace.hashes);
  for (const each of decided) each.stored.task.catchUp();
  workspace.store.announce();
  workspace.tell(transaction, raced);
  for (const each of decided) await auditDecision(each.stored, each.decision);
  return statusOf(stored);
}

interface Decided {
  stored: StoredTransaction;
  decision: Decision;
  before?: readonly TaskEvent[];
}

/** A commit stands undone for as long as the last of its reverse stands committed. */
function onReversed({ id, reverses, workspace }: StoredTransaction, { outcome }: Decision): Decided[] {
  const original = reverses === undefined ? undefined : workspace.tasks.findTransaction(reverses);
  if (original?.outcome !== outcome) return [];
  const paths = namePaths(original);
  const reason = `Undone by ${id}.${original.inGit ? " Its git commits stay." : ""}`;
  const decision: Decision =
    outcome === "committed"
      ? {
          outcome: "undone",
          by: "user",
          reason,
          summary: `Undid the changes to ${paths}, around later edits.`,
        }
      : { outcome: "committed", by: "user", summary: `Put back the changes to ${paths}.` };
  return [{ stored: original, decision }];
}

export function requireSaved(workspace: Workspace, deltas: readonly Delta[]): void {
  const unsaved = unsavedAmong(workspace.store, deltas);
  if (unsaved.length === 0) return;
  throw new AnteroomError(
    "conflict",
    `Nothing was written, as the editor has unsaved changes in ${listSome(unsaved)}. Save or revert them first.`,
  );
}

export function requireNoConflict(
  { conflicts }: Pick<Transaction, "conflicts">,
  deltas: readonly Delta[],
  remedy = "",
): void {
  const paths = new Set(deltas.map(({ path }) => path));
  const named = conflicts
    .filter(({ path }) => paths.has(path))
    .map(({ path, reason }) => `${path} (${reason})`);
  if (named.length === 0) return;
  throw new AnteroomError(
    "conflict",
    `Nothing was written, as the workspace conflicts with ${listSome(named, 5)}. ${remedy}`.trim(),
  );
}

function requireAllowed(findings: readonly Finding[]): void {
  const denials = findings.filter(({ severity }) => severity === "deny");
  if (denials.length === 0) return;
  const named = denials.map(({ path, message }) => `${path} (${message})`);
  throw new AnteroomError(
    "denied",
    `Nothing was written, as a rule denies ${listSome(named)}. The rest can be committed alone.`,
  );
}
