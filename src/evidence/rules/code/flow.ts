import type { SyntaxNode } from "../../../syntax/node";
import type { Grammar } from "../../../syntax/parser";
import {
  argumentsOf,
  isAssignment,
  isCall,
  isFunction,
  isIf,
  isLiteral,
  isMember,
  isName,
  isNamedFunction,
  isReturn,
  isThrow,
  lastNameOf,
  literalsIn,
  nameOfFunction,
  ofType,
  operatorOf,
  partsOfIf,
  pathOf,
  spellingOf,
  statementsOf,
  unquoted,
} from "./nodes";

/** A branch that is taken for particular values. */
export interface Branch {
  line: number;
  spelling: string;
  values: string[];
  /** The fixed value that it gives, if that is all that it does. */
  result?: string;
}

export interface Call {
  /** As `pathOf` gives it. */
  path: string;
  /** The function that it is in. */
  caller?: string;
  /** In Go, only a call whose result is taken for an error is known to have one. */
  canFail: boolean;
  /** The line of the handler that drops any error that it throws. */
  silencedAt?: number;
}

const isComparison = ofType("binary binary_expression comparison_operator");
const isCase = ofType("switch_case case_clause expression_case match_arm when switch_label switch_section");
const MATCHES =
  /(^|\.)(starts_?with\??|ends_?with\??|includes?\??|contains|has|equals|HasPrefix|HasSuffix)$/i;

export function branchesIn(tree: SyntaxNode): Branch[] {
  const constants = constantsIn(tree);
  const valuesOf = (node: SyntaxNode): string[] => {
    if (isName(node)) return constants.get(node.text) ?? [];
    // The key in `row["kind"]` is not what is compared.
    if (
      isMember(node) ||
      /subscript|index/.test(node.type) ||
      /(^|\.)get$|^typeof/.test(isCall(node) ? pathOf(node) : node.text)
    )
      return [];
    return isLiteral(node) ? [unquoted(node)] : node.children.flatMap(valuesOf);
  };
  const comparedIn = (condition: SyntaxNode): string[] =>
    condition
      .all(() => true)
      .flatMap((node) => {
        if (isComparison(node) && /^(={2,3}|!==?|(not )?in)$/.test(operatorOf(node)))
          return node.text.startsWith("typeof") ? [] : node.children.flatMap(valuesOf);
        if (!isCall(node) || !MATCHES.test(pathOf(node))) return [];
        return [...argumentsOf(node), ...(node.child("function")?.children.slice(0, 1) ?? [])].flatMap(
          valuesOf,
        );
      });
  return tree
    .all((node) => isIf(node) || isCase(node))
    .flatMap((node) => {
      const { condition, consequence } = isIf(node)
        ? partsOfIf(node)
        : { condition: node.children[0], consequence: node.children.at(-1) };
      if (!condition) return [];
      const values = [...new Set(isIf(node) ? comparedIn(condition) : valuesOf(condition))];
      if (values.length === 0) return [];
      return {
        line: condition.line,
        spelling: spellingOf(condition),
        values,
        result: fixedResultOf(consequence),
      };
    });
}

/** The values of each variable at the top of the file. */
function constantsIn(tree: SyntaxNode): Map<string, string[]> {
  const isBinding = (node: SyntaxNode): boolean =>
    isAssignment(node) || /^(variable_declarator|const_spec|var_spec|const_item)$/.test(node.type);
  return new Map(
    tree.all(isBinding).flatMap((node) => {
      const [name, value] = [node.child("name", "left"), node.child("value", "right")];
      return name && value && !node.above(isFunction) && !value.has(isFunction)
        ? [[name.text, literalsIn(value)]]
        : [];
    }),
  );
}

function fixedResultOf(consequence: SyntaxNode | undefined): string | undefined {
  const [only, ...others] = statementsOf(consequence);
  if (!only || others.length > 0 || !(isReturn(only) || isLiteral(only))) return undefined;
  const [literal, ...more] = literalsIn(only);
  return more.length === 0 && !only.has((node) => isName(node) && /^[a-z]/.test(node.text))
    ? literal
    : undefined;
}

const isHandler = ofType("catch_clause except_clause rescue");
const REPORTS = /(^|\.)(exit|Exit|abort|reject|next|fail\w*|callback|cb|done|emit|status|sendStatus)$/;
/** A handler may note a failure down, to be reported with the others. */
const COLLECTS = /(err|fail|bad|invalid|problem|reject|skipped|missing)\w*\.(append|push|add)$/i;
const LOGS = /(^|\.)_?(log\w*|console|print\w*|debug|warn\w*)(\.|$)/i;

export function callsIn(tree: SyntaxNode, grammar: Grammar): Call[] {
  const silenced = new Map<SyntaxNode, number>();
  for (const { line, covered } of tree.all(() => true).flatMap((node) => silencerAt(node) ?? []))
    for (const call of covered.flatMap((node) => node.all(isCall))) silenced.set(call, line);
  return tree.all(isCall).map((call) => {
    const caller = call.above(isNamedFunction);
    return {
      path: pathOf(call),
      caller: caller && nameOfFunction(caller),
      canFail: grammar !== "go" || /[eE]rr$/.test(call.parent?.parent?.child("left")?.text ?? ""),
      silencedAt: silenced.get(call),
    };
  });
}

/** A construct that drops the errors of the code that it covers. */
function silencerAt(node: SyntaxNode): { line: number; covered: SyntaxNode[] } | undefined {
  const { line, parent } = node;
  if (isHandler(node) && parent) {
    const covered = parent.children.slice(0, parent.children.findIndex(isHandler));
    return dropsError(node) && !isRethrownLater(parent) ? { line, covered } : undefined;
  }
  if (node.type === "with_statement" && /^(contextlib\.)?suppress\(/.test(node.children[0]?.text ?? ""))
    return { line, covered: node.children.slice(1) };
  if (node.type === "rescue_modifier") return { line, covered: node.children.slice(0, 1) };
  if (isCall(node) && lastNameOf(pathOf(node)) === "catch") {
    const [handler] = argumentsOf(node);
    const covered = node.children.slice(0, 1);
    return handler && isFunction(handler) && dropsError(handler)
      ? { line: handler.line, covered }
      : undefined;
  }
  // Go drops an error by giving it to `_`.
  const isBlank = /^(assignment_statement|short_var_declaration)$/.test(node.type);
  const value = isBlank && /^(\w+, )*_ :?= /.test(node.text) && node.child("right");
  return value ? { line, covered: [value] } : undefined;
}

/** It neither throws nor hands the error on. To log it is not to hand it on. */
function dropsError(handler: SyntaxNode): boolean {
  const body = handler.child("body") ?? handler.children.findLast(({ type }) => type === "block");
  if (!body) return true;
  const head = handler.children.filter((child) => child !== body).flatMap((child) => child.all(isName));
  const error = head.at(-1)?.text;
  const isLogged = (use: SyntaxNode): boolean =>
    use.above((node) => body.contains(node) && isCall(node) && LOGS.test(pathOf(node))) !== undefined;
  return !body.has(
    (node) =>
      isThrow(node) ||
      (isCall(node) && (REPORTS.test(pathOf(node)) || COLLECTS.test(pathOf(node)))) ||
      (isName(node) && node.text === error && !isLogged(node)),
  );
}

/** As a loop of retries does once it has run out of them. */
function isRethrownLater(attempt: SyntaxNode): boolean {
  const last = statementsOf(attempt.above(isFunction)?.child("body")).at(-1);
  return last !== undefined && last.start >= attempt.end && isThrow(last);
}
