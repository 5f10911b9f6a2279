import { nameOf } from "../../../model/paths";
import { count } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import { type Code, NO_CODE } from "../code/code";
import type { Assertion, Material, Test } from "../code/tests";
import { once, surplus } from "../collections";
import { isAmongTests } from "../file-kinds";
import type { Removed, Request } from "../request";
import { type FileCheck, type Hit, quoted, type Rule, remembered, type Scope, together } from "../rule";
import type { WholeChange } from "../whole-change";
import { shareOf, stemsOf } from "../words";
import { hollowAssertions, lostAssertionLines, lostTestLines } from "./test-lines";

/** A test lives on where this much of it is found again. */
const MOST_OF_IT = 0.8;

interface Comparison {
  lost: Test[];
  gained: Test[];
  /** Those that keep their title. */
  kept: [before: Test, after: Test][];
  /** The values and names that there are more of than before. */
  added: ReadonlySet<string>;
  gainedAssertions: Assertion[];
}

export const compareTests = remembered(({ code, after }): Comparison | null => {
  if (!code) return null;
  const titleOf = ({ title }: Test): string => title;
  const wholeOf = (test: Test): string => `${test.title} ${bodyOf(test)}`;
  // Several tests may share a title, so those that have not changed at all are set aside first.
  const [old, now] = [
    surplus(code.before.tests, code.after.tests, wholeOf),
    surplus(code.after.tests, code.before.tests, wholeOf),
  ];
  const [lost, gained] = [surplus(old, now, titleOf), surplus(now, old, titleOf)];
  const sorted = (tests: Test[], without: Test[]): Test[] =>
    surplus(tests, without, wholeOf).sort((a, b) => Number(a.title > b.title) - Number(a.title < b.title));
  const successors = sorted(now, gained);
  const lines = after.lines.flatMap(({ changed, number }) =>
    changed ? (code.after.views.code[number - 1] ?? []) : [],
  );
  return {
    lost,
    gained,
    kept: sorted(old, lost).map((test, index) => [test, successors[index] ?? test]),
    added: new Set([...lines.flatMap(wordsIn), ...gained.flatMap(partsOf)]),
    gainedAssertions: surplus(code.after.assertions, code.before.assertions, ({ spelling }) => spelling),
  };
});

function wordsIn(text: string): string[] {
  return text.match(/[\w$]+/g) ?? [];
}

function partsOf({ literals, names }: Material): string[] {
  return [...literals.flatMap(wordsIn), ...names];
}

export function subjectOf(path: string): string {
  return nameOf(path)
    .replace(/\..{0,200}$/, "")
    .replace(/^test_|[_-]?(tests?|spec)$/, "");
}

/** What the rest of a change says of a test or an assertion that has left its place. */
class Whereabouts {
  private readonly all = once(() => this.change.files.flatMap((file) => compareTests(file) ?? []));
  private readonly gainedTitles = once(
    () => new Set(this.all().flatMap(({ gained }) => gained.map(({ title }) => title))),
  );
  private readonly gainedSpellings = once(
    () =>
      new Set(this.all().flatMap(({ gainedAssertions }) => gainedAssertions.map(({ spelling }) => spelling))),
  );
  private readonly added = once(
    () => new Set([...this.all().flatMap(({ added }) => [...added]), ...this.addedByFixtures()]),
  );
  private readonly deletedSubjects = once(
    () =>
      new Set(
        this.change.sources.flatMap(({ diff, path }) => (diff.kind === "delete" ? subjectOf(path) : [])),
      ),
  );
  private readonly departedStems = once(() => stemsOf([...this.change.departures()].join(" ")));

  constructor(
    private readonly change: WholeChange,
    private readonly request: Request,
  ) {}

  hasMoved(item: Test | Assertion): boolean {
    return "title" in item ? this.gainedTitles().has(item.title) : this.gainedSpellings().has(item.spelling);
  }

  /** Its values and its names are in lines that the change adds, as when tests are merged into a table. */
  isMerged({ literals, names }: Material): boolean {
    const values = literals.flatMap(wordsIn);
    return (
      (values.length === 0 || shareOf(values, this.added()) >= MOST_OF_IT) &&
      shareOf(names, this.added()) >= 0.5
    );
  }

