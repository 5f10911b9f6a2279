import { judge } from "../evidence/jev/judge";
import { buildRequests, type Evidence } from "../evidence/jev/packet";
import { AnteroomError } from "../model/errors";
import type { Review } from "../model/review";
import { isHeld } from "../model/states";
import type { Judgement } from "../model/verdict";
import { lock, tryLock } from "../store/claim";
import { diffsOf } from "./assess";
import { commitHeld } from "./commit";
import { turnAway } from "./decisions";
import { readPolicy } from "./policy";
import { audit, filesOf } from "./records";
import { reviewOf } from "./review";
import { refresh, settle } from "./revise";
import { shellCommand, tryCommand } from "./try";
import type { Workspace } from "./workspace";

/** Nobody watches a check that runs unasked, so one that never ends is killed, and fails. */
const CHECK_DEADLINE_MS = 10 * 60_000;

/**
 * Takes a pending transaction as far as it can go without a person: asks Jev if that is due, and in
 * `enforce` does what the gate says, unless told not to decide. Any front end may call it at any time.
 */
export async function advance(workspace: Workspace, id: string, { decides = true } = {}): Promise<void> {
  const mode = workspace.store.settings.read()["jev.mode"];
  if (mode === "off" || filesOf(workspace, id).record().state !== "pending") return;
  await refresh(workspace, id);
  await ask(workspace, id, ({ state }, isAnswered) => state === "pending" && !isAnswered);
  if (mode === "enforce" && decides) await enforce(workspace, id);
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
  const sent = filesOf(workspace, id).jevRequests(review.revision);
  if (sent?.length) return { sent: true, requests: sent };
  return { sent: false, requests: (await buildRequests(evidenceOf(workspace, review))).requests };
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
  const files = filesOf(workspace, id);
  try {
    // Another process may be asking already. Its answer serves here too.
    using _asking = await lock(files.judgingLock);
    const review = reviewOf(workspace, id, { isAsking: false });
    if (!shouldAsk(review)) return;
    workspace.store.announce();
    const { judgement, requests } = await judge(evidenceOf(workspace, review), access);
    await files.writeJudgement(review.revision, judgement, requests);
    await auditJudgement(workspace, review, judgement);
  } finally {
    workspace.store.announce();
  }
}

function evidenceOf(
  workspace: Workspace,
  { digest, request, changes, effects, findings, settings }: Review,
): Evidence {
  const { policy, problem } = readPolicy(workspace);
  const diffs = diffsOf(changes, workspace.store.blobs.read);
  return { digest, request, diffs, effects, findings, policy, policyProblem: problem, settings };
}

async function auditJudgement(
  workspace: Workspace,
  review: Review,
  { verdict, failure }: Judgement,
): Promise<void> {
  if (verdict) {
    const summary = `${verdict.decision}, concern ${verdict.concern}`;
    await audit(workspace, review, {
      event: "verdict",
      by: "jev",
      summary,
      verdict,
      costUsd: verdict.costUsd,
    });
  }
  if (failure !== null)
    await audit(workspace, review, { event: "jev-failed", by: "anteroom", summary: failure });
}

async function enforce(workspace: Workspace, id: string): Promise<void> {
  await runRequiredChecks(workspace, id);
  await workspace.exclusively(async () => {
    const stored = filesOf(workspace, id).record();
    if (stored.state !== "pending") return;
    // The gate is asked under the lock, of the workspace and the policy as they are at this moment.
    const record = await settle(workspace, stored);
    const { outcome, reasons } = reviewOf(workspace, id).gate;
    if (record.state !== "pending" || outcome === "hold") return;
    if (outcome === "turn-back") await turnAway(workspace, record, "rejected", "jev", reasons.join(" "));
    else await commitHeld(workspace, record, "jev").catch(leaveConflictToPerson);
  });
}

function leaveConflictToPerson(error: unknown): void {
  if (!(error instanceof AnteroomError && error.code === "conflict")) throw error;
}

/** A check runs the agent's code, so it runs unasked only when nothing else stands before the commit. */
async function runRequiredChecks(workspace: Workspace, id: string): Promise<void> {
  const { settings, digest, checks, state } = reviewOf(workspace, id);
  const unrun = settings["checks.required"].filter(
    (command) => !checks.some((check) => check.digest === digest && check.command === command),
  );
  if (state !== "pending" || unrun.length === 0) return;
  const ifPassed = unrun.map((command) => ({ command, digest, exitCode: 0, at: new Date().toISOString() }));
  if (reviewOf(workspace, id, { extraChecks: ifPassed }).gate.outcome !== "commit") return;
  using running = tryLock(filesOf(workspace, id).checkingLock);
  for (const command of running ? unrun : []) {
    if (
      (await tryCommand(
        workspace,
        { id, digest },
        { ...shellCommand(command), stdio: "ignore", deadlineMs: CHECK_DEADLINE_MS },
      )) !== 0
    )
      return;
  }
}
