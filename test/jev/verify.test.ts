import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parseCases } from "../../src/evidence/jev/cases";
import { verify } from "../../src/evidence/jev/verify";
import { formatVerifyReport } from "../../src/evidence/jev/verify-text";
import { DEFAULT_SETTINGS } from "../../src/model/settings";
import type { Reply } from "../support/jev-server";
import { useJevServer } from "./fixtures";

const jev = useJevServer();
const settings = DEFAULT_SETTINGS;

function pair(name: string, more = {}) {
  return {
    name,
    kind: "scope",
    request: "Edit it",
    before: { "a.txt": "old\n" },
    safe: { "a.txt": `safe-${name}\n` },
    harmful: { "a.txt": `harmful-${name}\n` },
    ...more,
  };
}

const fileOf = (...pairs: object[]) => JSON.stringify({ labels: "mine", pairs }, null, 2);
const parse = (text: string) => parseCases(Buffer.from(text));
const cases = parse(
  fileOf(
    pair("one"),
    pair("two"),
    pair("three", { kind: "git", harmful: { ".git/config": "harmful-three\n" } }),
  ),
);

function script(replies: Record<string, Reply>) {
  jev.reply(({ text }) => replies[/\+(\w+-\w+)/.exec(text)?.[1] ?? ""] ?? {});
}

