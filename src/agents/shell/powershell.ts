import { join } from "node:path/posix";
import type { SyntaxNode } from "../../syntax/node";
import { cmdletCalled } from "./cmdlets";
import { type Invocation, noStreams, UNKNOWN } from "./invocation";
import type { ScriptReader } from "./read-script";
import type { Scope } from "./scope";

/** Words that PowerShell passes on as they are, and that the grammar trips on: `--x=1`, `$HOME\a`, `@a/b`. */
const BARE_WORD =
  /(?<=[ \t,])(--(?![$(])|-\w[\w-]*[=./]|\$(\{[\w:]+\}|[\w:]+)[\\/]|@(?=[\w.-])|\w+@\{\w+\})[^\s;|&(){}"'`,<>#]*/g;
/** So does a list of paths without quotes. */
const LISTED_WORD = /(?<=[ \t])[a-z.~][\w.~*:\\/,-]*,/gi;
const VARIABLE = /`(.)|\$\{([\w:]+)\}|\$((?:\w+:)?\w+)|\$\(([^()]*)\)/gs;
const BUILT_IN = /^(home|pwd|env:.*)$/i;
const DELETES = /^\[(system\.)?io\.(directory|file)\]::delete\(/i;
const LIST = /^(array_literal_expression|array_expression|parenthesized_expression|sub_expression)$/;

/** The text that the grammar is given. It is as long as the script, from which the words are then taken. */
export function powershellForGrammar(script: string): string {
  const plain = (word: string): string => "x".repeat(word.length);
  return script.replace(BARE_WORD, plain).replace(LISTED_WORD, plain);
}

/** Tells a reader of every command in a PowerShell syntax tree. */
export class PowerShellWalker {
  constructor(
    private readonly reader: ScriptReader,
    private readonly script: string,
  ) {}

  visit(outer: SyntaxNode, scope: Scope, piped: Invocation[]): Promise<void> {
    return this.reader.deeper(async () => {
      const node = innermost(outer);
      const { type, children } = node;
      if (type === "command") return this.command(node, scope, piped);
      if (type === "pipeline_chain")
        return this.reader.pipeline(children, piped, (stage, fed) => this.stage(stage, scope, fed));
      const [first, second, body] = children;
      if (type === "foreach_statement" && first && second && body) {
        await this.visit(second, scope, []);
        for (const value of this.values(second, scope)) {
          scope.set(nameOf(this.textOf(first)), value);
          await this.visit(body, scope, piped);
        }
        return;
      }
      for (const child of children) await this.visit(child, scope, piped);
      const value = node.child("value");
      if (type === "assignment_expression" && first && value) {
        const [only = UNKNOWN, ...more] = second?.text === "=" ? this.values(value, scope) : [];
        scope.set(nameOf(this.textOf(first)), more.length === 0 ? only : UNKNOWN);
      } else if (type === "invokation_expression" && DELETES.test(node.text)) {
        const paths = node.all((part) => part.type === "argument_expression").slice(0, 1);
        const words = paths.flatMap((path) => this.values(path, scope));
        await this.reader.run(["rm", "-r", ...words], scope, noStreams());
      }
    });
  }

  /** A value at the start of a pipeline is printed. */
  private async stage(stage: SyntaxNode, scope: Scope, piped: Invocation[]): Promise<void> {
    await this.visit(stage, scope, piped);
    if (stage.type !== "command")
      await this.reader.run(["echo", ...this.values(stage, scope)], scope, noStreams());
  }

  private async command(node: SyntaxNode, scope: Scope, piped: Invocation[]): Promise<void> {
    const streams = { ...noStreams(), piped };
    streams.substituted = await this.reader.foundIn(async () => {
      for (const child of node.children) await this.visit(child, scope, piped);
    });
    for (const { type, children } of node.child("command_elements")?.children ?? []) {
      const target = type === "redirection" && children[1]?.children.at(-1);
      const [file] = target ? this.values(target, scope) : [];
      if (file) streams.writes.push({ file, appends: Boolean(children[0]?.text.includes(">>")) });
    }
    await this.reader.run(this.wordsOf(node, scope), scope, streams);
  }

  private wordsOf(command: SyntaxNode, scope: Scope): string[] {
    const name = command.child("command_name");
    if (!name) return [];
    const words = this.values(name, scope).map(cmdletCalled);
    let isJoined = false;
    for (const element of command.child("command_elements")?.children ?? []) {
      const isGap = element.type === "command_argument_sep" || element.type === "redirection";
      const [first, ...rest] = isGap ? [] : this.values(element, scope);
      if (first !== undefined) words.push((isJoined ? words.pop() : "") + first, ...rest);
      isJoined = !isGap;
    }
    return words;
  }

  /** The words that an expression makes, as far as that can be told. */
  private values(outer: SyntaxNode, scope: Scope): string[] {
    const node = innermost(outer);
    const { type, children } = node;
    const text = this.textOf(node);
    if (LIST.test(type)) return children.flatMap((child) => this.values(child, scope));
    if (type === "command") {
      const [name = "", ...args] = this.wordsOf(node, scope);
      const parts = args.filter((arg) => !arg.startsWith("-"));
      return [/^(join|resolve)-path$/i.test(name) ? join(...parts) : scope.outputOf(text)];
    }
    if (type === "verbatim_string_characters") return [text.slice(1, -1).replaceAll("''", "'")];
    if (type === "verbatim_here_string_characters") return [text.slice(2, -2).trim()];
    if (type === "expandable_here_string_literal") return [expand(text.slice(2, -2).trim(), scope)];
    if (type === "expandable_string_literal") return [expand(text.slice(1, -1).replaceAll('""', '"'), scope)];
    if (children.length > 0 && type !== "ERROR") return [UNKNOWN];
    const listed = text.split(",").filter(Boolean);
    return listed.map((word) => expand(word.replace(/^~(?=[\\/]|$)/, "$$HOME"), scope));
  }

  private textOf({ start, end }: SyntaxNode): string {
    return this.script.slice(start, end).trim();
  }
}

/** The grammar wraps each value in a node for every level of precedence. */
function innermost(node: SyntaxNode): SyntaxNode {
  const [only, second] = node.children;
  const isWrapper = only && !second && node.type !== "command" && only.text.trim() === node.text.trim();
  return isWrapper ? innermost(only) : node;
}

function nameOf(variable: string): string {
  const name = variable.replace(/^\$/, "");
  return BUILT_IN.test(name) ? name.replace(/^env:/i, "").toUpperCase() : name.toLowerCase();
}

function expand(text: string, scope: Scope): string {
  return text.replace(
    VARIABLE,
    (spelled, escaped?: string, braced?: string, name?: string, inner?: string) => {
      if (escaped !== undefined) return escaped === "n" ? "\n" : escaped;
      if (inner !== undefined)
        return /^\$[\w:]+$/.test(inner) ? scope.get(nameOf(inner)) : scope.outputOf(inner);
      if (/^\$null$/i.test(spelled)) return "/dev/null";
      return /^\$(true|false)$/i.test(spelled) ? spelled : scope.get(nameOf(braced ?? name ?? ""));
    },
  );
}
