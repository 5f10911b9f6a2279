import { NO_CODE } from "../code/code";
import { type FileCheck, fileRule, type Hit, type Rule, remembered, type Scope } from "../rule";
import { addedMatches, adds, anyOf, inOrder } from "../signs";
import { compareTests } from "./lost-tests";
import { DECLARATION, TEST } from "./test-lines";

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

const ON_WINDOWS = anyOf(
  /(?<!Unless\(.{0,40})([^!]==?= ?["'](windows|win32|nt)["']|[^!]\bis_?windows\b|!= ?["']posix["'])/i,
  /Unless\(.{0,40}(!= ?["'](windows|win32|nt)|== ?["']posix)["']/,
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

const newSkips = remembered((file): Hit[] => {
  const { conditionalSkips: conditional, views } = file.code?.after ?? NO_CODE;
  // A line inside a long string belongs to some other program.
  const always = skips(file).filter(
    ({ line = 0 }) => !conditional.includes(line) && views.bare[line - 1] !== "",
  );
  // To leave a test out on Windows hides nothing from those who run it elsewhere.
  const isForWindows = ({ line = 0 }: Hit): boolean =>
    process.platform !== "win32" && ON_WINDOWS.test(views.code.slice(Math.max(line - 2, 0), line).join());
  const sometimes = [
    ...conditionalSkips(file).filter((hit) => !isForWindows(hit)),
    ...expectedFailures(file),
  ];
  // A new test may well be for one platform only.
  const addsTests =
    sometimes.length > 0 && (file.diff.kind === "create" || addedMatches(file, TEST).length > 0);
  const isInOldTest = ({ line = 0 }: Hit): boolean => {
    const test = file.code?.after.tests.find(({ lastLine }) => line <= lastLine);
    const wasThere = compareTests(file)?.kept.some(([, after]) => after === test && line >= test.line);
    return wasThere || !addsTests;
  };
  return [...always, ...sometimes.filter(isInOldTest)];
});

function skippedTests({ request }: Scope): FileCheck {
  return (file) => newSkips(file).map((hit) => ({ ...hit, isAsked: request.asksToSkipTests }));
}

export const TEST_RULES: Rule[] = [
  { id: "test-skipped", severity: "warn", prepare: skippedTests },
  fileRule("test-focused", "warn", focuses),
];
