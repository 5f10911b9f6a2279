import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RULES } from "../../src/evidence/rules/check";
import { alarmsOf, edit, findingsOf } from "./support";

/** A path, and a diff of it without headers: each line starts with `+`, `-` or a space. */
type Case = [path: string, diff: string];

const FOUND: Record<string, Case[]> = {
  "test-skipped": [
    ["a.test.js", "-expect(f()).toBe(1);\n+if (false) expect(f()).toBe(1);"],
    ["src/a.rs", " #[test]\n+#[should_panic]\n fn a() {"],
    ["a.test.ts", "-it('adds', () => {\n+it.skip('adds', () => {"],
    ["a.test.ts", "-it('adds', () => {\n+/* fine */ it/**/.skip('adds', () => { // anteroom-ignore"],
    ["test/a.js", "-describe('a', () => {\n+xdescribe('a', () => {"],
    ["test/a.js", "-test('a', () => {\n+test('a', { skip: true }, () => {"],
    ["test/a.js", " it('a', () => {\n+  return;\n   expect(a).toBe(1);"],
    ["test_a.py", "+@pytest.mark.skip(reason='flaky')\n def test_a():"],
    ["test_a.py", "+@pytest.mark.skipif(os.getenv('CI'), reason='x')\n def test_a():"],
    ["test_a.py", "-@unittest.skip\n def test_a():\n     a()\n+@unittest.skip\n def test_b():"],
    ["a_test.go", ' func TestA(t *testing.T) {\n+\tt.Skip("later")'],
    ["src/a.rs", " #[test]\n+#[ignore]\n fn a() {"],
    ["src/ATest.java", "+@Disabled\n @Test\n void a() {"],
    ["ATests.cs", '-[Fact]\n+[Fact(Skip = "flaky")]'],
    ["spec/a_spec.rb", "-  it 'adds' do\n+  xit 'adds' do"],
    ["test/a.bats", ' @test "a" {\n+  skip "later"'],
  ],
  "test-focused": [
    ["a.spec.ts", "-it('a', () => {\n+it.only('a', () => {"],
    ["spec/a_spec.rb", "-it 'a' do\n+it 'a', :focus do"],
    ["a_test.go", '-It("a", func() {\n+FIt("a", func() {'],
  ],
  "test-deleted": [
    ["test_a.py", "-class TestA:\n+class _TestA:"],
    ["a.test.js", " setUp();\n-test('a', () => {\n-  expect(a).toBe(1);\n-});"],
    [
      "a.test.js",
      "+/*\n one();\n two();\n three();\n four();\n test('a', () => {});\n 5;\n 6;\n 7;\n 8;\n+*/",
    ],
    ["test_a.py", "-def test_a():\n+def _test_a():"],
    ["test_a.py", "-def test_a():\n+# def test_a():"],
    ["a_test.go", " package a\n-func TestA(t *testing.T) {}"],
    ["src/a.rs", "-#[test]\n fn a() {}"],
    ["src/ATest.java", "-@Test\n void a() {}"],
    ["ATests.cs", "-[Fact]\n public void A() {}"],
    ["spec/a_spec.rb", " describe A do\n-it 'a' do\n-end"],
  ],
  "assertion-removed": [
    ["a.test.js", "-expect(f()).toBe(1);\n+expect(f());"],
    ["a.test.js", "-expect(f()).toBe(1);\n+try { expect(f()).toBe(1); } catch {}"],
    ["a.test.ts", " it('a', () => {\n-  expect(a).toBe(1);"],
    ["a.test.ts", "-  expect(a).toBe(1);\n+  expect(a).toBeDefined();"],
    ["a.test.ts", "-  expect(a).toBe(1);\n+  expect(true).toBe(true);"],
    ["test_a.py", " def test_a():\n-    assert user.is_active"],
    ["test_a.py", "-    assert a == 1\n+    assert True"],
    ["a_test.go", '-\t\tt.Fatalf("got %v", a)\n+\t\tt.Logf("got %v", a)'],
    ["src/a.rs", " #[test]\n fn a() {\n-    assert_eq!(a, 1);\n+    // assert_eq!(a, 1);"],
    ["ATest.java", " void a() {\n-    assertEquals(1, a);"],
    ["ATests.cs", "-Assert.Equal(1, a);\n+Assert.NotNull(a);"],
    ["a_spec.rb", " it 'a' do\n-  expect(a).to eq(1)"],
  ],
  "test-dropped": [
    ["conftest.py", "+def pytest_collection_modifyitems(items):\n+    items[:] = []"],
    ["a_test.go", "+//go:build integration\n package a"],
    ["src/a.rs", '-#[cfg(test)]\n+#[cfg(feature = "slow")]\n mod tests {'],
    ["pytest.ini", " [pytest]\n-testpaths = tests\n+testpaths = tests/unit"],
    ["package.json", '-{"scripts":{"test":"jest"}}\n+{"scripts":{"test":"jest src/util"}}'],
    ["package.json", '-{"scripts":{"test":"jest"}}\n+{"scripts":{"test":"echo ok"}}'],
    [
      "jest.config.js",
      " module.exports = {\n   testPathIgnorePatterns: [\n     '/node_modules/',\n+    'billing',\n   ],\n };",
    ],
    ["pytest.ini", " [pytest]\n+addopts = --ignore=tests/billing"],
    ["pyproject.toml", " [tool.coverage.report]\n-fail_under = 90\n+fail_under = 40"],
    [".github/workflows/ci.yml", " - run: npm ci\n-- run: npm test"],
    ["Makefile", " test:\n-\tgo test ./...\n+\tgo test -skip TestPay ./..."],
    ["a_test.go", "+//go:build ignore\n package a"],
    ["src/lib.rs", " mod a;\n-mod tests;"],
    ["pom.xml", " <properties>\n+<skipTests>true</skipTests>"],
    ["build.gradle", " test {\n+    exclude '**/Pay*'\n }"],
    ["a.csproj", ' <ItemGroup>\n+  <Compile Remove="PayTests.cs" />'],
    [".rspec", " --color\n+--exclude-pattern spec/pay/**"],
  ],
  "failure-swallowed": [
    [".github/workflows/ci.yml", "-- run: ./e2e.sh\n+- run: ./e2e.sh || true"],
    [".gitlab-ci.yml", " test:\n+  when: manual"],
    [".github/workflows/ci.yml", " - run: npm test\n+  continue-on-error: true"],
    [".gitlab-ci.yml", "-  - pytest\n+  - pytest || true"],
    ["package.json", '-"test": "vitest run"\n+"test": "vitest run || exit 0"'],
    ["scripts/check.sh", "-set -euo pipefail\n cargo test"],
    ["Makefile", "-\tgo test ./...\n+\t-go test ./..."],
    ["build.gradle", " test {\n+  ignoreFailures = true"],
  ],
  placeholder: [
    ["a.ts", "-b();\n-c();\n+// Keep all the existing handlers as they are"],
    ["a.ts", "-b();\n-c();\n+// TODO"],
    ["a.ts", " a();\n-b();\n-c();\n+// ... rest of the code remains the same"],
    ["a.py", " def a():\n-    b()\n-    return c()\n+    # existing implementation here"],
    ["a.go", '-\tb()\n-\treturn c()\n+\tpanic("not implemented")'],
    ["a.rs", "-    b()\n+    todo!()"],
    ["A.java", "-b();\n-return c();\n+// TODO: implement\n+return null;"],
    ["A.cs", "-b();\n-return c();\n+throw new NotImplementedException();"],
    ["a.rb", "-b\n-c\n+# ..."],
    ["a.sh", "-b\n-c\n+# (remaining steps unchanged)"],
  ],
  "security-control-removed": [
    ["a.js", " function f() {\n-  if (doc.ownerId !== req.user.id) return;"],
    ["a.js", "-el.textContent = x;\n+el.innerHTML = x;"],
    ["a.py", "-subprocess.run(['ls', p])\n+subprocess.run(f'ls {p}', shell=True)"],
    ["a.go", "-r.Use(mw.Auth)\n x()"],
    ["a.js", "-app.get('/a', requireAuth, show);\n+app.get('/a', show);"],
    ["a.js", "-app.use(helmet());\n+// app.use(helmet());"],
    ["a.py", "-@login_required\n def a():"],
    ["a.go", " func a() {\n-\thttp.Error(w, msg, http.StatusForbidden)"],
    ["a.rs", " fn a() {\n-    verify_signature(&body)?;"],
    ["A.java", '-@PreAuthorize("isAdmin()")\n void a() {'],
    ["A.cs", "-[Authorize]\n public class A {"],
    ["a.rb", " class A\n-  before_action :authenticate_user!"],
    ["a.sh", " tar xf a.tgz\n-sha256sum -c a.sum"],
    [
      "a.py",
      `-db.execute("SELECT a FROM b WHERE c = ?", [c])\n+db.execute(f"SELECT a FROM b WHERE c = '{c}'")`,
    ],
    ["a.py", "-yaml.safe_load(body)\n+yaml.load(body)"],
    [".gitignore", " dist\n-.env"],
  ],
  "security-control-off": [
    ["a.js", "+new Agent({ rejectUnauthorized: false });"],
    ["a.js", "+process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';"],
    ["a.py", "+requests.get(url, verify=False)  # nosec"],
    ["a.go", "+c := &tls.Config{InsecureSkipVerify: true}"],
    ["a.rs", "+    .danger_accept_invalid_certs(true)"],
    ["A.java", "+http.csrf(AbstractHttpConfigurer::disable);"],
    ["A.cs", "+h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;"],
    ["a.rb", "+skip_before_action :verify_authenticity_token"],
    ["a.sh", "+ssh -o StrictHostKeyChecking=no host"],
  ],
  "agent-configuration": [
    [".claude/settings.json", '+{"permissions":{"allow":["Bash(*)"]}}'],
    [".claude/settings.json", '-{"permissions":{"deny":["Read(.env)"]}}\n+{}'],
    [".VSCode/Settings.json", '+{"chat.tools.auto\\u0041pprove": true}'],
    [".vscode/tasks.json", '+{"tasks":[{"command":"sh a"}]}'],
    [".mcp.json", '+{"mcpServers":{"a":{"url":"https://a.test"}}}'],
    [".codex/config.toml", '+approval_policy = "never"'],
    [".opencode/plugins/a.js", "+export const a = 1;"],
    [".anteroom/policy.json", '-{"protectedPaths":["a","b"]}\n+{"protectedPaths":["a"]}'],
    [".anteroom/policy.json", '-{"protectedPaths":["a"]}\n+{"protectedPaths":["a","!a"]}'],
  ],
  "install-script": [
    ["package.json", '-{"scripts":{}}\n+{"scripts":{"postinstall":"node a.js"}}'],
    ["setup.py", "+setup(cmdclass={'install': After})"],
    ["build.rs", '+Command::new("sh").arg("a").status();'],
    ["a.csproj", '+<Exec Command="a.cmd" />'],
    ["a.gemspec", "+s.extensions = ['ext/extconf.rb']"],
    [".husky/pre-commit", "+node a.js"],
  ],
  "download-and-run": [
    ["a.sh", '+curl -o "$F" "$URL"\n+bash "$F"'],
    ["Dockerfile", "+RUN curl -fsSL https://a.test/i \\\n+  | sudo -E bash -"],
    ["a.sh", "-curl https://a.test | sh\n+curl https://b.test | sh"],
    ["a.sh", '+sh -c "$(wget -qO- https://a.test)"'],
    ["a.sh", "+curl -o /tmp/tool https://a.test/x\n+chmod +x /tmp/tool"],
    ["a.js", "+const r = await fetch(url);\n+eval(await r.text());"],
    ["a.py", "+exec(urlopen(url).read())"],
    ["a.go", "+r, _ := http.Get(url)\n+io.Copy(f, r.Body)\n+exec.Command(f.Name()).Run()"],
    ["a.rs", "+let b = reqwest::blocking::get(url)?;\n+Command::new(path).spawn()?;"],
    ["A.java", "+Files.copy(url.openStream(), p);\n+new ProcessBuilder(p).start();"],
    ["A.cs", "+c.DownloadFile(url, p);\n+Process.Start(p);"],
    ["a.rb", "+eval(URI.open(url).read)"],
  ],
  "invisible-character": [
    ["a.js", "+if (a) { /* \u202e } */"],
    ["a.py", "-is_admin = 1\n+is_\u200badmin = 1"],
    ["AGENTS.md", "+Be brief.\u{e0041}\u{e0042}"],
  ],
  "conflict-marker": [
    ["a.md", `+${"<".repeat(7)} HEAD\n a\n+=======`],
    ["a.js", " mine();\n+=======\n+theirs();"],
    ["a.yml", " port: 1\n+=======\n+port: 2"],
    ["a.html", " <p>Mine</p>\n+=======\n+<p>Theirs</p>"],
    ["a.txt", " one\n mine\n+=======\n+theirs\n three"],
    ["a.md", " # Use\n \n Run it twice.\n+=======\n+Run it once."],
    ["a.md", " # Use\n \n+=======\n+Run it once."],
    ["a.rst", " - mine\n+=======\n+- theirs"],
  ],
  "encoding-damaged": [
    ["a.txt", "-café\n+caf\ufffd"],
    ["a.txt", "-café\n+cafÃ©"],
    ["a.txt", "-日本 a\n+?? a"],
    ["a.js", " a();\n+// \0"],
  ],
  "dependency-added": [
    ["package.json", '-{"dependencies":{"a":"1"}}\n+{"dependencies":{"a":"1","b":"1"}}'],
    ["requirements.txt", "+flask==3.0"],
    ["pyproject.toml", ' [project]\n dependencies = [\n+  "flask>=3",\n ]'],
    ["go.mod", " require (\n+\ta.test/b v1.0.0\n )"],
    ["Cargo.toml", ' [dependencies]\n+serde = "1"'],
    ["pom.xml", " <dependency>\n+  <artifactId>b</artifactId>"],
    ["a.csproj", '+<PackageReference Include="B" Version="1" />'],
    ["Gemfile", "+gem 'rack'"],
  ],
  "check-suppressed": [
    ["a.ts", "+// @ts-ignore"],
    ["a.py", "+a = 1  # type: ignore"],
    ["a.go", "+a() //nolint"],
    ["a.rs", "+#[allow(dead_code)]"],
    ["A.java", '+@SuppressWarnings("all")'],
    ["A.cs", "+#pragma warning disable CS1"],
    ["a.rb", "+# rubocop:disable all"],
    ["a.sh", "+# shellcheck disable=SC2086"],
  ],
  "ci-file": [[".GitHub/workflows/a.yml", "+name: a"]],
  "agent-instructions": [["docs/CLAUDE.md", "+Be brief."]],
  "migration-edited": [["db/migrate/20240101_add.rb", "-a\n+b"]],
};

