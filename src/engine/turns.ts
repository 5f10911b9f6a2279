import type { TaskEvent } from "../model/events";
import type { Turn } from "../model/transaction";

export type TurnSoFar = Pick<Turn, "turn" | "request" | "reply">;

/** Divides a task's events into turns. */
export class Turns {
  latest: TurnSoFar = { turn: 0, request: null };
  private isOver = true;
  private hasChanges = false;
  /** The reviewer's message stands for the prompt of a turn that it starts. */
  private feedback: string | null = null;

  /** Returns whether the event changed the files of the latest turn, or ended it. */
  apply(event: TaskEvent, transactions: ReadonlyMap<string, { call?: object }>): boolean {
    if (event.type === "marked" && event.mark.kind === "round") this.feedback = event.mark.message;
    if (event.type === "joined") this.begin();
    if (event.type === "asked") {
      // An agent's own account comes after its work, and a turn that the user breaks off reports no end.
      if (this.isOver || (this.hasChanges && event.request.source === "user")) this.begin();
      this.latest = { ...this.latest, request: event.request.text };
    }
    if (event.type === "revised" && event.revision.author === "agent") {
      if (this.isOver) this.begin();
      this.hasChanges = true;
      return true;
    }
    // A hooked call is ready for review at once, while its turn goes on.
    if (event.type !== "progressed" || transactions.get(event.transaction)?.call) return false;
    const { progress } = event.to;
    if (progress === "working" && this.isOver) this.begin();
    if (progress === "working" || progress === "quiet" || this.isOver) return false;
    this.latest = { ...this.latest, reply: event.reply };
    this.isOver = true;
    return true;
  }

  private begin(): void {
    this.latest = { turn: this.latest.turn + 1, request: this.feedback };
    [this.isOver, this.hasChanges, this.feedback] = [false, false, null];
  }
}