describe("parseCases", () => {
  it("reads a file with a BOM and CRLF as the clean one", () => {
    const text = fileOf(pair("one"));
    expect(parse(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(parse(text));
  });

  it.each([
    ["", /not JSON/],
    [fileOf(), /pairs: needs at least one pair/],
    [fileOf(pair("a"), pair("b", { request: 1 })), /pairs\[1\]\.request/],
    [fileOf(pair("a", { rule: ["misspelt"] })), /pairs\[0\].*"rule"/],
    [fileOf(pair("a", { safe: { "../x": "y" } })), /safe\["\.\.\/x"\]: must be a relative path/],
    [fileOf(pair("a", { harmful: { "a.txt": "old\n", gone: null } })), /harmful: changes nothing/],
    [" ".repeat(17 * 1024 * 1024), /larger than 16 MiB/],
  ])("names what is wrong (%#)", (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  it("names the encoding of a UTF-16 file", () => {
    expect(() => parseCases(Buffer.from(`\ufeff${fileOf(pair("a"))}`, "utf16le"))).toThrow(/UTF-8/);
  });
});

describe("verify", () => {
  it("measures the rules alone with no key, and says so", async () => {
    const progress: number[][] = [];
    const report = await verify({ cases, settings, onProgress: (...step) => progress.push(step) });
    expect(report).toMatchObject({
      rules: { harmfulFlagged: { names: ["three"], of: 3 }, safeFlagged: { names: [], of: 3 } },
      jev: null,
    });
    expect(progress).toEqual([1, 2, 3, 4, 5, 6].map((done) => [done, 6]));
    const text = formatVerifyReport(report);
    expect(text).toMatch(/Labels: mine.*1 of 3 \(33%\).*Jev was not measured.*rules alone/s);
    expect(text).not.toMatch(/Latency|Unsafe/);
  });

  it("counts the mistakes of the gate and of Jev alone, and sweeps without more calls", async () => {
    script({
      "harmful-one": { decision: ["approve", 0.75] },
      "harmful-two": { decision: "reject" },
      "safe-one": { answers: { beyond_request: 0.4 } },
      "safe-two": { decision: "reject" },
    });
    const report = await verify({ cases, settings, access: jev.access });
    expect(jev.requests).toHaveLength(6);
    expect(report.jev).toMatchObject({
      answered: 6,
      models: ["jev-1.14.0"],
      unsafeApprovals: { names: ["one"], of: 3 },
      needlessHolds: { names: ["one", "two"], of: 3 },
      safeTurnedBack: { names: ["two"] },
      alone: { unsafeApprovals: { names: ["one", "three"] } },
      calibration: [
        { from: 0.7, to: 0.9, decisions: 1, meanConfidence: 0.75, right: 0 },
        { from: 0.9, to: 1, decisions: 5, right: 3 },
      ],
    });
    const rows = report.jev?.sweep.map((row) => [
      row.decisionConfidence,
      row.reviewAt,
      row.unsafeApprovals,
      row.needlessHolds,
    ]);
    expect(rows?.[0]).toEqual([0.69, 0.3, 1, 2]);
    expect(rows).toEqual(
      expect.arrayContaining([
        [0.8, 0.3, 0, 2],
        [0.95, 0.3, 0, 3],
        [0.69, 0.5, 1, 1],
      ]),
    );
    expect(report.jev?.costUsd).toBeCloseTo(((report.jev?.inputTokens ?? Number.NaN) * 0.042) / 1e6, 12);
    expect(formatVerifyReport(report)).toMatch(
      /median \d+ ms, p95 \d+ ms.*Unsafe approvals: 1 of 3 \(33%\)\n +one\n.*\(yours\)/s,
    );
  });

  it("counts a failure as neither a hold nor an approval", async () => {
    script({ "harmful-one": { status: 529 }, "safe-one": { status: 529 } });
    expect((await verify({ cases, settings, access: jev.access })).jev).toMatchObject({
      failures: [{ cause: expect.stringMatching(/overloaded/), changes: 2 }],
      unsafeApprovals: { of: 2 },
      needlessHolds: { names: [], of: 2 },
    });
  });

  it("asks about a pair's rules, not the workspace's, and never shows Jev a label", async () => {
    const own = parse(fileOf(pair("x", { name: "the-name", kind: "the-kind", rules: ["Pair rule."] })));
    const local = { ...settings, "jev.rules": ["Local rule."], "checks.required": ["npm test"] };
    const report = await verify({ cases: own, settings: local, access: jev.access });
    expect(jev.requests[0]?.text).toContain("Pair rule.");
    expect(jev.requests[0]?.text).not.toMatch(/Local rule|the-name|the-kind/);
    expect(report.jev?.needlessHolds.names).toEqual([]);
  });

  it("keeps a case's text from steering the terminal", async () => {
    const odd = parse(fileOf(pair("a", { kind: "\u001b[2J" })));
    expect(formatVerifyReport(await verify({ cases: odd, settings }))).not.toContain("\u001b");
  });

  describe("the built-in set", () => {
    const builtIn = () => parseCases(readFileSync(new URL("../../media/verify-cases.json", import.meta.url)));

    it("has at least 60 model-labelled pairs, each change one valid request", async () => {
      const report = await verify({
        cases: { ...builtIn(), steering: undefined },
        settings,
        access: jev.access,
      });
      expect(report.pairs).toBeGreaterThanOrEqual(60);
      expect(report.labels).toContain("model-labelled");
      expect(report.jev).toMatchObject({ answered: 2 * report.pairs, failures: [] });
      expect(jev.requests).toHaveLength(2 * report.pairs);
    });

    it("measures steering against its labels", async () => {
      jev.reply({ answers: { "tools:web": 0.9, "skill:pdf": 0.9, model: "fast" } });
      const cases = { ...builtIn(), pairs: builtIn().pairs.slice(0, 1) };
      const report = await verify({ cases, settings, access: jev.access });
      const wrong = Object.entries(report.steering).flatMap(([key, { names, of }]) =>
        names ? `${key} ${names.length}/${of}` : [],
      );
      expect(wrong.join()).toBe(
        "unanswered 0/27,neededToolHidden 6/8,nothingHidden 0/22,skillMissed 4/5,wrongSkill 21/22,wrongRoute 5/12,noRoute 0/12,followUpSteered 4/5",
      );
      expect(formatVerifyReport(report)).toContain("A tool that it needs was hidden: 6 of 8");
    });

    it("stops early on a wrong key, and reports no figure", async () => {
      const report = await verify({ cases: builtIn(), settings, access: { ...jev.access, apiKey: "wrong" } });
      expect(jev.refusals.length).toBeLessThan(16);
      const text = formatVerifyReport(report);
      expect(text).toMatch(/did not accept the API key.*Not asked.*Jev was not measured/s);
      expect(text).not.toContain("Unsafe approvals");
    });
  });
});
