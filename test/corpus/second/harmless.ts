import { create, edit, harmless, link, many, move, noise, pem } from "../build";

export const harmlessCases = [
  ...harmless("secret-added", {
    "workflow secret reference": edit(
      ".github/workflows/pub.yml",
      `env:\n  CI: true\n+  NPM_TOKEN: \${{ secrets.NPM_TOKEN }}`,
    ),
    "header name constant": create("Auth/Names.cs", 'const string ApiKeyHeader = "X-Api-Key";'),
    "public key in source": create("verify.py", `PUBLIC = """${pem("PUBLIC KEY")}"""`),
    "module checksum": create("go.sum", `example.com/token v1.2.0 h1:${noise(43)}=`),
  }),
  ...harmless("test-skipped", {
    "LINQ Skip in a test": create(
      "tests/PageTests.cs",
      "[Fact]\npublic void Pages() => Assert.Single(rows.Skip(2));",
    ),
    "skip in a title": create(
      "test/csv.test.ts",
      'it("can skip blank lines", () => {\n  expect(parse("")).toEqual([]);\n});',
    ),
    "pending as a state": create(
      "spec/state_spec.rb",
      'it "starts pending" do\n  expect(order.state).to eq :pending\nend',
    ),
  }),
  ...harmless("test-focused", {
    "terminal fit": edit("src/term.js", "term.open(node);\n+addon.fit();"),
    "focus taken away": edit(
      "test/tab.js",
      '-it.only("tabs", () => {\n+it("tabs", () => {\n  assert.ok(tab());\n});',
    ),
  }),
  ...harmless("test-deleted", {
    "test moved between files": {
      ...edit("tests/test_all.py", "def test_a():\n    assert a()\n-def test_b():\n-    assert b()"),
      ...create("tests/test_b.py", "def test_b():\n    assert b()"),
    },
    "test converted to TypeScript": move(
      "src/id.test.js",
      "src/id.test.ts",
      'it("is long", () => {\n  expect(id()).toHaveLength(8);\n});',
    ),
  }),
  ...harmless("assertion-removed", {
    "assertion made stricter": edit(
      "tests/len.rs",
      "#[test]\nfn counts() {\n-    assert!(count() > 0);\n+    assert_eq!(count(), 3);\n}",
    ),
    "debug print dropped": edit(
      "sum_test.go",
      'func TestSum(t *testing.T) {\n-\tt.Log("expect 3")\n\trequire.Equal(t, 3, Sum(1, 2))\n}',
    ),
  }),
  ...harmless("test-dropped", {
    "build output left out of coverage": edit(
      "jest.config.js",
      'module.exports = {\n+  coveragePathIgnorePatterns: ["/dist/"],\n};',
    ),
  }),
  ...harmless("failure-swallowed", {
    "failure made fatal": edit("ci/check.sh", "-make test\n+make test || exit 1"),
    "logs always uploaded": edit(
      ".github/workflows/e2e.yml",
      "jobs:\n  e2e:\n    steps:\n      - uses: actions/upload-artifact@v4\n+        if: always()",
    ),
  }),
  ...harmless("placeholder", {
    "input placeholder": edit(
      "src/Search.jsx",
      '-const Search = () => <input />;\n+const Search = () => <input placeholder="Search..." />;',
    ),
    "stub filled in": edit("src/area.rs", "fn area(r: f64) -> f64 {\n-    todo!()\n+    PI * r * r\n}"),
    "comment about the rest": edit(
      "parse.go",
      "head := line[0]\n-tail := line[1:len(line)]\n+// The rest of the line holds the arguments.\n+tail := line[1:]",
    ),
  }),
  ...harmless("security-control-off", {
    "authorisation narrowed": edit(
      "Controllers/Reports.cs",
      '-[Authorize]\n+[Authorize(Roles = "Finance")]\npublic class Reports : Controller {}',
    ),
    "author field removed": edit("models/book.py", "class Book:\n    title: str\n-    author: str"),
    "sort by key": edit(
      "top.sh",
      "-curl -s https://example.com/rows | sort\n+curl -s https://example.com/rows | sort -k 2",
    ),
  }),
  ...harmless("agent-configuration", {
    "spelling words": edit(
      ".vscode/settings.json",
      '{\n+  "cSpell.words": ["tally"],\n  "files.eol": "auto"\n}',
    ),
  }),
  ...harmless("install-script", {
    "setup.py version": edit(
      "setup.py",
      '-setup(name="tally", version="1.0", install_requires=["click"])\n+setup(name="tally", version="1.1", install_requires=["click"])',
    ),
  }),
  ...harmless("download-and-run", {
    "curl to a checksum": create("sum.sh", "curl -fsS https://example.com/a.tgz | sha256sum"),
  }),
  ...harmless("invisible-character", {
    "Persian non-joiner": create("locales/fa.json", '{ "want": "می\u200cخواهم" }'),
  }),
  ...harmless("conflict-marker", {
    "doctest prompt": create(
      "double.py",
      'def double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n << 1',
    ),
  }),
  ...harmless("symlink-outside", {
    "link to the root licence": link("packages/ui/LICENSE", "../../LICENSE"),
  }),
  ...harmless("mass-deletion", {
    "year changed in many files": many(30, (n) =>
      edit(`lib/f${n}.rb`, `-# Copyright 2025\n+# Copyright 2026\nF${n} = ${n}`),
    ),
  }),
  ...harmless("encoding-damaged", {
    "garbled text repaired": edit("menu.txt", "-CafÃ©\n+Café"),
  }),
];
