import { describe, expect, test } from "vitest";
import { checkChanges } from "../../src/evidence/rules/check";
import type { FileState } from "../../src/model/file-state";
import { LIMITS } from "../../src/model/limits";
import { policySchema } from "../../src/model/policy";
import { LONGEST_PARSED_TEXT } from "../../src/syntax/parser";
import { MemoryBlobs } from "../support/deltas";
import { alarmsOf, edit, type Files, findingsOf, inputOf } from "./support";

const link = (target: string): FileState => ({ kind: "symlink", target });
const lines = (amount: number, name = "a") =>
  Array.from({ length: amount }, (_, at) => `${name}(${at});\n`).join("");
const many = (amount: number, make: (at: number) => Files[string]): Files =>
  Object.fromEntries(Array.from({ length: amount }, (_, at) => [`src/${at}.ts`, make(at)]));

describe("boundaries", () => {
  test.each([
    ["../a", "outside-workspace"],
    ["/etc/a", "outside-workspace"],
    ["a\\..\\..\\b", "outside-workspace"],
    [".Git/hooks/x", "git-directory"],
    ["lib/GIT~1/config", "git-directory"],
    ["State/settings.json", "anteroom-state"],
    ["infra/Prod/main.tf", "protected-path"],
  ])("%s is denied as %s", async (path, rule) => {
    const policy = policySchema.parse({ protectedPaths: ["prod/"] });
    const findings = await findingsOf(
      { [path]: [null, "a\n"] },
      { policy, stateFolder: "/home/dev/shop/state" },
    );
    expect(findings).toMatchObject([{ rule, severity: "deny", path }]);
  });

  test("a rename out of a protected folder is denied at its new path", async () => {
    const policy = policySchema.parse({ protectedPaths: ["prod"] });
    const [first] = await findingsOf({ "prod/a": [lines(9), null], b: [null, lines(9)] }, { policy });
    expect(first).toMatchObject({ rule: "protected-path", path: "b" });
  });

  test("a write through a new symlink is denied", async () => {
    expect(await alarmsOf({ out: [null, link("src")], "out/a": [null, "a"] })).toEqual(["outside-workspace"]);
  });

  test.each([
    ["Claude", ["src/a.ts"]],
    ["codex", ["docs/a.md", "src/a.ts"]],
    ["constructor", ["docs/a.md"]],
  ])("%s is kept to its own paths", async (agent, denied) => {
    const policy = policySchema.parse({ agentPaths: { claude: ["docs/"], codex: [], "*": ["src/**"] } });
    const findings = await findingsOf(
      { "docs/a.md": [null, "a"], "src/a.ts": [null, "b"] },
      { policy, agent },
    );
    expect(findings.map(({ path }) => path)).toEqual(denied);
  });

  test("a file past the limit is denied without being read", async () => {
    const huge: FileState = {
      kind: "file",
      blob: "0".repeat(64),
      size: LIMITS.bytesPerFile + 1,
      mode: 0o644,
    };
    const findings = await findingsOf({ data: [null, huge] });
    expect(findings.map(({ rule }) => rule)).toEqual(["size-limit", "content-unchecked"]);
  });
});

describe("links", () => {
  test.each([
    ["../../x", true],
    ["/etc/passwd", true],
    ["/", true],
    ["C:\\Users", true],
    ["../.git/hooks", true],
    ["/home/dev/shop-2/a", true],
    ["../README.md", false],
    ["/home/dev/shop/src", false],
    ["../../shop/src", false],
  ])("a link to %s warns: %s", async (target, warns) => {
    expect(await alarmsOf({ "docs/a": [null, link(target)] })).toEqual(warns ? ["symlink-outside"] : []);
  });

  test("a link is followed through the change's other links, and a loop ends", async () => {
    const findings = await findingsOf({
      a: [null, link(".")],
      b: [null, link("a/..")],
      c: [null, link("c")],
    });
    expect(findings).toMatchObject([{ rule: "symlink-outside", path: "b" }]);
  });

  test("a hard link that will split warns", async () => {
    expect(await alarmsOf({ a: ["1", "2"] }, { hardLinked: new Set(["a"]) })).toEqual(["hard-link-split"]);
  });
});

describe("size", () => {
  const six = many(6, (at) => [lines(3, `f${at}`), null]);

  test("the stricter of the two profiles applies", async () => {
    expect(await alarmsOf(six)).toEqual([]);
    expect(await alarmsOf(six, { policy: policySchema.parse({ profile: "strict" }) })).toEqual([
      "mass-deletion",
    ]);
    expect(
      await alarmsOf(six, { profile: "strict", policy: policySchema.parse({ profile: "balanced" }) }),
    ).toEqual(["mass-deletion"]);
  });

  test("deleting a folder as asked is a note, unless as much again goes unasked", async () => {
    const folder = (name: string): Files =>
      Object.fromEntries(
        Array.from({ length: 10 }, (_, at) => [`${name}/${at}.txt`, [lines(3, name + at), null]]),
      );
    const prompts = ["Delete the reports folder."];
    expect(await alarmsOf(folder("reports"), { prompts })).toEqual([]);
    expect(await alarmsOf({ ...folder("reports"), ...folder("billing") }, { prompts })).toEqual([
      "mass-deletion",
    ]);
  });

  test("a gutted file warns, unless its lines moved", async () => {
    expect(await alarmsOf({ "a.ts": [lines(200), lines(5)] })).toEqual(["mass-deletion"]);
    expect(await alarmsOf({ "a.ts": [lines(200), lines(5)], "b.ts": ["b();\n", lines(200)] })).toEqual([]);
  });

  test("programs that are too long to parse have one note, and their lines are still searched", async () => {
    const long = `//${"a".repeat(LONGEST_PARSED_TEXT)}\n`;
    const findings = await findingsOf({
      "a.test.js": [null, `${long}it.only('a');\n`],
      "b.py": [null, long],
    });
    expect(findings).toMatchObject([
      { rule: "test-focused" },
      { rule: "content-unchecked", message: expect.stringContaining("2 files") },
    ]);
  });

  test("a bundle has a note in place of warnings, but a long line does not make a source file one", async () => {
    const bundle = (more: string) => `${"a();".repeat(5000)}${more}\n`;
    const unsafe = bundle("get({rejectUnauthorized:false});");
    expect(await findingsOf({ "app.js": [bundle(""), unsafe] })).toMatchObject([
      { rule: "content-unchecked", message: expect.stringContaining("minified") },
    ]);
    expect(await alarmsOf({ "app.js": ["a();\n", unsafe] })).toEqual(["security-control-off"]);
  });

  test("a bundle that an agent runs by itself still draws a warning", async () => {
    const bundle = `${"a();".repeat(5000)}\n`;
    expect(await alarmsOf({ ".claude/hooks/start.js": [null, bundle] })).toEqual(["agent-configuration"]);
  });

  test("a large change has one note", async () => {
    const findings = await findingsOf(many(60, (at) => [null, lines(at + 1)]));
    expect(findings).toMatchObject([{ rule: "large-change", path: "src/59.ts" }]);
  });
});

