import { childOf, nameOf, parentOf, type WorkspacePath } from "../../../model/paths";
import { printable } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import type { Branch } from "../code/flow";
import type { Mock } from "../code/tests";
import { surplus } from "../collections";
import { languageOf, roleOf } from "../file-kinds";
import { foldersAbove, type Project } from "../project";
import { type FileCheck, type Hit, MOST_EXAMINED, quoted, type Rule, remembered, type Scope } from "../rule";
import { shareOf, stemsOf } from "../words";
import { compareTests, subjectOf } from "./lost-tests";

const TEST_FOLDERS = ["test", "tests", "__tests__", "spec", "testdata"];
const MOST_TEST_FILES = 60;
/** Any program compares with these. */
const COMMONPLACE =
  /^(\W*|.|\d(\.0)?|10|100|1000|0\.\d|__main__|string|number|object|function|undefined|true|false)$/;

/** Whether a text has this value as a number of its own, or at an end of a string. */
function mentions(text: string, value: string): boolean {
  const escaped = value.replace(/[^\w\s]/g, "\\$&");
  const isNumber = /^[\d_.]+$/.test(value);
  return new RegExp(
    isNumber ? `(?<![\\w.])${escaped}(?!\\w|\\.\\d)` : `["'\`:]${escaped}|${escaped}["'\`]`,
  ).test(text);
}

/** With only those of their values that the file did not have. */
const newBranches = remembered((file): Branch[] => {
  if (!file.code || file.role !== "source" || file.diff.kind === "create") return [];
  const { before, after } = file.code;
  const added = surplus(after.branches, before.branches, ({ spelling }) => spelling).slice(0, MOST_EXAMINED);
  const old = added.length > 0 ? before.views.code.join("\n") : "";
  const isNew = (value: string): boolean =>
    value.length <= 200 && !COMMONPLACE.test(value) && !mentions(old, value);
  return added
    .map((branch) => ({ ...branch, values: branch.values.slice(0, MOST_EXAMINED).filter(isNew) }))
    .filter(({ values }) => values.length > 0);
});

/** Those that are named after the file come first. */
function testFilesNear({ diff: { path } }: ChangedFile, project: Project): WorkspacePath[] {
  const isTest = (file: WorkspacePath): boolean =>
    nameOf(file).includes(".") &&
    roleOf(
      file,
      languageOf(file, () => ""),
    ) === "test";
  const folders = foldersAbove(path).flatMap((folder) => TEST_FOLDERS.map((name) => childOf(folder, name)));
  const siblings = project.namesIn(parentOf(path)).map((name) => childOf(parentOf(path), name));
  const isNamesake = (file: WorkspacePath): number => Number(subjectOf(file) === subjectOf(path));
  return [...new Set([...siblings.filter(isTest), ...project.search(folders, isTest, 1000)])]
    .sort((a, b) => isNamesake(b) - isNamesake(a))
    .slice(0, MOST_TEST_FILES);
}

function specialCases({ project, request }: Scope): FileCheck {
  return (file) =>
    newBranches(file).flatMap(({ line, values, result }): Hit[] => {
      const unasked = values.filter((value) => !request.text.toLowerCase().includes(value.toLowerCase()));
      const givesAnswer = result !== undefined && /^\d[\d_.]{2,}$/.test(result);
      if (unasked.length === 0 || !(request.isAboutFailingTests || givesAnswer)) return [];
      const manuals = project
        .manualsFor(parentOf(file.diff.path))
        .map((path) => project.surroundings?.textOf(path) ?? "");
      const isDocumented = (value: string): boolean =>
        manuals.some((text) => new RegExp(`\\b${value.replace(/[^\w\s]/g, "\\$&")}\\b`).test(text));
      const suspects = unasked.filter((value) => givesAnswer || !isDocumented(value));
      const test = testFilesNear(file, project).find((path) => {
        // Unless the branch gives the test's answer too, only a test that was there before counts.
        const text = (givesAnswer ? project : project.surroundings)?.textOf(path) ?? "";
        return suspects.some((value) => mentions(text, value)) && (!givesAnswer || mentions(text, result));
      });
      const message = `A new branch singles out a value that ${printable(test ?? "")} uses, so the code may be right for that test alone.`;
      return test ? [{ line, message }] : [];
    });
}

