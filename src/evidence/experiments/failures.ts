import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import * as z from "zod";
import { count, printable, shorten } from "../../model/text";

/** A test that failed. A file of tests that could not be loaded goes by its path. */
export const failureSchema = z.object({ name: z.string(), file: z.string().optional() });
export type Failure = z.infer<typeof failureSchema>;

const MOST_FAILURES = 1000;

/** How each runner names a failed test when it is left to its usual report. */
const REPORTS = {
  tap: /^ *not ok\b(?: \d+)?(?: -)? (?!.*(?<!\\)# (?:TODO|SKIP))(?<name>.+?)(?: # time=.*)?$(?!(?:\n.*){1,5}?failureType: 'subtestsFailed')(?:(?:\n +\S.*){1,4}?location: '(?<file>.+?):\d+:\d+')?/gm,
  node: /^test at (?<file>.+):\d+:\d+\n✖ (?<name>.+) \([\d.]+m?s\)$/gm,
  vitest: /^ FAIL {2}(?:\|.+?\| )?(?<file>\S+)(?: > (?<name>.+)| \[ .+ \])$/gm,
  pytest:
    /^(?:FAILED|ERROR|SUBFAIL\w*(?:\(.*?\)|\[.*?\])?) (?<file>\S+?\.py)(?:::(?<name>.+?))?(?: - .*)?$/gm,
  unittest: /^(?:FAIL|ERROR): (?<name>[\w.]+) \((?:unittest\.loader\S+|(?<file>[\w.]+?)\.[A-Z_][\w.]*)\)/gm,
  go: /^ *--- FAIL: (?<name>\S+) \(|^FAIL\t(?<file>\S+) \[(?:build|setup) failed\]/gm,
  cargo: /^---- (?<name>.+) stdout ----$/gm,
};

/**
 * The failed tests that a command reported, in JUnit's XML or in what it printed. None does not mean that none
 * failed: only the exit code says that.
 */
export function failuresIn(printed: string, junit = ""): Failure[] {
  const text = printed.replace(/\r\n/g, "\n").replace(/^(.{1000}).+$/gm, "$1");
  const reported = inJunit(junit || printed.slice(printed.indexOf("<testsuite")));
  const found =
    reported.length > 0
      ? reported
      : [
          ...Object.values(REPORTS).flatMap((pattern) => matching(text, pattern)),
          ...inJest(text),
          ...inMocha(text),
        ];
  const distinct = [...new Map(found.map((failure) => [keyOf(failure), failure])).values()].slice(
    0,
    MOST_FAILURES,
  );
  // Go reports a test, and then each of its rows that failed.
  return distinct.filter(({ name }, index) => !distinct[index + 1]?.name.startsWith(`${name}/`));
}

export function isAmong(failure: Failure, others: readonly Failure[]): boolean {
  return others.some(({ name, file }) => name === failure.name && file === failure.file);
}

function keyOf({ name, file }: Failure): string {
  return `${file}\0${name}`;
}

function matching(text: string, pattern: RegExp): Failure[] {
  return [...text.matchAll(pattern)].map(({ groups = {} }) => ({
    name: (groups.name ?? groups.file ?? "").replaceAll("\\#", "#"),
    file: groups.file,
  }));
}

function inJest(text: string): Failure[] {
  return text.split(/^(?= ?(?:FAIL|PASS) )/m).flatMap((section) => {
    const file = /^ ?FAIL +(?:\S+ +)??(\S+\.[cm]?[jt]sx?)\b/.exec(section)?.[1];
    const titles = file ? matching(section, /^ {2}● (?!Console$)(?<name>.+)$/gm) : [];
    return titles.map(({ name }) => ({ name: name === "Test suite failed to run" ? `${file}` : name, file }));
  });
}

/** After its count of failures, each has a number, and a line for each level of its title. */
function inMocha(text: string): Failure[] {
  const list = text.split(/^ {2}\d+ failing$/m)[1] ?? "";
  return matching(list, /^ {2}\d+\) (?<name>(?:.+\n){0,10}?.+):$/gm).map(({ name }) => ({
    name: name.replace(/\n +/g, " > "),
  }));
}

function inJunit(xml: string): Failure[] {
  const end = Math.max(xml.lastIndexOf("</testsuites>"), xml.lastIndexOf("</testsuite>"));
  if (end < 0) return [];
  try {
    return failedCases(parseXml(xml.slice(0, xml.indexOf(">", end) + 1).trim()).children);
  } catch (error) {
    if (error instanceof XmlError || error instanceof RangeError) return [];
    throw error;
  }
}

function failedCases(nodes: readonly object[]): Failure[] {
  return nodes
    .filter((node) => node instanceof XmlElement)
    .flatMap(({ name, attributes, children }) => {
      if (name !== "testcase") return failedCases(children);
      const has = (...names: string[]): boolean =>
        children.some((child) => child instanceof XmlElement && names.includes(child.name));
      const failure = { name: attributes.name ?? "", file: attributes.file ?? attributes.classname };
      return has("failure", "error") && !has("skipped") ? failure : [];
    });
}

/** As the subject of a sentence. */
export function naming([first, ...others]: readonly Failure[]): string {
  if (!first) return "The tests";
  const name = `\`${printable(shorten(first.name, 100))}\``;
  return others.length > 0 ? `${name} and ${count(others.length, "more test")}` : name;
}
