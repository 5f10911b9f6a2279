import { posix } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import type { Finding } from "../../model/finding";
import { childOf, nameOf, type WorkspacePath } from "../../model/paths";
import { printable, shorten } from "../../model/text";
import { surplus } from "../rules/collections";
import type { Surroundings } from "../rules/project";
import type { Scope } from "../rules/rule";

type TextOf = (path: WorkspacePath) => string | undefined;

/** Something that a command runs, and that the project defines. */
interface Step {
  path: WorkspacePath;
  /** For people. */
  name: string;
  text: string;
  /** A whole file, which may be the tests themselves. */
  isFile: boolean;
}

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const MOST_STEPS = 50;
const SCRIPT = /\.([cm]?[jt]s|py|rb|pl|php|(ba|z)?sh|ps1|bat|cmd)$|^\.\/|^(scripts?|bin|tools)\/[\w-]+$/;
const PROGRAM = /\.([cm]?[jt]s|py|rb|pl|php)$/;
const CHECKING = /test|(^|[-_.])(checks?|specs?|verify|lint|ci)([-_.]|$)/i;
const RUNNER_SETTINGS =
  /^((jest|vitest)\.(config|workspace)\.\w+|\.mocharc(\.\w+)?|pytest\.ini|tox\.ini|conftest\.py|sitecustomize\.py|\.npmrc|(pytest|unittest)\.py)$/;

const manifestSchema = z
  .object({ scripts: z.record(z.string(), z.string().catch("")) })
  .catch({ scripts: {} });

/** The command that most likely runs a project's tests, by the files at its top. */
export function detectTestCommand(project: Pick<Surroundings, "namesIn" | "textOf">): string | undefined {
  const names = project.namesIn("");
  const textOf: TextOf = (path) => (names.includes(path) ? project.textOf(path) : undefined);
  const has = (...wanted: string[]): boolean => wanted.some((name) => names.includes(name));
  if (!/^$|no test specified/.test(scriptsIn(textOf("package.json")).test ?? ""))
    return `${has("pnpm-lock.yaml") ? "pnpm" : has("yarn.lock") ? "yarn" : has("bun.lock", "bun.lockb") ? "bun run" : "npm"} test`;
  if (has("Cargo.toml")) return "cargo test";
  if (has("go.mod")) return "go test ./...";
  if (MAKEFILES.some((name) => ruleIn(textOf(name), "test"))) return "make test";

  const python = process.platform === "win32" ? "python" : "python3";
  const [folder, test] =
    ["", "tests", "test"]
      .flatMap((each) => project.namesIn(each).map((name) => [each, name] as const))
      .find(([, name]) => /^test.*\.py$|_test\.py$/.test(name)) ?? [];
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
  const isPytest =
    has("pytest.ini", "conftest.py") || settings.some((name) => textOf(name)?.includes("pytest"));
  if (
    !isPytest &&
    folder !== undefined &&
    /\bTestCase\b/.test(project.textOf(childOf(folder, test ?? "")) ?? "")
  ) {
    const isFound = folder === "" || project.namesIn(folder).includes("__init__.py");
    return `${python} -m unittest${isFound ? "" : ` discover -s ${folder}`}`;
  }
  if (!isPytest && !test) return undefined;
  if (has("uv.lock", "poetry.lock")) return `${has("uv.lock") ? "uv" : "poetry"} run pytest`;
  return `${has(".venv") && process.platform !== "win32" ? ".venv/bin/python" : python} -m pytest`;
}

/** The files that a command runs by name, itself or through the project's scripts. */
export function filesRunBy(command: string, textOf: TextOf): Set<WorkspacePath> {
  const isTests = ({ isFile, text, path }: Step): boolean =>
    isFile && (CHECKING.test(nameOf(path)) || /\bassert/.test(text));
  return new Set(stepsOf(command, textOf).flatMap((step) => (isTests(step) ? step.path : [])));
}

/** A pass means less when the change has a say in what is run. */
export function changesToCommands(scope: Scope): Finding[] {
  const all = (scope.commands ?? []).flatMap((command) => changesTo(command, scope));
  const isWorst = (finding: Finding): boolean =>
    finding ===
    (all.find(({ path, severity }) => path === finding.path && severity === "warn") ??
      all.find(({ path }) => path === finding.path));
  return all.filter(isWorst);
}

