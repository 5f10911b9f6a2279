import { describe, expect, test } from "vitest";
import type { Edit } from "../../src/edits/edit";
import { utf8 } from "../diff/samples";
import { edited, refusalOf } from "./memory-draft";

const title = { cell_type: "markdown", id: "title", metadata: {}, source: ["# é\n", "text"] };
const fresh = {
  cell_type: "code",
  execution_count: null,
  id: "sum",
  metadata: { w: 1 },
  outputs: [],
  source: ["1 + 1"],
};
const ran = {
  ...fresh,
  execution_count: 3,
  outputs: [{ output_type: "stream", name: "stdout", text: ["2"] }],
};
const edit = (fields: object) => ({ kind: "notebook", path: "n", mode: "replace", ...fields }) as Edit;

describe.each([
  ["as Jupyter saves it", 1, String],
  ["with tabs, CRLF and a BOM", "\t", (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["on one line", 0, String],
])("a notebook %s", (_, indent, save) => {
  // Python writes 1.0, which a round trip through JavaScript would turn into 1.
  const notebook = (cells: object[], minor = 5) => {
    const json = JSON.stringify(
      { cells, metadata: { w: 1 }, nbformat: 4, nbformat_minor: minor },
      null,
      indent,
    );
    return { n: utf8(save(`${json.replace(/("w": ?1)/g, "$1.0")}\n`)) };
  };

  test("has one cell's source replaced, and its stale outputs cleared", () => {
    expect(edited(notebook([title, ran]), edit({ cellId: "sum", source: 'a\n"b"' }))).toEqual(
      notebook([title, { ...fresh, source: ["a\n", '"b"'] }]),
    );
  });

  test("has its own bytes again once the edit is reversed", () => {
    const edits = ["new", "# é\ntext"].map((source) => edit({ cellId: "title", source }));
    expect(edited(notebook([title, ran]), ...edits)).toEqual(notebook([title, ran]));
  });

  test("has a cell change its type", () => {
    expect(edited(notebook([ran]), edit({ cellId: "cell-0", cellType: "markdown", source: "" }))).toEqual(
      notebook([{ cell_type: "markdown", id: "sum", metadata: { w: 1 }, source: [] }]),
    );
  });

  test("has cells inserted first, after another, and when it is empty", () => {
    const added = { cell_type: "code", execution_count: null, metadata: {}, outputs: [], source: ["x"] };
    const insert = (cellId?: string) => edit({ mode: "insert", source: "x", cellId });
    expect(edited(notebook([title], 4), insert())).toEqual(notebook([added, title], 4));
    expect(edited(notebook([title, ran], 4), insert("title"))).toEqual(notebook([title, added, ran], 4));
    expect(edited(notebook([], 4), insert())).toEqual(notebook([added], 4));
    const ids = String(edited(notebook([]), insert(), insert()).n).match(/"id": ?"[0-9a-f]{8}"/g);
    expect(new Set(ids).size).toBe(2);
  });

  test("has the first, the last and the only cell deleted", () => {
    const remove = (cellId: string) => edit({ mode: "delete", cellId });
    expect(edited(notebook([title, ran]), remove("title"))).toEqual(notebook([ran]));
    expect(edited(notebook([title, ran]), remove("sum"))).toEqual(notebook([title]));
    expect(edited(notebook([title]), remove("title"))).toEqual(notebook([]));
  });
});

test.each([
  [
    '{"cells":[{"id":"a"},{}]}',
    { cellId: "b", source: "" },
    'no cell has the id "b". The notebook has "a", "cell-1"',
  ],
  ['{"cells":[{"id":"a"},{"id":"a"}]}', { cellId: "a", source: "" }, "cell-0 and cell-1 both have"],
  ['{"cells":[{"id":"a"}]}', { source: "" }, "name the cell"],
  ['{"cells":[{"id":"a"}]}', { cellId: "a" }, "source is missing"],
  ['{\n"cells":[}', {}, "at line 2"],
  ['{"worksheets":[]}', {}, 'no list of "cells"'],
  ['{"cells":[],"a":"\x99"}', {}, "must be UTF-8"],
])("%j with %j is refused", (n, fields, cause) => expect(refusalOf({ n }, edit(fields))).toContain(cause));
