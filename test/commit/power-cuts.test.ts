import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { discard, restore } from "../../src/engine/decisions";
import { editProposal } from "../../src/engine/reviewer-edits";
import { listTransactions, statusOf } from "../../src/engine/status";
import { proposeUndo } from "../../src/engine/undo";
import type { Workspace } from "../../src/engine/workspace";
import { recoverWorkspace } from "../../src/routes/recovery";
import { Project } from "../support/project";
import { type Call, callsOf, skipSyncs } from "./support/door";
import { Machine, powerCutsOf, unseen } from "./support/machine";
import type { MemoryDisk } from "./support/memory-disk";
import {
  EVERY_CHANGE,
  ODD_FILE_SYSTEMS,
  type Scenario,
  SMALL,
  sideOf,
  stageScenario,
} from "./support/scenarios";
import { file, hold, writeTree } from "./support/trees";

/** Recovers, and checks that the outcome would itself outlast a power cut and raises no false alarm. */
async function recoveredSide(scenario: Scenario, memory: MemoryDisk, when: string) {
  const machine = await Machine.restart(memory);
  const side = sideOf(scenario, machine.workspace, when);
  expect(machine.notices.join(), when).not.toMatch(/meanwhile|kept/);
  const again = await Machine.restart(machine.memory.afterPowerCut([]));
  expect(sideOf(scenario, again.workspace, `${when}, and again after recovery`)).toBe(side);
  return side;
}

async function cutEverywhere(scenario: Scenario, prepare = () => {}) {
  const { ready, act } = await stageScenario(scenario);
  const machine = Machine.from(ready);
  prepare();
  const kills = await machine.killsDuring(() => act(machine));
  const [isNew, sides] = [unseen(), new Set<string>()];
  for (const { before, memory } of kills) {
    for (const cut of [memory, ...powerCutsOf(memory).filter(isNew)])
      sides.add(await recoveredSide(scenario, cut, `before ${before.method} ${before.path}`));
  }
  expect(sides).toEqual(new Set(["before", "after"]));
  for (const cut of powerCutsOf(machine.memory))
    expect(await recoveredSide(scenario, cut, "once done")).toBe("after");
}

describe.each([...EVERY_CHANGE, ...ODD_FILE_SYSTEMS])("$name", (scenario) => {
  test("is all or nothing after a kill or a power cut at any write, and lasts once it returns", () =>
    cutEverywhere(scenario));

  test("is all or nothing when the power also goes at any write of the recovery", async () => {
    const { ready, act } = await stageScenario(scenario);
    const machine = Machine.from(ready);
    const isNew = unseen();
    const kills = await machine.killsDuring(() => act(machine));
    const commitPoint = kills.findIndex(({ before }) => before.path.endsWith("roll-forward.json"));
    const swaps = kills.slice(0, commitPoint).filter(({ before }) => before.path.endsWith(".old"));
    for (const kill of [swaps[swaps.length >> 1], ...kills.slice(commitPoint, commitPoint + 2)]) {
      const second = Machine.from(kill?.memory as MemoryDisk);
      for (const { before, memory } of await second.killsDuring(() => recoverWorkspace(second.workspace))) {
        for (const cut of [memory, ...powerCutsOf(memory)].filter(isNew)) {
          const { workspace } = await Machine.restart(cut);
          sideOf(scenario, workspace, `in recovery, before ${before.method} ${before.path}`);
        }
      }
    }
  });
});

test("a commit is undone together with the landing of its reverse, wherever a kill comes", async () => {
  const { ready, id, act } = await stageScenario(SMALL);
  const machine = Machine.from(ready);
  await act(machine);
  const reverse = await proposeUndo(machine.workspace, { id });
  const pairs = new Set<string>();
  for (const { memory } of await machine.killsDuring(() => commit(machine.workspace, reverse))) {
    const { tasks } = (await Machine.restart(memory)).workspace;
    pairs.add([id, reverse.id].map((each) => statusOf(tasks.transaction(each)).state).join());
  }
  expect(pairs).toEqual(new Set(["committed,pending", "undone,committed"]));
});

test("a first proposal is whole or absent after a power cut, and lasts once it is announced", async () => {
  const machine = Machine.with(SMALL.before);
  const kills = await machine.killsDuring(() => hold(machine.workspace, SMALL.after));
  const isWholeIn = async (memory: MemoryDisk) => {
    const { workspace } = await Machine.restart(memory);
    const { transactions, damaged } = listTransactions(workspace);
    expect(damaged).toEqual([]);
    await commit(workspace, transactions[0] ?? (await hold(workspace, SMALL.after)));
    expect(sideOf(SMALL, workspace, "committed")).toBe("after");
    return transactions.length === 1;
  };
  for (const cut of kills.flatMap(({ memory }) => powerCutsOf(memory)).filter(unseen())) await isWholeIn(cut);
  for (const cut of powerCutsOf(machine.memory)) expect(await isWholeIn(cut)).toBe(true);
});

test.each([
  [
    "an edit",
    (workspace: Workspace, id: string) => editProposal(workspace, { id }, "a", Buffer.from("mine")),
    { origin: "reviewer" },
  ],
  [
    "a partial commit",
    (workspace: Workspace, id: string) => commit(workspace, { id }, { only: ["a"] }),
    { origin: "anteroom", summary: expect.stringMatching(/the reviewer committed a part$/) },
  ],
  [
    "a restore",
    async (workspace: Workspace, id: string) => restore(workspace, await discard(workspace, { id })),
    { origin: "reviewer" },
  ],
])("the ledger still shows the reviewer's hand after %s and a power cut", async (_name, act, last) => {
  const machine = Machine.with({});
  await act(machine.workspace, (await hold(machine.workspace, { a: file("a"), b: file("b") })).id);
  const { workspace } = await Machine.restart(machine.memory.afterPowerCut([]));
  const waiting = listTransactions(workspace).transactions.filter(({ state }) => state === "pending");
  expect(waiting.map(({ id }) => workspace.tasks.transaction(id).effects.at(-1))).toMatchObject([last]);
  expect(workspace.tasks.transaction(waiting[0].id).isTouched).toBe(true);
});

describe("the disk in memory", () => {
  test("shows up a commit that does not sync", async () => {
    await expect(cutEverywhere(SMALL, skipSyncs)).rejects.toThrow();
  });

  test.each(EVERY_CHANGE)("takes $name through the same calls as the real disk", async (scenario) => {
    const outline = (calls: Call[], root: string) =>
      calls
        .filter(({ path }) => path.startsWith(`${root}/`))
        // Whether a file is read again depends on its times, which the disk in memory does not keep.
        .filter(({ method }) => method !== "chunks")
        .map(({ method, path }) => `${method} ${path.slice(root.length).replace(/tmp-\w+/, "tmp")}`);
    const project = new Project();
    const real = project.workspace();
    writeTree(real.root, scenario.start);
    const { id } = await scenario.prepare(real);
    const realCalls = outline(await callsOf(() => scenario.act(real, id)), real.root);
    expect(project.snapshot()).toEqual(scenario.after);

    const { ready, act } = await stageScenario(scenario);
    const machine = Machine.from(ready);
    expect(outline(await callsOf(() => act(machine)), machine.workspace.root)).toEqual(realCalls);
  });
});
