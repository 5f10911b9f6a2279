import { createScanner, type ParseError, parse as parseJson } from "jsonc-parser";
import { type AST, getStaticTOMLValue, ParseError as TomlError } from "toml-eslint-parser";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from "yaml";
import { LONGEST_PARSED_TEXT } from "../../syntax/parser";
import { tomlTree } from "../../syntax/toml";
import type { Language } from "./file-kinds";
import { squeezed, withoutComments } from "./syntax";

interface Entry {
  text: string;
  number: number;
}

/** Neither, for a file that is too long or too deep to parse. */
interface Settings {
  entries?: Entry[];
  errorAt?: number;
}

const MOST_PARENTS = 6;
const LONGEST_PARENT = 80;

/**
 * Each setting of both sides of a file after its parents, such as `scripts > test: vitest`. A diff seldom shows the
 * key that a changed line belongs to.
 */
export function outlinesOf(texts: readonly string[], path: string, language: Language): Entry[][] {
  if (language === "json") return texts.map(outlineJson);
  const parsed = texts.map((text) => readSettings(text, path).entries);
  return parsed.every((entries) => entries !== undefined)
    ? parsed
    : texts.map((text) => outlineByIndent(withoutComments(text, language)));
}

/** Tools that read these allow comments and trailing commas. */
const LENIENT_JSON =
  /(^|\/)(\.[^/]+\/|\.[^/]+$|[jt]sconfig|deno|biome|turbo|devcontainer|opencode|appsettings)|\.(jsonc|code-workspace)$/;

/** Parses a file of JSON, YAML or TOML, by its folded path. */
export function readSettings(text: string, path: string): Settings {
  if (text.length > LONGEST_PARSED_TEXT) return {};
  try {
    if (/\.ya?ml$/.test(path)) return readYaml(text);
    if (/\.toml$|(^|\/)pipfile$/.test(path)) return readToml(text);
    return /\.(jsonc?|code-workspace)$/.test(path) ? readJson(text, LENIENT_JSON.test(path)) : {};
  } catch (error) {
    if (error instanceof TomlError) return { errorAt: error.lineNumber };
    if (error instanceof RangeError) return {};
    throw error;
  }
}

function entryOf(keys: readonly string[], value: unknown, number: number): Entry {
  return { text: `${trail(keys)}: ${String(value).replaceAll("\n", " ")}`, number };
}

function trail(parents: readonly string[]): string {
  return parents
    .slice(-MOST_PARENTS)
    .map((parent) => parent.slice(0, LONGEST_PARENT))
    .join(" > ");
}

function readJson(text: string, isLenient: boolean): Settings {
  const errors: ParseError[] = [];
  parseJson(text, errors, { allowTrailingComma: isLenient, disallowComments: !isLenient });
  const [first] = errors;
  return first ? { errorAt: text.slice(0, first.offset).split("\n").length } : { entries: outlineJson(text) };
}

function readYaml(text: string): Settings {
  const lineCounter = new LineCounter();
  // Its own search for repeated keys is quadratic.
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const errorsAt = documents.flatMap(({ errors }) =>
    errors.map(({ pos }) => lineCounter.linePos(pos[0]).line),
  );
  const lineOf = (node: unknown): number => lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line;
  const entriesOf = (node: unknown, keys: readonly string[]): Entry[] => {
    if (isSeq(node)) return node.items.flatMap((item) => entriesOf(item, keys));
    if (!isMap(node)) return [entryOf(keys, isScalar(node) ? node.value : node, lineOf(node))];
    const seen = new Set<string>();
    return node.items.flatMap(({ key, value }) => {
      if (seen.has(String(key)) && String(key) !== "<<") errorsAt.push(lineOf(key));
      seen.add(String(key));
      return entriesOf(value, [...keys, String(key)]);
    });
  };
  const entries = documents.flatMap(({ contents }) => entriesOf(contents, []));
  return errorsAt.length > 0 ? { errorAt: errorsAt[0] } : { entries };
}

function readToml(text: string): Settings {
  type Part = AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;
  const entriesOf = (node: Part, keys: readonly string[]): Entry[] => {
    const within = (parts: readonly Part[], more: readonly string[] = []): Entry[] =>
      parts.flatMap((part) => entriesOf(part, [...keys, ...more]));
    switch (node.type) {
      case "TOMLTable":
        return within(node.body, getStaticTOMLValue(node.key));
      case "TOMLKeyValue":
        return within([node.value], getStaticTOMLValue(node.key));
      case "TOMLInlineTable":
        return within(node.body);
      case "TOMLArray":
        return within(node.elements);
      default:
        return [entryOf(keys, node.value, node.loc.start.line)];
    }
  };
  return {
    entries: tomlTree(text).body[0].body.flatMap((part) => entriesOf(part, [])),
  };
}

/** Reads tokens, so that neither a syntax error nor deep nesting hides what follows. */
function outlineJson(text: string): Entry[] {
  const scanner = createScanner(text, true);
  const entries: Entry[] = [];
  const keys: string[] = [];
  let pending: Entry | undefined;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const mark = text.charAt(scanner.getTokenOffset());
    if (pending && mark === ":") keys.splice(-1, 1, pending.text);
    else if (pending) entries.push(entryOf(keys, pending.text, pending.number));
    if (mark === "{") keys.push("");
    if (mark === "}") keys.pop();
    pending = "{}[]:,".includes(mark)
      ? undefined
      : { text: scanner.getTokenValue(), number: scanner.getTokenStartLine() + 1 };
  }
  return entries;
}

/** Serves INI, XML, settings written as code, and templates of YAML or TOML. */
function outlineByIndent(code: string): Entry[] {
  const parents: string[] = [];
  const depths: number[] = [];
  const entries: Entry[] = [];
  const texts = squeezed(code).split("\n");
  for (const [index, line] of code.split("\n").entries()) {
    const text = texts[index];
    if (!text) continue;
    // A `[section]` holds the lines after it, and a YAML list may stand level with its key.
    const depth = /^\[.{1,200}\]$/.test(line.trimEnd())
      ? -1
      : line.search(/\S/) + Number(text.startsWith("- "));
    while ((depths.at(-1) ?? Number.NEGATIVE_INFINITY) >= depth) {
      depths.pop();
      parents.pop();
    }
    entries.push({ text: parents.length > 0 ? `${trail(parents)} > ${text}` : text, number: index + 1 });
    depths.push(depth);
    parents.push(text);
  }
  return entries;
}
