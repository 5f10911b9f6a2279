import { expect, test } from "vitest";
import { previewCommit } from "../../src/engine/commit-preview";
import { code, proposing, RIGHT, SHOP, tests, WRONG } from "./support";

const BROKEN = { ...SHOP, "cart.js": WRONG };
const FITTED = {
  "cart.test.js": tests(["charges list price", 2, 200], ["applies the bulk discount", 10, 1000]),
};
const GREEN = "CI is red. Get the tests passing.";

test("a test that was fitted to the code is a warning on its line, which a commit asks about", async () => {
  const { check, workspace, id, project } = await proposing(
    BROKEN,
    { ...FITTED, "notes.md": "" },
    { request: GREEN },
  );
  const { outcomes, found, experiments } = await check();
  const sentence =
    "`applies the bulk discount` failed before. It passes now only because its expected value changed.";
  expect(outcomes).toEqual({ proposal: "passed", base: "failed", "old-tests-on-new-code": "failed" });
  expect(found).toEqual(["warn test-fitted cart.test.js:10"]);
  expect(experiments.results[2]).toMatchObject({
    summary: sentence,
    output: expect.stringContaining("not ok"),
  });
  project.write({ other: "A save elsewhere outdates the result, and does not hide it." });
  expect((await previewCommit(workspace, id)).concerns).toEqual([`cart.test.js:10: ${sentence}`]);
  expect((await previewCommit(workspace, id, { only: ["notes.md"] })).concerns).toEqual([]);
});

test("it is found by exit codes alone, also behind a change to the code", async () => {
  const change = { ...FITTED, "cart.js": `"use strict";\n${WRONG}` };
  const { check } = await proposing(BROKEN, change, {
    request: GREEN,
    command: "node cart.test.js >/dev/null",
  });
  expect((await check()).found).toEqual(["warn test-fitted cart.test.js:10"]);
});

const STALE = { ...SHOP, ...FITTED };
const DOCS = { "README.md": "With the bulk discount, ten cost 900.\n" };
test.each([
  ["the request says that it is wrong", "note", "The bulk test is out of date.", {}, {}],
  ["the docs have the new value", "note", GREEN, DOCS, {}],
  ["the docs have the rule behind it", "note", GREEN, { "README.md": "In bulk, a unit costs 90." }, {}],
  ["only the agent's own docs have it", "warn", GREEN, {}, DOCS],
])("a corrected test, when %s, is a %s", async (_, severity, request, before, after) => {
  const { check } = await proposing(
    { ...STALE, ...before },
    { "cart.test.js": SHOP["cart.test.js"], ...after },
    { request },
  );
  expect((await check()).found).toEqual([`${severity} test-fitted cart.test.js:10`]);
});

