import { join } from "node:path/posix";
import { type Invocation, operandsOf, pathOf, type Surroundings } from "./invocation";
import { textAt } from "./seen-files";

const FILES = new Map([
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile", ".justfile"]],
]);
const VARIABLE = /^(?:export )?([\w.-]+)[ \t]*[:?]*=[ \t]*(.*)/;
const RULE = /^@?([\w%$./-][^:#]*):(?!=)([^#]*)/;
const REFERENCE = /\$\$|\$[({]([\w.-]+)[)}]|\{\{ ?([\w-]+) ?\}\}/g;
const LONGEST_LINE = 10_000;

/** The lines that `make` or `just` would run for its targets and those that they depend on. */
export function recipesOf(invocation: Invocation, around: Surroundings): { text: string; cwd: string }[] {
  const { program, args } = invocation;
  const usual = FILES.get(program);
  if (!usual || args.some((arg) => /^(-n|--dry-run|-l|--list)$/.test(arg))) return [];
  const given = (option: string): string | undefined => args.find((_, at) => args[at - 1] === option);
  const cwd = pathOf(invocation, given("-C") ?? ".");
  const files = args.includes("-f")
    ? [pathOf({ cwd }, given("-f") ?? "")]
    : usual.map((name) => join(cwd, name));
  const { variables, rules } = readRules(files.map((file) => textAt(file, around)).find(Boolean) ?? "");

  const operands = operandsOf(args, /^-[Cf]$/);
  for (const [, name, value = ""] of operands.map((operand) => VARIABLE.exec(operand) ?? []))
    if (name) variables.set(name, value);
  const expand = (text: string, depth = 0): string =>
    text.slice(0, LONGEST_LINE).replace(REFERENCE, (_, ofMake?: string, ofJust?: string) => {
      const name = ofMake ?? ofJust;
      if (name === undefined) return "$";
      const value = depth < 2 ? variables.get(name) : undefined;
      return value === undefined ? `\${${name}}` : expand(value, depth + 1).slice(0, LONGEST_LINE / 10);
    });
  const named = operands.filter((operand) => !/=|^\d+$/.test(operand));
  const targets = new Set(
    named.length > 0 ? named : [...rules.keys()].filter((name) => !/^\.|%/.test(name)).slice(0, 1),
  );
  for (const target of targets) for (const needed of rules.get(target)?.needs ?? []) targets.add(needed);
  const lines = [...targets].flatMap((target) => rules.get(target)?.lines ?? []);
  return lines.map((line) => ({ text: expand(line).replace(/^[@+-]+/, ""), cwd }));
}

interface Rule {
  needs: string[];
  lines: string[];
}

function readRules(text: string): { variables: Map<string, string>; rules: Map<string, Rule> } {
  const variables = new Map([
    ["MAKE", "make"],
    ["RM", "rm -f"],
  ]);
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of text.replaceAll("\\\n", " ").split("\n")) {
    const [[, name, value = ""], [, targets, needs = ""]] = [
      VARIABLE.exec(line) ?? [],
      RULE.exec(line) ?? [],
    ];
    if (/^\s/.test(line)) for (const rule of current) rule.lines.push(line.trim());
    else if (name) variables.set(name, value.replace(/^"(.*)"$/, "$1"));
    else if (targets) {
      current = targets
        .trim()
        .split(/\s+/)
        .map((target) => {
          const rule = rules.get(target) ?? { needs: [], lines: [] };
          rules.set(target, rule);
          return rule;
        });
      for (const rule of current) rule.needs.push(...needs.trim().split(/\s+/));
    }
  }
  return { variables, rules };
}
