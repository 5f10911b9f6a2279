import { decodeText } from "../../diff/text";
import { type Delta, isFolderOnly } from "../../model/change";
import { type FileState, type ReadBlob, type RegularFile, sameState } from "../../model/file-state";
import { ancestorsOf, foldPath, type WorkspacePath } from "../../model/paths";
import { parserFor } from "../../syntax/parser";
import { isAmongTests, languageOf } from "../rules/file-kinds";

const EXPECTATIONS =
  /(^|\/)(__(snapshots|mocks|fixtures)__|snapshots|goldens?|expected|cassettes|test[-_]?(data|cases|utils|helpers))\/|\.(snap|golden|ambr|expected|approved)(\.\w+)?$/;

export interface Blobs {
  read: ReadBlob;
  put(bytes: Uint8Array): Pick<RegularFile, "blob" | "size">;
}

/** A change cut in two. Each half can be applied to the workspace without the other. */
export interface Halves {
  code: Delta[];
  tests: Delta[];
  /** Otherwise the code's half is prose alone, if it is anything. */
  changesCode: boolean;
}

/** Tests, with their fixtures, snapshots and helpers. `named` are the files that the test command itself names. */
export function isTestMaterial(path: WorkspacePath, named: ReadonlySet<WorkspacePath>): boolean {
  return named.has(path) || isAmongTests(path) || EXPECTATIONS.test(foldPath(path));
}

export function isProse(path: WorkspacePath): boolean {
  return languageOf(path, () => "") === "prose" && !/\.([ct]sv|jsonl|ndjson|pot?)$/i.test(path);
}

export async function halvesOf(
  deltas: readonly Delta[],
  named: ReadonlySet<WorkspacePath>,
  blobs: Blobs,
): Promise<Halves> {
  const halves = { code: [] as Delta[], tests: [] as Delta[] };
  for (const delta of deltas.filter((each) => !isFolderOnly(each))) {
    const states = isTestMaterial(delta.path, named)
      ? { code: delta.before, tests: delta.after }
      : ((await rustHalves(delta, blobs)) ?? { code: delta.after, tests: delta.before });
    for (const half of ["code", "tests"] as const)
      if (!sameState(delta.before, states[half])) halves[half].push({ ...delta, after: states[half] });
  }
  return {
    code: withFolders(halves.code, deltas),
    tests: withFolders(halves.tests, deltas),
    changesCode: halves.code.some(({ path }) => !isProse(path)),
  };
}

/** With the deltas of the folders that these files are in. One of those may be a file that becomes a folder. */
function withFolders(files: readonly Delta[], all: readonly Delta[]): Delta[] {
  const own = new Map(files.map((delta) => [delta.path, delta]));
  const folders = new Set(files.flatMap(({ path }) => ancestorsOf(path)));
  return all.flatMap((delta) => own.get(delta.path) ?? (folders.has(delta.path) ? delta : []));
}

/** Rust keeps its tests in a module beside the code, so each half has one side's code and the other's tests. */
async function rustHalves(
  { path, before, after }: Delta,
  blobs: Blobs,
): Promise<Record<"code" | "tests", FileState> | undefined> {
  if (!path.endsWith(".rs") || before.kind !== "file" || after.kind !== "file") return undefined;
  const [old, now] = [await rustParts(blobs.read(before.blob)), await rustParts(blobs.read(after.blob))];
  if (!old || !now || old.tests === now.tests) return undefined;
  if (old.code.trim() === now.code.trim()) return { code: before, tests: after };
  const joined = (code: string, tests: string): FileState => ({
    ...after,
    ...blobs.put(Buffer.from(`${code}\n${tests}`)),
  });
  return { code: joined(now.code, old.tests), tests: joined(old.code, now.tests) };
}

async function rustParts(bytes: Uint8Array): Promise<{ code: string; tests: string } | undefined> {
  const text = decodeText(bytes);
  const items = text === undefined ? undefined : (await parserFor("rust"))(text)?.children;
  if (text === undefined || !items) return undefined;
  let [code, tests, at] = ["", "", 0];
  for (const [index, { type, text: attribute, start }] of items.entries()) {
    if (type !== "attribute_item" || !/^#\[(cfg\(test\)|test)\]$/.test(attribute) || start < at) continue;
    const end = items.slice(index).find((item) => !/attribute|comment/.test(item.type))?.end ?? text.length;
    [code, tests, at] = [code + text.slice(at, start), `${tests}${text.slice(start, end)}\n`, end];
  }
  return { code: code + text.slice(at), tests };
}
