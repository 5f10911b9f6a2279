import type { StoredTransaction } from "../../engine/stored-transaction";
import { asking } from "../../engine/task";
import type { TaskEvent } from "../../model/events";
import { shorten } from "../../model/text";
import type { Progress } from "../../model/transaction";
import type { AgentEvent } from "./reporter";

const LONGEST_REPLY = 4000;
const FEWEST_WORDS_OF_A_TASK = 4;

/** What an agent's reports, and the stillness of its files, say of its request and how far it has got. */
export class TurnTracker {
  progress: Progress = { progress: "working" };
  /** The agent's last words, once its turn has ended. */
  reply: string | undefined;
  private session: string | undefined;
  /** Between a prompt and the end of its turn, a quiet moment means only that the agent is thinking. */
  private isInTurn = false;
  /** It waits for work in the background, perhaps a server that never ends. So the user may review meanwhile. */
  private isPaused = false;
  private wasCutShort = false;

  /** `prompted` is the transaction that the last prompt went to. A later one starts its request afresh. */
  constructor(private prompted: string) {}

  get isAtRest(): boolean {
    return this.progress.progress !== "working";
  }

  /** Returns what the log should have of it, apart from the ledger's entry. */
  hear(event: AgentEvent, stored: StoredTransaction): TaskEvent[] {
    const { session } = event;
    const isNewSession = session !== undefined && session !== this.session;
    this.session = session ?? this.session;
    return [
      ...(isNewSession ? [{ type: "identified", session } as const] : []),
      ...this.follow(event, stored),
    ];
  }

  /** Files changed, and not in the turn that has just ended: so its end no longer vouches for them. */
  noteChange(): void {
    this.progress = { progress: "working" };
  }

  noteQuiet(): void {
    if ((this.isPaused || !this.isInTurn) && !this.isAtRest) this.progress = { progress: "quiet" };
  }

  noteExit(exitCode: number, wasSignalled: boolean): void {
    const interrupted =
      this.isInTurn || this.wasCutShort || (wasSignalled && this.progress.progress !== "turn-ended");
    this.progress = { progress: "exited", exitCode, ...(interrupted && { interrupted }) };
  }

  private follow(event: AgentEvent, { id, whole, latest }: StoredTransaction): TaskEvent[] {
    if (event.kind === "told") return [{ type: "told", news: [event.id] }];
    if (event.kind === "pause") this.isPaused = true;
    if (event.kind !== "prompt" && event.kind !== "turn-end") return [];
    this.isPaused = false;
    this.isInTurn = event.kind === "prompt";
    this.reply = event.kind === "turn-end" && event.reply ? shorten(event.reply, LONGEST_REPLY) : undefined;
    this.wasCutShort = event.kind === "turn-end" && event.isCutShort === true;
    this.progress = this.isInTurn
      ? { progress: "working" }
      : { progress: "turn-ended", ...(this.wasCutShort && { interrupted: true }) };
    if (event.kind !== "prompt" || !event.isUsers) return [];
    // Talk that changed nothing is left to the ledger, unless this prompt is a bare "yes, do that".
    const buildsOnIt =
      latest.stats.files > 0 || event.text.trim().split(/\s+/).length < FEWEST_WORDS_OF_A_TASK;
    const isAddition = buildsOnIt && (this.prompted === id || whole !== undefined);
    this.prompted = id;
    return [asking({ source: "user", text: event.text }, isAddition, id)];
  }
}
