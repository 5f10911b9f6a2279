import type { SyntaxNode } from "../../../syntax/node";
import type { Grammar } from "../../../syntax/parser";
import { groupBy } from "../collections";
import { wordsOf } from "../words";
import { isHandler } from "./calls";
import {
  annotationsOf,
  argumentsOf,
  calleesIn,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isIf,
  isMember,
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
  unquoted,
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
  /** The properties and values that it looks at. */
  subjects: string[];
  /** The words of the refusal. */
  message: string;
  /** The class of error that it throws, unless that is the language's plainest. */
  error?: string;
  /** It is about who may do a thing. */
  isAccess: boolean;
  /** How many `if`s it is inside. */
  depth: number;
}

export interface Routine {
  name: string;
  /** With its class's name. */
  fullName: string;
  line: number;
  lastLine: number;
  calls: string[];
  guards: Guard[];
  /** The properties that its other conditions and its filters look at. */
  tested: string[];
  /** The parameters that it does not use. */
  unused: string[];
  /** What it does that cannot be taken back by refusing afterwards. */
  actions: Step[];
  /** Where it returns something that it has looked up or worked out. */
  answers: Step[];
}

/** Each is compared with every other. */
const MOST_GUARDS = 100;
const GUARDS = /^(require|ensure|must|assert|check|verify|validate|authori[sz]e|authenticate|guard|enforce)$/;
/** These make something, and judge nothing. */
const PREPARES = /^ensure .*\b(ready|loaded|init|dir|folder|schema|table|started|running|connect)/;
const ACCESS =
  /\b(auth(?!or\b)\w*|unauth\w*|access|admin|owner|own|role|perm|permission|permit\w*|allow\w*|forbid\w*|deni\w*|staff|manager|tenant|privileg\w*|40[13])\b/;
const WORD = /^[a-z]\w+$/i;
const SIZE = /^(length|size)$/;
const FILTERS = /^(filter|find|some|every|select|reject|[wW]here)$/;
const PERMITS = /^(can|may)$/;
const WRITES =
  /^(add|append|apply|cancel|charge|commit|create|del|delete|destroy|drop|exec|execute|insert|pay|post|publish|push|put|refund|remove|save|send|set|transfer|unlink|update|write)$/;
