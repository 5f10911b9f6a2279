import type { SyntaxNode } from "../../syntax/node";
import { UNKNOWN } from "./invocation";
import type { Scope } from "./scope";

const PARAMETER = /^\$\{([\w@*]+)(?::?([-=?])(.*))?\}$/s;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** A word as the program would get it, as far as that can be told. Globs stay as they are. */
export function expand(word: SyntaxNode, scope: Scope): string {
  const text = expandPart(word, scope);
  return /^~(\/|$)/.test(word.text) ? scope.get("HOME") + text.slice(1) : text;
}

/** The same, as the several words that `{a,b}` or an unquoted variable makes. */
export function expandToWords(word: SyntaxNode, scope: Scope): string[] {
  if (scope.args && /^"\$\{?@\}?"$/.test(word.text)) return [...scope.args];
  const text = expand(word, scope);
  if (/^\$\{?[\w@*]+\}?$/.test(word.text)) return text.split(/\s+/).filter(Boolean);
  const [braces, choices] = (word.has((part) => part.text === "{") && /\{([^{}]*)\}/.exec(text)) || [];
  if (!braces || !choices?.includes(",")) return [text];
  return choices.split(",").map((choice) => text.replace(braces, () => choice));
}

function expandPart(part: SyntaxNode, scope: Scope): string {
  const { text } = part;
  switch (part.type) {
    case "command_name":
    case "concatenation":
      return withParts(part, scope, 0, (plain) => plain);
    case "string":
      return withParts(part, scope, 1, (plain) => plain.replace(/\\\n|\\([$`"\\])/g, "$1"));
    case "raw_string":
      return text.slice(1, -1);
    case "ansi_c_string":
      return text.slice(2, -1).replace(/\\(x[\da-f]{2}|.)/gi, (_, code: string) => unescaped(code));
    case "simple_expansion":
      return text.replace(/\$(.*)/s, (_, name: string) => scope.get(name));
    case "expansion":
      return text.replace(/\$.*/s, (spelled) => parameter(spelled, scope));
    case "command_substitution":
      return scope.outputOf(
        text
          .trim()
          .replace(/^(\$\(|`)|[)`]$/g, "")
          .trim(),
      );
    case "arithmetic_expansion":
      return "0";
    case "process_substitution":
    case "array":
      return UNKNOWN;
    default:
      return text.replace(/\\(.)/gs, "$1");
  }
}

/** The tree leaves out some of a word's plain text, so that is taken from between the other parts. */
function withParts(
  { children, source, start, end }: SyntaxNode,
  scope: Scope,
  quotes: number,
  unquote: (plain: string) => string,
): string {
  let [text, at] = ["", start + quotes];
  for (const part of children.filter(({ type }) => type !== "string_content")) {
    text += unquote(source.slice(at, part.start)) + expandPart(part, scope);
    at = part.end;
  }
  return text + unquote(source.slice(at, end - quotes));
}

function parameter(spelled: string, scope: Scope): string {
  const [, name, operator, fallback = ""] = PARAMETER.exec(spelled) ?? [];
  if (name === undefined) return UNKNOWN;
  const value = scope.get(name);
  if (value !== "" || !operator) return value;
  return /[$`]/.test(fallback) ? UNKNOWN : fallback.replace(/["']/g, "");
}

function unescaped(code: string): string {
  return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
}