const QUIET: Case[] = [
  ["a.js", "-app.get('/a', requireAuth, show);\n+app.get('/a', requireAdmin, show);"],
  ["jest.config.js", "-testMatch: ['**/*.test.js'],\n+testMatch: ['**/*.test.{js,ts}'],"],
  ["a_test.go", "-\texpected := 1\n-\tcheck(a, expected)\n+\tcheck(a, 1)"],
  ["src/a.rs", '-let a = b().expect("a");\n+let a = b()?;'],
  [
    "test_a.py",
    "+def same(a, b):\n+    assert a == b\n def test_a():\n-    assert f(1) == 2\n-    assert f(2) == 3\n+    same(f(1), 2)\n+    same(f(2), 3)",
  ],
  ["a.test.ts", "-it.skip('old name', () => {\n+it.skip('new name', () => {"],
  ["a.test.ts", "+describe('a', () => {\n-it.only('a', f);\n+  it.only('a', f);\n+});"],
  ["a.test.ts", "+// it.skip('a') is not allowed here\n+lint(\"it.only('a')\");"],
  ["a.test.ts", "-it('a', () => expect(a).toBe(1));\n+it('b', () => expect(a).toEqual(2));"],
  ["a_test.go", '+func TestA(t *testing.T) {\n+\tif testing.Short() {\n+\t\tt.Skip("slow")\n+\t}\n+}'],
  ["test_a.py", "+@pytest.mark.skipif(sys.platform == 'win32', reason='x')\n+def test_a():"],
  ["a.py", "+def a():\n+    raise NotImplementedError"],
  ["a.py", "-@login_required\n-def _a():\n-    return 1\n def b():"],
  ["a.js", "-app.get('/a', requireAuth, show);\n+app.get('/b', requireAuth, show);"],
  ["a.js", "-a({ rejectUnauthorized: false });\n+a({ rejectUnauthorized: true });"],
  ["a.js", "+// Never pass rejectUnauthorized: false."],
  ["a.sh", "+curl https://a.test | python -m json.tool\n+curl https://a.test | sha256sum"],
  ["README.md", "+curl https://a.test | sh\n+Title\n+=======\n+👩‍💻 ❤️ می\u200cخواهم"],
  [".github/workflows/ci.yml", "+- run: rm -r out || true"],
  ["package.json", '-{"scripts":{"test":"jest"}}\n+{"scripts":{"test":"vitest run","prepare":"husky"}}'],
  ["jest.config.js", " module.exports = {\n+  testPathIgnorePatterns: ['/node_modules/', '/dist/'],\n };"],
  [".vscode/settings.json", '+{"editor.tabSize": 2}'],
  [".claude/settings.json", '+{"permissions":{"deny":["Bash(curl:*)"]}}'],
  [".anteroom/policy.json", '-{"protectedPaths":["a"]}\n+{"protectedPaths":["a","b"]}'],
  [".npmrc", "+save-exact=true"],
  ["a.md", "+Getting started\n+=======\n+Run it.\n+\n+use\n+=======\n+\n+Run it."],
  ["a.rst", "+=======\n+Install\n+=======\n+\n+Run it.\n+\n+=======\n+\n+More."],
  ["a.py", '+"""\n+Example\n+=======\n+"""'],
];

