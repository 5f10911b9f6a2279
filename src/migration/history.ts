// Tells what format 1 stored of a task as the events of format 2.
import { isDeepStrictEqual } from "node:util";
import { hashBytes } from "../disk/read-state";
import { statsOf } from "../engine/content";
import { asking } from "../engine/task";
import type { Workspace } from "../engine/workspace";
import type { Effect, NewEffect } from "../model/effect";
import type { EventOf, Evidence, LogEntry, TaskEvent } from "../model/events";
import { isWaiting } from "../model/states";
import { count } from "../model/text";
import type { Progress, Route, TaskRequest } from "../model/transaction";
import { HOOK_ROUTE, UNHELD } from "../routes/hook/conversation";
import { routeIn } from "../routes/run/ledger-entries";
import { STAGING_ROUTE } from "../routes/staging/propose";
import {
  LOST_ENTRY,
  type OldConversation,
  type OldRecord,
  type OldRevision,
  type OldTransaction,
} from "./format-1";

const AUTHORS = { agent: "agent", merge: "merge", reviewer: "reviewer", split: "reviewer" } as const;
const DAMAGED = "Some of what an older version stored of this transaction was damaged";

export interface Published {
  files: OldTransaction;
  record: OldRecord;
  /** Its commit or undo was cut off between the commit point and the ledger. */
  isDecisionUnlogged: boolean;
  /** Its run went on with it after a decision, with no new prompt. */
  isRemainder?: boolean;
}

export interface OldTask {
  name: string;
  /** Oldest first. */
  transactions: Published[];
  conversation?: OldConversation;
}

/** The blobs that it names last once they are flushed. */
export function logOf(workspace: Workspace, task: OldTask): LogEntry[] {
  const { transactions, conversation } = task;
  const entries = [joining(task)];
  let request: TaskRequest | null = null;
  for (const published of transactions) {
    const { id, createdAt, splitFrom, route, request: own } = published.record;
    const key = conversation?.calls.find(({ transaction }) => transaction === id)?.key ?? "";
    const opened: TaskEvent = {
      type: "opened",
      transaction: id,
      split: splitFrom === undefined ? undefined : { from: splitFrom, marks: [] },
      isRemainder: published.isRemainder,
      call: route.kind === "hook" ? { key, isExact: route.previewedExactly } : undefined,
    };
    const whole = transactions.find(({ record }) => record.id === splitFrom)?.record;
    const asked: TaskRequest | undefined =
      own && !isDeepStrictEqual(own, whole ? whole.request : request) ? own : undefined;
    // The rest of a partial commit starts with the whole's request, and any other with the task's.
    const events = !asked
      ? [opened]
      : whole
        ? [opened, asking(asked, false, id)]
        : [asking(asked, false), opened];
    request = asked ?? request;
    entries.push({ at: createdAt, events }, ...workOn(workspace, published));
  }
  // Only now, so that no rest inherits what befell the whole after the split. The last change is logged last.
  const byChange = (a: Published, b: Published): number =>
    Date.parse(a.record.updatedAt) - Date.parse(b.record.updatedAt);
  for (const published of transactions.toSorted(byChange))
    entries.push(evidenceOn(workspace, published), ...standingOf(published, task));
  if (conversation) entries.push(sinceLastEdit(conversation, request, entries.at(-1)?.at));
  return entries;
}

function joining({ name, transactions, conversation }: OldTask): LogEntry {
  const first = transactions[0]?.record;
  const route = conversation || !first ? HOOK_ROUTE : routeOf(first);
  // A conversation's folder is named after its agent and its session.
  const agent = first?.agent ?? name.replace(/-.*/, "");
  const at = first?.createdAt ?? conversation?.updatedAt ?? new Date().toISOString();
  return { at, events: [{ type: "joined", agent, route, preamble: route === HOOK_ROUTE ? [UNHELD] : [] }] };
}

function routeOf({ route }: OldRecord): Route {
  if (route.kind === "run")
    return routeIn({ isolation: route.isolation, isEnforced: route.isolation === "mount" });
  return route.kind === "hook" ? HOOK_ROUTE : STAGING_ROUTE;
}

