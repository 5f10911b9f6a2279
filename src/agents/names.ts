export const AGENT_NAMES = ["claude", "codex", "gemini", "copilot", "vscode", "cursor", "opencode"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export function agentNamed(spelled: unknown): AgentName | undefined {
  return AGENT_NAMES.find((name) => name === spelled);
}

/** Whether a hook was set for the agent that runs it. VS Code's Copilot harness speaks as Copilot CLI does. */
export function isOwnHook(configured: AgentName, speaker: AgentName): boolean {
  return speaker === configured || (configured === "vscode" && speaker === "copilot");
}

/** The points in an agent's work at which Anteroom's hooks run. */
export type Moment =
  "session-start" | "prompt" | "before-tool" | "after-tool" | "before-model" | "turn-end" | "idle";

/** No agent has this event. Its hook runs in the background, and waits for a reason to wake the agent. */
export const IDLE_EVENT = "anteroom.idle";
/** Nor this one. In a guarded run, it reports a call that a steered turn is about to make. */
export const STEERED_CALL = "anteroom.steered";
/** A week. */
export const IDLE_TIMEOUT_SECONDS = 604_800;

/** What the agents call them. No two use one name for different things. */
const EVENT_NAMES: [Moment, RegExp][] = [
  ["session-start", /^(SessionStart|session\.created)$/i],
  ["prompt", /^(UserPromptSubmit(ted)?|BeforeAgent|chat\.message)$/i],
  ["before-tool", /^(PreToolUse|BeforeTool|tool\.execute\.before)$/i],
  ["after-tool", /^(PostToolUse(Failure)?|AfterTool|tool\.execute\.after)$/i],
  ["before-model", /^BeforeModel$/i],
  ["turn-end", /^((Subagent|agent)?Stop|AfterAgent|session\.idle|Interrupt|StopFailure)$/i],
  ["idle", /^anteroom\.idle$/],
];

export function momentOf(event: string): Moment | undefined {
  return EVENT_NAMES.find(([, pattern]) => pattern.test(event))?.[0];
}

/** The user stopped the turn, or the model failed. The agent takes no answer to these. */
export function cutsTurnShort(event: string): boolean {
  return /^(Interrupt|StopFailure)$/i.test(event);
}

/** Before a tool, the code with which every agent's hooks block it. Elsewhere that would stop the user. */
export function failureCodeAt(event: string): number {
  return momentOf(event) === "before-tool" ? 2 : 1;
}
