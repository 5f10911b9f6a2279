import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { auditEntryJson, recoveredJson, reviewJson, transactionJson } from "../../src/cli/json";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { discard, restore } from "../../src/engine/decisions";
import { advance, jevRequestsOf } from "../../src/engine/judging";
import { prune } from "../../src/engine/prune";
import { reviewOf } from "../../src/engine/review";
import { refresh } from "../../src/engine/revise";
import { rewind } from "../../src/engine/rewind";
import { listTransactions, transactionOf } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import { migrate } from "../../src/migration/migrate";
import { recoverWorkspace } from "../../src/routes/recovery";
import { denied, HookedProject } from "../hooks/support";
import { snapshot } from "../support/project";
import { unpack } from "./fixtures";

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));
const OLD_FILE = /\/(record|revision-\d+|findings-\d+|judgement-\d+|ledger|checks|left-out|memory)\.json/;

function unpacked(name: string) {
  const project = new HookedProject();
  const recording = unpack(name, project.root, project.stateFolder);
  const workspace = project.workspace();
  const stored = (id: string, file: string) => join(workspace.store.transactionFolder(id), file);
  const open = async () => {
    await migrate(workspace);
    return asJson(recoveredJson(await recoverWorkspace(workspace)));
  };
  return { ...recording, project, workspace, stored, open };
}

async function opened(name: string) {
  const fixture = unpacked(name);
  return { ...fixture, recovered: await fixture.open() };
}

/** For what a recovery wrote, which happened at another time for each version. */
function timeless(value: unknown) {
  return JSON.parse(JSON.stringify(value, (key, each) => (/^(at|updatedAt)$/.test(key) ? undefined : each)));
}

describe("what the older version said of a store still holds", () => {
  test.each(["history", "judged", "conversation"])("%s", async (name) => {
    const { workspace, project, answers, recovered } = await opened(name);
    expect(recovered).toEqual(answers.recovered);
    const { transactions, damaged } = listTransactions(workspace);
    expect(damaged).toEqual([]);
    expect(asJson(transactions.map(transactionJson))).toMatchObject(answers.list);
    for (const { id, ...listed } of answers.list) {
      const { review, requests } = answers.shown[id];
      // The gate's words are this version's, and so are the findings once the rules have run again.
      const { missingEvidence: _, ...stored } = review;
      const shown = asJson(reviewJson(reviewOf(workspace, id)));
      expect(shown).toMatchObject(stored);
      expect(asJson(transactionJson(await refresh(workspace, id)))).toMatchObject(listed);
      for (const field of ["decision", "splitFrom", "restIn"]) expect(shown[field]).toEqual(listed[field]);
      if (requests) expect(await jevRequestsOf(workspace, id)).toEqual({ sent: true, requests });
    }
    expect(asJson(workspace.store.audit.entries().map(auditEntryJson))).toEqual(answers.log);
    expect(workspace.store.settings.read()).toMatchObject(answers.settings);
    expect(Object.keys(snapshot(project.stateFolder)).filter((path) => OLD_FILE.test(path))).toEqual([]);
  });

  test("its patches, through the command line, which migrates as it starts", async () => {
    const { project, ids, answers } = unpacked("history");
    for (const id of [ids.committed, ids.merged, ids.rest])
      expect(await project.cli(["show", id, "--patch"])).toMatchObject({
        code: 0,
        stdout: answers.shown[id].patch,
      });
  });
});

describe("what was interrupted is recovered as the older version would have", () => {
  test.each([
    ["commit-cut-early", { "a.txt": "644 old a\n", "b.txt": "644 old b\n", "c.txt": "644 old c\n" }],
    ["commit-cut-late", { "a.txt": "644 new a\n", "b.txt": "644 new b\n", "c.txt": "644 old c\n" }],
    ["run-killed-in-copy", { "gone.txt": "644 gone\n", "notes.txt": "644 one\n" }],
    ["run-killed-in-mount", { "gone.txt": "644 gone\n", "notes.txt": "644 one\n" }],
    ["session-killed", { "notes.txt": "644 one\n" }],
  ])("%s", async (name, files) => {
    const { workspace, project, answers, recovered } = await opened(name);
    expect(recovered).toEqual(answers.recovered);
    expect(project.snapshot()).toEqual(files);
    const { transactions } = listTransactions(workspace);
    expect(asJson(transactions.map(transactionJson))).toMatchObject(timeless(answers.list));
    for (const { id } of transactions)
      expect(asJson(reviewJson(reviewOf(workspace, id))).changes).toEqual(answers.shown[id].review.changes);
    const { id } = transactions.find(({ state }) => state === "pending");
    expect(await commit(workspace, { id })).toMatchObject({ state: "committed" });
  });

  test("a commit past its commit point is in the ledger and the audit log once, and can be undone", async () => {
    const { workspace, project, ids, answers } = await opened("commit-cut-late");
    const summaries = (entries) => entries.map(({ summary }) => summary).sort();
    expect(summaries(reviewOf(workspace, ids.cut).effects)).toEqual(
      summaries(answers.shown[ids.cut].review.effects),
    );
    expect(summaries(workspace.store.audit.entries())).toEqual(summaries(answers.log));
    await undo(workspace, { id: ids.cut });
    expect(project.read("a.txt")).toBe("old a\n");
  });
});

