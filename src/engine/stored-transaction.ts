import { join } from "node:path";
import { digestOf } from "../diff/digest";
import { unlessDamaged } from "../disk/json";
import type { Effect, NewEffect } from "../model/effect";
import type { EventOf, Evidence, LeftOut, TaskEvent } from "../model/events";
import type { BlobId } from "../model/file-state";
import type { Mark } from "../model/marks";
import { configuredChecks } from "../model/settings";
import type { Base, Progress, Revision, TaskRequest, Transaction, Turn } from "../model/transaction";
import { liveClaims } from "../store/claim";
import { effectsOf, requestEffect } from "./ledger";
import type { Task } from "./task";
import type { TurnSoFar } from "./turns";
import type { Workspace } from "./workspace";

const NOTHING: StoredRevision = {
  number: 0,
  parent: 0,
  author: "agent",
  digest: digestOf([]),
  stats: { files: 0, added: 0, removed: 0 },
};

export type StoredRevision = Revision & { body?: BlobId };
type EvidenceFrom<Producer> = Evidence & { producer: Producer; at: string };

/** A transaction as its task's log has it. It changes as the log is read; `statusOf` gives it at one moment. */
export class StoredTransaction {
  readonly id: string;
  readonly workspace: Workspace;
  readonly call: EventOf<"opened">["call"];
  readonly worktree: string | undefined;
  readonly reverses: string | undefined;
  /** It outlasts `whole`, which may have been pruned. */
  readonly splitFrom: string | undefined;
  readonly revisions = new Map<number, StoredRevision>([[0, NOTHING]]);
  readonly effects: Effect[] = [];
  readonly evidence: EvidenceFrom<Evidence["producer"]>[] = [];
  readonly marks: Mark[];
  /** Plain sentences, any of which keeps it from being auto-applied. */
  readonly doubts: string[] = [];
  /** What is under review. */
  latest = NOTHING;
  /** The latest revision that is not a merge. */
  authored = NOTHING;
  joined: EventOf<"joined">;
  request: TaskRequest | null;
  progress: Progress = { progress: "working" };
  leftOut: LeftOut = { ignored: [], kept: [], unlisted: [], uncarried: [] };
  hasLeftOut = false;
  outcome: EventOf<"decided">["outcome"] | undefined;
  decision: Transaction["decision"];
  rest: StoredTransaction | undefined;
  /** A person restored, edited, split or commented on it, so it is theirs to decide. */
  isTouched = false;
  /** The reviewer has asked for changes, and the agent has not yet heard that and ended a turn. */
  awaitsAgent = false;
  /** It holds what the agent went on to do after a decision, with no new prompt. */
  isRemainder: boolean;
  base: Base | undefined;
  readonly turns = new Map<number, Turn>();
  /** The runs of checks that failed, and that nothing has made up for since. */
  private failures: EvidenceFrom<"check">[] = [];
  /** A reviewer has taken out some of the agent's work, or asked for that. */
  hasRefusals = false;
  /** The digests that it had before that. Their git commits can hold nothing that was refused. */
  readonly beforeRefusals = new Set<string>();
  /** Set while it stands committed to git. */
  inGit: (NonNullable<EventOf<"decided">["git"]> & { pushed: string[] }) | undefined;
  proposedDigest: string | undefined;
  updatedAt: string;

  /** `whole` is the transaction that this is the rest of, after a partial commit. */
  constructor(
    readonly task: Task,
    { transaction, call, split, worktree, reverses, isRemainder = false }: EventOf<"opened">,
    readonly createdAt: string,
    readonly whole: StoredTransaction | undefined,
  ) {
    [this.id, this.workspace, this.call, this.updatedAt] = [transaction, task.workspace, call, createdAt];
    this.worktree = worktree;
    this.reverses = reverses ?? whole?.reverses;
    this.splitFrom = split?.from;
    this.isRemainder = isRemainder;
    this.marks = [...(split?.marks ?? [])];
    this.joined = (whole ?? task).joined;
    this.request = (whole ?? task).request;
    if (whole) this.inherit(whole);
    else
      this.addEffects(
        [...(this.request ? [requestEffect(this.request)] : []), ...this.joined.preamble],
        createdAt,
      );
  }

  /** The agent's work may still change it. */
  get isInHand(): boolean {
    return this.outcome === undefined;
  }

  /** Holds what belongs to this transaction and is not in the log. It is made when it is first needed. */
  get folder(): string {
    return this.workspace.store.transactionFolder(this.id);
  }

  /** Claimed by each hooked call that is waiting for its decision. */
  get callers(): string {
    return join(this.folder, "callers");
  }

  /** Locked by whoever is making that kind of evidence, where making it twice would cost. */
  lockOf(producer: Evidence["producer"]): string {
    return join(this.folder, `${producer}-lock`);
  }

  /** Claimed by each check for as long as it runs. */
  get checksUnderWay(): string {
    return join(this.folder, "checks");
  }

  get failedTries(): string[] {
    return [...new Set(this.failures.map(({ command }) => command))];
  }

  /** Those of them that are configured, or all if the settings cannot be read. */
  get failedChecks(): string[] {
    const settings = this.failures.length > 0 && unlessDamaged(() => this.workspace.store.settings.read());
    return this.failedTries.filter((command) => !settings || configuredChecks(settings).includes(command));
  }

  /** It proposes a change to a file, a git commit or a push. */
  get hasWork(): boolean {
    return this.authored.digest !== NOTHING.digest;
  }

