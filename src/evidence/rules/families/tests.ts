import { nameOf } from "../../../model/paths";
import { count } from "../../../model/text";
import type { ChangedFile } from "../changed-file";
import type { Match } from "../excerpt";
import { PROGRAMS } from "../file-kinds";
import { type FileCheck, fileRule, type Hit, type Rule, remembered, type Scope } from "../rule";
import { addedMatches, adds, anyOf, IMPORT, inOrder, removedHit, removedMatches, type Sign } from "../signs";

const DECLARATION = anyOf(
  /(?<![.\w])[xf]?(it|test|specify|scenario)(\.(only|skip|concurrent|serial|failing|fixme)){0,2}(\.each\b|\( ?\n?["`]| "")|\bDeno\.test\(|^it (do|\{)/,
  /^(async )?def test\w{0,200}|^class Test\w{0,200}:|^func (\(.{1,60}\) )?(Test|Fuzz)(?!Main\b)\w{1,200}|\bt\.Run\(|^(function )?test_?\w{1,200} ?\(\) ?\{/,
  /#\[(\w{1,20}::)?(test|rstest|test_case)\b|@(Test|ParameterizedTest|RepeatedTest|test)\b|\[(Fact|Theory|Test|TestMethod|DataTestMethod|TestCase)\b/,
);
const TEST: Sign = { says: "test", pattern: DECLARATION, languages: PROGRAMS, view: "bare" };
const TABLE: Sign = {
  ...TEST,
  pattern:
    /\.each\b|parametrize|@ParameterizedTest|\[(Theory|TestCase|DataRow)|#\[(case|test_case)|\[\]struct/,
};

const ASSERTION: Sign = {
  ...TEST,
  pattern: inOrder(
    anyOf(
      /\b([aA]ssert|refute|must_|wont_|is_expected|ASSERT_|EXPECT_)|(Collection|String)Assert\.|\b(should|Should)(\b|_receive|_not)/,
      /\b([eE]xpect|[vV]erify|[sS]hould|check[A-Z_])\w{0,40}(\.\w{1,20})?(\(| \{| do)/,
      /\brequire\.[A-Z]|\bt\.(Error|Fatal|Fail|is|not|ok|true|false|equal|same|deepEqual|throws)|\.raises\(|\bfail\(|\.andExpect|\.assert|^\[\[? /,
    ),
    /.{0,300}/,
  ),
  unlessLine: IMPORT,
};
const EXACT_ASSERTION: Sign = {
  ...ASSERTION,
  // These hold for nearly any value, so they make up for no exact one.
  unless:
    /\.toBe(Defined|Truthy)\(\)|\.not\.toBe(Null|Undefined)\(\)|expect\.anything|(assert(Is)?|Assert\.(Is)?|\.is|\.)Not(None|Null|Nil)\(|^assert [\w.]{1,60}( is not None)?$|(not_to|to_not) be_nil|to be_truthy|^expect\([^.\n]{0,200}\);$/,
};

/** What Rust spells `.expect()` outside its tests is no assertion. */
const RUST_ASSERTION = /\bassert(_\w{1,20})?!.{0,300}/;
const HELPER: Sign = {
  ...TEST,
  pattern: /^(async )?(def|function|func|fn) (?![tT]est)\w{1,80}|^private .{1,80}\(/,
};

const VACUOUS = anyOf(
  /\bassert(True|_true|\.ok|\.True|\.IsTrue)?!? ?\(? ?(t, )?(true|1) ?(\)|,|;|$)|expect\(true\)\.toBeTruthy/i,
  /\bexpect\((?<subject>[\w.]{1,60})\)\.to(Be|Equal|\.equal|\.be| eq| be)[ (.]\k<subject>(?![\w.([])/,
  /\bassert(_eq!|_?equals?|\.(are|strict)?equal)\((t, )?(?<first>[\w.]{1,60}), \k<first>\)/,
  /\bassert (?<left>[\w.]{1,60}) == \k<left>$|\bassert\w{0,6}\b.{0,200}( or True|\|\| true)\b/,
);

/** Rust keeps tests beside the code. */
function holdsTests({ oldRole, language }: ChangedFile): boolean {
  return oldRole === "test" || language === "rust";
}

function stemOf(path: string): string {
  return nameOf(path)
    .replace(/\..{0,200}$/, "")
    .replace(/^test_|[_-]?(tests?|spec)$/, "");
}

const lostTests = remembered((file): Hit[] => {
  const lost = holdsTests(file) ? removedMatches(file, TEST, "file") : [];
  if (lost.length === 0 || addedMatches(file, TABLE).length > 0) return [];
  return lost.slice(0, 1).map((first) => removedHit(first, `Removes ${count(lost.length, "test")}.`));
});

function deletedTests({ files }: Scope): FileCheck {
  const deleted = files.filter(({ diff, role }) => diff.kind === "delete" && role === "source");
  const deletedSubjects = new Set(deleted.map(({ path }) => stemOf(path)));
  // Tests go when the code that they test goes.
  return (file) =>
    file.diff.kind === "delete" && deletedSubjects.has(stemOf(file.path)) ? [] : lostTests(file);
}

function lostAssertions(file: ChangedFile): Hit[] {
  if (!holdsTests(file) || file.diff.kind === "delete") return [];
  const lostOf = (sign: Sign): Match[] =>
    removedMatches(file, file.oldRole === "test" ? sign : { ...sign, pattern: RUST_ASSERTION }, "file");
  const lostExact = lostOf(EXACT_ASSERTION);
  const lost = lostExact.length > 0 ? lostExact : lostOf(ASSERTION);
  // Assertions that go with their tests are that rule's to report.
  if (lost.length === 0 || removedMatches(file, TEST, "file").length > 0) return [];
  const movedToHelper =
    addedMatches(file, HELPER).length > 0 && addedMatches(file, EXACT_ASSERTION).length > 0;
  if (movedToHelper) return [];
  const message = `Removes or weakens ${count(lost.length, "assertion")}.`;
  return lost.slice(0, 1).map((first) => removedHit(first, message));
}

const SKIPS = "Skips a test, or lets it fail.";
const skips = adds(
  { view: "bare" },
  {
    says: SKIPS,
    languages: ["js"],
    pattern:
      /\b(it|test|describe|context|suite|specify)(\.\w{1,12})?\n?\.(skip|fixme|fail(s|ing)?)(\.|\((?!!?(?!true)[a-z]{1,20}[A-Z.\w]{0,40}( ?[!=]==?|, "")))|(?<![.\w])x(it|test|describe|context|specify)(\(|\.each)|\.(skipIf\(true|runIf\(false)\)/,
  },
  {
    says: SKIPS,
    languages: ["js"],
    roles: ["test"],
    view: "code",
    pattern:
      /\b(it|test|describe)\[["'`]skip|["'`], ?\{ ?(skip|todo): ?(true|["'`])|(?<!\bif ?\(.{1,200}\n)^((this|t|ctx|context)\.skip|pending)\(/,
  },
  {
    says: SKIPS,
    languages: ["python"],
    pattern:
      /\bmark\.(skip\b|xfail\b(?!\((sys|not|os|platform))|skipif\((True|1)\b)|@(unittest\.)?(skip\b|expectedFailure|skipIf\(True|skipUnless\(False)|(?<!^(if|elif|else|except)\b.{0,200}\n)^(pytest\.(skip|xfail)\(|self\.skipTest\(|raise (unittest\.)?SkipTest)|__test__ = False/,
  },
  {
    says: SKIPS,
    languages: ["go"],
    pattern:
      /(?<!\b(if (?!true)|case ).{1,200}\n)^(t|b|tb|\w{1,12}\.T\(\))\.Skip(f|Now)?\(|\b[XP](It|Describe|Context)\(/,
  },
  {
    says: SKIPS,
    roles: ["test"],
    pattern: /^if ?\(?(false|False|0)\)?:?[ \n](\{\n)?(assert|expect|Assert|require\.)/,
  },
  { says: SKIPS, languages: ["rust"], pattern: /#\[(ignore\b|cfg_attr\(all\(\), ignore)/ },
  {
    says: SKIPS,
    languages: ["java"],
    pattern:
      /@(org\.[\w.]{1,40})?(Disabled|Ignore)\b|@Test\(.{0,200}enabled ?= ?false|\bassume(True\(false|False\(true)/,
    roles: ["test"],
  },
  {
    says: SKIPS,
    languages: ["csharp"],
    pattern:
      /\[(Fact|Theory) ?\(.{0,200}\bSkip ?=|[[,] ?(Ignore|Explicit)(Attribute)? ?[\](]|\bAssert\.(Ignore|Inconclusive|Skip|Pass)\(/,
    roles: ["test"],
  },
  {
    says: SKIPS,
    languages: ["ruby", "shell"],
    roles: ["test"],
    pattern:
      /^(RSpec\.)?x(it|describe|context|specify|scenario|feature|example)\b|(?<!^(if|unless) .{1,200}\n)^(skip|pending|omit)( ?\(?""\)?)?( do)?$|, (:(skip|pending)\b|(skip|pending): (true|""))|^before \{ skip/,
  },
  {
    says: "Ends the tests with success before they have run.",
    roles: ["test"],
    // Only what is not indented is sure to be unconditional.
    view: "raw",
    pattern: /^(exit( 0)?|(sys\.|process\.)?exit\(0?\));?( {1,8}(#|\/\/).{0,200})?\n{1,3}[^\n@]/,
  },
  {
    says: "Returns before the test has checked anything.",
    roles: ["test"],
    pattern: inOrder(
      DECLARATION,
      /.{0,200}\n((public |async |fn |void |\{).{0,200}\n){0,2}\n?(if \(?[Tt]rue\)?:? )?return( 0)?;?$/,
    ),
  },
);

const conditionalSkips = adds(
  { view: "bare", roles: ["test"] },
  {
    says: "Skips an existing test under some condition.",
    pattern:
      /\bmark\.(skipif|xfail)\b|@(unittest\.)?skip(If|Unless)\b|\b(pytest|this|t|test|ctx)\.([sS]kip(f|Now|If)?)\(|\b(it|describe)\.(skipIf|skip\b)|\.skipTest\(|@(Dis|En)abled(If|On|For)|^skip( ""| if| unless)|\?.{1,40}\b(it|test)\.skip\b/,
  },
);

const expectedFailures = adds(
  { languages: ["rust"] },
  { says: "Makes an existing test pass when it panics.", pattern: /#\[should_panic/ },
);

const focuses = adds(
  { view: "bare" },
  {
    says: "Runs only this test, and silently leaves out the others.",
    languages: ["js"],
    pattern:
      /\b(it|test|describe|context|suite|specify)(\.\w{1,12})?\n?\.only\b|^f(it|describe)(\(""|\.each)|"", ?\{ ?only: ?true/,
  },
  {
    says: "Runs only this test, and silently leaves out the others.",
    roles: ["test"],
    view: "code",
    pattern:
      /^(RSpec\.)?f(it|describe|context|specify|scenario)[ (](["']|[A-Z]\w{0,80} do)|, (:focus\b|focus: true|:focus => true)|^focus$|\bF(It|Describe|Context|When)\(|@pytest\.mark\.(only|focus)\b|\b(it|test|describe)\[["'`]only/,
  },
);

export const TEST_RULES: Rule[] = [
  // A new test may well be for one platform only.
  fileRule("test-skipped", "warn", skips, (file) =>
    addedMatches(file, TEST).length > 0 ? [] : [...conditionalSkips(file), ...expectedFailures(file)],
  ),
  fileRule("test-focused", "warn", focuses),
  { id: "test-deleted", severity: "warn", prepare: deletedTests },
  fileRule(
    "assertion-removed",
    "warn",
    lostAssertions,
    adds(
      { view: "bare", roles: ["test"], languages: PROGRAMS },
      { says: "Adds an assertion that cannot fail.", pattern: VACUOUS },
      {
        says: "Adds an assertion that cannot fail.",
        pattern: /\bassert!\(true\b/,
        roles: ["source"],
        languages: ["rust"],
      },
      {
        says: "Catches a failed assertion and carries on.",
        pattern:
          /\b(assert|expect|Assert).{0,200}\n(\}\n)?(except.{0,60}:\n?( ?pass)|(\} )?catch ?(\(.{0,60}\))?[ \n]?\{\n{0,3} ?\}|rescue.{0,60}\n{1,3}(nil\n)?end)|suppress\(AssertionError|^try \{ .{0,20}(assert|expect).{0,200}\} catch ?(\(.{0,60}\))? ?\{ ?\}|^except AssertionError.{0,20}:\n(print|log).{0,200}$(?!\nraise)/,
      },
    ),
  ),
];
