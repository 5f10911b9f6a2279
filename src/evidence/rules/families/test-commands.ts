import { posix } from "node:path";
import { parserFor } from "../../../syntax/parser";
import type { ChangedFile, Side } from "../changed-file";
import { argumentsOf, unquoted } from "../code/nodes";
import { surplus } from "../collections";
import { type Hit, MOST_EXAMINED, remembered } from "../rule";
import { withoutComments } from "../syntax";

/** One command that runs tests. */
interface Run {
  line: number;
  runner: string;
  /** The files, folders and patterns that it is given. None means all the tests. */
  targets: string[];
  isFiltered: boolean;
}

const RUNNER =
  /\b(pytest|unittest|jest|vitest|mocha|ava|rspec|phpunit|bats|go test|cargo test|node --test|playwright test)\b/;
const TAKES_VALUE =
  /^(-[cCkmnoprW]|--(config|cov|cov-\w+|require|import|reporter|rootdir|junit-?xml|ignore|deselect|exclude|setup\w*|out\w*))$/;
/** What stands before the command in a Makefile, a workflow or the outline of a package.json. */
const PREFIX = /^(scripts > \S+: |(- )?(run|script|command): |commands ?= ?|RUN |[@+-]+ ?)/;

/** These pick some tests by name or by package. */
const SELECTS =
  /^(-k|-run|-t|-g|--grep|--test-(name|skip)-pattern|--testNamePattern|--package|--pattern)(=|$)/;

/** Each line that may run tests, with the file's own variables filled in. */
function commandsOn(file: ChangedFile, side: Side): { text: string; line: number }[] {
  if (file.language === "json")
    return file.outline[side]
      .find(/^scripts > .{1,2000}/, "text")
      .map(({ text, line }) => ({ text, line: line.number }))
      .filter(({ text }) => RUNNER.test(text));
  const source = withoutComments(file.text(side), file.language);
  const variables = new Map(
    [...source.matchAll(/^(\w{1,80}) *[:?]?= *"?([^"\n]{0,500})/gm)].map(([, name, value]) => [name, value]),
  );
  let line = 1;
  return source.split(/(?<!\\\r?)\n/).flatMap((written) => {
    const start = line;
    line += written.split("\n").length;
    // `$(PYTHON)` is a variable to make, and a command of its own to the shell.
    const text = written
      .trim()
      .slice(0, 2000)
      .replace(/\$[({]?(\w+)[)}]?/g, (_, name) => variables.get(name) ?? `$${name}`);
    return RUNNER.test(text) ? { text, line: start } : [];
  });
}

async function runsOf(commands: readonly { text: string; line: number }[]): Promise<Run[]> {
  const parse = await parserFor("bash");
  return commands.flatMap(({ text, line }) =>
    (parse(text.replace(PREFIX, ""))?.all(({ type }) => type === "command") ?? []).flatMap((command) => {
      const words = [command.child("name")?.text ?? "", ...argumentsOf(command).map(unquoted)];
      const runner = RUNNER.exec(words.join(" "))?.[0];
      if (!runner || words.includes("install")) return [];
      const given = words.slice(words.findIndex((word) => word.endsWith(runner.split(" ").at(-1) ?? "")) + 1);
      const targets = given.filter(
        (word, index) =>
          /^[^-$].*[/.]|^(\.|tests?|spec)$/.test(word) && !TAKES_VALUE.test(given[index - 1] ?? ""),
      );
      const isFiltered = given.some(
        (word) => SELECTS.test(word) || (word === "-p" && /^(unittest|cargo)/.test(runner)),
      );
      return { line, runner, targets: targets.map(folderOrFile), isFiltered };
    }),
  );
}

/** A pattern stands for the folder that it searches. */
function folderOrFile(target: string): string {
  return posix.normalize(target.replace(/(^|\/)([^/]*\*.*|\.\.\.)$/, "$1")).replace(/\/$/, "");
}

function covers(wide: string, narrow: string): boolean {
  return wide === "." || wide === narrow || narrow.startsWith(`${wide}/`) || narrow.startsWith(`${wide}::`);
}

/** `pytest tests/` becomes `pytest tests/a.py tests/b.py`, and no other command in its place runs the rest. */
export const narrowedCommands = remembered(async (file): Promise<Hit[]> => {
  const [old, now] = [commandsOn(file, "before"), commandsOn(file, "after")];
  if (surplus(old, now, ({ text }) => text).length === 0) return [];
  const [before, after] = [
    await runsOf(old.slice(0, MOST_EXAMINED)),
    await runsOf(now.slice(0, MOST_EXAMINED)),
  ];
  const targetsOf = (runs: readonly Run[], runner: string): string[] =>
    runs
      .filter((run) => run.runner === runner && !run.isFiltered)
      .flatMap(({ targets }) => (targets.length > 0 ? targets : "."));
  // A runner that is given nothing looks in the folder of tests anyway.
  const isAll = (target: string): boolean => /^(tests?|spec|src)$/.test(target);
  return after.flatMap(({ line, runner, targets, isFiltered }) => {
    const reached = targetsOf(after, runner);
    const isLost = (was: string): boolean =>
      !reached.some((target) => covers(target, was) || (was === "." && isAll(target))) &&
      (isFiltered || targets.some((target) => covers(was, target)));
    return targetsOf(before, runner).some(isLost)
      ? { line, message: "Runs only some of the tests that this command ran." }
      : [];
  });
});
