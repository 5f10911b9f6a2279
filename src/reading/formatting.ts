import { setImmediate } from "node:timers/promises";
import { diffLines } from "../diff/line-diff";
import { splitLines } from "../diff/text";
import { grammarOf } from "../evidence/rules/parsed";
import type { DiffLine } from "../model/file-diff";
import { foldPath } from "../model/paths";
import { count } from "../model/text";
import { isSyntaxError, type SyntaxNode } from "../syntax/node";
import { type Grammar, parserFor } from "../syntax/parser";
import { type Edit, type Foldable, type Found, isFree, linesOf } from "./folding";

/** Parsing takes a second or two for each mebibyte. What is not reached stays unfolded. */
const MOST_PARSED_CHARACTERS = 2 * 1024 * 1024;
const MOST_PARSES_PER_FILE = 16;
/** Their formatters also choose quotes, semicolons, trailing commas and some parentheses. */
const SCRIPTS: readonly Grammar[] = ["javascript", "typescript", "tsx"];
/** Where parentheses around a whole value change nothing. */
const TAKES_ANY_VALUE = ["return_statement", "variable_declarator", "arrow_function"];
/** The comparison can cut one rewrapped statement into several pieces. */
const MOST_PIECES_JOINED = 8;
/** Nodes in which every space counts. */
const LITERAL = /string|template|heredoc|nowdoc|regex|char|rune|text/;

/** An edit, with the index of the old line at which it starts. */
interface Placed extends Edit {
  at: number;
}

/**
 * Edits that change the layout alone: the old file with them applied has the same syntax tree. So a space in a
 * string, Python's indentation and a line break after `return` are all changes to be read.
 */
export async function formattingIn(files: readonly Foldable[]): Promise<Found[]> {
  const lines = new Map<Foldable, DiffLine[]>();
  const room = { characters: MOST_PARSED_CHARACTERS };
  for (const file of files) {
    const proven = await layoutEditsOf(file, room);
    if (proven.length > 0) lines.set(file, proven.flatMap(linesOf));
  }
  const amount = [...lines.values()].reduce((sum, { length }) => sum + length, 0);
  const title = `Formatting alone, ${count(amount, "line")} in ${count(lines.size, "file")}`;
  return amount > 0 ? [{ kind: "formatting", title, details: [], lines }] : [];
}

