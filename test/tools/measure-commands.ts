// Counts the questions that real projects' own commands would draw. No command is run.
// npx tsx test/tools/measure-commands.ts [--count N] CHECKOUT...
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { parse as parseYaml } from "yaml";
import { classifyCommand } from "../../src/agents/shell/classify";
import { parserFor } from "../../src/syntax/parser";

const { values, positionals } = parseArgs({
  options: { count: { type: "string", default: "1000" } },
  allowPositionals: true,
});

type Command = { text: string; dialect: "bash" | "powershell"; root: string; folder: string };

/** A script's statements, as an agent would send them one at a time. */
async function statementsOf(script: string) {
  const tree = (await parserFor("bash"))(script.replace(/\$\{\{.*?\}\}/g, "$$CI_VALUE"));
  const isStatement = ({ type }) => /^(command|pipeline|list|redirected_statement)$/.test(type);
  return tree?.all((node) => isStatement(node) && !node.above(isStatement)).map(({ text }) => text) ?? [];
}

function stepsIn(value: unknown): { run: string; shell?: string }[] {
  if (typeof value !== "object" || value === null) return [];
  return typeof value.run === "string" ? [value] : Object.values(value).flatMap(stepsIn);
}

async function commandsIn(root: string, path: string): Promise<Command[]> {
  const read = () => readFileSync(join(root, path), "utf8");
  const placed = (texts: string[], folder = "", dialect = "bash") =>
    texts.map((text) => ({ text, dialect, root, folder }));
  if (basename(path) === "package.json")
    return placed(Object.values(JSON.parse(read()).scripts ?? {}), dirname(path));
  if (basename(path) === "Makefile") {
    const recipes =
      read()
        .replaceAll("\\\n", " ")
        .match(/(?<=^\t[@-]*)[^@#\s-].*/gm) ?? [];
    return placed(
      recipes.map((line) => line.replace(/\$\((\w+)\)/g, "$${$1}").replaceAll("$$", "$")),
      dirname(path),
    );
  }
  if (path.endsWith(".sh")) return placed(await statementsOf(read()));
  if (!/^\.(github|circleci)\/.*\.ya?ml$/.test(path)) return [];
  const steps = stepsIn(parseYaml(read())).map(async ({ run, shell = "" }) =>
    /pwsh|powershell/.test(shell) ? placed([run], "", "powershell") : placed(await statementsOf(run)),
  );
  return (await Promise.all(steps)).flat();
}

/** Each text once, in an order that is random and the same every time. */
async function shuffledCommandsOf(root: string) {
  const paths = execFileSync("git", ["-C", root, "ls-files", "-z"], { maxBuffer: Infinity })
    .toString()
    .split("\0");
  const found = await Promise.all(paths.map((path) => commandsIn(root, path).catch(() => [])));
  const byHash = new Map(
    found.flat().map((each) => [createHash("sha1").update(each.text).digest("hex"), each]),
  );
  return [...byHash.keys()].sort().map((hash) => byHash.get(hash));
}

async function main() {
  const projects = await Promise.all(positionals.map((folder) => shuffledCommandsOf(realpathSync(folder))));
  // The projects take turns, so that no large one decides the figure.
  const sample = projects
    .flatMap((commands) => commands.map((command, turn) => ({ command, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, Number(values.count));
  const stopped = { hooks: 0, "guarded run": 0 };
  for (const { text, dialect, root, folder } of sample.map(({ command }) => command)) {
    const places = {
      home: dirname(root),
      temp: "/tmp",
      stateFolder: "/state",
      installation: "/installation",
    };
    const around = { ...places, root, cwd: join(root, folder) };
    const shadow = { folder: root, of: root, isEnforced: true, holdsPushes: true };
    const objections = {
      hooks: await classifyCommand(text, dialect, around),
      "guarded run": await classifyCommand(text, dialect, { ...around, shadow }),
    };
    const stopping = Object.entries(objections).filter(
      ([, objection]) => objection && objection.level !== "doubt",
    );
    for (const [route] of stopping) stopped[route]++;
    const [[, first] = []] = stopping;
    if (first)
      console.log(
        `${basename(root)}: ${JSON.stringify(text.slice(0, 150))}\n    ${first.level}: ${first.what}`,
      );
  }
  console.log(`${sample.length} commands from ${projects.length} projects. Asked about or denied:`, stopped);
}

void main();
