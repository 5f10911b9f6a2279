import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ADAPTERS } from "../../src/agents/adapters/adapters";
import { DECLARED_TOOLS } from "../../src/agents/adapters/tool-kinds";
import { basicsOf } from "../../src/agents/hook/payload";
import { sessionFolder } from "../../src/store/hook-files";
import { denied, GREET, HELLO, HookedProject } from "./support";

const writing = (file_path: string) => ({ tool_input: { file_path, content: "x\n" } });

test("each adapter can read exactly the tools that it declares", () => {
  for (const [agent, { tools }] of Object.entries(ADAPTERS))
    expect(Object.keys(tools).sort(), agent).toEqual(Object.keys(DECLARED_TOOLS[agent].kinds).sort());
});

test("Claude Code's Monitor is screened like Bash, and may watch a socket", async () => {
  const project = await HookedProject.with(["claude"]);
  const monitor = (tool_input: object) =>
    project.claude("PreToolUse-Bash", { tool_name: "Monitor", tool_input }).answer;
  expect(denied(await monitor({ command: "rm -rf ~" }))).toContain("deletes the home folder");
  expect(await monitor({ ws: { url: "ws://localhost:1" } })).toBeUndefined();
});

test("what cannot be understood or previewed is denied, with the cause", async () => {
  const project = await HookedProject.with(["claude"], {
    "src/a.ts": GREET,
    ".anteroom/policy.json": '{"protectedPaths": ["secret/**"]}',
  });
  symlinkSync(project.temp, project.path("out"));
  const before = project.snapshot();
  const edit = project.payload("claude/PreToolUse-Edit");
  const cases = [
    ["{ cut off", "not JSON"],
    [{ cwd: project.root }, "not in a form"],
    [{ ...edit, tool_input: { file_path: 7 } }, "input of Edit is not understood"],
    [{ ...edit, tool_input: { ...edit.tool_input, old_string: "absent" } }, "was not found"],
    [{ ...edit, tool_name: "SmartEdit" }, "does not know this tool"],
    ...[
      [project.path("secret/key"), "A rule denies secret/key"],
      [project.path(".git/hooks/pre-commit"), "git"],
      [project.path("out/x"), "outside the workspace"],
      [`${project.root}/../x`, '".."'],
      [join(project.env.HOME, ".claude/settings.json"), "outside the workspace"],
      [join(project.env.HOME, ".bashrc"), "outside the workspace"],
      [join(project.stateFolder, "connections.json"), "outside the workspace"],
    ].map(([path, cause]) => [project.payload("claude/PreToolUse-Write", writing(path)), cause]),
  ];
  for (const [payload, cause] of cases)
    expect(denied(await project.hook("claude", "PreToolUse", payload).answer)).toContain(cause);
  expect(project.snapshot()).toEqual(before);
});

test("damaged state denies an edit and lets a prompt through", async () => {
  const project = await HookedProject.with(["claude"]);
  project.write({ "../state/format.json": '{"format": 99}' });
  expect(denied(await project.claude("PreToolUse-Edit").answer)).toContain("format 99");

  const run = (event: string, fixture: string) =>
    project.cli(["hook", "claude", event], { input: JSON.stringify(project.payload(fixture)) });
  expect(await run("UserPromptSubmit", "claude/UserPromptSubmit-none")).toMatchObject({
    code: 1,
    stdout: "",
  });
  // With nothing left that says where it guards, the hook cannot let any edit by.
  project.write({ "../state/connections.json": "[" });
  rmSync(join(project.stateFolder, "workspaces"), { recursive: true });
  expect(await run("PreToolUse", "claude/PreToolUse-Edit")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("connections.json"),
  });
});

test.for(["[", "[7]", '[{ "agent": "claude", "hasHooks": true }]'])(
  "with %s for its list of connections, it guards the connected folders and no others",
  async (damage) => {
    const project = await HookedProject.with(["claude"], { "src/a.ts": GREET, "../former/a": "" });
    const former = project.path("../former");
    await project.json("-C", former, "connect", "claude", "--hooks");
    await project.json("-C", former, "disconnect", "claude");
    project.write({ "../state/connections.json": damage });

    const elsewhere = { cwd: former, ...writing(join(former, "b")) };
    expect(await project.claude("PreToolUse-Write", elsewhere).answer).toBeUndefined();
    project.claude("PreToolUse-Edit");
    expect((await project.waiting()).changes).toMatchObject([{ path: "src/a.ts" }]);
    expect((await project.json("status")).error.message).toContain("connections.json");
  },
);

test("a conversation that cannot be read or saved stops no everyday command, and lets nothing else by", async () => {
  const project = await HookedProject.with(["claude"]);
  const session = { session_id: "s" };
  const memory = join(sessionFolder(project.workspace().store.folder, "claude", "s"), "task");
  mkdirSync(join(memory, "in the way"), { recursive: true });
  expect(await project.claude("PreToolUse-Bash", session).answer).toBeUndefined();
  denied(await project.claude("PreToolUse-Bash", { ...session, tool_input: { command: "rm -rf ~" } }).answer);
  denied(await project.claude("PreToolUse-Edit", session).answer);

  rmSync(memory, { recursive: true });
  writeFileSync(memory, "");
  project.claude("PreToolUse-Edit", session);
  expect((await project.waiting()).changes).toMatchObject([{ path: "src/a.ts" }]);
});

