import { shellCommand } from "../../engine/try";

interface Syntax {
  quoted: RegExp;
  word: RegExp;
}

function syntaxOf(quoted: RegExp, plain: RegExp): Syntax {
  return { quoted, word: new RegExp(`(?:${quoted.source}|${plain.source})+`, "gu") };
}

const POSIX = syntaxOf(/"[^"$`\\]*"|'[^']*'/g, /[\p{L}\p{N}_@+=:,./-]/u);

/** A backslash is part of a path, unless a quote follows it, and `%` starts a variable even within quotes. */
const WINDOWS = syntaxOf(/"[^"%]*(?<!\\)"|'[^']*'/g, /[\p{L}\p{N}_@+=:,./~-]|\\(?!")/u);

/**
 * A typed line as a command. Plain and quoted words are split here, so that an agent is known by its name.
 * Anything else, such as a pipe or a variable, goes whole to a shell, which reads it once.
 */
export function commandFrom(line: string, platform = process.platform): readonly string[] {
  const { quoted, word } = platform === "win32" ? WINDOWS : POSIX;
  const needsShell = line.replace(word, "").trim() !== "" || /^\s*\w+=/.test(line);
  if (needsShell) return shellCommand(line).command;
  return [...line.matchAll(word)].map(([each]) => each.replace(quoted, (text) => text.slice(1, -1)));
}
