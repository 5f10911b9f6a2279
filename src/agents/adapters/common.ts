import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { disk } from "../../disk/disk";
import { readIfPresent, replaceFile } from "../../disk/files";
import type { Edit } from "../../edits/edit";
import { field } from "../hook/payload";
import type { Action, Adapter, Invocation, JsonEntry, Prompt, Stop, ToolUse } from "./adapter";

/** Agents wrap what they send themselves, such as the end of a background task, in a tag. */
const INJECTED = /^\s*<[\w-]*(notification|message|reminder|prompt)[\s>]/i;

/** How Anteroom's own words to an agent begin, as some of them come back as a prompt. */
export const OWN_PROMPT = "[Anteroom]";

/** A headless agent does not start without a prompt. */
export const GO_ON = "Continue with the task.";

export const path = z.string().min(1);

export function edit(...edits: Edit[]): Action {
  return { kind: "edit", edits };
}

export function read(path: string): Action {
  return { kind: "read", path };
}

export function shell(command: string, folder?: string): Action {
  return { kind: "shell", command, folder };
}

export function replacing(path: string, oldText: string, newText: string, all?: boolean): Edit {
  return { kind: "replace", path, oldText, newText, all };
}

/** A setting from the first of an agent's JSON files that has it. */
export function settingIn(files: readonly string[], ...keys: string[]): unknown {
  return files
    .map((file) => keys.reduce<unknown>(field, parse(new TextDecoder().decode(readIfPresent(file)))))
    .find((value) => value !== undefined);
}

export function promptField(payload: unknown): Prompt {
  const { prompt } = z.object({ prompt: z.string() }).parse(payload);
  return { text: prompt, isUsers: isUsersText(prompt) };
}

export function isUsersText(prompt: string): boolean {
  return !INJECTED.test(prompt) && !prompt.startsWith(OWN_PROMPT);
}

/** For an agent whose last words are a field of the payload. */
export function replyIn(key: string): (payload: unknown) => Stop {
  return (payload) => ({ reply: z.string().safeParse(field(payload, key)).data });
}

const envelope = z.object({
  tool_name: z.string(),
  tool_input: z.unknown(),
  tool_use_id: z.string().optional(),
  error: z.string().optional(),
});

/** Claude Code's envelope, which most others have adopted. */
export function usualToolUse(payload: unknown): ToolUse {
  const { tool_name, tool_input, tool_use_id, error } = envelope.parse(payload);
  return { name: tool_name, input: tool_input, id: tool_use_id, error };
}

export function permission(permissionDecision: string): (reason: string) => object {
  return (permissionDecisionReason) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
  });
}

export function addContext(hookEventName: string, additionalContext: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export function blockStop(reason: string): object {
  return { decision: "block", reason };
}

/** Rejects if the agent is no longer there to read it. */
export function print(answer: object | string, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  const text = typeof answer === "string" ? answer : JSON.stringify(answer);
  return new Promise((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
}

/** For an agent into which Anteroom puts code of its own. That code sends the prompt that the hook prints. */
export const THROUGH_PLUGIN: Adapter["waking"] = {
  isPossible: () => true,
  wake: (prompt) => print({ prompt }),
};

/** What such code starts to run a hook. */
export function shellWordsFor({ posix, powershell }: Invocation): string[] {
  return process.platform === "win32"
    ? ["powershell", "-NoProfile", "-Command", powershell]
    : ["/bin/sh", "-c", posix];
}

/** The last number that a pattern captures. */
export function lastNumber(pattern: RegExp, text: string): number | undefined {
  const digits = [...text.matchAll(pattern)].at(-1)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** For an agent that runs hooks in the platform's own shell. */
export function nativeCommand({ posix, powershell }: Invocation): string {
  return process.platform === "win32" ? powershell : posix;
}

export function hookEntries(events: readonly string[], itemFor: (event: string) => object): JsonEntry[] {
  return events.map((key) => ({ section: "hooks", key, value: itemFor(key), isItem: true }));
}

/** The same entries as a document of their own. */
export function hooksDocument(entries: readonly JsonEntry[], rest: object = {}): string {
  const hooks = Object.fromEntries(entries.map(({ key, value }) => [key, [value]]));
  return `${JSON.stringify({ ...rest, hooks }, null, 2)}\n`;
}

export function homeFolder(name: string, variable: string): string {
  return process.env[variable] || join(homedir(), name);
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, content] of Object.entries(files)) {
    disk.ensureFolder(dirname(join(folder, name)));
    replaceFile(join(folder, name), content);
  }
}

export function posixWords(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

/** PowerShell takes curly quotes for quotes too. */
export function powershellWords(words: readonly string[]): string {
  return words.map((word) => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`).join(" ");
}
