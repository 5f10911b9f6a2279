import { join } from "node:path";
import type { NewEffect } from "../model/effect";
import type { EventOf, LogEntry, TaskEvent } from "../model/events";
import type { TaskRequest } from "../model/transaction";
import { Claim, liveClaims } from "../store/claim";
import { TaskLog } from "../store/task-log";
import { type News, newsIn } from "./ledger";
import { StoredTransaction } from "./stored-transaction";
import { Turns } from "./turns";
import type { Locked, Workspace } from "./workspace";

const LONGEST_REQUEST = 16_000;
const LOST_ENTRY = "An entry of the log was cut short by a crash, or damaged";
/** For a log whose beginning is damaged. */
const UNKNOWN_AGENT: EventOf<"joined"> = {
  type: "joined",
  agent: "unknown",
  route: { kind: "staging", enforced: false, gap: { message: LOST_ENTRY } },
  preamble: [],
};

/** A request, and all the work and review that came of it. Everything here is worked out from its log. */
export class Task {
  readonly log: TaskLog;
  readonly events: TaskEvent[] = [];
  readonly transactions = new Map<string, StoredTransaction>();
  readonly news: News[] = [];
  /** The transaction that the agent's next change belongs to, unless it has been decided. */
  current: StoredTransaction | undefined;
  joined = UNKNOWN_AGENT;
  request: TaskRequest | null = null;
  updatedAt = new Date(0).toISOString();
  /** The conversation that its agent last reported, and when that agent last took a step. */
  session: ({ id: string } & Pick<EventOf<"joined">, "agent" | "launch">) | undefined;
  activeAt = this.updatedAt;
  readonly turns: Turns = new Turns();
  private readonly told = new Set<number>();
  private unplaced: { at: string; effects: NewEffect[] }[] = [];

  constructor(
    readonly workspace: Workspace,
    readonly id: string,
  ) {
    this.log = new TaskLog(join(workspace.store.tasksFolder, id));
  }

  /** Takes in what has been appended. False if the log has been replaced or removed instead. */
  catchUp(): boolean {
    const entries = this.log.readOn();
    for (const entry of entries ?? []) this.take(entry);
    return entries !== undefined;
  }

  /** For whatever a decision may rest on. It outlasts a power cut once this returns. */
  async record(_locked: Locked, ...events: TaskEvent[]): Promise<void> {
    this.note(...events);
    await this.log.sync();
  }

  /** For what can be done without, or made again. It needs no lock. */
  note(...events: TaskEvent[]): void {
    if (events.length === 0) return;
    this.log.append({ at: new Date().toISOString(), events });
    this.catchUp();
    this.workspace.store.announce();
  }

  untold(): News[] {
    return this.news.filter(({ index }) => !this.told.has(index));
  }

  markTold(news: readonly News[]): void {
    if (news.length > 0) this.note({ type: "told", news: news.map(({ index }) => index) });
  }

  /** Has what its runs made that is no delta: git state and ignored files. */
  get parkedFolder(): string {
    return join(this.log.folder, "parked");
  }

  /** Locked for as long as a guarded run works on the task. */
  get runLock(): string {
    return join(this.log.folder, "running");
  }

  /** Says, until it is disposed or this process ends, that news will reach the agent. */
  listen(): Claim {
    return new Claim(join(this.log.folder, "listening"));
  }

  get isRunning(): boolean {
    return liveClaims(this.runLock).length > 0;
  }

  get isListening(): boolean {
    return liveClaims(join(this.log.folder, "listening")).length > 0;
  }

  private take(entry: LogEntry | undefined): void {
    this.updatedAt = entry?.at ?? this.updatedAt;
    // It may have been anything, a reviewer's refusal included.
    for (const stored of entry ? [] : this.transactions.values())
      stored.doubt({ kind: "gap", origin: "anteroom", summary: LOST_ENTRY }, this.updatedAt);
    for (const event of entry?.events ?? []) {
      this.events.push(event);
      this.apply(event, this.updatedAt);
    }
  }

  private apply(event: TaskEvent, at: string): void {
    const hasTurnMoved = this.turns.apply(event, this.transactions);
    if (event.type === "joined") this.join(event);
    if (event.type === "identified")
      this.session = { agent: this.joined.agent, launch: this.joined.launch, id: event.session };
    if (event.type === "identified" || event.type === "asked" || event.type === "progressed")
      this.activeAt = at;
    if (event.type === "asked") this.request = extended(this.request, event);
    if (event.type === "told") for (const index of event.news) this.told.add(index);
    if (event.type === "noted" && !event.transaction) this.unplaced.push({ at, effects: event.effects });
    if (event.type === "opened") this.open(event, at);

    const stored = "transaction" in event ? this.transactions.get(event.transaction ?? "") : undefined;
    if (!stored) return;
    if (event.type === "noted" || (event.type === "opened" && !event.split))
      for (const early of this.unplaced.splice(0)) stored.addEffects(early.effects, early.at);
    stored.apply(event, at);
    if (hasTurnMoved) stored.noteTurn(this.turns.latest, event.type === "revised");
    if (event.type === "imported")
      for (const { index, transaction } of this.news) if (transaction === stored.id) this.told.add(index);
    for (const news of event.type === "imported" ? event.untold : [newsIn(event)])
      if (news) this.news.push({ ...news, index: this.news.length, transaction: stored.id });
  }

  private join(event: EventOf<"joined">): void {
    this.joined = event;
    const continued = this.transactions.get(event.transaction ?? "");
    if (continued) [this.current, this.request] = [continued, continued.request];
  }

  private open(event: EventOf<"opened">, at: string): void {
    const whole = this.transactions.get(event.split?.from ?? "");
    // An agent's own account is of the work that it came with, and says nothing of the next.
    if (this.current && !whole && this.request?.source === "agent") this.request = null;
    const stored = new StoredTransaction(this, event, at, whole);
    this.transactions.set(stored.id, stored);
    if (whole ? whole === this.current : event.worktree === undefined) this.current = stored;
  }
}

export function asking({ source, text }: TaskRequest, isAddition: boolean, transaction?: string): TaskEvent {
  return { type: "asked", transaction, request: { source, text: endOf(text) }, isAddition };
}

function extended(soFar: TaskRequest | null, { request, isAddition }: EventOf<"asked">): TaskRequest {
  // A hook that fires twice brings the same prompt again.
  const earlier = isAddition && soFar ? soFar.text : "";
  const text = earlier.endsWith(request.text) ? earlier : `${earlier}\n\n${request.text}`.trimStart();
  return { ...request, text: endOf(text) };
}

function endOf(request: string): string {
  return request.slice(-LONGEST_REQUEST).toWellFormed();
}
