import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { disk } from "../../src/disk/disk";
import { removeTree, replaceFile } from "../../src/disk/files";
import { hashBytes } from "../../src/disk/read-state";
import { commit } from "../../src/engine/commit";
import { discard } from "../../src/engine/decisions";
import { reviewOf } from "../../src/engine/review";
import { editProposal } from "../../src/engine/reviewer-edits";
import { refresh } from "../../src/engine/revise";
import { listTransactions } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import { recoverWorkspace } from "../../src/routes/recovery";
import { Machine } from "../commit/support/machine";
import { file, hold, type Tree } from "../commit/support/trees";
import { Project } from "../support/project";

const BEFORE = { a: file("old\n") };
const AFTER = { a: file("new\n") };
const damaged = (text: string) => ({ code: "damaged", message: expect.stringContaining(text) });

async function twoHeld(before: Tree = BEFORE) {
  const machine = Machine.with(before);
  const { id } = await hold(machine.workspace, { ...before, ...AFTER });
  const other = await hold(machine.workspace, { ...before, b: file("other\n") });
  const stored = machine.workspace.tasks.transaction(id);
  // A process that has read something does not read it again, so the damage is met by a new one.
  const fresh = Machine.from(machine.memory);
  const blob = (name: string | undefined) => join(fresh.workspace.store.blobs.folder, `${name}`);
  return { machine: fresh, workspace: fresh.workspace, id, other, stored, log: stored.task.log, blob };
}

const GARBLINGS = {
  emptied: (path: string) => replaceFile(path, ""),
  "cut short": (path: string) => replaceFile(path, '{"id":"k3f'),
  "of another shape": (path: string) => replaceFile(path, "7"),
};

describe.each(Object.entries({ ...GARBLINGS, deleted: (path: string) => disk.remove(path) }))(
  "%s,",
  (_name, harm) => {
    test("a log is reported with its way out, and hides no other", async () => {
      const { workspace, id, other, log } = await twoHeld();
      harm(log.path);
      expect(listTransactions(workspace)).toMatchObject({
        transactions: [{ id: other.id }],
        damaged: [{ id, problem: expect.stringContaining(`delete ${log.folder} `) }],
      });
      await expect(commit(workspace, { id })).rejects.toMatchObject(damaged("log.jsonl"));
      await commit(workspace, other);
      removeTree(log.folder);
      expect(listTransactions(workspace).damaged).toEqual([]);
    });

    test("a revision is never committed, and can be discarded", async () => {
      const { machine, workspace, id, other, stored, blob } = await twoHeld();
      harm(blob(stored.latest.body));
      await expect(commit(workspace, { id })).rejects.toMatchObject(damaged(blob(stored.latest.body)));
      expect(machine.tree()).toEqual(BEFORE);
      await commit(workspace, other);
      expect(await discard(workspace, { id })).toMatchObject({ state: "discarded" });
    });

    test("findings are made again, so a denial still stands", async () => {
      const policy = { ".anteroom/policy.json": file('{"protectedPaths":["a"]}') };
      const { workspace, id, stored, blob } = await twoHeld(policy);
      harm(blob(stored.evidence[0].output));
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
  test.each(["the audit log", "the note of a transaction's task"])(
    "%s stops neither review nor commit",
    async (name) => {
      const { machine, workspace, id, stored } = await twoHeld();
      harm(name === "the audit log" ? workspace.store.audit.path : join(stored.folder, "task"));
      await refresh(workspace, workspace.tasks.resolve(id));
      expect(reviewOf(workspace, id)).toMatchObject({ state: "pending", verdict: null });
      await commit(workspace, { id });
      expect(machine.tree()).toEqual(AFTER);
      expect(reviewOf(workspace, id).effects.at(-1)).toMatchObject({ kind: "decision" });
      expect(workspace.store.audit.entries().at(-1)).toMatchObject({ event: "committed" });
    },
  );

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

test.each(['{"at":"20', "7\n"])(
  "an entry %j in a log is missing evidence, and stops no commit",
  async (entry) => {
    const { machine, workspace, id, log } = await twoHeld();
    disk.append(log.path, entry);
    workspace.tasks.transaction(id).log([{ kind: "tool", origin: "agent", summary: "Later" }]);
    const { gate, effects } = reviewOf(workspace, id);
    expect(effects.slice(-2)).toMatchObject([{ kind: "gap" }, { summary: "Later" }]);
    expect(JSON.stringify(gate.missingEvidence)).toContain("cut short by a crash, or damaged");
    await commit(workspace, { id });
    expect(machine.tree()).toEqual(AFTER);
  },
);

test("a revision whose parent is lost is never taken for the whole", async () => {
  const { machine, workspace, id, log } = await twoHeld();
  await editProposal(workspace, { id }, "c", Buffer.from("second"));
  await editProposal(workspace, { id }, "d", Buffer.from("third"));
  replaceFile(log.path, disk.read(log.path).toString().replace('"number":2', "garbled"));
  const restarted = Machine.from(machine.memory);
  await expect(commit(restarted.workspace, { id })).rejects.toMatchObject(damaged("revision 3"));
  expect(restarted.tree()).toEqual(BEFORE);
});

test("a revision that still parses but has changed is neither committed nor undone", async () => {
  const { machine, workspace, id, other, blob } = await twoHeld();
  await commit(workspace, other);
  for (const path of [id, other.id].map((each) => blob(workspace.tasks.transaction(each).latest.body)))
    replaceFile(path, disk.read(path).toString().replaceAll('"mode":420}}', '"mode":511}}'));
  const restarted = Machine.from(machine.memory);
  await expect(commit(restarted.workspace, { id })).rejects.toMatchObject({ code: "damaged" });
  await expect(undo(restarted.workspace, other)).rejects.toMatchObject({ code: "damaged" });
  expect(restarted.tree()).toEqual({ ...BEFORE, b: file("other\n") });
});

test("`list` prints the sound transactions and names the damaged one", async () => {
  const project = new Project();
  const workspace = project.workspace();
  const [bad, good] = [await hold(workspace, BEFORE), await hold(workspace, AFTER)];
  const { path } = workspace.tasks.transaction(bad.id).task.log;
  replaceFile(path, "{");
  const { code, stdout, stderr } = await project.cli(["--json", "list"]);
  expect({ code, listed: JSON.parse(stdout) }).toMatchObject({ code: 0, listed: [{ id: good.id }] });
  expect(stderr).toContain(`${path} is damaged`);
});
