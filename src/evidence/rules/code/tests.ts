import type { SyntaxNode } from "../../../syntax/node";
import { silencersIn } from "./calls";
import {
  annotationsOf,
  argumentsOf,
  calleesIn,
  isCall,
  isClass,
  isFunction,
  isIf,
  isLoop,
  isMember,
  isName,
  isReturn,
  isString,
  lastLineOf,
  literalsIn,
  namesIn,
  ofType,
  operatorOf,
  partsOfIf,
  pathOf,
  spellingOf,
  statementsOf,
  unquoted,
} from "./nodes";

/** The values and names that a piece of a test is made of. */
export interface Material {
  line: number;
  literals: string[];
  names: string[];
}

export interface Assertion extends Material {
  spelling: string;
  /** It holds for nearly any value. */
  isWeak: boolean;
  /** It holds for many values, or is only made under some condition. */
  isLoose: boolean;
  /** It is never reached, or its failure is caught and dropped. */
  isIdle: boolean;
  expectsError: boolean;
}

export interface Test extends Material {
  title: string;
  lastLine: number;
  calls: string[];
  assertions: Assertion[];
  /** It runs once for each row of a table, or has a loop. */
  repeats: boolean;
}

const TEST_CALL =
  /^([xf]?(it|test|specify|scenario|It)(\.(only|skip|concurrent|serial|failing|fails|fixme|each|for|skipIf|runIf))*|Deno\.test|t\.(Run|test))$/;