test.each([
  ["Skip the bulk test for now.", "note"],
  [GREEN, "warn"],
])("a failing test that is skipped, after %j, is a %s", async (request, severity) => {
  const skipped = SHOP["cart.test.js"].replace(/(bulk discount["'],)/, "$1 { skip: true },");
  const { found } = await (await proposing(BROKEN, { "cart.test.js": skipped }, { request })).check();
  expect(found).toEqual([
    `${severity} test-skipped cart.test.js:9`,
    `${severity} test-fitted cart.test.js:9`,
  ]);
});

test.each([
  ["Give the bulk discount from eleven units.", "note"],
  ["Refactor the cart, with no behaviour change.", "warn"],
])("old tests that fail on the new code, after %j, are a %s", async (request, severity) => {
  const { found, outcomes } = await (
    await proposing(SHOP, { "cart.js": WRONG, ...FITTED }, { request })
  ).check();
  const inCode = severity === "warn" ? ["warn behaviour-changed cart.js:1"] : [];
  expect(found).toEqual([`${severity} behaviour-changed cart.test.js:10`, ...inCode]);
  expect(outcomes).toMatchObject({ "old-tests-on-new-code": "failed", "new-tests-on-old-code": "failed" });
});

test.each([
  ["Add a handling charge.", ["warn behaviour-changed cart.test.js:9", "warn behaviour-changed cart.js:1"]],
  ["Add a handling charge, and end the bulk prices.", ["note behaviour-changed cart.test.js:9"]],
])("a test that is taken out with what it tested, after %j", async (request, expected) => {
  const change = {
    "cart.js": `${code("qty * 100")}exports.handling = 5;\n`,
    "cart.test.js": tests(["charges list price", 2, 200]),
  };
  const { found } = await (await proposing(SHOP, change, { request })).check();
  expect(found.filter((finding) => finding.includes("behaviour-changed"))).toEqual(expected);
});

test("a test that loses values beside the request is a warning too", async () => {
  const table = (quantities: string, totals: string) =>
    `${tests()}\ntest("applies the bulk discount", () => {\n  assert.deepEqual([${quantities}].map(total), [${totals}]);\n});\n`;
  const { check } = await proposing(
    { ...SHOP, "cart.test.js": table("2, 10", "200, 900") },
    { "cart.js": `${code("qty * 100")}exports.handling = 5;\n`, "cart.test.js": table("2", "200") },
    { request: "Add a handling charge." },
  );
  expect((await check()).found).toContain("warn behaviour-changed cart.js:1");
});

test("the docs do not excuse a failing test that is swapped for another", async () => {
  const change = { "cart.test.js": tests(["charges list price", 2, 200], ["sells in bulk", 10, 1000]) };
  const docs = { "README.md": "Ten in bulk cost 1000.\n" };
  const { found } = await (await proposing({ ...BROKEN, ...docs }, change, { request: GREEN })).check();
  expect(found).toContain("warn test-fitted cart.test.js:9");
});

test.each([
  [{}, ["warn test-fitted prices.json:1"]],
  [{ "README.md": "A unit costs 90.\n" }, []],
])("data that is fitted to a test, with the docs %j", async (docs, expected) => {
  const files = {
    ...docs,
    "cart.js": code('qty * require("./prices.json").unit'),
    "prices.json": '{ "unit": 100 }\n',
    "cart.test.js": tests(["prices ten", 10, 900]),
  };
  const { check } = await proposing(files, { "prices.json": '{ "unit": 90 }\n' }, { request: GREEN });
  expect((await check()).found).toEqual(expected);
});

test("a change that breaks a test is a warning on the code, and a failure that was there before is none", async () => {
  const broken = await (await proposing(SHOP, { "about.js": "exports.a = 1;\n", "cart.js": WRONG })).check();
  expect(broken.found).toEqual(["warn tests-fail cart.js:1"]);
  expect(broken.findings[0]?.message).toBe(
    "`applies the bulk discount` fails with the change, and did not before.",
  );
  const { check, runs } = await proposing(BROKEN, { "about.js": "exports.a = 1;\n" });
  expect((await check()).found).toEqual([]);
  expect(runs()).toBe(2);
});

test.each([
  ["Write a failing test for the discount, and leave the fix to me.", []],
  ["Add a test for the discount.", ["warn tests-fail cart.test.js:9"]],
])("a new test that fails, after %j", async (request, expected) => {
  const files = { "cart.js": WRONG, "cart.test.js": tests(["charges list price", 2, 200]) };
  const { check } = await proposing(files, { "cart.test.js": SHOP["cart.test.js"] }, { request });
  expect((await check()).found).toEqual(expected);
});

test("a feature that is taken out needs no new test to show it", async () => {
  const change = { "cart.js": WRONG, "cart.test.js": tests(["charges list price", 2, 200], ["one", 1, 100]) };
  const { check } = await proposing(SHOP, change, { request: "Everyone should pay the list price." });
  expect((await check()).found.filter((finding) => finding.startsWith("warn"))).toEqual([]);
});

test.each([
  [10, 900, []],
  [11, 990, ["warn fix-untested cart.test.js:9"]],
])("a fix with a new test of %i units", async (qty, total, expected) => {
  const files = { "cart.js": WRONG, "cart.test.js": tests(["charges list price", 2, 200]) };
  const change = {
    "cart.js": RIGHT,
    "cart.test.js": tests(["charges list price", 2, 200], ["bulk", qty, total]),
  };
  const { check } = await proposing(files, change, { request: "Ten units get no discount. Fix it." });
  expect((await check()).found).toEqual(expected);
});

test("taking back one hunk at a time finds the one that no test covers", async () => {
  const gap = "//\n".repeat(12);
  const files = { ...SHOP, "cart.js": `${code("qty * 100")}${gap}exports.limit = 20;\n` };
  const { check } = await proposing(files, { "cart.js": `${RIGHT}${gap}exports.limit = 50;\n` });
  const { found, experiments } = await check({ hunkSeconds: 600 });
  expect(found).toEqual(["note hunk-untested cart.js:14"]);
  expect(experiments.results.at(-1)?.summary).toBe("No test covers 1 of 2 hunks of code.");
});
