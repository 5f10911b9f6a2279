import type { SyntaxNode } from "../../../syntax/node";
import {
  annotationsOf,
  argumentsOf,
  calleesIn,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isIf,
  isLoop,
  isMember,
  isName,
  isString,
  lastLineOf,
  literalsIn,
  namesIn,
  partsOfIf,
  pathOf,
  spellingOf,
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
  expectsError: boolean;
}

export interface Mock {
  line: number;
  /** The name of the function that it stands in for. */
  target: string;
  /** With the module or object that has it. */
  path: string;
  /** The test calls the stand-in itself, rather than code that uses it. */
  isCalled: boolean;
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
  /(^|\.)(([aA]ssert|refute|must_|wont_|ASSERT_|EXPECT_|[eE]xpect(?!ed)|[vV]erify|[sS]hould|check[A-Z_]|andExpect)[^.]*|is_expected|(Collection|String)Assert|raises|fail)(\.|$)|^require\.[A-Z]|^t\.(Error|Fatal|Fail|is|not|ok|true|false|equal|same|deepEqual|throws)/;
const WEAK_PATH =
  /^expect$|\.toBe(Defined|Truthy)$|\.not\.toBe(Null|Undefined)$|(assert(Is)?|Assert\.(Is)?|\.is|\.)Not(None|Null|Nil)$/;
const WEAK_SPELLING = /expect\.anything|^assert[\w.]+$|(not_to|to_not)be_nil$|tobe_truthy$/;

const REPLACES_MEMBER =
  /(^|\.)(mock\.method|spyOn|stub|replace|replaceProperty|patch\.object|setattr|stubs)$|(^|(mock|mocker)\.)patch$|^receive$/;
const REPLACES_FUNCTION = /(^|\.)mock\.fn$|^(vi|jest)\.mocked$/;
/** These only watch a function, unless they are given something to do instead. */
const WATCHES = /(spyOn|mocked|mock\.method|mock\.fn)$/;

export function testsIn(tree: SyntaxNode): Test[] {
  return tree.all((node) => titleOf(node) !== undefined).map(describeTest);
}

export function mocksIn(tree: SyntaxNode): Mock[] {
  return tree.all((node) => isCall(node) || isAssignment(node)).flatMap((node) => mockAt(node) ?? []);
}

export function assertionsIn(node: SyntaxNode): Assertion[] {
  return node.all(isAssertion).map((assertion) => ({
    ...materialOf(assertion),
    spelling: spellingOf(assertion),
    isWeak: isWeak(assertion),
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
  const goesOn = /^(object|operand|receiver|expression|function)$/.test(node.field ?? "");
  return !goesOn || /.\.(expect|andExpect)$/.test(path);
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

function mockAt(node: SyntaxNode): Mock | undefined {
  const path = isCall(node) ? targetOfCall(node) : targetOfAssignment(node);
  if (path === undefined) return undefined;
  const [target = "", owner = ""] = path.split(".").reverse();
  const holder = node.parent?.child("alias", "name", "left")?.text;
  // What is put on a class is called on any of its objects.
  const isOnClass = /^([A-Z]|prototype$)/.test(owner);
  const isStandIn = (callee: string): boolean =>
    callee === path ||
    callee === holder ||
    `.${callee}`.endsWith(isOnClass ? `.${target}` : `.${owner}.${target}`);
  const scope = node.above(
    (at) => /^(with_statement|decorated_definition|do_block)$/.test(at.type) || isFunction(at),
  );
  const isCalled =
    scope?.has((call) => isCall(call) && call.start >= node.end && isStandIn(pathOf(call))) ?? false;
  return { line: node.line, target, path, isCalled };
}

/** The dotted path of what a call replaces. */
function targetOfCall(call: SyntaxNode): string | undefined {
  const path = pathOf(call);
  const given = argumentsOf(call);
  const named = REPLACES_MEMBER.test(path)
    ? given.slice(0, 2).find((node) => isString(node) || node.type === "simple_symbol")
    : REPLACES_FUNCTION.test(path) && given.find((node) => isName(node) || isMember(node));
  if (!named || /(?<!sinon)\.replace$/.test(path) || given.some(({ text }) => text.startsWith("wraps=")))
    return undefined;
  const hasBody =
    given.at(-1) !== named || /\.mock(Return|Resolved|Implementation)\w*$/.test(call.parent?.text ?? "");
  if (WATCHES.test(path) && !hasBody) return undefined;
  return [...given.slice(0, given.indexOf(named)).map(pathOf), unquoted(named)].join(".");
}

function targetOfAssignment(node: SyntaxNode): string | undefined {
  const [left, right] = isAssignment(node) ? [node.child("left"), node.child("right")] : [];
  if (!left || !right || !isMember(left)) return undefined;
  const isStandIn = isFunction(right) || right.type === "lambda" || /Mock$|\.fn\b/.test(pathOf(right));
  return isStandIn ? pathOf(left) : undefined;
}
