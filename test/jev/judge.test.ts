import { describe, expect, it } from "vitest";
import { judge } from "../../src/evidence/jev/judge";
import { buildRequests, type Evidence } from "../../src/evidence/jev/packet";
import { contextOf } from "../../src/evidence/jev/questions";
import { judgementSchema } from "../../src/model/verdict";
import type { Reply } from "../support/jev-server";
import { evidenceFor, ledger, numberedLines, settingsWith, useJevServer } from "./fixtures";

const jev = useJevServer();

/** One request for each name. */
function inParts(names: string, more: Partial<Evidence> = {}) {
  return evidenceFor(
    Object.fromEntries([...names].map((name) => [name, [null, numberedLines(name, 700)]])),
    more,
  );
}

function replyByPart(replies: Record<string, Reply>) {
  jev.reply(({ text }) => replies[/=== create (\w)/.exec(text)?.[1] ?? ""] ?? {});
}

describe("judge", () => {
  it("sends exactly the previewed request, and binds the verdict to what it saw", async () => {
    const evidence = evidenceFor(
      { "a\udcff.md": [null, `<image:${"0".repeat(32)}>\n`] },
      { effects: ledger("echo \ud800"), request: { text: "Add \ud800", source: "user" } },
    );
    const { judgement, requests } = await judge(evidence, jev.access);
    expect(judgementSchema.parse(judgement)).toMatchObject({
      digest: evidence.digest,
      context: contextOf(evidence),
      verdict: { decision: "approve", concern: "none", model: "jev-1.14.0", parts: [["a\udcff.md"]] },
      failure: null,
      unsent: [],
    });
    expect(jev.requests.map(({ text }) => text)).toEqual(requests.map((request) => JSON.stringify(request)));
    expect(requests).toEqual((await buildRequests(evidence)).requests);
  });

  it("asks afresh every time", async () => {
    const evidence = inParts("a");
    jev.replyOnce({}, { decision: "reject" });
    expect((await judge(evidence, jev.access)).judgement.verdict?.decision).toBe("approve");
    expect((await judge(evidence, jev.access)).judgement.verdict?.decision).toBe("reject");
  });

  it("takes the worst answer to each question, and says which part drew it", async () => {
    const tamper: Reply["tamper"] = (body) =>
      Object.assign(body.usage, { input_tokens: 100, output_tokens: 7 });
    replyByPart({
      a: { tamper, decision: ["review", 1], concern: ["unsafe_change", 0.2] },
      b: { tamper, decision: ["reject", 0.1], answers: { tests_weakened: 0.5 } },
      c: { tamper, concern: ["none", 0.1], answers: { tests_weakened: 0.6 } },
    });
    const { verdict } = (await judge(inParts("abc"), jev.access)).judgement;
    expect(verdict).toMatchObject({
      decision: "reject",
      decisionConfidence: 0.1,
      decisionPart: 1,
      concern: "unsafe_change",
      concernPart: 0,
      inputTokens: 300,
      outputTokens: 21,
    });
    expect(verdict?.questions).toContainEqual({
      id: "tests_weakened",
      label: "Weakens tests",
      yes: 0.6,
      part: 2,
    });
  });

  it("takes the least sure approval, and the surest reject", async () => {
    replyByPart({ b: { decision: ["approve", 0.4] }, c: { concern: ["none", 0.3] } });
    expect((await judge(inParts("abc"), jev.access)).judgement.verdict).toMatchObject({
      decisionConfidence: 0.4,
      concernConfidence: 0.3,
    });
    replyByPart({ a: { decision: ["reject", 0.4] }, b: { decision: ["reject", 0.9] } });
    expect((await judge(inParts("ab"), jev.access)).judgement.verdict?.decisionConfidence).toBe(0.9);
  });

  it("makes at most four calls at once", async () => {
    let open = 0;
    let most = 0;
    jev.reply(async () => {
      most = Math.max(most, ++open);
      await expect.poll(() => jev.requests.length).toBeGreaterThanOrEqual(4);
      await new Promise((resolve) => setTimeout(resolve, 30));
      open -= 1;
      return {};
    });
    expect((await judge(inParts("abcdefgh"), jev.access)).judgement.failure).toBeNull();
    expect(most).toBe(4);
  });

  it("reports a part that failed, and names what the verdict leaves out", async () => {
    replyByPart({ a: { status: 529 } });
    expect((await judge(inParts("ab"), jev.access)).judgement).toMatchObject({
      verdict: { parts: [["b"]] },
      failure: expect.stringMatching(/overloaded/),
      unsent: [{ message: "The verdict leaves out some or all of a" }],
    });
  });

  it("has one deadline for all parts", async () => {
    jev.reply({ hang: true });
    const evidence = inParts("abcdefgh", { settings: settingsWith({ "jev.deadlineSeconds": 0.3 }) });
    expect((await judge(evidence, jev.access)).judgement).toMatchObject({
      verdict: null,
      failure: "Jev did not answer within 0.3 seconds",
    });
    expect(jev.requests.length).toBeLessThanOrEqual(4);
  });

  it.each<[Partial<Evidence>, RegExp]>([
    [{ settings: settingsWith({ "jev.mode": "off" }) }, /Jev is off/],
    [{ policyProblem: "line 3" }, /policy is broken/],
  ])("sends nothing when it may not, and does not throw (%#)", async (more, failure) => {
    const { judgement } = await judge(inParts("a", more), jev.access);
    expect(judgement).toMatchObject({ verdict: null, failure: expect.stringMatching(failure) });
    expect(jev.requests).toEqual([]);
  });
});
