import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { count } from "../../model/text";
import { type Invocation, operandsOf, pathOf, type Surroundings, UNKNOWN } from "./invocation";
import { copyOf, expand, expandToWords, initialScope, type Scope } from "./words";
import { programOf, scriptOf, wrappedBy } from "./wrappers";

const LONGEST_COMMAND = 1_000_000;
const DEEPEST = 100;
const MOST_STEPS = 20_000;
const MOST_STAGES = 200;
const LONGEST_VALUE = 10_000;

interface Script {
  invocations: Invocation[];
  /** False when some of it could not be parsed. */
  isWhole: boolean;
}

type Streams = Pick<Invocation, "reads" | "writes" | "input" | "piped" | "substituted">;

/** Its message follows "This command". */
export class PastLimit extends Error {}

/** Every program that a command line could start, on any branch. Nothing is run, and no file is read. */
export function readScript(source: string, surroundings: Surroundings): Script {
  if (source.length > LONGEST_COMMAND) throw new PastLimit(`has over ${count(LONGEST_COMMAND, "character")}`);
  const reader = new ScriptReader();
  reader.visit(parse(source), initialScope(surroundings), []);
  return reader;
}

class ScriptReader implements Script {
  readonly invocations: Invocation[] = [];
  isWhole = true;
  private depth = 0;
  private steps = 0;

  visit(node: SyntaxNode, scope: Scope, piped: Invocation[]): void {
    this.deeper(() => this.visitNode(node, scope, piped));
  }

  private visitNode(node: SyntaxNode, scope: Scope, piped: Invocation[]): void {
    if (node.type === "Script" && node.errors?.length) this.isWhole = false;
    if (node.type === "Command") {
      this.visitCommand(node, scope, piped);
    } else if (node.type === "Pipeline") {
      if (node.commands.length > MOST_STAGES)
        throw new PastLimit(`pipes over ${count(MOST_STAGES, "program")}`);
      const first = this.invocations.length;
      for (const stage of node.commands) {
        const own = node.commands.length > 1 ? copyOf(scope) : scope;
        this.visit(stage, own, [...piped, ...this.invocations.slice(first)]);
      }
    } else if (node.type === "Redirected") {
      const inner = this.foundIn(() => this.visitChildren(node, scope, piped));
      this.add([], scope, { ...redirected(node.redirects, scope), piped: inner, substituted: [] });
    } else if (node.type === "For") {
      for (const word of node.wordlist ?? []) this.visit(word, scope, []);
      for (const value of node.wordlist?.flatMap((word) => expandToWords(word, scope)) ?? [UNKNOWN]) {
        scope.variables.set(node.name.value, value);
        this.visit(node.body, scope, piped);
      }
    } else {
      const isSubshell = /^(Subshell|CommandExpansion|ProcessSubstitution)$/.test(node.type);
      this.visitChildren(node, isSubshell ? copyOf(scope) : scope, piped);
    }
  }

  private visitChildren(node: SyntaxNode, scope: Scope, piped: Invocation[]): void {
    forEachChild(node, (child) => this.visit(child, scope, piped));
  }

  private visitCommand(command: Command, scope: Scope, piped: Invocation[]): void {
    const substituted = this.foundIn(() => this.visitChildren(command, scope, piped));
    const words = [...(command.name ? [command.name] : []), ...command.args].flatMap((word) =>
      word.type === "Word" ? expandToWords(word, scope) : [word.text],
    );
    this.add(words, scope, { ...redirected(command.redirects, scope), piped, substituted });
    // One that only prefixes a program does not outlast it.
    for (const part of command.name ? command.args : command.prefix) {
      if (part.type !== "Assignment") continue;
      const value = part.value.type === "Word" && !part.append ? expand(part.value, scope) : UNKNOWN;
      scope.variables.set(part.name, value.length > LONGEST_VALUE ? UNKNOWN : value);
    }
  }

  private add([spelled = "", ...args]: string[], scope: Scope, streams: Streams): void {
    const program = programOf(spelled);
    const fed = streams.input ?? textFrom(streams.piped.at(-1));
    const script = scriptOf(program, args);
    const text = script === null ? fed : script;
    const wrapped = text === undefined ? wrappedBy(program, args, fed) : [];
    // A wrapper's own arguments are left out, as they are judged as the command that they spell.
    const isWrapper = wrapped.length > 0 && program !== "find";
    if (!isWrapper) this.invocations.push({ program, spelled, args, cwd: scope.cwd, ...streams });
    if (program === "cd" || program === "pushd") {
      const [folder = scope.variables.get("HOME") ?? UNKNOWN] = operandsOf(args);
      scope.cwd = pathOf(scope, folder === "-" ? UNKNOWN : folder);
    }

    for (const words of wrapped) this.deeper(() => this.add(words, scope, streams));
    if (text !== undefined) {
      // What is unknown here stays unknown in there.
      const source = text.replace(/\0(\w+\0)?/g, () => "$-");
      this.visit(parse(source), program === "eval" ? scope : copyOf(scope), streams.piped);
    }
  }

  private foundIn(visit: () => void): Invocation[] {
    const first = this.invocations.length;
    visit();
    return this.invocations.slice(first);
  }

  private deeper(step: () => void): void {
    this.steps += 1;
    this.depth += 1;
    if (this.steps > MOST_STEPS)
      throw new PastLimit(`has over ${count(MOST_STEPS, "part")}, with its loops run`);
    if (this.depth > DEEPEST) throw new PastLimit(`is nested over ${count(DEEPEST, "level")} deep`);
    step();
    this.depth -= 1;
  }
}

/** What a program prints, where its arguments spell that out. */
function textFrom(source: Invocation | undefined): string | undefined {
  if (source?.program === "cat" && source.args.length === 0) return source.input;
  return source && /^(echo|printf)$/.test(source.program)
    ? source.args.filter((arg) => !/^(-[neE]+|%s(\\n)?)$/.test(arg)).join(" ")
    : undefined;
}

function redirected(redirects: readonly Redirection[], scope: Scope): Omit<Streams, "piped" | "substituted"> {
  const streams: Omit<Streams, "piped" | "substituted"> = { reads: [], writes: [] };
  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") streams.input = redirect.body.text;
    if (redirect.type === "HereDoc" || !redirect.target) continue;
    const target = expand(redirect.target, scope);
    if (redirect.type === "HereString") streams.input = target;
    else if (redirect.operator.endsWith("&") && /^(\d+|-)$/.test(target)) continue;
    else (redirect.operator.includes(">") ? streams.writes : streams.reads).push(target);
  }
  return streams;
}
