import type * as z from "zod";
import type { Edit } from "../../edits/edit";
import type { EditingStyle } from "../../routes/hook/preview";
import type { Instrumented, Place } from "../../routes/run/reporter";
import type { Turn } from "../steering/turn";
import type { Arguments, Grammar } from "./arguments";

/** What a tool call does. Paths are as the agent spelled them. */
export type Action =
  | { kind: "read"; path: string }
  | { kind: "edit"; edits: Edit[] }
  | { kind: "shell"; command: string; folder?: string }
  /** An edit whose result cannot be known beforehand. */
  | { kind: "opaque"; advice: string };

/** A tool call, out of the agent's envelope. */
export interface ToolUse {
  name: string;
  input: unknown;
  id?: string;
  exitCode?: number;
  /** Why it failed, once it has. */
  error?: string;
}

export interface Prompt {
  text: string;
  /** False for what the agent, or something that it started, sent. */
  isUsers: boolean;
}

/** The agent has stopped talking. */
export interface Stop {
  /** Its last words. */
  reply?: string;
  /** It waits for work in the background, and will go on. */
  isPause?: boolean;
  /** For an agent that ends a turn which was stopped, or failed, with the usual event. */
  isCutShort?: boolean;
}

/** The conversation that a command goes back to: the agent's latest, one by its id, or one yet to be picked. */
export type Resumed = "latest" | "picked" | { id: string };

/** A command-line agent's own options. */
export interface Program {
  binary: string;
  package: string;
  grammar: Grammar;
  /** Whether its hooks report a conversation as soon as it is opened, with no prompt on the way. */
  opensIdle?(args: Arguments): boolean;
  /** The word, if any, with which it has its tools run by a server that is already up. */
  joinsServer?(args: Arguments): string | undefined;
  /** The one prompt of a headless start, which is when its model and its tools can be chosen. */
  onlyPrompt?(args: Arguments): string | undefined;
  /** Whether it will run its commands in a sandbox of its own, in this workspace. */
  isSandboxed?(args: Arguments, workspace: string): boolean;
  resumed(args: Arguments): Resumed | undefined;
  /** The same arguments, changed to go on with a conversation. With no `session`, it is the latest. */
  resume(args: Arguments, session: string | undefined, prompt: string | undefined): string[];
}

/** Gives the shell command that takes one event's payload on standard input. */
export type HookCommand = (event: string) => HookLine;

/** One hook, as each shell spells it. */
export interface HookLine {
  posix: string;
  powershell: string;
  timeoutSeconds: number;
}

/** What Anteroom puts into an agent's configuration: a file of its own, or parts of a shared JSON file. */
export type ConfigPart =
  | { file: string; content: string }
  | { file: string; entries: JsonEntry[] /** What a new file starts with. */; base?: object };

export interface JsonEntry {
  section: string;
  key: string;
  value: unknown;
  /** The key holds a list, and the value is one item of it. */
  isItem: boolean;
}

export interface RunSetUp {
  hook: HookCommand;
  /** For files of this run alone, which the agent can read. */
  folder: string;
  place: Place;
  /** The words that start the agent, and the user's arguments. */
  start: readonly string[];
  args: Arguments;
  /** With this it needs the hooks that steering answers, and may be started without those tools. */
  steering?: { hiddenTools: readonly string[] };
}

export interface RunHooks extends Omit<Instrumented, "command"> {
  args: string[];
  /** A POSIX command line to run first, under the same guard. */
  before?: string;
}

/** All that differs between agents. It serves the reports of a guarded run and the hooks that hold. */
export interface Adapter {
  title: string;
  /** How a command-line agent is started. */
  program?: Program;
  /** Where its configuration lives. */
  folder(): string;
  /** Its plans, memory and temporary files, as globs within that folder. */
  scratch: readonly string[];
  /** After this, a hook with no time-out of its own is abandoned and the call goes ahead. */
  defaultTimeoutSeconds: number;
  editing: EditingStyle;

  /** The input of each tool that `tool-kinds.ts` declares for it. */
  tools: Record<string, z.ZodType<Action | undefined>>;
  toolUse(payload: unknown): ToolUse;
  prompt(payload: unknown): Prompt;
  stop(payload: unknown): Stop;
  /** How the prompts begin that it has scheduled for itself. When one comes, it looks like the user's. */
  scheduledPrompts?(payload: unknown): string[];

  deny(reason: string): object;
  /** Only where the answer skips the agent's own prompt. */
  allow?(reason: string): object;
  /** Only where the answer blocks, even with nobody there to ask. */
  ask?(reason: string): object;
  /** Whether a hook's environment shows that it has no screen to ask on. */
  isHeadless?(): boolean;
  /** Adds to what the model reads next, at a prompt or after a tool. */
  tell(event: string, text: string): object;
  /** What it allows beyond turning a call back: another model. */
  steer?(turn: Turn, event: string, payload: unknown): object | undefined;
  /** At the end of a turn, keeps the agent at work on this. */
  goOn?(text: string): object;
  /** How the hook that waits in the background starts a turn. `wake` rejects if the agent did not get the text. */
  waking?: { isPossible(): boolean; wake(text: string, session: string): Promise<void> };

  /** What makes the agent call hooks from now on. */
  configure(command: HookCommand): ConfigPart[];
  /** What to do if the hooks have never been heard from. */
  whenSilent: string;
  /** Sets hooks for one run, and has the agent treat the shadow as it treats the workspace. */
  instrument?(setUp: RunSetUp): RunHooks;
}
