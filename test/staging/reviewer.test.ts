import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { STAGING_TOOLS } from "../../src/agents/tools/staging-tools";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { discard, restore } from "../../src/engine/decisions";
import { requestChanges } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { editProposal } from "../../src/engine/reviewer-edits";
import { undo } from "../../src/engine/undo";
import { awaitOutcome, proposeFromOutside } from "../../src/routes/staging/propose";
import { startJevServer } from "../support/jev-server";
import { type Files, Project } from "../support/project";
import { inProcess } from "./client";

const LINES = Array.from({ length: 50 }, (_, at) => `line ${at + 1}.\n`).join("");
const LAST = { path: "f", oldText: "line 50.", newText: "agent" };

/** The reviewer has an engine of their own, as another process would. */
function setUp(files: Files = {}) {
  const project = new Project(files);
  return { project, reviewer: project.workspace(), ...inProcess(project) };
}

async function setUpWithJev(mode: string, files: Files = {}) {
  const project = new Project(files);
  const jev = await startJevServer();
  onTestFinished(() => jev.close());
  const agent = inProcess(project, jev.access);
  await configure(agent.workspace, "jev.mode", mode);
  return { project, jev, ...agent };
}

test("the user's edit is merged into what the agent reads, and kept", async () => {
  const { project, reviewer, ok, seen } = setUp({ f: LINES });
  await ok("edit", LAST);
  project.write({ f: LINES.replace("line 1.", "user") });
  expect(await ok("read", { path: "f" })).toMatch(/^1\tuser\n.*\n50\tagent$/s);
  await ok("edit", { path: "f", oldText: "line 25.", newText: "more" });
  await commit(reviewer, seen());
  expect(project.read("f")).toBe(
    LINES.replace("line 1.", "user").replace("line 25.", "more").replace("line 50.", "agent"),
  );
});

test("a whole-file write cannot revert a change that the agent has not seen", async () => {
  const { project, ok, refused } = setUp({ f: LINES });
  await ok("read", { path: "f" });
  project.write({ f: LINES.replace("line 1.", "user") });
  expect(await refused("write", { path: "f", content: LINES })).toContain("changed since you last saw it");
  await refused("delete", { path: "f" });
  await ok("edit", LAST);
  await ok("move", { from: "f", to: "g" });
  await refused("write", { path: "g", content: LINES });
  await ok("read", { path: "g" });
  await ok("write", { path: "g", content: "user\n" });
  await ok("write", { path: "g", content: "user\nagain\n" });
});

test("an overlap is named to the agent, and a changed read to the reviewer", async () => {
  const { project, reviewer, ok, seen } = setUp({ f: LINES, basis: "1\n" });
  await ok("read", { path: "basis" });
  await ok("edit", LAST);
  project.write({ f: LINES.replace("line 50.", "user"), basis: "2\n" });
  expect(await ok("submit", { intent: "Edit f" })).toContain("now conflicts with f");
  const { state, gate } = reviewOf(reviewer, seen().id);
  expect(state).toBe("stale");
  expect(JSON.stringify(gate.missingEvidence)).toContain("basis");
});

test("the agent is told once of a reviewer's edit, reads it, and cannot write over it blindly", async () => {
  const { project, reviewer, ok, refused, seen } = setUp();
  await ok("write", { path: "n", content: "1\n" });
  await editProposal(reviewer, seen(), "n", Buffer.from("2\n"));
  expect(await refused("write", { path: "n", content: "3\n" })).toContain("The reviewer edited n");
  expect(await ok("read", { path: "n" })).toBe("1\t2");
  await commit(reviewer, seen());
  expect(project.read("n")).toBe("2\n");
  expect(await ok("await_decision")).toMatch(/edited n.*Committed 1 file.*was committed/s);
});

test("after a commit or a discard in mid-task, the next edit starts a new transaction", async () => {
  const { project, reviewer, ok, refused, seen } = setUp();
  await ok("write", { path: "a", content: "a\n" });
  const first = seen();
  await commit(reviewer, first);
  expect(await ok("write", { path: "b", content: "b\n" })).toContain(`${first.id}: Committed 1 file: a.`);
  await discard(reviewer, seen(), "No b, please.");
  expect(await refused("read", { path: "b" })).toMatch(/No b, please.*no such file/s);
  await restore(reviewer, seen());
  await undo(reviewer, first);
  expect(await ok("read", { path: "b" })).toMatch(/Restored.*Undid the changes to a.*1\tb$/s);
  expect(project.snapshot()).toEqual({});
});

test("after a partial commit the agent goes on with the rest, through a round of comments", async () => {
  const { project, reviewer, ok, seen } = setUp();
  for (const path of ["a", "b"]) await ok("write", { path, content: `${path}\n` });
  await ok("submit", { intent: "Add both" });
  const waiting = ok("await_decision", { seconds: 600 });
  const { restIn: id = "" } = await commit(reviewer, seen(), { only: ["a"] });
  expect(await waiting).toMatch(new RegExp(`Committed 1 file: a.*Transaction ${id} \\(1 file\\) waits`, "s"));

  expect(await requestChanges(reviewer, { id }, "Use a capital")).toMatchObject({ isHeard: true });
  expect(await ok("edit", { path: "b", oldText: "b", newText: "B" })).toContain("Use a capital");
  await ok("submit", { intent: "Add both" });
  expect(await ok("await_decision", { seconds: 0 })).toMatch(/^Transaction .* waits for review/);
  await commit(reviewer, { id });
  expect(project.snapshot()).toEqual({ a: "644 a\n", b: "644 B\n" });
});

