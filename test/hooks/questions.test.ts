// These commands are only ever screened. Nothing here runs them.
import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { seekPermission } from "../../src/agents/shell/permission";
import { BeforeToolHooks } from "../../src/routes/run/before-tool-hooks";
import { answerQuestion, listenForQuestions, openQuestions } from "../../src/store/questions";
import { DIST } from "../support/built";
import { Project } from "../support/project";
import { denied, HookedProject } from "./support";

test("an agent asks in its own prompt, until the user allows the command or the policy forbids it", async () => {
  const project = await HookedProject.with(["claude"]);
  const publishing = (env = {}) =>
    project.claude("PreToolUse-Bash", { tool_input: { command: "npm test && npm publish" } }, { env }).answer;
  expect((await publishing()).hookSpecificOutput).toMatchObject({
    permissionDecision: "ask",
    permissionDecisionReason: expect.stringMatching(/publishes a package.*commands.allowed 'npm publish'/),
  });
  expect(denied(await publishing({ CLAUDE_CODE_ENTRYPOINT: "sdk-cli" }))).toContain("nobody to ask");

  await project.json("config", "add", "commands.allowed", "npm publish");
  expect(await publishing()).toBeUndefined();
  project.write({ ".anteroom/policy.json": '{"forbiddenCommands": ["npm publish"]}' });
  expect(denied(await publishing())).toContain("policy forbids");
  project.write({ ".anteroom/policy.json": '{"forbiddenCommands": [' });
  expect((await publishing()).hookSpecificOutput.permissionDecision).toBe("ask");
});

test.runIf(process.platform === "linux")(
  "an agent that was started headless is told that nobody can be asked",
  async () => {
    const project = await HookedProject.with(["gemini"]);
    const hook = JSON.stringify([join(DIST, "cli.js"), "hook", "gemini", "BeforeTool"]);
    project.write({
      "../agent.cjs": `require("child_process").spawnSync(process.execPath, ${hook}, { stdio: "inherit" });`,
    });
    const call = { tool_name: "run_shell_command", tool_input: { command: "npm publish" } };
    const input = JSON.stringify({ session_id: "a", cwd: project.root, ...call });
    const decision = (option: string) => {
      const words = [project.path("../agent.cjs"), option, "Release it"];
      return JSON.parse(execFileSync(process.execPath, words, { env: project.env, input }).toString())
        .decision;
    };
    expect(["-i", "-p"].map(decision)).toEqual(["ask", "deny"]);
  },
);

test("for an agent that cannot ask, an editor window does, and only its yes lets the command run", async () => {
  const project = new Project({});
  const workspace = project.workspace();
  const { store } = workspace;
  await store.prepare();
  const seek = (command: string, signal = new AbortController().signal) =>
    seekPermission(
      workspace,
      { agent: "codex", isHeadless: false, command, dialect: "bash", cwd: project.root, request: null },
      signal,
    );
  const asked = () => vi.waitUntil(() => openQuestions(store)[0], { timeout: 30_000 });
  const answered = async (command: string, allows: boolean, isForGood: boolean) => {
    const permission = seek(command);
    answerQuestion(store, (await asked()).id, { allows, isForGood });
    return (await permission).refusal;
  };
  expect((await seek("dropdb a")).refusal).toContain("nobody to ask");

  using window = listenForQuestions(store);
  expect(await answered("dropdb a", true, false)).toBeUndefined();
  expect(await answered("dropdb a", false, false)).toContain("the user said no");
  expect(await answered(`sudo dropdb "it's a"`, true, true)).toBeUndefined();
  expect(await seek(`dropdb "it's a"`)).toEqual({});
  await answered("gh pr merge", false, true);
  expect((await seek("gh pr merge 7")).refusal).toContain("the user forbids");

  const stop = new AbortController();
  const givenUp = seek("dropdb a", stop.signal);
  const { id } = await asked();
  stop.abort();
  expect((await givenUp).refusal).toContain("did not answer");
  expect(() => answerQuestion(store, id, { allows: true, isForGood: true })).toThrow("no longer waits");

  const abandoned = seek("dropdb a");
  await asked();
  window[Symbol.dispose]();
  expect((await abandoned).refusal).toContain("did not answer");
});

test("a guarded run's hook says what the run answers, and blocks the call if the run fails", async () => {
  const inbox = new Project({}).path("inbox");
  using _calls = new BeforeToolHooks(inbox, async ({ tool_input }) => {
    if (tool_input.command === "fail") throw new Error("The settings are damaged");
    return { heard: tool_input.command };
  });
  const hook = async (tool_name: string, command: string) => {
    const child = spawn(process.execPath, [join(DIST, "report.js"), inbox, "claude", "PreToolUse"]);
    child.stdin.end(JSON.stringify({ tool_name, tool_input: { command } }));
    const exited = new Promise((resolve) => child.on("exit", resolve));
    return Promise.all([exited, text(child.stdout), text(child.stderr)]);
  };
  expect(
    await Promise.all([hook("Bash", "a"), hook("Monitor", "b"), hook("Read", "c"), hook("Bash", "fail")]),
  ).toEqual([
    [0, '{"heard":"a"}', ""],
    [0, '{"heard":"b"}', ""],
    [0, "", ""],
    [2, "", expect.stringContaining("The settings are damaged")],
  ]);
});
