import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parsePatch } from "../../src/edits/parse-patch";
import { AnteroomError } from "../../src/model/errors";
import { LIMITS } from "../../src/model/limits";
import { anyTwoTrees, bytes, numbered, patchBetween, spell, type Tree, utf8, utf16 } from "../diff/samples";
import { edited, refusalOf } from "./memory-draft";

const BOM = "\xef\xbb\xbf";
const apply = (tree: Tree, patch: string) => edited(tree, { kind: "patch", patch: bytes(patch) });
const refusal = (tree: Tree, patch: string) => refusalOf(tree, { kind: "patch", patch: bytes(patch) });
const unified = (hunks: string) => `--- a/f\n+++ b/f\n${hunks}`;
const begin = (body: string) => `*** Begin Patch\n${body}*** End Patch\n`;
const update = (hunks: string) => begin(`*** Update File: f\n${hunks}`);

describe.each([
  ["a unified diff", (lines: string) => unified(`@@\n${lines}`)],
  ["a Begin Patch", (lines: string) => update(`@@\n${lines}`)],
])("%s", (_, patchOf) => {
  test.each([
    ["keeps mixed endings", "x\r\ny\nz", " x\n y\n-z\n+Z\n", "x\r\ny\nZ"],
    ["adds CRLF to a CRLF file", "a\r\nb\r\n", " a\n-b\n+B\n+C\n", "a\r\nB\r\nC\r\n"],
    ["keeps one BOM", `${BOM}a\n`, "-a\n+b\n", `${BOM}b\n`],
    ["keeps one BOM that it quotes", `${BOM}a\n`, `-${BOM}a\n+${BOM}b\n`, `${BOM}b\n`],
    ["keeps Windows-1252", "a\n\x99\n", "-a\n+b\n", "b\n\x99\n"],
    ["keeps UTF-16", utf16("é\r\n"), utf8("-é\n+日\n"), utf16("日\r\n")],
    ["adds no final newline", "a\nb", "-a\n+A\n b\n", "A\nb"],
    ["appends a line", "p\n", "+q\n", "p\nq\n"],
    ["appends to a file without a final newline", "o\r\np", " p\n+q\n", "o\r\np\r\nq"],
    ["takes an empty line as context", "a\n\nb\n", " a\n\n-b\n+B\n", "a\n\nB\n"],
    ["takes empty lines between hunks", "a\nb\nc\n", "-a\n+A\n\n\n@@\n-c\n+C\n\n", "A\nb\nC\n"],
  ])("%s", (_, before, lines, after) => expect(apply({ f: before }, patchOf(lines))).toEqual({ f: after }));

  test.each([
    [
      "x\n\ty\n",
      " x\n-  y\n+z\n",
      "f: the hunk at line 3 of the patch does not match. The nearest is line 2, where the file has a tab",
    ],
    ["a\nb\na\n", "-a\n+A\n", "matches at lines 1, 3"],
    ["a\nb\n", "-b\n+B\n@@\n-a\n+A\n", "matches at line 1, before the previous hunk ends"],
    ["\x93\xfa\n", utf8("+本\n"), "encoding is not UTF-8"],
    [utf8("é\n"), "+\xe9\n", "encoding is UTF-8, and the new text is in another"],
    [
      "a\nb\nc\n",
      "-a\n+A\nb\n-c\n+C\n",
      'Line 6 of the patch: each line of a hunk starts with a space, "+" or "-", but this is "b"',
    ],
    ["a\rb\r", "-a\n+A\n", "lines end in CR alone"],
    ["a\n", "-a\n+a\n", "changes nothing"],
  ])("refuses %j with %j", (before, lines, cause) =>
    expect(refusal({ f: before }, patchOf(lines))).toContain(cause),
  );
});

