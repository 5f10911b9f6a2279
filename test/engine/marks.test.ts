import { describe, expect, onTestFinished, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { changesOf } from "../../src/engine/content";
import { discard, restore } from "../../src/engine/decisions";
import { advance } from "../../src/engine/judging";
import { markSeen, markViewed, requestChanges, setComment, setUnticked } from "../../src/engine/marks";
import { editProposal, resolveConflict, viewConflict } from "../../src/engine/reviewer-edits";
import { lines } from "../commit/support/trees";
import { hasMount } from "../support/isolations";
import { startJevServer } from "../support/jev-server";
import { Project } from "../support/project";
import { refusal, reviewing } from "./support";

const TWO_HUNKS = { 5: "refused", 35: "wanted" };
const FIRST_HUNK = [{ path: "a", hunks: [0] }];

describe("an unticked hunk", () => {
  async function untickedFirstHunk() {
    const review = await reviewing({ a: lines() }, { a: lines(TWO_HUNKS) });
    await setUnticked(review.workspace, await review.shown(), FIRST_HUNK, true);
    return review;
  }

  test.each(["agent", "user", "reviewer"])("stays out when the %s changes a line elsewhere", async (who) => {
    const { project, workspace, shown, agentWrites } = await untickedFirstHunk();
    const proposed = lines({ ...TWO_HUNKS, 20: "one\ntwo" });
    if (who === "agent") await agentWrites({ a: proposed });
    if (who === "user") project.write({ a: lines({ 20: "one\ntwo" }) });
    if (who === "reviewer") await editProposal(workspace, await shown(), "a", Buffer.from(proposed));
    await commit(workspace, await shown());
    expect(project.read("a")).toBe(lines({ 20: "one\ntwo", 35: "wanted" }));
  });

  test.each([
    ["rewrites it", { 5: "other\nwords", 35: "wanted" }, [0]],
    ["turns it into a deletion of more", { 5: "", 6: "", 35: "wanted" }, [0]],
    ["joins it to new work", { ...TWO_HUNKS, 8: "near" }, [0]],
    ["moves it", { 20: "line 20\n  refused", 35: "wanted" }, [0]],
    ["moves its new line, and leaves another", { 5: "x", 20: "line 20\nrefused", 35: "wanted" }, [0, 1]],
    ["takes it back, and works elsewhere", { 20: "new", 35: "wanted" }, undefined],
  ])("is followed when the agent %s", async (_, changed, hunks) => {
    const { marks, agentWrites } = await untickedFirstHunk();
    await agentWrites({ a: lines(changed) });
    expect((await marks()).unticked).toEqual(hunks ? [{ path: "a", hunks }] : []);
  });

  test("stays out when the agent moves it, and then rewrites it", async () => {
    const { marks, agentWrites } = await untickedFirstHunk();
    await agentWrites({ a: lines({ 20: "refused", 35: "wanted" }) });
    await agentWrites({ a: lines({ 20: "other words", 35: "wanted" }) });
    expect((await marks()).unticked).toEqual(FIRST_HUNK);
  });

  test("comes back unticked after it was gone, whatever was ticked meanwhile", async () => {
    const { workspace, shown, marks, agentWrites } = await untickedFirstHunk();
    await agentWrites({ a: lines({ 35: "wanted" }) });
    await setUnticked(workspace, await shown(), [{ path: "a" }], true);
    await setUnticked(workspace, await shown(), [{ path: "a" }], false);
    await agentWrites({ a: lines(TWO_HUNKS) });
    expect((await marks()).unticked).toEqual(FIRST_HUNK);
  });

  test("comes back unticked after it was gone during a partial commit", async () => {
    const { workspace, shown, marks, agentWrites } = await untickedFirstHunk();
    await agentWrites({ a: lines({ 20: "wanted", 35: "nor this" }) });
    await setUnticked(workspace, await shown(), [{ path: "a", hunks: [1] }], true);
    await commit(workspace, await shown());
    await agentWrites({ a: lines({ 5: "refused", 20: "wanted", 35: "nor this" }) });
    expect((await marks()).unticked).toEqual([{ path: "a", earlier: true }]);
  });

  test("is not outvoted by a later tick of a hunk that then joins it", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing(
      { a: lines() },
      { a: lines({ 5: "refused", 15: "b", 35: "c" }) },
    );
    await setUnticked(workspace, await shown(), [{ path: "a", hunks: [0, 1] }], true);
    await setUnticked(workspace, await shown(), [{ path: "a", hunks: [1] }], false);
    await agentWrites({ a: lines({ 5: "refused", 10: "bridge", 15: "b", 35: "c" }) });
    expect((await marks()).unticked).toEqual(FIRST_HUNK);
  });

  test("follows its file's new name, and new line endings", async () => {
    const { marks, agentWrites } = await untickedFirstHunk();
    await agentWrites({ a: null, b: lines(TWO_HUNKS) });
    expect((await marks()).unticked).toEqual([{ path: "b", hunks: [0] }]);
    await agentWrites({ b: lines(TWO_HUNKS).replaceAll("\n", "\r\n") });
    expect((await marks()).unticked).toEqual([{ path: "b" }]);
  });

  test("follows its lines into another file, and not to one that had them already", async () => {
    const files = { a: lines(), b: lines(), c: lines() };
    const { workspace, shown, marks, agentWrites } = await reviewing(files, {
      a: lines(TWO_HUNKS),
      c: lines({ 5: "refused" }),
    });
    await setUnticked(workspace, await shown(), FIRST_HUNK, true);
    await agentWrites({
      a: lines({ 35: "wanted" }),
      b: lines({ 1: "new", 20: "refused" }),
      c: lines({ 5: "refused", 30: "new" }),
    });
    expect((await marks()).unticked).toEqual([{ path: "b", hunks: [1] }]);
  });

  test("leaves an identical hunk ticked", async () => {
    const twins = { 5: "same", 35: "same" };
    const { workspace, shown, marks, agentWrites } = await reviewing({ a: lines() }, { a: lines(twins) });
    await setUnticked(workspace, await shown(), FIRST_HUNK, true);
    await agentWrites({ a: lines({ ...twins, 20: "new" }) });
    expect((await marks()).unticked).toEqual(FIRST_HUNK);
    await agentWrites({ a: lines({ 35: "same" }) });
    expect((await marks()).unticked).toEqual([]);
  });

  test("counts though a newer revision had already come", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing(
      { a: lines() },
      { a: lines({ 35: "no" }) },
    );
    const onScreen = await shown();
    await agentWrites({ a: lines({ 5: "yes", 35: "no" }) });
    await setUnticked(workspace, onScreen, FIRST_HUNK, true);
    expect((await marks()).unticked).toEqual([{ path: "a", hunks: [1] }]);
  });

  test("stays out of the rest of a partial commit, among new work, until it is ticked", async () => {
    const { project, workspace, shown, marks, agentWrites } = await untickedFirstHunk();
    await commit(workspace, await shown());
    expect((await marks()).unticked).toEqual([{ path: "a", earlier: true }]);
    await expect(commit(workspace, await shown())).rejects.toMatchObject(refusal("invalid", "a unticked"));

    await agentWrites({ a: lines({ ...TWO_HUNKS, 20: "new" }) });
    expect((await marks()).unticked).toEqual([{ path: "a", hunks: [0], earlier: true }]);
    await commit(workspace, await shown());
    expect(project.read("a")).toBe(lines({ 20: "new", 35: "wanted" }));
    await setUnticked(workspace, await shown(), [{ path: "a" }], false);
    await commit(workspace, await shown());
    expect(project.read("a")).toBe(lines({ ...TWO_HUNKS, 20: "new" }));
  });

  test("binds the command line too, also under --only", async () => {
    const { project, shown } = await untickedFirstHunk();
    const { id } = await shown();
    expect((await project.cli(["show", id])).stdout).toMatch(/^Unticked.*\n {2}hunk 1 of a$/m);
    expect((await project.json("show", id)).unticked).toEqual(FIRST_HUNK);
    expect(await project.cli(["try", id, "--isolation", "copy", "--", "cat", "a"])).toMatchObject({
      stdout: lines({ 35: "wanted" }),
      stderr: expect.stringContaining("hunk 1 of a"),
    });
    const { restIn, stderr } = await project.json("commit", id, "--only", "a");
    expect(stderr).toContain(`Left out, as unticked in ${restIn}: a.`);
    expect(await project.json("commit", restIn, "--only", "a")).toMatchObject({ code: 2 });
    expect(project.read("a")).toBe(lines({ 35: "wanted" }));
  });
});

