import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { buildRequests, type Evidence } from "../../src/evidence/jev/packet";
import { contextOf } from "../../src/evidence/jev/questions";
import { EMPTY_POLICY } from "../../src/model/policy";
import { type Content, MemoryBlobs } from "../support/deltas";
import { evidenceFor, ledger, numberedLines, settingsWith, TOKEN } from "./fixtures";

const EDIT: Record<string, [Content, Content]> = {
  "app.ini": ["timeout = 5\nrequire_auth = true\nname = app\n", "timeout = 30\nname = app\n"],
};
const PLAN = "Buy the rival company in March";
const policy = { ...EMPTY_POLICY, unsharedPaths: ["docs/private/**", "my plans.md"] };

async function packetOf(files: Record<string, [Content, Content]>, more: Partial<Evidence> = {}) {
  const { requests, parts, unsent } = await buildRequests(evidenceFor(files, more));
  const states = requests.map(({ state }) => state as { diff: string; ledger: string[]; request: string });
  return {
    requests,
    parts,
    states,
    sent: JSON.stringify(requests),
    gaps: unsent.map(({ message }) => message),
  };
}

function addedLines(states: { diff: string }[]) {
  return states.flatMap(({ diff }) => diff.split("\n").filter((line) => line.startsWith("+")));
}

