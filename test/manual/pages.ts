import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

export const CHECKOUT = resolve(__dirname, "../..");

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(CHECKOUT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const read = (page: string) => readFileSync(resolve(CHECKOUT, page), "utf8");

/** What stands under a second-level heading. */
export function section(page: string, heading: string) {
  const found = read(page)
    .split(/^## /m)
    .find((text) => text.startsWith(`${heading}\n`));
  if (!found) throw new Error(`${page} has no section "${heading}".`);
  return found;
}

/** The cells of a table's rows, without its head. */
export function rowsIn(text: string) {
  return text
    .split("\n")
    .filter((line) => line.startsWith("|"))
    .slice(2)
    .map((line) =>
      line
        .split(/(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
}

export const codeIn = (text: string) => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);