describe("a patch as people save it", () => {
  const before = { f: numbered(20), gone: "bye\n" };
  const after = { f: numbered(20, { 2: utf8("é\n"), 18: "```\n" }), new: "hi\n" };
  const git = spell(patchBetween(before, after));
  const formats = {
    git,
    unified: git.replace(/^(diff|index|new file|deleted file) .*\n/gm, ""),
    begin: begin(
      utf8(
        "*** Update File: f\n-line 2\n+é\n@@\n-line 18\n+```\n*** Delete File: gone\n*** Add File: new\n+hi\n",
      ),
    ),
  };
  const ways: Record<string, (patch: string) => string> = {
    clean: (patch) => patch,
    "with CRLF": (patch) => patch.replaceAll("\n", "\r\n"),
    "in a fence with no last newline": (patch) => `\`\`\`\n${patch}\`\`\``.replaceAll("\n", "\r\n"),
    "with a BOM": (patch) => BOM + patch,
    "as UTF-16": (patch) => utf16(bytes(patch).toString().replaceAll("\n", "\r\n")),
    "with empty lines around it": (patch) => `\n\n${patch}\n  \n`,
    "in a fence": (patch) => `Here it is:\n\n\`\`\`diff\n${patch}\`\`\`\n\n- It adds a file.\n`,
    "in a mail": (patch) =>
      `From: A <a@example.com>\nSubject: [PATCH] x\n\n- why\n---\n f | 2 +-\n\n${patch}-- \n2.39.5\n\n`,
    "in a heredoc": (patch) => `apply_patch <<'EOF'\n${patch}EOF\n`,
    "with counts too low": (patch) => patch.replace(/^@@ -(\d+),\d+ \+(\d+),\d+/gm, "@@ -$1,0 +$2,0"),
    "with counts too high": (patch) => patch.replace("@@ -1,5 +1,5", "@@ -1,50 +1,9"),
    "with wrong line numbers": (patch) => patch.replace("@@ -15,", "@@ -11,"),
  };

  for (const [format, patch] of Object.entries(formats)) {
    test.each(Object.entries(ways))(`${format}, %s`, (_, save) =>
      expect(apply(before, save(patch))).toEqual(after),
    );
  }

  test.each([
    ["", "it is empty"],
    ["hello\n", "it changes no file"],
    [git.replaceAll("\n", "\r"), "CR alone"],
    [git.replace(/^/gm, "\x1b[1m"), "colour codes"],
    [git.replace(/^/gm, "  "), "at the start of a line"],
    [git.slice(0, git.indexOf(" line 5")), "cut off, or the counts are wrong"],
    [git.slice(0, git.indexOf("--- a/f")), "may be cut off"],
    [git.slice(0, -2), "stops inside this line"],
    [`${git}diff --git a/f b/g\nsimilarity index 100%\nrename from f\nrename to g`, "stops inside this line"],
    ["\x8f\r\x02\x1b[\xe9\n\x11", "binary data"],
    [formats.begin.replace("*** End Patch\n", ""), "may be cut off"],
    [`cd sub && apply_patch <<'EOF'\n${formats.begin}EOF\n`, 'depend on a "cd"'],
    [`${formats.begin}*** Delete File: f\n`, 'comes after "*** End Patch"'],
  ])("is refused with the cause (%#)", (patch, cause) => expect(refusal(before, patch)).toContain(cause));

  test.each(["git", "unified", "begin"] as const)(
    "%s, cut inside any line, never lands part of it",
    (format) => {
      const patch = formats[format];
      const accepted: string[] = [];
      for (let cut = 1; cut < patch.length; cut++) {
        if (patch[cut - 1] === "\n") continue;
        const [result] = attempt(patch.slice(0, cut));
        if (!result) continue;
        accepted.push(patch.slice(patch.lastIndexOf("\n", cut - 1) + 1, cut));
        expect([result], accepted.at(-1)).toEqual(attempt(patch.slice(0, patch.indexOf("\n", cut) + 1)));
      }
      expect(accepted).toContain(format === "begin" ? "*** End Patch" : " line 5");
    },
  );

  function attempt(patch: string) {
    try {
      return [apply(before, patch)];
    } catch {
      return [];
    }
  }

  test("is refused over the limit", () => {
    const patch = new Uint8Array(LIMITS.patchBytes + 1);
    expect(refusalOf({}, { kind: "patch", patch })).toContain("over the limit of 67,108,864 bytes");
  });

  test("with any damage is read, or refused with a typed error", () => {
    const anyPatch = fc.oneof(
      fc.constantFrom(...Object.values(formats)),
      anyTwoTrees.map((trees) => spell(patchBetween(trees.before, trees.after))),
    );
    const junk = fc.oneof(
      fc.string({ unit: "binary-ascii" }),
      fc.constantFrom("\n", "\n@@\n", "\n\\", '"', "\n*** "),
    );
    fc.assert(
      fc.property(anyPatch, fc.nat(), fc.nat(40), junk, (patch, place, length, added) => {
        const at = place % (patch.length + 1);
        try {
          expect(parsePatch(bytes(patch.slice(0, at) + added + patch.slice(at + length)))).not.toEqual([]);
        } catch (error) {
          expect(error).toBeInstanceOf(AnteroomError);
        }
      }),
      { numRuns: 400 },
    );
  });
});

