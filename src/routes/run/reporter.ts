/** What an agent says of itself. Paths are absolute, or relative to where the run started. */
export type AgentEvent =
  | { kind: "session-start" }
  /** An injected prompt starts a turn, but the agent sent it to itself: it is not the user's request. */
  | { kind: "prompt"; text: string; isInjected?: boolean }
  | { kind: "turn-end" }
  | { kind: "read"; path: string }
  | { kind: "write"; path: string; tool: string }
  | { kind: "command"; command: string; exitCode?: number }
  | { kind: "tool"; name: string }
  /** A tool call that failed or that the agent's own rules refused. */
  | { kind: "refusal"; summary: string };

export interface Instrumented {
  command: readonly string[];
  env: Record<string, string>;
  /** What the hooks will not see, for the ledger. */
  gaps?: readonly string[];
  /** To be called once the agent has ended. */
  cleanUp?(): void;
}

/** How one agent is made to report to a run's inbox. Nothing that arrives there can approve anything. */
export interface Reporter {
  agent: string;
  /** Sets hooks for this run alone. It may write files into `inbox`, which the agent can read. */
  instrument(command: readonly string[], inbox: string): Instrumented;
  /** Throws on a payload that it does not understand. */
  parse(event: string, payload: unknown): AgentEvent[];
  /** What the prompt hook prints, to give the agent some news. */
  tell(news: string): string;
}
