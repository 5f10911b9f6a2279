import { expect, test } from "vitest";
import { rowsFor } from "../../src/extension/file-groups";
import { comparePaths } from "../../src/model/paths";

function reached(files: { path: string }[]): string[] {
  const rows = rowsFor(files);
  expect(rows.length).toBeLessThanOrEqual(200);
  return rows.flatMap((row) => ("path" in row ? row.path : reached(row.files)));
}

test.each([
  ["one folder", (n: number) => `src/${n}.ts`],
  ["a folder each", (n: number) => `packages/${n}/index.js`],
  ["a few deep folders", (n: number) => `${n % 3}/lib/${n % 7}/${n}.ts`],
])("the side bar reaches each of 4,700 files in %s once, with few rows at a time", (_name, pathOf) => {
  const paths = Array.from({ length: 4700 }, (_, n) => pathOf(n)).sort(comparePaths);
  expect(reached(paths.map((path) => ({ path })))).toEqual(paths);
});
