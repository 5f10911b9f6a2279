import * as z from "zod";
import { unrunChecks } from "../evidence/gate";
import { judge } from "../evidence/jev/judge";
import { buildRequests, type Evidence } from "../evidence/jev/packet";
import { AnteroomError, messageOf } from "../model/errors";
import type { Review } from "../model/review";
import { isHeld } from "../model/states";
import { lock, tryLock } from "../store/claim";
import { auditJudgement } from "./audit";
import { commitHeld } from "./commit";
import { turnAway } from "./decisions";
import { addEvidence, outputOf } from "./evidence";
import { readPolicy } from "./policy";
import { reviewOf } from "./review";
import { followWorkspace, refresh } from "./revise";
import { areExperimentsDue, experimentUnasked } from "./run-checks";
import { shellCommand, tryCommand } from "./try";
import type { Workspace } from "./workspace";

const MOST_CHECK_ATTEMPTS = 3;

/**
 * Takes a transaction as far as it can go without a person: runs the rules, asks Jev if that is due, and in
 * `enforce` does what the gate says, unless told not to decide. Any front end may call it at any time.
 */
export async function advance(workspace: Workspace, id: string, { decides = true } = {}): Promise<void> {
  const mode = workspace.store.settings.read()["jev.mode"];
  if ((await refresh(workspace, id)).state !== "pending" || mode === "off") return;
  await ask(workspace, id, isUnanswered);
  if (mode === "enforce" && decides) await enforce(workspace, id);
}

/** For a proposal that is safely held, so that a failure is the user's to hear of, and not the proposer's. */
export async function advanceOrNotify(workspace: Workspace, id: string): Promise<void> {
  await advance(workspace, id).catch((error: unknown) =>
    workspace.host.notify(`${id} is held, but could not be judged: ${messageOf(error)}`),
  );
}

/** Asks again, whatever came of the last time. */
export async function retryJev(workspace: Workspace, id: string): Promise<void> {
  await refresh(workspace, id);
  await ask(workspace, id, ({ state }) => isHeld(state));
  await advance(workspace, id);
}

/** The exact request bodies: those that were sent for the latest revision, or else those that would be. */
export async function jevRequestsOf(
  workspace: Workspace,
  id: string,
): Promise<{ sent: boolean; requests: unknown[] }> {
  const review = reviewOf(workspace, id);
  const stored = workspace.tasks.transaction(id);
  const sent = outputOf(stored, stored.evidenceOn("jev", review.digest), z.array(z.unknown()));
  if (sent?.length) return { sent: true, requests: sent };
  return { sent: false, requests: (await buildRequests(evidenceOf(workspace, review))).requests };
}

function isUnanswered({ state }: Review, isAnswered: boolean): boolean {
  return state === "pending" && !isAnswered;
}

async function ask(
  workspace: Workspace,
  id: string,
  isDue: (review: Review, isAnswered: boolean) => boolean,
): Promise<void> {
  const access = workspace.host.jevAccess();
  const shouldAsk = (review: Review): boolean =>
    review.jev !== "off" && isDue(review, review.jev === "answered" || review.jev === "failed");
  if (!access || !shouldAsk(reviewOf(workspace, id))) return;
  const stored = workspace.tasks.transaction(id);
  try {
    // Another process may be asking already. Its answer serves here too.
    using _asking = await lock(stored.lockOf("jev"));
    const review = reviewOf(workspace, id, { isAsking: false });
    if (!shouldAsk(review)) return;
    workspace.store.announce();
    const { judgement, requests } = await judge(evidenceOf(workspace, review), access);
    await addEvidence(
      stored,
      { producer: "jev", digest: review.digest, key: judgement.context, judgement },
      requests,
    );
    await auditJudgement(stored, judgement);
  } finally {
    workspace.store.announce();
  }
}

function evidenceOf(
  workspace: Workspace,
  { digest, request, changes, effects, findings: all, includable, settings, experiments }: Review,
): Evidence {
  const { policy, problem } = readPolicy(workspace);
  const findings = all.filter(({ path }) => !includable.includes(path));
  const diffs = changes.map((change) => workspace.contents.diffOf(change));
  return { digest, request, diffs, effects, findings, policy, policyProblem: problem, settings, experiments };
}

async function enforce(workspace: Workspace, id: string): Promise<void> {
  // Another commit can land while a check runs, and then it is run again.
  for (let attempt = 1; attempt <= MOST_CHECK_ATTEMPTS; attempt += 1) {
    const isDue = areExperimentsDue(workspace.tasks.transaction(id)) && onlyChecksStand(workspace, id);
    const hasExperimented = isDue && (await experimentUnasked(workspace, id));
    if (hasExperimented) await ask(workspace, id, isUnanswered);
    const hasChecked = (await runRequiredChecks(workspace, id)) || hasExperimented;
    const isHeldBack = await workspace.write(async (locked) => {
      const stored = workspace.tasks.transaction(id);
      // The gate is asked under the lock, of the workspace and the policy as they are at this moment.
      await followWorkspace(locked, stored);
      const { state, gate } = reviewOf(workspace, id);
      if (state !== "pending" || gate.outcome === "hold") return state === "pending";
      if (gate.outcome === "turn-back")
        await turnAway(locked, stored, "rejected", "jev", gate.reasons.join(" "));
      else await commitHeld(locked, stored, "jev").catch(leaveConflictToPerson);
      return false;
    });
    if (!isHeldBack || !hasChecked) return;
  }
}

function leaveConflictToPerson(error: unknown): void {
  if (!(error instanceof AnteroomError && error.code === "conflict")) throw error;
}

/** A check runs the agent's code, so it runs unasked only when nothing else stands before the commit. */
function onlyChecksStand(workspace: Workspace, id: string, { withExperiments = true } = {}): boolean {
  const review = reviewOf(workspace, id);
  const { digest, state, updatedAt: at } = review;
  const extraChecks = unrunChecks(review).map((command) => ({
    command,
    digest,
    at,
    exitCode: 0,
    isCurrent: true,
  }));
  const experiments = withExperiments ? { results: [], isCurrent: true } : undefined;
  return (
    state === "pending" && reviewOf(workspace, id, { extraChecks, experiments }).gate.outcome === "commit"
  );
}

async function runRequiredChecks(workspace: Workspace, id: string): Promise<boolean> {
  const review = reviewOf(workspace, id);
  const { digest } = review;
  const unrun = unrunChecks(review);
  if (unrun.length === 0 || !onlyChecksStand(workspace, id, { withExperiments: false })) return false;
  using running = tryLock(workspace.tasks.transaction(id).lockOf("check"));
  if (!running) return false;
  for (const command of unrun) {
    const trial = { ...shellCommand(command), deadlineMs: review.settings["checks.timeoutSeconds"] * 1000 };
    if ((await tryCommand(workspace, { id, digest }, trial).catch(leaveConflictToPerson)) !== 0) return false;
  }
  return true;
}
