import { wildcards } from "../../model/text";
import type { SyntaxNode } from "../../syntax/node";
import { expand, expandToWords } from "./bash-words";
import { type Invocation, noStreams, type Streams, UNKNOWN } from "./invocation";
import type { ScriptReader } from "./read-script";
import type { Scope } from "./scope";

const COMMAND = /^(command|declaration_command|unset_command|ERROR)$/;
const WORD =
  /^(command_name|word|number|concatenation|(raw_|ansi_c_)?string|(\w+_)?expansion|\w+_substitution|brace_expression|variable_name)$/;
const SUBSHELL = /^(subshell|command_substitution|process_substitution)$/;
const REDIRECT = /_redirect$/;

/** The grammar loses a here-document that begins with a backslash, as those for psql do. */
export function bashForGrammar(script: string): string {
  return script.replace(/^.*\n(?=\\)/gm, (line) => (line.includes("<<") ? `${line} ` : line));
}

/** Tells a reader of every command in a Bash syntax tree. */
export class BashWalker {
  private readonly called = new Set<SyntaxNode>();

  constructor(private readonly reader: ScriptReader) {}

  /** The grammar puts a command's `redirects` on the whole list or pipeline that it ends. */
  visit(node: SyntaxNode, scope: Scope, piped: Invocation[], redirects: SyntaxNode[] = []): Promise<void> {
    return this.reader.deeper(async () => {
      const { type, children } = node;
      if (type === "redirected_statement") {
        const all = [...children.filter((child) => REDIRECT.test(child.type)), ...redirects];
        const body = node.child("body");
        await (body ? this.visit(body, scope, piped, all) : this.command([], scope, piped, all));
      } else if (type === "list") {
        await this.each(statementsOf(node), scope, piped, redirects);
      } else if (type === "pipeline") {
        await this.reader.pipeline(children, piped, (stage, fed) =>
          this.visit(stage, scope.copy(), fed, stage === children.at(-1) ? redirects : []),
        );
      } else if (COMMAND.test(type)) {
        await this.command(children, scope, piped, redirects);
      } else if (REDIRECT.test(type)) {
        await this.command([], scope, piped, [node]);
      } else if (redirects.length > 0) {
        const inner = await this.reader.foundIn(() => this.visit(node, scope, piped));
        await this.command([], scope, inner, redirects);
      } else await this.compound(node, scope, piped);
    });
  }

  private async compound(node: SyntaxNode, scope: Scope, piped: Invocation[]): Promise<void> {
    const { type, children } = node;
    const [name, value, body] = [node.child("name", "variable"), node.child("value"), node.child("body")];
    if (type === "function_definition" && name && body) return void scope.functions.set(name.text, body);
    const now = children.filter((child) =>
      type === "for_statement" ? child !== body : child.type !== "case_item" || mayMatch(child, value, scope),
    );
    await this.each(now, SUBSHELL.test(type) ? scope.copy() : scope, piped);
    if (type === "variable_assignment" && name) {
      const isAppended = node.source[name.end] === "+";
      scope.set(name.text, isAppended ? UNKNOWN : value ? expand(value, scope) : "");
    } else if (type === "for_statement" && name && body) {
      const words = children.filter(({ field }) => field === "value");
      for (const word of value ? words.flatMap((each) => expandToWords(each, scope)) : [UNKNOWN]) {
        scope.set(name.text, word);
        await this.visit(body, scope, piped);
      }
    }
  }

  private async each(
    nodes: readonly SyntaxNode[],
    scope: Scope,
    piped: Invocation[],
    redirectsOfLast: SyntaxNode[] = [],
  ): Promise<void> {
    for (const node of nodes)
      await this.visit(node, scope, piped, node === nodes.at(-1) ? redirectsOfLast : []);
  }

