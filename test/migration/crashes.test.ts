import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import timers from "node:timers/promises";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { disk } from "../../src/disk/disk";
import { reviewOf } from "../../src/engine/review";
import { listTransactions } from "../../src/engine/status";
import { migrate } from "../../src/migration/migrate";
import { recoverWorkspace } from "../../src/routes/recovery";
import { callsOf, failing, intercepting, takesSpace } from "../commit/support/door";
import { Machine, powerCutsOf, ROOT, unseen } from "../commit/support/machine";
import type { MemoryDisk } from "../commit/support/memory-disk";
import { readTree } from "../commit/support/trees";
import { unpack } from "./fixtures";

// There is no other process here to wait for.
beforeEach(() => {
  const sleep = vi.spyOn(timers, "setTimeout").mockResolvedValue(undefined);
  syncBuiltinESMExports();
  return () => {
    sleep.mockRestore();
    syncBuiltinESMExports();
  };
});

function diskWith(name: string, spoil = (_transactions: string, _ids) => {}) {
  const { memory, workspace } = Machine.with({});
  const { ids } = unpack(name, ROOT, workspace.store.stateFolder);
  spoil(workspace.store.transactionsFolder, ids);
  memory.settle();
  return memory;
}

/** Starts as every front end does, and gives all that can then be seen, but for the times of the recovery. */
async function outcomeOf(memory: MemoryDisk) {
  const machine = Machine.from(memory);
  const { workspace } = machine;
  const { store } = workspace;
  await migrate(workspace);
  await recoverWorkspace(workspace);
  const { transactions, damaged } = listTransactions(workspace);
  const reviews = transactions.map(({ id }) => {
    const { effects, ...review } = reviewOf(workspace, id);
    return { ...review, effects: effects.map(({ summary }) => summary) };
  });
  const kept = Object.entries(readTree(store.folder)).filter(
    ([path]) => /^(transactions|hooks|journal|upgrading)/.test(path) && !path.endsWith(".tmp"),
  );
  return {
    ...{
      reviews,
      damaged,
      kept,
      files: machine.tree(),
      audit: store.audit.entries().map(({ summary }) => summary),
    },
    untold: workspace.tasks.all().flatMap((task) => task.untold()),
    format: disk.read(join(store.stateFolder, "format.json")).toString(),
  };
}

const loseRecord = (transactions: string, ids) => disk.remove(join(transactions, ids.open, "record.json"));

describe.each([
  ["commit-cut-early", undefined],
  ["commit-cut-late", undefined],
  ["conversation", undefined],
  ["session-killed", loseRecord],
])("%s", (name, spoil) => {
  test("comes out the same after a kill or a power cut at any write of the migration", async () => {
    const ready = diskWith(name, spoil);
    const expected = await outcomeOf(ready);
    const machine = Machine.from(ready);
    const kills = await machine.killsDuring(() => migrate(machine.workspace));
    const isNew = unseen();
    for (const { before, memory } of [...kills, { before: undefined, memory: machine.memory }]) {
      for (const cut of [memory, ...powerCutsOf(memory)].filter(isNew))
        expect(await outcomeOf(cut), `before ${before?.method} ${before?.path}`).toEqual(expected);
    }
  });
});

test("a full disk at any write is reported, and loses nothing", async () => {
  const ready = diskWith("commit-cut-late");
  const expected = await outcomeOf(ready);
  const first = Machine.from(ready);
  const writes = (await callsOf(() => migrate(first.workspace))).filter(takesSpace);
  expect(writes.length).toBeGreaterThan(20);
  for (const { index } of writes) {
    const { workspace, memory } = Machine.from(ready);
    const full = failing("ENOSPC", (call) => call.index === index);
    await expect(intercepting(full, () => migrate(workspace))).rejects.toThrow(
      /could not be upgraded: ENOSPC/,
    );
    expect(await outcomeOf(memory)).toEqual(expected);
  }
});
