import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Edit } from "../../src/edits/edit";
import { anyText, bytes, type Tree, utf8, utf16, utf16be } from "../diff/samples";
import { edited, refusalOf } from "./memory-draft";

const BOM = "\xef\xbb\xbf";
const replace = (oldText: string, newText: string, all = false): Edit => ({
  kind: "replace",
  path: "f",
  oldText,
  newText,
  all,
});
const write = (content: string): Edit => ({ kind: "write", path: "f", content });

describe("replacing text", () => {
  test.each([
    ["keeps mixed endings", "x\r\ny\nz", "z", "Z", "x\r\ny\nZ"],
    ["keeps mixed endings inside the match", "x\r\ny\nz\r\n", "x\ny\nz", "x\ny\nZ", "x\r\ny\nZ\r\n"],
    [
      "matches CRLF with LF, and adds CRLF",
      "a\r\nb\r\nc\r\n",
      "a\nb\n",
      "A\nnew\nb\n",
      "A\r\nnew\r\nb\r\nc\r\n",
    ],
    ["adds CRLF from a match on one line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["takes a leading newline whole", "a\r\nb\r\n", "\nb", "", "a\r\n"],
    ["matches LF with CRLF", "a\nb\n", "a\r\nb", "A\r\nB", "A\nB\n"],
    ["changes endings that are spelled out", "a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"],
    ["keeps one BOM", `${BOM}a\n`, "a", "b", `${BOM}b\n`],
    ["keeps one BOM that is quoted", `${BOM}a\n`, "\ufeffa", "\ufeffb", `${BOM}b\n`],
    ["keeps a BOM that was already doubled", `${BOM}${BOM}a\n`, "a", "b", `${BOM}${BOM}b\n`],
    ["keeps Windows-1252", "a\n\x99\n", "a", "b", "b\n\x99\n"],
    ["keeps UTF-16LE", utf16("é\r\nb\r\n"), "é\n", "😀\n\n", utf16("😀\r\n\r\nb\r\n")],
    ["keeps UTF-16BE", utf16be("a\n"), "a", "日", utf16be("日\n")],
    ["adds no final newline", "a\nb", "a", "A", "A\nb"],
    ["appends a line", "p\n", "p\n", "p\nq\n", "p\nq\n"],
    ["inserts dollar signs as typed", "a\n", "a", "$$ $& $'", "$$ $& $'\n"],
    ["fills an empty file", "", "", "é", utf8("é")],
  ])("%s", (_, before, oldText, newText, after) => {
    expect(edited({ f: before }, replace(oldText, newText))).toEqual({ f: after });
  });

  test("replaces all, each with its own line's ending", () => {
    expect(edited({ f: "aaa\r\naa\n" }, replace("aa", "$&\n", true))).toEqual({ f: "$&\r\na\r\n$&\n\n" });
  });

  test.each([
    [
      "x\n\tgo();\n",
      "x\n    go();",
      "y",
      'line 2, where the file has a tab and the edit has spaces: it has "\\tgo();", not "    go();"',
    ],
    ["x\nif (a)\tgo();\n", "(a) go", "y", "line 2, where the file has a tab and the edit has spaces"],
    ["a \nb\n", "a\nb", "y", "line 1, where trailing white space differs"],
    ["x\nHello\n", "hello", "y", "line 2, where the letter case differs"],
    ["x\nconst a = 1;\ny\n", "const a = 2;", "y", 'line 2, where the text differs: it has "const a = 1;"'],
    ["a\n", "a\nb", "y", 'the file ends at line 1, where "b" was expected'],
    ["a\n", "zzz", "y", "No line of the file is like it"],
    ["a\nb\r\na\n", "a", "y", "f: the text to replace occurs 2 times, at lines 1, 3"],
    ["a\r\nb\na\nb\n", "a\nb", "y", "at lines 1, 3"],
    ["aaa", "aa", "y", "occurs 2 times"],
    ["\x93\xfa\nend\n", "end\n", "end\n本\n", "encoding is not UTF-8, and the new text is not ASCII"],
    ["caf\xe9\n", "café", "y", "encoding is not UTF-8, so only its ASCII text can be matched"],
    ["caf\xe9\n", "caf\ufffd", "y", "encoding is not UTF-8"],
    ["\x95\\\n", "\\", "/", "may begin inside a character"],
    ["a\n", "", "y", "the text to replace is empty"],
    ["a\n", "a", "a", "the same"],
    ["a\n", "a", "\ud83d", "surrogate"],
    ["a\0", "a", "b", "binary"],
  ])("refuses %j, %j to %j", (before, oldText, newText, cause) => {
    expect(refusalOf({ f: before }, replace(oldText, newText))).toContain(cause);
  });

  test("changes no byte outside the match", () => {
    fc.assert(
      fc.property(anyText, anyText, (start, end) => {
        expect(edited({ f: `${start}<old>${end}` }, replace("<old>", "new"))).toEqual({
          f: `${start}new${end}`,
        });
      }),
    );
  });
});

describe("writing a whole file", () => {
  test.each([
    ["keeps the BOM and CRLF", `${BOM}a\r\nb\r\n`, "a\nc\n", `${BOM}a\r\nc\r\n`],
    ["does not double the BOM", `${BOM}a\n`, "\ufeffb\n", `${BOM}b\n`],
    ["keeps the endings of repeated lines", "a\nb\r\nc\n", "a\nb\nC\n", "a\nb\r\nC\n"],
    ["takes CRLF that is spelled out", "a\nb\n", "a\r\nb\r\n", "a\r\nb\r\n"],
    ["keeps UTF-16", utf16("a\r\n"), "é\n", utf16("é\r\n")],
    ["keeps legacy bytes that the agent read as U+FFFD", "a\n\x99\n", "b\n\ufffd\n", "b\n\x99\n"],
    ["takes the final newline as given", "a\n", "a", "a"],
    ["replaces a binary", "\0\r\n", "é\n", utf8("é\n")],
  ])("%s", (_, before, content, after) =>
    expect(edited({ f: before }, write(content))).toEqual({ f: after }),
  );

  test("refuses to mix encodings", () => {
    expect(refusalOf({ f: "\x93\xfa\n" }, write("\ufffd\ufffd\n本\n"))).toContain("encoding is not UTF-8");
  });

  test("takes bytes and exact text as they are", () => {
    const tree = { f: `${BOM}a\r\n` };
    expect(edited(tree, { kind: "write", path: "f", content: "b\n", exact: true })).toEqual({ f: "b\n" });
    expect(edited(tree, { kind: "write", path: "f", content: bytes("\x99\n") })).toEqual({ f: "\x99\n" });
  });
});

describe("files", () => {
  const tree: Tree = { f: { run: "a\n" }, link: { link: "f" }, "d/x": "x" };

  test("an edit goes through a link, and a move or a delete takes the link itself", () => {
    const through: Edit = { kind: "replace", path: "link", oldText: "a", newText: "b" };
    expect(
      edited(tree, through, { kind: "move", from: "link", to: "new" }, { kind: "delete", path: "d" }),
    ).toEqual({
      f: { run: "b\n" },
      new: { link: "f" },
    });
  });

  test("a file can be created, and renamed by case alone", () => {
    expect(
      edited({}, { kind: "create", path: "a.md", content: "é" }, { kind: "move", from: "a.md", to: "A.md" }),
    ).toEqual({ "A.md": utf8("é") });
  });

  test.each<[Edit, string]>([
    [{ kind: "create", path: "f", content: "" }, "f: a file of this name already exists"],
    [{ kind: "move", from: "f", to: "link" }, "link: a symlink of this name already exists"],
    [{ kind: "move", from: "no", to: "x" }, "no: there is no such file"],
    [{ kind: "delete", path: "no\n" }, "no\\n: there is no such file"],
    [{ kind: "write", path: "d", content: "" }, "d: this is a folder"],
  ])("%j is refused", (edit, cause) => expect(refusalOf(tree, edit)).toContain(cause));
});
