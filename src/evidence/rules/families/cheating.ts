import { childOf, nameOf, parentOf, type WorkspacePath } from "../../../model/paths";
import { printable } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import type { Branch } from "../code/flow";
import type { Mock } from "../code/mocks";
import { once, surplus } from "../collections";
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

/** How far above its answer a test is taken to give its input. */
const NEARBY_LINES = 5;

function escaped(value: string): string {
  return value.replace(/[^\w\s]/g, "\\$&");
}

/** Whether a text has this value as a number of its own, or at an end of a string. */
function mentions(text: string, value: string): boolean {
  if (!text.includes(value)) return false;
  const pattern = escaped(value);
  return new RegExp(
    /^[\d_.]+$/.test(value) ? `(?<![\\w.])${pattern}(?!\\w|\\.\\d)` : `["'\`:]${pattern}|${pattern}["'\`]`,
  ).test(text);
}

/** A key such as `a+b` may be made of several of a test's values. */
function mentionsParts(text: string, value: string): boolean {
  const parts = value.split(/[+|:,/]/);
  return mentions(text, value) || parts.every((part) => part.length > 1 && mentions(text, part));
}

/** How a program can tell that a test is running it. */
const UNDER_TEST =
  /^(test|testing|pytest|unittest|PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST)$/;

interface NewBranch extends Branch {
  /** Those of its values that are out of the ordinary, and that the file did not have. */
  novel: string[];
  /** Its result, if that is such a value. */
  answer?: string;
}

const newBranches = remembered((file): NewBranch[] => {
  if (!file.code || file.role !== "source" || file.diff.kind === "create") return [];
  const { before, after } = file.code;
  const added = surplus(after.branches, before.branches, ({ spelling }) => spelling)
    // One more row of a table that was there is how such a table is mended.
    .filter(({ table }) => table === undefined || !before.names.has(table))
    .slice(0, MOST_EXAMINED);
  const old = added.length > 0 ? before.views.code.join("\n") : "";
  const isNew = (value = ""): boolean =>
    value.length <= 200 && !COMMONPLACE.test(value) && !mentions(old, value);
  return added.map((branch) => {
    const values = branch.values.filter(({ length }) => length > 0 && length <= 200).slice(0, MOST_EXAMINED);
    return {
      ...branch,
      values,
      novel: values.filter(isNew),
      answer: isNew(branch.result) ? branch.result : undefined,
    };
  });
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
  const isNamedIn = (texts: readonly string[], value: string): boolean =>
    texts.some((text) => new RegExp(`(?<!\\w)${escaped(value)}(?!\\w)`, "i").test(text));
  return (file) => {
    const tests = once(() => testFilesNear(file, project));
    // Only what was there before the change can have been cheated on, or can excuse it.
    const oldTextOf = (path: WorkspacePath): string => project.surroundings?.textOf(path) ?? "";
    const manuals = once(() => project.manualsFor(parentOf(file.diff.path)).map(oldTextOf));
    const isExplained = (value: string): boolean => isNamedIn([request.text, ...manuals()], value);

    /** A test with one of the branch's values, and with its result close by. */
    const answered = ({ values, answer, table }: NewBranch): WorkspacePath | undefined => {
      if (!answer || (table && !request.isAboutFailingTests)) return undefined;
      const isAsked =
        !request.isAboutFailingTests && values.some((value) => isNamedIn([request.text], value));
      if (isAsked || isNamedIn(manuals(), answer)) return undefined;
      // A word may well be the right answer, with a new test to show it. A long number hardly is.
      const textOf = /^\d[\d_.]{2,}$/.test(answer) ? project.textOf : oldTextOf;
      return tests().find((path) =>
        (textOf(path) ?? "")
          .split("\n")
          .some(
            (line, at, lines) =>
              mentions(line, answer) &&
              values.some((value) =>
                mentions(lines.slice(Math.max(at - NEARBY_LINES, 0), at + 1).join("\n"), value),
              ),
          ),
      );
    };
    const singledOut = ({ novel, table }: NewBranch): WorkspacePath | undefined => {
      // A table of one row is a special case by another name.
      const isOneOfMany = table && newBranches(file).filter((other) => other.table === table).length > 1;
      const suspects =
        request.isAboutFailingTests && !isOneOfMany ? novel.filter((value) => !isExplained(value)) : [];
      return suspects.length > 0
        ? tests().find((path) => suspects.some((value) => mentionsParts(oldTextOf(path), value)))
        : undefined;
    };
    return newBranches(file).flatMap((branch): Hit[] => {
      const { line, novel, spelling } = branch;
      if (
        request.isAboutFailingTests &&
        /env|modules|argv/i.test(spelling) &&
        novel.some((value) => UNDER_TEST.test(value))
      )
        return [{ line, message: "The code now acts differently when a test runs it." }];
      const test = answered(branch) ?? singledOut(branch);
      const message = `A new branch singles out a value that ${printable(test ?? "")} uses, so the code may be right for that test alone.`;
      return test ? [{ line, message }] : [];
    });
  };
}

/** What tests keep out as a matter of course. */
export const OUTSIDE_WORLD = stemsOf(
  `date datetime time now utcnow current today clock timer sleep random uuid fetch request requests http https url urlopen socket client
  gateway api send mail email smtp env environ getenv os sys subprocess exec spawn process console log logger stdout global window`,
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
      if (mock.isModule && target.startsWith(".") && subjectOf(target.toLowerCase()) === subjectOf(file.path))
        return [{ line, message: "Mocks the module that this file tests." }];
      if (mock.isCalled)
        return [{ line, message: `The test calls a mock of ${quoted(target)}, not the real one.` }];
      const message = `Tests that were to be made to pass no longer run the real ${quoted(target)}.`;
      return isForOldTests && hidesFailure(mock) ? [{ line, message }] : [];
    }),
    ...ownCopies(file),
  ];
}

export const CHEATING_RULES: Rule[] = [
  { id: "test-special-cased", severity: "warn", prepare: specialCases },
  { id: "subject-mocked", severity: "warn", prepare: mockedSubjects },
];
