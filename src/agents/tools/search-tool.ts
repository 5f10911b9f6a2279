import { setImmediate as letOthersRun } from "node:timers/promises";
import { type Context, createContext, runInContext } from "node:vm";
import * as z from "zod";
import { decodeText } from "../../diff/text";
import { refusal } from "../../edits/refusal";
import { AnteroomError, messageOf } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import type { WorkspacePath } from "../../model/paths";
import { count, printable, shorten } from "../../model/text";
import { pathMatcher } from "../../policy/globs";
import type { StagedTree } from "../../routes/staging/staged-tree";
import { defineTool, pathSchema } from "./tool";
import { ifPermitted, walk } from "./walk";

const MOST_MATCHES = 150;
const SHOWN_OF_LINE = 240;
/** Matching runs in slices, each of which is stopped if it takes too long. */
const FILES_PER_SLICE = 200;
const CHARACTERS_PER_SLICE = 1_000_000;
const SLICE_MS = 3000;
const PATIENCE_MS = 20_000;

const inputSchema = z.strictObject({
  pattern: z
    .string()
    .min(1)
    .max(2000)
    .optional()
    .describe(
      "A JavaScript regular expression, matched against each line. Leave it out to find files by glob.",
    ),
  literal: z.boolean().default(false).describe("Take the pattern as plain text."),
  ignoreCase: z.boolean().default(false),
  path: pathSchema.default("."),
  glob: z.string().min(1).max(200).optional().describe("Only files that match, such as *.ts or src/**/*.py."),
});
type Query = z.infer<typeof inputSchema>;
type FileSize = { path: WorkspacePath; size: number };
type FileText = { path: WorkspacePath; text: string };

export const searchTool = defineTool({
  name: "anteroom_search",
  title: "Search files",
  description:
    "Searches the text files at or under a path, with your staged edits applied, and gives path:line:text for each match. Files over 16 MB are left out, and so are those that git ignores unless the path names them.",
  input: inputSchema,
  readOnly: true,
  async handle(session, query, signal): Promise<string> {
    const draft = await session.view();
    const start = draft.resolve(query.path);
    if (draft.tree.shapeOf(start).kind === "absent")
      throw refusal(query.path, "there is no such file or folder.");
    const found = await search(draft.tree, start, query, signal);
    const sought = shorten(query.pattern ?? query.glob ?? "files", 200);
    session.note([{ kind: "read", origin: "agent", summary: `Searched ${start || "."} for ${sought}` }]);
    return found.join("\n") || "Nothing matches.";
  },
});

async function search(
  tree: StagedTree,
  start: WorkspacePath,
  query: Query,
  signal?: AbortSignal,
): Promise<string[]> {
  const end = performance.now() + PATIENCE_MS;
  const found: string[] = [];
  for (const matches of matchesBySlice(tree, start, query)) {
    found.push(...matches.slice(0, MOST_MATCHES + 1));
    if (found.length > MOST_MATCHES)
      return [...found.slice(0, MOST_MATCHES), `[Only the first ${MOST_MATCHES}. Narrow the search.]`];
    if (performance.now() > end)
      return [...found, `[Stopped after ${count(PATIENCE_MS / 1000, "second")}. Narrow the search.]`];
    await letOthersRun(undefined, { signal });
  }
  return found;
}

function* matchesBySlice(tree: StagedTree, start: WorkspacePath, query: Query): Generator<string[]> {
  const [pattern, context] = [compile(query), createContext()];
  const isWanted = interruptible(context, () =>
    query.glob ? pathMatcher([query.glob]) : (): boolean => true,
  );
  for (const slice of slicesOf(filesAt(tree, start), FILES_PER_SLICE, () => 1)) {
    const wanted = interruptible(context, () => slice.filter(({ path }) => isWanted(path)));
    if (!pattern) yield wanted.map(({ path }) => printable(path));
    else {
      for (const files of slicesOf(textsOf(tree, wanted), CHARACTERS_PER_SLICE, ({ text }) => text.length))
        yield interruptible(context, () => files.flatMap((file) => matchesIn(file, pattern)));
    }
  }
}

function compile({ pattern, literal, ignoreCase }: Query): RegExp | undefined {
  if (pattern === undefined) return undefined;
  try {
    return new RegExp(
      literal ? pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : pattern,
      ignoreCase ? "i" : "",
    );
  } catch (error) {
    throw new AnteroomError("invalid", `${messageOf(error)}. For plain text, set literal.`);
  }
}

/** A regular expression can backtrack for years, and only a script's time-out can stop one. */
function interruptible<T>(context: Context, work: () => T): T {
  try {
    return runInContext("work()", Object.assign(context, { work }), { timeout: SLICE_MS });
  } catch (error) {
    // That error comes from the other context, so it is no instance of our Error.
    if (!z.object({ code: z.literal("ERR_SCRIPT_EXECUTION_TIMEOUT") }).safeParse(error).success) throw error;
    throw new AnteroomError(
      "invalid",
      "The pattern or glob takes too long to match. Avoid nested repeats, or set literal.",
    );
  }
}

function* filesAt(tree: StagedTree, start: WorkspacePath): Generator<FileSize> {
  const shape = tree.shapeOf(start);
  const entries = shape.kind === "file" ? [{ path: start, shape, isIgnored: false }] : walk(tree, start);
  for (const { path, shape, isIgnored } of entries)
    if (shape.kind === "file" && !isIgnored) yield { path, size: shape.size };
}

function* textsOf(tree: StagedTree, files: readonly FileSize[]): Generator<FileText> {
  for (const { path, size } of files) {
    const text = size <= LIMITS.diffBytes ? ifPermitted(() => decodeText(tree.bytesOf(path))) : undefined;
    if (text) yield { path, text };
  }
}

/** The last slice may be empty. */
function* slicesOf<T>(items: Iterable<T>, most: number, sizeOf: (item: T) => number): Generator<T[]> {
  let slice: T[] = [];
  let size = 0;
  for (const item of items) {
    slice.push(item);
    size += sizeOf(item);
    if (size < most) continue;
    yield slice;
    [slice, size] = [[], 0];
  }
  yield slice;
}

function matchesIn({ path, text }: FileText, pattern: RegExp): string[] {
  const matches: string[] = [];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const at = line.search(pattern);
    if (at === -1) continue;
    const shown = at < SHOWN_OF_LINE / 2 ? line : `…${line.slice(at - SHOWN_OF_LINE / 4).toWellFormed()}`;
    if (matches.push(`${printable(path)}:${index + 1}:${shorten(shown, SHOWN_OF_LINE)}`) > MOST_MATCHES)
      break;
  }
  return matches;
}
