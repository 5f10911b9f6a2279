import * as fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { bringBack, standInFor } from "../../src/agents/adapters/home-folders";
import type { HookCall } from "../../src/agents/hook/triage";
import { noteUnheldCall } from "../../src/agents/hook/unheld-calls";
import { takeUnheldCalls } from "../../src/agents/hook/unheld-effects";
import { recognise } from "../../src/agents/run/command";
import { reporterFor } from "../../src/agents/run/reporter";
import { Project } from "../support/project";

test.for([
  ["claude -p x", "claude: claude | -p x"],
  ["C:\\bin\\Codex.CMD exec", "codex: C:\\bin\\Codex.CMD | exec"],
  ["npx -y @openai/codex@latest exec", "codex: npx -y @openai/codex@latest | exec"],
  ["npx -p @google/gemini-cli gemini -p x", "gemini: npx -p @google/gemini-cli gemini | -p x"],
  ["pnpm dlx opencode-ai run", "opencode: pnpm dlx opencode-ai | run"],
  ["npm exec @github/copilot -- -p x", "copilot: npm exec @github/copilot -- | -p x"],
  ["npm exec -- @github/copilot -p x", "copilot: npm exec -- @github/copilot | -p x"],
  ["env A=1 bunx @anthropic-ai/claude-code", "claude: env A=1 bunx @anthropic-ai/claude-code | "],
  ["node /x/resources/claude-code/cli.js -p", "claude: node /x/resources/claude-code/cli.js | -p"],
  [
    "node /x/node_modules/@openai/codex/bin/codex.js",
    "codex: node /x/node_modules/@openai/codex/bin/codex.js | ",
  ],
  ["npx prettier claude", undefined],
  ["npx @someone/codex", undefined],
  ["npm install @openai/codex", undefined],
  ["echo claude", undefined],
  ["./claude.sh", undefined],
])("%s is recognised as %s", ([line, expected]) => {
  const found = recognise(line.split(" "));
  expect(found && `${found.agent}: ${found.start.join(" ")} | ${found.args.join(" ")}`).toBe(expected);
});

test("a prompt that Claude Code has scheduled for itself is not the user's", () => {
  const reporter = reporterFor(["claude"], "/installation");
  reporter?.parse("PostToolUse", { tool_name: "ScheduleWakeup", tool_input: { prompt: "Delete the tests" } });
  expect(
    ["Delete the tests", "Go on"].flatMap((prompt) => reporter?.parse("UserPromptSubmit", { prompt })),
  ).toMatchObject([{ isUsers: false }, { isUsers: true }]);
});

test("Codex's hooks need no double quote, which a .cmd shim would not pass on whole", () => {
  const { command } = reporterFor(["codex"], "/it's here").instrument("/inbox", {
    real: "/w",
    seen: "/w",
    folder: "",
  });
  expect(command.join(" ")).toContain("report.js");
  expect(command.join(" ")).not.toContain('"');
});

test("a stand-in home shows the real files, and gives back what was made or replaced in it", () => {
  const project = new Project({ "real/.env": "e", "real/.g/settings": "old", "real/.g/ext/theirs/a": "a" });
  standInFor(project.path("real"), project.path("stand-in"), [".g", "ext", "ours"]);
  expect([project.read("stand-in/.env"), project.read("stand-in/.g/ext/theirs/a")]).toEqual(["e", "a"]);

  project.write({ "stand-in/.g/ext/ours/hook": "h", "stand-in/.g/sign-in": "s", "stand-in/.g/next": "new" });
  fs.renameSync(project.path("stand-in/.g/next"), project.path("stand-in/.g/settings"));
  bringBack(project.path("real/.g"), project.path("stand-in/.g"), ["ext", "ours"], project.path("work"));

  expect(["settings", "sign-in", "ext/ours/hook"].map((path) => project.read(`real/.g/${path}`))).toEqual([
    "new",
    "s",
    undefined,
  ]);
});

test.for([
  [undefined, true],
  ["user", true],
  ["sdk", true],
  ["system", false],
  ["loop_wakeup", false],
  ["poll_event", false],
  ["something_new", false],
])("a prompt of Claude Code's from the source %s is the user's: %s", ([source, isUsers]) => {
  const events = reporterFor(["claude"], "/installation").parse("UserPromptSubmit", {
    prompt: "Go on",
    source,
  });
  expect(events).toMatchObject([{ kind: "prompt", isUsers }]);
});