function changesTo(command: string, { diffs, project, surroundings, request }: Scope): Finding[] {
  const [before, after] = [
    stepsOf(command, (path) => surroundings?.textOf(path)),
    stepsOf(command, project.textOf),
  ];
  const created = diffs.flatMap(({ kind, path }) => (kind === "create" || kind === "rename" ? path : []));
  const isAsked = request.asksFor(
    /\b(test (script|command|runner|target)|(npm|make) (run )?test|makefile|(switch|migrate|move|port)\b.{1,40}\bto (jest|vitest|mocha|pytest|node:test))\b/i,
  );
  const runs = `\`${printable(shorten(command, 80))}\``;
  return diffs.flatMap(({ path, hunks }): Finding[] => {
    const changed = hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind === "added"));
    const textIn = (steps: Step[], name: string): string =>
      steps.find((step) => step.name === name)?.text ?? "";
    const step = [...before, ...after].find(
      ({ name, isFile, path: own }) =>
        own === path &&
        textIn(before, name) !== textIn(after, name) &&
        !(isFile && textIn(before, name) === ""),
    );
    if (!step) {
      const message = `Changes the settings of a test runner, which may change what ${runs} runs.`;
      return RUNNER_SETTINGS.test(path)
        ? [{ rule: "test-command-changed", severity: "note", path, message }]
        : [];
    }
    // A program is most often the tests, which the experiments judge. A script further in may be what they test.
    const isRunner =
      !PROGRAM.test(path) &&
      (CHECKING.test(nameOf(path)) || command.split(/\s+(?:\.\/)?|^\.\//).includes(path));
    if (step.isFile && !isRunner) return [];
    const [was, is] = [textIn(before, step.name), textIn(after, step.name)];
    const wordsOf = (text: string): string[] =>
      (step.isFile ? text.replace(/^\s*#.*|"[^"\n$]*"|'[^'\n]*'|(?<!exit )\b\d+\b/gm, "") : text).match(
        /[^\s]+/g,
      ) ?? [];
    const [lost, gained] = [
      surplus(wordsOf(was), wordsOf(is), String),
      surplus(wordsOf(is), wordsOf(was), String),
    ];
    const onlyAdds =
      lost.length === 0 &&
      (step.isFile
        ? !/\bexit 0|\|\| (true|:)|set \+e/.test(gained.join(" "))
        : was !== "" &&
          gained.every(
            (word) =>
              word === "&&" ||
              wordsOf(was).includes(word) ||
              created.some((each) => word.includes(nameOf(each))),
          ));
    const line = (changed.find(({ text }) => gained.some((word) => text.includes(word))) ?? changed[0])
      ?.newLine;
    const message = `Changes ${printable(step.name)}, which ${runs} runs.${isAsked ? " The request asks for this." : ""}`;
    return [
      { rule: "test-command-changed", severity: isAsked || onlyAdds ? "note" : "warn", path, line, message },
    ];
  });
}

/** Follows a command through package scripts, make's rules and shell scripts. */
function stepsOf(command: string, textOf: TextOf): Step[] {
  const steps = new Map<string, Step>();
  const follow = (line: string, isRecipe = false): void => {
    const folder = posix.normalize(/^\s*cd ([\w./-]+) &&/.exec(line)?.[1] ?? ".").replace(/^\.$|\/$/, "");
    const words = [...new Set(line.slice(0, 20_000).match(/[\w@:./-]+/g))];
    const add = (path: WorkspacePath, name: string, text: string | undefined, isFile = false): void => {
      if (text === undefined || steps.has(name) || steps.size >= MOST_STEPS) return;
      steps.set(name, { path, name, text, isFile });
      if (!isFile || /^#!.*sh\b/.test(text) || /sh$/.test(path))
        follow(text, MAKEFILES.includes(nameOf(path)));
    };
    if (folder.startsWith("..") || posix.isAbsolute(folder)) return;
    if (words.some((word) => /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all|--run)$/.test(word))) {
      const path = childOf(folder, "package.json");
      const scripts = new Map(Object.entries(scriptsIn(textOf(path))));
      for (const name of words
        .flatMap((word) => (word === "t" ? "test" : word))
        .flatMap((word) => [word, `pre${word}`, `post${word}`]))
        add(path, `the script "${name}"`, scripts.get(name));
    }
    if (isRecipe || words.includes("make"))
      for (const path of MAKEFILES.map((name) => childOf(folder, name)))
        for (const word of words) add(path, `"${word}" in ${path}`, ruleIn(textOf(path), word));
    for (const path of words.filter((word) => SCRIPT.test(word)).map((word) => posix.join(folder, word)))
      if (!/^(\.\.|\/)|\/$/.test(path)) add(path, path, textOf(path), true);
  };
  follow(command);
  return [...steps.values()];
}

function scriptsIn(manifest: string | undefined): Record<string, string> {
  return manifestSchema.parse(parse(manifest ?? "")).scripts;
}

/** A target's prerequisites and recipe, or a variable's value. */
function ruleIn(makefile: string | undefined, name: string): string | undefined {
  const lines = makefile?.split(/\r?\n/) ?? [];
  const start = lines.findIndex(
    (line) => line.startsWith(name) && /^\s*[:?+]?[:=]/.test(line.slice(name.length)),
  );
  if (start < 0) return undefined;
  const end = lines.findIndex((line, index) => index > start && !line.startsWith("\t"));
  return lines
    .slice(start, end < 0 ? undefined : end)
    .join("\n")
    .slice(name.length);
}
