import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, codeIn, PAGES, read } from "./pages";

const proseOf = (page: string) => read(page).replace(/^```.*?^```/gms, "");

const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    file: path ? resolve(CHECKOUT, dirname(page), path) : resolve(CHECKOUT, page),
    anchor,
  }));

test.each(PAGES)("the links, anchors and source paths in %s exist", (page) => {
  const isBroken = ({ file, anchor }: { file: string; anchor?: string }) =>
    !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  const sources = codeIn(proseOf(page))
    .filter((code) => /^(src|test|media)\/\S*$/.test(code))
    .map((path) => ({ file: resolve(CHECKOUT, path) }));
  expect([...linksOf(page), ...sources].filter(isBroken)).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  const manual = PAGES.filter((page) => page.startsWith("docs/"));
  expect(manual.filter((page) => !linked.includes(resolve(CHECKOUT, page)))).toEqual([]);
});
