import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { disk } from "../../../src/disk/disk";
import { commit } from "../../../src/engine/commit";
import { Contents } from "../../../src/engine/content";
import { setUnticked } from "../../../src/engine/marks";
import { listTransactions } from "../../../src/engine/status";
import { undo } from "../../../src/engine/undo";
import type { Workspace } from "../../../src/engine/workspace";
import type { State } from "../../../src/model/states";
import { Machine } from "./machine";
import type { Traits } from "./memory-disk";
import { file, hold, lines, readTree, type Tree, withFolders } from "./trees";

export interface Scenario {
  name: string;
  traits?: Traits;
  before: Tree;
  after: Tree;
  /** The states of the workspace's transactions, in alphabetical order. */
  states: { before: State[]; after: State[] };

  start: Tree;
  /** Takes the workspace from `start` to `before`, and returns the transaction to act on. */
  prepare(workspace: Workspace): Promise<{ id: string }>;
  act(workspace: Workspace, id: string): Promise<unknown>;
}

const KINDS = {
  absent: () => ({}),
  file: (path: string, age: string) => ({ [path]: file(`${age} ${path}\n`) }),
  executable: (path: string, age: string) => ({ [path]: file(`${age} ${path}\n`, 0o755) }),
  symlink: (path: string, age: string) => ({ [path]: `-> ${age}-${path}` }),
  directory: (path: string, age: string) => ({ [`${path}/${age}`]: file(`${age} in ${path}\n`) }),
};

/** A third of the 24 changes between kinds of file. */
function share(third: number) {
  const pairs = Object.entries(KINDS)
    .flatMap((from) => Object.entries(KINDS).map((to) => [from, to] as const))
    .slice(1)
    .filter((_, index) => index % 3 === third);
  const [before, after]: [Tree, Tree] = [{}, {}];
  for (const [[from, makeOld], [to, makeNew]] of pairs) {
    Object.assign(before, makeOld(`${from}-to-${to}`, "old"));
    Object.assign(after, makeNew(`${from}-to-${to}`, "new"));
  }
  return { before, after };
}

export function commitOf(name: string, before: Tree, after: Tree, traits?: Traits): Scenario {
  return {
    ...{ name, traits, start: before, before: withFolders(before), after: withFolders(after) },
    states: { before: ["pending"], after: ["committed"] },
    prepare: (workspace) => hold(workspace, after),
    act: (workspace, id) => commit(workspace, { id }),
  };
}

const [first, second, third] = [share(0), share(1), share(2)];

export const COMMIT = commitOf(
  "a commit",
  { ...first.before, "run.sh": file("run\n") },
  { ...first.after, "run.sh": file("run\n", 0o755) },
);

const PARTIAL_COMMIT: Scenario = {
  ...commitOf(
    "a partial commit",
    { ...second.before, long: file(lines()) },
    { ...second.after, long: file(lines({ 1: "first" })) },
  ),
  states: { before: ["pending"], after: ["committed", "pending"] },
  async prepare(workspace) {
    const held = await hold(workspace, {
      ...second.after,
      long: file(lines({ 1: "first", 40: "last" })),
      later: file("later"),
    });
    await setUnticked(workspace, held, [{ path: "long", hunks: [1] }, { path: "later" }], true);
    return held;
  },
  act: (workspace, id) => commit(workspace, { id }),
};

const UNDO: Scenario = {
  ...commitOf("an undo", third.before, third.after),
  start: third.after,
  states: { before: ["committed"], after: ["undone"] },
  prepare: async (workspace) => commit(workspace, await hold(workspace, third.before)),
  act: (workspace, id) => undo(workspace, { id }),
};

export const EVERY_CHANGE = [COMMIT, PARTIAL_COMMIT, UNDO];

export const SMALL = commitOf(
  "a small commit",
  { "src/edited": file("old text\n"), "gone/deleted": file("doomed\n") },
  { "src/edited": file("new text\n"), "made/created": file("fresh\n") },
);

const [lower, upper] = [
  { "a.md": file("same\n"), "b.md": file("old\n"), "docs/c.md": file("inside\n") },
  { "A.md": file("same\n"), "B.md": file("new\n"), "Docs/c.md": file("inside\n") },
];

export const ODD_FILE_SYSTEMS = [
  commitOf("renames by case, where case counts", lower, upper),
  commitOf("renames by case, where case is ignored", lower, upper, { ignoresCase: true }),
  commitOf("renames by case, with no hard links either", upper, lower, {
    ignoresCase: true,
    lacksHardLinks: true,
  }),
  { ...SMALL, name: "a commit with no hard links", traits: { lacksHardLinks: true } },
];

/** A disk on which the scenario is ready to be acted out. */
export async function stageScenario(scenario: Scenario) {
  const { workspace, memory } = Machine.with(scenario.start, scenario.traits);
  const { id } = await scenario.prepare(workspace);
  memory.settle();
  return { ready: memory, id, act: (machine: Machine) => scenario.act(machine.workspace, id) };
}

/** Fails unless the workspace is wholly on one side with nothing left over, and the store agrees. */
export function sideOf(scenario: Scenario, workspace: Workspace, when: string) {
  const { root, store, tasks } = workspace;
  const tree = readTree(root);
  const side = isDeepStrictEqual(tree, scenario.before) ? "before" : "after";
  const { transactions, damaged } = listTransactions(workspace);
  const found = {
    tree,
    states: transactions.map(({ state }) => state).sort(),
    damaged,
    journal: disk.list(store.journalFolder).filter((name) => !name.endsWith(".tmp")),
    lostBlobs: transactions
      .flatMap(({ id }) => new Contents(store.blobs).of(tasks.transaction(id)).deltas)
      .flatMap(({ before, after }) => [before, after])
      .filter((state) => state.kind === "file" && !store.blobs.isIntact(state.blob)),
  };
  const wanted = {
    tree: scenario[side],
    states: scenario.states[side],
    damaged: [],
    journal: [],
    lostBlobs: [],
  };
  if (!isDeepStrictEqual(found, wanted)) expect(found, when).toEqual(wanted);
  return side;
}
