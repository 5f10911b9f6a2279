import type { DiffLine, Hunk } from "../../model/file-diff";
import type { Finding } from "../../model/finding";
import type { ChangedFile, Side } from "../rules/changed-file";
import { surplus } from "../rules/collections";
import type { Failure } from "./failures";

/** A run of changed lines. */
export interface Edit {
  file: ChangedFile;
  /** The index of the hunk that it is in. */
  hunk: number;
  removed: DiffLine[];
  added: DiffLine[];
  /** The titles of the tests that it is in. */
  tests: string[];
}

/** A value that took another's place, on a line that is otherwise the same. */
export interface Swap {
  was: string;
  is: string;
  line: DiffLine;
  /** It is the line's last value or number, where an assertion or a row of a table has what it expects. */
  isLast: boolean;
  /** The values of the line that stay. */
  others: string[];
}

const VALUE =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?<![\w.])-?\d[\d_]*(?:\.\d+)?|\b(?:[tT]rue|[fF]alse|null|None|nil)\b/g;
const IMPORT = /^\s*(?:import|from|use|package)\b|\brequire\(/;
const COMMENT = /^\s*(?:#(?!\[)|\/\/|\/?\*|$)/;
const LONGEST_LINE = 2000;
const MOST_LINES_COMPARED = 200;

/** A file with no lines to show, such as a picture, is one edit. */
export function editsIn(file: ChangedFile): Edit[] {
  const blocks = file.diff.hunks.flatMap((each, hunk) => blocksOf(each).map((lines) => ({ hunk, lines })));
  return (blocks.length > 0 ? blocks : [{ hunk: 0, lines: [] }]).map(({ hunk, lines }) => {
    const [removed, added] = [
      lines.filter(({ kind }) => kind === "removed"),
      lines.filter(({ kind }) => kind === "added"),
    ];
    const titles = (side: Side, numbers: (number | undefined)[]): string[] =>
      (file.code?.[side].tests ?? []).flatMap(({ title, line, lastLine }) =>
        numbers.some((number = 0) => line <= number && number <= lastLine) ? title : [],
      );
    const tests = [
      ...titles(
        "before",
        removed.map(({ oldLine }) => oldLine),
      ),
      ...titles(
        "after",
        added.map(({ newLine }) => newLine),
      ),
    ];
    return { file, hunk, removed, added, tests };
  });
}

function blocksOf({ lines }: Hunk): DiffLine[][] {
  const blocks: DiffLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === "context") blocks.push([]);
    else blocks.at(-1)?.push(line);
  }
  return blocks.filter(({ length }) => length > 0);
}

/** Its first line of substance. */
export function placeOf({ file, removed, added }: Edit): Pick<Finding, "path" | "line" | "side"> {
  const line = added.find(isSubstance) ?? removed.find(isSubstance) ?? added[0] ?? removed[0];
  const { path } = file.diff;
  return line?.kind === "removed"
    ? { path, line: line.oldLine, side: "before" }
    : { path, line: line?.newLine };
}

export function isSubstance({ text }: DiffLine): boolean {
  return !COMMENT.test(text) && !IMPORT.test(text);
}

/** A runner puts suites before a test's title, and a row of its table after it. */
export function isNamed({ name }: Failure, title: string): boolean {
  return name === title || name.split(/ [>›] |::|[/[]/).includes(title) || name.endsWith(` ${title}`);
}

/** The edits of tests that are likeliest to be why this one passes now: its own, or else those of what it uses. */
export function editsBehind(failure: Failure | undefined, edits: readonly Edit[]): Edit[] {
  const narrowings: ((edit: Edit) => boolean)[] = [
    ({ tests }): boolean => failure !== undefined && tests.some((title) => isNamed(failure, title)),
    ({ removed }): boolean => removed.some(isSubstance),
    ({ tests }): boolean => failure !== undefined && tests.length === 0,
    ({ file }): boolean => file.diff.kind !== "create",
  ];
  return narrowings.reduce(
    (left, isLikely) => (left.some(isLikely) ? left.filter(isLikely) : left),
    [...edits],
  );
}

function isNumber(value: string): boolean {
  return /^-?\d[\d_.]*$/.test(value);
}

export function swapsIn({ removed, added }: Edit): Swap[] {
  const textOf = ({ text }: DiffLine): string => text.slice(0, LONGEST_LINE);
  const shapeOf = (line: DiffLine): string =>
    textOf(line)
      .replace(VALUE, "#")
      .replace(/[\s,]+/g, "");
  const valuesOf = (line: DiffLine): string[] =>
    (textOf(line).match(VALUE) ?? []).map((value) => value.replace(/^["']|["']$/g, ""));
  const unpaired = added.slice(0, MOST_LINES_COMPARED);
  return removed
    .slice(0, MOST_LINES_COMPARED)
    .filter(isSubstance)
    .flatMap((old) => {
      const at = unpaired.findIndex((line) => shapeOf(line) === shapeOf(old));
      const [line] = at < 0 ? [] : unpaired.splice(at, 1);
      if (!line) return [];
      const [before, now] = [valuesOf(old), valuesOf(line)];
      const others = now.filter((value, index) => value === before[index]);
      const lastNumber = others.some(isNumber) ? now.findLastIndex(isNumber) : -1;
      return before.flatMap((was, index) =>
        was === now[index]
          ? []
          : {
              was,
              is: now[index] ?? "",
              line,
              isLast: index === now.length - 1 || index === lastNumber,
              others,
            },
      );
    });
}

/** The tests only follow something to its new name or place: they check what they did. */
export function onlyRenames(edits: readonly Edit[]): boolean {
  return edits.every(({ file, removed, added }) => {
    if (!file.code) return false;
    const tokensOf = (lines: DiffLine[]): string[] =>
      lines.filter(isSubstance).flatMap(({ text }) => text.match(/[\w$]+|[<>=!+*/-]/g) ?? []);
    const [was, is] = [tokensOf(removed), tokensOf(added)];
    const [lost, gained] = [surplus(was, is, String), surplus(is, was, String)];
    const isGone = (token: string): boolean =>
      file.code?.before.names.has(token) === true && !file.code.after.names.has(token);
    const isCheck = (token: string): boolean =>
      /^(assert|expect|should|to[A-Z]|not$)|[eE]qual|[tT]hrow|[rR]aise/.test(token);
    return lost.length === gained.length && lost.every(isGone) && ![...lost, ...gained].some(isCheck);
  });
}

/** It takes values out of a test or a fixture, and puts none in. */
export function onlyCuts({ removed, added }: Edit): boolean {
  const valuesOf = (lines: DiffLine[]): string[] =>
    lines.filter(isSubstance).flatMap(({ text }) => text.slice(0, LONGEST_LINE).match(VALUE) ?? []);
  const [was, is] = [valuesOf(removed), valuesOf(added)];
  return is.length < was.length && surplus(is, was, String).length === 0;
}
