import { describe, expect, test } from "vitest";
import { disk } from "../../src/disk/disk";
import { exists, removeTree } from "../../src/disk/files";
import { commit } from "../../src/engine/commit";
import { messageOf } from "../../src/model/errors";
import { recoverWorkspace } from "../../src/routes/recovery";
import { type Call, callsOf, intercepting } from "./support/door";
import { Machine, powerCutsOf, ROOT, unseen } from "./support/machine";
import type { MemoryDisk } from "./support/memory-disk";
import { SMALL, stageScenario } from "./support/scenarios";
import { file, hold, readTree, save, withFolders } from "./support/trees";

const MINE = "the user's own\n";
const at = (path: string) => `${ROOT}/${path}`;
const touchesWorkspace = ({ path, method }: Call) => path.startsWith(ROOT) || method === "sync";

/** The text of each file that the messages say is kept. */
function keptIn(messages: readonly string[]) {
  const paths = [...messages.join(" ").matchAll(/kept at (\S+)\.( |$)/g)].map(([, path]) => path as string);
  return paths.flatMap((path) =>
    disk.stat(path)?.isDirectory()
      ? Object.values(readTree(path)).map((entry) => entry.slice(4))
      : [disk.read(path).toString()],
  );
}

function expectNoTemporaryFile(machine: Machine, when?: string) {
  expect(Object.keys(machine.tree()).join(), when).not.toContain(".anteroom-tmp");
}

/** A kill with every new version in place, just before or after the commit point. */
async function killedAtCommitPoint(isPast = false) {
  const { ready, act, id } = await stageScenario(SMALL);
  const machine = Machine.from(ready);
  const kills = await machine.killsDuring(() => act(machine));
  const index = kills.findIndex(({ before }) => before.path.endsWith("roll-forward.json")) + Number(isPast);
  return { id, machine: Machine.from(kills[index]?.memory as MemoryDisk) };
}

describe("what the user does after a crash", () => {
  const CASES = [
    { name: "an edit", path: "src/edited", entry: file(MINE), earlier: ["old text\n"] },
    { name: "a deletion", path: "src/edited", entry: undefined, earlier: ["old text\n"] },
    { name: "an edit of a new file", path: "made/created", entry: file(MINE), earlier: [] },
    {
      name: "a new file at a deleted one's path",
      path: "gone/deleted",
      entry: file(MINE),
      earlier: ["doomed\n"],
    },
  ];

  test.each(CASES)(
    "$name is left alone and reported, however often recovery is cut short",
    async (change) => {
      const { path, entry, earlier } = change;
      const { machine, id } = await killedAtCommitPoint();
      disk.ensureFolder(at("gone"));
      if (entry) save(at(path), MINE);
      else disk.remove(at(path));
      machine.memory.settle();
      const { [path]: _, ...others } = SMALL.before;
      const wanted = withFolders({ ...others, ...(entry && { [path]: entry }) });

      const kills = await machine.killsDuring(() => recoverWorkspace(machine.workspace));
      const ledger = machine.workspace.tasks.transaction(id).effects;
      expect(ledger.at(-1)?.summary).toContain(`${path} was changed meanwhile`);
      const cuts = kills.flatMap(({ memory }) => [memory, ...powerCutsOf(memory)]).filter(unseen());
      for (const cut of cuts) {
        const restarted = await Machine.restart(cut);
        // With no journal left, the report is the one that the first recovery made.
        const notices = restarted.notices.length > 0 ? restarted.notices : machine.notices;
        expect(restarted.tree()).toEqual(wanted);
        expect(notices.join()).toContain(`${path} was changed meanwhile, and is left as it is.`);
        expect(keptIn(notices)).toEqual(earlier);
      }
    },
  );

  test("a save is never lost, wherever the crash was", async () => {
    const { ready, act } = await stageScenario(SMALL);
    const first = Machine.from(ready);
    for (const { memory, before } of await first.killsDuring(() => act(first))) {
      const machine = Machine.from(memory);
      save(at("src/edited"), MINE);
      await recoverWorkspace(machine.workspace);
      expect(machine.tree()["src/edited"], before.path).toBe(file(MINE));
      expectNoTemporaryFile(machine);
    }
  });

  test("clearing away the temporary files loses no earlier version, and is reported", async () => {
    const { machine } = await killedAtCommitPoint();
    for (const path of Object.keys(machine.tree())) if (path.includes(".anteroom-tmp")) removeTree(at(path));
    await recoverWorkspace(machine.workspace);
    expect(keptIn(machine.notices).sort()).toEqual(["doomed\n", "old text\n"]);
  });

  test("past the commit point, edits and deletions simply stay", async () => {
    const { machine, id } = await killedAtCommitPoint(true);
    save(at("src/edited"), MINE);
    disk.remove(at("made/created"));
    await recoverWorkspace(machine.workspace);
    expect(machine.tree()).toEqual({ src: "folder", "src/edited": file(MINE), made: "folder" });
    expect(machine.notices).toEqual([`An interrupted write of ${id} was completed.`]);
    const decisions = machine.workspace.store.audit.entries().filter(({ event }) => event === "committed");
    expect(decisions).toMatchObject([{ transaction: id, by: "user" }]);
  });
});

