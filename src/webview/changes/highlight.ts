import type { Emitter } from "highlight.js";
import hljs from "highlight.js/lib/core";
import type { DiffLine } from "../../model/file-diff";
import { nameOf } from "../../model/paths";
import { LANGUAGES } from "./languages";

/** Some grammars take quadratic time on a long line. */
const LONGEST_COLOURED_LINE = 500;

export interface Token {
  text: string;
  /** The first word of a highlight.js scope, such as `keyword`. */
  scope?: string;
}

/** Takes the place of highlight.js's HTML writer, so that code never becomes markup. */
class TokenCollector implements Emitter {
  readonly lines: Token[][] = [[]];
  private readonly scopes: string[] = [];

  addText(text: string, scope = this.scopes.at(-1)): void {
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) this.lines.push([]);
      if (piece !== "") this.lines.at(-1)?.push({ text: piece, scope });
    }
  }

  startScope(name: string): void {
    this.scopes.push(name.startsWith("title.class") ? "type" : name.replace(/\..*/, ""));
  }

  endScope(): void {
    this.scopes.pop();
  }

  // The parser calls these two as well, although the interface does not list them.
  readonly openNode = this.startScope;
  readonly closeNode = this.endScope;

  __addSublanguage(inner: Emitter): void {
    if (!(inner instanceof TokenCollector)) return;
    for (const [index, tokens] of inner.lines.entries()) {
      if (index > 0) this.addText("\n");
      for (const { text, scope } of tokens) this.addText(text, scope);
    }
  }

  finalize(): void {}

  toHTML(): string {
    return "";
  }
}

hljs.configure({ __emitter: TokenCollector });
for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language);

const coloured = new WeakMap<DiffLine, Token[]>();

function colour(lines: readonly DiffLine[], language: string): void {
  const code = lines.map(({ text }) => (text.length > LONGEST_COLOURED_LINE ? "" : text)).join("\n");
  const collected = hljs.highlight(code, { language, ignoreIllegals: true })._emitter;
  for (const [index, line] of lines.entries()) {
    const tokens = (collected instanceof TokenCollector && collected.lines[index]) || [];
    // Colour is a nicety. The reviewer must see the very text, whatever a grammar made of it.
    const isFaithful = tokens.map(({ text }) => text).join("") === line.text;
    coloured.set(line, isFaithful ? tokens : [{ text: line.text }]);
  }
}

/** The tokens of `line`, which is one of `passage`. Each side of the passage is read as its own text. */
export function tokensOf(line: DiffLine, passage: readonly DiffLine[], path: string): Token[] {
  const language = nameOf(path).replace(/.*\./s, "");
  if (!coloured.has(line) && hljs.getLanguage(language)) {
    const otherSide = line.kind === "removed" ? "added" : "removed";
    colour(
      passage.filter(({ kind }) => kind !== otherSide),
      language,
    );
  }
  return coloured.get(line) ?? [{ text: line.text }];
}