describe("a unified diff", () => {
  const NO_NEWLINE = "\\ No newline at end of file\n";

  test.each<[string, Tree, string, Tree]>([
    [
      "picks among matches by its line",
      { f: "a\na\na\n" },
      unified("@@ -2 +2 @@\n-a\n+b\n"),
      { f: "a\nb\na\n" },
    ],
    ["inserts without context", { f: "a\nb\n" }, unified("@@ -1,0 +2 @@\n+x\n"), { f: "a\nx\nb\n" }],
    ["adds a final newline", { f: "a" }, unified(`@@ -1 +1 @@\n-a\n${NO_NEWLINE}+a\n`), { f: "a\n" }],
    ["removes a final newline", { f: "a\n" }, unified(`@@ -1 +1 @@\n-a\n+a\n${NO_NEWLINE}`), { f: "a" }],
    [
      "changes line endings",
      { f: "a\r\nb\n" },
      unified("@@ -1,2 +1,2 @@\n-a\r\n-b\n+a\n+b\r\n"),
      { f: "a\nb\r\n" },
    ],
    ["removes a BOM", { f: `${BOM}a\n` }, unified(`@@ -1 +1 @@\n-${BOM}a\n+a\n`), { f: "a\n" }],
    ["carries legacy bytes", { f: "\x98\n" }, unified("@@ -1 +1 @@\n-\x98\n+\x99\n"), { f: "\x99\n" }],
    [
      "holds lines that look like headers",
      { f: "-- a\n" },
      unified("@@ -1 +1 @@\n--- a\n+++ b\n"),
      { f: "++ b\n" },
    ],
    [
      "names a backup",
      { "d/f g": "a\n" },
      "--- d/f g.orig\t2024-01-01\n+++ d/f g\t2024-01-02\n@@ -1 +1 @@\n-a\n+b\n",
      { "d/f g": "b\n" },
    ],
    ["has no prefix", { "a/f": "a\n" }, "--- a/f\n+++ a/f\n@@ -1 +1 @@\n-a\n+b\n", { "a/f": "b\n" }],
    [
      "deletes by date",
      { f: "a\n" },
      "--- old/f\t2024-01-01 0\n+++ new/f\t1970-01-01 0\n@@ -1 +0,0 @@\n-a\n",
      {},
    ],
    ["creates from line 0", {}, unified("@@ -0,0 +1 @@\n+a\n"), { f: "a\n" }],
    [
      "patches a file twice",
      { f: "a\n" },
      unified("@@ -1 +1 @@\n-a\n+b\n") + unified("@@ -1 +1 @@\n-b\n+c\n"),
      { f: "c\n" },
    ],
    [
      "goes through a link",
      { f: { link: "g" }, g: { run: "a\n" } },
      unified("@@ -1 +1 @@\n-a\n+b\n"),
      { f: { link: "g" }, g: { run: "b\n" } },
    ],
  ])("%s", (_, before, patch, after) => expect(apply(before, patch)).toEqual(after));

  test.each([
    [unified("@@ -2 +2 @@\n-a\n+x\n"), "matches at lines 1, 3"],
    [unified("@@ -9,0 +10 @@\n+x\n"), "past the end"],
    [unified("@@ -0,0 +1 @@\n+x\n"), "makes a new file, and this one exists"],
    [unified(`@@ -3 +3 @@\n-a\n${NO_NEWLINE}+x\n`), "no final newline, but it has one"],
    [
      unified("@@ -1 +1 @@\n-a\n+x\nand then\n@@ -2 +2 @@\n-b\n+y\n"),
      "Line 7 of the patch: this hunk has no file",
    ],
    [unified("@@ -1 +1 @@\n-a\n+x\nb\n-a\n+y\n"), "Line 6 of the patch: each line of a hunk"],
    ["--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n", "f: a file of this name already exists"],
    ["--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "content that the patch does not show"],
    ["--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n", "g: there is no such file"],
    [`${unified("@@ -1 +1 @@\n-a\n+x\n")}Only in b: g\n`, "diff -N"],
  ])("refuses %j", (patch, cause) => expect(refusal({ f: "a\nb\na\n" }, patch)).toContain(cause));
});

describe("a Begin Patch", () => {
  const twice = { f: "class A:\n  def m():\n    x\nclass B:\n  def m():\n    x\n" };
  const second = { f: twice.f.replace(/x\n$/, "y\n") };

  test("may name Codex's environment, before its first file only", () => {
    const [named, added] = ["*** Environment ID: local\n", "*** Add File: a\n+1\n"];
    expect(apply({}, begin(named + added))).toEqual({ a: "1\n" });
    expect(refusal({}, begin(added + named))).toMatch(/expected "\*\*\* Add File/);
  });

  test("adds, moves and deletes, each on the result of the last", () => {
    const patch = begin(
      "*** Add File: d/à\n+1\n*** Update File: d/à\n*** Move to: e\n@@\n-1\n+2\n*** Update File: s\n*** Move to: t\n*** Delete File: f\n*** Add File: f\n",
    );
    expect(edited({ f: "old", s: { run: "x" }, "d/k": "" }, { kind: "patch", patch })).toEqual({
      e: "2\n",
      t: { run: "x" },
      f: "",
      "d/k": "",
    });
  });

  test.each([
    "@@ class B:\n-    x\n+    y\n",
    "@@ class B:\n@@ def m():\n-    x\n+    y\n",
    "@@\n-    x\n+    y\n*** End of File\n",
  ])("finds its place by %j", (hunk) => expect(apply(twice, update(hunk))).toEqual(second));

  test.each([
    [update("@@ def m():\n-    x\n+    y\n"), "matches at lines 3, 6"],
    [update("@@ class C:\n-    x\n+    y\n"), 'follows "class C:", but no such whole line is in the file'],
    [update("@@ class B:\n+  y\n"), "Give it a line of context"],
    [update("-class A:\n*** End of File\n"), "not the end of the file"],
    [update(""), "no hunks"],
    [update("*** Move to: d/x\n"), "d/x: a file of this name already exists"],
    [begin("*** Add File: f\n+x\n"), "already exists"],
    [begin("*** Add File: g\n+x\n\n+y\n"), 'Line 4 of the patch: each line of a new file starts with "+"'],
    [begin("*** Delete File: d\n"), "d: this is a folder"],
    [begin("*** Rename File: f\n"), 'but this is "*** Rename File: f"'],
    [begin(""), "changes no file"],
  ])("refuses %j", (patch, cause) => expect(refusal({ ...twice, "d/x": "" }, patch)).toContain(cause));
});
