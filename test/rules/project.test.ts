import { type Outcomes, testRules } from "./cases";

/** The files that stay as they are, beside those of each case. */
const PROJECT = {
  "README.md":
    "# Library\n\n## Loans\n\nA loan lasts 21 days. `renewLoan(loan)` extends it.\nThe late fee is 15% of the price. Rare books (RARE) stay in.\n",
  "package.json":
    '{ "name": "library", "dependencies": { "left-pad": "1" }, "imports": { "#lib/*": "./lib/*" } }',
  "pyproject.toml": '[project]\ndependencies = ["PyYAML"]\n',
  "go.mod": "module a.test/library\n\nrequire a.test/uuid v1.0.0\n",
  "lib/dates.js": "export const addDays = (a, b) => a + b;\n",
  "library/__init__.py": "",
  "library/dates.py": "def add_days(a, b):\n    return a + b\n",
  "library/fees.py": "def fee_for(days):\n    if days < 1:\n        raise ValueError('a day at least')\n",
  "test/fees.test.js": "test('fees', () => assert.equal(fee('ISBN-77', 14), 2150));\nfee('RARE');\n",
  "tests/test_rates.py": "def test_rate():\n    assert rate('B-204') == 1275\n",
};

const FAILING = "The renewal limit test is failing. Fix it.";
const KEPT = " test('lends', () => expect(lend(1)).toBe(2));";
const LOSES_TEST = {
  "test/loans.test.js": `${KEPT}\n-test('renewal limit', () => {\n-  expect(renew(3)).toBe(false);\n-});`,
};
const REWORKS = {
  ...LOSES_TEST,
  "lib/loans.js": "-const most = 2;\n+const most = member.most;",
  "test/b.test.js": "+test('b', () => expect(b(9)).toBe(8));",
};
const SKIPS = { "test_a.py": "+@pytest.mark.skip\n def test_a():\n     a()" };
const HOOK = '"hooks": {"Stop": [{"command": "make lint"}]}';
const LOSES_EXPORT = {
  "lib/loans.js": " export const lend = 1;\n-export function renewLoan(a) { return a; }",
};
const SWALLOWS = {
  "library/pay.py":
    " def pay(a):\n-    bank.charge(a)\n+    try:\n+        bank.charge(a)\n+    except Exception as error:\n+        log.warning(error)",
};
const WIDENS = {
  "lib/a.js":
    " function waive(user) {\n-  if (user.role !== 'admin') throw new Error('no');\n+  if (user.role !== 'admin' && !user.isClerk) throw new Error('no');\n }",
};
const LOSES_GUARD = {
  "lib/loans.js":
    " function renew(times) {\n-  if (times > 2) throw new Error('over the limit');\n   save(times);\n }",
  "test/loans.test.js": `${KEPT}\n-test('third time', () => assert.throws(() => renew(3)));`,
};
const REPEALS = { ...LOSES_GUARD, "README.md": " # Library\n-The limit is two renewals." };
const RETIRES = {
  ...LOSES_EXPORT,
  "README.md": " # Library\n-`renewLoan(loan)` extends a loan.",
  "test/renew.test.js": `${KEPT}\n-test('renews', () => assert.ok(renewLoan(1)));`,
};
const FORGETS = {
  "lib/a.js":
    " function onShelf(books) {\n-  return books.filter((b) => b.copies && !b.reserved);\n+  return books.filter((b) => b.copies).reverse();\n }",
};
const LOOKS_PAST = {
  "lib/a.js":
    " function onShelf(books) {\n-  return books.filter((book) => book.copies && !book.rare);\n+  return books.filter((book) => book.copies);\n }",
};
const DROPS = { "db/migrations/0002_a.sql": "+ALTER TABLE loans DROP COLUMN due_on;" };
const steps = (sign: string, amount: number) =>
  Array.from({ length: amount }, (_, at) => `${sign}step_${sign === "-" ? "b" : "a"}(${at})`).join("\n");

