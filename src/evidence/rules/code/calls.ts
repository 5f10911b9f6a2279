import type { SyntaxNode } from "../../../syntax/node";
import type { Grammar } from "../../../syntax/parser";
import {
  argumentsOf,
  isAssignment,
  isCall,
  isFunction,
  isIf,
  isName,
  isNamedFunction,
  isReturn,
  isStatement,
  isThrow,
  lastNameOf,
  nameOfFunction,
  namesIn,
  ofType,
  partsOfIf,
  pathOf,
  statementsOf,
} from "./nodes";

export interface Call {
  /** As `pathOf` gives it. */
  path: string;
  /** The function that it is in. */
  caller?: string;
  /** In Go, only a call whose result is taken for an error is known to have one. */
  canFail: boolean;
  /** The line of the handler that drops any error that it throws. */
  silencedAt?: number;
  /** That handler is for some kinds of error only. */
  isPartlySilenced?: boolean;
  /** That handler calls nothing, so it cannot even log. */
  leavesNoTrace?: boolean;
}

export const isHandler = ofType("catch_clause except_clause rescue");
const isFinally = ofType("finally_clause ensure");
const TIDIES = /(^|\.)(rm|rmdir|rmtree|remove|unlink|dispose|kill|clean_?up)(Sync)?$/i;
const REPORTS = /(^|\.)(exit|Exit|abort|reject|next|fail\w*|callback|cb|done|emit|status|sendStatus)$/;
/** A handler may note a failure down, to be reported with the others. */
const COLLECTS = /(err|fail|bad|invalid|problem|reject|skipped|missing)\w*\.(append|push|add)$/i;
const LOGS = /(^|\.)_?(log\w*|console|print\w*|debug|warn\w*)(\.|$)/i;

/** A handler for one of these deals with an absence, which is seldom a failure. */
const ABSENCE = /^(FileNotFound|Import|ModuleNotFound)Error$/;

interface Silencer {
  line: number;
  covered: SyntaxNode[];
  isPartial?: boolean;
  speaks?: boolean;
}

export function callsIn(tree: SyntaxNode, grammar: Grammar): Call[] {
  const silencers = silencersIn(tree, isCall);
  return tree.all(isCall).map((call) => {
    const caller = call.above(isNamedFunction);
    const [path, silencer] = [pathOf(call), silencers.get(call)];
    return {
      path: path.replace("Promise.allSettled", "Promise.all"),
      caller: caller && nameOfFunction(caller),
      canFail:
        !LOGS.test(path) &&
        !path.startsWith("Math.") &&
        !isLastTidying(call, path) &&
        (grammar !== "go" || isTakenForError(call)),
      silencedAt: silencer?.line,
      isPartlySilenced: silencer?.isPartial,
      leavesNoTrace: silencer && !silencer.speaks,
    };
  });
}

/** An error from here would only hide the outcome of the work. */
function isLastTidying(call: SyntaxNode, path: string): boolean {
  return TIDIES.test(path) && call.above(isFinally) !== undefined;
}

/** Not in `if a, err := f(); err == nil`, which drops it already. */
function isTakenForError({ parent }: SyntaxNode): boolean {
  const assignment = parent?.parent;
  return (
    /[eE]rr$/.test(assignment?.child("left")?.text ?? "") &&
    !assignment?.parent?.child("condition")?.text.includes("== nil")
  );
}

/** What drops the errors of each wanted node, for those that have such a thing. */
export function silencersIn(
  tree: SyntaxNode,
  isWanted: (node: SyntaxNode) => boolean,
): Map<SyntaxNode, Silencer> {
  const silencers = new Map<SyntaxNode, Silencer>();
  for (const silencer of tree.all(() => true).flatMap((node) => silencerAt(node) ?? []))
    for (const node of silencer.covered.flatMap((each) => each.all(isWanted)))
      if (!silencer.isPartial || !silencers.has(node)) silencers.set(node, silencer);
  return silencers;
}

/** A construct that drops the errors of the code that it covers. */
function silencerAt(node: SyntaxNode): Silencer | undefined {
  const { line, parent } = node;
  if (isHandler(node) && parent) {
    const covered = parent.children.slice(0, parent.children.findIndex(isHandler));
    const kind = node.children[0]?.text.match(/^\(?([\w.]+Error)\b/)?.[1];
    const isPartial = kind !== undefined && !/^(Assertion|Standard)Error$/.test(kind);
    const drops =
      dropsError(node) &&
      !isRethrownLater(parent) &&
      !triesAnotherWay(parent, node) &&
      !ABSENCE.test(node.children[0]?.text ?? "");
    return drops ? { line, covered, isPartial, speaks: node.has(isCall) } : undefined;
  }
  if (node.type === "with_statement" && /^(contextlib\.)?_?suppress\(/.test(node.children[0]?.text ?? ""))
    return { line, covered: node.children.slice(1) };
  if (isCall(node) && isStatement(node) && pathOf(node) === "Promise.allSettled")
    return { line, covered: [node] };
  if (node.type === "rescue_modifier") return { line, covered: node.children.slice(0, 1) };
  if (isCall(node) && lastNameOf(pathOf(node)) === "catch") {
    const [handler] = argumentsOf(node);
    const covered = node.children.slice(0, 1);
    return handler && isFunction(handler) && dropsError(handler)
      ? { line: handler.line, covered, speaks: handler.has(isCall) }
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
  const handsOn = (node: SyntaxNode): boolean =>
    isThrow(node) ||
    (isReturn(node) && /\b(error|invalid|failed)\b/i.test(node.text)) ||
    (isCall(node) && (REPORTS.test(pathOf(node)) || COLLECTS.test(pathOf(node)))) ||
    (isName(node) && node.text === error && !isLogged(node));
  const selective = body.children.filter((statement) => isForOneKind(statement, error));
  return !body.has((node) => handsOn(node) && !selective.some((statement) => statement.contains(node)));
}

/** `if (error.code === "X") throw error` leaves every other error to the rest of the handler. */
function isForOneKind(statement: SyntaxNode, error: string | undefined): boolean {
  const condition =
    isIf(statement) && !statement.child("alternative") ? partsOfIf(statement).condition : undefined;
  return (
    condition !== undefined &&
    !/!|\bnot\b/.test(condition.text) &&
    condition.has(({ text }) => text === error)
  );
}

/** As a loop of retries does once it has run out of them. */
function isRethrownLater(attempt: SyntaxNode): boolean {
  const last = statementsOf(attempt.above(isFunction)?.child("body")).at(-1);
  return last !== undefined && last.start >= attempt.end && isThrow(last);
}

/** It gives the same input to another call, whose error does reach the caller, as a parser of two formats does. */
function triesAnotherWay(attempt: SyntaxNode, handler: SyntaxNode): boolean {
  const inputsOf = (step: SyntaxNode | undefined): string[] =>
    step && (isReturn(step) || isAssignment(step))
      ? step.all(isCall).flatMap(argumentsOf).flatMap(namesIn)
      : [];
  const [only, ...others] = statementsOf(attempt.child("body"));
  const inHandler = statementsOf(handler.children.at(-1)).at(-1);
  const siblings = statementsOf(attempt.parent);
  const next = only && isReturn(only) ? siblings[siblings.indexOf(attempt) + 1] : undefined;
  const inputs = others.length === 0 ? inputsOf(only) : [];
  return [inHandler, next].flatMap(inputsOf).some((name) => inputs.includes(name));
}
