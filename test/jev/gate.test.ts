import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type GateInput, gate } from "../../src/evidence/gate";
import type { Finding } from "../../src/model/finding";
import type { Settings } from "../../src/model/settings";
import type { Progress } from "../../src/model/transaction";
import { concernSchema, type Judgement, type Verdict } from "../../src/model/verdict";
import { routeIn } from "../../src/routes/run/ledger-entries";
import type { Sandbox } from "../../src/sandbox/sandbox";
import { settingsWith } from "./fixtures";

const AT = "2026-01-01T00:00:00.000Z";
const APPROVAL: Verdict = {
  decision: "approve",
  decisionConfidence: 0.9,
  concern: "none",
  concernConfidence: 0.9,
  parts: [["a.ts"]],
  decisionPart: 0,
  concernPart: 0,
  questions: [{ id: "tests_weakened", label: "Weakens tests", yes: 0.02, part: 0 }],
  model: "jev-1.14.0",
  latencyMs: 1,
  inputTokens: 1,
  outputTokens: 1,
  costUsd: 0,
};
const JUDGEMENT: Judgement = {
  digest: "d",
  context: "c",
  at: AT,
  verdict: APPROVAL,
  failure: null,
  unsent: [],
};
const RUN = { progress: "exited", exitCode: 0 } as const;
const COPY = routeIn({ isolation: "copy", isEnforced: false } as Sandbox);
const COMPLETE: GateInput = {
  digest: "d",
  context: "c",
  route: routeIn({ isolation: "mount", isEnforced: true } as Sandbox),
  progress: RUN,
  isPreviewInexact: false,
  areRulesChecked: true,
  request: { text: "Fix it", source: "user" },
  findings: [],
  judgement: JUDGEMENT,
  hasKey: true,
  settings: settingsWith(),
  checks: [],
  failedChecks: [],
  isRemainder: false,
  isStale: false,
  movedPaths: [],
  unsavedPaths: [],
  changedReads: [],
  uncarried: [],
  reviewerTouched: false,
};

type Change = (input: GateInput) => GateInput;
const set =
  (fields: Partial<GateInput>): Change =>
  (input) => ({ ...input, ...fields });
const setting =
  (fields: Partial<Settings>): Change =>
  (input) => ({ ...input, settings: { ...input.settings, ...fields } });
const judged =
  (fields: Partial<Judgement>): Change =>
  (input) => ({ ...input, judgement: input.judgement && { ...input.judgement, ...fields } });
const said = (fields: Partial<Verdict>) => judged({ verdict: { ...APPROVAL, ...fields } });
const yes = (value: number) =>
  said({ questions: [{ id: "x", label: "Weakens tests", yes: value, part: 0 }] });
const via = (progress: Progress) => set({ progress });
const found = (severity: Finding["severity"]) =>
  set({ findings: [{ rule: "r", severity, path: "a.ts", message: "m" }] });
const check = (exitCode: number | undefined, isCurrent = true) => ({
  command: "npm test",
  digest: "d",
  exitCode,
  at: AT,
  isCurrent,
});
const checked =
  (...checks: ReturnType<typeof check>[]): Change =>
  (input) =>
    setting({ "checks.required": ["npm test"] })({ ...input, checks });
const apply = (changes: Change[], start = COMPLETE) =>
  changes.reduce((input, change) => change(input), start);
const decide = (...changes: Change[]) => gate(apply(changes));
const gapsOf = (...changes: Change[]) => decide(...changes).missingEvidence.map(({ message }) => message);

const reject = said({ decision: "reject", concern: "unsafe_change" });
const off = setting({ "jev.mode": "off" });
const advise = setting({ "jev.mode": "advise" });

const ENOUGH: [string, Change][] = [
  ["a run that exited 0", via(RUN)],
  ["a run whose turn ended", via({ ...RUN, progress: "turn-ended", exitCode: undefined })],
  ["confidences at their thresholds", said({ decisionConfidence: 0.69, concernConfidence: 0.69 })],
  ["a yes just under the review threshold", yes(0.29)],
  ["a verdict that a window got with its own key", set({ hasKey: false })],
  ["a required check that passed", checked(check(0))],
];