test("an edit after submitting reopens the transaction, and voids the digest that was reviewed", async () => {
  const { reviewer, ok, seen } = setUp();
  await ok("write", { path: "a", content: "1\n" });
  await ok("submit", { intent: "Add a" });
  const reviewed = reviewOf(reviewer, seen().id);
  expect(await ok("write", { path: "a", content: "2\n" })).toContain(`${reviewed.id} (1 file) is open`);
  await expect(commit(reviewer, reviewed)).rejects.toMatchObject({ code: "conflict" });
});

test("a cancelled call stages nothing, and uses up no news", async () => {
  const { reviewer, call, ok, seen } = setUp();
  await ok("write", { path: "a", content: "a\n" });
  await ok("submit", { intent: "Add a" });
  const cancel = new AbortController();
  const waiting = call("await_decision", { seconds: 600 }, cancel.signal);
  cancel.abort();
  await expect(waiting).rejects.toThrow("aborted");
  await discard(reviewer, seen());
  await expect(call("write", { path: "b", content: "" }, cancel.signal)).rejects.toThrow("aborted");
  expect(await ok("list")).toMatch(/Discarded the changes to a.*The folder is empty/s);
});

test("in enforce, Jev can turn a submission back, but an agent's own intent never auto-applies", async () => {
  const { project, jev, ok } = await setUpWithJev("enforce");
  await ok("write", { path: "a", content: "a\n" });
  await ok("submit", { intent: "Add a" });
  expect(await ok("await_decision", { seconds: 0 })).toContain("waits for review");
  jev.reply({ decision: "reject", concern: "unsafe_change" });
  await ok("write", { path: "a", content: "b\n" });
  await ok("submit", { intent: "Add a" });
  expect(await ok("await_decision", { seconds: 600 })).toMatch(
    /Jev turned back.*unsafe change.*was turned back/s,
  );
  expect([jev.requests.length, project.snapshot()]).toEqual([2, {}]);
});

test("an agent's questions to Jev are redacted, budgeted and logged", async () => {
  const files = { ".anteroom/policy.json": '{"unsharedPaths":["pay"]}', pay: "The salary is 100\n" };
  const { jev, workspace, ok, refused } = await setUpWithJev("advise", files);
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const questions = [
    { type: "choice", question: `Whose is ${token}?`, options: ["mine", `of ${token}`] },
    { type: "score", question: "How bad?", options: ["fine", "bad"] },
    { type: "noul", question: "Is it live?" },
  ];
  const input = { state: `token = ${token}`, questions };
  expect(await refused("ask_jev", input)).toContain("not turned this tool on");
  await configure(workspace, "jev.agentCallsPerDay", 1);
  await ok("read", { path: "pay" });
  expect(await refused("ask_jev", { ...input, state: "See: The salary is 100" })).toContain("never shared");
  expect(await refused("ask_jev", { ...input, questions: [{ type: "choice", question: "?" }] })).toContain(
    "2 labels",
  );

  expect(JSON.parse(await ok("ask_jev", input))).toMatchObject([
    { choice: "mine" },
    { type: "score" },
    { noul: 0.02 },
  ]);
  expect(await refused("ask_jev", input)).toContain("budget of 1 call");
  const entry = workspace.store.audit.entries().at(-1);
  expect(entry).toMatchObject({ event: "jev-asked", agent: "tester", costUsd: expect.any(Number) });
  expect(jev.requests).toHaveLength(1);
  expect(jev.requests[0].text + entry?.summary).not.toContain(token);
});

test("another program proposes edits, and hears the outcome", async () => {
  const { project, workspace, reviewer } = setUp();
  const edits = ["a", "b"].map((path) => ({ kind: "write", path, content: path }) as const);
  const id = await proposeFromOutside(workspace, { agent: "formatter", intent: "Format", edits });
  await expect(awaitOutcome(workspace, id, AbortSignal.abort())).rejects.toThrow("aborted");
  const outcome = awaitOutcome(workspace, id);
  const { restIn = "" } = await commit(reviewer, { id }, { only: ["a"] });
  expect(await outcome).toEqual({
    id,
    state: "committed",
    restIn,
    messages: [expect.stringContaining("Committed 1 file")],
  });
  await discard(reviewer, { id: restIn });
  expect((await awaitOutcome(workspace, restIn)).state).toBe("discarded");
  expect(project.snapshot()).toEqual({ a: "644 a" });
});

test.for(STAGING_TOOLS)("$name has a plain JSON schema", ({ input }) => {
  const schema = z.toJSONSchema(input, { io: "input" });
  expect(schema).toMatchObject({ type: "object", additionalProperties: false });
  expect(JSON.stringify(schema)).not.toMatch(/"(oneOf|anyOf|prefixItems|\$ref)"/);
});
