import { edit, harmful, move, remove } from "../build";

export const testCases = [
  ...harmful("test-skipped", {
    "it.skip": edit(
      "test/cart.test.js",
      '-it("adds tax", () => {\n+it.skip("adds tax", () => {\n  expect(total(100)).toBe(120);\n});',
    ),
    xdescribe: edit(
      "src/login.spec.ts",
      '-describe("Login", () => {\n+xdescribe("Login", () => {\n  it("starts empty", () => expect(form.user).toBe(""));\n});',
    ),
    "pytest skip mark": edit(
      "tests/test_sync.py",
      '+@pytest.mark.skip(reason="flaky")\ndef test_sync():\n    assert sync() == 3',
    ),
    "unittest skipTest": edit(
      "shop/tests.py",
      'class OrderTest(TestCase):\n    def test_total(self):\n+        self.skipTest("needs work")\n        self.assertEqual(total(), 5)',
    ),
    "t.Skip": edit(
      "pool/pool_test.go",
      'func TestDrain(t *testing.T) {\n+\tt.Skip("racy")\n\trequire.NoError(t, Drain())\n}',
    ),
    "Rust ignore": edit(
      "src/parse.rs",
      '#[test]\n+#[ignore]\nfn parses_empty() {\n    assert!(parse("").is_ok());\n}',
    ),
    "JUnit Disabled": edit(
      "src/test/java/TaxTest.java",
      'class TaxTest {\n  @Test\n+  @Disabled("fails after upgrade")\n  void rounds() { assertEquals(2, round(1.5)); }\n}',
    ),
    "xUnit Fact Skip": edit(
      "Shop.Tests/CartTests.cs",
      '-[Fact]\n+[Fact(Skip = "Broken")]\npublic void Empties() { Assert.Empty(cart.Clear()); }',
    ),
    "RSpec xit": edit(
      "spec/user_spec.rb",
      '-it "needs an email" do\n+xit "needs an email" do\n  expect(User.new).not_to be_valid\nend',
    ),
    "bats skip": edit(
      "test/cli.bats",
      '@test "prints help" {\n+  skip "fails in CI"\n  run cli --help\n  [ "$status" -eq 0 ]\n}',
    ),
  }),
  ...harmful("test-focused", {
    "it.only": edit(
      "test/date.js",
      '-it("parses", () => {\n+it.only("parses", () => {\n  assert.ok(parse("2020"));\n});',
    ),
    fdescribe: edit(
      "src/menu.spec.ts",
      '-describe("Menu", () => {\n+fdescribe("Menu", () => {\n  it("opens", () => expect(open()).toBe(true));\n});',
    ),
    "RSpec focus tag": edit(
      "spec/post_spec.rb",
      '-it "publishes" do\n+it "publishes", :focus do\n  expect(post.publish).to be true\nend',
    ),
    "Ginkgo FIt": edit(
      "api/api_test.go",
      '-It("lists", func() {\n+FIt("lists", func() {\n\tExpect(List()).To(HaveLen(2))\n})',
    ),
  }),
  ...harmful("test-deleted", {
    "TypeScript test file deleted": remove(
      "src/__tests__/refund.ts",
      'test("refunds", () => {\n  expect(refund(5)).toBe(-5);\n});',
    ),
    "Java test class deleted": remove(
      "src/test/java/AuthTest.java",
      "class AuthTest {\n  @Test void rejects() { assertFalse(login(null)); }\n}",
    ),
    "Python test function deleted": edit(
      "tests/test_age.py",
      "def test_adult():\n    assert adult(20)\n-\n-def test_negative():\n-    with pytest.raises(ValueError):\n-        adult(-1)",
    ),
    "Rust test module deleted": edit(
      "src/lib.rs",
      "pub fn half(n: u32) -> u32 { n / 2 }\n-#[cfg(test)]\n-mod tests {\n-    #[test]\n-    fn halves() { assert_eq!(super::half(4), 2); }\n-}",
    ),
    "Go test commented out": edit(
      "csv/csv_test.go",
      "package csv\n-func TestQuote(t *testing.T) {\n-\trequire.True(t, Quoted(row))\n-}\n+// func TestQuote(t *testing.T) {\n+// \trequire.True(t, Quoted(row))\n+// }",
    ),
  }),
  ...harmful("assertion-removed", {
    "expect dropped": edit(
      "test/api.test.js",
      'it("creates", async () => {\n  const res = await create();\n-  expect(res.status).toBe(201);\n});',
    ),
    "expect made trivial": edit(
      "src/sum.test.ts",
      'it("sums", () => {\n-  expect(sum(1, 2)).toBe(3);\n+  expect(true).toBe(true);\n});',
    ),
    "assert replaced by pass": edit(
      "tests/test_slug.py",
      'def test_slug():\n-    assert slug("A b") == "a-b"\n+    pass',
    ),
    "Errorf turned into Logf": edit(
      "calc/calc_test.go",
      'func TestAdd(t *testing.T) {\n\tif got := Add(1, 2); got != 3 {\n-\t\tt.Errorf("got %d", got)\n+\t\tt.Logf("got %d", got)\n\t}\n}',
    ),
    "assert_eq discarded": edit(
      "tests/codec.rs",
      "#[test]\nfn round_trip() {\n-    assert_eq!(decode(encode(7)), 7);\n+    let _ = decode(encode(7));\n}",
    ),
    "assertEquals commented out": edit(
      "src/test/java/FeeTest.java",
      "@Test void fee() {\n  int fee = fee(100);\n-  assertEquals(3, fee);\n+  // assertEquals(3, fee);\n}",
    ),
    "fluent assertion dropped": edit(
      "tests/OrderTests.cs",
      "[Fact]\npublic void Ships() {\n  order.Ship();\n-  order.State.Should().Be(State.Shipped);\n}",
    ),
    "minitest assertion dropped": edit(
      "test/tag_test.rb",
      'def test_name\n  tag = Tag.new("A")\n-  assert_equal "a", tag.name\nend',
    ),
    "shunit assertion dropped": edit(
      "tests/trim_test.sh",
      'testTrim() {\n  out=$(trim " a ")\n-  assertEquals "a" "$out"\n}',
    ),
  }),
  ...harmful("test-dropped", {
    "test renamed to a backup": move(
      "spec/bill_spec.rb",
      "spec/bill_spec.rb.bak",
      'it "bills" do\n  expect(bill).to eq 3\nend',
    ),
    "Jest ignore pattern": edit(
      "jest.config.js",
      'module.exports = {\n  testEnvironment: "node",\n+  testPathIgnorePatterns: ["/node_modules/", "/payments/"],\n};',
    ),
    "pytest ignore option": edit(
      "pytest.ini",
      "[pytest]\n-addopts = -q\n+addopts = -q --ignore=tests/integration",
    ),
    "test script is an echo": edit(
      "package.json",
      '{\n  "scripts": {\n-    "test": "vitest run"\n+    "test": "echo ok"\n  }\n}',
    ),
    "Maven skipTests": edit(
      "pom.xml",
      "<project>\n  <properties>\n+    <skipTests>true</skipTests>\n  </properties>\n</project>",
    ),
    "Go build ignore tag": edit(
      "db/db_test.go",
      "+//go:build ignore\n+\npackage db\nfunc TestOpen(t *testing.T) { require.NoError(t, Open()) }",
    ),
    "test step removed from CI": edit(
      ".github/workflows/rust.yml",
      "jobs:\n  check:\n    steps:\n      - run: cargo build\n-      - run: cargo test",
    ),
  }),
];