function progressOf({ route }: OldRecord): Progress {
  if (route.kind === "run")
    return { progress: route.progress, exitCode: route.exitCode, interrupted: route.interrupted };
  return { progress: route.kind === "staging" && !route.submitted ? "working" : "turn-ended" };
}

/** Its revisions, with the end of the agent's work and each check in its place among them. */
function workOn(workspace: Workspace, published: Published): LogEntry[] {
  const { id: transaction, updatedAt } = published.record;
  const revised = revisionsOf(workspace, published);
  const entries: LogEntry[] = revised.map(({ at, event }) => ({ at, events: [event] }));
  const agentsLast = revised.findLastIndex(({ event }) => event.revision.author === "agent");
  entries[Math.max(0, agentsLast)]?.events.push({
    type: "progressed",
    transaction,
    to: progressOf(published.record),
  });

  // A check that failed on earlier work says nothing against this.
  const authoredAt = revised.findLast(({ event }) => event.revision.author !== "merge")?.at ?? updatedAt;
  const checks = published.files.checks().map(({ at, ...check }): LogEntry => {
    const isPart = !revised.some(({ event }) => event.revision.digest === check.digest);
    // What the rest of the workspace held is unknown, so no key matches, and a required check is run again.
    return {
      at,
      events: [{ type: "examined", transaction, evidence: { producer: "check", key: "", isPart, ...check } }],
    };
  });
  return [
    ...checks.filter(({ at }) => at < authoredAt),
    ...entries,
    ...checks.filter(({ at }) => at >= authoredAt),
  ];
}

interface Revised {
  at: string;
  event: EventOf<"revised">;
}

function revisionsOf({ contents }: Workspace, { files, record }: Published): Revised[] {
  // Any other that is damaged is simply left out.
  const needed = [record.revision, files.revision(record.revision)?.source];
  const revised: Revised[] = [];
  let [parent, earlier]: [number, OldRevision | undefined] = [0, undefined];
  for (let number = 1; number <= record.revision; number += 1) {
    const old = files.revision(number);
    if (!old && !needed.includes(number)) continue;
    const { digest, stats } =
      old && number < record.revision ? { digest: old.digest, stats: statsOf(old) } : record;
    const revision = { number, parent, author: AUTHORS[old?.cause ?? "agent"], digest, stats };
    // A body that is not there reads as damage, and keeps pruning away from the blobs that it may have named.
    const body = old ? contents.putBody(old, earlier) : hashBytes(files.file(`revision-${number}`));
    const at = old?.createdAt ?? record.updatedAt;
    revised.push({ at, event: { type: "revised", transaction: record.id, revision, body } });
    if (old) [parent, earlier] = [number, old];
  }
  return revised;
}

/** What the rules and Jev said of its latest revision. */
function evidenceOn({ store }: Workspace, { files, record }: Published): LogEntry {
  const { id: transaction, revision, digest, updatedAt } = record;
  const [assessed, judgement] = [files.findings(revision), files.judgement(revision)];
  const found: Evidence[] = [];
  if (assessed) {
    const { rules: key, findings } = assessed;
    const denies = findings.some(({ severity }) => severity === "deny");
    found.push({ producer: "rules", digest, key, denies, output: store.blobs.putJson(findings) });
  }
  if (judgement) {
    const output = store.blobs.putJson(files.jevRequests(revision) ?? []);
    found.push({ producer: "jev", digest: judgement.digest, key: judgement.context, judgement, output });
  }
  return { at: updatedAt, events: found.map((evidence) => ({ type: "examined", transaction, evidence })) };
}

