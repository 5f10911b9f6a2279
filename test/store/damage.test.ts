import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { disk } from "../../src/disk/disk";
import { removeTree, replaceFile } from "../../src/disk/files";
import { hashBytes } from "../../src/disk/read-state";
import { commit } from "../../src/engine/commit";
import { discard } from "../../src/engine/decisions";
import { listTransactions, reviewOf } from "../../src/engine/review";
import { refresh } from "../../src/engine/revise";
import { undo } from "../../src/engine/undo";
import { recoverWorkspace } from "../../src/routes/recovery";
import { Machine } from "../commit/support/machine";
import { file, hold } from "../commit/support/trees";
import { Project } from "../support/project";

const BEFORE = { a: file("old\n") };
const AFTER = { a: file("new\n") };
const damaged = (text: string) => ({ code: "damaged", message: expect.stringContaining(text) });

async function twoHeld() {
  const machine = Machine.with(BEFORE);
  const { workspace } = machine;
  const { id } = await hold(workspace, AFTER);
  const other = await hold(workspace, { ...BEFORE, b: file("other\n") });
  return { machine, workspace, id, other, folder: workspace.store.transactions.files(id).folder };
}

const GARBLINGS = {
  emptied: (path: string) => replaceFile(path, ""),
  "cut short": (path: string) => replaceFile(path, '{"id":"k3f'),
  "of another shape": (path: string) => replaceFile(path, "7"),
};

describe.each(Object.entries({ ...GARBLINGS, deleted: (path: string) => disk.remove(path) }))(
  "%s,",
  (_name, harm) => {
    test("a record is reported with its way out, and hides no other", async () => {
      const { workspace, id, other, folder } = await twoHeld();
      harm(join(folder, "record.json"));
      expect(listTransactions(workspace)).toMatchObject({
        transactions: [{ id: other.id }],
        damaged: [{ id, problem: expect.stringContaining(`delete ${folder} `) }],
      });
      await expect(commit(workspace, { id })).rejects.toMatchObject(damaged("record.json"));
      await commit(workspace, other);
      removeTree(folder);
      expect(listTransactions(workspace).damaged).toEqual([]);
    });

    test("a revision is never committed, and can be discarded", async () => {
      const { machine, workspace, id, other, folder } = await twoHeld();
      harm(join(folder, "revision-1.json"));
      await expect(commit(workspace, { id })).rejects.toMatchObject(damaged("revision-1.json"));
      expect(machine.tree()).toEqual(BEFORE);
      await commit(workspace, other);
      expect(await discard(workspace, { id })).toMatchObject({ state: "discarded" });
    });

    test("findings are made again, so a denial still stands", async () => {
      const { workspace } = Machine.with({ ".anteroom/policy.json": file('{"protectedPaths":["a"]}') });
      const { id } = await hold(workspace, {
        ".anteroom/policy.json": file('{"protectedPaths":["a"]}'),
        ...AFTER,
      });
      harm(join(workspace.store.transactions.files(id).folder, "findings-1.json"));
      await expect(commit(workspace, { id })).rejects.toMatchObject({ code: "denied" });
      expect(reviewOf(workspace, id).findings).toMatchObject([{ rule: "protected-path" }]);
    });

    test("a proposed blob is never written, and the same proposal again mends it", async () => {
      const { machine, workspace, id } = await twoHeld();
      harm(join(workspace.store.blobs.folder, hashBytes("new\n")));
      await expect(commit(workspace, { id })).rejects.toMatchObject(damaged("proposed again"));
      expect(machine.tree()).toEqual(BEFORE);
      await hold(workspace, AFTER);
      await commit(workspace, { id });
      expect(machine.tree()).toEqual(AFTER);
    });

    test("a base blob is stored again by the commit, so undo works", async () => {
      const { machine, workspace, id } = await twoHeld();
      harm(join(workspace.store.blobs.folder, hashBytes("old\n")));
      await undo(workspace, await commit(workspace, { id }));
      expect(machine.tree()).toEqual(BEFORE);
    });
  },
);

