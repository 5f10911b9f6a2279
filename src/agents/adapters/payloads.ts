import * as z from "zod";
import type { Edit } from "../../edits/edit";
import { field } from "../../model/loose-json";
import type { Action, Prompt, Stop, ToolUse } from "./adapter";

// What several agents share in the payloads that they send.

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

/** The last number that a pattern captures. */
export function lastNumber(pattern: RegExp, text: string): number | undefined {
  const digits = [...text.matchAll(pattern)].at(-1)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