const TEST_ANNOTATION =
  /^(#\[(\w+::)?(test|rstest|test_case)|@(Test|ParameterizedTest|RepeatedTest)|\[(Fact|Theory|Test|TestMethod|DataTestMethod|TestCase))\b/;
const TEST_NAME = /^(test|(Test|Fuzz)(?!Main$))/;
const TABLE =
  /\b(each|forEach|for|parametrize|subTest|ParameterizedTest|Theory|TestCase|DataRow|case|test_case)\b/;

const ASSERTING =
  /(^|\.)(([aA]ssert|refute|must_|wont_|ASSERT_|EXPECT_|[eE]xpect(?!ed)|[vV]erify|[sS]hould|check[A-Z_]|andExpect)[^.]*|is_expected|(Collection|String)Assert|raises|warns|fail)(\.|$)|^require\.[A-Z]|^t\.(Error|Fatal|Fail|is|not|ok|true|false|equal|same|deepEqual|throws)/;
const WEAK_PATH =
  /^expect$|\.toBe(Defined|Truthy)$|\.not\.toBe(Null|Undefined)$|(assert(Is)?|Assert\.(Is)?|\.is|\.)Not(None|Null|Nil)$/;
const LOOSE_PATH =
  /Greater|Less|Almost|CloseTo|Contain|assertIn$|Instance|Regex|[mM]atch$|Length$|\.not\.|[nN]ot(Strict|Deep)?Equal/;
const WEAK_SPELLING = /expect\.anything|^assert[\w.]+$|(not_to|to_not)be_nil$|tobe_truthy$/;

export function testsIn(tree: SyntaxNode): Test[] {
  return tree.all((node) => titleOf(node) !== undefined).map(describeTest);
}

/** Each list of values that is an item of another list. */
export function rowsIn(tree: SyntaxNode): Material[] {
  const isList = ofType("array list tuple object dictionary literal_value literal_element");
  return tree
    .all((node) => isList(node) && node.parent !== undefined && isList(node.parent))
    .map(materialOf)
    .filter(({ literals }) => literals.length > 0);
}

export function assertionsIn(node: SyntaxNode): Assertion[] {
  const assertions = node.all(isAssertion);
  // Go's do not throw, so nothing can catch them.
  const wanted = new Set(assertions.filter((assertion) => !/^t\.[A-Z]/.test(pathOf(assertion))));
  const silencers = silencersIn(node, (at) => wanted.has(at));
  return assertions.map((assertion) => ({
    ...materialOf(assertion),
    spelling: spellingOf(assertion),
    isWeak: isWeak(assertion),
    isLoose: isLoose(assertion),
    isIdle: (silencers.has(assertion) && !silencers.get(assertion)?.isPartial) || isUnreachable(assertion),
    expectsError: /(?<!not\.?)(raise|throw|reject)/i.test(pathOf(assertion)),
  }));
}

export function conditionalSkipsIn(tree: SyntaxNode): number[] {
  const isCondition = (node: SyntaxNode): boolean =>
    isIf(node)
      ? !/^(true|1)$/i.test(partsOfIf(node).condition?.text ?? "")
      : /^(except|catch)_clause$|_case$/.test(node.type);
  return tree
    .all(
      (node) =>
        isCall(node) &&
        /(^|\.)([sS]kip(f|Now|Test)?|SkipTest|xfail)$/.test(pathOf(node)) &&
        titleOf(node) === undefined,
    )
    .flatMap((call) => (call.above(isCondition) ? call.line : []));
}

/** Undefined for what is not a test. */
function titleOf(node: SyntaxNode): string | undefined {
  if (isCall(node)) {
    if (node.field === "function" || !TEST_CALL.test(pathOf(node))) return undefined;
    const [title, ...others] = argumentsOf(node);
    const block = node.child("block");
    // A subtest that is named by a row of a table is part of the test around it.
    if (pathOf(node) === "t.Run" && title && !isString(title)) return undefined;
    return block || others.length > 0 ? unquoted(title ?? block ?? node) : undefined;
  }
  const name = isFunction(node) ? node.child("name")?.text : undefined;
  if (name === undefined) return undefined;
  const annotations = annotationsOf(node).map(({ text }) => text);
  if (annotations.some((text) => TEST_ANNOTATION.test(text))) return name;
  const isCollectedByName =
    /^(function_definition|method)$/.test(node.type) ||
    /^\(\w+ \*testing\.|^\(\)$/.test(goParametersOf(node));
  const isHidden = node.above(isClass)?.child("name")?.text.startsWith("_") || node.above(isFunction);
  const isFixture = annotations.some((text) => text.includes("fixture"));
  return isCollectedByName && TEST_NAME.test(name) && !isHidden && !isFixture ? name : undefined;
}

function goParametersOf(node: SyntaxNode): string {
  return node.source.startsWith("func ", node.start) ? (node.child("parameters")?.text ?? "") : "";
}

function describeTest(node: SyntaxNode): Test {
  const title = titleOf(node) ?? "";
  const annotations = isCall(node) ? [] : annotationsOf(node);
  const parts = [...annotations.filter((annotation) => !node.contains(annotation)), node];
  const isRepetition = (at: SyntaxNode): boolean => isLoop(at) || (isCall(at) && TABLE.test(pathOf(at)));
  return {
    title,
    line: parts[0]?.line ?? node.line,
    lastLine: lastLineOf(node),
    literals: parts.flatMap(literalsIn).filter((literal) => literal !== title),
    names: parts.flatMap(namesIn).filter((name) => name !== title),
    calls: calleesIn(node),
    assertions: assertionsIn(node),
    repeats:
      node.has(isRepetition) ||
      node.above(isRepetition) !== undefined ||
      annotations.some(({ text }) => TABLE.test(text)),
  };
}

function materialOf(node: SyntaxNode): Material {
  return { line: node.line, literals: literalsIn(node), names: namesIn(node) };
}

/** The whole of a chain such as `expect(a).not.toBe(b)` is one assertion, unless it asserts again. */
function isAssertion(node: SyntaxNode): boolean {
  if (node.type === "assert_statement" || node.type === "test_command") return true;
  if (node.type === "macro_invocation") return /^(debug_)?assert/.test(pathOf(node));
  if (!isCall(node) && !(isMember(node) && node.parent?.type === "expression_statement")) return false;
  const path = pathOf(node);
  // In Rust, `.expect()` unwraps a result.
  if (!ASSERTING.test(path) || node.child("function")?.type === "field_expression") return false;
  if (isErrorCheck(node)) return false;
  const goesOn = /^(object|operand|receiver|expression|function)$/.test(node.field ?? "");
  return !goesOn || /.\.(expect|andExpect)$/.test(path);
}

/** Go spells out what other languages get from an exception: that the test stops if a step fails. */
function isErrorCheck(call: SyntaxNode): boolean {
  const branch = pathOf(call).startsWith("t.Fatal") && call.above(isIf);
  return branch ? /^\w*[eE]rr != nil$/.test(partsOfIf(branch).condition?.text ?? "") : false;
}

function isWeak(node: SyntaxNode): boolean {
  if (node.type === "assert_statement") return /^[\w.]+( is not None)?$/.test(node.children[0]?.text ?? "");
  const [first] = argumentsOf(node);
  if (/^assert(\.ok|True)?$/.test(pathOf(node))) return first !== undefined && isName(first);
  return (
    WEAK_PATH.test(pathOf(node)) ||
    (pathOf(node).startsWith("expect") && WEAK_SPELLING.test(spellingOf(node)))
  );
}

function isLoose(node: SyntaxNode): boolean {
  const [first, second] = node.type === "assert_statement" ? node.children : argumentsOf(node);
  const isEquality = first !== undefined && /^(={2,3}|is)$/.test(operatorOf(first));
  const isPredicate = /^(assert(\.ok)?|.*assertTrue)$/.test(pathOf(node)) || node.type === "assert_statement";
  // In Go, the condition is the assertion.
  const isConditional = !pathOf(node).startsWith("t.") && node.above(isIf) !== undefined;
  return (
    isWeak(node) ||
    isConditional ||
    LOOSE_PATH.test(pathOf(node)) ||
    (isPredicate && !isEquality) ||
    (first !== undefined && first.text === second?.text)
  );
}

function isUnreachable(node: SyntaxNode): boolean {
  const body = node.above(isFunction)?.child("body");
  return statementsOf(body).some((statement) => isReturn(statement) && statement.end <= node.start);
}
