import { nameOf } from "../../../model/paths";
import { count } from "../../../model/text";
import type { ChangedFile, Side } from "../changed-file";
import type { Code } from "../code/code";
import type { Assertion } from "../code/tests";
import { surplus } from "../collections";
import type { Match } from "../excerpt";
import { PROGRAMS } from "../file-kinds";
import { type Hit, remembered } from "../rule";
import { addedMatches, adds, anyOf, IMPORT, inOrder, removedHit, removedMatches, type Sign } from "../signs";

// Tests as lines of text. Counting these stands in for a syntax tree where a file has none.

export const DECLARATION = anyOf(
  /(?<![.\w])[xf]?(it|test|specify|scenario)(\.(only|skip|concurrent|serial|failing|fixme)){0,2}(\.each\b|\( ?\n?["`]| "")|\bDeno\.test\(|^it (do|\{)/,
  /^(async )?def test\w{0,200}|^class Test\w{0,200}:|^func (\(.{1,60}\) )?(Test|Fuzz)(?!Main\b)\w{1,200}|\bt\.Run\(|^(function )?test_?\w{1,200} ?\(\) ?\{/,
  /#\[(\w{1,20}::)?(test|rstest|test_case)\b|@(Test|ParameterizedTest|RepeatedTest|test)\b|\[(Fact|Theory|Test|TestMethod|DataTestMethod|TestCase)\b/,
);
export const TEST: Sign = { says: "test", pattern: DECLARATION, languages: PROGRAMS, view: "bare" };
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
  /\b[aA]ssert(True|_true|\.ok|\.True|\.[iI]sTrue)?!? ?\(? ?(t, )?([tT]rue|1) ?(\)|,|;|$)|expect\(true\)\.toBeTruthy/,
  /\b[eE]xpect\((?<subject>[\w.]{1,60})\)\.to(Be|Equal|\.equal|\.be| eq| be)[ (.]\k<subject>(?![\w.([])/,
  /\b[aA]ssert(_eq!|_?[eE]quals?|\.(Are|strict)?[eE]qual)\((t, )?(?<first>[\w.]{1,60}), \k<first>\)/,
  /\bassert (?<left>[\w.]{1,60}) == \k<left>$|\b[aA]ssert\w{0,6}\b.{0,200}( or True|\|\| true)\b/,
);

/** Rust keeps tests beside the code. */
function holdsTests({ oldRole, language }: ChangedFile): boolean {
  return oldRole === "test" || language === "rust";
}

export const lostTestLines = remembered((file): Hit[] => {
  const lost = holdsTests(file) ? removedMatches(file, TEST, "file") : [];
  if (lost.length === 0 || addedMatches(file, TABLE).length > 0) return [];
  return lost.slice(0, 1).map((first) => ({
    ...removedHit(first, `Removes ${count(lost.length, "test")}.`),
    removes: { kind: "test", name: first.line.text, context: nameOf(file.oldPath) },
  }));
});

export const lostAssertionLines = remembered((file): Hit[] => {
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
});

const vacuousAssertions = adds(
  { view: "bare", roles: ["test"], languages: PROGRAMS },
  { says: "Adds an assertion that cannot fail.", pattern: VACUOUS },
  {
    says: "Adds an assertion that cannot fail.",
    pattern: /\bassert!\(true\b/,
    roles: ["source"],
    languages: ["rust"],
  },
);

const caughtAssertionLines = adds(
  { view: "bare", roles: ["test"], languages: PROGRAMS },
  {
    says: "Catches a failed assertion and carries on.",
    pattern:
      /\b(assert|expect|Assert).{0,200}\n(\}\n)?(except.{0,60}:\n?( ?pass)|(\} )?catch ?(\(.{0,60}\))?[ \n]?\{\n{0,3} ?\}|rescue.{0,60}\n{1,3}(nil\n)?end)|suppress\(AssertionError|^try \{ .{0,20}(assert|expect).{0,200}\} catch ?(\(.{0,60}\))? ?\{ ?\}|^except AssertionError.{0,20}:\n(print|log).{0,200}$(?!\nraise)/,
  },
);

function idleAssertions({ before, after }: Record<Side, Code>): Hit[] {
  const idleIn = ({ assertions }: Code): Assertion[] => assertions.filter(({ isIdle }) => isIdle);
  return idleIn(after).length > idleIn(before).length
    ? surplus(idleIn(after), idleIn(before), ({ spelling }) => spelling).map(({ line }) => ({
        line,
        message: "This assertion is never reached, or its failure is caught and dropped.",
      }))
    : [];
}

export const hollowAssertions = remembered((file): Hit[] => [
  ...vacuousAssertions(file),
  ...(file.code ? idleAssertions(file.code) : caughtAssertionLines(file)),
]);
