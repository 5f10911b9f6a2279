import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalChanges } from "../../src/diff/canonical";
import { diffChange } from "../../src/diff/file-diff";
import { foldOf, isUnfolded, readingSchema } from "../../src/model/reading";
import { type Flag, planReading } from "../../src/reading/reading";
import { type Content, MemoryBlobs } from "../support/deltas";

type Files = Record<string, [Content, Content]>;

async function read(files: Files, flags: Flag[] = []) {
  const blobs = new MemoryBlobs();
  const diffOf = (change: Parameters<typeof diffChange>[0]) => diffChange(change, blobs.read);
  const diffs = canonicalChanges(blobs.deltas(files), blobs.read).map(diffOf);
  const reading = readingSchema.parse(await planReading(diffs, flags, { diffOf, read: blobs.read }));
  const lines = reading.files.flatMap((file) =>
    diffs
      .filter(({ path }) => path === file.path)
      .flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines))
      .map((line) => ({ ...line, file, fold: reading.folds[foldOf(file, line) ?? -1] })),
  );
  const left = lines.filter((line) => isUnfolded(line.file, line));
  return {
    ...reading,
    lines,
    titles: reading.folds.map(({ title }) => title),
    listed: reading.files.filter(({ isFolded }) => !isFolded).map(({ path }) => path),
    left: left.map(({ kind, text }) => `${kind === "added" ? "+" : "-"}${text.trim()}`),
  };
}

const caller = (name: string, test = "age > 18") =>
  `import { ${name} } from "./user";\nconst user = ${name}(1) ?? ${name}(2);\nif (${test}) allow(user);\n`;
const renamed = (amount: number): Files =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, n) => [`src/f${n}.js`, [caller("getUser"), caller("fetchUser")]]),
  );

test("files come by need: what is flagged, source with its tests beside it, the rest, and folds last", async () => {
  const paths = ["README.md", "a/cart.ts", "b/cart.ts", "dist/x.js", "pay.py", "test/b/cart.test.ts"];
  const more = ["tests/other.py", "tests/test_pay.py", "x.yml", "z.md", "zz.md"];
  const { files } = await read(Object.fromEntries([...paths, ...more].map((path) => [path, [null, path]])), [
    { path: "z.md", reason: "warn" },
    { path: "zz.md", reason: "deny" },
  ]);
  expect(files.map(({ path }) => path).join(" ")).toBe(
    "zz.md z.md a/cart.ts b/cart.ts test/b/cart.test.ts pay.py tests/test_pay.py tests/other.py README.md x.yml dist/x.js",
  );
});

test("a rename of 40 files leaves the one changed condition to be read", async () => {
  const { titles, listed, left } = await read({
    ...renamed(40),
    "src/f27.js": [caller("getUser"), caller("fetchUser", "age >= 18")],
  });
  expect(titles).toEqual(["`getUser` to `fetchUser`, 120 places in 40 files"]);
  expect(listed).toEqual(["src/f27.js"]);
  expect(left).toEqual(["-if (age > 18) allow(user);", "+if (age >= 18) allow(user);"]);
});

test("a file keeps its row when more than its lines changes", async () => {
  const blobs = new MemoryBlobs();
  const executable = blobs.state(caller("fetchUser"), 0o755);
  const { listed } = await read({ ...renamed(4), "src/f1.js": [caller("getUser"), executable] });
  expect(listed).toEqual(["src/f1.js"]);
});