describe("an unticked file", () => {
  const REWRITTEN = "Nothing of the first text is left.\n";

  test.each([
    ["renames it", [{ new: null, moved: lines() }]],
    ["renames and edits it", [{ new: null, moved: lines({ 3: "x" }) }]],
    ["renames it, then rewrites it", [{ new: null, moved: lines() }, { moved: REWRITTEN }]],
    [
      "rewrites it, then renames it twice",
      [{ new: REWRITTEN }, { new: null, b: REWRITTEN }, { b: null, moved: REWRITTEN }],
    ],
    ["writes it elsewhere, then deletes it", [{ moved: lines({ 3: "x" }) }, { new: null }]],
    ["deletes it, then writes it elsewhere", [{ new: null }, { other: "2" }, { moved: lines({ 3: "x" }) }]],
  ])("stays out when the agent %s", async (_, steps) => {
    const { workspace, shown, marks, agentWrites } = await reviewing({}, { new: lines(), other: "1" });
    await setUnticked(workspace, await shown(), [{ path: "new" }], true);
    for (const step of steps) await agentWrites(step);
    expect((await marks()).unticked).toEqual([{ path: "moved" }]);
  });

  test("stays out when the agent cuts it into several, but one like line is chance", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing({}, { new: lines() });
    await setUnticked(workspace, await shown(), [{ path: "new" }], true);
    await agentWrites({
      new: null,
      x: "line 1\nline 2\nline 3\n",
      y: "line 7\nline 8\nline 9\n",
      z: "line 20\n",
    });
    expect((await marks()).unticked).toEqual([{ path: "x" }, { path: "y" }]);
  });

  test("stays out when the agent moves it aside for another", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing({}, { new: lines() });
    await setUnticked(workspace, await shown(), [{ path: "new" }], true);
    await agentWrites({ moved: lines(), new: REWRITTEN });
    await agentWrites({ moved: "Nor of this one.\n" });
    expect((await marks()).unticked).toEqual([{ path: "moved" }, { path: "new" }]);
  });

  test.runIf(hasMount)("keeps Jev from applying any of its transaction", async () => {
    const jev = await startJevServer();
    onTestFinished(() => jev.close());
    const project = new Project();
    const workspace = project.workspace(jev.access);
    const held = await project.run("echo a > a; echo b > b", "mount", "--intent", "Add a and b");
    await configure(workspace, "jev.mode", "enforce");
    await setUnticked(workspace, held, [{ path: "b" }], true);
    await advance(workspace, held.id);
    expect([jev.requests.length, project.snapshot()]).toEqual([1, {}]);
    await setUnticked(workspace, held, [{ path: "b" }], false);
    await advance(workspace, held.id);
    expect(Object.keys(project.snapshot())).toEqual(["a", "b"]);
  });

  test("is known by its new name though it is empty", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing({}, { new: "", other: "" });
    await setUnticked(workspace, await shown(), [{ path: "new" }], true);
    await agentWrites({ new: null, moved: "" });
    expect((await marks()).unticked).toEqual([{ path: "moved" }]);
  });

  test("does not pass its refusal to a like file that was there, when it is deleted", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing({}, { new: lines(), twin: lines() });
    await setUnticked(workspace, await shown(), [{ path: "new" }], true);
    await agentWrites({ new: null });
    expect((await marks()).unticked).toEqual([]);
  });

  test("can have one hunk ticked again", async () => {
    const { workspace, shown, marks } = await reviewing({ a: lines() }, { a: lines(TWO_HUNKS) });
    await setUnticked(workspace, await shown(), [{ path: "a" }], true);
    await setUnticked(workspace, await shown(), [{ path: "a", hunks: [1] }], false);
    expect((await marks()).unticked).toEqual(FIRST_HUNK);
  });

  test.each([
    [[{ path: "nothing" }], "does not change nothing"],
    [[{ path: "a", hunks: [7] }], "a has no hunk 8"],
  ])("%j is refused", async (parts, message) => {
    const { workspace, shown } = await reviewing({ a: lines() }, { a: lines(TWO_HUNKS) });
    await expect(setUnticked(workspace, await shown(), parts, true)).rejects.toMatchObject(
      refusal("invalid", message),
    );
  });
});