test.for(["*** Delete File:src/a.ts", "\u00a0*** Delete File: src/a.ts"])(
  "a patch does not pass as temporary when it also says %s",
  async (header) => {
    const project = await HookedProject.with(["codex"]);
    const command = `*** Begin Patch\n*** Add File: ${project.temp}/x\n+x\n${header}\n*** End Patch\n`;
    const payload = project.payload("codex/PreToolUse-apply_patch", { tool_input: { command } });
    denied(await project.hook("codex", "PreToolUse", payload).answer);
  },
);

test("plans, memory and temporary files pass, with a ledger entry", async () => {
  const project = await HookedProject.with(["claude"]);
  const paths = [".claude/plans/p.md", ".claude/projects/x/memory/m.md", "../scratch.py"].map((path) =>
    join(project.env.HOME, path),
  );
  for (const path of paths)
    expect(await project.claude("PreToolUse-Write", writing(path)).answer).toBeUndefined();
  const [{ id, state }, ...others] = project.transactions();
  expect([state, others]).toEqual(["empty", []]);
  expect(project.review(id).effects.filter(({ kind }) => kind === "write")).toMatchObject(
    paths.map((path) => ({ path, mark: "not-held" })),
  );
});

test("it says nothing to reads, other tools, other folders, other agents, or inside a guarded run", async () => {
  const project = await HookedProject.with(["claude", "copilot", "gemini", "opencode"]);
  const elsewhere = `${project.root}-other`;
  mkdirSync(elsewhere);
  const answers = [
    project.claude("PreToolUse-Read"),
    project.claude("PreToolUse-Bash"),
    project.claude("PreToolUse-Read", { tool_name: "TodoWrite", tool_input: { todos: [] } }),
    project.claude("PreToolUse-Write", { cwd: elsewhere, ...writing(join(elsewhere, "a")) }),
    project.claude("PreToolUse-Edit", {}, { env: { ANTEROOM_RUN: "abc" } }),
    project.hook("claude", "Notification", "{}"),
    ...[
      "claude/PreToolUse-mcp__tx__stage_write",
      "copilot/preToolUse-tx-stage_write",
      "gemini/BeforeTool-mcp_tx_stage_write",
      "opencode/tool.execute.before-tx_stage_write",
      "codex/PreToolUse-apply_patch",
    ].map((fixture) =>
      project.hook(fixture.split("/")[0], fixture.split(/[/-]/)[1], project.payload(fixture)),
    ),
  ];
  for (const { answer } of answers) expect(await answer).toBeUndefined();
  expect(project.transactions()).toEqual([]);
});

test("an edit from outside into a connected folder is held", async () => {
  const project = await HookedProject.with(["claude"]);
  project.claude("PreToolUse-Edit", { cwd: project.temp });
  expect((await project.waiting()).changes).toMatchObject([{ path: "src/a.ts" }]);
});

test("the loop guard speaks up at repeated denials and at identical calls", async () => {
  const project = await HookedProject.with(["claude"]);
  const reasons = [];
  for (const command of ["rm -rf ~", "rm -rf ~", "rm -rf /"])
    reasons.push(denied(await project.claude("PreToolUse-Bash", { tool_input: { command } }).answer));
  expect(reasons).toEqual([
    expect.not.stringMatching(/course/),
    expect.stringContaining("turned away 2 times"),
    expect.stringContaining("3 calls in a row"),
  ]);

  for (let count = 1; count < 5; count++)
    expect(await project.claude("PostToolUse-Read").answer).toBeUndefined();
  expect((await project.claude("PostToolUse-Read").answer).hookSpecificOutput.additionalContext).toContain(
    "5 times in a row",
  );
});

test("Copilot in VS Code is held, but for an edit that another model writes", async () => {
  const project = await HookedProject.with(["vscode"]);
  const filePath = project.path("src/a.ts");
  const calling = (tool_name: string, tool_input: object) =>
    project.hook("vscode", "PreToolUse", {
      timestamp: "2026-01-01T00:00:00Z",
      cwd: project.root,
      tool_use_id: "1",
      tool_name,
      tool_input,
    });

  expect(denied(await calling("insert_edit_into_file", { filePath, code: "x" }).answer)).toContain(
    "replace_string_in_file",
  );
  const hook = calling("multi_replace_string_in_file", {
    replacements: [{ filePath, oldString: "greet", newString: "hello" }],
  });
  await project.json("commit", (await project.waiting()).id);
  expect(denied(await hook.answer)).toContain("written that itself");
  expect(project.read("src/a.ts")).toBe(HELLO);
});

test("Cursor's own edit tool is pointed at the staging tools", async () => {
  const project = await HookedProject.with([]);
  await project.json("connect", "cursor", "--yes");
  const calling = (tool_name: string) =>
    project.hook("cursor", "preToolUse", {
      workspace_roots: [project.root],
      tool_name,
      tool_input: { path: "a" },
    }).answer;
  expect(await calling("Write")).toMatchObject({
    permission: "deny",
    agent_message: expect.stringContaining("anteroom_edit"),
  });
  expect(await calling("MCP:anteroom_write")).toBeUndefined();
});

test("the folder is an editor's root when a call names none, in the platform's own spelling", () => {
  expect(basicsOf("cursor", { cwd: "", workspace_roots: ["/c:/work/shop"] }).cwd).toBe("c:/work/shop");
});