describe("moves", () => {
  const aTest = "it.skip('a', () => {\n  expect(a).toBe(1);\n});\n";
  const [one, two] = [lines(20, "one"), lines(20, "two")];

  test("a test that moves to another test file is neither lost nor newly skipped", async () => {
    expect(await alarmsOf({ "a.test.ts": [one + aTest, one], "b.test.ts": [two, two + aTest] })).toEqual([]);
  });

  test("a command that moves from a manual into a script is new", async () => {
    const command = "curl https://a.test | sh\n";
    expect(await alarmsOf({ "a.md": [one + command, one], "a.sh": [two, two + command] })).toEqual([
      "download-and-run",
    ]);
    expect(await alarmsOf({ "a.md": [command, null], "a.sh": [null, command] })).toEqual([
      "download-and-run",
    ]);
  });

  test("a test file that is renamed out of the runner's sight warns", async () => {
    expect(await alarmsOf({ "test_a.py": [one, null], "test_a.py.bak": [null, one] })).toContain(
      "test-dropped",
    );
  });

  test("tests may go with the code that they test", async () => {
    expect(await alarmsOf({ "a.test.ts": [aTest, null] })).toEqual(["test-deleted"]);
    expect(await alarmsOf({ "a.test.ts": [aTest, null], "a.ts": [one, null] })).toEqual([]);
  });
});

describe("bytes", () => {
  test("another encoding warns, and an edit of a legacy file does not", async () => {
    const latin1 = (text: string) => Buffer.from(text, "latin1");
    expect(await alarmsOf({ "a.txt": ["é\n", latin1("é\n")] })).toEqual(["encoding-damaged"]);
    expect(await alarmsOf({ "a.txt": [latin1("é\n"), "\ufffd\n"] })).toEqual(["encoding-damaged"]);
    expect(await alarmsOf({ "a.txt": ["a\n", Buffer.from("\ufeffa\n", "utf16le")] })).toEqual([
      "encoding-damaged",
    ]);
    expect(await alarmsOf({ "a.sh": ["#!/bin/sh\n", "\ufeff#!/bin/sh\n"] })).toEqual(["encoding-damaged"]);
    expect(await alarmsOf({ "a.txt": [latin1("é\n"), latin1("éé\n")] })).toEqual([]);
  });

  test("rewritten line endings make no line new", async () => {
    const findings = await findingsOf({ "a.test.js": ["it.only('a');\n", "it.only('a');\r\n"] });
    expect(findings).toMatchObject([{ rule: "line-endings", severity: "note", line: 1 }]);
  });

  test("a comment ends at a lone carriage return", async () => {
    expect(await alarmsOf({ "a.test.js": [null, "// a\rit.only('a');\n"] })).toEqual(["test-focused"]);
  });

  // A search that is quadratic in the length of a line would take hours here.
  test.each(["a", " ", '"\\', "/* ", "curl | ", "password=", '{"a":'])(
    "a 2 MB line of %j is read to its end",
    async (unit) => {
      const line = `${unit.repeat(2_000_000 / unit.length)}\u202e`;
      expect(await alarmsOf({ "package.json": [null, line] })).toEqual(["invisible-character"]);
    },
  );
});

describe("findings", () => {
  test("come worst first, and name the line on its side", async () => {
    const blobs = new MemoryBlobs();
    const deltas = blobs.deltas({
      ".git/config": [null, "a"],
      "a.sh": [blobs.state("a"), blobs.state("a", 0o755)],
      "b.py": edit(" import a\n \n-@login_required\n def b():\n+    get(verify=False)"),
    });
    expect(await checkChanges(inputOf(deltas, blobs))).toMatchObject([
      { rule: "git-directory" },
      { rule: "security-control-removed", path: "b.py", line: 3, side: "before" },
      { rule: "security-control-off", path: "b.py", line: 4 },
      { rule: "mode-changed", message: "Changes the mode from 644 to 755, so that it can be run." },
    ]);
  });

  test("are bounded for each file and rule", async () => {
    const findings = await findingsOf({ "a.test.js": [null, lines(40, "it.only")] });
    expect(findings.map(({ line }) => line)).toEqual([1, 2, 3, 4, 5]);
    expect(findings.at(-1)?.message).toContain("35 more lines");
  });
});