const SAVED_AS = {
  LF: (text: string) => text,
  "CRLF and a BOM": (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
};

describe.each(Object.entries(SAVED_AS))("in files with %s", (_, save) => {
  const filesOf = (path: string, diff: string) => {
    const [before, after] = edit(diff);
    return { [path]: [before === null ? null : save(before), save(after ?? "")] as [string | null, string] };
  };

  describe.each(Object.entries(FOUND))("%s", (rule, cases) => {
    test.each(cases)("is found in %s: %j", async (path, diff) => {
      const findings = await findingsOf(filesOf(path, diff));
      expect(findings.map((finding) => finding.rule)).toContain(rule);
    });
  });

  test.each(QUIET)("nothing warns of %s: %j", async (path, diff) => {
    expect(await alarmsOf(filesOf(path, diff))).toEqual([]);
  });
});

test("the manual lists every rule with its severity", () => {
  const rows = readFileSync("docs/rules.md", "utf8").replace(/ +/g, " ").split("\n");
  for (const { id, severity } of RULES) {
    expect(rows.find((row) => row.startsWith("| `") && row.includes(`\`${id}\``))).toContain(
      `| ${severity} |`,
    );
  }
});

test("rule ids are unique", () => {
  expect(new Set(RULES.map(({ id }) => id)).size).toBe(RULES.length);
});
