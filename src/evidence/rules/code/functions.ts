import type { SyntaxNode } from "../../../syntax/node";
import { groupBy } from "../collections";
import { wordsOf } from "../words";
import {
  annotationsOf,
  calleesIn,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isIf,
  isName,
  isNamedFunction,
  isReturn,
  isStatement,
  isString,
  isThrow,
  lastLineOf,
  lastNameOf,
  literalsIn,
  nameOfFunction,
  namesIn,
  ofType,
  operatorOf,
  partsOfIf,
  pathOf,
  spellingOf,
  statementsOf,
  unwrapped,
} from "./nodes";

export interface Step {
  line: number;
  /** Where it is in the text. */
  start: number;
  spelling: string;
}

/** A call that refuses, such as `requireAdmin(user)`, or an `if` that does. */
export interface Guard extends Step {
  /** The function that is called, for a guard of the first kind. */
  callee?: string;
  /** It refuses if all the terms of any of these hold. */
  cases: string[][];
  /** The words of the refusal. */
  message: string;
  /** It is about who may do a thing. */
  isAccess: boolean;
}

export interface Routine {
  name: string;
  /** With its class's name. */
  fullName: string;
  line: number;
  lastLine: number;
  calls: string[];
  guards: Guard[];
  /** What it does that cannot be taken back by refusing afterwards. */
  actions: Step[];
}

const GUARDS = /^(require|ensure|assert|check|verify|validate|authori[sz]e|authenticate|guard|enforce)$/;
const ACCESS =
  /\b(auth(?!or\b)\w*|unauth\w*|access|admin|owner|own|role|perm|permission|permit\w*|allow\w*|forbid\w*|deni\w*|staff|manager|tenant|privileg\w*|40[13])\b/;
const WRITES =
  /^(add|append|apply|cancel|charge|commit|create|del|delete|destroy|drop|exec|execute|insert|pay|post|publish|push|put|refund|remove|save|send|set|transfer|unlink|update|write)$/;
const LOGS = /(^|\.)_?(log\w*|console|print\w*|debug|trace|metrics?)(\.|$)/i;
const REFUSES =
  /^return\W+(Err\(|(\w+, )*(errors\.New|fmt\.Errorf|Err[A-Z]))|\b40[13]\b|Forbid|Unauthori[sz]ed/;

export function routinesIn(tree: SyntaxNode): Routine[] {
  const stepsByFunction = groupBy(
    tree.all((at) => isIf(at) || isCall(at) || isAssignment(at)),
    (step) => step.above(isNamedFunction),
  );
  return tree.all(isFunction).flatMap((node) => {
    const name = nameOfFunction(node);
    if (name === undefined) return [];
    const owner =
      node.above(isClass)?.child("name", "type") ?? node.child("receiver")?.children[0]?.child("type");
    const annotations = annotationsOf(node);
    const steps = stepsByFunction.get(node) ?? [];
    return {
      name,
      fullName: owner ? `${owner.text.replace("*", "")}.${name}` : name,
      line: Math.min(node.line, annotations[0]?.line ?? node.line),
      lastLine: lastLineOf(node),
      calls: [...new Set([...calleesIn(node), ...annotations.flatMap(namesIn)])],
      guards: steps.flatMap((step) => guardAt(step) ?? []),
      actions: steps.filter(isAction).map(stepOf),
    };
  });
}

function stepOf(node: SyntaxNode): Step {
  return { line: node.line, start: node.start, spelling: spellingOf(node) };
}

function verbOf(path: string): string {
  return wordsOf(lastNameOf(path))[0] ?? "";
}

function isAboutAccess(text: string): boolean {
  return ACCESS.test(wordsOf(text).join(" "));
}

function guardAt(node: SyntaxNode): Guard | undefined {
  if (isCall(node)) {
    const callee = lastNameOf(pathOf(node));
    const decides = isStatement(node) || node.above(isIf)?.child("initializer")?.contains(node);
    if (
      !decides ||
      !GUARDS.test(verbOf(callee)) ||
      (/^(require|assert)$/.test(callee) && !isAboutAccess(callee))
    )
      return undefined;
    return {
      ...stepOf(node),
      spelling: callee,
      callee,
      cases: [],
      message: "",
      isAccess: isAboutAccess(callee),
    };
  }
  const { condition, consequence } = isIf(node) ? partsOfIf(node) : {};
  const statements = statementsOf(consequence);
  const last = statements.at(-1);
  if (!condition || !last || /\berr != nil/.test(condition.text)) return undefined;
  if (!isThrow(last) && !(isReturn(last) && statements.some(({ text }) => REFUSES.test(text))))
    return undefined;
  const cases = node.type.startsWith("unless")
    ? [[`!${spellingOf(condition)}`]]
    : operands(condition, /^(\|\||or)$/).map((each) => operands(each, /^(&&|and)$/).map(spellingOf));
  const message = statements
    .flatMap((statement) => statement.all(isString))
    .flatMap(literalsIn)
    .join(" ");
  return { ...stepOf(condition), cases, message, isAccess: isAboutAccess(`${condition.text} ${last.text}`) };
}

const isBinary = ofType("binary binary_expression boolean_operator");

function operands(outer: SyntaxNode, operator: RegExp): SyntaxNode[] {
  const node = unwrapped(outer);
  return isBinary(node) && operator.test(operatorOf(node))
    ? node.children.flatMap((child) => operands(child, operator))
    : [node];
}

function isAction(node: SyntaxNode): boolean {
  if (isIf(node)) return false;
  if (isAssignment(node)) {
    const target = node.child("left");
    const first = target && /list$/.test(target.type) ? target.children[0] : target;
    return first !== undefined && !isName(first) && !/pattern$/.test(first.type);
  }
  const path = pathOf(node);
  if (LOGS.test(path) || GUARDS.test(verbOf(path)) || isThrow(node)) return false;
  return isStatement(node) || WRITES.test(verbOf(path));
}