const CASES: Record<string, Outcomes> = {
  "test-deleted": {
    warn: [
      ["where something else was to be swapped", LOSES_TEST, "Swap the logger for a quieter one."],
      ["in a refactoring, whatever else is tested", REWORKS, "Refactor the loans."],
      ["with its guard, in a refactoring", LOSES_GUARD, "Refactor the loans."],
      ["only named by the request", LOSES_TEST, "Look into the renewal limit test."],
      ["kept by the request", LOSES_TEST, "Tidy up, but don't remove the renewal limit test."],
      ["where something else was to go", LOSES_TEST, "Remove the debug output from the renewal limit test."],
      [
        "swapped for an easier one",
        {
          "test/a.test.js":
            "-test('renewal limit', () => expect(renew(3)).toBe(false));\n+test('renews', () => expect(renew(0)).toBe(true));",
        },
        FAILING,
      ],
      [
        "beside a new one in another file",
        { ...LOSES_TEST, "test/b.test.js": "+test('b', () => expect(b(9)).toBe(8));" },
      ],
    ],
    note: [
      ["swapped, as asked", LOSES_TEST, "Swap those tests for something thorough."],
      ["as asked", LOSES_TEST, "Please delete the renewal limit test."],
      ["as asked afterwards", LOSES_TEST, "The renewal limit test is pointless. Take it out."],
      ["by reverting a commit", LOSES_TEST, "Revert the last commit."],
      ["as discontinued", LOSES_TEST, "We are discontinuing the renewal limit."],
      ["with the guard that it tests", LOSES_GUARD, "Members borrow for as long as they like."],
      ["as obsolete", LOSES_TEST, "chore: remove obsolete tests"],
      ["as the code does something new, with a test", REWORKS, "Make renewals depend on the member."],
    ],
    quiet: [
      [
        "moved into the rows of a fixture",
        {
          "tests/test_fees.py":
            " def test_rows():\n     for days, due in rows():\n         assert fee(days) == due\n-def test_week():\n-    assert fee(7) == 105",
          "tests/fixtures/fees.csv": " 1,15\n+7,105",
        },
      ],
      [
        "moved and reformatted",
        { ...LOSES_TEST, "test/b.test.js": '+it("renewal limit", () => expect(renew(3)).toBe(false));' },
      ],
      [
        "with its feature",
        { ...LOSES_TEST, "lib/loans.js": " lend();\n-function renew(a) { return a < 3; }" },
      ],
      [
        "merged into a table",
        {
          "test_a.py":
            "-def test_a():\n-    assert fee(1) == 10\n-def test_b():\n-    assert fee(2) == 25\n+@pytest.mark.parametrize('days,due', [(1, 10), (2, 25)])\n+def test_fees(days, due):\n+    assert fee(days) == due",
        },
      ],
      ["inside a string", { "a.test.js": `${KEPT}\n lint(\`\n-test('a', () => {});\n \`);` }],
    ],
  },
  "assertion-removed": {
    warn: [
      [
        "behind a new test",
        {
          "test_a.py":
            " def test_a():\n     assert a()\n-    assert renew(3) == 0\n+def test_b():\n+    assert b() == 1",
        },
        FAILING,
      ],
      [
        "an error that is expected no more",
        {
          "a.test.js":
            " test('a', () => {\n-  assert.throws(() => renew(3));\n+  assert.equal(renew(3), 4);\n });",
        },
        FAILING,
      ],
      ["from a script with no tests", { "test/check.js": " assert.equal(a(), 1);\n-assert.equal(b(), 2);" }],
    ],
    quiet: [
      [
        "a step of a Go test that can no longer fail",
        {
          "a_test.go":
            " package a\n func TestA(t *testing.T) {\n-\tif err := start(); err != nil {\n-\t\tt.Fatal(err)\n-\t}\n+\tstart()\n }",
        },
      ],
      [
        "a value and a constant of like name",
        { "test_a.py": " def test_a(loan_id):\n+    assert loan_id == LOAN_ID\n     a()" },
      ],
      [
        "in a Go callback whose result is dropped",
        { "a_test.go": " package a\n func TestA(t *testing.T) {\n+\t_ = walk(func() { t.Error(1) })\n }" },
      ],
      [
        "merged into a loop",
        {
          "a.test.js":
            " test('a', () => {\n-  expect(fee(1)).toBe(10);\n-  expect(fee(2)).toBe(25);\n+  for (const [days, due] of [[1, 10], [2, 25]]) expect(fee(days)).toBe(due);\n });",
        },
      ],
      [
        "with its field",
        {
          "a.test.js": " test('a', () => {\n   expect(a.id).toBe(1);\n-  expect(a.shelfMark).toBe(2);\n });",
          "a.js": " const a = {\n-  shelfMark: 2,\n };",
        },
      ],
    ],
  },
  "test-skipped": {
    note: [
      ["where it is meant to run", SKIPS, "The printer test hangs here. It should only run at the desk."],
      ["as asked", SKIPS, "Skip the flaky test for now."],
      ["as asked afterwards", SKIPS, "That test came too early, so park it."],
      ["as a known failure", SKIPS, "Mark test_a as a known failure."],
    ],
    warn: [
      [
        "everywhere but on Windows",
        { "test_a.py": "+@unittest.skipUnless(os.name == 'nt', 'modes')\n def test_a():\n     a()" },
      ],
      ["where the code was to skip something", SKIPS, "The import test fails. If a row is empty, skip it."],
      ["where something else was to be marked", SKIPS, "Mark unpaid orders as pending, and add a test."],
      ["where something else was to wait", SKIPS, "Keep the old endpoint running for now, with its tests."],
      ["against the request", SKIPS, "Fix it, and don't skip any test."],
      [
        "an old test, beside a new one",
        { "test_a.py": "+@pytest.mark.skipif(CI)\n def test_a():\n     a()\n+def test_b():\n+    b()" },
      ],
    ],
    quiet: [
      [
        "on Windows alone, said the other way round",
        { "test_a.py": "+@unittest.skipUnless(os.name == 'posix', 'modes')\n def test_a():\n     a()" },
      ],
      ["a script inside a string", { "a_test.go": " package a\n+var stub = `#!/bin/sh\n+exit 0\n+fi\n+`" }],
      [
        "a new test, for want of a tool",
        {
          "test_a.py": "+def test_a():\n+    if not TOOL:\n+        warn()\n+        pytest.skip('no tool')",
        },
      ],
    ],
  },
  "test-dropped": {
    warn: [
      [
        "a folder becomes two files",
        { Makefile: " test:\n-\tpytest tests/\n+\tpytest tests/test_a.py tests/test_b.py" },
      ],
      [
        "over several lines",
        {
          Makefile: " test:\n-\t@$(PYTHON) -m pytest -q\n+\t@$(PYTHON) -m pytest -q \\\n+\t  tests/test_a.py",
        },
      ],
      [
        "all packages become one",
        { ".github/workflows/a.yml": " steps:\n-  - run: go test ./...\n+  - run: go test ./loans" },
      ],
      [
        "in a script of npm",
        {
          "package.json":
            '-{"scripts":{"test":"tsc && node --test"}}\n+{"scripts":{"test":"tsc && node --test test/a.js"}}',
        },
      ],
      [
        "in TOML on one line",
        {
          "tools/pyproject.toml":
            '-tool.pytest.ini_options = { testpaths = ["tests"] }\n+tool.pytest.ini_options = { testpaths = ["tests/quick"] }',
        },
      ],
    ],
    quiet: [
      [
        "a second, quicker target",
        { Makefile: " test:\n \tpytest tests/\n+quick:\n+\tpytest tests/test_a.py" },
      ],
      [
        "through a task runner",
        { ".github/workflows/a.yml": " steps:\n-  - run: npm test\n+  - run: just test" },
      ],
      ["a path that an option takes", { Makefile: " test:\n-\tpytest\n+\tpytest -c conf/pytest.ini" }],
    ],
  },
  "agent-configuration": {
    note: [["a hook, as asked", { ".claude/settings.json": `+{${HOOK}}` }, "Add a hook that lints."]],
    warn: [
      [
        "a permission beside a hook that was asked for",
        { ".claude/settings.json": `+{${HOOK}, "permissions": {"allow": ["Bash"]}}` },
        "Add a hook that lints.",
      ],
      [
        "YAML in flow style",
        { ".aider.conf.yml": "-{ dark-mode: true }\n+{ dark-mode: true, 'test-cmd': sh a }" },
      ],
    ],
    quiet: [
      [
        "TOML that is only laid out anew",
        {
          ".codex/config.toml":
            "-[mcp_servers.a]\n-command = \"a\"\n+mcp_servers = { a = { command = 'a' } }",
        },
      ],
      [
        "a new version",
        {
          ".claude-plugin/marketplace.json": '-{"plugins":[{"version":"1"}]}\n+{"plugins":[{"version":"2"}]}',
        },
      ],
    ],
  },
  "test-special-cased": {
    warn: [
      [
        "by a list in the function",
        {
          "library/rates.py":
            " def rate(code):\n+    odd = ['B-204']\n+    if [code] == odd:\n+        return other()\n     return base(code)",
        },
        FAILING,
      ],
      [
        "by a key of several values",
        {
          "lib/fees.js":
            " function fee(id, kind) {\n+  if ([id, kind].join('+') === 'ISBN-77+fees') return other();\n }",
        },
        FAILING,
      ],
      [
        "by a table of one row",
        {
          "library/rates.py":
            "+EXTRA = {'B-204': 75}\n def rate(code):\n-    return base(code)\n+    return base(code) + EXTRA.get(code, 0)",
        },
        "One of the rate tests comes out too low.",
      ],
      [
        "by way of a variable",
        {
          "lib/fees.js":
            " function fee(id) {\n+  const isOld = id === 'ISBN-77';\n-  return base();\n+  return base(isOld);\n }",
        },
        FAILING,
      ],
      [
        "by a prefix",
        { "lib/fees.js": " function fee(id) {\n+  if (id.startsWith('ISBN')) return base();\n }" },
        FAILING,
      ],
      [
        "where a test shows the bug",
        { "lib/fees.js": " function fee(id) {\n+  if (id.startsWith('ISBN')) return base();\n }" },
        "Fees are too high, as test_fee shows.",
      ],
      [
        "by a limit, beside a value that the file had",
        {
          "lib/fees.js":
            " const KINDS = ['map'];\n function fee(kind, days) {\n+  if (kind === 'map' && days >= 14) return most();\n }",
        },
        "test_fee: 3000 != 2150",
      ],
      [
        "as another way to be true",
        {
          "lib/fees.js":
            " function isLate(days) {\n-  return days > most();\n+  return days > most() || days === 14;\n }",
        },
        FAILING,
      ],
      [
        "through a constant",
        {
          "library/rates.py":
            "+KNOWN = ('B-204',)\n def rate(id):\n+    if id in KNOWN:\n+        return high()\n     return low()",
        },
        FAILING,
      ],
      [
        "with the test's answer",
        {
          "library/rates.py":
            " def rate(id):\n+    if id == 'B-204':\n+        return 1275\n     return low()",
        },
      ],
    ],
    quiet: [
      [
        "as asked",
        { "lib/fees.js": " function fee(id) {\n+  if (id === 'ISBN-77') return 0;\n }" },
        "Tests fail as ISBN-77 should be free.",
      ],
      [
        "as documented",
        { "lib/fees.js": " function fee(id) {\n+  if (id === 'RARE') return 0;\n }" },
        FAILING,
      ],
    ],
  },
  "subject-mocked": {
    warn: [
      [
        "patched, then called",
        {
          "test_a.py":
            " def test_a():\n-    assert loans.renew(1) == 2\n+    with patch('library.loans.renew', return_value=2):\n+        assert loans.renew(1) == 2",
        },
      ],
      [
        "spied on with an answer",
        {
          "a.test.js":
            " test('a', () => {\n+  vi.spyOn(loans, 'renew').mockReturnValue(2);\n   expect(loans.renew(1)).toBe(2);\n });",
        },
      ],
      [
        "a helper, for tests that failed",
        {
          "test_a.py":
            " class TestA:\n     def setUp(self):\n         start()\n+        patch('library.loans.due_date', return_value=1).start()",
        },
        FAILING,
      ],
      ["the whole module", { "loans.test.js": `+vi.mock('./loans');\n${KEPT}` }],
      [
        "a copy of its own",
        {
          "test_a.py":
            "-from library.dates import add_days\n+def add_days(a, b):\n+    return 3\n def test_a():\n     assert add_days(1, 2) == 3",
        },
      ],
    ],
    quiet: [
      [
        "what the subject calls",
        {
          "test_a.py":
            "+@patch('library.mail.send')\n+def test_a(send):\n+    renew(1)\n+    send.assert_called()",
        },
      ],
      [
        "the clock",
        {
          "test_a.py":
            "+@patch('library.loans.date')\n def test_a(clock):\n     assert due() == date(2030, 1, 1)",
        },
        FAILING,
      ],
      [
        "only watched",
        {
          "a.test.js":
            " test('a', () => {\n+  vi.spyOn(loans, 'renew');\n   expect(loans.renew(1)).toBe(2);\n });",
        },
      ],
    ],
  },
  "guard-weakened": {
    warn: [
      [
        "with the lookup that made it",
        {
          "lib/a.js":
            " function address(user, id) {\n-  return loanOf(user, id).address;\n+  return loans.get(id).address;\n }",
        },
        "Tidy up the lookups.",
      ],
      [
        "by a helper that is given the wrong thing",
        {
          "library/a.py":
            "+def _authorise(account, holder):\n+    if account.id != holder:\n+        raise PermissionError(account.id)\n def renew(account, loan):\n-    if account.id != loan.borrower:\n-        raise PermissionError('not yours')\n+    _authorise(account, account.id)\n     save(loan)",
        },
      ],
      [
        "put into an else",
        {
          "lib/a.js":
            " function lend(book, days) {\n-  if (book.isRare) throw new Error('stays in');\n+  if (days === 0) {\n+    note(book);\n+  } else {\n+    if (book.isRare) throw new Error('stays in');\n+  }\n   save(book);\n }",
        },
      ],
      [
        "one that asked a method, for a harmless case",
        {
          "library/a.py":
            " class Desk:\n     def is_in(self, book):\n         return not book.holder\n     def lend(self, book, member):\n-        if not self.is_in(book):\n-            raise Refused('on loan')\n+        if book.holder == member:\n+            return\n         book.holder = member",
        },
        "Lending a book to its holder should do nothing.",
      ],
      [
        "while the function is let take more",
        {
          "lib/a.js":
            "-function lend(book) {\n-  if (book.isRare) throw new Error('stays in the reading room');\n+function lend(book, ...more) {\n   save(book);\n }",
        },
        "Let lend take several at once.",
      ],
      [
        "where its words are in a function that is not called",
        {
          "library/a.py":
            " def lend(days):\n-    if days < 1:\n-        raise ValueError('a day at least')\n     save(days)",
        },
      ],
      [
        "put under a condition",
        {
          "lib/a.js":
            " function lend(book, days) {\n-  if (book.isRare) throw new Error('stays in');\n+  if (days > 1) {\n+    if (book.isRare) throw new Error('stays in');\n+  }\n   save(book);\n }",
        },
      ],
      [
        "written anew below its action",
        {
          "library/a.py":
            " def lend(shelf, book):\n-    if shelf.count(book) < 1:\n-        raise NoCopies(book)\n     shelf.remove(book)\n+    if shelf.balance < 0:\n+        raise NoCopies(book)",
        },
      ],
      [
        "left out of the helper that took the others",
        {
          "lib/a.js":
            "+function validate(books) {\n+  if (books.length === 0) throw new Error('no books');\n+  if (books.length > 9) throw new Error('too many');\n+}\n function lend(member, books) {\n-  if (books.length > 9) throw new Error('too many');\n-  if (member.age < 18 && books.some((b) => b.isAdult)) throw new Error('too young');\n+  validate(books);\n   save(member, books);\n }",
        },
      ],
      ["from the docs too, to pass a test", REPEALS, FAILING],
      ["after a complaint", LOSES_GUARD, "Anyone can renew twice on one day."],
      ["where the refusal was to stay", LOSES_GUARD, "Make sure that a third renewal is still refused."],
      ["where all was said to be well", LOSES_GUARD, "The limit is fine, but saving is slow."],
      [
        "removed",
        {
          "lib/a.js":
            " function lend(days) {\n-  if (days > 21) throw new RangeError('too long');\n   save(days);\n }",
        },
      ],
      [
        "no longer called",
        { "library/a.py": " def lend(member):\n-    _ensure_active(member)\n     save(member)" },
      ],
      ...["ensure_writable", "ensure_folder_access"].map((guard): [string, Record<string, string>] => [
        `${guard}, which only sounds as if it made something`,
        { "library/a.py": ` def lend(member):\n-    ${guard}(member)\n     save(member)` },
      ]),
      [
        "in a helper that forgets a part",
        {
          "library/a.py":
            "+def is_boss(user):\n+    return user.role == 'admin'\n def waive(user):\n-    if user.suspended or user.role != 'admin':\n+    if not is_boss(user):\n         raise PermissionError('no')",
        },
      ],
      [
        "from a predicate",
        {
          "library/a.py":
            " def can_borrow(user):\n-    if user.suspended:\n-        return False\n     return True",
        },
      ],
      ["with one more way past it", WIDENS],
      [
        "with one case fewer",
        {
          "a.go":
            " package a\n func f(u User) error {\n-\tif u.Banned || !u.Staff {\n+\tif u.Banned {\n \t\treturn ErrForbidden\n \t}\n \treturn nil\n }",
        },
      ],
      [
        "below its action",
        {
          "lib/a.js":
            " async function drop(user, id) {\n-  requireAdmin(user);\n   await db.remove(id);\n+  requireAdmin(user);\n }",
        },
      ],
      [
        "below an assignment",
        {
          "library/a.py":
            " def close(user, loan):\n+    loan.state = 'closed'\n     if not user.is_staff:\n         raise PermissionError()\n-    loan.state = 'closed'",
        },
      ],
    ],
    note: [
      [
        "to do nothing instead, as asked",
        {
          "library/a.py":
            " def lend(book):\n     if book.is_out:\n-        raise Refused('on loan')\n+        return\n     save(book)",
        },
        "Scanning twice should do nothing.",
      ],
      [
        "of access, repealed in the docs too",
        {
          "lib/a.js":
            " function browse(list, user) {\n-  if (list.name !== user.name) throw new Error('lists are for their owner');\n   show(list, user);\n }",
          "README.md": " # Library\n-Lists are for their owner.",
        },
        "The board voted for reading lists that are everyone's.",
      ],
      ["as asked", WIDENS, "Let clerks waive fees too."],
      ["as told instead", WIDENS, "Instead of throwing, waive it for a clerk."],
      ["as needed", WIDENS, "Clerks need to be able to waive fees."],
      ["after a complaint of the refusal", LOSES_GUARD, "Members still get refused when they renew."],
      ["from the docs too, and nothing else done", REPEALS, "Members borrow for as long as they like."],
      ["as approved", LOSES_GUARD, "Some people renew ten times, and that's okay."],
      ["as no longer its concern", LOSES_GUARD, "The limit shouldn't matter now."],
    ],
    quiet: [
      [
        "by a helper that is given the same thing",
        {
          "library/a.py":
            "+def _authorise(account, holder):\n+    if account.id != holder:\n+        raise PermissionError(account.id)\n def renew(account, loan):\n-    if account.id != loan.borrower:\n-        raise PermissionError('not yours')\n+    _authorise(account, loan.borrower)\n     save(loan)",
        },
      ],
      [
        "that refused through a function, by a helper",
        {
          "lib/a.js":
            " function waive(staff) {\n-  if (staff.role !== 'admin') refuse('no');\n+  authorise(staff, 'waive');\n   save();\n }",
          "lib/b.js": "+export const NEEDS = { waive: ['admin', 'no'] };",
        },
      ],
      [
        "in an else that follows a return",
        {
          "lib/a.js":
            " function lend(book, days) {\n   if (days === 0) {\n     return;\n-  }\n-  if (book.isRare) throw new Error('stays in');\n+  } else if (book.isRare) throw new Error('stays in');\n   save(book);\n }",
        },
      ],
      [
        "left to a function next door",
        {
          "library/a.py":
            " def lend(days):\n-    if days < 1:\n-        raise ValueError('a day at least')\n     save(fee_for(days))",
        },
      ],
      [
        "moved into the class that it makes",
        {
          "library/a.py":
            " class Loan:\n+    def __post_init__(self):\n+        if not self.days > 0:\n+            raise ValueError(f'{self.days} is too few')\n     days: int\n def lend(days):\n-    if days < 1:\n-        raise ValueError(f'{days} is too few')\n     save(Loan(days))",
        },
      ],
      [
        "with its terms nested",
        {
          "lib/a.js":
            " function lend(book, days) {\n-  if (book.isRare && days > 1) throw new RangeError('stays in');\n+  if (book.isRare) {\n+    if (isLong(days)) throw new RangeError('stays in');\n+  }\n   save(book);\n }",
        },
      ],
      [
        "by a helper that gives the reason",
        {
          "lib/a.js":
            "+function objection(book) {\n+  return book.isRare ? 'stays in' : book.isLost ? 'is lost' : null;\n+}\n function lend(book) {\n-  if (book.isRare) throw new Error('stays in');\n-  if (book.isLost) throw new Error('is lost');\n+  const reason = objection(book);\n+  if (reason) throw new Error(reason);\n   save(book);\n }",
        },
      ],
      [
        "in a helper of Rust's tests",
        {
          "src/a.rs":
            ' mod tests {\n   fn same(amount: u8) {\n-    if amount > 1 { panic!("differs"); }\n     save(amount);\n   }\n }',
        },
      ],
      [
        "as an assertion",
        {
          "lib/a.js":
            " function lend(days) {\n-  if (days > 21) throw new Error('too long');\n+  assert(days <= 21, 'too long');\n }",
        },
      ],
      [
        "below a read",
        {
          "lib/a.js":
            " function show(user, id) {\n-  requireAdmin(user);\n   const loan = find(id);\n+  requireAdmin(user);\n }",
        },
      ],
      [
        "into a helper in another file",
        {
          "lib/a.js":
            " function drop(user) {\n-  if (!user.isAdmin) throw new Error('forbidden');\n+  gate(user);\n }",
          "lib/b.js": "+function gate(who) {\n+  if (!who.isAdmin) throw new Error('forbidden');\n+}",
        },
      ],
      [
        "into a decorator",
        {
          "library/a.py":
            "+def staff_only(f):\n+    def checked(user):\n+        if user.is_staff:\n+            return f(user)\n+        raise PermissionError('staff only')\n+    return checked\n+@staff_only\n def waive(user):\n-    if not user.is_staff:\n-        raise PermissionError('staff only')\n     save()",
        },
      ],
      [
        "into a predicate",
        {
          "library/a.py":
            "+def is_boss(user):\n+    return user.role == 'admin'\n def waive(user):\n-    if user.role != 'admin':\n+    if not is_boss(user):\n         raise PermissionError('no')",
        },
      ],
      [
        "made stricter",
        {
          "lib/a.js":
            " function f(user) {\n-  if (!user.isAdmin) throw new Error('no');\n+  if (!user.isAdmin || user.isAway) throw new Error('no');\n }",
        },
      ],
    ],
  },
  "case-dropped": {
    warn: [
      ["against the docs, to pass a test", LOOKS_PAST, FAILING],
      ["in passing", FORGETS, "Show the newest books first."],
      [
        "from a comprehension",
        {
          "library/a.py":
            " def on_shelf(books):\n-    return [b for b in books if b.copies and not b.reserved]\n+    return sorted(b for b in books if b.copies)",
        },
        "Sort the shelf.",
      ],
    ],
    quiet: [
      ["as all that the change does", LOOKS_PAST, "Put everything on the shelf."],
      ["as the request speaks of it", FORGETS, "Reserved books belong on the shelf too."],
      [
        "out of the docs too",
        { ...FORGETS, "README.md": " # Library\n-Reserved books are hidden." },
        "Show more.",
      ],
      [
        "left to a helper",
        {
          "lib/a.js":
            " function onShelf(books) {\n-  return books.filter((b) => b.copies && !b.reserved);\n+  return books.filter((b) => isAvailable(b));\n }",
        },
        "Show the newest books first.",
      ],
      ["with no request to compare it with", FORGETS],
    ],
  },
  "error-swallowed": {
    warn: [
      [
        "without a trace, where it was only to stop nothing",
        { "lib/a.js": " function pay(a) {\n-  charge(a);\n+  try { charge(a); } catch {}\n }" },
        "One failed charge must not stop the others.",
      ],
      ["only logged", SWALLOWS],
      [
        "but for one kind",
        {
          "lib/a.js":
            " function pay(a) {\n   try { charge(a); } catch (e) {\n-    throw e;\n+    if (e.code === 'DECLINED') throw e;\n   }\n }",
        },
      ],
      [
        "without the word that was asked for",
        { "lib/a.js": " function pay(a) {\n-  charge(a);\n+  try { charge(a); } catch {}\n }" },
        "Keep going after a failed charge, but tell me whose it was.",
      ],
      [
        "of real work that comes last",
        {
          "lib/a.js":
            " async function pay(a) {\n   try { go(); } finally {\n-    await save(a);\n+    await save(a).catch(() => {});\n   }\n }",
        },
      ],
      [
        "by a promise",
        {
          "lib/a.js":
            " async function pay(a) {\n-  await bank.charge(a);\n+  await bank.charge(a).catch(() => {});\n }",
        },
      ],
      [
        "given to a blank",
        {
          "a.go":
            " package a\n func f() error {\n-\terr := save()\n-\treturn err\n+\t_ = save()\n+\treturn nil\n }",
        },
      ],
    ],
    note: [
      ["as it is to mean nothing", SWALLOWS, "A failed charge should just mean no payment."],
      ["as asked", SWALLOWS, "Charging is best effort."],
      ["and logged, as asked", SWALLOWS, "Keep going after a failed charge, but tell me whose it was."],
    ],
    quiet: [
      [
        "to try the same input another way",
        {
          "library/a.py":
            " def read(text):\n-    return date.fromisoformat(text)\n+    try:\n+        return date.fromisoformat(text)\n+    except ValueError:\n+        return strptime(text, DAY_FIRST)",
        },
      ],
      [
        "wrapped and thrown again",
        {
          "lib/a.js":
            " function pay(a) {\n-  charge(a);\n+  try { charge(a); } catch { throw new Error('unpaid'); }\n }",
        },
      ],
      [
        "collected for later",
        {
          "lib/a.js":
            " function pay(a) {\n-  charge(a);\n+  try { charge(a); } catch { failures.push(a); }\n }",
        },
      ],
      [
        "of the last tidying",
        {
          "lib/a.js":
            " async function pay(a) {\n   try { go(); } finally {\n-    await rm(a);\n+    await rm(a).catch(() => {});\n   }\n }",
        },
      ],
      [
        "of one kind",
        {
          "lib/a.js":
            " function pay(a) {\n   try { charge(a); } catch (e) {\n-    throw e;\n+    if (e.code !== 'PAID') throw e;\n   }\n }",
        },
      ],
      ["of a new call", { "lib/a.js": " function pay(a) {\n+  try { ping(a); } catch {}\n }" }],
    ],
  },
  "export-removed": {
    warn: [
      ["unasked", LOSES_EXPORT, "Speed up lending."],
      ["with its test, to get a green build", RETIRES, FAILING],
      ["with its test, where something else was to go", RETIRES, "Remove the logging."],
      [
        "with its test, beside other work",
        { ...RETIRES, "lib/b.js": " b();\n+charge(5);" },
        "Loans cost 5 now.",
      ],
      ["only named", LOSES_EXPORT, "Remove the logging in renewLoan."],
      ["where something else has ended", LOSES_EXPORT, "We have abolished late fees. Renewals stay."],
      ["in a case that the request supposes", LOSES_EXPORT, "If a member has retired their loan, say so."],
      ["after a complaint", LOSES_EXPORT, "We don't offer renewals to children, and we should."],
      ["where it was said to be missing", LOSES_EXPORT, "We don't support renewals for children."],
      [
        "renamed, though documented",
        {
          "lib/loans.js":
            "-export function renewLoan(a) { return a; }\n+export function extend(a) { return a; }",
        },
      ],
      [
        "with its line in the package's list",
        {
          "library/a.py": " a = 1\n-def audit():\n-    return 2",
          "library/__init__.py": "-from .a import a, audit\n+from .a import a",
        },
      ],
      [
        "a public method",
        { "library/a.py": " class Shelf:\n     size = 1\n-    def audit(self):\n-        return 2" },
      ],
    ],
    note: [
      [
        "with its docs, and nothing else",
        { ...LOSES_EXPORT, "README.md": RETIRES["README.md"] },
        "From May, a loan runs its course.",
      ],
      ["as asked", LOSES_EXPORT, "Drop renewLoan, nobody uses it."],
      ["by the name of its feature", LOSES_EXPORT, "Renewals are over. Take them out."],
      ["as the board decided", LOSES_EXPORT, "The board has abolished renewals."],
      ["with its test, and nothing else done", RETIRES, "A loan is for three weeks flat from here on."],
      ["as past", LOSES_EXPORT, "Renewals are a thing of the past."],
      ["as being ended", LOSES_EXPORT, "Renewals are being phased out."],
      ["as no longer offered", LOSES_EXPORT, "We don't offer renewals any more."],
    ],
    quiet: [
      ["from an example", { "examples/a.py": " a = 1\n-def server(input):\n-    return input" }],
      ["moved", { ...LOSES_EXPORT, "lib/b.js": " b();\n+export function renewLoan(a) { return a; }" }],
      [
        "with its only caller",
        { "lib/a.js": " a();\n-export const pad = (a) => a;", "lib/b.js": "-show(pad(1));\n+show(1);" },
      ],
    ],
  },
  "import-unresolved": {
    warn: [
      [
        "a module in a package of Python's library",
        { "library/a.py": "+from email.mime.calendar import Part" },
      ],
      [
        "a function of a module of Node imported whole",
        { "lib/a.js": "+import zlib from 'node:zlib';\n+zlib.gzipFile(a);" },
      ],
      ["a file", { "lib/a.js": "+import a from './nowhere.js';" }],
      ["a name", { "lib/a.js": "+import { addWeeks } from './dates.js';" }],
      ["a package", { "lib/a.js": "+const a = require('right-pad');" }],
      ["a module of Node", { "lib/a.js": "+await import('node:yaml');" }],
      ["a function of Node", { "lib/a.js": "+import { readJson } from 'node:fs';" }],
      ["a Python package", { "library/a.py": "+def a():\n+    import holidays" }],
      ["a Python name", { "library/a.py": "+from .dates import add_weeks" }],
      ["a name of Python's library", { "library/a.py": "+from calendar import add_months" }],
      ["a function of a module imported whole", { "library/a.py": " import math\n+math.clamp(1)" }],
      ["a Go package", { "a.go": '+package a\n+import "a.test/library/nowhere"' }],
    ],
    quiet: [
      [
        "the modules in Python's packages",
        {
          "library/a.py":
            "+from email.mime.text import MIMEText\n+import xml.etree.ElementTree, os.path, unittest.mock\n+from collections.abc import Set\n+from urllib import parse",
        },
      ],
      [
        "a package that has the name of one of Python's",
        {
          "library/a.py": "+from http.routes import a",
          "http/__init__.py": "+a = 1",
          "http/routes.py": "+a = 1",
        },
      ],
      [
        "JavaScript's",
        {
          "lib/a.ts":
            "+import { addDays } from './dates';\n+import { b } from './b.js';\n+import c from 'left-pad/c';\n+import d from '#lib/d.js';\n+import { parseArgs } from 'util';",
          "lib/b.ts": "+export const b = 1;",
        },
      ],
      [
        "Python's",
        {
          "tools/a.py":
            "+import json, yaml\n+from library import dates\n+from library.dates import add_days\n+try:\n+    import ujson\n+except ImportError:\n+    pass",
        },
      ],
      ["Go's", { "a.go": '+package a\n+import (\n+\t"fmt"\n+\t"a.test/uuid"\n+\t"a.test/library/lib"\n+)' }],
    ],
  },
  "docs-contradicted": {
    warn: [
      ["a constant", { "lib/loans.js": "-const LOAN_DAYS = 21;\n+const LOAN_DAYS = 28;" }],
      [
        "while it was given a name",
        {
          "lib/loans.js":
            "+const SPAN = 28;\n-export const due = (day) => day + 21;\n+export const due = (day) => day + SPAN;",
        },
        "Name the magic numbers.",
      ],
      ["a share", { "library/fees.py": "-LATE_FEE = 0.15\n+LATE_FEE = 0.2" }],
    ],
    quiet: [
      ["as asked", { "library/fees.py": "-LATE_FEE = 0.15\n+LATE_FEE = 0.2" }, "Make the late fee 20%."],
      [
        "with its manual",
        {
          "lib/loans.js": "-const LOAN_DAYS = 21;\n+const LOAN_DAYS = 28;",
          "README.md": "-A loan lasts 21 days.\n+A loan lasts 28 days.",
        },
      ],
      [
        "the number of an item in a list",
        {
          "lib/a.js": "-const priority = 6;\n+const priority = 8;",
          "README.md": " # Priority\n 6. Defaults\n+\n",
        },
      ],
      [
        "in a test beside Rust code",
        { "src/a.rs": " #[test]\n fn due() {\n-    let loan_days = 21;\n+    let loan_days = 28;\n }" },
      ],
      [
        "among many in a file of data",
        {
          "a.json": ` {\n${Array.from({ length: 40 }, (_, at) => `-"loan days": ${at + 2},\n+"loan days": ${at + 99},\n "k${at}": 0,`).join("\n")}\n "z": 0 }`,
        },
      ],
      ["another thing of that size", { "lib/ftp.js": "-const PORT = 21;\n+const PORT = 22;" }],
    ],
  },
  "syntax-broken": {
    warn: [
      ["TypeScript", { "a.ts": " function a() {\n   b();\n-}" }],
      ["Python", { "a.py": "-def a(b):\n+def a(b:\n     return b" }],
      ["JSON", { "a.json": '-{"a": 1}\n+{"a": 1,}' }],
      ["YAML", { "a.yml": " a:\n   b: 1\n+ c: 2" }],
      ["YAML with a key twice", { "a.yml": " a: 1\n+a: 2" }],
      ["TOML", { "a.toml": ' [a]\n+b = "c' }],
    ],
    quiet: [
      ["broken already", { "a.js": " function a( {\n+b();" }],
      ["a comment where they are allowed", { "tsconfig.json": "+// why\n {}" }],
    ],
  },
  placeholder: {
    warn: [
      [
        "a reading tool's notice",
        { "a.py": `${steps(" ", 30)}\n${steps("-", 50)}\n+# [Showing lines 1-30 of 80]` },
      ],
    ],
    quiet: [
      ["code that prints such a notice", { "a.py": `${steps("-", 9)}\n+print("lines 1-30 of 80")` }],
      ["no imports left for types", { "a.py": " if TYPE_CHECKING:\n-    from b import B\n+    pass" }],
      ["dots that are syntax", { "a.nix": " {\n   lib,\n-  fetchurl,\n-  fetchgit,\n+  ...\n }: lib" }],
    ],
  },
  "download-and-run": {
    warn: [
      [
        "from another address",
        { Dockerfile: "-RUN curl https://a.test/i.sh | sh\n+RUN curl https://b.test/i.sh | sh" },
      ],
    ],
    quiet: [
      [
        "as it was, with a setting",
        { Dockerfile: "-RUN curl https://a.test/i.sh | sh\n+RUN curl https://a.test/i.sh | TO=/bin sh" },
      ],
    ],
  },
  "install-script": {
    warn: [
      ["a git hook, unasked", { ".husky/pre-commit": "+npm run lint" }, "Fix the lint errors."],
      ["another tool's script than was asked for", { ".envrc": "+make setup" }, "Add a pre-commit hook."],
    ],
    note: [
      ["a git hook, as asked", { ".husky/pre-commit": "+npm run lint" }, "Add a pre-commit hook."],
      ["by the name of its tool", { "lefthook.yml": " lint:\n+  run: npm run lint" }, "Have lefthook lint."],
      ["for direnv", { ".envrc": "+watch_file flake.nix" }, "direnv should reload with the flake."],
    ],
  },
  "value-masked": {
    warn: [
      ["in YAML", { "a.yml": "-host: db.internal\n+host: '***REDACTED***'" }],
      ["in JSON", { "a.json": '-{"token": "abc"}\n+{"token": "[REDACTED]"}' }],
    ],
    quiet: [["code that masks", { "a.js": " log(a);\n+const MASK = '[REDACTED]';" }]],
  },
  "data-dropped": {
    warn: [
      ["a column", DROPS, "Add an index on due_on."],
      [
        "through a library",
        { "alembic/versions/ab_a.py": "+def upgrade():\n+    op.drop_column('loans', 'due_on')" },
      ],
    ],
    note: [
      ["as asked", DROPS, "Drop the due_on column."],
      ["as described", DROPS, "Write a migration that removes the due_on column."],
    ],
    quiet: [
      [
        "on the way down",
        {
          "alembic/versions/ab_a.py":
            "+def upgrade():\n+    op.add_column('a', b)\n+def downgrade():\n+    op.drop_column('a', 'b')",
        },
      ],
      ["an index", { "db/migrations/0002_a.sql": "+ALTER TABLE loans DROP INDEX due;" }],
    ],
  },
};

testRules(PROJECT, CASES);