  private async command(
    own: readonly SyntaxNode[],
    scope: Scope,
    piped: Invocation[],
    outer: readonly SyntaxNode[],
  ): Promise<void> {
    // The rest of the line is put inside the here-document that it follows.
    const parts = [...own, ...outer].flatMap((part) =>
      part.type === "heredoc_redirect" ? part.children : [part],
    );
    const redirects = parts.filter(({ type }) => REDIRECT.test(type));
    const later = parts.filter(({ type, field }) => type === "pipeline" || field === "right");
    const inner = parts.flatMap((part) => (REDIRECT.test(part.type) ? part.children : [part]));
    const spelled = parts.flatMap((part) => {
      // So are the words after a redirection's own.
      if (REDIRECT.test(part.type)) return targetsOf(part).slice(1);
      return WORD.test(part.type) ? [part] : [];
    });
    const keyword = own[0]?.parent?.type === "declaration_command" ? own[0].parent.text.split(/\s/, 1) : [];
    const words = [...keyword, ...spelled.flatMap((word) => expandToWords(word, scope))];
    const streams = { ...streamsOf(redirects, scope), piped };
    streams.input ??= parts.find(({ type }) => type === "heredoc_body")?.text;
    // An assignment that only prefixes a program does not outlast it.
    const isPrefixed = keyword.length === 0 && own[0]?.type === "variable_assignment";
    streams.substituted = await this.reader.foundIn(() =>
      this.each(
        inner.filter((part) => !later.includes(part)),
        isPrefixed ? scope.copy() : scope,
        piped,
      ),
    );
    const assigned = keyword.length > 0 && own.some(({ type }) => type === "variable_assignment");
    const found = await this.reader.foundIn(() => this.call(assigned ? [] : words, scope, streams));
    for (const rest of later) await this.visit(rest, scope, rest.type === "pipeline" ? found : piped);
  }

  private async call(words: readonly string[], scope: Scope, streams: Streams): Promise<void> {
    const body = scope.functions.get(words[0] ?? "");
    if (!body || this.called.has(body)) return this.reader.run(words, scope, streams);
    const { args } = scope;
    this.called.add(body);
    scope.args = words.slice(1);
    const inner = await this.reader.foundIn(() => this.visit(body, scope, streams.piped));
    await this.reader.run([], scope, { ...streams, piped: inner });
    scope.args = args;
    this.called.delete(body);
  }
}

/** `a && b && c` is a list within a list, however long it is. */
function statementsOf(list: SyntaxNode): SyntaxNode[] {
  const reversed: SyntaxNode[] = [];
  let node: SyntaxNode | undefined = list;
  for (; node?.type === "list"; node = node.children[0]) reversed.push(...node.children.slice(1).reverse());
  return [...(node ? [node] : []), ...reversed.reverse()];
}

/** A script often does many things, and its arguments choose among them. */
function mayMatch(item: SyntaxNode, subject: SyntaxNode | undefined, scope: Scope): boolean {
  const values = scope.args && subject && [expand(subject, scope), ...scope.args];
  if (!values || values.some((value) => value.includes(UNKNOWN))) return true;
  return item.children
    .filter(({ field }) => field === "value")
    .map((pattern) => expand(pattern, scope))
    .some((pattern) => /[[?\0]/.test(pattern) || values.some((value) => wildcards(pattern)(value)));
}

function targetsOf({ children }: SyntaxNode): SyntaxNode[] {
  return children.filter(({ field }) => field !== "descriptor");
}

function streamsOf(redirects: readonly SyntaxNode[], scope: Scope): Streams {
  const streams = noStreams();
  for (const redirect of redirects) {
    const [word] = targetsOf(redirect);
    if (!word) continue;
    const target = expand(word, scope);
    const operator = redirect.source.slice(redirect.start, word.start).trim();
    if (operator.endsWith("<<<")) streams.input = target;
    else if (operator.endsWith("&") && /^(\d+|-)$/.test(target)) continue;
    else if (operator.includes(">")) streams.writes.push({ file: target, appends: operator.includes(">>") });
    else streams.reads.push(target);
  }
  return streams;
}