/** Each is given the disk before the work starts, and returns the write: false if the system would refuse it. */
const WRITERS = {
  "saves by renaming": (_memory: MemoryDisk, path: string) => () => {
    if (!exists(path.replace(/\/\w+$/, ""))) return false;
    save(path, MINE);
    return true;
  },
  "writes in place": (memory: MemoryDisk, path: string) => () => {
    if (!exists(path.replace(/\/\w+$/, ""))) return false;
    disk.append(path, "");
    memory.open(path).write(MINE);
    return true;
  },
};

describe.each(Object.entries(WRITERS))("a user who %s", (_name, writerFor) => {
  const PATHS = ["src/edited", "gone/deleted", "gone/other", "made/created"];

  async function raceEverywhere(
    memory: MemoryDisk,
    path: string,
    work: (machine: Machine) => Promise<unknown>,
  ) {
    const healthy = Machine.from(memory);
    let races = 0;
    for (const { index, method } of (await callsOf(() => work(healthy))).filter(touchesWorkspace)) {
      const machine = Machine.from(memory);
      const write = writerFor(machine.memory, at(path));
      let hasWritten = false;
      await intercepting(
        (call) => {
          if (call.index === index) hasWritten = write();
        },
        () => work(machine),
      ).catch(messageOf);
      if (!hasWritten) continue;
      races += 1;
      await recoverWorkspace(machine.workspace);
      const when = `before call ${index}, ${method}`;
      expect(machine.tree()[path]?.slice(4), when).toBe(MINE);
      expectNoTemporaryFile(machine, when);
    }
    expect(races).toBeGreaterThan(10);
  }

  test.each(PATHS)("keeps %s in the workspace, whichever call of a commit it races with", async (path) => {
    const { ready, act } = await stageScenario(SMALL);
    await raceEverywhere(ready, path, act);
  });

  test.each(PATHS)("keeps %s in the workspace, whichever call of a rollback it races with", async (path) => {
    const { machine } = await killedAtCommitPoint();
    await raceEverywhere(machine.memory, path, ({ workspace }) => recoverWorkspace(workspace));
  });
});

test("a write through a file that was left open is kept until the old version's last check", async () => {
  const { ready, act } = await stageScenario(SMALL);
  const healthy = Machine.from(ready);
  const calls = await callsOf(() => act(healthy));
  const lastCheck = calls.findLastIndex(
    ({ method, path }) => method === "chunks" && /src\/.*\.old$/.test(path),
  );
  const outcomes = new Set<string>();
  for (const { index } of calls.slice(0, lastCheck + 1).filter(touchesWorkspace)) {
    const machine = Machine.from(ready);
    const open = machine.memory.open(at("src/edited"));
    await intercepting(
      (call) => call.index === index && open.write(MINE),
      () => act(machine),
    ).catch(messageOf);
    const isInPlace = machine.tree()["src/edited"] === file(MINE);
    if (!isInPlace) expect(keptIn(machine.notices), `before call ${index}`).toEqual([MINE]);
    outcomes.add(isInPlace ? "refused" : "kept");
    expectNoTemporaryFile(machine);
  }
  expect(outcomes).toEqual(new Set(["refused", "kept"]));
});

test("a user's new file is not taken for the commit's, although it has the same bytes", async () => {
  const machine = Machine.with({});
  const { id } = await hold(machine.workspace, { a: file("same\n") });
  const race = ({ method }: Call) => method === "hardLink" && save(at("a"), "same\n");
  await expect(intercepting(race, () => commit(machine.workspace, { id }))).rejects.toMatchObject({
    code: "conflict",
  });
  expect(machine.tree()).toEqual({ a: file("same\n") });
});

test("where case is ignored, a new file never replaces one with another spelling", async () => {
  const machine = Machine.with({}, { ignoresCase: true });
  const { id } = await hold(machine.workspace, { "A.md": file("the agent's\n") });
  save(at("a.md"), MINE);
  await expect(commit(machine.workspace, { id })).rejects.toMatchObject({ code: "conflict" });
  expect(machine.tree()).toEqual({ "a.md": file(MINE) });
});
