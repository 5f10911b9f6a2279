import { shellCommand } from "../../engine/try";

const WORD = /"([^"$`\\%]*)"|'([^']*)'|([\p{L}\p{N}_@+=:,./-]+)/gu;
const ONLY_WORDS = new RegExp(`^(?:(?:${WORD.source})(?:\\s+|$))+$`, "u");

/**
 * A typed line as a command. Plain and quoted words are split here, so that an agent is known by its name.
 * Anything else, such as a pipe or a variable, goes whole to a shell, which reads it once.
 */
export function commandFrom(typed: string): readonly string[] {
  const line = typed.trim();
  if (!ONLY_WORDS.test(line) || /^\w+=/.test(line)) return shellCommand(line).command;
  return [...line.matchAll(WORD)].map(([, double, single, plain]) => double ?? single ?? plain ?? "");
}
