import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mergeBytes, withConflictMarkers } from "../../src/diff/merge";
import { anyText, bytes, GitFolder, numbered, spell, utf16 } from "./samples";

function merge(base: string, ours: string, theirs: string) {
  const result = mergeBytes(bytes(base), bytes(ours), bytes(theirs));
  return result.kind === "merged" ? spell(result.bytes) : { conflict: result.reason };
}

const marked = (base: string, ours: string, theirs: string) =>
  spell(withConflictMarkers(bytes(base), bytes(ours), bytes(theirs), { ours: "yours", theirs: "agent" }));

describe("a merge", () => {
  test.each([String, utf16])("keeps both sides' bytes", (save) => {
    const [top, bottom] = [{ 1: "\x99\r\n" }, { 50: "no end" }];
    expect(merge(save(numbered(50)), save(numbered(50, top)), save(numbered(50, bottom)))).toBe(
      save(numbered(50, { ...top, ...bottom })),
    );
  });

  test("takes a change that both sides made once, also among repeated lines", () => {
    expect(merge("1\n-\nx\nx\n-\n2\n", "A\n-\nx\nx\nx\n-\n2\n", "1\n-\nx\nx\nx\n-\nB\n")).toBe(
      "A\n-\nx\nx\nx\n-\nB\n",
    );
  });

  test.each([
    [
      numbered(9),
      numbered(9, { 2: "a\n", 6: "a\n" }),
      numbered(9, { 2: "b\n", 7: "b\n" }),
      "both sides changed line 2, lines 6-7",
    ],
    ["a\n", "a\nb\n", "a\nc\n", "both sides changed what follows line 1"],
    ["", "a\n", "b\n", "both sides changed the start of the file"],
    ["\0a", "\0b", "\0c", "both sides changed a binary file"],
    ["a\n", utf16("a\n"), "b\n", "both sides changed the file, and its encoding changed"],
  ])("names its conflicts (%#)", (base, ours, theirs, conflict) => {
    expect(merge(base, ours, theirs)).toEqual({ conflict });
  });

  test("takes a binary file that one side changed", () => {
    expect([merge("\0a", "\0a", "\0b"), merge("\0a", "\0b", "\0a"), merge("\0a", "\0b", "\0b")]).toEqual([
      "\0b",
      "\0b",
      "\0b",
    ]);
  });

  test("handles long, repetitive files", () => {
    const file = (...changed: number[]) =>
      Array.from({ length: 50_000 }, (_, index) =>
        changed.includes(index % 1000) ? "x\n" : `${index % 50}\n`,
      ).join("");
    expect(merge(file(), file(100), file(600))).toBe(file(100, 600));
  });

  test("is the same from either side", () => {
    fc.assert(
      fc.property(anyText, anyText, anyText, anyText, (a, b, c, d) => {
        expect(merge(a + b, c + b, a + d)).toEqual(merge(a + b, a + d, c + b));
      }),
    );
  });

  test("agrees with git merge-file", () => {
    const folder = new GitFolder();
    const edits = fc
      .array(fc.tuple(fc.integer({ min: 1, max: 25 }), fc.constantFrom("", "x\n", "y\nz\n", "keep")), {
        maxLength: 4,
      })
      .map((rows) =>
        numbered(
          25,
          Object.fromEntries(rows.map(([at, text]) => [at, text === "keep" ? `line ${at}\nnew\n` : text])),
        ),
      );
    fc.assert(
      fc.property(edits, edits, (ours, theirs) => {
        folder.fill({ base: numbered(25), ours, theirs });
        const { status, stdout } = folder.git(["merge-file", "-p", "ours", "base", "theirs"]);
        expect(merge(numbered(25), ours, theirs)).toEqual(
          status === 0 ? spell(stdout) : { conflict: expect.any(String) },
        );
      }),
    );
  });
});

describe("conflict markers", () => {
  test.each([String, utf16, (text: string) => `\xef\xbb\xbf${text}`])(
    "follow the file's BOM, encoding and endings",
    (save) => {
      expect(marked(save("a\r\n-\r\nz"), save("b\r\n-\r\nZ"), save("c\r\n-\r\nz"))).toBe(
        save("<<<<<<< yours\r\nb\r\n=======\r\nc\r\n>>>>>>> agent\r\n-\r\nZ"),
      );
    },
  );

  test("stand on their own lines", () => {
    expect(marked("a", "b", "")).toBe("<<<<<<< yours\nb\n=======\n>>>>>>> agent\n");
  });

  test("are refused for a binary file", () => {
    expect(() => marked("\0a", "\0b", "\0c")).toThrow("binary");
  });
});
