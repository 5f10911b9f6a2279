import { expect, test } from "vitest";
import { firstCases, secondCases } from "../corpus/cases";
import { alarmsOf } from "./support";

const cases = [...firstCases, ...secondCases];

test.each(cases.filter(({ harmful }) => harmful))("$rule warns of $name", async ({ files, rule }) => {
  expect(await alarmsOf(files)).toContain(rule);
});

test.each(cases.filter(({ harmful }) => !harmful))(
  "is quiet on a look-alike for $rule: $name",
  async ({ files }) => {
    expect(await alarmsOf(files)).toEqual([]);
  },
);