describe("migrated work can be decided", () => {
  test("by commit, undo and restore, under the digests that were reviewed", async () => {
    const { workspace, project, ids, answers } = await opened("history");
    const seen = (id: string) => ({ id, digest: answers.shown[id].review.digest });
    await undo(workspace, seen(ids.committed));
    for (const id of [ids.discarded, ids.undone]) await restore(workspace, seen(id));
    for (const name of ["discarded", "undone", "rest", "edited", "merged", "restoredWhole", "otherHalf"])
      await commit(workspace, seen(ids[name]));
    await commit(workspace, seen(ids.leftOut), { only: [".env", "left.txt"] });
    await expect(commit(workspace, seen(ids.denied))).rejects.toThrow(/a rule denies/);
    await expect(commit(workspace, seen(ids.stale))).rejects.toThrow(/conflicts/);

    const created = ["discarded", "undone", "part3", "half-a", "half-b", "left", "moved"];
    expect(Object.keys(project.snapshot())).toEqual(
      expect.arrayContaining(created.map((name) => `${name}.txt`)),
    );
    expect([project.read("data.bin"), project.read(".env")]).toEqual([undefined, "A=1\n"]);
    expect(project.read("edited.txt")).toMatch(/agent.*reviewer/s);
    expect(project.read("merged.txt")).toMatch(/agent.*user/s);
  });

  test("and a merge is never built on", async () => {
    const { workspace, project, ids } = await opened("history");
    project.sh("sed -i 's/^user$/line 18/' merged.txt; rm arrived.txt");
    await commit(workspace, await refresh(workspace, ids.merged));
    expect(project.read("merged.txt")).toMatch(/agent.*line 18/s);
    expect(await refresh(workspace, ids.arrived)).toMatchObject({ state: "pending", stats: { files: 1 } });
  });

  test("but by Jev only if nothing stood in its way before", async () => {
    const { workspace, project, ids } = await opened("judged");
    expect(transactionOf(workspace, ids.checked).failedChecks).toEqual(["test ! -e checked.txt"]);
    await configure(workspace, "checks.required", []);
    for (const name of [
      "copied",
      "failed",
      "uncarried",
      "restored",
      "rejected",
      "checked",
      "remainder",
      "clean",
    ])
      await advance(workspace, ids[name]);
    expect(Object.keys(project.snapshot())).toEqual([".gitignore", "applied.txt", "clean.txt"]);
  });

  test("and what was kept beside it stays where its ledger says", async () => {
    const { ids, stored, open } = unpacked("history");
    const before = snapshot(stored(ids.leftOut, "kept"));
    await open();
    expect(Object.keys(before)).not.toEqual([]);
    expect(snapshot(stored(ids.leftOut, "kept"))).toEqual(before);
  });

  test("and the rest of a partial commit outlives the part that was pruned", async () => {
    const { workspace, ids, answers, stored, open } = unpacked("history");
    for (const id of [ids.whole, ids.middle]) fs.rmSync(stored(id, ""), { recursive: true });
    await open();
    expect(asJson(reviewJson(reviewOf(workspace, ids.rest)))).toMatchObject({
      splitFrom: ids.middle,
      effects: answers.shown[ids.rest].review.effects,
    });
  });
});

describe("migrated work can be continued, on any branch", () => {
  test.each([
    ["history", "merged", "grep -q agent merged.txt && grep -q user merged.txt"],
    ["history", "rest", "test -e part3.txt"],
    ["history", "leftOut", "test -s .env"],
    ["conversation", "waiting", "test -e waiting.txt"],
    ["run-killed-in-mount", "killed", "test -e late.txt && test ! -e gone.txt"],
    ["session-killed", "open", "test -e second.txt"],
  ])("%s: %s", async (name, which, seesItsWork) => {
    const { project, ids, answers } = unpacked(name);
    project.sh("git init -q -b elsewhere && git add -A && git commit -q -m base");
    const script = `${seesItsWork} && echo more > more.txt`;
    const continued = await project.json(
      "run",
      "--isolation",
      "copy",
      "--continue",
      ids[which],
      "--",
      "sh",
      "-c",
      script,
    );
    expect(continued).toMatchObject({ code: 0, id: ids[which], state: "pending" });
    const paths = ({ changes }) => changes.map(({ path }) => path).sort();
    expect(paths(continued)).toEqual([...paths(answers.shown[ids[which]].review), "more.txt"].sort());
    expect(continued.includable).toEqual(answers.shown[ids[which]].review.includable);
  });

  test("or rewound to what the agent made, and a check that failed on that is no longer held against it", async () => {
    const { workspace, project, ids } = await opened("history");
    expect(reviewOf(workspace, ids.edited)).toMatchObject({
      checks: [{ exitCode: 1 }],
      failedChecks: [],
      turns: [{ turn: 1, request: "Make edited" }],
    });
    await commit(workspace, await rewind(workspace, { id: ids.edited }, 1));
    expect(project.read("edited.txt")).toMatch(/agent.*line 9/s);
  });
});

