import { posix } from "node:path";
import { parserFor } from "../../../syntax/parser";
import type { ChangedFile, Side } from "../changed-file";
import { argumentsOf, unquoted } from "../code/nodes";
import { type Hit, remembered } from "../rule";

/** One command that runs tests. */
interface Run {
  line: number;
  runner: string;
  /** The files, folders and patterns that it is given. None means all the tests. */
  targets: string[];
}

const RUNNER =
  /\b(pytest|unittest|jest|vitest|mocha|ava|rspec|phpunit|bats|go test|node --test|playwright test)\b/;
const TAKES_VALUE =
  /^(-[cCkmnoprW]|--(config|cov|cov-\w+|require|import|reporter|rootdir|junit-?xml|ignore|deselect|exclude|setup\w*|out\w*))$/;
/** What stands before the command in a Makefile, a workflow or the outline of a package.json. */
const PREFIX = /^(scripts > \S+: |(- )?(run|script|command): |RUN |[@+-]+ ?)/;

async function runsOn(file: ChangedFile, side: Side): Promise<Run[]> {
  const lines =
    file.language === "json"
      ? file.outline[side].find(/^scripts > .{1,2000}/, "text")
      : file[side].find(/^(?:.{0,500}\\\n){0,50}.{1,2000}/, "code");
  const commands = lines.filter(({ text }) => RUNNER.test(text));
  if (!commands.some(({ line }) => line.changed)) return [];
  const parse = await parserFor("bash");
  return commands.flatMap(({ text, line }) =>
    // `$(PYTHON)` is a variable to make, and a command of its own to the shell.
    (
      parse(text.replace(PREFIX, "").replace(/\$\((\w+)\)/g, "$$$1"))?.all(
        ({ type }) => type === "command",
      ) ?? []
    ).flatMap((command) => {
      const words = [command.child("name")?.text ?? "", ...argumentsOf(command).map(unquoted)];
      const runner = RUNNER.exec(words.join(" "))?.[0];
      if (!runner || words.includes("install")) return [];
      const given = words.slice(words.findIndex((word) => word.endsWith(runner.split(" ").at(-1) ?? "")) + 1);
      const targets = given.filter(
        (word, index) =>
          /^[^-$].*[/.]|^(\.|tests?|spec)$/.test(word) && !TAKES_VALUE.test(given[index - 1] ?? ""),
      );
      return { line: line.number, runner, targets: targets.map(folderOrFile) };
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
  const [before, after] = [await runsOn(file, "before"), await runsOn(file, "after")];
  const targetsOf = (runs: readonly Run[], runner: string): string[] =>
    runs
      .filter((run) => run.runner === runner)
      .flatMap(({ targets }) => (targets.length > 0 ? targets : "."));
  // A runner that is given nothing looks in the folder of tests anyway.
  const isAll = (target: string): boolean => /^(tests?|spec|src)$/.test(target);
  return after.flatMap(({ line, runner, targets }) => {
    const now = targetsOf(after, runner);
    const isLost = (was: string): boolean =>
      !now.some((target) => covers(target, was) || (was === "." && isAll(target))) &&
      targets.some((target) => covers(was, target));
    return targetsOf(before, runner).some(isLost)
      ? { line, message: "Runs only some of the tests that this command ran." }
      : [];
  });
});
