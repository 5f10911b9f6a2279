import { setImmediate } from "node:timers/promises";
import { isSyntaxError, type SyntaxNode } from "../../syntax/node";
import { type Grammar, parserFor } from "../../syntax/parser";
import type { ChangedFile, Side } from "./changed-file";
import { type Code, NO_CODE, readCode } from "./code/code";
import { isComment } from "./code/nodes";

/** What the parser makes of a changed program. */
export interface Parsed {
  /** Only if each side that exists is free of syntax errors, so that like is compared with like. */
  code?: Record<Side, Code>;
  /** The line of the first syntax error, in a file that had none. */
  brokenAt?: number;
  /** It has a grammar, but is past a limit of the parser. */
  isUnparsed?: boolean;
}

export const UNPARSED: Parsed = { isUnparsed: true };

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.[cm]?jsx?$/, "javascript"],
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.py[iw]?$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
  [/\.cs$/, "c-sharp"],
  [/\.(rb|rake|gemspec|ru)$|(^|\/)(gem|rake)file$/, "ruby"],
  [/\.php$/, "php"],
  [/\.(ba)?sh$/, "bash"],
];

export function grammarOf(foldedPath: string): Grammar | undefined {
  return /\.min\.js$/.test(foldedPath) ? undefined : GRAMMARS.find(([paths]) => paths.test(foldedPath))?.[1];
}

export async function parseChange(file: ChangedFile): Promise<Parsed> {
  // The process stays able to answer between files.
  await setImmediate();
  const [before, after] = [await parseSide(file, "before"), await parseSide(file, "after")];
  if (!before || !after) return UNPARSED;
  if (before.code && after.code) return { code: { before: before.code, after: after.code } };
  return { brokenAt: before.code && before.code !== NO_CODE ? after.errorAt : undefined };
}

async function parseSide(
  file: ChangedFile,
  side: Side,
): Promise<{ code?: Code; errorAt?: number } | undefined> {
  if (file.diff[side].kind !== "file") return { code: NO_CODE };
  const [path, role] = side === "before" ? [file.oldPath, file.oldRole] : [file.path, file.role];
  const grammar = grammarOf(path);
  if (!grammar) return {};
  const tree = (await parserFor(grammar))(file.text(side));
  if (!tree) return undefined;
  const error = firstErrorIn(tree) ?? (grammar === "python" ? misindentedIn(tree) : undefined);
  return error ? { errorAt: error.line } : { code: readCode(tree, grammar, role === "test") };
}

/** An error may span most of the file, and hold a more exact one. */
function firstErrorIn(tree: SyntaxNode): SyntaxNode | undefined {
  const errors = tree.all(isSyntaxError);
  return errors.find((error, index) => !error.contains(errors[index + 1] ?? tree)) ?? errors[0];
}

/** Python's grammar accepts an empty block and uneven indentation. Python does not. */
function misindentedIn(tree: SyntaxNode): SyntaxNode | undefined {
  const indentOf = ({ source, start }: SyntaxNode): string =>
    source.slice(source.lastIndexOf("\n", Math.max(start - 1, 0)) + 1, start).replace(/[\f\ufeff]/g, "");
  return tree
    .all(({ type }) => type === "block" || type === "module")
    .flatMap((block) => {
      const statements = block.children.filter(
        (node) => !isComment(node) && node.type !== "line_continuation",
      );
      const [first] = statements;
      if (!first) return block === tree ? [] : block;
      const indent = block === tree ? "" : indentOf(first);
      return statements.filter(
        (statement) => indentOf(statement) !== indent && !/\S/.test(indentOf(statement)),
      );
    })[0];
}
