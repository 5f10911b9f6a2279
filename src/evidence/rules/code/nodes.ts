import type { SyntaxNode } from "../../../syntax/node";

// What the grammars call the things that their languages have in common.

type Test = (node: SyntaxNode) => boolean;

export function ofType(...lists: string[]): Test {
  const types = new Set(lists.flatMap((list) => list.split(" ")));
  return ({ type }) => types.has(type);
}

export const isComment = ofType("comment line_comment block_comment html_comment");
export const isString = ofType(
  "string template_string interpreted_string_literal raw_string_literal string_literal verbatim_string_literal",
  "interpolated_string_expression raw_string encapsed_string heredoc_body regex",
);
const isNumber = ofType(
  "number integer float int_literal float_literal integer_literal real_literal",
  "decimal_integer_literal decimal_floating_point_literal",
);
export const isName = ofType(
  "identifier property_identifier shorthand_property_identifier shorthand_property_identifier_pattern",
  "private_property_identifier field_identifier type_identifier constant name word",
);
export const isCall = ofType(
  "call call_expression method_invocation invocation_expression macro_invocation command",
  "function_call_expression member_call_expression scoped_call_expression",
);
export const isMember = ofType(
  "member_expression attribute selector_expression field_expression member_access_expression",
  "scoped_identifier scope_resolution field_access",
);
export const isFunction = ofType(
  "function_declaration generator_function_declaration function_definition function_item function_expression",
  "method method_definition method_declaration singleton_method constructor_declaration arrow_function",
);
export const isClass = ofType(
  "class class_declaration abstract_class_declaration class_definition impl_item",
);
export const isIf = ofType(
  "if if_statement if_expression if_modifier unless unless_modifier elif_clause elsif",
  "ternary_expression conditional_expression conditional",
);
export const isLoop = ofType(
  "for for_statement for_in_statement for_expression enhanced_for_statement foreach_statement",
);
export const isAssignment = ofType(
  "assignment assignment_expression assignment_statement augmented_assignment augmented_assignment_expression",
  "operator_assignment compound_assignment_expr",
);
export const isReturn = ofType("return return_statement return_expression");

const isArgumentList = ofType("arguments argument_list token_tree");
const isWrapper = ofType(
  "parenthesized_expression await await_expression try_expression non_null_expression command_name argument",
);
const isBlock = ofType(
  "block statement_block statement_list compound_statement body_statement then block_body",
);
const isBareStatement = ofType("expression_statement");
const isThrowStatement = ofType("throw_statement throw_expression raise_statement");

export function isLiteral(node: SyntaxNode): boolean {
  return isString(node) || isNumber(node) || node.type === "simple_symbol";
}

/** The same for any way of quoting it. */
export function unquoted({ text }: SyntaxNode): string {
  return text.replace(/^[a-z@$]{0,2}["'`]{1,3}|["'`]{1,3}$|^:/gi, "");
}

export function literalsIn(node: SyntaxNode): string[] {
  return node.all(isLiteral).map(unquoted);
}

export function namesIn(node: SyntaxNode): string[] {
  return node.all(isName).map(({ text }) => text);
}

/** The same for any layout and quoting. */
export function spellingOf({ text }: SyntaxNode): string {
  return text.replace(/[\s"'`;,()]+/g, "");
}

/** Without brackets or `await` around it. */
export function unwrapped(node: SyntaxNode): SyntaxNode {
  const inner = isWrapper(node) && node.children.at(-1);
  return inner ? unwrapped(inner) : node;
}

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  const listed = call.children.find(isArgumentList)?.children;
  return (listed ?? call.children.filter(({ field }) => field === "argument"))
    .filter((node) => !isComment(node))
    .map(unwrapped);
}

/** The names that lead to a call or a member: `expect(a).not.toBe(b)` gives `expect.not.toBe`. */
export function pathOf(outer: SyntaxNode): string {
  const node = unwrapped(outer);
  if (node.type === "generic_name") return node.children[0]?.text ?? "";
  if (!isCall(node) && !isMember(node)) return node.children.length === 0 ? node.text : "_";
  const isStep = (child: SyntaxNode): boolean =>
    !isArgumentList(child) && !isComment(child) && !/argument|block|chain|redirect/.test(child.field ?? "");
  return node.children.filter(isStep).map(pathOf).join(".");
}

export function lastNameOf(path: string): string {
  return path.slice(path.lastIndexOf(".") + 1);
}

/** The last name of each function that is called at or below a node. */
export function calleesIn(node: SyntaxNode): string[] {
  return node.all(isCall).map((call) => lastNameOf(pathOf(call)));
}

/** Its result is not used. */
export function isStatement({ parent }: SyntaxNode): boolean {
  if (!parent) return false;
  return isWrapper(parent) ? isStatement(parent) : isBareStatement(parent) || isBlock(parent);
}

/** Those of a block, or the node itself if it is a single one. */
export function statementsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  if (!node || isComment(node)) return [];
  return isBlock(node) || isBareStatement(node) ? node.children.flatMap(statementsOf) : [unwrapped(node)];
}

export function isThrow(node: SyntaxNode): boolean {
  return (
    isThrowStatement(node) ||
    ((isCall(node) || isName(node)) &&
      isStatement(node) &&
      /^(raise|panic|bail|abort)$/.test(pathOf(node))) ||
    (node.type === "call" && node.child("method")?.text === "raise")
  );
}

/** What an `if` tests, and what it then does. */
export function partsOfIf(node: SyntaxNode): { condition?: SyntaxNode; consequence?: SyntaxNode } {
  const condition = node.child("condition");
  // Python names neither part of `a if b else c`.
  if (!condition) return { condition: node.children[1], consequence: node.children[0] };
  return { condition: unwrapped(condition), consequence: node.child("consequence", "body") };
}

/** The sign or word between the first two operands. */
export function operatorOf({ children: [left, right], source }: SyntaxNode): string {
  return left && right ? source.slice(left.end, right.start).trim() : "";
}

/** Its own, or that of the variable, property or route that it is given to. */
export function nameOfFunction(node: SyntaxNode): string | undefined {
  const { parent } = node;
  const named =
    node.child("name") ?? (/^(value|right)$/.test(node.field ?? "") && parent?.child("name", "key", "left"));
  if (named) return lastNameOf(named.text);
  const [first] = parent && isArgumentList(parent) ? parent.children : [];
  return first && isString(first) && parent?.parent
    ? `${pathOf(parent.parent)} ${unquoted(first)}`
    : undefined;
}

export function isNamedFunction(node: SyntaxNode): boolean {
  return isFunction(node) && nameOfFunction(node) !== undefined;
}

const isAnnotation = ofType("decorator attribute_item attribute_list annotation marker_annotation");

/** Its decorators, annotations or attributes. */
export function annotationsOf(definition: SyntaxNode): SyntaxNode[] {
  const own = definition.children.flatMap((child) => (child.type === "modifiers" ? child.children : child));
  const siblings = definition.parent?.children ?? [];
  const end = siblings.indexOf(definition);
  let start = end;
  while (start > 0 && [isAnnotation, isComment].some((is) => is(siblings[start - 1] ?? definition))) start--;
  return [...siblings.slice(start, end), ...own].filter(isAnnotation);
}

export function lastLineOf({ line, text }: SyntaxNode): number {
  return line + text.split("\n").length - 1;
}
