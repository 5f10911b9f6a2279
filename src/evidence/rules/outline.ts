import { createScanner } from "jsonc-parser";
import type { Language } from "./file-kinds";
import { squeezed, withoutComments } from "./syntax";

interface Entry {
  text: string;
  number: number;
}

const MOST_PARENTS = 6;
const LONGEST_PARENT = 80;

/**
 * Each setting of a file after its parents, such as `scripts > test: vitest`. A diff seldom shows the key
 * that a changed line belongs to.
 */
export function outlineOf(text: string, language: Language): Entry[] {
  return language === "json" ? outlineJson(text) : outlineByIndent(withoutComments(text, language));
}

function trail(parents: readonly string[]): string {
  return parents.slice(-MOST_PARENTS).join(" > ");
}

/** Reads tokens, so that neither a syntax error nor deep nesting hides what follows. */
function outlineJson(text: string): Entry[] {
  const scanner = createScanner(text, true);
  const entries: Entry[] = [];
  const keys: string[] = [];
  let pending: Entry | undefined;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const mark = text.charAt(scanner.getTokenOffset());
    if (pending && mark === ":") keys.splice(-1, 1, pending.text.slice(0, LONGEST_PARENT));
    else if (pending) entries.push({ text: `${trail(keys)}: ${pending.text}`, number: pending.number });
    if (mark === "{") keys.push("");
    if (mark === "}") keys.pop();
    pending = "{}[]:,".includes(mark)
      ? undefined
      : { text: scanner.getTokenValue().replaceAll("\n", " "), number: scanner.getTokenStartLine() + 1 };
  }
  return entries;
}

/** Serves YAML, TOML, INI, XML and settings written as code. */
function outlineByIndent(code: string): Entry[] {
  const parents: string[] = [];
  const depths: number[] = [];
  const entries: Entry[] = [];
  const texts = squeezed(code).split("\n");
  for (const [index, line] of code.split("\n").entries()) {
    const text = texts[index];
    if (!text) continue;
    // A `[section]` holds the lines after it, and a YAML list may stand level with its key.
    const depth = /^\[.{1,200}\]$/.test(line.trimEnd())
      ? -1
      : line.search(/\S/) + Number(text.startsWith("- "));
    while ((depths.at(-1) ?? Number.NEGATIVE_INFINITY) >= depth) {
      depths.pop();
      parents.pop();
    }
    entries.push({ text: parents.length > 0 ? `${trail(parents)} > ${text}` : text, number: index + 1 });
    depths.push(depth);
    parents.push(text.slice(0, LONGEST_PARENT));
  }
  return entries;
}
