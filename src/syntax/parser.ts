import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { disk } from "../disk/disk";
import { exists } from "../disk/files";
import type GRAMMARS from "./grammars.json";
import { SyntaxNode } from "./node";

/** The build packages those that grammars.json lists. */
export type Grammar = keyof typeof GRAMMARS;

/** Undefined for a text that is past a limit. Text with syntax errors still has a tree. */
export type Parse = (text: string, limits?: Limits) => SyntaxNode | undefined;

export interface Limits {
  length: number;
  depth: number;
  steps: number;
}

export const LONGEST_PARSED_TEXT = 512 * 1024;
/** Within this, code that walks a tree may recurse. */
const DEEPEST_TREE = 400;
const FOR_FILES: Limits = {
  length: LONGEST_PARSED_TEXT,
  depth: DEEPEST_TREE,
  steps: Number.POSITIVE_INFINITY,
};
const STEPS_PER_REPORT = 100;
/**
 * Several times what the longest ordinary text takes. Counting steps is not enough, as each costs more than the
 * last while the parser looks for a way past errors. It is the processor's time, so a busy machine refuses no more.
 */
const MOST_MICROSECONDS = 1_500_000;
/** Most texts take less than this, and are spared the system call that reads the processor's time. */
const UNCOUNTED_MICROSECONDS = 10_000;
/** The parser asks for text a piece at a time, which lets it be stopped in the middle of a token. */
const PIECE_LENGTH = 1024;

const parsers = new Map<Grammar, Promise<Parse>>();
let runtime: Promise<{ folder: string; treeSitter: typeof TreeSitter }> | undefined;

/** Nothing of tree-sitter is loaded until this is called, and then only the grammar that is asked for. */
export function parserFor(grammar: Grammar): Promise<Parse> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function loadRuntime(): NonNullable<typeof runtime> {
  // Optimizing a grammar takes over a second in the background, and the process cannot exit until it is done.
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  const load = createRequire(__filename);
  const packaged = join(__dirname, "grammars");
  const folder = exists(packaged) ? packaged : dirname(load.resolve("@vscode/tree-sitter-wasm"));
  const treeSitter: typeof TreeSitter = load(join(folder, "tree-sitter.js"));
  await treeSitter.Parser.init();
  return { folder, treeSitter };
}

async function loadParser(grammar: Grammar): Promise<Parse> {
  runtime ??= loadRuntime();
  const { folder, treeSitter } = await runtime;
  const language = await treeSitter.Language.load(disk.read(join(folder, `tree-sitter-${grammar}.wasm`)));
  const parser = new treeSitter.Parser().setLanguage(language);
  return (text, limits = FOR_FILES) => {
    const tree = text.length <= limits.length && parseWithinLimits(parser, text, limits);
    if (!tree) return undefined;
    const cursor = tree.walk();
    try {
      return copyTree(cursor, text, limits.depth);
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

function parseWithinLimits(
  parser: TreeSitter.Parser,
  text: string,
  limits: Limits,
): TreeSitter.Tree | undefined {
  const began = performance.now();
  let start: NodeJS.CpuUsage | undefined;
  let steps = 0;
  // The clock is far cheaper to read, and is asked thousands of times.
  const isSpent = (): boolean => {
    const microseconds = (performance.now() - began) * 1000;
    if (microseconds > UNCOUNTED_MICROSECONDS) start ??= process.cpuUsage();
    return (
      steps > limits.steps ||
      (microseconds > MOST_MICROSECONDS && process.cpuUsage(start).user > MOST_MICROSECONDS)
    );
  };
  const read = (at: number): string => (isSpent() ? "" : text.slice(at, at + PIECE_LENGTH));
  const progressCallback = (): boolean => {
    steps += STEPS_PER_REPORT;
    return isSpent();
  };
  const tree = parser.parse(read, null, { progressCallback });
  if (tree && !isSpent()) return tree;
  tree?.delete();
  // It would otherwise resume where it was stopped.
  parser.reset();
  return undefined;
}

/** Tree-sitter's own nodes live in memory that has to be freed by hand, and are slow to read twice. */
function copyTree(cursor: TreeSitter.TreeCursor, source: string, deepest: number): SyntaxNode | undefined {
  const lineStarts = [...source.matchAll(/\n/g)].map(({ index }) => index + 1);
  let line = 1;
  const hasErrors = cursor.currentNode.hasError;
  const copy = (parent: SyntaxNode | undefined, depth: number): SyntaxNode | undefined => {
    const { startIndex, endIndex } = cursor;
    while ((lineStarts[line - 1] ?? Number.POSITIVE_INFINITY) <= startIndex) line++;
    const type = startIndex === endIndex && cursor.nodeIsMissing ? "MISSING" : cursor.nodeType;
    const field = cursor.currentFieldName ?? undefined;
    const node = new SyntaxNode(type, field, parent, line, startIndex, endIndex, source);
    if (!cursor.gotoFirstChild()) return node;
    do {
      if (!cursor.nodeIsNamed && !(hasErrors && cursor.nodeIsMissing)) continue;
      const child = depth < deepest && copy(node, depth + 1);
      if (!child) return undefined;
      node.children.push(child);
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return node;
  };
  return copy(undefined, 0);
}
