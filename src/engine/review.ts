import { movedDeltas } from "../commit/rebase";
import type { TreeView } from "../disk/tree-view";
import { gate } from "../evidence/gate";
import { contextOf } from "../evidence/jev/questions";
import type { Delta } from "../model/change";
import type { Effect } from "../model/effect";
import type { Experiments } from "../model/experiment";
import { worstFirst } from "../model/finding";
import { hasHistory } from "../model/git-work";
import type { WorkspacePath } from "../model/paths";
import { leavesHiddenReadable } from "../model/policy";
import type { Review } from "../model/review";
import type { Check } from "../model/transaction";
import type { Judgement } from "../model/verdict";
import { liveClaims } from "../store/claim";
import { unsavedAmong } from "../store/unsaved-buffers";
import { checkOffer } from "./check-offer";
import { checksOf } from "./checks";
import { closingMessageOf, findingsBeyondRules } from "./claims";
import { currentFindings, findingsOn } from "./evidence";
import { experimentsOf } from "./experiments";
import { mustSquash } from "./git-commit/prepare";
import { pullRequestCommand } from "./git-commit/push";
import { findingsOnIgnored, ignoredRows, ignoredWork } from "./ignored";
import { installsAfter } from "./installs";
import { marksOf } from "./marks";
import { readPolicy } from "./policy";
import { mergedNow, statusOf } from "./status";
import type { StoredTransaction } from "./stored-transaction";
import type { Workspace } from "./workspace";

/** For asking what a review would be if things were otherwise. */
interface Supposing {
  isAsking?: boolean;
  extraChecks?: readonly Check[];
  /** For the gate alone. */
  experiments?: Experiments;
}

/** A transaction with all its evidence, and the gate's answer as things stand. Writes nothing. */
export function reviewOf(workspace: Workspace, id: string, supposing: Supposing = {}): Review {
  const stored = workspace.tasks.transaction(id);
  const tree = workspace.files();
  const status = statusOf(stored, () => mergedNow(stored, tree));
  const content = workspace.contents.of(stored);
  const { digest, request, route } = status;
  const settings = workspace.store.settings.read();
  const { policy, problem } = readPolicy(workspace);
  const hasKey = workspace.host.jevAccess() !== undefined;
  const checks = [...checksOf(stored), ...(supposing.extraChecks ?? [])];

  // Once a transaction is decided, its evidence is history, and the workspace may do as it likes.
  const undecided = stored.isInHand ? content.deltas : undefined;
  const current = undecided && currentFindings(stored, content);
  const shown = experimentsOf(stored);
  const experiments = { results: shown.results, isCurrent: shown.isCurrent, running: shown.running };
  const findings = worstFirst([
    ...(current ?? findingsOn(stored) ?? []),
    ...findingsBeyondRules(stored, shown),
  ]);
  const asked = (stored.evidenceOn("jev", digest) ?? stored.evidenceFrom("jev").at(-1))?.judgement ?? null;
  const context =
    (undecided ? undefined : asked?.context) ??
    contextOf({ request, policy, policyProblem: problem, settings, experiments });
  const judgement = asked?.digest === digest && asked.context === context ? asked : null;
  const isOff = settings["jev.mode"] === "off" && !(judgement && !undecided);
  const isAsking = supposing.isAsking ?? liveClaims(stored.lockOf("jev")).length > 0;
  const { git } = content;
  const ignored = ignoredWork(stored);
  const marks = marksOf(workspace, { id });

  return {
    ...status,
    changes: content.changes,
    effects: status.state === "open" ? [...stored.effects] : withUndoneWritesMarked(stored),
    findings: [...findings, ...findingsOnIgnored(stored, ignored)],
    ignored: ignored.changes,
    includable: ignored.deltas.map(({ path }) => path),
    ignoredRows: ignoredRows(stored, ignored),
    installs: installsAfter(stored),
    git: git && {
      branch: git.branch,
      commits: git.commits,
      pushes: git.pushes,
      squashes: marks.unticked.length > 0 || mustSquash(stored),
    },
    pullRequest: stored.inGit?.pushed.length ? pullRequestCommand(stored) : undefined,
    hiddenAreReadable: leavesHiddenReadable(policy, route.isolation === "mount"),
    turns: [...stored.turns.values()],
    checks,
    closingMessage: closingMessageOf(stored),
    experiments,
    checkOffer: undecided?.length ? checkOffer(workspace) : undefined,
    marks,
    verdict: isOff ? null : (judgement?.verdict ?? null),
    jev: isOff ? "off" : isAsking ? "asking" : progressOf(judgement, hasKey),
    gate: gate({
      ...{ digest, context, request, route, findings, hasKey, settings, checks },
      experiments: undecided?.length ? (supposing.experiments ?? experiments) : undefined,
      progress: status,
      // A person has seen these fail, so nothing is applied behind their back.
      failedChecks: stored.failedTries,
      isStale: status.state === "stale",
      hasHistory: hasHistory(git),
      isRemainder: stored.isRemainder,
      isPreviewInexact: stored.call?.isExact === false,
      areRulesChecked: !undecided || current !== undefined,
      judgement: asked,
      policyProblem: problem,
      movedPaths: movedDeltas(tree, undecided ?? []).map(({ path }) => path),
      unsavedPaths: unsavedAmong(workspace.store, undecided ?? []),
      changedReads: undecided ? changedReads(tree, stored.effects, undecided) : [],
      uncarried: [...stored.leftOut.uncarried, ...new Set(stored.doubts)],
      reviewerTouched: stored.isTouched || marks.unticked.length + marks.comments.length > 0,
    }),
    settings,
  };
}

function progressOf(judgement: Judgement | null, hasKey: boolean): Review["jev"] {
  if (judgement) return judgement.failure === null ? "answered" : "failed";
  return hasKey ? "unasked" : "no-key";
}

/** A file that the agent also changed is not counted: that is a merge or a conflict. */
function changedReads(tree: TreeView, effects: readonly Effect[], deltas: readonly Delta[]): WorkspacePath[] {
  const lastSeen = new Map(
    effects.flatMap(({ kind, path, seen }) => (kind === "read" && path && seen ? [[path, seen]] : [])),
  );
  for (const { path } of deltas) lastSeen.delete(path);
  return [...lastSeen]
    .filter(([path, seen]) => {
      const state = tree.ifReadable(() => tree.state(path));
      return state?.kind !== "file" || state.blob !== seen;
    })
    .map(([path]) => path);
}

/** A write whose path the agent's own net change leaves out was undone again. */
function withUndoneWritesMarked(stored: StoredTransaction): Effect[] {
  const agents = [...stored.revisions.values()].findLast(({ author }) => author === "agent");
  const changed = new Set(stored.workspace.contents.of(stored, agents).deltas.map(({ path }) => path));
  const isUndone = ({ kind, path, mark, at }: Effect): boolean =>
    kind === "write" &&
    !mark &&
    path !== undefined &&
    !changed.has(path) &&
    !(stored.splitFrom && at < stored.createdAt);
  return stored.effects.map((effect) => (isUndone(effect) ? { ...effect, mark: "undone" } : effect));
}
