import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffChange, summaryOf } from "../../src/diff/file-diff";
import { diffLines } from "../../src/diff/line-diff";
import { applyHunks } from "../../src/diff/select";
import { decodeText } from "../../src/diff/text";
import { DIRECTORY } from "../../src/model/file-state";
import { LIMITS } from "../../src/model/limits";
import { type Content, MemoryBlobs } from "../support/deltas";
import { anyText, bytes, numbered, spell, utf8, utf16, utf16be } from "./samples";

const blobs = new MemoryBlobs();
const link = (target: string) => ({ kind: "symlink", target }) as const;
const stateOf = (content: Content) => blobs.state(typeof content === "string" ? bytes(content) : content);
const diff = (before: Content, after: Content) =>
  diffChange({ path: "f", kind: "modify", before: stateOf(before), after: stateOf(after) }, blobs.read);
const NOT_UTF8 = "Bytes that are not UTF-8 are shown as \ufffd";

describe("hunks", () => {
  test("have three lines of context, and join when those touch", () => {
    const { hunks } = diff(numbered(30), numbered(30, { 2: "x\n", 9: "", 17: "y\nz\n" }));
    expect(hunks.map(({ lines: _, ...header }) => header)).toEqual([
      { oldStart: 1, oldLines: 12, newStart: 1, newLines: 11 },
      { oldStart: 14, oldLines: 7, newStart: 13, newLines: 8 },
    ]);
  });

  test("number their lines and keep endings apart from text", () => {
    const result = diff("x\r\ny\nz", "x\r\ny\nZ");
    expect(result.hunks[0]?.lines).toEqual([
      { kind: "context", text: "x", ending: "\r\n", oldLine: 1, newLine: 1 },
      { kind: "context", text: "y", ending: "\n", oldLine: 2, newLine: 2 },
      { kind: "removed", text: "z", ending: "", oldLine: 3 },
      { kind: "added", text: "Z", ending: "", newLine: 3 },
    ]);
    expect(summaryOf(result)).toMatchObject({
      content: "text",
      added: 1,
      removed: 1,
      hunkCount: 1,
      notes: [],
    });
    expect(summaryOf(result)).not.toHaveProperty("hunks");
  });

  test("of a new file start at old line 0", () => {
    expect(diff(null, "a\n").hunks).toMatchObject([{ oldStart: 0, oldLines: 0, newStart: 1, newLines: 1 }]);
  });

  test.each([utf16, utf16be, (text: string) => utf8(`\ufeff${text}`)])(
    "read a file with a BOM as text",
    (save) => {
      // These characters put the bytes of a newline across two UTF-16 units.
      const first = "\u0a41\u0100\u0a41";
      const lines = diff(save(`${first}\r\né\r\n`), save(`${first}\r\n😀\r\n`)).hunks[0]?.lines;
      expect(lines?.map(({ text, ending }) => text + ending)).toEqual([`${first}\r\n`, "é\r\n", "😀\r\n"]);
      expect(decodeText(bytes(save("é\n")))).toBe("é\n");
    },
  );

  test("agree with decodeText on every line, and are never missing without a note", () => {
    const anyFile = fc.oneof(anyText, anyText.map(utf16));
    fc.assert(
      fc.property(anyFile, anyFile, (before, after) => {
        const { hunks, notes } = diff(before, after);
        const [oldLines, newLines] = [before, after].map((text) => decodeText(bytes(text))?.split(/\r?\n/));
        for (const { text, oldLine, newLine } of hunks.flatMap(({ lines }) => lines)) {
          expect(text).toBe(oldLine ? oldLines?.[oldLine - 1] : newLines?.[(newLine ?? 0) - 1]);
        }
        if (before !== after && oldLines?.join("\n") === newLines?.join("\n")) expect(notes).not.toEqual([]);
      }),
    );
  });
});