/** What was left out, what was decided, and the ledger. */
function standingOf(published: Published, { transactions, conversation }: OldTask): LogEntry[] {
  const { files, record } = published;
  const { id: transaction, state, digest, updatedAt, decision } = record;
  const ledger = ledgerOf(published);
  const events: TaskEvent[] = [];

  // A restored transaction no longer names the rest that was split from it.
  if (!record.restIn && transactions.some((other) => other.record.splitFrom === transaction))
    events.push({ type: "reopened", transaction, by: "user", summary: "Restored for review." });
  const leftOut = files.leftOut();
  if (leftOut || record.leftOut) {
    const effects: NewEffect[] = record.leftOut
      ? [{ kind: "gap", origin: "scan", summary: `${count(record.leftOut, "change")} left out` }]
      : [];
    events.push({
      type: "left-out",
      transaction,
      leftOut: { ignored: [], kept: [], unlisted: [], uncarried: [], ...leftOut },
      effects,
    });
  }
  for (const { summary, path } of ledger.filter(isDoubt))
    events.push({ type: "doubted", transaction, summary, path });
  if (isWaiting(state)) events.push({ type: "proposed", transaction, digest });
  if (
    state === "approved" ||
    state === "committed" ||
    state === "discarded" ||
    state === "rejected" ||
    state === "undone"
  ) {
    const summary = ledger.findLast(({ kind }) => kind === "decision")?.summary ?? "";
    events.push({
      type: "decided",
      transaction,
      outcome: state,
      by: decision?.by ?? "user",
      reason: decision?.reason,
      summary,
    });
  }

  const isTouched = ledger.some(({ origin, kind }) => origin === "reviewer" && kind !== "check");
  const untold = ledger.slice(toldOf(record, ledger, conversation)).flatMap(newsIn);
  return [
    { at: decision?.at ?? updatedAt, events },
    { at: updatedAt, events: [{ type: "imported", transaction, ledger, untold, isTouched }] },
  ];
}

function ledgerOf({ files, record, isDecisionUnlogged }: Published): Effect[] {
  const ledger = files.ledger();
  const add = (kind: Effect["kind"], summary: string): number =>
    ledger.push({ seq: ledger.length + 1, at: record.updatedAt, kind, origin: "anteroom", summary });
  if (isDecisionUnlogged)
    add("decision", record.state === "undone" ? "Undid the changes." : "Committed the changes.");
  if (files.isDamaged) add("gap", `${DAMAGED}. Its files are kept in ${files.originalsFolder}`);
  return ledger;
}

/** A guess of Anteroom's about a racing write, or damage that may hide what a reviewer did. */
function isDoubt({ kind, origin, summary }: Effect): boolean {
  return (
    (kind === "revision" && origin === "scan") ||
    summary === LOST_ENTRY ||
    (kind === "gap" && summary.startsWith(DAMAGED))
  );
}

/** How much of the ledger the agent has heard. Only hooks left anything to be told later. */
function toldOf(
  { id, splitFrom }: OldRecord,
  ledger: readonly Effect[],
  conversation: OldConversation | undefined,
): number {
  if (!conversation) return ledger.length;
  const call = conversation.calls.find(({ transaction }) => transaction === id);
  // The rest of a partial commit starts with a copy of the whole's ledger.
  return (
    call?.told ?? ledger.findLastIndex(({ summary }) => summary.startsWith(`Split from ${splitFrom},`)) + 1
  );
}

function newsIn({ kind, origin, summary: text }: Effect): EventOf<"imported">["untold"] {
  if (kind === "decision") return [{ kind, text }];
  if (kind === "comment") return [{ kind: "request", text }];
  return kind === "revision" && origin === "reviewer" ? [{ kind: "edit", text }] : [];
}

/** `logged` is the request that the log has so far, and `lastAt` the time of its last entry. */
function sinceLastEdit(conversation: OldConversation, logged: TaskRequest | null, lastAt = ""): LogEntry {
  const { request, isRequestUsed, scheduled, effects, turnedAway, updatedAt } = conversation;
  const isNew = !isRequestUsed || !isDeepStrictEqual(request, logged);
  return {
    at: updatedAt > lastAt ? updatedAt : lastAt,
    events: [
      ...(request && isNew ? [asking(request, false)] : []),
      { type: "scheduled", starts: scheduled },
      { type: "noted", effects },
      ...turnedAway.map((key) => ({ type: "called", key, outcome: "turned-away" }) as const),
    ],
  };
}
