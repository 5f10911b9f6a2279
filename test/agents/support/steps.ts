/** A tool call in one agent's own spelling. Text as input is for free-form tools, such as `apply_patch`. */
export interface ToolCall {
  name: string;
  input: object | string;
  namespace?: string;
}

/** What the model was sent when it was asked for its next move. */
export interface ModelRequest {
  /** Every string in the request: prompts, injected context, tool descriptions and results. */
  text: string;
  /** The results of the conversation's tool calls, oldest first. */
  results: string[];
  /** The names of the tools on offer. */
  tools: string[];
  body: unknown;
  url: string;
}

/** How one agent spells each step. */
export interface Toolset {
  read(path: string): ToolCall;
  write(path: string, content: string): ToolCall;
  replace(path: string, before: string, after: string): ToolCall;
  shell(command: string): ToolCall;
  mcp(server: string, tool: string, input: object): ToolCall;
}

/** One reply of the model: a tool call, or text, which ends the turn. */
export type Reply = ToolCall | string;

/** Works out the next reply. With none, the script goes on to its next step. */
export type Step = (tools: Toolset, request: ModelRequest) => Reply | undefined | Promise<Reply | undefined>;

// Paths are relative to the agent's working directory, wherever that turns out to be.

export const read =
  (path: string): Step =>
  (tools) =>
    tools.read(path);

/** For new files: Copilot overwrites none, and others only one they have read. Codex adds a final newline. */
export const write =
  (path: string, content: string): Step =>
  (tools) =>
    tools.write(path, content);

/** Give whole lines, without the last newline. Some agents edit only a file that they have read. */
export const replace =
  (path: string, before: string, after: string): Step =>
  (tools) =>
    tools.replace(path, before, after);

export const shell =
  (command: string): Step =>
  (tools) =>
    tools.shell(command);

export const mcp =
  (server: string, tool: string, input: object = {}): Step =>
  (tools) =>
    tools.mcp(server, tool, input);

/** A tool call exactly as given. */
export const call =
  (name: string, input: object | string): Step =>
  () => ({ name, input });

export const endTurn =
  (text = "Done."): Step =>
  () =>
    text;

/** Runs code while the agent waits for the model. The previous step's tool call has finished by then. */
export const meanwhile =
  (action: (request: ModelRequest) => unknown): Step =>
  async (_tools, request) => {
    await action(request);
    return undefined;
  };
