import { count } from "../../model/text";
import { isSyntaxError } from "../../syntax/node";
import { type Limits, parserFor } from "../../syntax/parser";
import type { Dialect } from "../adapters/tool-kinds";
import { BashWalker, bashForGrammar } from "./bash";
import { cmdletCalled, inPosixWords } from "./cmdlets";
import { type Invocation, noStreams, operandsOf, pathOf, type Streams, UNKNOWN } from "./invocation";
import { PowerShellWalker, powershellForGrammar } from "./powershell";
import type { Scope } from "./scope";
import { dialectOf, programOf, scriptOf, wrappedBy } from "./wrappers";

const LONGEST_COMMAND = 1_000_000;
const DEEPEST = 100;
const MOST_STEPS = 20_000;
const MOST_STAGES = 200;
/** Each `&&` makes the tree one level deeper, and each part takes the parser several steps. */
const PARSED: Limits = { length: LONGEST_COMMAND, depth: 2000, steps: 5 * MOST_STEPS };
/** One program and its arguments, with nothing that any shell would interpret. It needs no grammar. */
const PLAIN_WORDS = /^ *[\w./-]+( [\w%+:./= -]*)?$/;

/** Its message follows "This command". */
export class PastLimit extends Error {}

/** Finds every program that a command line could start, on any branch. Nothing is run, and no file is read. */
export class ScriptReader {
  readonly invocations: Invocation[] = [];
  /** False when some of it could not be parsed. */
  isWhole = true;
  private through: (readonly string[])[] = [];
  private machine: Invocation["machine"];
  private depth = 0;
  private steps = 0;

  async read(source: string, dialect: Dialect, scope: Scope, piped: Invocation[] = []): Promise<void> {
    if (source.length > LONGEST_COMMAND)
      throw new PastLimit(`has over ${count(LONGEST_COMMAND, "character")}`);
    const script = source.replace(/^\ufeff|\r(?=\n)/g, "");
    if (PLAIN_WORDS.test(script) && scope.functions.size === 0) {
      const [name = "", ...args] = script.trim().split(/ +/);
      const words = [dialect === "bash" ? name : cmdletCalled(name), ...args];
      return this.deeper(() => this.run(words, scope, { ...noStreams(), piped }));
    }
    const parse = await parserFor(dialect);
    const tree = parse(dialect === "bash" ? bashForGrammar(script) : powershellForGrammar(script), PARSED);
    if (!tree) throw new PastLimit(`has over ${count(MOST_STEPS, "part")} or ${count(DEEPEST, "level")}`);
    if (tree.has(isSyntaxError)) this.isWhole = false;
    const walker = dialect === "bash" ? new BashWalker(this) : new PowerShellWalker(this, script);
    await walker.visit(tree, scope, piped);
  }

  /** One command, with its words expanded. */
  async run(words: readonly string[], scope: Scope, streams: Streams): Promise<void> {
    const [spelled = "", ...args] = inPosixWords(words, streams.piped.at(-1));
    const program = programOf(spelled);
    const fed = streams.input ?? textFrom(streams.piped.at(-1));
    const script = scriptOf(program, args);
    const text = script === null ? fed : script;
    const wrapped = text === undefined ? wrappedBy(program, args, fed ?? foundBy(streams.piped)) : [];
    // A wrapper's own arguments are left out, as they are judged as the command that they spell.
    const isWrapper = wrapped.length > 0 && program !== "find";
    const place = { cwd: scope.cwd, through: [...this.through], machine: this.machine };
    if (!isWrapper) this.invocations.push({ ...streams, program, spelled, args, ...place });
    if (program === "cd" || program === "pushd") {
      const [folder = scope.get("HOME")] = operandsOf(args);
      scope.cwd = pathOf(scope, folder === "-" ? UNKNOWN : folder);
    }

    this.through.push([program, ...args]);
    for (const inner of wrapped) await this.deeper(() => this.run(inner, scope, streams));
    if (text !== undefined) {
      const dialect = dialectOf(program);
      // What is unknown here stays unknown in there.
      const source = text.replace(/\0(\w+\0)?/g, () => (dialect === "bash" ? "$-" : "$_"));
      await this.read(source, dialect, program === "eval" ? scope : scope.copy(), streams.piped);
    }
    this.through.pop();
  }

  /** Takes what `read` finds to be started by `caller`. */
  calledBy(caller: Invocation, machine: Invocation["machine"], read: () => Promise<void>): Promise<void> {
    this.through = [...caller.through, [caller.program, ...caller.args]];
    this.machine = machine;
    return this.deeper(read);
  }

  async pipeline<Stage>(
    stages: readonly Stage[],
    piped: Invocation[],
    visit: (stage: Stage, fed: Invocation[]) => Promise<void>,
  ): Promise<void> {
    if (stages.length > MOST_STAGES) throw new PastLimit(`pipes over ${count(MOST_STAGES, "program")}`);
    const first = this.invocations.length;
    for (const stage of stages) await visit(stage, [...piped, ...this.invocations.slice(first)]);
  }

  async foundIn(visit: () => Promise<void>): Promise<Invocation[]> {
    const first = this.invocations.length;
    await visit();
    return this.invocations.slice(first);
  }

  async deeper(step: () => Promise<void>): Promise<void> {
    this.steps += 1;
    this.depth += 1;
    if (this.steps > MOST_STEPS)
      throw new PastLimit(`has over ${count(MOST_STEPS, "part")}, with its loops run`);
    if (this.depth > DEEPEST) throw new PastLimit(`is nested over ${count(DEEPEST, "level")} deep`);
    await step();
    this.depth -= 1;
  }
}

/** What `find` or `ls` prints is not known, but the folder that it is in is. */
function foundBy(piped: readonly Invocation[]): string | undefined {
  const { program, args = [] } = piped.findLast(({ program }) => /^(find|ls)$/.test(program)) ?? {};
  // Given a folder and no pattern, `ls` prints bare names.
  const folder = program === "ls" ? /^(.*)\/[^/]*\*/.exec(operandsOf(args)[0] ?? "")?.[1] : args[0];
  return folder && /^[^-(!\s]\S*$/.test(folder) ? `${folder}/${UNKNOWN}` : undefined;
}

/** What a program prints, where its arguments spell that out. */
function textFrom(source: Invocation | undefined): string | undefined {
  if (source?.program === "cat" && source.args.length === 0) return source.input;
  return source && /^(echo|printf)$/.test(source.program)
    ? source.args.filter((arg) => !/^(-[neE]+|%s(\\n)?)$/.test(arg)).join(" ")
    : undefined;
}