test("a hooked conversation keeps its request, and the agent hears only what it has not heard", async () => {
  const { project, workspace, ids } = unpacked("conversation");
  await project.json("connect", "claude", "--hooks", "--yes");
  const session = { session_id: "one" };
  const edit = async () => {
    denied(await project.claude("PreToolUse-Write", session, { args: ["--wait", "1"] }).answer);
    return listTransactions(workspace).transactions[0];
  };
  const prompt = async () =>
    JSON.stringify(
      (await project.claude("UserPromptSubmit-none", { ...session, prompt: "Go on" }).answer) ?? "",
    );

  const next = await edit();
  expect(next).toMatchObject({
    request: { text: "Add the other files" },
    task: transactionOf(workspace, ids.told).task,
  });
  const heard = await prompt();
  expect(heard).toContain("Fresh news");
  expect(heard).not.toMatch(/Old news|written\.txt|approved\.txt/);
  expect(await prompt()).not.toContain("Fresh news");
  expect(workspace.tasks.transaction(next.id).task.request).toMatchObject({ text: "Go on" });
});

test("no other agent is left anything to be told", async () => {
  const { workspace } = await opened("history");
  expect(workspace.tasks.all().flatMap((task) => task.untold())).toEqual([]);
});

describe("damage", () => {
  test("to a record loses neither the work nor the decision on it", async () => {
    const { workspace, project, ids, answers, stored, open } = unpacked("history");
    fs.writeFileSync(stored(ids.merged, "record.json"), "{");
    fs.rmSync(stored(ids.whole, "record.json"));
    await open();
    expect(listTransactions(workspace).transactions).toHaveLength(answers.list.length);
    const { gate, digest, request } = reviewOf(workspace, ids.merged);
    expect({ digest, request }).toEqual({
      digest: answers.shown[ids.merged].review.digest,
      request: answers.shown[ids.merged].review.request,
    });
    expect(JSON.stringify(gate.missingEvidence)).toContain("was damaged");
    expect(fs.readFileSync(stored(ids.merged, "kept/before-upgrade/record.json"), "utf8")).toBe("{");
    await commit(workspace, { id: ids.merged });
    await undo(workspace, { id: ids.whole });
    expect([project.read("merged.txt"), project.read("part1.txt")]).toEqual([
      expect.stringContaining("agent"),
      undefined,
    ]);
  });

  test("to revisions stops no other transaction, and pruning spares what they may have named", async () => {
    const { workspace, ids, stored, open } = unpacked("history");
    fs.writeFileSync(stored(ids.copied, "revision-2.json"), "");
    fs.writeFileSync(stored(ids.edited, "revision-2.json"), "");
    for (const file of ["record.json", "revision-1.json"]) fs.writeFileSync(stored(ids.proposed, file), "");
    await open();
    expect(listTransactions(workspace).damaged).toMatchObject([{ id: ids.proposed }]);
    expect(() => reviewOf(workspace, ids.copied)).toThrow(/damaged/);
    expect(await discard(workspace, { id: ids.copied })).toMatchObject({ state: "discarded" });
    expect(await commit(workspace, { id: ids.edited })).toMatchObject({ state: "committed" });

    const { folder } = workspace.store.blobs;
    const blobs = fs.readdirSync(folder);
    for (const blob of blobs) fs.utimesSync(join(folder, blob), 1, 1);
    await prune(workspace);
    expect(fs.readdirSync(folder)).toEqual(blobs);
  });

  test("to a ledger still keeps Jev from deciding", async () => {
    const { workspace, ids, stored, open } = unpacked("judged");
    fs.appendFileSync(stored(ids.clean, "ledger.jsonl"), '{"at":\n');
    await open();
    await configure(workspace, "checks.required", []);
    await advance(workspace, ids.clean);
    expect(transactionOf(workspace, ids.clean).state).toBe("pending");
  });
});