describe.each(Object.entries(GARBLINGS))("%s,", (_name, harm) => {
  test.each([
    "ledger.jsonl",
    "checks.jsonl",
    "judgement-1.json",
    "jev-requests-1.json",
    "left-out.json",
    "../../audit.jsonl",
  ])("%s stops neither review nor commit", async (name) => {
    const { machine, workspace, id, folder } = await twoHeld();
    harm(join(folder, name));
    await refresh(workspace, id);
    expect(reviewOf(workspace, id)).toMatchObject({ state: "pending", verdict: null });
    await commit(workspace, { id });
    expect(machine.tree()).toEqual(AFTER);
    expect(reviewOf(workspace, id).effects.at(-1)).toMatchObject({ kind: "decision" });
    expect(workspace.store.audit.entries().at(-1)).toMatchObject({ event: "committed" });
  });

  test("the list of what was left out counts as missing evidence", async () => {
    const { workspace, id, folder } = await twoHeld();
    harm(join(folder, "left-out.json"));
    expect(JSON.stringify(reviewOf(workspace, id).gate)).toContain("left-out.json is damaged");
  });

  test("settings are not replaced by looser defaults until the user deletes them", async () => {
    const { workspace, id } = await twoHeld();
    const path = join(workspace.store.folder, "settings.json");
    harm(path);
    await expect(commit(workspace, { id })).rejects.toMatchObject(
      damaged("delete it to go back to the default"),
    );
    expect(listTransactions(workspace).transactions).toHaveLength(2);
    disk.remove(path);
    await commit(workspace, { id });
  });

  test("a journal stops all writing and says what to do, but hides nothing", async () => {
    const { machine, workspace, id, other } = await twoHeld();
    const kills = await machine.killsDuring(() => commit(workspace, { id }));
    const { memory } = kills.find(({ before }) => before.method === "hardLink") as (typeof kills)[number];
    const crashed = Machine.from(memory);
    const { journalFolder } = crashed.workspace.store;
    const journal = join(journalFolder, disk.list(journalFolder)[0] as string);
    harm(journal);

    await expect(recoverWorkspace(crashed.workspace)).rejects.toMatchObject(
      damaged("those that end in .old"),
    );
    await expect(commit(crashed.workspace, other)).rejects.toMatchObject(damaged(journal));
    const states = listTransactions(crashed.workspace).transactions.map(({ state }) => state);
    expect(states.sort()).toEqual(["committing", "pending"]);
    expect(Object.entries(crashed.tree())).toContainEqual([expect.stringMatching(/\.old$/), BEFORE.a]);
    disk.remove(journal);
    await commit(crashed.workspace, other);
  });
});

test("a revision that still parses but has changed is neither committed nor undone", async () => {
  const { machine, workspace, id, other, folder } = await twoHeld();
  const garble = (path: string) =>
    replaceFile(path, disk.read(path).toString().replaceAll('"mode":420}}', '"mode":511}}'));
  await commit(workspace, other);
  garble(join(folder, "revision-1.json"));
  garble(join(dirname(folder), other.id, "revision-1.json"));
  await expect(commit(workspace, { id })).rejects.toMatchObject({ code: "conflict" });
  await expect(undo(workspace, other)).rejects.toMatchObject(damaged("not what was committed"));
  expect(machine.tree()).toEqual({ ...BEFORE, b: file("other\n") });
});

test("`list` prints the sound transactions and names the damaged one", async () => {
  const project = new Project();
  const workspace = project.workspace();
  const [bad, good] = [await hold(workspace, BEFORE), await hold(workspace, AFTER)];
  replaceFile(join(workspace.store.transactions.files(bad.id).folder, "record.json"), "{");
  const { code, stdout, stderr } = await project.cli(["--json", "list"]);
  expect({ code, listed: JSON.parse(stdout) }).toMatchObject({ code: 0, listed: [{ id: good.id }] });
  expect(stderr).toContain(`${bad.id}/record.json is damaged`);
});
