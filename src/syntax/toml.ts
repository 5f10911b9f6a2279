import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";

/** The document with each part's place in the text. */
export function tomlTree(text: string): AST.TOMLProgram {
  return parseTOML(text, { tomlVersion: "1.1" });
}

export function parseToml(text: string): unknown {
  return getStaticTOMLValue(tomlTree(text));
}
