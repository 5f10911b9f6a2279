/** What an agent says of itself. Paths are absolute, or relative to where the run started. */
export type AgentEvent =
  | { kind: "session-start" }
  | { kind: "prompt"; text: string }
  | { kind: "turn-end" }
  | { kind: "read"; path: string }
  | { kind: "write"; path: string; tool: string }
  | { kind: "command"; command: string; exitCode?: number }
  | { kind: "tool"; name: string }
  /** A tool call that failed or that the agent's own rules refused. */
  | { kind: "refusal"; summary: string };

/** How one agent is made to report to a run's inbox. Nothing that arrives there can approve anything. */
export interface Reporter {
  agent: string;
  /** Sets hooks for this run alone. It may write files into `inbox`, which the agent can read. */
  instrument(
    command: readonly string[],
    inbox: string,
  ): { command: readonly string[]; env: Record<string, string> };
  /** Throws on a payload that it does not understand. */
  parse(event: string, payload: unknown): AgentEvent[];
  /** What the prompt hook prints, to give the agent some news. */
  tell(news: string): string;
}
