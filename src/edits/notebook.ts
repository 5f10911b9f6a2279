import { createHash } from "node:crypto";
import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { ByteString } from "../diff/bytes";
import { decode, splitLines } from "../diff/text";
import { listSome } from "../model/text";
import { quote, refusal } from "./refusal";
import { newlineAt, type TextFile, utf8Of } from "./text-file";

type CellEdit = {
  mode: "replace" | "insert" | "delete";
  cellId?: string | undefined;
  source?: string | undefined;
  cellType?: string | undefined;
};

/** A cell's properties, each as its JSON text, so that those not edited keep their spelling. */
type Cell = Map<string, string>;
/** The white space before a cell, and one more level of it. Both are empty in a notebook on one line. */
type Layout = { lead: string; indent: string };

/** The body of a Jupyter notebook with one cell changed. No byte outside that cell and its comma changes. */
export function editNotebook(file: TextFile, edit: CellEdit): ByteString {
  const { path } = file;
  if (file.isLegacy) throw refusal(path, "a notebook's encoding must be UTF-8, and this file's is not.");
  const text = decode(file.body, "utf-8");
  const { root, list } = parseNotebook(path, text);
  const cells = list.children ?? [];
  const layout = layoutOf(text, list, newlineAt(file.body, 0));
  const splice = (start: number, end: number, added: string): ByteString =>
    utf8Of(path, text.slice(0, start) + added + text.slice(end));

  if (edit.mode === "insert") {
    const id = hasCellIds(root)
      ? createHash("sha256")
          .update(text + edit.source)
          .digest("hex")
          .slice(0, 8)
      : undefined;
    const added = spellCell(revise(path, blankCell(id), edit, layout), layout);
    if (edit.cellId !== undefined) {
      const end = endOf(findCell(path, cells, edit.cellId));
      return splice(end, end, `,${layout.lead}${added}`);
    }
    if (cells[0]) return splice(cells[0].offset, cells[0].offset, `${added},${layout.lead}`);
    return splice(
      list.offset + 1,
      endOf(list) - 1,
      layout.lead + added + layout.lead.slice(0, -layout.indent.length),
    );
  }

  const cell = findCell(path, cells, edit.cellId);
  if (edit.mode === "replace") {
    return splice(
      cell.offset,
      endOf(cell),
      spellCell(revise(path, propertiesOf(text, cell), edit, layout), layout),
    );
  }
  const [previous, next] = [cells[cells.indexOf(cell) - 1], cells[cells.indexOf(cell) + 1]];
  if (previous) return splice(endOf(previous), endOf(cell), "");
  return next ? splice(cell.offset, next.offset, "") : splice(list.offset + 1, endOf(list) - 1, "");
}

function parseNotebook(path: string, text: string): { root: Node; list: Node } {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw refusal(
      path,
      `the notebook is not valid JSON: ${printParseErrorCode(errors[0].error)} at line ${line}.`,
    );
  }
  const list = root && findNodeAtLocation(root, ["cells"]);
  if (!root || list?.type !== "array" || list.children?.some(({ type }) => type !== "object")) {
    throw refusal(path, 'this is not a notebook of format 4: it has no list of "cells".');
  }
  return { root, list };
}

/** Cells have ids from format 4.5. Before it, an id makes the notebook invalid. */
function hasCellIds(root: Node): boolean {
  return Number(findNodeAtLocation(root, ["nbformat_minor"])?.value) >= 5;
}

/** By id, or by position from 0 as `cell-3`, which is how agents name cells that have no id. */
function findCell(path: string, cells: readonly Node[], id: string | undefined): Node {
  if (id === undefined) throw refusal(path, "name the cell by its id.");
  const ids = cells.map((cell, index) => String(findNodeAtLocation(cell, ["id"])?.value ?? `cell-${index}`));
  if (ids.indexOf(id) !== ids.lastIndexOf(id)) {
    throw refusal(
      path,
      `cell-${ids.indexOf(id)} and cell-${ids.lastIndexOf(id)} both have the id ${quote(id)}. Use one of those names.`,
    );
  }
  const cell = cells[ids.includes(id) ? ids.indexOf(id) : Number(/^cell-(\d+)$/.exec(id)?.[1])];
  if (!cell)
    throw refusal(
      path,
      `no cell has the id ${quote(id)}. The notebook has ${listSome(ids.map(quote), 10) || "no cells"}.`,
    );
  return cell;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

/** The list of cells is one level deep, so its own line shows how wide a level is. */
function layoutOf(text: string, list: Node, newline: string): Layout {
  const lineStart = text.lastIndexOf("\n", list.offset) + 1;
  const indent = lineStart === 0 ? "" : (/^[ \t]*/.exec(text.slice(lineStart, list.offset))?.[0] ?? "");
  return { lead: indent && newline + indent + indent, indent };
}

function blankCell(id: string | undefined): Cell {
  const cell: Cell = new Map([["metadata", "{}"]]);
  return id === undefined ? cell : cell.set("id", JSON.stringify(id));
}

function propertiesOf(text: string, cell: Node): Cell {
  return new Map(
    (cell.children ?? []).flatMap(({ children: [key, value] = [] }): [string, string][] =>
      key && value ? [[String(key.value), text.slice(value.offset, endOf(value))]] : [],
    ),
  );
}

/** Outputs came from the old source, so they go with it. */
function revise(path: string, cell: Cell, { source, cellType }: CellEdit, layout: Layout): Cell {
  if (source === undefined) throw refusal(path, "the cell's new source is missing.");
  const keysBefore = [...cell.keys()];
  const type = cellType === undefined ? (cell.get("cell_type") ?? '"code"') : JSON.stringify(cellType);
  const lines = splitLines(source).map((line) => JSON.stringify(line));
  const isOneString = cell.get("source")?.startsWith('"');
  cell.set("cell_type", type);
  cell.set(
    "source",
    isOneString
      ? JSON.stringify(source)
      : enclose("[]", lines, { ...layout, lead: layout.lead + layout.indent }),
  );
  if (type === '"code"') {
    cell.set("execution_count", "null").set("outputs", "[]").delete("attachments");
  } else {
    cell.delete("execution_count");
    cell.delete("outputs");
  }
  // Jupyter writes keys in order, so new keys go where it would put them.
  return [...cell.keys()].every((key) => keysBefore.includes(key))
    ? cell
    : new Map([...cell].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function spellCell(cell: Cell, layout: Layout): string {
  const colon = layout.indent === "" ? ":" : ": ";
  return enclose(
    "{}",
    [...cell].map(([key, value]) => JSON.stringify(key) + colon + value),
    layout,
  );
}

function enclose(brackets: "[]" | "{}", items: readonly string[], { lead, indent }: Layout): string {
  if (items.length === 0) return brackets;
  return brackets.charAt(0) + items.map((item) => lead + indent + item).join(",") + lead + brackets.charAt(1);
}
