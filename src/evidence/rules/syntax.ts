import type { Language } from "./file-kinds";

// For files that have no syntax tree: those of other languages, templates, and those with syntax errors.
// Strings and comments are only recognised within a line, so a misreading never hides the lines after it.
// A string's closing quote is optional, which keeps the search linear.
const STRING = /"(?:[^"\\\n]|\\.){0,4000}"?|'(?:[^'\\\n]|\\.){0,4000}'?|`[^`\n]{0,4000}`?/;
const SLASH_COMMENT =
  /\/\*.{0,300}?\*\/|(?<![^\s;,(){}])\/\/.*|^[ \t]{0,80}(?:\/\*(?!.{0,2000}\*\/)|\*(?: (?!.{0,2000}\*\/)|\/$|$)).*/;
const HASH_COMMENT = /(?<![^\s;)])#.*/;
const MARKUP_COMMENT = /<!--.{0,300}?-->/;

function withStrings(comment: RegExp): RegExp {
  return new RegExp(`(${STRING.source})|${comment.source}`, "gm");
}

const SLASH = withStrings(SLASH_COMMENT);
const HASH = withStrings(HASH_COMMENT);
const TOKENS: Record<Language, RegExp> = {
  js: SLASH,
  go: SLASH,
  rust: SLASH,
  java: SLASH,
  csharp: SLASH,
  c: SLASH,
  json: SLASH,
  python: HASH,
  ruby: HASH,
  shell: HASH,
  config: HASH,
  markup: withStrings(MARKUP_COMMENT),
  prose: withStrings(/(?!)/),
};

export function withoutComments(text: string, language: Language): string {
  return text.replace(TOKENS[language], "$1");
}

export function withEmptyStrings(code: string): string {
  return code.replace(new RegExp(STRING, "g"), (string) =>
    string.length > 1 && string.at(-1) === string[0] ? '""' : string,
  );
}

/** One space between words and none around a line, so that no pattern has to allow for layout. */
export function squeezed(text: string): string {
  return text.replace(/[^\S\n]{2,}|[^\S\n ]/g, " ").replace(/^ | $/gm, "");
}

const BLOCKS: Partial<Record<Language, { opens: RegExp; closes: RegExp }>> = {
  python: { opens: /^(?!(?:.{0,400}(?:"""|''')){2}).{0,400}(?:"""|''')/, closes: /"""|'''/ },
  ruby: { opens: /^=begin/, closes: /^=end/ },
  shell: { opens: /^\s{0,80}: ?<<-? ?["']?\w/, closes: /^[A-Z_]{1,40}$/ },
  markup: { opens: /^\s{0,80}<!--(?!.{0,2000}-->)/, closes: /-->/ },
};
const SLASH_BLOCK = { opens: /^\s{0,80}(?:\{?\/\*(?!.{0,2000}\*\/)|#if (?:0|false))/, closes: /\*\/|#endif/ };

/** How a language puts many lines out of action at once. */
export function blockCommentOf(language: Language): { opens: RegExp; closes: RegExp } | undefined {
  return TOKENS[language] === SLASH ? SLASH_BLOCK : BLOCKS[language];
}