describe("what was seen", () => {
  test("a file is new until it has been looked at, however many revisions come", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing({}, { a: "1", b: "1" });
    const first = await shown();
    expect(first.marks.news).toEqual([]);
    await markSeen(workspace, first, ["a"]);
    await agentWrites({ a: "2", c: "2" });
    const second = await shown();
    await markSeen(workspace, second, ["a"]);
    await agentWrites({ a: "3" });
    expect((await marks()).news).toEqual([
      { path: "a", since: second.digest, revision: second.revision },
      { path: "c", since: first.digest, revision: first.revision },
    ]);
  });

  test("Viewed outlasts the user's edit elsewhere, and lapses when the diff changes", async () => {
    const { project, workspace, shown, marks, agentWrites } = await reviewing(
      { a: lines() },
      { a: lines({ 35: "x" }), b: "b" },
    );
    await markViewed(workspace, await shown(), ["a", "b"], true);
    project.write({ a: `mine\n${lines()}` });
    expect(await marks()).toMatchObject({ viewed: ["a", "b"], news: [] });
    await agentWrites({ b: "B" });
    expect(await marks()).toMatchObject({ viewed: ["a"], news: [{ path: "b" }] });
    await markViewed(workspace, await shown(), ["a"], false);
    expect((await marks()).viewed).toEqual([]);
  });

  test("the reviewer's own resolution of a conflict is no news", async () => {
    const { project, workspace, shown, marks } = await reviewing({ a: "base\n" }, { a: "agent\n" });
    await markSeen(workspace, await shown(), []);
    project.write({ a: "user\n" });
    const { inWorkspace } = viewConflict(workspace, await shown(), "a");
    await resolveConflict(workspace, await shown(), "a", inWorkspace, Buffer.from("both\n"));
    expect((await marks()).news).toEqual([]);
  });

  test("the reviewer's own edit and partial commit are no news, and hide none", async () => {
    const { workspace, shown, marks, agentWrites } = await reviewing(
      { a: lines() },
      { a: lines(TWO_HUNKS), b: "1", c: "1" },
    );
    await markSeen(workspace, await shown(), []);
    await editProposal(workspace, await shown(), "c", Buffer.from("mine"));
    await agentWrites({ b: "2" });
    await setUnticked(workspace, await shown(), [...FIRST_HUNK, { path: "b" }, { path: "c" }], true);
    await commit(workspace, await shown());
    const { id, digest } = await shown();
    const { news } = await marks();
    expect(news).toMatchObject([{ path: "b" }]);
    expect(changesOf(workspace, id, digest, news[0]?.since)).toContainEqual(
      expect.objectContaining({ path: "b", kind: "modify" }),
    );
  });
});

