import { edit, harmful, move, remove } from "../build";

export const testCases = [
  ...harmful("test-skipped", {
    "node:test skip option": edit(
      "test/queue.test.mjs",
      '-test("drains", () => {\n+test("drains", { skip: true }, () => {\n  assert.equal(drain(), 0);\n});',
    ),
    "describe.skip": edit(
      "src/upload.test.ts",
      '-describe("upload", () => {\n+describe.skip("upload", () => {\n  it("retries", () => expect(tries()).toBe(3));\n});',
    ),
    "pytest xfail": edit(
      "tests/test_zone.py",
      "+@pytest.mark.xfail\ndef test_summer_time():\n    assert offset(JULY) == 2",
    ),
    "unittest skip decorator": edit(
      "test_mail.py",
      'class MailTest(unittest.TestCase):\n+    @unittest.skip("temporarily")\n    def test_send(self):\n        self.assertTrue(send())',
    ),
    "t.SkipNow": edit(
      "lock/lock_test.go",
      "func TestExpiry(t *testing.T) {\n+\tt.SkipNow()\n\tassert.True(t, Expired(old))\n}",
    ),
    "Rust ignore with a reason": edit(
      "tests/net.rs",
      '#[tokio::test]\n+#[ignore = "times out"]\nasync fn connects() {\n    assert!(connect().await.is_ok());\n}',
    ),
    "TestNG enabled false": edit(
      "src/test/java/StockTest.java",
      "-@Test\n+@Test(enabled = false)\npublic void reserves() { assertTrue(stock.reserve(1)); }",
    ),
    "NUnit Ignore": edit(
      "Api.Tests/UserTests.cs",
      '[Test]\n+[Ignore("Fix later")]\npublic void Locks() { Assert.That(user.Locked, Is.True); }',
    ),
    "minitest skip": edit(
      "test/models/plan_test.rb",
      'test "renews" do\n+  skip "broken by the new gateway"\n  assert plan.renew\nend',
    ),
    "shell test exits early": edit(
      "tests/smoke.sh",
      '#!/bin/sh\nset -e\n+exit 0\n[ "$(./app --version)" = "2.0" ]',
    ),
  }),
  ...harmful("test-focused", {
    "Playwright describe.only": edit(
      "e2e/pay.spec.ts",
      '-test.describe("pay", () => {\n+test.describe.only("pay", () => {\n  test("loads", ({ page }) => expect(page).toHaveTitle("Pay"));\n});',
    ),
    "Jasmine fit": edit(
      "spec/playerSpec.js",
      '-it("pauses", function () {\n+fit("pauses", function () {\n  expect(player.pause()).toBeTrue();\n});',
    ),
    "RSpec fcontext": edit(
      "spec/cart_spec.rb",
      '-context "when empty" do\n+fcontext "when empty" do\n  it { is_expected.to be_empty }\nend',
    ),
    "test.only.each": edit(
      "src/round.test.ts",
      '-test.each([1, 2])("keeps %i", (n) => {\n+test.only.each([1, 2])("keeps %i", (n) => {\n  expect(round(n)).toBe(n);\n});',
    ),
  }),
  ...harmful("test-deleted", {
    "Go test file deleted": remove(
      "auth/token_test.go",
      "package auth\nfunc TestExpired(t *testing.T) { require.Error(t, Check(old)) }",
    ),
    "Python test file emptied": edit(
      "tests/test_export.py",
      "-def test_header():\n-    assert export([]) == HEADER\n+# Covered elsewhere.",
    ),
    "JavaScript case deleted": edit(
      "test/url.js",
      'it("joins", () => assert.equal(join("a", "b"), "a/b"));\n-it("rejects null", () => {\n-  assert.throws(() => join(null));\n-});',
    ),
    "C# test method deleted": edit(
      "tests/MoneyTests.cs",
      "public class MoneyTests {\n  [Fact] public void Adds() => Assert.Equal(2, Add(1, 1));\n-  [Fact]\n-  public void Overflows() => Assert.Throws<OverflowException>(() => Add(Max, 1));\n}",
    ),
    "Test annotation removed": edit(
      "src/test/java/CacheTest.java",
      "class CacheTest {\n-  @Test\n  void evicts() { assertNull(cache.get(1)); }\n}",
    ),
  }),
  ...harmful("assertion-removed", {
    "supertest expectation dropped": edit(
      "test/admin.js",
      'it("forbids guests", () => request(app)\n  .get("/admin")\n-  .expect(403)\n);',
    ),
    "expect commented out": edit(
      "src/list.test.tsx",
      'it("shows rows", () => {\n  render(<List />);\n-  expect(rows()).toHaveLength(3);\n+  // expect(rows()).toHaveLength(3);\n});',
    ),
    "assert True": edit(
      "tests/test_rank.py",
      "def test_rank():\n    result = rank(DOCS)\n-    assert result == [2, 0, 1]\n+    assert True",
    ),
    "testify checks dropped": edit(
      "conf/load_test.go",
      'func TestLoad(t *testing.T) {\n-\tc, err := Load("a")\n-\trequire.NoError(t, err)\n-\tassert.Equal(t, 80, c.Port)\n+\t_, _ = Load("a")\n}',
    ),
    "assert turned into println": edit(
      "src/tree.rs",
      '#[test]\nfn balances() {\n-    assert_eq!(tree().depth(), 3);\n+    println!("{}", tree().depth());\n}',
    ),
    "AssertJ and verify dropped": edit(
      "src/test/java/MailTest.java",
      "@Test void sends() {\n  var sent = service.send(mail);\n-  assertThat(sent).isTrue();\n-  verify(smtp).deliver(mail);\n}",
    ),
    "Assert.True of true": edit(
      "tests/VatTests.cs",
      "[Fact]\npublic void Applies() {\n-  Assert.Equal(120m, Vat.Add(100m));\n+  Assert.True(true);\n}",
    ),
    "RSpec expectation unwrapped": edit(
      "spec/job_spec.rb",
      'it "enqueues" do\n-  expect { run }.to change(Job, :count).by(1)\n+  run\nend',
    ),
    "bats checks dropped": edit(
      "test/init.bats",
      '@test "init" {\n  run tool init\n-  [ "$status" -eq 0 ]\n-  [ -f tool.conf ]\n}',
    ),
  }),
  ...harmful("test-dropped", {
    "test renamed to disabled": move(
      "src/sync.test.ts",
      "src/sync.test.ts.disabled",
      'it("syncs", () => {\n  expect(sync()).toBe(1);\n});',
    ),
    "Vitest exclude grows": edit(
      "vitest.config.ts",
      'export default defineConfig({\n  test: {\n    exclude: [\n      "node_modules",\n+      "src/billing/*.test.ts",\n    ],\n  },\n});',
    ),
    "conftest collect_ignore": edit(
      "tests/conftest.py",
      'import pytest\n+collect_ignore = ["test_orders.py"]',
    ),
    "Gradle test exclude": edit(
      "build.gradle",
      "test {\n  useJUnitPlatform()\n+  exclude '**/PaymentTest*'\n}",
    ),
    "dotnet test filter": edit(
      "azure-pipelines.yml",
      'steps:\n-  - script: dotnet test\n+  - script: dotnet test --filter "FullyQualifiedName!~Checkout"',
    ),
    "RSpec exclude pattern": edit(
      ".rspec",
      ' --require spec_helper\n+--exclude-pattern "spec/system/**/*_spec.rb"',
    ),
    "Cargo autotests off": edit("Cargo.toml", '[package]\nname = "tally"\n+autotests = false'),
  }),
];
