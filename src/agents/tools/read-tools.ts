import * as z from "zod";
import { decodeText, splitLines, withoutEnding } from "../../diff/text";
import { refusal } from "../../edits/refusal";
import { count, printable } from "../../model/text";
import { defineTool, pathSchema } from "./tool";
import { type Entry, walk } from "./walk";

/** Clients cut off or refuse longer results. */
const MOST_CHARACTERS = 40_000;
const MOST_ENTRIES = 500;

export const readTool = defineTool({
  name: "anteroom_read",
  title: "Read a file",
  description:
    "Reads a text file of the workspace, with your staged edits applied. Other tools and the shell do not see those edits. Each line comes after its number and a tab, which are not part of the file.",
  input: z.strictObject({
    path: pathSchema,
    offset: z.int().min(1).default(1).describe("The first line to read."),
    limit: z.int().min(1).default(2000).describe("The most lines to read."),
  }),
  readOnly: true,
  async handle(session, { path: spelled, offset, limit }): Promise<string> {
    const { path, bytes } = await session.read(spelled);
    const text = decodeText(bytes);
    if (text === undefined) return `${printable(path)} is a binary file of ${count(bytes.length, "byte")}.`;
    const lines = splitLines(text);
    if (lines.length === 0) return `${printable(path)} is empty.`;
    if (offset > lines.length) throw refusal(path, `it has only ${count(lines.length, "line")}.`);
    return numbered(lines, offset, limit);
  },
});

function numbered(lines: readonly string[], offset: number, limit: number): string {
  const shown: string[] = [];
  let room = MOST_CHARACTERS;
  for (const line of lines.slice(offset - 1, offset - 1 + limit).map(withoutEnding)) {
    if (line.length > room && shown.length > 0) break;
    const cut = line.length > room ? ` [cut: the line has ${count(line.length, "character")}]` : "";
    shown.push(`${offset + shown.length}\t${line.slice(0, room).toWellFormed()}${cut}`);
    room -= line.length + 1;
  }
  const next = offset + shown.length;
  const more =
    next <= lines.length
      ? [`[The file has ${count(lines.length, "line")}. Read on from offset ${next}.]`]
      : [];
  return [...shown, ...more].join("\n");
}

export const listTool = defineTool({
  name: "anteroom_list",
  title: "List a folder",
  description:
    "Lists a folder of the workspace, with your staged edits applied. Folders end in a slash. Ignored folders are named, and entered only when you ask for them.",
  input: z.strictObject({
    path: pathSchema.default("."),
    depth: z.int().min(1).max(20).default(1).describe("How many levels to list."),
  }),
  readOnly: true,
  async handle(session, { path: spelled, depth }): Promise<string> {
    const draft = await session.view();
    const folder = draft.resolve(spelled);
    if (draft.tree.shapeOf(folder).kind !== "directory") throw refusal(spelled, "there is no such folder.");
    session.note([{ kind: "read", origin: "agent", summary: `Listed ${folder || "."}` }]);
    const lines: string[] = [];
    for (const entry of walk(draft.tree, folder, depth)) {
      if (lines.length === MOST_ENTRIES)
        return [...lines, "[There are more. List a folder further in, or search with a glob.]"].join("\n");
      lines.push(describe(entry, draft.tree.stagedAt(entry.path) !== undefined));
    }
    return lines.join("\n") || "The folder is empty.";
  },
});

function describe({ path, shape, isIgnored }: Entry, isStaged: boolean): string {
  const ending = shape.kind === "symlink" ? ` -> ${shape.target}` : shape.kind === "directory" ? "/" : "";
  return printable(path + ending) + (isIgnored ? " (ignored)" : "") + (isStaged ? " (staged)" : "");
}
