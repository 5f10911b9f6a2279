import * as fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { hashBytes } from "../../src/disk/read-state";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { discard } from "../../src/engine/decisions";
import { prune, pruneIfDue } from "../../src/engine/prune";
import { listTransactions } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import type { Workspace } from "../../src/engine/workspace";
import { findRepository } from "../../src/git/git";
import { Quarantine } from "../../src/git/quarantine";
import { STAGING_ROUTE } from "../../src/routes/staging/propose";
import { Slot } from "../../src/shadow/slot";
import { open, write } from "./support";

const DAY_MS = 24 * 60 * 60 * 1000;
const passDays = (days: number) => vi.setSystemTime(Date.now() + days * DAY_MS);
const idsIn = (workspace: Workspace) => listTransactions(workspace).transactions.map(({ id }) => id);
const PARTS = {
  log: ({ tasks }: Workspace, id: string) => tasks.transaction(id).task.log.path,
  revision: ({ tasks, store }: Workspace, id: string) =>
    join(store.blobs.folder, `${tasks.transaction(id).latest.body}`),
};
afterEach(() => void vi.useRealTimers());

test("old finished transactions go with their blobs, and undecided ones never do", async () => {
  const { project, workspace, offer, shown } = open({ contested: "base" });
  const { blobs } = workspace.store;
  await configure(workspace, "storage.maxMegabytes", 0);
  const pending = await offer(write("a", "shared"));
  const denied = await offer(write(".git/x", "denied"));
  const stale = await offer(write("contested", "stale"));
  project.write({ contested: "mine" });
  await shown(stale);
  await commit(workspace, await offer(write("b", "shared"), write("c", "its own")));
  await discard(workspace, await offer(write("d", "discarded")));

  passDays(400);
  await prune(workspace);
  expect(idsIn(workspace).sort()).toEqual([pending.id, denied.id, stale.id].sort());
  const isStored = (text: string) => blobs.has(hashBytes(text));
  expect(["shared", "denied", "stale", "base", "its own", "discarded"].filter(isStored)).toEqual([
    "shared",
    "denied",
    "stale",
    "base",
  ]);
  await commit(workspace, pending);
  expect(project.read("a")).toBe("shared");
});

test("past the size limit the oldest go first, but not the last day's", async () => {
  const { workspace, offer } = open();
  const land = async (name: string) => commit(workspace, await offer(write(name, name.repeat(100_000))));
  await land("a");
  passDays(2);
  const second = await land("b");
  passDays(2);
  const third = await land("c");
  await configure(workspace, "storage.maxMegabytes", 0.25);
  await prune(workspace);
  expect(idsIn(workspace).sort()).toEqual([second.id, third.id].sort());
  await configure(workspace, "storage.maxMegabytes", 0);
  await prune(workspace);
  expect(idsIn(workspace)).toEqual([third.id]);
  expect(await undo(workspace, third)).toMatchObject({ state: "undone" });
});

test("a sparse file counts for the space that it takes", async () => {
  const { workspace, offer } = open();
  const landed = await commit(workspace, await offer(write("holes", Buffer.alloc(4 * 1024 * 1024))));
  passDays(2);
  await configure(workspace, "storage.maxMegabytes", 1);
  await prune(workspace);
  expect(idsIn(workspace)).toEqual([landed.id]);
});

test.each(Object.entries(PARTS))(
  "a waiting transaction keeps its blobs while its %s is missing",
  async (_name, partOf) => {
    const { project, workspace, offer } = open();
    const held = await offer(write("a", "precious"));
    const path = partOf(workspace, held.id);
    fs.renameSync(path, project.path("../saved"));
    passDays(400);
    await prune(project.workspace());
    fs.renameSync(project.path("../saved"), path);
    await commit(workspace, held);
    expect(project.read("a")).toBe("precious");
  },
);

test("a damaged transaction that was discarded, and a task that never had one, go in the end", async () => {
  const { workspace, offer } = open();
  const { blobs } = workspace.store;
  const held = await discard(workspace, await offer(write("a", "a")));
  fs.writeFileSync(PARTS.revision(workspace, held.id), "");
  await workspace.write((locked) =>
    workspace.tasks.start(locked, { agent: "a", route: STAGING_ROUTE, preamble: [] }, null),
  );
  passDays(31);
  await prune(workspace);
  const { tasksFolder, transactionsFolder } = workspace.store;
  expect([tasksFolder, transactionsFolder, blobs.folder].flatMap((folder) => fs.readdirSync(folder))).toEqual(
    [],
  );
});

test("a window that stays open can go on after its unused content is pruned", async () => {
  const { project, offer, shown } = open({ a: "base" });
  const held = await offer(write("a", "agent"));
  project.write({ a: "user" });
  await shown(held);
  passDays(2);
  await prune(project.workspace());
  expect(await offer(write("b", "b"))).toMatchObject({ state: "pending" });
});

test("idle shadows go, but not one in use or one with uncaptured work", async () => {
  const { workspace } = open();
  const { store } = workspace;
  await store.prepare();
  using busy = Slot.take(store, "busy");
  for (const kind of ["idle", "uncaptured"]) Slot.take(store, kind)[Symbol.dispose]();
  const uncaptured = join(store.shadowsFolder, "uncaptured-1");
  fs.writeFileSync(`${uncaptured}/run.json`, "{}");
  await prune(workspace);
  expect(Slot.folders(store)).toEqual([busy.folder, uncaptured]);
});

test("a large shadow goes before any history does, however much newer it is", async () => {
  const { workspace, offer } = open();
  const landed = await commit(workspace, await offer(write("a", "a")));
  passDays(5);
  const slot = Slot.take(workspace.store, "large");
  slot[Symbol.dispose]();
  fs.writeFileSync(join(slot.folder, "layout.json"), Buffer.alloc(2 * 1024 * 1024));
  fs.utimesSync(join(slot.folder, "layout.json"), new Date(), new Date());
  await configure(workspace, "storage.maxMegabytes", 1);
  await prune(workspace);
  expect([idsIn(workspace), Slot.folders(workspace.store)]).toEqual([[landed.id], [slot.folder]]);
  passDays(2);
  await prune(workspace);
  expect([idsIn(workspace), Slot.folders(workspace.store)]).toEqual([[landed.id], []]);
});

test("pruning comes due after a day, and makes no store where there is none", async () => {
  const { project, workspace, offer } = open();
  await pruneIfDue(workspace);
  expect(fs.existsSync(project.stateFolder)).toBe(false);
  await configure(workspace, "storage.keepDays", 0);
  await discard(workspace, await offer(write("a", "a")));
  await pruneIfDue(workspace);
  await pruneIfDue(workspace);
  expect(idsIn(workspace)).toHaveLength(1);
  passDays(1.1);
  await pruneIfDue(workspace);
  expect(idsIn(workspace)).toEqual([]);
});

test("what a killed commit to git left in the store goes after a day", async () => {
  const { project, workspace } = open({ a: "" });
  project.sh("git init -q");
  const { store } = workspace;
  new Quarantine(store, findRepository(project.root));
  await prune(workspace);
  expect(fs.readdirSync(store.scratchFolder)).toHaveLength(1);
  passDays(2);
  await prune(workspace);
  expect(fs.readdirSync(store.scratchFolder)).toEqual([]);
});
