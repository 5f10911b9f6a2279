import { expect, test } from "vitest";
import { checkClaims, type WorkRecord } from "../../src/evidence/claims";
import type { Effect } from "../../src/model/effect";

const entry = (kind: Effect["kind"], summary: string, more = {}): Effect => ({
  kind,
  summary,
  origin: "agent",
  seq: 0,
  at: "",
  ...more,
});
const edit = (path: string) => entry("write", `Edit ${path}`, { path });
const ran = (command: string, exitCode = 0) => entry("command", command, { exitCode });
const turn = (...effects: Effect[]) => ({ effects: [...effects, entry("turn-end", "")] });
const found = (message: string, record: Partial<WorkRecord>) =>
  checkClaims(message, {
    effects: [],
    paths: ["src/cart.js", "README.md"],
    otherPaths: ["dist"],
    commands: ["./go"],
    ...record,
  })
    .map(({ path, message }) => `${path}: ${message}`)
    .join();

const EDIT = edit("src/cart.js");

test.each([
  ["ran none after its last edit", turn(ran("npm test"), EDIT, ran("cat test/cart.test.js"))],
  ["ran none after its last edit", turn(ran("npm test"), ran("sed -i s/a/b/ src/cart.js"))],
  ["`pytest -q`, failed", turn(EDIT, ran("pytest -q", 1))],
  ["they fail", { ...turn(EDIT, ran("npm test")), outcome: "failed" }],
  [undefined, turn(EDIT, ran("npm test", 1), ran("cd a && npm test"), edit("README.md"))],
  [undefined, turn(EDIT, ran("./go"))],
  [undefined, turn(EDIT, ran("npm test | grep FAIL", 1))],
  [undefined, { ...turn(EDIT), outcome: "passed" }],
  [undefined, { effects: [] }],
])("that the tests pass is unfounded because %s: %#", (reason, record) => {
  const finding = found("Done. All 24 tests pass.", record);
  expect(finding).toEqual(reason ? expect.stringMatching(new RegExp(`^src/cart.js: .*${reason}`)) : "");
});

test.each([
  ["I fixed it, and the whole suite passes.", true],
  ["- **Tests** are green", true],
  ["The tests should pass now.", false],
  ["I could not check whether the tests pass.", false],
  ["The new tests pass.", false],
  ["The tests pass, except one that was failing before.", false],
  ["The test passes the cart to the helper.", false],
])("%j claims that the whole suite passes: %s", (message, isClaim) => {
  expect(found(message, { outcome: "failed" }) !== "").toBe(isClaim);
});

test.each([
  ["I updated `cart.js`, the README and `docs/api.md`.", "docs/api.md"],
  ["Added a regression test to test/cart.test.js.", "test/cart.test.js"],
  ["I've also updated the CHANGELOG.", "CHANGELOG"],
  ["I changed the limit in ./src/cart.js and created dist/cart.js.", undefined],
  ["I did not change pricing.js, and you may want to update docs/api.md.", undefined],
  ["I added a helper like the one in pricing.js, and removed the call to legacy.js.", undefined],
  ["Updated the code to match the rule in docs/api.md. I added Node.js 22 support.", undefined],
])("%j names the unchanged file %s", (message, path) => {
  expect(found(message, {})).toBe(
    path ? `${path}: The agent says that it changed ${path}, but it did not.` : "",
  );
});
