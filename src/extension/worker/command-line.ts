import { shellCommand } from "../../engine/try";

const QUOTED = /"[^"$`\\]*"|'[^']*'/g;
const WORD = new RegExp(`(?:${QUOTED.source}|[\\p{L}\\p{N}_@+=:,./-])+`, "gu");

/**
 * A typed line as a command. Plain and quoted words are split here, so that an agent is known by its name.
 * Anything else, such as a pipe or a variable, goes whole to a shell, which reads it once.
 */
export function commandFrom(line: string): readonly string[] {
  const needsShell = line.replace(WORD, "").trim() !== "" || /^\s*\w+=/.test(line);
  if (needsShell) return shellCommand(line).command;
  return [...line.matchAll(WORD)].map(([word]) => word.replace(QUOTED, (quoted) => quoted.slice(1, -1)));
}