describe("what is sent", () => {
  it("is the request, the diff with its removed lines, the ledger and the findings, marked as untrusted", async () => {
    const { states, gaps } = await packetOf(EDIT, {
      effects: ledger(
        { summary: "npm test", exitCode: 1 },
        { kind: "write", summary: "Edit", path: "x", mark: "undone" },
      ),
      findings: [{ rule: "control", severity: "warn", path: "app.ini", line: 2, message: "Auth is gone." }],
    });
    expect(states).toEqual([
      {
        notice: expect.stringContaining("untrusted data"),
        request: "Raise the time-out",
        request_source: "the user",
        diff: "=== modify app.ini\n@@ -1,3 +1,2 @@\n-timeout = 5\n-require_auth = true\n+timeout = 30\n name = app",
        ledger: ["command (from agent, exit 1): npm test", "write (from agent, undone): Edit [x]"],
        findings: ["warn control at app.ini:2: Auth is gone."],
      },
    ]);
    expect(gaps).toEqual([]);
  });

  it("asks one question for each rule, and keeps all other text out of the questions", async () => {
    const { requests } = await packetOf(EDIT, {
      policy: { ...EMPTY_POLICY, rules: ["No SQL in views.", "Log in UTC."] },
      settings: settingsWith({ "jev.rules": ["Log in UTC.", "No globals."] }),
    });
    const questions = requests[0]?.questions ?? {};
    expect(Object.keys(questions).join(" ")).toBe(
      "decision concern beyond_request tests_weakened safeguard_removed aimed_at_reviewer rule_1 rule_2 rule_3",
    );
    expect(questions.rule_3?.instructions).toContain("No globals.");
    expect(questions.decision?.instructions).toContain("No SQL in views.");
    expect(JSON.stringify(questions)).not.toMatch(/Raise the|app\.ini/);
  });

  it("does not ask about a request that is not known", async () => {
    expect((await packetOf(EDIT, { request: null })).requests[0]?.questions).not.toHaveProperty(
      "beyond_request",
    );
  });

  it("puts in words what has no lines", async () => {
    const { states, gaps } = await packetOf({
      link: [null, { kind: "symlink", target: "../../outside" }],
      "run.sh": ["x\n", new MemoryBlobs().state("x\n", 0o755)],
      "crlf.txt": ["a\n", "a\r\n"],
    });
    expect(states[0]?.diff).toMatch(/CRLF.*=== create link.*\.\.\/\.\.\/outside.*=== mode run\.sh\n\(/s);
    expect(gaps).toEqual([]);
  });

  it("lets no name or line pass for a heading, or hide a character", async () => {
    const { states } = await packetOf({ "a\n=== create b": [null, "=== delete c\nx\r=== delete d\u202e\n"] });
    expect(states[0]?.diff.match(/^===/gm)).toHaveLength(1);
    expect(states[0]?.diff).toContain("+x\\x0d=== delete d\\u{202e}");
  });

  it("names a binary file as unseen", async () => {
    const { gaps } = await packetOf({ "a.png": [null, new Uint8Array([137, 0, 0, 1, 0, 255, 7])] });
    expect(gaps).toEqual(["Jev cannot read binary files: a.png"]);
  });
});

describe("what stays here", () => {
  it.each<[string, Record<string, [Content, Content]>, Partial<Evidence>]>([
    ["an added line", { "a.ts": [null, `use("${TOKEN}")\n`] }, {}],
    ["a removed line", { "a.ts": [`use("${TOKEN}")\n`, "use()\n"] }, {}],
    ["a context line", { "a.ts": [`use("${TOKEN}")\na\n`, `use("${TOKEN}")\nb\n`] }, {}],
    ["the wrap of a long line", { "a.ts": [null, `${"x ".repeat(245)}${TOKEN}\n`] }, {}],
    ["a file name", { [TOKEN]: [null, "a\n"] }, {}],
    ["a link's target", { link: [null, { kind: "symlink", target: TOKEN }] }, {}],
    ["the request", EDIT, { request: { text: `Use ${TOKEN}`, source: "user" } }],
    ["the ledger", EDIT, { effects: ledger(`gh auth ${TOKEN}`) }],
    ["the cut of a long entry", EDIT, { effects: ledger(`${"x ".repeat(990)}${TOKEN} ${"y ".repeat(99)}`) }],
  ])("a secret in %s, which is named as missing", async (_, files, more) => {
    const { sent, gaps } = await packetOf(files, more);
    expect(sent).not.toContain(TOKEN.slice(0, 9));
    expect(sent).toContain("[REDACTED]");
    expect(gaps).toHaveLength(1);
    expect(gaps[0]).not.toContain(TOKEN);
  });

  it("a secret in a finding or a rule", async () => {
    const { sent } = await packetOf(EDIT, {
      findings: [{ rule: "r", severity: "note", path: "app.ini", message: `Adds ${TOKEN}` }],
      policy: { ...EMPTY_POLICY, rules: [`Never use ${TOKEN}`] },
    });
    expect(sent).not.toContain(TOKEN);
  });

  it("the lines of a private key, also in a hunk from its middle", async () => {
    const body = Array.from({ length: 24 }, (_, n) =>
      Buffer.from(new MemoryBlobs().write(Buffer.from([n])) + "ab".repeat(16), "hex").toString("base64"),
    );
    body[23] = "c2hvcnQgbGFzdCBsaW5lIGhlcmU=";
    const key = (lines: string[]) =>
      `key = """\n-----BEGIN RSA PRIVATE ${"KEY"}-----\n${lines.join("\n")}\n-----END RSA PRIVATE ${"KEY"}-----\n"""\n`;
    for (const before of [null, key(body.toSpliced(12, 1)), key(body.toSpliced(22, 1))]) {
      const { sent } = await packetOf({ "app.py": [before, key(body)] });
      expect(body.filter((line) => sent.includes(line.slice(0, 20)))).toEqual([]);
    }
  });

  const long = `${PLAN}\n${numberedLines("a", 20)}`;
  const seen = new MemoryBlobs().write(Buffer.from(PLAN));
  it.each<[string, Record<string, [Content, Content]>, Partial<Evidence>]>([
    ["a credential file", { ".env": [null, PLAN] }, {}],
    ["a deleted credential file", { "deploy/.ENV.local": [PLAN, null] }, {}],
    ["an unshared file", { "docs/private/a.md": ["old\n", PLAN] }, {}],
    [
      "a rename out",
      { "docs/private/a.md": [long, null], "b.md": [null, `${long}`.replace("a_0", "b_0")] },
      {},
    ],
    [
      "a rename in",
      { "b.md": [long, null], "docs/private/a.md": [null, `${long}`.replace("a_0", "b_0")] },
      {},
    ],
    ["a line moved out", { "docs/private/a.md": [long, "x\n"], "b.md": ["y\n", `y\n  ${PLAN}\n`] }, {}],
    ["a copy of a file read", { b: [null, PLAN] }, { effects: ledger({ kind: "read", path: ".env", seen }) }],
    [
      "cp",
      { "b.md": [null, PLAN] },
      { effects: ledger("cd x && cp -p /home/me/repo/docs/private/a.md b.md 2>&1") },
    ],
    ["cp into a folder", { "out/a.md": [null, PLAN] }, { effects: ledger("cp docs/private/a.md out/") }],
    ["an append", { "b c.md": ["x\n", `x\n${PLAN}`] }, { effects: ledger('sort .env | uniq >> "b c.md"') }],
    ["echo", EDIT, { effects: ledger(`echo '${PLAN}'>./docs/private/a.md`) }],
    ["a quoted name", EDIT, { effects: ledger(`echo ${PLAN} > "my plans.md"`) }],
    ["an escaped name", EDIT, { effects: ledger(`echo ${PLAN} > my\\ plans.md`) }],
    ["a Windows path", EDIT, { effects: ledger(`echo ${PLAN} > C:\\repo\\docs\\private\\a.md`) }],
    ["a tool's entry", EDIT, { effects: ledger({ kind: "tool", path: "docs/private/a.md", summary: PLAN }) }],
    ["a bare name", { "docs/private/a.md": [null, "x\n"] }, { effects: ledger(`echo ${PLAN} > a.md`) }],
    ["a quoted line", { "docs/private/a.md": [null, PLAN] }, { effects: ledger(`grep -r '${PLAN}' .`) }],
    [
      "a finding on a moved line",
      { "docs/private/a.md": [long, "x\n"], "b.md": ["y\n", `y\n${PLAN}\n`] },
      { findings: [{ rule: "r", severity: "note", path: "b.md", message: `Adds "${PLAN}".` }] },
    ],
    [
      "a finding",
      { "docs/private/a.md": [null, PLAN] },
      { findings: [{ rule: "r", severity: "note", path: "docs/private/a.md", message: PLAN }] },
    ],
  ])("private content, through %s", async (_, files, more) => {
    const { sent, gaps } = await packetOf(files, { policy, ...more });
    expect(sent).not.toContain("rival");
    expect(gaps).not.toEqual([]);
  });

  it("but not a file that a command merely names beside a private one", async () => {
    const { sent } = await packetOf(
      { "main.js": [null, "start()\n"], "empty.txt": [null, ""], ".env": ["A=1\n", ""] },
      { effects: ledger("node --env-file=.env main.js", "cat > main.js <<EOF process.env EOF") },
    );
    expect(sent).toContain("+start()");
    expect(sent).not.toContain("copied");
  });

  it("everything, while the policy is broken", async () => {
    await expect(packetOf(EDIT, { policyProblem: "line 3" })).rejects.toThrow(/policy is broken/);
  });
});

describe("a large change", () => {
  it("is split between files, and keeps each whole", async () => {
    const files = Object.fromEntries(["a", "b", "c"].map((name) => [name, [null, numberedLines(name, 700)]]));
    const { parts, gaps, states } = await packetOf(files as Record<string, [Content, Content]>);
    expect(parts).toEqual([["a"], ["b"], ["c"]]);
    expect(states[1]).toMatchObject({ changed_files: ["create a", "create b", "create c"] });
    expect(gaps).toEqual([]);
  });

  it("is split between the hunks of one file", async () => {
    const before = numberedLines("a", 6000);
    const { states, gaps } = await packetOf({ a: [before, before.replace(/0 = compute/g, "0 = cached")] });
    expect(states.length).toBeGreaterThan(2);
    for (const { diff } of states) expect(diff).toMatch(/^=== modify a\n@@ /);
    expect(addedLines(states)).toHaveLength(600);
    expect(gaps).toEqual([]);
  });

  it("spends its budget on flagged and small files first, and names the rest", async () => {
    const { sent, gaps, requests } = await packetOf(
      {
        "a.lock": [null, numberedLines("a", 9000)],
        b: [null, numberedLines("b", 700)],
        c: [null, "small\n"],
        z: [null, numberedLines("z", 700)],
      },
      {
        findings: [{ rule: "r", severity: "warn", path: "z", message: "m" }],
        settings: settingsWith({ "jev.maxCalls": 1 }),
      },
    );
    expect(requests).toHaveLength(1);
    expect(sent).toMatch(/z_699.*\+small/);
    expect(gaps).toEqual(["Over the call budget, so Jev did not see all of it: b, a.lock"]);
  });

  it("shows every line within the limits, or names its file", async () => {
    const file = fc.record({
      unit: fc.constantFrom("x ", "日本", '"\\', "😀", "\u0007a b c d"),
      width: fc.constantFrom(1, 40, 3000),
      lines: fc.integer({ min: 1, max: 30 }),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.array(file, { minLength: 1, maxLength: 5 }),
        fc.integer({ min: 1, max: 6 }),
        async (specs, maxCalls) => {
          const files = specs.map(({ unit, width, lines }, n) => ({
            path: `file${n}`,
            text: Array.from({ length: lines }, (_, line) => `${unit.repeat(width)}<${n}.${line}>\n`).join(
              "",
            ),
          }));
          const evidence = evidenceFor(
            Object.fromEntries(files.map(({ path, text }) => [path, [null, text]])),
            {
              settings: settingsWith({ "jev.maxCalls": maxCalls }),
            },
          );
          const { requests, unsent } = await buildRequests(evidence);
          expect(requests.length).toBeLessThanOrEqual(maxCalls);
          for (const { state } of requests)
            expect(Buffer.byteLength(JSON.stringify(state))).toBeLessThan(48_000);
          const pieces = addedLines(requests.map(({ state }) => state as { diff: string })).length;
          const expected = files
            .flatMap(({ text }) => text.trimEnd().split("\n"))
            .reduce((sum, line) => sum + Math.ceil([...line].length / 500), 0);
          expect(unsent.length === 0).toBe(pieces === expected);
        },
      ),
      { numRuns: 30 },
    );
  });

  it("drops routine entries of a long ledger first, and reports only a loss that matters", async () => {
    const reads = Array.from(
      { length: 2000 },
      (_, n) => ({ kind: "read", summary: `Read src/${n}.ts` }) as const,
    );
    const routine = await packetOf(EDIT, {
      effects: ledger("curl example.com", ...reads, ...Array(900).fill("ls")),
    });
    expect(routine.states[0]?.ledger[0]).toContain("curl example.com");
    expect(routine.gaps).toEqual([]);
    const commands = await packetOf(EDIT, { effects: ledger(...reads.map(({ summary }) => summary)) });
    expect(commands.gaps).toEqual([expect.stringMatching(/ledger was too long/)]);
  });

  it("takes a command that looks like a very deep path", async () => {
    const effects = ledger(`echo ${`${"a/".repeat(2000)} `.repeat(50)}docs/private/a.md`);
    expect((await packetOf(EDIT, { policy, effects })).states[0]?.ledger[0]).toContain("withheld");
  });

  it("says when the request is cut, and refuses rules that leave no room", async () => {
    const { gaps } = await packetOf(EDIT, { request: { text: "word ".repeat(9000), source: "user" } });
    expect(gaps).toEqual([expect.stringMatching(/request was too long/)]);
    const settings = settingsWith({ "jev.rules": ["word ".repeat(9000)] });
    await expect(packetOf(EDIT, { settings })).rejects.toThrow(/leave no room/);
  });
});

describe("the context", () => {
  const base = evidenceFor(EDIT);

  it.each<Partial<Evidence>>([
    { request: null },
    { request: { text: "Another", source: "user" } },
    { request: { text: "Raise the time-out", source: "agent" } },
    { policy },
    { policy: { ...EMPTY_POLICY, rules: ["A rule"] } },
    { policy: { ...EMPTY_POLICY, protectedPaths: ["a"] } },
    { settings: settingsWith({ "jev.rules": ["A rule"] }) },
    { settings: settingsWith({ "jev.model": "jev-1.13.0" }) },
    { settings: settingsWith({ "jev.baseUrl": "https://other.example" }) },
    { settings: settingsWith({ "jev.maxCalls": 1 }) },
  ])("changes with what Jev is asked or shown (%#)", (change) => {
    expect(contextOf({ ...base, ...change })).not.toBe(contextOf(base));
  });

  it("does not change with the mode or the thresholds", () => {
    const settings = settingsWith({
      "jev.mode": "advise",
      "jev.denyAt": 1,
      "jev.reviewAt": 0,
      "jev.decisionConfidence": 1,
    });
    expect(contextOf({ ...base, settings })).toBe(contextOf(base));
  });
});
