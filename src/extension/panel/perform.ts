import * as vscode from "vscode";
import { AnteroomError } from "../../model/errors";
import type { PanelAction } from "../../model/panel-messages";
import type { CommitReach } from "../../model/settings";
import type { EvidenceGap } from "../../model/verdict";
import { loadSettings, type Parts } from "../commands";
import type { Outcome } from "../decisions";
import type { EngineProcess } from "../engine-process";
import type { ReviewRef } from "../folders";
import { requireTrust, withoutId } from "../messages";
import { resolveConflict } from "../native/conflicts";
import { openAllDiffs, openDiff } from "../native/diff-editor";

type ReviewAction = Extract<PanelAction, { digest: string }>;

/** Carries out what the user asked for in the panel. */
export async function perform(parts: Parts, action: PanelAction, root: string | undefined): Promise<Outcome> {
  if (action.type === "next-review") parts.panel.showNext();
  else if (action.type === "start-agent") await parts.terminals.startAgent();
  else if (action.type === "open-sample") parts.panel.show(await parts.sample.create());
  else if (root === undefined) throw new AnteroomError("invalid", "No review is on show.");
  else if (action.type === "show-review") parts.panel.show({ root, id: action.id });
  else {
    const { id, digest } = action;
    try {
      return (await performOn(parts, action, { root, id, digest })) ?? undefined;
    } catch (error) {
      throw withoutId(error, id);
    }
  }
  return undefined;
}

function performOn(parts: Parts, action: ReviewAction, ref: ReviewRef): Promise<Outcome> | Promise<void> {
  const { engine, decisions, terminals, jev } = parts;
  switch (action.type) {
    case "commit":
      return decisions.commit(ref, action.reach);
    case "choose-reach":
      return chooseReach(engine, ref, action.reach);
    case "discard":
    case "undo":
    case "restore":
      return decisions[action.type](ref);
    case "request-changes":
      return decisions.requestChanges(ref);
    case "try":
      return terminals.tryCommand(ref);
    case "run-checks":
      return terminals.runChecks(ref, action);
    case "cancel-checks":
      return engine.api.cancelChecks(ref.root, ref.id);
    case "answer-offer":
      return answerOffer(parts, ref, action);
    case "open-file":
      return openDiff(engine, ref, action);
    case "open-all":
      return openAllDiffs(engine, ref);
    case "resolve-conflict":
      return resolveConflict(parts, ref, action.path);
    case "continue":
      return resume(ref);
    case "rewind":
      return decisions.rewind(ref, action.turn);
    case "bring-here":
      return bringHere(engine, ref);
    case "include":
      return include(engine, ref, action.path);
    case "install":
      return terminals.install(ref);
    case "supply-evidence":
      return supply(parts, action.action, ref);
    case "show-jev-request":
      return jev.showRequests(ref);
  }
}

async function answerOffer(
  { engine, terminals }: Parts,
  ref: ReviewRef,
  { offer, isAccepted }: Extract<ReviewAction, { type: "answer-offer" }>,
): Promise<void> {
  requireTrust();
  await engine.api.answerOffer(ref.root, offer, isAccepted);
  if (isAccepted) await terminals.runChecks(ref);
}

async function resume(ref: ReviewRef): Promise<void> {
  await vscode.commands.executeCommand("anteroom.continue", ref);
}

async function chooseReach(engine: EngineProcess, { root }: ReviewRef, reach: CommitReach): Promise<void> {
  await engine.api.configure(root, "git.commitButton", reach);
}

async function bringHere(engine: EngineProcess, ref: ReviewRef): Promise<void> {
  await engine.api.bringHere(ref.root, ref);
}

async function include(engine: EngineProcess, ref: ReviewRef, path: string): Promise<Outcome> {
  await engine.api.includeIgnored(ref.root, ref, [path]);
  return `Included ${path}.`;
}

function supply(
  { jev, terminals }: Parts,
  what: NonNullable<EvidenceGap["action"]>,
  ref: ReviewRef,
): Promise<void> {
  switch (what) {
    case "connect-jev":
      return jev.connect(ref.root);
    case "retry-jev":
      return jev.retry(ref);
    case "run-checks":
      return terminals.runChecks(ref);
    case "open-policy":
      return loadSettings().then(({ openPolicy }) => openPolicy(ref.root));
  }
}
