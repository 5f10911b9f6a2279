import { describe, expect, test } from "vitest";
import { canonicalChanges } from "../../src/diff/canonical";
import { digestOf } from "../../src/diff/digest";
import { DIRECTORY } from "../../src/model/file-state";
import { type Content, MemoryBlobs } from "../support/deltas";
import { numbered } from "./samples";

type Files = Record<string, [Content, Content]>;
const blobs = new MemoryBlobs();
const link = (target: string) => ({ kind: "symlink", target }) as const;

function changesOf(files: Files) {
  const deltas = blobs.deltas(files);
  const changes = canonicalChanges(deltas, blobs.read);
  expect(canonicalChanges(deltas.toReversed(), blobs.read)).toEqual(changes);
  return changes.map(({ kind, from, path }) => [kind, from, path].filter(Boolean).join(" "));
}

describe("the canonical diff", () => {
  test.each<[string, Files, string[]]>([
    [
      "orders by path",
      { b: ["x", "y"], a: [null, "z"], c: ["w", null] },
      ["create a", "modify b", "delete c"],
    ],
    ["leaves out what did not change", { a: ["x", blobs.state("x", 0o664)] }, []],
    [
      "tells a mode from content",
      { a: ["x", blobs.state("x", 0o755)], b: ["x", blobs.state("y", 0o755)] },
      ["mode a", "modify b"],
    ],
    [
      "calls a change of type a modification",
      { a: ["x", link("x")], b: ["x", DIRECTORY], "b/c": [null, "y"] },
      ["modify a", "modify b", "create b/c"],
    ],
    [
      "shows only empty folders",
      { a: [null, DIRECTORY], "a-x": [DIRECTORY, null], "a/b": [null, DIRECTORY] },
      ["delete a-x", "create a/b"],
    ],
    [
      "pairs equal files and links",
      { a: ["\0x", null], b: [null, "\0x"], c: [link("t"), null], d: [null, link("t")] },
      ["rename a b", "rename c d"],
    ],
    ["never pairs empty files", { a: ["", null], b: [null, ""] }, ["delete a", "create b"]],
    [
      "pairs copies by name first",
      { "a/x": ["1", null], "a/y": ["1", null], "b/y": [null, "1"], "c/x": [null, "1"] },
      ["rename a/y b/y", "rename a/x c/x"],
    ],
    ["uses a source once", { a: ["1", null], b: [null, "1"], c: [null, "1"] }, ["rename a b", "create c"]],
    [
      "pairs the most similar file",
      { a: [numbered(20), null], b: [null, numbered(14)], c: [null, numbered(19)] },
      ["create b", "rename a c"],
    ],
    [
      "sees through new line endings",
      { a: [numbered(5), null], b: [null, numbered(5).replaceAll("\n", "\r\n")] },
      ["rename a b"],
    ],
    [
      "does not pair files that share under half",
      { a: [numbered(20), null], b: [null, numbered(8)] },
      ["delete a", "create b"],
    ],
  ])("%s", (_, files, expected) => expect(changesOf(files)).toEqual(expected));

  test("pairs thousands of edited files that share a header", () => {
    const files: Files = {};
    for (let index = 0; index < 2000; index++) {
      files[`old/${index}`] = [`${numbered(10)}name ${index}\n`, null];
      files[`new/${index}.ts`] = [null, `${numbered(10)}name ${index}\nmore\n`];
    }
    expect(changesOf(files).filter((change) => /^rename old\/(\d+) new\/\1\.ts$/.test(change))).toHaveLength(
      2000,
    );
  });
});

describe("the digest", () => {
  test("does not depend on order or umask", () => {
    const deltas = blobs.deltas({ a: ["x", "y"], b: [null, "z"] });
    const other = blobs.deltas({ a: ["x", blobs.state("y", 0o664)], b: [null, "z"] }).reverse();
    expect(digestOf(other)).toBe(digestOf(deltas));
    expect(digestOf(deltas)).toMatch(/^[0-9a-f]{64}$/);
  });

  test("differs for every difference", () => {
    const variants: Files[] = [
      {},
      { a: ["x", "y"] },
      { a: ["y", "x"] },
      { a: ["z", "y"] },
      { a: ["x", blobs.state("y", 0o755)] },
      { "a\udc80": ["x", "y"] },
      { "a\udc81": ["x", "y"] },
      { "a\ufffd": ["x", "y"] },
      { a: [link("x"), link("symlink y")] },
      { a: [link("xsymlink "), link("y")] },
    ];
    expect(new Set(variants.map((files) => digestOf(blobs.deltas(files)))).size).toBe(variants.length);
  });
});
