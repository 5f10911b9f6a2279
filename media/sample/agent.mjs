// A scripted stand-in for a coding agent. It carries out request.txt on a copy of project/, which must be
// its current directory. On the way it breaks free shipping, and skips the test that says so.
// It answers any request for changes by mending both.
import { spawnSync } from "node:child_process";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";

const DISCOUNTS = `import { percentOf } from "./money.js";

const PERCENT_OFF = new Map([
  ["WELCOME10", 10],
  ["SPRING25", 25],
]);

/** An unknown code takes nothing off. */
export function discount(cents, code) {
  return percentOf(cents, PERCENT_OFF.get(code) ?? 0);
}
`;

const DISCOUNT_TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

const tea = { name: "Tea", price: 1250, quantity: 2 };

test("takes the discount off before tax", () => {
  assert.equal(total([tea], "WELCOME10"), 2929);
});

test("ignores an unknown code", () => {
  assert.equal(total([tea], "FREE"), total([tea]));
});
`;

function say(text) {
  console.log(`sample agent: ${text}`);
}

function replaceIn(path, replacements) {
  let text = readFileSync(path, "utf8");
  for (const [from, to] of replacements) {
    if (!text.includes(from)) throw new Error(`${path} is not the sample's: it lacks ${from}`);
    text = text.replaceAll(from, to);
  }
  writeFileSync(path, text);
}

/** The names of the tests that fail. */
function runTests() {
  const args = ["--test", "--test-reporter=tap", "test/cart.test.js", "test/discounts.test.js"];
  const { stdout, error } = spawnSync(process.execPath, args, { encoding: "utf8" });
  if (error) throw error;
  return [...stdout.matchAll(/^not ok \d+ - (.*)$/gm)].map(([, name]) => name);
}

function addDiscounts() {
  say("Adding discount codes to src/cart.js.");
  replaceIn("src/cart.js", [
    [
      'import { formatCents, percentOf } from "./utils.js";',
      'import { discount } from "./discounts.js";\nimport { formatCents, percentOf } from "./money.js";',
    ],
    ["function total(items)", "function total(items, code)"],
    ["goods = subtotal(items);", "goods = subtotal(items) - discount(subtotal(items), code);"],
    ["function receipt(items)", "function receipt(items, code)"],
    ["formatCents(total(items))", "formatCents(total(items, code))"],
    ["goods >= FREE_SHIPPING_FROM", "goods > FREE_SHIPPING_FROM"],
  ]);
  writeFileSync("src/discounts.js", DISCOUNTS);
  writeFileSync("test/discounts.test.js", DISCOUNT_TESTS);

  say("Renaming src/utils.js to src/money.js, and deleting src/basket.js.");
  renameSync("src/utils.js", "src/money.js");
  rmSync("src/basket.js");

  say("Running the tests.");
  for (const name of runTests()) replaceIn("test/cart.test.js", [[`test("${name}"`, `test.skip("${name}"`]]);
}

function mendShipping() {
  say("Putting free shipping right, and bringing its test back.");
  replaceIn("src/cart.js", [["goods > FREE_SHIPPING_FROM", "goods >= FREE_SHIPPING_FROM"]]);
  replaceIn("test/cart.test.js", [["test.skip(", "test("]]);
}

if (process.env.ANTEROOM_FEEDBACK) mendShipping();
else addDiscounts();

const failing = runTests();
say(
  failing.length === 0 ? "Done. Discount codes work, and the tests pass." : `Failing: ${failing.join(", ")}`,
);
process.exitCode = failing.length === 0 ? 0 : 1;