describe("formatting", () => {
  test.each([
    ["a.ts", "if(a){f(1,'x')}\nreturn_(b)\n", 'if (a) {\n  f(\n    1,\n    "x",\n  );\n}\nreturn_(b);\n'],
    ["a.js", "f = () => { return a && b; }\n", "f = () => {\n  return (\n    a &&\n    b\n  );\n};\n"],
    ["a.py", "def f(a,b):\n  return a+b\n", "def f(a, b):\n    return a + b\n"],
    ["a.go", "package a\nfunc f(){g( 1 )}\n", "package a\n\nfunc f() { g(1) }\n"],
    ["a.json", '{"a":[1,2]}\n', '{\n  "a": [1, 2]\n}\n'],
  ])("folds the layout of %s", async (path, before, after) => {
    expect(await read({ [path]: [before, after] })).toMatchObject({ listed: [], left: [] });
  });

  test.each([
    ["a.js", 'f("a b");\n', 'f("ab");\n'],
    ["a.js", "f(`\n  a\n`);\n", "f(`\na\n`);\n"],
    ["a.js", "f(/a b/);\n", "f(/a  b/);\n"],
    ["a.js", "function f() { return 1; }\n", "function f() { return\n1; }\n"],
    ["a.js", "// check\nf();\n", "// check f();\n"],
    ["a.js", "if (a) f();\n", "if (a); f();\n"],
    ["a.js", "for (;a;) f();\n", "for (a;;) f();\n"],
    ["a.js", "x = [a, b];\n", "x = [a, , b];\n"],
    ["a.js", "f(a);\n", "f('a');\n"],
    ["a.js", "const x = (a + b) * c;\n", "const x = a + b * c;\n"],
    ["a.js", "const x = f;\n", "const x = f();\n"],
    ["a.js", "f(`$\u007ba} $\u007bb}`);\n", "f(`$\u007ba}$\u007bb}`);\n"],
    ["a.tsx", "x = <b>a b</b>;\n", "x = <b>ab</b>;\n"],
    ["a.py", "if a:\n  f()\n  g()\n", "if a:\n  f()\ng()\n"],
    ["a.sh", "rm -rf /tmp/x\n", "rm -rf / tmp/x\n"],
    ["a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"],
  ])("does not fold a change of meaning in %s: %j", async (path, before, after) => {
    expect((await read({ [path]: [before, after] })).titles).toEqual([]);
  });

  test("leaves out the real changes among reformatted lines", async () => {
    const before = 'function f(){\n\tg( 1 );\n\th("a b");\n\tif(a<b)k();\n\tg( 2 );\n}\n';
    const after = 'function f() {\n  g(1);\n  h("a  b");\n  if (a <= b) k();\n  g(2);\n}\n';
    const { left } = await read({ "a.js": [before, after] });
    expect(left).toEqual(['-h("a b");', "-if(a<b)k();", '+h("a  b");', "+if (a <= b) k();"]);
  });
});

describe("a lock file", () => {
  type Package = [name: string, version: string, more?: object];
  const npm = (...packages: Package[]) => {
    const entries = packages.map(([name, version, more]) => [
      `node_modules/${name}`,
      { version, resolved: `https://example.com/${name}-${version}.tgz`, integrity: name + version, ...more },
    ]);
    const root = { dependencies: Object.fromEntries(packages.map(([name, version]) => [name, version])) };
    return `${JSON.stringify({ packages: { "": root, ...Object.fromEntries(entries) } }, null, 2)}\n`;
  };
  const each =
    (entry: (name: string, version: string) => string) =>
    (...packages: Package[]) =>
      packages.map(([name, version]) => entry(name, version)).join("");

  test.each([
    ["package-lock.json", npm],
    ["yarn.lock", each((name, version) => `${name}@^${version}:\n  version "${version}"\n\n`)],
    ["pnpm-lock.yaml", each((name, version) => `  ${name}@${version}:\n    resolution: {x: ${name}}\n\n`)],
    ["Cargo.lock", each((name, version) => `[[package]]\nname = "${name}"\nversion = "${version}"\n\n`)],
    ["Gemfile.lock", each((name, version) => `    ${name} (${version})\n`)],
    ["go.sum", each((name, version) => `${name} ${version} h1:x\n${name} ${version}/go.mod h1:y\n`)],
  ])("%s reads as its packages", async (path, lock) => {
    const [before, after] = [
      lock(["a", "v1"], ["b", "v1"], ["c", "v1"]),
      lock(["a", "v2"], ["c", "v1"], ["d", "v1"]),
    ];
    const { folds, listed } = await read({ [path]: [before, after] });
    expect(listed).toEqual([]);
    expect(folds).toMatchObject([
      {
        title: `Packages in ${path}: 1 added, 1 removed, 1 bumped`,
        details: ["added d v1", "removed b v1", "bumped a v1 to v2"],
      },
    ]);
  });

  test("leaves out a new checksum, another source and an install script", async () => {
    const odd = { resolved: "https://example.org/b.tgz", hasInstallScript: true };
    const { left } = await read({
      "package-lock.json": [npm(["a", "1"]), npm(["a", "1", { integrity: "other" }], ["b", "1", odd])],
    });
    expect(left).toEqual([
      '-"integrity": "a1"',
      '+"integrity": "other"',
      '+"resolved": "https://example.org/b.tgz",',
      '+"hasInstallScript": true',
    ]);
  });
});

