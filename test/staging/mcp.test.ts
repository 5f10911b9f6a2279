import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { requestChanges } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { startJevServer } from "../support/jev-server";
import { Project } from "../support/project";
import { overMcp } from "./client";

const NAMES = "read list search write edit patch move delete diff check submit await_decision".split(" ");
const only = async (project: Project) => {
  const [record, ...others] = await project.json("list");
  expect(others).toEqual([]);
  return project.json("show", record.id);
};

test("a task is staged, read back, held, and committed", async () => {
  const project = new Project({ "a.txt": "one\ntwo\n", "old/b.txt": "b\n", "c.txt": "c\n" }, { git: true });
  const before = project.snapshot();
  const { client, ok, refused } = await overMcp(project);
  expect(client.getServerVersion()?.name).toBe("anteroom");
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    NAMES.map((name) => `anteroom_${name}`),
  );

  expect(await ok("read", { path: "a.txt" })).toBe("1\tone\n2\ttwo");
  await ok("edit", { path: project.path("a.txt"), oldText: "two", newText: "2" });
  await refused("edit", { path: "a.txt", oldText: "two", newText: "3" });
  await refused("write", { path: "x", content: "", workspace: project.temp });
  await Promise.all([
    ok("write", { path: "new/d.txt", content: "d\n" }),
    ok("move", { from: "old", to: "moved" }),
    ok("delete", { path: "c.txt" }),
  ]);
  await ok("patch", { patch: "--- a/new/d.txt\n+++ b/new/d.txt\n@@ -1 +1,2 @@\n d\n+2\n" });
  expect(await ok("search", { pattern: "^2$" })).toBe("a.txt:2:2\nnew/d.txt:2:2");
  expect(await ok("list")).toBe("a.txt (staged)\nmoved/ (staged)\nnew/ (staged)");
  expect(await ok("submit", { intent: "Tidy up" })).toContain("waits for review");
  expect(project.snapshot()).toEqual(before);

  const review = await only(project);
  expect(review).toMatchObject({
    state: "pending",
    agent: "tester",
    request: { text: "Tidy up", source: "agent" },
  });
  const seen = createHash("sha256").update("one\ntwo\n").digest("hex");
  expect(reviewOf(project.workspace(), review.id).effects.slice(1, 4)).toMatchObject([
    { kind: "read", path: "a.txt", seen },
    { kind: "write", path: "a.txt" },
    { kind: "refusal", mark: "refused" },
  ]);

  const decision = ok("await_decision", { seconds: 50 });
  expect((await project.json("commit", review.id)).code).toBe(0);
  expect(await decision).toMatch(/Committed 4 files.*was committed/s);
  expect(project.snapshot({ git: false })).toEqual({
    "a.txt": "644 one\n2\n",
    moved: "folder",
    "moved/b.txt": "644 b\n",
    new: "folder",
    "new/d.txt": "644 d\n2\n",
  });
});

test.for(["closed", "SIGTERM", "SIGKILL"])(
  "a session that is %s unsubmitted leaves its work for review",
  async (end) => {
    const project = new Project();
    const { client, transport, ok } = await overMcp(project);
    await ok("write", { path: "a.txt", content: "a\n" });
    expect((await only(project)).state).toBe("open");

    const ended = new Promise<void>((resolve) => {
      client.onclose = resolve;
    });
    if (end === "closed") await client.close();
    else process.kill(transport.pid as number, end);
    await ended;

    const review = await only(project);
    expect(review.state).toBe("pending");
    expect(review.missingEvidence).toContainEqual(expect.stringContaining("before it had finished"));
    await project.json("commit", review.id);
    expect(project.read("a.txt")).toBe("a\n");
  },
);

test("a wait that the client gives up on loses nothing", async () => {
  const project = new Project();
  const { call, ok } = await overMcp(project);
  await ok("write", { path: "a.txt", content: "a\n" });
  await ok("submit", { intent: "Add a" });
  await expect(call("await_decision", { seconds: 600 }, { timeout: 100 })).rejects.toThrow("timed out");
  expect(await ok("await_decision", { seconds: 0 })).toContain("waits for review");

  const { id } = await only(project);
  const ask = () => requestChanges(project.workspace(), { id }, "Call it b");
  let asked: ReturnType<typeof ask> | undefined;
  // The reviewer acts only once the server has shown that it is still waiting.
  const onprogress = () => {
    asked ??= ask();
  };
  const { text } = await call("await_decision", { seconds: 600 }, { onprogress });
  expect(await asked).toMatchObject({ isHeard: true });
  expect(text).toMatch(/Call it b.*Make them, then call anteroom_submit/s);
  expect(await ok("await_decision")).toBe(text);
});

test("the tool that asks Jev is offered only once the user turns it on", async () => {
  const project = new Project();
  const jev = await startJevServer();
  onTestFinished(() => jev.close());
  await project.json("config", "set", "jev.mode", "advise");
  const { client, ok, refused } = await overMcp(project, jev.env);
  const input = { state: "The sky", questions: [{ type: "noul", question: "Is it up?" }] };
  await refused("ask_jev", input);
  expect(jev.requests).toEqual([]);

  await project.json("config", "set", "jev.agentCallsPerDay", "5");
  await ok("list");
  expect((await client.listTools()).tools.at(-1)?.name).toBe("anteroom_ask_jev");
  expect(JSON.parse(await ok("ask_jev", input))).toEqual([{ type: "noul", noul: 0.02 }]);
});

test("inside a guarded run the server says that it is not needed, and does nothing", async () => {
  const project = new Project();
  const { client, refused } = await overMcp(project, { ANTEROOM_RUN: "run" });
  expect(client.getInstructions()).toContain("not needed here");
  expect(await refused("write", { path: "a.txt", content: "a\n" })).toContain("usual tools");
  expect([project.snapshot(), existsSync(project.stateFolder)]).toEqual([{}, false]);
});