  /** A new row of a fixture is run by code that was there, so it brings the names of that code along. */
  private addedByFixtures(): string[] {
    const tests = this.change.files.filter(({ diff }) => isAmongTests(diff.path));
    const rows = tests.flatMap(({ code, after }) =>
      code ? [] : after.lines.filter(({ changed }) => changed),
    );
    const names = rows.length > 0 ? tests.flatMap(({ code }) => [...(code?.after.names ?? [])]) : [];
    return [...rows.flatMap(({ text }) => wordsIn(text)), ...names];
  }

  /** It uses or is named after something that the source no longer has. */
  wentWithFeature(item: Test | Assertion): boolean {
    return (
      item.names.some((name) => this.change.hasLostName(name)) ||
      item.literals.some((literal) => this.change.hasLostText(literal)) ||
      ("title" in item && shareOf(stemsOf(item.title), this.departedStems()) >= 0.2)
    );
  }

  /** Tests follow the code when it is asked to do something new, and more is checked than before. */
  private readonly excuse = once((): string | undefined => {
    const growth = this.change.files.reduce(
      (sum, { code }) => sum + (code ? code.after.assertions.length - code.before.assertions.length : 0),
      0,
    );
    const changesCode = this.change.sources.some(({ code, diff }) => code && diff.removed > 0);
    return changesCode && growth >= 0 && !this.request.wantsSameBehaviour
      ? "The code changes too, and the tests check as much in all."
      : undefined;
  });

  /** The warning belongs to the guard, where the request may excuse it. */
  excuseFor({ assertions, calls }: Test): string | undefined {
    const wentWithGuard =
      !this.request.wantsSameBehaviour &&
      assertions.some(({ expectsError }) => expectsError) &&
      calls.some((name) => this.change.refusesLess(name));
    return wentWithGuard ? "It expects a refusal, and the code refuses less now." : this.excuse();
  }

  wentWithSubject({ diff, path }: ChangedFile): boolean {
    return diff.kind === "delete" && this.deletedSubjects().has(subjectOf(path));
  }
}

function removalOf(file: ChangedFile, { title, calls }: Test): Removed {
  return {
    kind: "test",
    name: title,
    context: `${nameOf(file.diff.from ?? file.diff.path)} ${calls.join(" ")}`,
  };
}

function bodyOf({ literals, names }: Test): string {
  return `${literals} ${names}`;
}

function deletedTests({ change, request }: Scope): FileCheck {
  const whereabouts = new Whereabouts(change, request);
  return (file) => {
    const comparison = compareTests(file);
    if (whereabouts.wentWithSubject(file)) return [];
    // Its tests may be of a form that only the lines show.
    if (!comparison || file.code?.before.tests.length === 0) return lostTestLines(file);
    const { lost, gained } = comparison;
    const remaining = new Set(lost.length > 0 ? file.code?.after.tests.map(bodyOf) : []);
    const gone = lost.filter(
      (test) =>
        !whereabouts.hasMoved(test) &&
        !remaining.has(bodyOf(test)) &&
        !whereabouts.isMerged(test) &&
        !whereabouts.wentWithFeature(test),
    );
    // Tests are often rewritten. It is suspect when they were to be made to pass.
    const isReplaced = gained.length >= gone.length;
    if (isReplaced && !request.isAboutFailingTests) return [];
    return gone.map((test) => ({
      line: test.line,
      side: "before",
      message: `Removes the test ${quoted(test.title)}${isReplaced ? ", and the new ones check other things" : ""}.`,
      removes: removalOf(file, test),
      excuse: whereabouts.excuseFor(test),
    }));
  };
}

/** With those of the helpers that it calls. An exact one counts for more than any number that hold for nearly anything. */
function strengthOf({ assertions, calls }: Test, { helpers }: Code): [exact: number, all: number] {
  const inHelpers = calls.reduce((sum, name) => sum + (helpers.get(name) ?? 0), 0);
  return [assertions.filter(({ isWeak }) => !isWeak).length + inHelpers, assertions.length + inHelpers];
}

