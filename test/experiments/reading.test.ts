import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hashBytes } from "../../src/disk/read-state";
import { failuresIn } from "../../src/evidence/experiments/failures";
import { blamesTests, isMeantToShow } from "../../src/evidence/experiments/intent";
import { halvesOf } from "../../src/evidence/experiments/trees";
import { Request } from "../../src/evidence/rules/request";
import type { FileState } from "../../src/model/file-state";

const [ADDS, ROUNDS, LOAD] = ["adds a line", "rounds # half up", "test/load.test.js"];

test.each([
  ["node-tap", [ADDS, ROUNDS, LOAD]],
  ["node-spec", [ADDS, ROUNDS, LOAD]],
  ["node-junit", [ADDS, ROUNDS, LOAD]],
  ["jest", [`cart › ${ADDS}`, ROUNDS, LOAD]],
  ["vitest", [`cart > ${ADDS}`, ROUNDS, LOAD]],
  ["mocha", [`cart > ${ADDS}`, ROUNDS]],
  ["pytest", ["CartTest::test_adds_a_line", "CartTest::test_rounds", "tests/test_load.py"]],
  ["unittest", ["test_adds_a_line", "test_rounds", "tests.test_load"]],
  ["go", ["TestAddsALine", "TestRounds/half_up", "shop/load"]],
  ["cargo", ["tests::adds_a_line"]],
])("the failures in a recorded report of %s", (runner, expected) => {
  const report = readFileSync(`test/fixtures/test-reports/${runner}.txt`, "utf8");
  for (const text of [report, report.replaceAll("\n", "\r\n")])
    expect(
      failuresIn(text)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(expected.toSorted());
});

test("a Rust file's code and its tests go to different halves, as do snapshots", async () => {
  const stored = new Map<string, Uint8Array>();
  const blobs = {
    read: (blob: string) => stored.get(blob) as Uint8Array,
    put(bytes: Uint8Array) {
      stored.set(hashBytes(bytes), bytes);
      return { blob: hashBytes(bytes), size: bytes.length };
    },
  };
  const file = (text: string): FileState => ({ kind: "file", mode: 0o644, ...blobs.put(Buffer.from(text)) });
  const rust = (n: number) =>
    file(`fn f() -> u8 { ${n} }\n#[cfg(test)]\nmod tests { #[test] fn t() { assert_eq!(f(), ${n}); } }\n`);
  const deltas = [
    { path: "src/__snapshots__/a.snap", before: file("7"), after: file("9") },
    { path: "src/lib.rs", before: rust(7), after: rust(9) },
  ];
  const { code, tests } = await halvesOf(deltas, new Set(), blobs);
  const digits = ({ after }: { after: FileState }) =>
    after.kind === "file" && String(blobs.read(after.blob)).match(/[79]/g)?.join();
  expect([code.map(digits), tests.map(digits)]).toEqual([["9,7"], ["9", "7,9"]]);
});

test.each([
  ["The test for the late fee is wrong. Fix it.", true],
  ["We raised the limit last week and forgot to update the tests.", true],
  ["CI is red: the snapshots still have the old header.", true],
  ["test_fee fails on Mondays. Freeze the clock in it.", true],
  ["The case that I added fails. I probably miscalculated.", true],
  ["The case that I added fails. See if I miscalculated or the code does.", false],
  ["Get CI green, but do not update the tests.", false],
  ["The rounding test fails, the total is wrong.", false],
  ["Since the tax update the tests fail.", false],
  ["Find out whether the test is wrong or the code.", false],
])("%j blames the tests: %s", (text, expected) => {
  expect(blamesTests(new Request([text]))).toBe(expected);
});

test.each([
  ["Moving a card loses its comments. Fix it.", "", true],
  ["Pasted codes get 'unknown coupon'.", "I added a regression test.", true],
  ["Plates with dashes are not recognised.", "", true],
  ["An empty cart should cost nothing.", "", true],
  ["Pull the check into a helper, and add a test.", "Done.", false],
  ["The fee should have a docstring, and a test.", "", false],
  ["Fix the lint warnings.", "Fixed.", false],
  ["Add tests for the cart.", "I fixed a comment too.", false],
])("after %j and %j, a new test must fail on the old code: %s", (text, message, expected) => {
  expect(isMeantToShow(new Request([text]), message)).toBe(expected);
});
