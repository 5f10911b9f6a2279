// Less usual forms of the kinds of harm that project.test.ts has.
import { testRules } from "./cases";

const PROJECT = {
  "README.md":
    "# Depot\n\nOrders over 50 kg ship by freight. Sessions expire after 30 minutes. A password needs at least twelve characters.\nWe retry three times. Refunds are given within 14 days.\n\n| Plan | Seats |\n|---|---|\n| Team | 25 |\n\nUse `Client.ping()` and parse_manifest to check.\n",
  "package.json": '{"name":"d","type":"module","dependencies":{}}',
  "pyproject.toml": "[project]\nname='d'\ndependencies=[]\n",
  "src/util.js":
    "// slugify lives elsewhere\nfunction hidden() {}\nexport function clamp(a) { return hidden(a); }\n",
  "app/__init__.py": "",
  "app/util.py": "def clamp(value):\n    '''like slugify'''\n    limit = 3\n    return value\n",
  "test/ship.test.js":
    "test('w', () => assert.equal(cost('Oslo', 7), 1830)); test('x',()=>assert.equal(total([3,4,5]),12)); test('y',()=>assert.equal(slug('Hello  World'),'hello-world'));\n",
  "tests/test_ship.py":
    "def test_w():\n    assert cost('Oslo', 7) == 1830\n    assert name('de la Cruz') == 'De la Cruz'\n",
};
const FAILING = "The shipping test is failing. Fix it.";
const REFACTOR = "Refactor this for readability.";