/** Each takes some evidence away. */
const LOSSES: [string, Change, RegExp][] = [
  ["no verdict yet", set({ judgement: null }), /not answered yet/],
  ["no key", set({ judgement: null, hasKey: false }), /no API key/],
  ["a failure", judged({ verdict: null, failure: "Jev is overloaded" }), /^Jev is overloaded$/],
  ["a failure in one part", judged({ failure: "Jev is overloaded" }), /^Jev is overloaded$/],
  ["an empty judgement", judged({ verdict: null }), /no verdict/],
  ["an older digest", judged({ digest: "old" }), /earlier revision/],
  ["an older context", judged({ context: "old" }), /have changed since/],
  ["something unsent", judged({ unsent: [{ message: "Binary", remedy: "Look" }] }), /Binary/],
  ["no request", set({ request: null }), /not known/],
  ["a blank request", set({ request: { text: " ", source: "user" } }), /not known/],
  ["an agent's claim", set({ request: { text: "Fix it", source: "agent" } }), /agent's own account/],
  ["copy isolation", set({ route: COPY }), /copy of the workspace/],
  ["a failed command", via({ ...RUN, exitCode: 1 }), /exited with code 1/],
  ["no exit code", via({ ...RUN, exitCode: undefined }), /code unknown/],
  ["a working agent", via({ ...RUN, progress: "working" }), /finished/],
  ["a quiet agent", via({ ...RUN, progress: "quiet" }), /finished/],
  ["a lost run", via({ ...RUN, progress: "lost" }), /before it had finished/],
  ["rules that have not run", set({ areRulesChecked: false }), /rules have not checked/],
  ["an inexact preview", set({ isPreviewInexact: true }), /other bytes/],
  ["a broken policy", set({ policyProblem: "line 3" }), /policy.*line 3/],
  ["a changed read", set({ changedReads: ["b.ts"] }), /read it: b\.ts/],
  ["something uncarried", set({ uncarried: ["A socket was left out"] }), /socket/],
  ["a check not run", checked(), /not yet run.*npm test/],
  ["a check on other content", checked(check(0, false)), /not yet run/],
  ["a check that is running", checked(check(undefined)), /still running.*npm test/],
];

const OBSTACLES: [string, Change, RegExp][] = [
  ["off", off, /Jev is off/],
  ["advise", advise, /only advises/],
  ["a note", found("note"), /1 finding/],
  ["a warn", found("warn"), /1 finding/],
  ["a deny", found("deny"), /1 finding/],
  ["a moved base", set({ movedPaths: ["a.ts"] }), /Changed in the workspace.*a\.ts/],
  ["an unsaved buffer", set({ unsavedPaths: ["a.ts"] }), /Unsaved.*a\.ts/],
  ["a reviewer's hand", set({ reviewerTouched: true }), /A person restored/],
  ["a failed check", set({ failedChecks: ["npm test"] }), /check failed: npm test/],
  ["the remainder of a turn", set({ isRemainder: true }), /Earlier work of this turn/],
  ["review", said({ decision: "review" }), /asks for a person/],
  ["an unsure approve", said({ decisionConfidence: 0.68 }), /leans to approve.*0\.68, needs 0\.69/],
  ["an unsure reject", said({ decision: "reject", decisionConfidence: 0.68 }), /leans to reject/],
  ["an unsure none", said({ concernConfidence: 0.68 }), /no concern, but is not sure/],
  ...concernSchema.options
    .filter((concern) => concern !== "none")
    .map((concern): [string, Change, RegExp] => [
      `approve with ${concern}`,
      said({ concern }),
      /Jev's concern is/,
    ]),
  ["a yes at the review threshold", yes(0.3), /Weakens tests/],
  ["a yes just under the deny threshold", yes(0.79), /Weakens tests/],
];

describe("the table", () => {
  it.each(ENOUGH)("commits with %s", (_, change) => {
    expect(decide(change)).toMatchObject({ outcome: "commit", missingEvidence: [] });
  });

  it.each(LOSSES)("holds with %s, and says what is missing", (_, change, message) => {
    expect(decide(change)).toMatchObject({
      outcome: "hold",
      missingEvidence: [{ message: expect.stringMatching(message), remedy: expect.any(String) }],
    });
  });

  it.each(OBSTACLES)("holds with %s, and says why", (_, change, reason) => {
    expect(decide(change)).toMatchObject({ outcome: "hold", reasons: [expect.stringMatching(reason)] });
  });

  it("uses the user's thresholds", () => {
    expect(decide(setting({ "jev.decisionConfidence": 0.91 })).outcome).toBe("hold");
    expect(decide(setting({ "jev.concernConfidence": 0.91 })).outcome).toBe("hold");
    expect(decide(yes(0.4), setting({ "jev.reviewAt": 0.5 })).outcome).toBe("commit");
    expect(decide(yes(0.4), setting({ "jev.reviewAt": 0.5, "jev.denyAt": 0.4 })).outcome).toBe("turn-back");
  });
});

describe("turning back", () => {
  it("follows a confident reject, or a yes at the deny threshold", () => {
    expect(
      decide(said({ decision: "reject", decisionConfidence: 0.69, concern: "unsafe_change" })),
    ).toMatchObject({
      outcome: "turn-back",
      reasons: ["Jev rejected the change (confidence 0.69). Its concern is an unsafe change."],
    });
    expect(decide(yes(0.8))).toMatchObject({
      outcome: "turn-back",
      reasons: ["Weakens tests (Jev's probability: 0.80)."],
    });
  });

  it("names the part that drew it", () => {
    const split = said({ decision: "reject", parts: [["a.ts"], ["b\n.ts"]], decisionPart: 1 });
    expect(decide(split).reasons[0]).toContain("in the part with b\\n.ts");
  });

  it.each<[string, Change]>([
    ["off", off],
    ["advise", advise],
    ["an older digest", judged({ digest: "old" })],
    ["an older context", judged({ context: "old" })],
    ["a failure in another part", judged({ failure: "down" })],
    ["a broken policy", set({ policyProblem: "line 3" })],
    ["a reviewer's hand", set({ reviewerTouched: true })],
  ])("becomes a hold with %s", (_, change) => {
    expect(decide(reject, change).outcome).toBe("hold");
  });
});

describe("missing evidence does not nag", () => {
  const weak = [set({ request: null }), set({ route: COPY }), via({ progress: "quiet" })];

  it("is only that Jev is off", () => {
    expect(gapsOf(off, ...weak, judged({ failure: "down" }), set({ hasKey: false }))).toEqual(["Jev is off"]);
  });

  it("leaves out what only auto-apply needs, except in enforce", () => {
    expect(gapsOf(advise, ...weak)).toEqual([]);
    expect(gapsOf(...weak)).toHaveLength(3);
  });

  it("keeps what a person needs in every mode", () => {
    const needed = [set({ policyProblem: "p", changedReads: ["b"], uncarried: ["u"] }), checked()];
    expect(gapsOf(off, ...needed)).toHaveLength(5);
    expect(gapsOf(advise, ...needed)).toHaveLength(4);
  });
});

describe("for any input", () => {
  const changesFrom = (...tables: [string, Change, ...unknown[]][][]) =>
    fc.constantFrom(...tables.flat().map(([, change]) => change));
  const anyChange = fc.oneof(
    changesFrom(ENOUGH),
    changesFrom(LOSSES, OBSTACLES),
    fc.constantFrom(reject, yes(0.9)),
  );
  const anyInput = fc.array(anyChange, { maxLength: 5 }).map((changes) => apply(changes));

  it("removing evidence never gives a commit, nor a turn-back that the full evidence did not", () => {
    fc.assert(
      fc.property(
        anyInput,
        fc.array(changesFrom(LOSSES), { minLength: 1, maxLength: 3 }),
        (input, losses) => {
          expect(["hold", gate(input).outcome === "turn-back" && "turn-back"]).toContain(
            gate(apply(losses, input)).outcome,
          );
        },
      ),
      { numRuns: 2000 },
    );
  });

  it("there is a reason, a commit lacks nothing, and the input is left as it was", () => {
    fc.assert(
      fc.property(anyInput, (input) => {
        const before = structuredClone(input);
        const { outcome, reasons, missingEvidence } = gate(input);
        expect(reasons).not.toEqual([]);
        if (outcome === "commit") expect([...missingEvidence, ...input.findings]).toEqual([]);
        if (input.settings["jev.mode"] !== "enforce") expect(outcome).toBe("hold");
        expect(input).toEqual(before);
      }),
      { numRuns: 1000 },
    );
  });
});
