// Adds to and removes from a JSON file with comments, changing no other byte. The library's own `modify`
// reformats neighbouring lines, and drops a comment beside what it removes.
import { isDeepStrictEqual } from "node:util";
import {
  createScanner,
  findNodeAtLocation,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { AnteroomError } from "../../model/errors";
import type { JsonEntry } from "../adapters/adapter";

/** `isOurs` tells an entry from the user's by its text. Those that are not wanted go, and those missing come. */
export function withEntries(
  file: string,
  original: string,
  wanted: readonly JsonEntry[],
  isOurs: (text: string) => boolean,
): string {
  const [, bom = "", body = ""] = /^(\ufeff?)(.*)$/s.exec(original) ?? [];
  const newline = body.includes("\r\n") ? "\r\n" : "\n";
  const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? "  ";
  let text = body;
  const rootOf = (): Node => parseObject(file, text);
  const sourceOf = ({ offset, length }: Node): string => text.slice(offset, offset + length);
  // By value, as agents and formatters rewrite these files in their own order and spelling.
  const holds = (node: Node, { section, key, value }: JsonEntry): boolean =>
    isDeepStrictEqual(placeOf(node).slice(0, 2), [section, key]) &&
    isDeepStrictEqual(parse(sourceOf(node)), parse(JSON.stringify(value)));
  const ours = (): Node[] => entriesIn(rootOf(), (node) => isOurs(sourceOf(node)));

  for (;;) {
    const unwanted = ours().findLast((node) => !wanted.some((entry) => holds(node, entry)));
    if (!unwanted) break;
    text = without(text, outermostEmptied(text, unwanted));
  }
  for (const entry of wanted.filter((entry) => !ours().some((node) => holds(node, entry)))) {
    const { section, key, value, isItem } = entry;
    const root = rootOf();
    const [outer, inner] = [findNodeAtLocation(root, [section]), findNodeAtLocation(root, [section, key])];
    const whole = isItem ? [value] : value;
    if ((outer && outer.type !== "object") || (inner && !(isItem && inner.type === "array")))
      throw new AnteroomError(
        "invalid",
        `${file} has something else at "${inner ? `${section}.${key}` : section}". Nothing was changed.`,
      );
    const spell = (value: unknown): string => JSON.stringify(value, null, indent);
    const added = inner
      ? spell(value)
      : outer
        ? `${spell(key)}: ${spell(whole)}`
        : `${spell(section)}: ${spell({ [key]: whole })}`;
    text = withLast(text, inner ?? outer ?? root, added, newline, indent);
  }
  return bom + text;
}

function parseObject(file: string, text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (root?.type === "object" && !error) return root;
  const cause = error
    ? `${printParseErrorCode(error.error)} at line ${text.slice(0, error.offset).split("\n").length}`
    : "it holds no object";
  throw new AnteroomError("invalid", `${file} is not valid JSON: ${cause}. Nothing was changed.`);
}

function valuesOf({ type, children = [] }: Node): Node[] {
  return type === "object" ? children.flatMap((property) => property.children?.[1] ?? []) : children;
}

/** Anteroom's own among the hooks of each event, and among the MCP servers. */
function entriesIn(root: Node, isOurs: (node: Node) => boolean): Node[] {
  const inSection = (name: string): Node[] => {
    const section = findNodeAtLocation(root, [name]);
    return section ? valuesOf(section) : [];
  };
  // A group to which the user has added hooks of their own loses only Anteroom's.
  const handlersOf = (item: Node): Node[] => {
    const handlers = findNodeAtLocation(item, ["hooks"])?.children ?? [];
    return handlers.every(isOurs) ? [item] : handlers;
  };
  return [...inSection("hooks").flatMap(valuesOf).flatMap(handlersOf), ...inSection("mcpServers")].filter(
    isOurs,
  );
}

function placeOf({ parent }: Node): unknown[] {
  if (!parent) return [];
  return parent.type === "property" ? [...placeOf(parent), parent.children?.[0]?.value] : placeOf(parent);
}

/** What goes with a value: its key, and any list or section that would hold nothing else, not even a comment. */
function outermostEmptied(text: string, value: Node): Node {
  const node = value.parent?.type === "property" ? value.parent : value;
  const container = node.parent;
  if (!container?.parent) return node;
  const rest =
    text.slice(container.offset + 1, node.offset) +
    text.slice(node.offset + node.length, container.offset + container.length - 1);
  return /^[\s,]*$/.test(rest) ? outermostEmptied(text, container) : node;
}

function without(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  // Each but the last takes its own comma with it.
  const neighbour = (node === siblings.at(-1) && siblings.at(-2)) || node;
  const scanner = createScanner(text, true);
  scanner.setPosition(neighbour.offset + neighbour.length);
  scanner.scan();
  const comma = scanner.getTokenOffset();
  const blanked = text[comma] === "," ? `${text.slice(0, comma)}\0${text.slice(comma + 1)}` : text;
  const [before, after] = [blanked.slice(0, node.offset), blanked.slice(node.offset + node.length)];
  // The line break stays if it ends a comment that would swallow what follows.
  const keepsBreak = /\/\/.*\s*$/.test(before) && !/^\0?[ \t]*\r?\n/.test(after);
  const isLeftEmpty = /[[{]\s*$/.test(before) && /^\s*[\]}]/.test(after) && !/\/\/.*\s*$/.test(before);
  return ((keepsBreak ? before : before.trimEnd()) + (isLeftEmpty ? after.trimStart() : after)).replace(
    "\0",
    "",
  );
}

/** At the end, as Codex knows the hooks that a user trusts by their places in a list. */
function withLast(text: string, container: Node, added: string, newline: string, indent: string): string {
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", container.offset) + 1))?.[0] ?? "";
  const lines = `\n${added}`.replaceAll("\n", newline + margin + indent);
  const last = container.children?.at(-1);
  const at = last ? last.offset + last.length : container.offset + 1;
  if (!last)
    return text.slice(0, at) + lines + (container.length === 2 ? newline + margin : "") + text.slice(at);
  // A comment at the end of the line stays with what it describes.
  const remark = /^[ \t]*\/\/.*/.exec(text.slice(at))?.[0] ?? "";
  return `${text.slice(0, at)},${remark}${lines}${text.slice(at + remark.length)}`;
}
