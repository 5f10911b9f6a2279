import type { SyntaxNode } from "../../../syntax/node";
import {
  argumentsOf,
  isAssignment,
  isCall,
  isFunction,
  isIf,
  isLiteral,
  isMember,
  isName,
  isReturn,
  literalsIn,
  ofType,
  operatorOf,
  partsOfIf,
  pathOf,
  spellingOf,
  statementsOf,
  unquoted,
} from "./nodes";

/** A branch that is taken for particular values, or a row of a table that is looked up by one. */
export interface Branch {
  line: number;
  spelling: string;
  values: string[];
  /** The fixed value that it gives, if that is all that it does. */
  result?: string;
  /** The constant that it is a row of. */
  table?: string;
}

/** A comparison with a limit, such as `weight > MOST`. */
export interface Bound {
  line: number;
  /** Its operands. */
  spelling: string;
  /** The values that the limit itself goes with: the higher for `<` and `>=`, the lower for `<=` and `>`. */
  limitIsWith: "higher" | "lower";
}

const isComparison = ofType("binary binary_expression comparison_operator");
const isLimit = (node: SyntaxNode): boolean => isComparison(node) && /^[<>]=?$/.test(operatorOf(node));
const isCase = ofType("switch_case case_clause expression_case match_arm when switch_label switch_section");
/** `isSpecial = id === 7` and `return usual || id === 7` single out a value as an `if` would. */
const isVerdict = (node: SyntaxNode): boolean =>
  isReturn(node) || isAssignment(node) || node.type === "variable_declarator";
const isList = ofType("array list tuple set");
const isBinding = (node: SyntaxNode): boolean =>
  isAssignment(node) || /^(variable_declarator|const_spec|var_spec|const_item)$/.test(node.type);
const MATCHES =
  /(^|\.)(starts_?with\??|ends_?with\??|includes?\??|contains|has|equals|HasPrefix|HasSuffix)$/i;

export function branchesIn(tree: SyntaxNode): Branch[] {
  const constants = constantsIn(tree);
  const valuesOf = (node: SyntaxNode): string[] => {
    const constant = isName(node) && constants.get(node.text);
    if (constant) return literalsIn(constant);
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
  const branches = tree
    .all((node) => isIf(node) || isCase(node) || (isVerdict(node) && !node.has(isIf)))
    .flatMap((node) => {
      const { condition, consequence } = partsOfBranch(node);
      if (!condition) return [];
      const values = [...new Set(isCase(node) ? valuesOf(condition) : comparedIn(condition))];
      if (values.length === 0) return [];
      // A limit beside such a value narrows the case further.
      values.push(
        ...condition.all(isLimit).flatMap(({ children }) => children.filter(isLiteral).map(unquoted)),
      );
      return {
        line: condition.line,
        spelling: spellingOf(condition),
        values,
        result: fixedResultOf(consequence),
      };
    });
  return [...branches, ...[...constants].flatMap(([name, value]) => rowsOf(name, value))];
}

function partsOfBranch(node: SyntaxNode): { condition?: SyntaxNode; consequence?: SyntaxNode } {
  if (isIf(node)) return partsOfIf(node);
  const last = node.children.at(-1);
  return isCase(node) ? { condition: node.children[0], consequence: last } : { condition: last };
}

function rowsOf(table: string, { children }: SyntaxNode): Branch[] {
  return children.flatMap((row) => {
    const [key, value] = row.type === "pair" ? [row.child("key"), row.child("value")] : [];
    if (!key || !value || !isLiteral(value)) return [];
    const values = isName(key) ? [key.text] : literalsIn(key);
    return { line: row.line, spelling: spellingOf(row), values, result: unquoted(value), table };
  });
}

export function boundsIn(tree: SyntaxNode): Bound[] {
  const isFixed = (node: SyntaxNode): boolean => isLiteral(node) || /^[A-Z][A-Z\d_]+$/.test(node.text);
  return tree.all(isLimit).flatMap((node): Bound[] => {
    const [left, right, third] = node.children;
    if (!left || !right || third) return [];
    const limitIsWith = /^(<|>=)$/.test(operatorOf(node)) === isFixed(left) ? "lower" : "higher";
    return [{ line: node.line, spelling: `${spellingOf(left)} ${spellingOf(right)}`, limitIsWith }];
  });
}

/** The value of each variable at the top of the file, and of each that is a list of fixed values. */
function constantsIn(tree: SyntaxNode): Map<string, SyntaxNode> {
  return new Map(
    tree.all(isBinding).flatMap((node) => {
      const [name, value] = [node.child("name", "left"), node.child("value", "right")];
      if (!name || !value) return [];
      const isFixed = node.above(isFunction)
        ? isList(value) && value.children.every(isLiteral)
        : !value.has(isFunction);
      return isFixed ? [[name.text, value]] : [];
    }),
  );
}

function fixedResultOf(consequence: SyntaxNode | undefined): string | undefined {
  const [only, ...others] = statementsOf(consequence);
  const value = only && isAssignment(only) ? only.child("right") : only;
  if (!only || !value || others.length > 0 || !(isReturn(only) || isLiteral(value))) return undefined;
  const [literal, ...more] = literalsIn(value);
  return more.length === 0 && !value.has((node) => isName(node) && /^[a-z]/.test(node.text))
    ? literal
    : undefined;
}