const LOGS = /(^|\.)_?(log\w*|console|print\w*|debug|trace|metrics?)(\.|$)/i;
const REFUSES =
  /^return\W+(Err\(|(\w+, )*(errors\.New|fmt\.Errorf|Err[A-Z]))|\b4(0[0139]|2[29])\b|\b(ok|success|valid)["']?: [fF]alse|Forbid|Unauthori[sz]ed/;

export function routinesIn(tree: SyntaxNode, grammar: Grammar): Routine[] {
  const stepsByFunction = groupBy(
    tree.all((at) => isIf(at) || isCall(at) || isAssignment(at) || isThrow(at) || isReturn(at)),
    (step) => step.above(isNamedFunction),
  );
  return tree.all(isFunction).flatMap((node) => {
    const name = nameOfFunction(node);
    if (name === undefined) return [];
    const owner =
      node.above(isClass)?.child("name", "type") ?? node.child("receiver")?.children[0]?.child("type");
    const annotations = annotationsOf(node);
    // A decorator does its work in a function of its own.
    const inner = node.all(isFunction).flatMap((each) => (each !== node && nameOfFunction(each)) || []);
    const steps = stepsByFunction.get(node) ?? [];
    return {
      name,
      fullName: owner ? `${owner.text.replace("*", "")}.${name}` : name,
      line: Math.min(node.line, annotations[0]?.line ?? node.line),
      lastLine: lastLineOf(node),
      calls: [...new Set([...calleesIn(node), ...annotations.flatMap(namesIn), ...inner])],
      guards: steps.flatMap((step) => guardAt(step, name, grammar) ?? []).slice(0, MOST_GUARDS),
      tested: [...new Set(conditionsIn(node, name).flatMap(propertiesIn))].filter((each) => !SIZE.test(each)),
      unused: unusedParametersOf(node),
      actions: steps.filter(isAction).map(stepOf),
      answers: steps
        .filter((step) => isReturn(step) && step.has(isName) && !REFUSES.test(step.text))
        .map(stepOf),
    };
  });
}

/** It may have been reworded, if it still refuses with the same words. */
export function isSameGuard(a: Guard, b: Guard): boolean {
  return a.spelling === b.spelling || (a.message !== "" && fixedPartOf(a) === fixedPartOf(b));
}

function fixedPartOf({ message }: Guard): string {
  return message.replace(/\{[^{}]{0,200}\}/g, "{}");
}

function stepOf(node: SyntaxNode): Step {
  return { line: node.line, start: node.start, spelling: spellingOf(node) };
}

function verbOf(path: string): string {
  return wordsOf(lastNameOf(path))[0] ?? "";
}

export function isAboutAccess(text: string): boolean {
  return ACCESS.test(wordsOf(text).join(" "));
}

function guardAt(node: SyntaxNode, within: string, grammar: Grammar): Guard | undefined {
  if (isIf(node)) return refusingIf(node, within);
  if (isReturn(node)) return verdictAt(node, within);
  const guard = { ...stepOf(node), cases: [], subjects: [], depth: depthOf(node) };
  if (isThrow(node)) {
    // It refuses whatever the branches before it have not let through.
    const isLastResort = !node.above(
      (at) => isHandler(at) || (isIf(at) && partsOfIf(at).consequence?.contains(node) === true),
    );
    return isLastResort
      ? { ...guard, message: messageIn([node]), isAccess: isAboutAccess(node.text) }
      : undefined;
  }
  const callee = lastNameOf(pathOf(node));
  // Go does not throw, so a call only refuses if its result is tested.
  const decides =
    isCall(node) &&
    (grammar === "go" ? node.above(isIf)?.child("initializer")?.contains(node) : isStatement(node));
  if (!decides || !GUARDS.test(verbOf(callee)) || /^(require|assert)$/.test(callee)) return undefined;
  if (PREPARES.test(wordsOf(callee).join(" ")) && !isAboutAccess(callee)) return undefined;
  const subjects = literalsIn(node).filter((literal) => WORD.test(literal));
  return { ...guard, spelling: callee, callee, subjects, message: "", isAccess: isAboutAccess(callee) };
}

/** An `else` is no deeper than what follows the `if`, when the first branch leaves the function. */
function depthOf(node: SyntaxNode): number {
  const outer = node.above(isIf);
  if (!outer) return 0;
  const { consequence } = partsOfIf(outer);
  const last = statementsOf(consequence).at(-1);
  const isInElse = consequence !== undefined && node.start >= consequence.end;
  const leaves = last !== undefined && (isReturn(last) || isThrow(last));
  return depthOf(outer) + Number(consequence?.contains(node) || (isInElse && !leaves));
}

function propertiesIn(condition: SyntaxNode): string[] {
  return condition
    .all((at) => isMember(at) && at.field !== "function")
    .map((at) => lastNameOf(pathOf(at)))
    .filter((name) => WORD.test(name));
}

function subjectsIn(condition: SyntaxNode): string[] {
  return [...propertiesIn(condition), ...literalsIn(condition).filter((literal) => WORD.test(literal))];
}

function unusedParametersOf(routine: SyntaxNode): string[] {
  const [parameters, body] = [routine.child("parameters"), routine.child("body")];
  const used = new Set(body?.text.match(/[\w$]+/g));
  return parameters && body ? namesIn(parameters).filter((name) => !used.has(name)) : [];
}

function conditionsIn(routine: SyntaxNode, name: string): SyntaxNode[] {
  return routine
    .all(() => true)
    .flatMap((node) => {
      if (isIf(node)) return (!refusingIf(node, name) && partsOfIf(node).condition) || [];
      if (isCall(node)) return FILTERS.test(lastNameOf(pathOf(node))) ? argumentsOf(node) : [];
      return node.type === "if_clause" ? node : [];
    });
}

/** The last word of a function such as `canEdit`, which refuses unless all that it joins with `&&` holds. */
function verdictAt(node: SyntaxNode, within: string): Guard | undefined {
  const [value] = node.children;
  if (!value || !PERMITS.test(verbOf(within)) || depthOf(node) > 0 || subjectsIn(value).length === 0)
    return undefined;
  const cases = operands(value, AND).map((each) => operands(each, OR).map((term) => `!${spellingOf(term)}`));
  const isAccess = /user|account|member|actor/i.test(value.text) || isAboutAccess(value.text);
  return isAccess
    ? { ...stepOf(value), cases, subjects: subjectsIn(value), message: within, isAccess, depth: 0 }
    : undefined;
}

function refusingIf(node: SyntaxNode, within: string): Guard | undefined {
  const { condition, consequence } = partsOfIf(node);
  const statements = statementsOf(consequence);
  const last = statements.at(-1);
  if (!condition || !last || /[eE]rr != nil/.test(condition.text)) return undefined;
  const denies =
    /^return false\b/i.test(last.text) && (PERMITS.test(verbOf(within)) || isAboutAccess(within));
  const refuses = isThrow(last) || (isReturn(last) && statements.some(({ text }) => REFUSES.test(text)));
  if (!refuses && !denies) return undefined;
  const cases = node.type.startsWith("unless")
    ? [[`!${spellingOf(condition)}`]]
    : operands(condition, OR).map((each) => operands(each, AND).map(spellingOf));
  return {
    ...stepOf(condition),
    cases,
    subjects: subjectsIn(condition),
    depth: depthOf(node),
    message: messageIn(statements),
    error: /^(?:raise|throw new) (?!Error\b|Exception\b)([\w.]+)/.exec(last.text)?.[1],
    isAccess:
      isAboutAccess(`${condition.text} ${last.text}`) ||
      (denies && /user|account|member/i.test(condition.text)),
  };
}

function messageIn(statements: readonly SyntaxNode[]): string {
  return statements
    .flatMap((statement) => statement.all(isString))
    .map(unquoted)
    .join(" ");
}

const [AND, OR] = [/^(&&|and)$/, /^(\|\||or)$/];
const isBinary = ofType("binary binary_expression boolean_operator");

function operands(outer: SyntaxNode, operator: RegExp): SyntaxNode[] {
  const node = unwrapped(outer);
  return isBinary(node) && operator.test(operatorOf(node))
    ? node.children.flatMap((child) => operands(child, operator))
    : [node];
}

function isAction(node: SyntaxNode): boolean {
  if (isIf(node) || isThrow(node) || isReturn(node)) return false;
  if (isAssignment(node)) {
    const target = node.child("left");
    const first = target && /list$/.test(target.type) ? target.children[0] : target;
    return first !== undefined && !isName(first) && !/pattern$/.test(first.type);
  }
  const path = pathOf(node);
  if (LOGS.test(path) || GUARDS.test(verbOf(path))) return false;
  return isStatement(node) || WRITES.test(verbOf(path));
}
