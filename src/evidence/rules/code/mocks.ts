import type { SyntaxNode } from "../../../syntax/node";
import {
  argumentsOf,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isMember,
  isName,
  isString,
  pathOf,
  unquoted,
} from "./nodes";

export interface Mock {
  line: number;
  /** The name of the function that it stands in for. */
  target: string;
  /** With the module or object that has it. */
  path: string;
  /** The test calls the stand-in itself, rather than code that uses it. */
  isCalled: boolean;
  /** It stands in for a whole module, whose path is its target. */
  isModule?: boolean;
}

const REPLACES_MEMBER =
  /(^|\.)(mock\.method|spyOn|stub|replace|replaceProperty|patch\.object|setattr|stubs)$|(^|(mock|mocker)\.)patch$|^receive$/;
const REPLACES_FUNCTION = /(^|\.)mock\.fn$|^(vi|jest)\.mocked$/;
/** These only watch a function, unless they are given something to do instead. */
const WATCHES = /(spyOn|mocked|mock\.method|mock\.fn)$/;

export function mocksIn(tree: SyntaxNode): Mock[] {
  return tree
    .all((node) => isCall(node) || isAssignment(node) || isFunction(node))
    .flatMap((node) => moduleMockAt(node) ?? mockAt(node) ?? []);
}

/** `vi.mock("./cart")`, unless it keeps some of the real module. */
function moduleMockAt(node: SyntaxNode): Mock | undefined {
  const [source] =
    isCall(node) && /^(vi|jest|(t\.)?mock)\.(mock|doMock|module)$/.test(pathOf(node))
      ? argumentsOf(node)
      : [];
  if (!source || !isString(source) || node.has((at) => isName(at) && /Actual|Original/.test(at.text)))
    return undefined;
  return {
    line: node.line,
    target: unquoted(source),
    path: unquoted(source),
    isCalled: false,
    isModule: true,
  };
}

function mockAt(node: SyntaxNode): Mock | undefined {
  const path = isCall(node)
    ? targetOfCall(node)
    : isFunction(node)
      ? targetOfMethod(node)
      : targetOfAssignment(node);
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
    !isFunction(node) &&
    scope?.has((call) => isCall(call) && call.start >= node.end && isStandIn(pathOf(call))) === true;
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
  if (left.text.endsWith(".return_value")) return pathOf(left).replace(/\.return_value$/, "");
  const isStandIn = isFunction(right) || right.type === "lambda" || /Mock$|\.fn\b/.test(pathOf(right));
  return isStandIn ? pathOf(left) : undefined;
}

/** A class that a test derives from a real one replaces that one's methods. */
function targetOfMethod(method: SyntaxNode): string | undefined {
  const base = method
    .above(isClass)
    ?.children.find(({ type, field }) => field === "superclasses" || type === "class_heritage");
  const [owner, name] = [base?.children[0]?.text, method.child("name")?.text];
  const isOverride =
    owner && name && !/Test|Mixin|Error|Exception/.test(owner) && !/^(__|constructor$|test)/.test(name);
  return isOverride ? `${owner}.${name}` : undefined;
}