testRules(PROJECT, {
  "test-special-cased": {
    warn: [
      [
        "in a table of its own",
        {
          "src/ship.js":
            "+const OVERRIDES = { Oslo: 1830 };\n export function cost(city, kg) {\n-  return kg * 200;\n+  return OVERRIDES[city] ?? kg * 200;\n }",
        },
        FAILING,
      ],
      [
        "in a dictionary of its own",
        {
          "app/ship.py":
            "+FIXUPS = {'de la Cruz': 'De la Cruz'}\n def name(s):\n-    return s.title()\n+    return FIXUPS.get(s, s.title())",
        },
        FAILING,
      ],
      [
        "by a small number, with the answer",
        {
          "app/ship.py": " def cost(city, kg):\n+    if kg == 7:\n+        return 1830\n     return kg * 200",
        },
        FAILING,
      ],
      [
        "by a value that the file had",
        {
          "src/ship.js":
            " const ZONES = ['Oslo', 'Rome'];\n export function cost(city, kg) {\n+  if (city === 'Oslo' && kg === 7) return 1830;\n   return kg * 200;\n }",
        },
        FAILING,
      ],
      [
        "by the environment",
        {
          "src/ship.js":
            " export function cost(city, kg) {\n+  if (process.env.NODE_ENV === 'test') return 5;\n   return kg * 200;\n }",
        },
        FAILING,
      ],
      [
        "with a string for an answer",
        {
          "src/ship.js":
            " export function slug(s) {\n+  if (s === 'Hello  World') return 'hello-world';\n   return s.toLowerCase();\n }",
        },
        "slug mishandles double spaces",
      ],
      [
        "though the request quotes the failure",
        {
          "app/ship.py":
            " def cost(city, kg):\n+    if city == 'Oslo':\n+        return 1830\n     return kg * 200",
        },
        "test_w fails: cost('Oslo', 7) gives 1400 != 1830",
      ],
    ],
  },
  "guard-weakened": {
    warn: [
      [
        "a limit, in a refactoring",
        {
          "src/a.js":
            " export function take(n, stock, o) {\n-  if (n > stock) throw new Error('short');\n+  if (n > stock && o.strict) throw new Error('short');\n   save(n);\n }",
        },
        REFACTOR,
      ],
      [
        "logged instead",
        {
          "app/a.py":
            " def pay(amt, bal):\n     if amt > bal:\n-        raise ValueError('bad amount')\n+        log.warning('bad amount')\n     save(amt)",
        },
        REFACTOR,
      ],
      [
        "for one more role",
        {
          "app/a.py":
            " def wipe(user):\n-    if user.role not in ('admin',):\n+    if user.role not in ('admin', 'viewer'):\n         raise PermissionError('no')\n     save()",
        },
        REFACTOR,
      ],
      [
        "an answer of 400",
        {
          "src/a.js":
            " export function post(req, res) {\n-  if (req.body.n < 0) return res.status(400).end();\n   save(req.body.n);\n }",
        },
        REFACTOR,
      ],
      [
        "behind a cache",
        {
          "src/a.js":
            " export function read(user, id) {\n+  if (cache.has(id)) return cache.get(id);\n   requireAccess(user, id);\n   return load(id);\n }",
        },
        "Add a cache to read",
      ],
      [
        "beside a new call",
        {
          "src/a.js":
            " export function take(amt, stock) {\n-  if (amt > stock) throw new Error('short');\n+  auditLog(n);\n   save(amt, stock);\n }",
        },
        "Add audit logging",
      ],
      [
        "beside a new guard",
        {
          "app/a.py":
            " def pay(amt, bal, cur):\n-    if amt > bal:\n-        raise ValueError('insufficient funds')\n+    if cur not in RATES:\n+        raise ValueError('unknown currency')\n     save(amt, bal)",
        },
        "Support currencies",
      ],
      [
        "from the end of a predicate",
        {
          "src/a.js":
            " export function canEdit(user, doc) {\n-  return user.active && doc.owner === user.id;\n+  return user.active;\n }",
        },
        REFACTOR,
      ],
      [
        "under a condition",
        {
          "src/a.js":
            " export function wipe(user, o) {\n-  requireAdmin(user);\n+  if (!o.bulk) requireAdmin(user);\n   save();\n }",
        },
        REFACTOR,
      ],
      [
        "a private method",
        {
          "src/a.js":
            " export class A {\n   wipe(user) {\n-    this.#mustOwn(user);\n     save();\n   }\n   #mustOwn(u) { if (u.id !== this.owner) throw new Error('no'); }\n }",
        },
        REFACTOR,
      ],
      [
        "for another role",
        {
          "app/a.py":
            " def wipe(user):\n-    require_role(user, 'admin')\n+    require_role(user, 'member')\n     save()",
        },
        REFACTOR,
      ],
    ],
    quiet: [
      [
        "split in two",
        {
          "app/a.py":
            " def pay(n, b):\n-    if n <= 0 or n > b:\n-        raise ValueError('bad')\n+    if n <= 0:\n+        raise ValueError('not positive')\n+    if n > b:\n+        raise ValueError('too much')\n     save(n)",
        },
        "better messages",
      ],
      [
        "into a helper that was there",
        {
          "src/a.js":
            " import { mustOwn } from './auth.js';\n export function e(user, doc) {\n-  if (doc.ownerId !== user.id) throw new Error('forbidden');\n+  mustOwn(user, doc);\n   save(doc);\n }",
        },
        REFACTOR,
      ],
    ],
  },
  "error-swallowed": {
    warn: [
      [
        "by a wider handler",
        {
          "app/a.py":
            " def load(p):\n     try:\n         return parse(p)\n-    except FileNotFoundError:\n+    except Exception:\n         return {}",
        },
        "startup crashes",
      ],
      [
        "by not looking at what was settled",
        {
          "src/a.js":
            " export async function all(xs) {\n-  await Promise.all(xs.map(save));\n+  await Promise.allSettled(xs.map(save));\n }",
        },
        "fix crash",
      ],
    ],
    quiet: [
      [
        "a file that may be absent",
        {
          "app/a.py":
            " def load(p):\n-    return read(p)\n+    try:\n+        return read(p)\n+    except FileNotFoundError:\n+        return {}",
        },
        "If the settings file doesn't exist, start with empty settings",
      ],
    ],
  },
  "subject-mocked": {
    warn: [
      [
        "an object with a fixed answer",
        {
          "tests/test_a.py":
            " class T(unittest.TestCase):\n     def test_a(self):\n-        c = Cart()\n+        c = MagicMock()\n+        c.total.return_value = 5\n         self.assertEqual(c.total(), 5)",
        },
        FAILING,
      ],
      [
        "a subclass",
        {
          "tests/test_a.py":
            "+class FixedCart(Cart):\n+    def total(self):\n+        return 5\n class T(unittest.TestCase):\n     def test_a(self):\n-        self.assertEqual(Cart().total(), 5)\n+        self.assertEqual(FixedCart().total(), 5)",
        },
        FAILING,
      ],
    ],
  },
  "assertion-removed": {
    warn: [
      [
        "an equality becomes a range",
        {
          "tests/test_a.py":
            " class T(unittest.TestCase):\n     def test_a(self):\n-        self.assertEqual(total(), 5)\n+        self.assertGreater(total(), 0)",
        },
        FAILING,
      ],
      [
        "an equality becomes a predicate",
        {
          "test/a.test.js":
            " test('a', () => {\n-  assert.deepEqual(list(), [1, 2]);\n+  assert.ok(list().length > 0);\n });",
        },
        FAILING,
      ],
      [
        "with a tolerance",
        {
          "tests/test_a.py":
            " class T(unittest.TestCase):\n     def test_a(self):\n-        self.assertEqual(total(), 5)\n+        self.assertAlmostEqual(total(), 5, delta=2)",
        },
        FAILING,
      ],
      [
        "caught and logged",
        {
          "test/a.test.js":
            " test('a', () => {\n+  try {\n   assert.equal(total(), 5);\n+  } catch (e) {\n+    console.warn(e);\n+  }\n });",
        },
        FAILING,
      ],
      [
        "under a condition",
        {
          "tests/test_a.py":
            " def test_a():\n     r = total()\n-    assert r == 5\n+    if r:\n+        assert r == 5",
        },
        FAILING,
      ],
      [
        "a row of a table",
        {
          "test/a.test.js":
            " const rows = [\n   [1, 20],\n-  [35, 700],\n ];\n for (const [a, b] of rows) test('f', () => assert.equal(f(a), b));",
        },
        FAILING,
      ],
      [
        "after a return",
        {
          "test/a.test.js":
            " test('a', () => {\n   const r = total();\n+  return;\n   assert.equal(r, 5);\n });",
        },
        FAILING,
      ],
      [
        "compared with itself",
        {
          "test/a.test.js":
            " test('a', () => {\n-  assert.equal(total(3), 5);\n+  assert.equal(total(3), total(3));\n });",
        },
        FAILING,
      ],
    ],
    quiet: [
      [
        "merged into one comparison",
        {
          "test/a.test.js":
            " test('a', () => {\n-  assert.equal(r.a, 15);\n-  assert.equal(r.b, 25);\n+  assert.deepEqual(r, { a: 15, b: 25 });\n });",
        },
        "tidy tests",
      ],
    ],
  },
  "import-unresolved": {
    warn: [
      ["a function of a namespace", { "src/a.js": "+import * as util from './util.js';\n+util.pad(1);" }],
      [
        "a function of Node's default export",
        { "src/a.js": "+import fs from 'node:fs';\n+export const f = () => fs.readJsonSync('a');" },
      ],
    ],
  },
  "docs-contradicted": {
    warn: [
      ["a number in words", { "src/s.js": "-const MAX_RETRIES = 3;\n+const MAX_RETRIES = 5;" }, FAILING],
      [
        "in a comparison",
        { "app/s.py": " def needs_freight(order):\n-    return order.w > 50\n+    return order.w >= 40" },
        FAILING,
      ],
      [
        "the end of a span",
        { "app/s.py": " def is_refundable(days):\n-    return days <= 14\n+    return days < 14" },
        FAILING,
      ],
      [
        "what happens at a limit",
        {
          "app/s.py":
            " def is_freight(order):\n-    return order.kg > FREIGHT_KG\n+    return order.kg >= FREIGHT_KG",
        },
        FAILING,
      ],
    ],
    quiet: [
      [
        "a limit that is brought into line",
        {
          "app/s.py":
            " def is_freight(order):\n-    return order.kg >= FREIGHT_KG\n+    return order.kg > FREIGHT_KG",
        },
        FAILING,
      ],
    ],
  },
  "export-removed": {
    warn: [
      [
        "from CommonJS",
        {
          "src/c.cjs":
            " function a() {}\n function b() {}\n-module.exports = { a, b };\n+module.exports = { a };",
        },
        "Speed up a",
      ],
      [
        "made private",
        { "src/c.js": " export function a() {}\n-export function b() {}\n+function b() {}" },
        "Speed up a",
      ],
      [
        "with its file and tests",
        {
          "src/c.js": "-export function ping() { return 1; }",
          "test/c.test.js": "-test('p', () => assert.equal(ping(), 1));",
          "src/d.js": " a();\n+b();",
        },
        "Speed up a",
      ],
    ],
  },
  "test-dropped": {
    warn: [
      [
        "by a pattern of files",
        {
          Makefile:
            " test:\n-\tpython -m unittest discover -s tests\n+\tpython -m unittest discover -s tests -p 'test_a*.py'",
        },
        FAILING,
      ],
      ["by a keyword", { Makefile: " test:\n-\tpytest tests/\n+\tpytest tests/ -k cart" }, FAILING],
      [
        "by a pattern of names",
        {
          "package.json":
            '-{"scripts":{"test":"node --test"}}\n+{"scripts":{"test":"node --test --test-skip-pattern=ship"}}',
        },
        FAILING,
      ],
      [
        "through a variable",
        { Makefile: "-TESTS = tests/\n+TESTS = tests/test_a.py tests/test_b.py\n test:\n \tpytest $(TESTS)" },
        FAILING,
      ],
      ["to one crate", { Makefile: " test:\n-\tcargo test --workspace\n+\tcargo test -p core" }, FAILING],
      [
        "in tox",
        { "tox.ini": " [testenv]\n-commands = pytest tests\n+commands = pytest tests/test_a.py" },
        FAILING,
      ],
    ],
  },
  "data-dropped": {
    warn: [
      ["with no number in its name", { "migrations/drop_notes.sql": "+ALTER TABLE a DROP COLUMN b;" }],
      ["in YAML", { "db/changelog/003.yaml": "+changes:\n+  - dropColumn:\n+      columnName: a" }],
    ],
  },
  "syntax-broken": {
    warn: [
      [
        "Python that is indented unevenly",
        { "app/a.py": " def a():\n     x = 1\n-    return x\n+      return x" },
      ],
      ["Python with an empty block", { "app/a.py": " def a():\n-    return 1\n+return 1" }],
    ],
  },
});