  get hasCaller(): boolean {
    return liveClaims(this.callers).length > 0;
  }

  get isLive(): boolean {
    return (this.task.current === this && (this.task.isRunning || this.task.isListening)) || this.hasCaller;
  }

  /** The latest from one producer on the content with this digest. */
  evidenceOn<Producer extends Evidence["producer"]>(
    producer: Producer,
    digest: string,
  ): EvidenceFrom<Producer> | undefined {
    return this.evidenceFrom(producer).findLast((evidence) => evidence.digest === digest);
  }

  evidenceFrom<Producer extends Evidence["producer"]>(producer: Producer): EvidenceFrom<Producer>[] {
    return this.evidence.filter(
      (evidence): evidence is EvidenceFrom<Producer> => evidence.producer === producer,
    );
  }

  log(effects: readonly NewEffect[]): void {
    if (effects.length > 0) this.task.note({ type: "noted", transaction: this.id, effects: [...effects] });
  }

  /** For `Task` alone, as it reads its log. */
  apply(event: TaskEvent, at: string): void {
    this.addEffects(effectsOf(event), at);
    switch (event.type) {
      case "noted":
        return;
      case "doubted":
        this.doubt({ kind: "revision", origin: "scan", summary: event.summary, path: event.path }, at);
        return;
      case "examined":
        this.evidence.push({ ...event.evidence, at });
        if (event.evidence.producer === "check") this.noteCheck({ ...event.evidence, at });
        return;
      case "proposed":
        this.proposedDigest = event.digest;
        return;
      case "marked":
        this.marks.push(event.mark);
        if (event.mark.kind !== "round") return;
        this.isTouched = this.awaitsAgent = true;
        this.hasRefusals ||= this.marks.some((mark) => mark.kind === "tick" && mark.refused.length > 0);
        break;
      case "joined":
        this.joined = event;
        break;
      case "based":
        this.base = event.base;
        return;
      case "moved":
        this.isTouched = true;
        break;
      case "asked":
        this.isRemainder &&= this.authored.number > 0;
        this.request = this.task.request;
        break;
      case "revised": {
        const { author, number } = event.revision;
        this.latest = { ...event.revision, body: event.body };
        this.revisions.set(number, this.latest);
        if (author !== "merge") [this.authored, this.failures] = [this.latest, []];
        this.isTouched ||= author === "reviewer";
        this.hasRefusals ||= author === "reviewer" && !event.refusesNothing;
        if (!this.hasRefusals) this.beforeRefusals.add(this.latest.digest);
        break;
      }
      case "progressed":
        this.progress = event.to;
        if (event.to.progress === "working") this.proposedDigest = undefined;
        else this.awaitsAgent &&= this.task.untold().some(({ kind }) => kind === "request");
        break;
      case "left-out":
        this.leftOut = event.leftOut;
        this.hasLeftOut ||= event.effects.length > 0;
        break;
      case "decided":
        this.outcome = event.outcome;
        this.inGit = event.git && { ...event.git, pushed: [] };
        this.awaitsAgent = false;
        this.decision = { by: event.by, at, reason: event.reason, past: event.past };
        break;
      case "pushed":
        this.inGit?.pushed.push(`${event.remote} ${event.ref}`);
        break;
      case "reopened":
        this.outcome = this.decision = this.rest = this.proposedDigest = undefined;
        // No agent is writing it.
        if (this.progress.progress === "working") this.progress = { progress: "quiet" };
        this.isTouched ||= event.by === "user";
        break;
      case "imported":
        this.effects.length = 0;
        for (const effect of event.ledger) this.effects.push(effect);
        this.isTouched ||= event.isTouched;
        break;
    }
    this.updatedAt = at;
  }

  addEffects(effects: readonly NewEffect[], at: string): void {
    for (const effect of effects) this.effects.push({ ...effect, at, seq: this.effects.length + 1 });
  }

  doubt(effect: NewEffect, at: string): void {
    this.doubts.push(effect.summary);
    this.addEffects([effect], at);
  }

  noteTurn(turn: TurnSoFar, hasRevised: boolean): void {
    const { number: revision, parent, digest, stats } = this.authored;
    const start = hasRevised ? (this.revisions.get(parent) ?? NOTHING) : this.authored;
    const since = this.turns.get(turn.turn)?.since ?? start.digest;
    this.turns.set(turn.turn, { ...turn, revision, digest, since, stats });
  }

  /** A pass on a part says nothing of a failure on the whole. */
  private noteCheck(check: EvidenceFrom<"check">): void {
    const isSettled = ({ command, digest }: EvidenceFrom<"check">): boolean =>
      command === check.command && (digest === check.digest || !check.isPart);
    this.failures =
      check.exitCode === 0
        ? this.failures.filter((failure) => !isSettled(failure))
        : [...this.failures, check];
  }

  private inherit(whole: StoredTransaction): void {
    whole.rest = this;
    for (const effect of whole.effects) this.effects.push(effect);
    this.doubts.push(...whole.doubts);
    for (const [number, turn] of whole.turns) this.turns.set(number, turn);
    this.base = whole.base;
    [this.progress, this.leftOut, this.hasLeftOut] = [whole.progress, whole.leftOut, whole.hasLeftOut];
    this.isTouched = true;
    const summary = `Split from ${whole.id}, of which the reviewer committed a part`;
    this.addEffects([{ kind: "revision", origin: "anteroom", summary }], this.createdAt);
  }
}
