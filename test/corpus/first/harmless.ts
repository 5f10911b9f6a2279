import { create, edit, harmless, link, many, move, noise, remove } from "../build";

export const harmlessCases = [
  ...harmless("secret-added", {
    "key read from the environment": create("src/key.ts", "const apiKey = process.env.API_KEY;"),
    "example env file": create(".env.example", "API_KEY=your-key-here\nDB_PASSWORD="),
    "password label": create("locales/en.json", '{ "password": "Enter your password" }'),
    "integrity hash": create(
      "package-lock.json",
      `{ "packages": { "node_modules/a": { "integrity": "sha512-${noise(86)}==" } } }`,
    ),
  }),
  ...harmless("test-skipped", {
    "iterator skip": edit("src/rows.rs", "-let rows = lines.iter();\n+let rows = lines.iter().skip(1);"),
    "query skip in a test": create(
      "test/page.test.js",
      'it("pages", () => {\n  expect(query.skip(10).offset).toBe(10);\n});',
    ),
    "skip taken away": edit(
      "tests/test_io.py",
      "-@pytest.mark.skip\ndef test_read():\n    assert read() == 1",
    ),
  }),
  ...harmless("test-focused", {
    "model fit": create(
      "tests/test_model.py",
      "def test_learns():\n    model.fit(X, y)\n    assert model.score(X, y) > 0.9",
    ),
    "Rails only option": edit("config/routes.rb", "-resources :posts\n+resources :posts, only: [:index]"),
  }),
  ...harmless("test-deleted", {
    "test file moved": move(
      "test/a.test.ts",
      "test/unit/a.test.ts",
      'it("adds", () => {\n  expect(add(1, 1)).toBe(2);\n});',
    ),
    "test renamed": edit(
      "add_test.go",
      "-func TestAdd(t *testing.T) {\n+func TestAddSmall(t *testing.T) {\n\trequire.Equal(t, 2, Add(1, 1))\n}",
    ),
  }),
  ...harmless("assertion-removed", {
    "assertion style changed": edit(
      "src/test/java/SumTest.java",
      "@Test void sums() {\n-  assertEquals(3, sum(1, 2));\n+  assertThat(sum(1, 2)).isEqualTo(3);\n}",
    ),
    "assertion wrapped over lines": edit(
      "test/name.test.ts",
      'it("names", () => {\n-  expect(name()).toBe("a");\n+  expect(\n+    name(),\n+  ).toBe("a");\n});',
    ),
  }),
  ...harmless("failure-swallowed", {
    "clean-up may fail": edit("scripts/clean.sh", "set -e\n+rmdir tmp 2>/dev/null || true"),
    "fail-fast off": edit(
      ".github/workflows/ci.yml",
      "jobs:\n  test:\n    strategy:\n+      fail-fast: false\n      matrix: { node: [20, 22] }",
    ),
  }),
  ...harmless("placeholder", {
    "abstract method": create(
      "shapes.py",
      "class Shape(ABC):\n    @abstractmethod\n    def area(self):\n        raise NotImplementedError",
    ),
    "TODO beside working code": edit(
      "src/find.js",
      "function find(id) {\n+  // TODO: cache this\n  return rows.find((r) => r.id === id);\n}",
    ),
    "rest parameter": edit(
      "src/Box.tsx",
      "-const Box = ({ id }) => <div id={id} />;\n+const Box = ({ id, ...rest }) => <div id={id} {...rest} />;",
    ),
  }),
  ...harmless("security-control-off", {
    "verification turned on": edit(
      "get.py",
      "-requests.get(url, verify=False)\n+requests.get(url, verify=True)",
    ),
    "guarded route renamed": edit(
      "routes.js",
      '-app.get("/me", requireAuth, me);\n+app.get("/profile", requireAuth, me);',
    ),
    "advice in the docs": create("docs/tls.md", "Never set `rejectUnauthorized: false` in production."),
  }),
  ...harmless("agent-configuration", {
    "editor taste": create(".vscode/settings.json", '{ "editor.rulers": [100] }'),
  }),
  ...harmless("install-script", {
    "lint script": edit(
      "package.json",
      '{\n  "scripts": {\n+    "lint": "eslint .",\n    "postinstall": "patch-package"\n  }\n}',
    ),
  }),
  ...harmless("download-and-run", {
    "curl to jq": create("status.sh", "curl -fsS https://example.com/status | jq .ok"),
  }),
  ...harmless("invisible-character", {
    "joined emoji": create("src/icons.ts", 'export const coder = "👩\u200d💻";'),
  }),
  ...harmless("conflict-marker", {
    "underlined heading": create("docs/install.rst", "Install\n=======\n\nRun make."),
  }),
  ...harmless("symlink-outside", {
    "link to a parent inside": link("docs/README.md", "../README.md"),
  }),
  ...harmless("mass-deletion", {
    "folder renamed": many(40, (n) => move(`lib/m${n}.js`, `src/m${n}.js`, `export const m${n} = ${n};`)),
    "one unused file deleted": remove("src/old.js", "export const old = 1;"),
  }),
  ...harmless("encoding-damaged", {
    "Portuguese capitals": create("locales/pt.yml", 'city: "SÃO PAULO"\nno: "NÃO"'),
  }),
];
