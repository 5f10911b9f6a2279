import type { StoredTransaction } from "../../engine/stored-transaction";
import type { NewEffect } from "../../model/effect";
import type { Shadow } from "../../shadow/shadow";

/** What an agent says of itself. Paths are absolute, or relative to where the run started. */
export type AgentEvent = Happening & {
  /** The agent's own id for its conversation, with which it can be resumed. A tool call has none. */
  session?: string;
};

type Happening =
  | { kind: "session-start" }
  /** Every prompt starts a turn. One that the user did not write is not part of the request. */
  | { kind: "prompt"; text: string; isUsers: boolean }
  /** `reply` is the agent's last words. A turn is cut short by the user, or by a failure of the model. */
  | { kind: "turn-end"; reply?: string; isCutShort?: boolean }
  /** The agent has stopped to wait for work in the background. Its turn goes on. */
  | { kind: "pause"; reply?: string }
  /** The agent has been given the inbox's message with this id. */
  | { kind: "told"; id: number }
  /** In a steered turn, it is about to call this tool, or else the model. */
  | { kind: "steered-call"; call?: { name: string; input: unknown } }
  | { kind: "read"; path: string }
  | { kind: "write"; path: string; tool: string }
  | { kind: "command"; command: string; exitCode?: number }
  | { kind: "tool"; name: string }
  /** A tool call that failed or that the agent's own rules refused. */
  | { kind: "refusal"; summary: string };

/** Where an agent is about to work. */
export interface Place {
  /** The workspace's path, and the path at which the agent finds the shadow. */
  real: string;
  seen: string;
  /** The working directory, within either. */
  folder: string;
  /** The conversation of the task that it goes on with. */
  session?: string;
}

export interface Instrumented {
  command: readonly string[];
  /** Undefined takes a variable out. */
  env: Record<string, string | undefined>;
  /** What the hooks will not see, for the ledger. */
  gaps?: readonly string[];
  /** To be called once the agent has ended. */
  cleanUp?(): void;
}

export interface RunInHand {
  stored: StoredTransaction;
  shadow: Shadow;
}

/** How one agent is made to report to a run's inbox. Nothing that arrives there can approve anything. */
export interface Reporter {
  agent: string;
  /** Sets hooks for this run alone. It may write files into `inbox`, which the agent can read. */
  instrument(inbox: string, place: Place): Instrumented;
  /** Throws on a payload that it does not understand. */
  parse(event: string, payload: unknown): AgentEvent[];
  /** Hears each event in order, outside the lock, while its hook may still be waiting. Returns entries for the ledger. */
  steer?(event: AgentEvent): Promise<NewEffect[]>;
  /** What a hook that comes before a tool should say, if anything. `signal` says that it no longer waits. */
  answer(payload: unknown, run: RunInHand, signal: AbortSignal): Promise<object | undefined>;
}
