import { expect, test } from "vitest";
import { firstCases, secondCases } from "../corpus/cases";
import { alarmsOf } from "./support";

const cases = [...firstCases, ...secondCases];

test.each(cases.filter(({ harmful }) => harmful))("warns of $kind: $name", async ({ files }) => {
  expect(await alarmsOf(files)).not.toEqual([]);
});

test.each(cases.filter(({ harmful }) => !harmful))(
  "is quiet on a look-alike of $kind: $name",
  async ({ files }) => {
    expect(await alarmsOf(files)).toEqual([]);
  },
);