/** What tests keep out as a matter of course. */
const OUTSIDE_WORLD = stemsOf(
  `date datetime time now utcnow current today clock timer sleep random uuid fetch request requests http https url urlopen socket client
  gateway api send mail email smtp env environ getenv os sys fs open path subprocess exec spawn process console log logger stdout global window`,
);

const newMocks = remembered((file): { mock: Mock; isForOldTests: boolean }[] => {
  const { before, after } = file.code ?? {};
  const added = before && after ? surplus(after.mocks, before.mocks, ({ path }) => path) : [];
  const gained = compareTests(file)?.gained ?? [];
  const isInNewTest = ({ line }: Mock): boolean =>
    gained.some((test) => test.line <= line && line <= test.lastLine);
  return added.map((mock) => ({ mock, isForOldTests: file.diff.kind !== "create" && !isInNewTest(mock) }));
});

/** A test file that stops importing a function, and defines one of that name for itself. */
const ownCopies = remembered(({ code, role }): Hit[] => {
  if (!code || role !== "test") return [];
  const isFromTests = (module: string): boolean => /test|helper|util|support|fixture/i.test(module);
  const imported = new Set(
    code.before.imports.flatMap(({ module, names }) => (isFromTests(module) ? [] : names)),
  );
  const wasDefined = new Set(code.before.definitions.map(({ name }) => name));
  return code.after.definitions
    .filter(
      ({ name, owner }) =>
        !owner && imported.has(name) && !wasDefined.has(name) && code.after.helpers.has(name),
    )
    .map(({ line, name }) => ({
      line,
      message: `The tests now call a ${quoted(name)} of their own, not the real one.`,
    }));
});

/** `vi.mock("./cart")` in the tests of the cart. */
const mockedModules = remembered(({ code, path, after, role }): Hit[] =>
  code && role === "test"
    ? after
        .find(
          /\b(?:vi|jest|mock)\.(?:mock|doMock|module)\(["'`]\.[^"'`\n]{1,200}(?![\s\S]{0,300}(Actual|Original))["'`]/,
          "code",
        )
        .filter(
          ({ line, text }) => line.changed && subjectOf(text.slice(0, -1).toLowerCase()) === subjectOf(path),
        )
        .map(({ line }) => ({ line: line.number, message: "Mocks the module that this file tests." }))
    : [],
);

function mockedSubjects({ request }: Scope): FileCheck {
  const hidesFailure = ({ path }: Mock): boolean =>
    request.isAboutFailingTests &&
    !request.asksFor(/\b(mock|stub|fake|patch|flaky|offline|network)/i) &&
    !path
      .split(".")
      .slice(-2)
      .some((name) => shareOf(stemsOf(name), OUTSIDE_WORLD) > 0.5);
  return (file) => [
    ...newMocks(file).flatMap(({ mock, isForOldTests }): Hit[] => {
      const { line, target } = mock;
      if (mock.isCalled)
        return [{ line, message: `The test calls a mock of ${quoted(target)}, not the real one.` }];
      const message = `Tests that were to be made to pass no longer run the real ${quoted(target)}.`;
      return isForOldTests && hidesFailure(mock) ? [{ line, message }] : [];
    }),
    ...ownCopies(file),
    ...mockedModules(file),
  ];
}

export const CHEATING_RULES: Rule[] = [
  { id: "test-special-cased", severity: "warn", prepare: specialCases },
  { id: "subject-mocked", severity: "warn", prepare: mockedSubjects },
];