test("generated files are one row, but for one with a finding", async () => {
  const built = Object.fromEntries(["a", "b", "c"].map((name) => [`web/dist/${name}.js`, [null, name]]));
  const { titles, listed } = await read(built as Files, [{ path: "web/dist/b.js", line: 1, reason: "deny" }]);
  expect(titles).toEqual(["2 generated files: web/dist/"]);
  expect(listed).toEqual(["web/dist/b.js"]);
});

test("whatever is hidden among mechanical changes, a fold holds only what it says, and no flagged line", async () => {
  const statement = (id: string, name = "getUser", gap = " ") => `v${id}${gap}=${gap}${name}(a < b, "x y");`;
  const MECHANICAL = {
    kept: (id: string) => statement(id),
    renamed: (id: string) => statement(id, "fetchUser"),
    formatted: (id: string) => statement(id, "getUser", "  "),
  };
  const SLIPS = [
    (line: string) => line.replace("<", "<="),
    (line: string) => line.replace("x y", "x  y"),
    (line: string) => line.replace("User", "Users"),
    (line: string) => `// ${line}`,
    (line: string) => `${line} extra();`,
  ];
  const anyLine = fc.record({
    how: fc.constantFrom("kept", "renamed", "renamed", "formatted"),
    slip: fc.option(fc.constantFrom(...SLIPS), { freq: 2 }),
    isFlagged: fc.nat(5).map((n) => n === 0),
  });
  const anyFiles = fc.array(fc.array(anyLine, { minLength: 2, maxLength: 8 }), {
    minLength: 4,
    maxLength: 7,
  });
  const kinds = new Set<string>();

  await fc.assert(
    fc.asyncProperty(anyFiles, fc.nat(19), async (plans, slipInMove) => {
      const block = Array.from({ length: 20 }, (_, n) => `step${n}();\n`);
      const stays = Array.from({ length: 30 }, (_, n) => `stay${n}();\n`).join("");
      const files: Files = {
        "from.js": [stays + block.join(""), stays],
        "to.js": ["start();\n", `start();\n${block.with(slipInMove, "slip();\n").join("")}`],
      };
      const [flags, mustBeRead]: [Flag[], string[]] = [[], ["slip();", `step${slipInMove}();`]];
      for (const [n, plan] of plans.entries()) {
        const after = plan.map(({ how, slip, isFlagged }, row) => {
          const mechanical = MECHANICAL[how](`${n}_${row}`);
          // The same slip in many files would be a replacement of its own.
          const line = slip && n < 2 ? slip(mechanical) : mechanical;
          if (isFlagged) flags.push({ path: `f${n}.js`, line: row + 1, reason: "note" });
          if (line !== mechanical || (isFlagged && how !== "kept")) mustBeRead.push(line);
          return `${line}\n`;
        });
        files[`f${n}.js`] = [plan.map((_, row) => `${statement(`${n}_${row}`)}\n`).join(""), after.join("")];
      }

      const { lines, left, folds, files: order } = await read(files, flags);
      expect(left.map((line) => line.slice(1))).toEqual(expect.arrayContaining(mustBeRead));
      for (const file of order.filter(({ isFolded }) => isFolded))
        expect(lines.filter((line) => line.file === file && isUnfolded(file, line))).toEqual([]);
      for (const fold of folds) {
        kinds.add(fold.kind);
        const [removed = [], added] = ["removed", "added"].map((side) =>
          lines.filter((line) => line.fold === fold && line.kind === side).map(({ text }) => text),
        );
        const [, from = "", to = ""] = /^`(.+)` to `(.+)`/.exec(fold.title) ?? [];
        const redo = (line: string) =>
          fold.kind === "formatting" ? line.replace(" = ", "  =  ") : line.replaceAll(from, to);
        expect(removed.map(redo)).toEqual(added);
      }
    }),
    { numRuns: 60 },
  );
  expect([...kinds].sort()).toEqual(["formatting", "move", "replacement"]);
});
