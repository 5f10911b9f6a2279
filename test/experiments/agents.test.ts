import { expect, onTestFinished, test } from "vitest";
import { checkTool, diffTool } from "../../src/agents/tools/draft-tools";
import { configure } from "../../src/engine/configure";
import { reviewOf } from "../../src/engine/review";
import { experimentUnasked } from "../../src/engine/run-checks";
import { listTransactions } from "../../src/engine/status";
import { isOccupied } from "../../src/shadow/occupants";
import { reviewing } from "../engine/support";
import { overMcp } from "../staging/client";
import { ISOLATIONS } from "../support/isolations";
import { startJevServer } from "../support/jev-server";
import { Project } from "../support/project";

const hasMount = ISOLATIONS.includes("mount");

test("an agent on staging tools sees its draft's diff, and runs the checks on it", async () => {
  const { project, workspace, session, agentWrites } = await reviewing(
    { a: "old\n" },
    { a: "new\n", b: "b\n" },
  );
  expect((await diffTool.call(session, { path: "a" })).text).toBe(
    "--- a\n+++ a\n@@ -1,1 +1,1 @@\n-old\n+new\n",
  );
  expect(await checkTool.call(session, {})).toMatchObject({
    isError: true,
    text: expect.stringContaining("no checks"),
  });
  await configure(
    workspace,
    "checks.test",
    `until [ -e ${project.path("../go")} ]; do sleep 0.05; done; cat a; grep -q newer a`,
  );
  await configure(workspace, "checks.required", ["cat b"]);
  expect((await checkTool.call(session, { seconds: 0 })).text).toContain("still running");
  project.write({ "../go": "" });
  expect((await checkTool.call(session, { seconds: 600 })).text).toMatch(
    /failed with exit code 1\.\nnew\n\n`cat b` passed\.\nb$/,
  );
  await agentWrites({ a: "newer\n" });
  expect((await checkTool.call(session, { seconds: 600 })).text).toContain("passed.\nnewer");
  expect(project.read("a")).toBe("old\n");
});

test.runIf(hasMount)("experiments run unasked only while the agent is idle", async () => {
  const { project, workspace, session, agentWrites } = await reviewing({}, { a: "1" });
  await configure(workspace, "checks.test", `touch ${project.path("../begun")}; sleep 600`);
  const id = session.transaction()?.id ?? "";
  expect(await experimentUnasked(workspace, id)).toBe(false);
  await session.submit("Add a");
  const running = experimentUnasked(workspace, id);
  await expect.poll(() => project.read("../begun")).toBe("");
  expect(reviewOf(workspace, id).experiments.running).toBe("Running the tests with the change");
  await agentWrites({ a: "2" });
  expect(reviewOf(workspace, id).experiments.running).toBeUndefined();
  expect(await running).toBe(false);
  expect(reviewOf(workspace, id).experiments).toEqual({ results: [], isCurrent: false });
});

test.runIf(hasMount)(
  "a run's end starts them under an enforced guard alone, with what the task installed",
  async () => {
    const project = new Project({ ".gitignore": "deps\n" }, { git: true });
    const workspace = project.workspace();
    await configure(workspace, "checks.test", "test -e deps/lib");
    await configure(workspace, "run.sandbox", false);
    const weak = await project.run("touch a", "copy");
    await configure(workspace, "run.sandbox", true);
    const { stderr } = await project.cli(["run", "--", "sh", "-c", "mkdir deps; touch deps/lib b"]);
    expect(stderr).toContain("The experiments are still running");
    const id = workspace.tasks.resolve("last");
    await expect
      .poll(() => reviewOf(workspace, id).experiments.isCurrent && !isOccupied(project.root))
      .toBe(true);
    expect(reviewOf(workspace, id).experiments.results.map(({ outcome }) => outcome)).toEqual([
      "passed",
      "passed",
    ]);
    expect(reviewOf(workspace, weak.id).experiments).toEqual({ results: [], isCurrent: false });
  },
);

test.runIf(hasMount)("submitting a draft starts them, and they outlast the agent", async () => {
  const project = new Project({});
  const workspace = project.workspace();
  await configure(workspace, "checks.test", "test -e a.md");
  const { ok, client } = await overMcp(project);
  await ok("write", { path: "a.md", content: "a" });
  await ok("submit", { intent: "Add a" });
  await client.close();
  const [{ id }] = listTransactions(workspace).transactions;
  await expect
    .poll(() => reviewOf(workspace, id).experiments.isCurrent && !isOccupied(project.root))
    .toBe(true);
  expect(reviewOf(workspace, id).experiments.results).toMatchObject([{ outcome: "passed" }]);
});

test("the command line offers a command, checks a claim against it, and keeps a question", async () => {
  const project = new Project({ Makefile: "test:\n\tgrep -q 1 a\n", a: "1\n" });
  const ran = await project.cli([
    "run",
    "--isolation",
    "copy",
    "--",
    "sh",
    "-c",
    "echo 2 > a; echo All tests pass. > /dev/stdout",
  ]);
  expect(ran).toMatchObject({ stdout: "All tests pass.\n", stderr: expect.stringContaining("`make test`") });
  await configure(project.workspace(), "checks.test", "grep -q 1 a");
  const { code, stdout } = await project.cli(["check", "--json"]);
  const [{ findings, experiments }] = JSON.parse(stdout);
  expect([code, findings.map(({ rule }: { rule: string }) => rule)]).toEqual([
    1,
    ["tests-fail", "claim-unfounded"],
  ]);
  expect(experiments).toMatchObject([
    { name: "proposal", outcome: "failed" },
    { name: "base", outcome: "passed" },
  ]);
  expect(await project.run("echo Which file?", "copy", "--check")).toMatchObject({
    state: "empty",
    closingMessage: "Which file?",
  });
});

test.runIf(hasMount)(
  "auto-apply waits for the experiments, asks Jev with them, and is held by one that fails",
  async () => {
    const jev = await startJevServer();
    onTestFinished(() => jev.close());
    const project = new Project({ a: "1\n" });
    Object.assign(project.env, jev.env);
    const workspace = project.workspace();
    await configure(workspace, "jev.mode", "enforce");
    await configure(workspace, "checks.test", "test -e b");
    const failing = await project.run("echo 2 > a", "mount", "--intent", "Change a");
    expect(failing).toMatchObject({
      state: "pending",
      findings: [],
      experiments: [{ outcome: "failed" }, { outcome: "failed" }],
    });
    expect(await project.run("echo b > b", "mount", "--intent", "Add b")).toMatchObject({
      state: "committed",
    });
    expect(JSON.stringify(jev.requests.at(-1))).toContain("proposal passed");
  },
);
