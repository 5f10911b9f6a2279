import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anyTwoTrees, bytes, GitFolder, numbered, patchBetween, spell, type Tree } from "../diff/samples";
import { edited, refusalOf } from "./memory-draft";

const apply = (tree: Tree, patch: Uint8Array) =>
  patch.length === 0 ? tree : edited(tree, { kind: "patch", patch });

function gitDiff(folder: GitFolder, trees: Tree[], options: string[]) {
  const ids = trees.map((tree) => {
    folder.fill(tree);
    folder.git(["read-tree", "--empty"]);
    folder.git(["add", "--all"]);
    return folder.git(["write-tree"]).stdout.toString().trim();
  });
  return folder.git(["diff", ...options, ...ids]).stdout;
}

test("our own patch gives the result", () => {
  fc.assert(
    fc.property(anyTwoTrees, ({ before, after }) => {
      expect(apply(before, patchBetween(before, after))).toEqual(after);
    }),
    { numRuns: 500 },
  );
});

describe.skipIf(process.platform === "win32")("a patch made by git", () => {
  const noise = `\0${spell(Buffer.from(fc.sample(fc.noBias(fc.nat(255)), 140_000)))}`;
  const binaries = [{ f: noise }, { f: `${noise.slice(0, 100_000)}new${noise.slice(100_010)}` }] as const;

  test("gives the result for any two trees", () => {
    const folder = new GitFolder();
    const options = fc.subarray(["-U0", "--find-copies-harder", "--full-index", "--no-renames"]);
    fc.assert(
      fc.property(anyTwoTrees, options, ({ before, after }, chosen) => {
        expect(apply(before, gitDiff(folder, [before, after], ["--binary", ...chosen]))).toEqual(after);
      }),
      { numRuns: 60 },
    );
  });

  test.each<[string, Tree, Tree, string[]]>([
    [
      "swaps two files",
      { a: numbered(99), b: "x\n".repeat(300) },
      { b: numbered(99), a: "x\n".repeat(300) },
      ["-B", "-M"],
    ],
    [
      "copies from a file that it also edits",
      { a: numbered(20) },
      { a: numbered(19), b: numbered(21) },
      ["-C"],
    ],
    ["moves a file into a folder of its name", { a: { run: "x\n" } }, { "a/a": { run: "x\n" } }, []],
    ["moves a file onto its folder", { "a/b/a": "x\n" }, { a: "x\n" }, []],
    ["has no prefixes", { "a/f": "x\n", "a/g": "1\n" }, { "a/f": "y\n", "b/h": "2\n" }, ["--no-prefix"]],
    ["deletes a binary without quoting it", { a: "\0", b: "" }, { b: "" }, []],
    ["converts an encoding", { a: "\xe9\n\xe8\n" }, { a: "\xc3\xa9\n\xc3\xa8\n" }, []],
    ["deletes a file that is only a BOM", { a: "\xff\xfe" }, {}, []],
  ])("%s", (_, before, after, options) => {
    expect(apply(before, gitDiff(new GitFolder(), [before, after], options))).toEqual(after);
  });

  test("applies as a series of mails", () => {
    const folder = new GitFolder();
    const trees: Tree[] = [
      { a: numbered(9) },
      { a: numbered(10) },
      { b: numbered(10) },
      { b: numbered(11), c: "\0" },
    ];
    for (const tree of trees) {
      folder.fill(tree);
      folder.git(["add", "--all"]);
      folder.git(["commit", "-m", "Step\n\n- one\n+ two"]);
    }
    expect(apply({ a: numbered(9) }, folder.git(["format-patch", "--stdout", "-3"]).stdout)).toEqual(
      trees.at(-1),
    );
  });

  test("applies to a file that has moved on, or was checked out with CRLF", () => {
    const patch = gitDiff(new GitFolder(), [{ f: numbered(9) }, { f: numbered(9, { 5: "x\n" }) }], []);
    const local = (text: string) => `top\n${text}`.replaceAll("\n", "\r\n");
    expect(apply({ f: local(numbered(9)) }, patch)).toEqual({ f: local(numbered(9, { 5: "x\n" })) });
  });

  test("applies a binary delta exactly, also when saved with CRLF", () => {
    const patch = spell(gitDiff(new GitFolder(), [...binaries], ["--binary"]));
    expect(patch).toContain("\ndelta ");
    expect(apply(binaries[0], bytes(patch))).toEqual(binaries[1]);
    expect(apply(binaries[0], bytes(patch.replaceAll("\n", "\r\n")))).toEqual(binaries[1]);
  });

  test("is refused when a binary change cannot be applied exactly", () => {
    const folder = new GitFolder();
    const patch = spell(gitDiff(folder, [...binaries], ["--binary"]));
    const refusal = (text: string, tree: Tree = binaries[0]) =>
      refusalOf(tree, { kind: "patch", patch: bytes(text) });
    expect(refusal(patch, { f: `${noise}!` })).toContain("made from other content");
    expect(refusal(patch.replace(/(delta \d+\n.{9}).{5}/, "$100000"))).toContain("damaged");
    expect(refusal(patch.replace(/\.\.\w{8}/, "..00000000"))).toContain("its result is not");
    expect(refusal(patch.replace(/delta \d+/, "literal 99999999999"))).toContain("more than the limit");
    expect(refusal(spell(gitDiff(folder, [...binaries], [])))).toContain("git diff --binary");
  });
});

test.each([
  ["diff --git a/m b/m\nindex 1234567..89abcde 160000\n", "submodule"],
  ["diff --cc f\n--- a/f\n+++ b/f\n@@@ -1 -1 +1 @@@\n", "combined diff"],
  ["diff --git a/f b/g\nrename from f\nrename to g\n", "g: a symlink of this name already exists"],
  ["diff --git a/f b/f\ndeleted file mode 100644\n", "content that the patch does not show"],
  ["diff --git a/g b/g\ndeleted file mode 100644\n", "this is a symlink, and the patch is for a file"],
])("%j is refused", (patch, cause) => {
  expect(refusalOf({ f: "a\n", g: { link: "f" } }, { kind: "patch", patch })).toContain(cause);
});