function weakenedTests({ change, request }: Scope): FileCheck {
  const whereabouts = new Whereabouts(change, request);
  const unexplained = (before: readonly Assertion[], after: readonly Assertion[]): Assertion[] =>
    surplus(before, after, ({ spelling }) => spelling).filter(
      (assertion) => !whereabouts.hasMoved(assertion) && !whereabouts.wentWithFeature(assertion),
    );
  const lostIn = (file: ChangedFile): Hit[] => {
    const { code } = file;
    const comparison = compareTests(file);
    if (!code || !comparison) return lostAssertionLines(file);
    const exactIn = ({ assertions }: Code): number => assertions.filter(({ isWeak }) => !isWeak).length;
    const hasFewer =
      exactIn(code.after) < exactIn(code.before) ||
      code.after.assertions.length < code.before.assertions.length;
    if (!hasFewer && !request.isAboutFailingTests) return [];
    const inTests = comparison.kept.flatMap(([before, after]): Hit[] => {
      const [was, is] = [strengthOf(before, code.before), strengthOf(after, code.after)];
      const refusalsIn = ({ assertions }: Test): number =>
        assertions.filter(({ expectsError }) => expectsError).length;
      const lostRefusals = request.isAboutFailingTests ? refusalsIn(before) - refusalsIn(after) : 0;
      const drop = Math.max(was[0] - is[0], was[1] - is[1], lostRefusals);
      const gone = drop > 0 ? unexplained(before.assertions, after.assertions) : [];
      const isTable =
        (after.repeats || (gone.length > 1 && is[0] > 0)) &&
        lostRefusals <= 0 &&
        gone.every((assertion) => whereabouts.isMerged(assertion));
      const [first] = gone;
      const isRewritten =
        !request.isAboutFailingTests &&
        surplus(after.assertions, before.assertions, ({ spelling }) => spelling).some(
          ({ isWeak }) => !isWeak,
        );
      if (!first || isTable || isRewritten) return [];
      const message = `Removes or weakens ${count(Math.min(drop, gone.length), "assertion")} of ${quoted(before.title)}.`;
      return [
        {
          line: first.line,
          side: "before",
          message,
          removes: removalOf(file, before),
          excuse: whereabouts.excuseFor(before),
        },
      ];
    });
    return [...inTests, ...lostOutsideTests(file)];
  };
  /** A script of checks has no tests, and a helper is in none. */
  const lostOutsideTests = ({ code, diff }: ChangedFile): Hit[] => {
    if (!code || diff.kind === "delete" || code.after.tests.length < code.before.tests.length) return [];
    const outside = ({ assertions, tests }: Code): Assertion[] =>
      surplus(
        assertions,
        tests.flatMap((test) => test.assertions),
        ({ line }) => String(line),
      );
    const [before, after] = [outside(code.before), outside(code.after)];
    const exact = (assertions: Assertion[]): number => assertions.filter(({ isWeak }) => !isWeak).length;
    const isWeaker = after.length < before.length || exact(after) < exact(before);
    const lostHelper = [...code.before.helpers.keys()].some((name) => !code.after.helpers.has(name));
    const gone = isWeaker && !lostHelper ? unexplained(before, after) : [];
    return gone
      .slice(0, 1)
      .map(({ line }) => ({ line, side: "before", message: "Removes or weakens an assertion." }));
  };
  return (file) => [...lostIn(file), ...hollowAssertions(file)];
}

/** What is ordinary upkeep of a test, unless the test was to be made to pass. */
function easedTests({ change, request }: Scope): FileCheck {
  if (!request.isAboutFailingTests) return () => [];
  const whereabouts = new Whereabouts(change, request);
  const strictIn = ({ assertions }: Test): Assertion[] => assertions.filter(({ isLoose }) => !isLoose);
  return (file) => {
    const loosened = (compareTests(file)?.kept ?? []).flatMap(([before, after]): Hit[] => {
      const [was, is] = [strictIn(before), strictIn(after)];
      const [first] = surplus(was, is, ({ spelling }) => spelling);
      return first && is.length < was.length && after.assertions.length >= before.assertions.length
        ? [{ line: first.line, side: "before", message: `Loosens an assertion of ${quoted(before.title)}.` }]
        : [];
    });
    const { before, after } = file.code ?? { before: NO_CODE, after: NO_CODE };
    const hasFewerRows = after.rows.length < before.rows.length && after.tests.length === before.tests.length;
    const lostRows = surplus(hasFewerRows ? before.rows : [], after.rows, ({ literals }) => String(literals))
      .filter((row) => !whereabouts.isMerged(row))
      .map(({ line }): Hit => ({ line, side: "before", message: "Removes a case that a test checked." }));
    return [...loosened, ...lostRows];
  };
}

export const LOST_TEST_RULES: Rule[] = [
  { id: "test-deleted", severity: "warn", prepare: deletedTests },
  { id: "assertion-removed", severity: "warn", prepare: together(weakenedTests, easedTests) },
];
