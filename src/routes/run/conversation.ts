import type { TaskRequest, Transaction } from "../../model/transaction";
import type { Progress } from "./finish";
import type { AgentEvent } from "./reporter";

const LONGEST_REQUEST = 16_000;
const FEWEST_WORDS_OF_A_TASK = 4;

/** What an agent's reports, and the stillness of its files, say of its task and how far it has got. */
export class Conversation {
  private progress: Progress = { progress: "working" };
  /** Between a prompt and the end of its turn, a quiet moment means only that the agent is thinking. */
  private isInTurn = false;
  private newPrompts: string[] = [];

  /** `prompted` is the transaction that the last prompt went to. A later one starts its request afresh. */
  constructor(private prompted: string) {}

  get hasReported(): boolean {
    return this.progress.hooked === true;
  }

  get isAtRest(): boolean {
    return this.progress.progress !== "working";
  }

  hear(event: AgentEvent): void {
    if (event.kind === "prompt" && event.isUsers) this.newPrompts.push(event.text);
    if (event.kind === "prompt" || event.kind === "turn-end") {
      this.isInTurn = event.kind === "prompt";
      this.progress.progress = this.isInTurn ? "working" : "turn-ended";
    }
    this.progress.hooked = true;
  }

  /** Files changed, and not in the turn that has just ended: so its end no longer vouches for them. */
  noteChange(): void {
    this.progress.progress = "working";
  }

  noteQuiet(): void {
    if (!this.isInTurn && !this.isAtRest) this.progress.progress = "quiet";
  }

  noteExit(exitCode: number, wasSignalled: boolean): void {
    const interrupted = this.isInTurn || (wasSignalled && this.progress.progress !== "turn-ended");
    this.progress = { ...this.progress, progress: "exited", exitCode, ...(interrupted && { interrupted }) };
  }

  /** The record with the progress, and with the prompts heard since the last call. */
  applyTo(record: Transaction): Transaction {
    const { route } = record;
    const request = this.newPrompts
      .splice(0)
      .reduce((soFar, prompt) => this.extend(record, soFar, prompt), record.request);
    return { ...record, request, route: route.kind === "run" ? { ...route, ...this.progress } : route };
  }

  private extend(
    { id, splitFrom, stats }: Transaction,
    soFar: TaskRequest | null,
    prompt: string,
  ): TaskRequest {
    // Talk that changed nothing is left to the ledger, unless this prompt is a bare "yes, do that".
    const buildsOnIt = stats.files > 0 || prompt.trim().split(/\s+/).length < FEWEST_WORDS_OF_A_TASK;
    const isSameTask = buildsOnIt && (this.prompted === id || splitFrom !== undefined);
    const text = soFar && isSameTask && soFar.text !== prompt ? `${soFar.text}\n\n${prompt}` : prompt;
    this.prompted = id;
    return { source: "user", text: text.slice(-LONGEST_REQUEST).toWellFormed() };
  }
}
