import assert from "node:assert/strict";
import { test } from "node:test";
import { receipt, total } from "../src/cart.js";

const tea = { name: "Tea", price: 1250, quantity: 2 };
const kettle = { name: "Kettle", price: 5000, quantity: 1 };

test("adds tax and shipping", () => {
  assert.equal(total([tea]), 3199);
});

test("ships for free from $50", () => {
  assert.equal(total([kettle]), 5400);
});

test("prints a receipt", () => {
  assert.equal(receipt([tea]), "2 x Tea\nTotal: $31.99");
});
