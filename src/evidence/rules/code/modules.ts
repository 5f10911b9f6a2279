import type { SyntaxNode } from "../../../syntax/node";
import type { Grammar } from "../../../syntax/parser";
import { groupBy, once } from "../collections";
import {
  argumentsOf,
  isAssignment,
  isCall,
  isClass,
  isFunction,
  isName,
  isString,
  ofType,
  pathOf,
  unquoted,
} from "./nodes";

export interface Import {
  line: number;
  /** As it is written: `./a.js`, `..a.b`, `a.test/b`. */
  module: string;
  /** What is taken from it by name. */
  names: string[];
  /** The code is ready for it to be missing. */
  isOptional: boolean;
}

export interface Definition {
  line: number;
  name: string;
  /** Other files may use it. */
  isExported: boolean;
  /** It is a function or a class, rather than a value or a type. */
  isBehaviour: boolean;
  /** The class that it is a method of. */
  owner?: string;
  /** Its text but for its name and layout, which stays the same through a rename. */
  shape: string;
}

export function importsIn(tree: SyntaxNode): Import[] {
  const uses = once(() => groupBy(tree.all(isName), ({ text }) => text));
  /** What is called on a module that is imported whole, unless the name stands for something else as well. */
  const takenFrom = (module: string): string[] => {
    const others =
      uses()
        .get(module)
        ?.filter(
          ({ field, parent }) =>
            !/^(attribute|property)$/.test(field ?? "") &&
            !parent?.above(({ type }) => type === "import_statement"),
        ) ?? [];
    const isPlain = others.every(({ field }) => field === "object");
    return isPlain
      ? [
          ...new Set(
            others.flatMap(
              ({ parent }) =>
                (parent?.field === "function" && parent.child("attribute", "property")?.text) || [],
            ),
          ),
        ]
      : [];
  };
  return tree
    .all(() => true)
    .flatMap((node) =>
      importedAt(node).map(([module, names = [], alias]) => ({
        line: node.line,
        module,
        names: alias ? [...names, ...takenFrom(alias)] : names,
        isOptional: node.above(isAttempt) !== undefined,
      })),
    );
}

function isAttempt(node: SyntaxNode): boolean {
  if (node.type === "if_statement")
    return /TYPE_CHECKING|sys\.(version|platform)/.test(node.child("condition")?.text ?? "");
  return (
    node.type === "try_statement" && node.children.some(({ type }) => /^(catch|except)_clause$/.test(type))
  );
}

/** `alias` stands for the whole module. */
function importedAt(node: SyntaxNode): [module: string, names?: string[], alias?: string][] {
  const listed = (): string[] =>
    node.children.filter(({ field }) => field === "name").map((name) => (name.child("name") ?? name).text);
  switch (node.type) {
    case "import_statement":
    case "export_statement": {
      const source = node.child("source");
      if (!source)
        return node.type === "import_statement" ? listed().map((module) => [module, [], module]) : [];
      const specifiers = node.all(({ type }) => type === "import_specifier" || type === "export_specifier");
      // The default export of one of Node's own modules is the whole of it.
      const whole = node.children[0]?.children.find(
        (part) => part.type === "namespace_import" || (isName(part) && unquoted(source).startsWith("node:")),
      );
      const names = specifiers.flatMap((specifier) => specifier.child("name")?.text ?? []);
      return [[unquoted(source), names, whole?.all(isName)[0]?.text]];
    }
    case "import_from_statement":
      return [[node.child("module_name")?.text ?? "", listed()]];
    case "import_spec":
      return [[unquoted(node.child("path") ?? node)]];
    case "mod_item":
      return node.child("body") || node.parent?.parent ? [] : [[listed().join()]];
    default:
      return isCall(node) ? importedByCall(node) : [];
  }
}

function importedByCall(call: SyntaxNode): [module: string, names?: string[]][] {
  const callee = call.child("function", "method")?.text ?? "";
  const [source] = /^(require|require_relative|import)$/.test(callee) ? argumentsOf(call) : [];
  if (!source || !isString(source) || /[$#]\{/.test(source.text)) return [];
  const holder = call.parent?.type === "await_expression" ? call.parent.parent : call.parent;
  const pattern = holder?.type === "variable_declarator" ? holder.child("name") : undefined;
  const taken =
    pattern?.type === "object_pattern" ? pattern.children.map((each) => each.child("key") ?? each) : [];
  const module = callee === "require_relative" ? `./${unquoted(source)}` : unquoted(source);
  return [[module, taken.filter(isName).map(({ text }) => text)]];
}

const isDeclared = ofType(
  "variable_declarator export_specifier interface_declaration type_alias_declaration enum_declaration",
  "const_spec var_spec type_spec const_item struct_item enum_item trait_item",
);

/** Functions, classes, methods, types and variables that are not local to a function. */
export function definitionsIn(tree: SyntaxNode, grammar: Grammar): Definition[] {
  return tree
    .all(
      (node) =>
        (isFunction(node) || isClass(node) || isDeclared(node) || isAssignment(node)) &&
        !node.above(isFunction),
    )
    .flatMap((node) => {
      const define = (name: string, isExported: boolean): Definition => ({
        line: node.line,
        name,
        isExported,
        isBehaviour:
          isAssignment(node) ||
          node.type === "export_specifier" ||
          node.has((at) => isFunction(at) || isClass(at)),
        owner: node.above(isClass)?.child("name", "type")?.text,
        shape: node.text.replaceAll(name, "").replace(/\s+/g, ""),
      });
      if (isAssignment(node))
        return assignedNames(node).map(([name, isExported]) => define(name, isExported));
      const name = node.child("alias", "name");
      return name && isName(name) ? define(name.text, isPublic(node, name.text, grammar)) : [];
    });
}

/** CommonJS exports by assigning. */
function assignedNames(assignment: SyntaxNode): [name: string, isExported: boolean][] {
  const [left, right] = [assignment.child("left"), assignment.child("right")];
  const target = left ? pathOf(left) : "";
  const exported = /^(?:module\.)?exports\.(\w+)$/.exec(target)?.[1];
  if (exported) return [[exported, true]];
  if (target !== "module.exports" || right?.type !== "object")
    return left && isName(left) ? [[target, false]] : [];
  const keys = right.children.map((entry) => entry.child("key", "name") ?? entry);
  return keys.filter(isName).map(({ text }) => [text, true]);
}

function isPublic(node: SyntaxNode, name: string, grammar: Grammar): boolean {
  const head = node.source.slice(node.start, node.child("name")?.start);
  switch (grammar) {
    case "python":
    case "ruby":
      return !name.startsWith("_");
    case "go":
      return /^[A-Z]/.test(name);
    case "rust":
      return head.startsWith("pub ");
    case "java":
    case "c-sharp":
    case "php":
      return /\bpublic\b/.test(head);
    default:
      return (
        node.above(({ type }) => type === "export_statement") !== undefined &&
        !/^[_#]/.test(name) &&
        !/\b(private|protected)\b/.test(head)
      );
  }
}
