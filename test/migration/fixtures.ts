import { readFileSync } from "node:fs";
import { join } from "node:path";
import { disk } from "../../src/disk/disk";
import { Store } from "../../src/store/store";
import { type Tree, writeTree } from "../commit/support/trees";

export const FIXTURES = join(__dirname, "../fixtures/store-format-1");
/** These stand for the folders in which a fixture was recorded. */
export const PLACEHOLDERS = { root: "/home/dev/project", store: "/home/dev/store" };

/** What test/tools/record-format-1.ts writes. */
export interface Recording {
  ids: Record<string, string>;
  project: Tree;
  store: Tree;
  /** What the older version printed, after it had recovered the workspace. */
  answers: { recovered; list; log; shown; settings };
}

/** Puts a recorded workspace at `root`, and its store into a state folder of format 1. It works on any disk. */
export function unpack(name: string, root: string, stateFolder: string): Recording {
  const { folder } = new Store(stateFolder, root);
  const recording: Recording = JSON.parse(
    readFileSync(join(FIXTURES, `${name}.json`), "utf8")
      .replaceAll(PLACEHOLDERS.store, folder)
      .replaceAll(PLACEHOLDERS.root, root),
  );
  writeTree(root, recording.project);
  writeTree(folder, recording.store);
  disk.remove(join(stateFolder, "format.json"));
  disk.create(join(stateFolder, "format.json"), [Buffer.from('{"format":1}')]);
  return recording;
}