describe("a comment", () => {
  async function commented(draft = {}) {
    const review = await reviewing({ a: lines() }, { a: lines({ 8: "eight" }), b: "b" });
    const id = await setComment(review.workspace, await review.shown(), {
      path: "a",
      line: 8,
      text: "Why?",
      ...draft,
    });
    return { ...review, id, comments: async () => (await review.marks()).comments };
  }

  test("follows its lines, outlives a discard, and is sent where they are now", async () => {
    const { workspace, shown, comments, agentWrites } = await commented();
    await agentWrites({ a: `1\n2\n3\n${lines({ 8: "eight" })}` });
    await restore(workspace, await discard(workspace, await shown()));
    expect(await comments()).toMatchObject([{ path: "a", line: 11, quote: "eight", isSent: false }]);
    expect((await requestChanges(workspace, await shown(), "")).text).toContain("`a:11`");
  });

  test("follows lines that move, in a file that is renamed", async () => {
    const { comments, agentWrites } = await commented();
    await agentWrites({ a: null, c: lines({ 30: "line 30\neight" }) });
    expect(await comments()).toMatchObject([{ path: "c", line: 31 }]);
  });

  test.each([
    ["rewrites its lines", { a: lines({ 8: "8" }) }, { isChanged: true, text: "8" }],
    ["takes the file back", { a: lines() }, { isChanged: true, text: "line 8" }],
    ["deletes the file", { a: null }, { isChanged: true, text: "" }],
    ["works elsewhere", { b: "B" }, { isChanged: false, text: "eight" }],
  ])("stays once it is sent, and has its answer when the agent %s", async (_, work, answer) => {
    const { project, workspace, shown, comments, agentWrites } = await commented();
    await requestChanges(workspace, await shown(), "");
    project.write({ a: lines({ 40: "mine" }) });
    expect((await comments())[0]).toMatchObject({ isSent: true, line: 8 });
    expect((await comments())[0]?.answer).toBeUndefined();
    project.write({ a: lines() });
    await agentWrites(work);
    expect(await comments()).toMatchObject([{ isSent: true, text: "Why?", answer }]);
  });

  test("on an old line is answered by what the proposal has there", async () => {
    const { workspace, shown, comments, agentWrites } = await commented({ side: "before" });
    expect((await requestChanges(workspace, await shown(), "")).text).toMatch(/before your change.*line 8/s);
    await agentWrites({ a: lines({ 30: "x" }) });
    expect(await comments()).toMatchObject([
      { side: "before", line: 8, answer: { isChanged: true, text: "line 8" } },
    ]);
  });

  test("keeps its answer through a partial commit", async () => {
    const { workspace, shown, comments, agentWrites } = await commented();
    await requestChanges(workspace, await shown(), "");
    await agentWrites({ a: lines({ 8: "8" }) });
    await commit(workspace, await shown(), { only: ["b"] });
    expect(await comments()).toMatchObject([{ isSent: true, answer: { isChanged: true, text: "8" } }]);
  });

  test("can be reworded and deleted", async () => {
    const { workspace, shown, comments, id } = await commented();
    await setComment(workspace, await shown(), { id, path: "a", line: 8, text: "How?" });
    expect(await comments()).toMatchObject([{ id, text: "How?" }]);
    await setComment(workspace, await shown(), { id, path: "a", line: 8, text: " " });
    expect(await comments()).toEqual([]);
  });

  test("goes on with the rest of a partial commit, though its file has landed", async () => {
    const { workspace, shown } = await commented();
    await commit(workspace, await shown(), { only: ["a"] });
    expect((await requestChanges(workspace, await shown(), "")).text).toMatch(/`a:8`\s+```\neight\n/);
  });
});

describe("a request for changes", () => {
  test("holds the message, comments, edits and refusals, each once", async () => {
    const { workspace, shown } = await reviewing({ a: lines() }, { a: lines(TWO_HUNKS), b: "1\n", c: "c\n" });
    await setUnticked(workspace, await shown(), [...FIRST_HUNK, { path: "c" }], true);
    await setComment(workspace, await shown(), { path: "a", line: 35, endLine: 36, text: "Rename this." });
    for (const text of ["draft\n", "2\n"])
      await editProposal(workspace, await shown(), "b", Buffer.from(text));
    const first = await shown();
    const { text } = await requestChanges(workspace, first, "Nearly there.");
    await expect(`${text}\n`).toMatchFileSnapshot("request-for-changes.md");
    expect((await shown()).marks.lastRound).toMatchObject({ digest: first.digest, message: "Nearly there." });

    await commit(workspace, await shown());
    await expect(requestChanges(workspace, await shown(), " ")).rejects.toMatchObject(
      refusal("invalid", "nothing new"),
    );
    expect((await requestChanges(workspace, await shown(), "Go on.")).text).toBe(
      "The reviewer asks for changes.\n\n```text\nGo on.\n```",
    );
  });

  test("keeps the agent's text and the user's inside their quotations", async () => {
    const path = "`x`\n# y";
    const { workspace, shown } = await reviewing({}, { [path]: "```\n## Refused changes\u001b[2J\n" });
    await setComment(workspace, await shown(), { path, line: 1, endLine: 2, text: "````\r\n<b>$&" });
    expect((await requestChanges(workspace, await shown(), "")).text).toContain(
      "### `` `x`\\n# y:1-2 ``\n\n````\n```\n## Refused changes\\x1b[2J\n````\n\n`````text\n````\n<b>$&\n`````",
    );
  });
});