describe("notes", () => {
  test.each<[Content, Content, ...string[]]>([
    ["a\nb\n", "a\r\nb\r\n", "Line endings change from LF to CRLF"],
    ["a\r\nb\r\n", "a\r\nb\n", "Line endings change from CRLF to mixed LF and CRLF"],
    ["a\r\nb\n", "a\nb\r\n", "Some line endings change between LF and CRLF"],
    ["a\rb\r", "a\nb\n", "Line endings change from CR to LF", "Final newline added"],
    ["a\n", "\xef\xbb\xbfa\n", "Byte order mark (BOM) added"],
    ["\xef\xbb\xbfa\n", "a\n", "Byte order mark (BOM) removed"],
    ["", "\xef\xbb\xbf", "The file holds only a byte order mark (BOM)"],
    ["a\n", "a", "Final newline removed"],
    ["a", "a\n", "Final newline added"],
    [utf16("a\n"), utf16be("a\n"), "Encoding changes from UTF-16LE to UTF-16BE"],
    ["\x98\n", "\x99\n", NOT_UTF8],
    ["\x99\n", "\xef\xbf\xbd\n", NOT_UTF8, "Encoding changes from an encoding other than UTF-8 to UTF-8"],
    ["a", blobs.state("a", 0o755), "Mode changes from 644 to 755 (now executable)"],
    [null, blobs.state("a", 0o755), "Executable file"],
    [null, "", "Empty file"],
    [DIRECTORY, null, "Empty folder"],
    [null, link("x\n"), "Symlink to x\\n"],
    [link("x"), link("y"), "Symlink target changes from x to y"],
    ["a", link("y"), "Changes from a file to a symlink (to y)"],
    [DIRECTORY, "", "Changes from a folder to an empty file"],
    ["\0", "\0\0", "Binary file, from 1 byte to 2 bytes"],
    ["a", "a\0", "Text becomes binary, from 1 byte to 2 bytes"],
    [null, "\xff\xfe\0\0a\0\0\0", "Binary file, 8 bytes"],
  ])("%j to %j", (before, after, ...notes) => expect(diff(before, after).notes).toEqual(notes));

  test("a file over the limit is never read", () => {
    const large = { kind: "file", blob: "0".repeat(64), size: LIMITS.diffBytes + 1, mode: 0o644 } as const;
    expect(diff("a", large)).toMatchObject({
      content: "too-large",
      hunks: [],
      notes: [expect.stringContaining("Too large")],
    });
  });
});

describe("long files", () => {
  const random = (values: number, length: number, seed = 1) =>
    fc.sample(fc.noBias(fc.nat(values - 1)), { numRuns: length, seed }).map((value) => `${value}\n`);
  const everyHundredth = (lines: string[]) =>
    lines.map((line, index) => (index % 100 === 50 ? "7\n7\n" : line)).join("");

  test.each([
    ["50 values in no order", random(50, 50_000)],
    ["50 values in turn", Array.from({ length: 50_000 }, (_, index) => `${index % 50}\n`)],
    ["two values", random(2, 50_000)],
  ])("of %s get a small diff", (_, lines) => {
    const { added, removed } = diff(lines.join(""), everyHundredth(lines));
    expect(added + removed).toBeLessThanOrEqual(1600);
  });

  test.each([2, 50, 5000])("with nothing in common but their %i values still get a true diff", (values) => {
    const [before, after] = [random(values, 30_000), random(values, 30_000, 2)];
    const rebuilt = diffLines(before, after).reduceRight(
      (lines, { oldStart, oldEnd, newStart, newEnd }) => {
        lines.splice(oldStart, oldEnd - oldStart, after.slice(newStart, newEnd).join(""));
        return lines;
      },
      [...before],
    );
    expect(rebuilt.join("")).toBe(after.join(""));
  });
});

describe("choosing hunks", () => {
  const apply = (before: string, after: string, hunks: number[]) =>
    spell(applyHunks(bytes(before), bytes(after), hunks));

  test.each([String, utf16])("takes only those, byte for byte", (save) => {
    const changes = { 1: "\x99\r\n", 15: "", 30: "end" };
    const [before, after] = [save(numbered(30)), save(numbered(30, changes))];
    expect(apply(before, after, [2, 0, 2])).toBe(save(numbered(30, { 1: changes[1], 30: changes[30] })));
    expect(apply(before, after, [1])).toBe(save(numbered(30, { 15: "" })));
  });

  test("gives the old file for none, and the new for all", () => {
    fc.assert(
      fc.property(anyText, anyText, anyText, (start, before, after) => {
        const [old, changed] = [start + numbered(9) + before, `x${start}${numbered(9)}${after}`];
        expect(apply(old, changed, [])).toBe(old);
        expect(apply(old, changed, [...diff(old, changed).hunks.keys()])).toBe(changed);
      }),
    );
  });

  test("refuses a hunk that is not there", () => {
    expect(() => apply("a", "b", [1])).toThrow("There is no hunk 1");
    expect(() => apply("a", "\0", [0])).toThrow("binary");
  });
});