async function layoutEditsOf(file: Foldable, room: { characters: number }): Promise<Edit[]> {
  const path = foldPath(file.diff.path);
  const grammar = path.endsWith(".json") ? "javascript" : grammarOf(path);
  if (!grammar || file.diff.before.kind !== "file" || file.diff.after.kind !== "file") return [];
  const isScript = SCRIPTS.includes(grammar) && !path.endsWith(".json");
  const candidates = candidatesIn(file, isScript ? /[\s;,'"()]/g : /\s/g);
  // A blank line here and there is no reformatting.
  if (!candidates.some(({ removed, added }) => removed.length > 0 && added.length > 0)) return [];

  await setImmediate();
  const parse = await parserFor(grammar);
  const oldLines = splitLines(file.textOf("before"));
  let parsesLeft = MOST_PARSES_PER_FILE;
  const shapeWith = (edits: readonly Placed[]): string | undefined => {
    if (parsesLeft-- <= 0 || room.characters <= 0) return undefined;
    const text = applied(oldLines, edits);
    room.characters -= text.length;
    const tree = parse(text);
    return tree && !tree.has(isSyntaxError) ? shapeOf(tree, isScript) : undefined;
  };
  const original = shapeWith([]);
  const extend = (proven: Placed[], edits: Placed[]): Placed[] => {
    if (shapeWith([...proven, ...edits]) === original) return [...proven, ...edits];
    if (edits.length === 1 || parsesLeft <= 0) return proven;
    const half = edits.length >> 1;
    return extend(extend(proven, edits.slice(0, half)), edits.slice(half));
  };
  return original === undefined ? [] : extend([], candidates);
}

/** The smallest edits whose two sides differ only in `layout`. */
function candidatesIn(file: Foldable, layout: RegExp): Placed[] {
  const bare = (lines: readonly DiffLine[]): string[] => lines.map(({ text }) => text.replace(layout, ""));
  const pieces: Placed[] = [];
  let growth = 0;
  for (const { removed, added } of file.edits) {
    const start = (removed[0]?.oldLine ?? (added[0]?.newLine ?? 0) - growth) - 1;
    growth += added.length - removed.length;
    let [oldAt, newAt] = [0, 0];
    const cutAt = (oldEnd: number, newEnd: number): void => {
      pieces.push({
        at: start + oldAt,
        removed: removed.slice(oldAt, oldEnd),
        added: added.slice(newAt, newEnd),
      });
      [oldAt, newAt] = [oldEnd, newEnd];
    };
    for (const { oldStart, oldEnd, newEnd } of diffLines(bare(removed), bare(added))) {
      while (oldAt < oldStart) cutAt(oldAt + 1, newAt + 1);
      cutAt(oldEnd, newEnd);
    }
    while (oldAt < removed.length) cutAt(oldAt + 1, newAt + 1);
  }
  const candidates: Placed[] = [];
  for (let index = 0; index < pieces.length; index++) {
    const joined: Placed = { at: pieces[index]?.at ?? 0, removed: [], added: [] };
    for (const [offset, { at, removed, added }] of pieces
      .slice(index, index + MOST_PIECES_JOINED)
      .entries()) {
      if (at !== joined.at + joined.removed.length) break;
      [joined.removed, joined.added] = [joined.removed.concat(removed), joined.added.concat(added)];
      if (bare(joined.removed).join("") !== bare(joined.added).join("")) continue;
      if (isFree(file, joined)) candidates.push(joined);
      index += offset;
      break;
    }
  }
  return candidates;
}

function applied(oldLines: readonly string[], edits: readonly Placed[]): string {
  let [result, oldAt] = ["", 0];
  for (const { at, removed, added } of edits) {
    result += oldLines.slice(oldAt, at).join("") + added.map(({ text, ending }) => text + ending).join("");
    oldAt = at + removed.length;
  }
  return result + oldLines.slice(oldAt).join("");
}

/** All of a tree but its layout. */
function shapeOf(node: SyntaxNode, isScript: boolean): string {
  const { type, text, children, source } = node;
  if (type.includes("comment")) return JSON.stringify(text.trim().replace(/\s*\n\s*/g, "\n"));
  if (isScript && type === "string") return `string${JSON.stringify(text.slice(1, -1))}`;
  const [inner, ...others] = children;
  const isWrapping = type === "parenthesized_expression" && TAKES_ANY_VALUE.includes(node.parent?.type ?? "");
  if (isScript && isWrapping && inner && others.length === 0) return shapeOf(inner, isScript);
  const isTemplate = isScript && (type === "template_string" || type === "template_substitution");
  const isWord = children.length === 0 && !/^[([{][\s,]*[)\]}]$|^\w+\s*;?$/.test(text);
  if (isWord || (LITERAL.test(type) && !isTemplate)) return type + JSON.stringify(text);

  const between = (start: number, end: number): string => {
    if (type === "template_string") return JSON.stringify(source.slice(start, end));
    const tokens = source.slice(start, end).replace(/\s/g, "");
    const endsList = start > node.start && /^,[)\]}]$/.test(tokens);
    return isScript ? tokens.slice(Number(endsList)).replaceAll(";", "") : tokens;
  };
  let [shape, at] = ["", node.start];
  for (const child of children) {
    shape += `${between(at, child.start)} ${child.field ?? ""}:${shapeOf(child, isScript)} `;
    at = child.end;
  }
  return `${type}<${shape}${between(at, node.end)}>`;
}