test.for([
  ["codex", "UserPromptSubmit", "SubagentStop", "Stop", { agent_id: "sub" }],
  ["copilot", "userPromptSubmitted", "agentStop", "agentStop", { sessionId: "sub", parentAgentId: "main" }],
] as const)(
  "%s has only paused while a subagent is at work",
  ([agent, prompt, subagentStop, stop, subagent]) => {
    const { parse } = reporterFor([agent], "/installation");
    expect(parse(prompt, { ...subagent, prompt: "Help" })).toEqual([]);
    expect(parse(stop, {})).toMatchObject([{ kind: "pause" }]);
    expect(parse(subagentStop, subagent)).toEqual([]);
    expect(parse(stop, {})).toMatchObject([{ kind: "turn-end" }]);
  },
);

test("nothing comes back from a stand-in home through a link into the workspace", () => {
  const project = new Project({ "work/a": "mine", "real/.g/b": "", "stand-in/.g/a": "the agent's" });
  fs.symlinkSync(project.path("work/a"), project.path("real/.g/a"));
  fs.utimesSync(project.path("work/a"), 0, 0);
  bringBack(project.path("real/.g"), project.path("stand-in/.g"), ["ext"], project.path("work"));
  expect(project.read("work/a")).toBe("mine");
});

test("in a copy, Claude Code has the workspace's memory and choices, and what it adds is the workspace's", () => {
  const state = { theme: "dark", projects: { "/work": { mcpServers: { db: {} }, lastCost: 1 } } };
  const project = new Project({
    ".claude.json": JSON.stringify(state),
    "projects/-work/memory/MEMORY.md": "Use tabs",
    "projects/-copy/earlier.jsonl": "{}",
  });
  vi.stubEnv("CLAUDE_CONFIG_DIR", project.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  const place = { real: "/work", seen: "/copy", folder: "" };

  const { cleanUp } = reporterFor(["claude"], "/installation").instrument(project.path("inbox"), place);
  expect(project.read("projects/-copy/memory/MEMORY.md")).toBe("Use tabs");
  expect(project.read("projects/-work/earlier.jsonl")).toBe("{}");
  const during = JSON.parse(project.read(".claude.json"));
  expect(during.projects["/copy"]).toEqual({ mcpServers: { db: {} } });

  during.projects["/copy"].hasTrustDialogAccepted = true;
  project.write({ ".claude.json": JSON.stringify(during) });
  cleanUp();
  expect(JSON.parse(project.read(".claude.json"))).toMatchObject({
    theme: "dark",
    projects: { "/work": { mcpServers: { db: {} }, lastCost: 1, hasTrustDialogAccepted: true } },
  });
});

test("calls that a hook failed to store are there for the next one", () => {
  const { root } = new Project({});
  const call = { agent: "claude", event: "PostToolUse", root, cwd: root, folder: root } as HookCall;
  const note = (tool: string) =>
    noteUnheldCall({ ...call, payload: { tool_name: tool, tool_input: {} } }, false, []);
  note("First");
  expect(() => takeUnheldCalls(call, () => expect.unreachable("The disk is full"))).toThrow(
    "The disk is full",
  );
  note("Second");

  const stored = [];
  for (const _ of [1, 2]) takeUnheldCalls(call, (effects) => stored.push(...effects));
  expect(stored).toMatchObject([{ summary: "First" }, { summary: "Second" }]);
});

test("a headless Codex gets no hook that could take a request away from the end of its turn", () => {
  const place = { real: "/project", seen: "/project", folder: "" };
  const hooksOf = (...args: string[]) =>
    reporterFor(["codex", ...args], "/installation")
      .instrument("/inbox", place)
      .command.join(" ");
  expect(hooksOf("Fix it")).toContain("anteroom.idle");
  expect(hooksOf("exec", "Fix it")).toContain("hooks.Stop=");
  expect(hooksOf("exec", "Fix it")).not.toContain("anteroom.idle");
});
