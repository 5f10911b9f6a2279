import { expect, test } from "vitest";
import GRAMMARS from "../../src/syntax/grammars.json";
import { isSyntaxError } from "../../src/syntax/node";
import { type Grammar, LONGEST_PARSED_TEXT, parserFor } from "../../src/syntax/parser";

const SOURCES: Record<Grammar, string> = {
  bash: "echo $(ls)",
  "c-sharp": "class A { int B() => C(1); }",
  go: "package a\nfunc b() { c(1) }\n",
  java: "class A { int b() { return c(1); } }",
  javascript: "a(<b />)",
  php: "<?php a(1);",
  powershell: "Write-Output (Get-Date)\n",
  python: "a(b=1)",
  ruby: "a(:b)",
  rust: "fn a() { b(1); }",
  tsx: "a(<b />) as C",
  typescript: "a(<B>c)",
};

test.each(Object.keys(GRAMMARS) as Grammar[])("%s tells good text from broken", async (grammar) => {
  const parse = await parserFor(grammar);
  expect(parse(SOURCES[grammar])?.has(isSyntaxError)).toBe(false);
  expect(parse(SOURCES[grammar].replace(/\)([^)]*)$/, "$1"))?.has(isSyntaxError)).toBe(true);
});

test("a node has its field, line and text, also after wide characters and CRLF", async () => {
  const tree = (await parserFor("javascript"))("'😀é';\r\n\r\nif (a) b('ü');");
  const [call] = tree?.all(({ type }) => type === "call_expression") ?? [];
  expect(call).toMatchObject({ line: 3, text: "b('ü')" });
  expect(call.child("function")?.text).toBe("b");
  expect(call.above(({ type }) => type === "if_statement")?.child("condition")?.text).toBe("(a)");
});

test.each([
  ["too long", " ".repeat(LONGEST_PARSED_TEXT + 1)],
  ["too deep", `${"(".repeat(5000)}1${")".repeat(5000)}`],
  // Without a limit, this takes minutes.
  ["too slow to read", "'\"`".repeat(170_000)],
])("text that is %s is refused, and the next is read afresh", async (_, text) => {
  const parse = await parserFor("javascript");
  expect(parse(text)).toBeUndefined();
  expect(
    parse("a")
      ?.all(() => true)
      .map(({ type }) => type),
  ).toEqual(["program", "expression_statement", "identifier"]);
});
