import { execFileSync, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test, vi } from "vitest";
import { findAgents } from "../../src/agents/connect/connect";
import { withEntries } from "../../src/agents/connect/json-entries";
import { launchersIn, writeLaunchers } from "../../src/agents/connect/launchers";
import { AGENT_NAMES } from "../../src/agents/names";
import { DIST } from "../support/built";
import { snapshot } from "../support/project";
import { HELLO, HookedProject } from "./support";

const SETTINGS = "../home/.claude/settings.json";
const MINE = `\ufeff{\r
\t// Mine\r
\t"hooks": {\r
\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] // loud\r
\t},\r
\t"model": "opus", /* for now */\r
}\r
`;

const filesIn = (folder: string) =>
  Object.entries(snapshot(folder)).filter(([, entry]) => entry !== "folder");

function hookLine(project: HookedProject, event: string): string {
  return parse(project.read(SETTINGS)).hooks[event].at(-1).hooks[0].command;
}

test("connect keeps what is there, through a link, and disconnect gives back the very bytes", async () => {
  const project = new HookedProject({ "../dotfiles/settings.json": MINE, "../home/.claude/keep": "" });
  fs.symlinkSync(project.path("../dotfiles/settings.json"), project.path(SETTINGS));

  const unasked = await project.cli(["connect", "claude", "--hooks"]);
  expect(unasked).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Change .*settings\.json[\s\S]*\+.*PreToolUse[\s\S]*--yes/),
  });
  expect(project.read(SETTINGS)).toBe(MINE);

  await project.json("connect", "claude", "--hooks", "--yes");
  const connected = project.read(SETTINGS);
  expect(parse(connected).hooks.Stop).toHaveLength(2);
  expect(connected).not.toMatch(/[^\r]\n/);
  expect(await project.json("connect", "claude", "--hooks")).toMatchObject({ code: 0, files: [] });

  await project.json("disconnect", "claude");
  expect(project.read(SETTINGS)).toBe(MINE);
  expect(fs.lstatSync(project.path(SETTINGS)).isSymbolicLink()).toBe(true);
});

test("a link whose target is still to come stays a link", async () => {
  const project = new HookedProject({ "../home/.claude/keep": "" });
  fs.symlinkSync("../dotfiles/claude.json", project.path(SETTINGS));
  await project.json("connect", "claude", "--hooks", "--yes");
  expect(fs.lstatSync(project.path(SETTINGS)).isSymbolicLink()).toBe(true);
  expect(project.read("../home/dotfiles/claude.json")).toContain("PreToolUse");
});

test("the user's own entries stay, however much they sound like Anteroom's", async () => {
  const file = "../home/.gemini/settings.json";
  const project = new HookedProject();
  const commands = ["~/bin/anteroom-hook-log", "~/bin/anteroom-hook.sh", "node ~/anteroom-hook/main.js"];
  const mine = JSON.stringify({
    hooks: { AfterTool: commands.map((command) => ({ hooks: [{ type: "command", command }] })) },
    mcpServers: { anteroom: { command: launchersIn(project.stateFolder).mcp } },
  });
  project.write({ [file]: mine });
  expect(await project.json("connect", "gemini")).toMatchObject({ code: 0, files: [] });
  await project.json("connect", "gemini", "--hooks", "--yes");
  await project.json("disconnect", "gemini");
  expect(project.read(file)).toBe(mine);
});

test("entries that another program has reordered and respelled are still whole", async () => {
  const project = await HookedProject.with(["claude"]);
  const reversed = (_key, value) =>
    value.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const rewritten = JSON.stringify(JSON.parse(project.read(SETTINGS), reversed));
  project.write({ [SETTINGS]: rewritten.replaceAll("&", "\\u0026").replaceAll("/", "\\/") });
  expect((await project.json("status")).agents).toMatchObject([{ state: "unheard" }]);
  await project.json("disconnect", "claude");
  expect(project.read(SETTINGS) ?? "").not.toContain("anteroom");
});

test("adding entries and removing them again changes no value and loses no comment", () => {
  const entries = [
    { section: "hooks", key: "Stop", value: { command: "OURS" }, isItem: true },
    { section: "mcpServers", key: "anteroom", value: { command: "OURS" }, isItem: false },
  ];
  const gap = fc.constantFrom("", " ", "\n  ", " // note\n", "\n  // note\n  ", " /* note */ ");
  const documents = [
    "{ }",
    '{ "a" : "http://x" }',
    '{ "a" : 1 , }',
    '{ "hooks" : { "Stop" : [ 1 , 2 ] } }',
    '{ "hooks" : { "Start" : [ 1 ] , } , "mcpServers" : { "x" : 1 } }',
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...documents),
      fc.array(gap, { minLength: 30, maxLength: 30 }),
      (document, gaps) => {
        const original = document.replace(/ /g, () => gaps.pop() ?? "");
        const isOurs = (text: string) => text.includes("OURS");
        const added = withEntries("f", original, entries, isOurs);
        expect(parse(added).hooks.Stop.at(-1)).toEqual({ command: "OURS" });
        expect(withEntries("f", added, entries, isOurs)).toBe(added);
        const removed = withEntries("f", added, [], isOurs);
        expect(parse(removed)).toEqual(parse(original));
        expect(removed.split("note")).toHaveLength(original.split("note").length);
      },
    ),
  );
});

test.for([
  ['{ "hooks": ', "not valid JSON"],
  ['{ "hooks": [] }', 'something else at "hooks"'],
  [Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
])("a configuration that cannot be added to is left alone: %#", async ([content, cause]) => {
  const project = new HookedProject({ [SETTINGS]: content });
  expect(await project.json("connect", "claude", "--hooks", "--yes")).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(cause) },
  });
  expect(fs.readFileSync(project.path(SETTINGS))).toEqual(Buffer.from(content));
  expect((await project.json("status")).agents).toEqual([]);
});

test("each default route changes no configuration, but for Cursor's", async () => {
  const project = new HookedProject();
  const results = [];
  for (const agent of AGENT_NAMES) results.push(await project.json("connect", agent, "--yes"));
  expect(results.map(({ agent, route, files }) => `${agent} ${route} ${files.length}`)).toEqual([
    "claude run 0",
    "codex run 0",
    "gemini run 0",
    "copilot run 0",
    "vscode staging 0",
    "cursor staging 2",
    "opencode run 0",
  ]);
  expect(parse(project.read("../home/.cursor/mcp.json")).mcpServers.anteroom.command).toBe(
    launchersIn(project.stateFolder).mcp,
  );
  expect(await project.json("connect", "cursor", "--hooks")).toMatchObject({ code: 2 });
  expect(await project.cli(["connect", "claude"], { env: { ANTEROOM_RUN: "abc" } })).toMatchObject({
    code: 4,
  });
});

test("hooks stay until the last workspace is disconnected, and uninstalling takes them all out", async () => {
  const project = new HookedProject({ [SETTINGS]: MINE, "../second/a": "" });
  const before = filesIn(project.env.HOME);
  for (const agent of AGENT_NAMES)
    await project.json("connect", agent, "--yes", ...(agent === "cursor" ? [] : ["--hooks"]));
  await project.json("-C", project.path("../second"), "connect", "claude", "--hooks");

  expect(await project.json("disconnect", "claude")).toMatchObject({ files: [] });
  expect(await project.claude("PreToolUse-Write").answer).toBeUndefined();

  execFileSync(process.execPath, [join(DIST, "uninstall.js")], { env: project.env });
  expect(filesIn(project.env.HOME)).toEqual(before);
  expect((await project.json("status")).agents).toEqual([]);
});

test("status calls an agent reporting only once its hook has run, and says what to do", async () => {
  const project = await HookedProject.with(["codex"]);
  expect((await project.cli(["status"])).stdout).toMatch(/Codex: hooks, not heard from yet\. .*\/hooks/);
  await project.hook("codex", "SessionStart", { cwd: project.root }).answer;
  expect((await project.json("status")).agents).toMatchObject([{ state: "reporting", advice: null }]);
  project.write({ "../home/.codex/hooks.json": "{}" });
  expect((await project.json("status")).agents).toMatchObject([
    { state: "broken", advice: expect.stringContaining("connect codex --hooks") },
  ]);
});

test("status stops calling Claude Code reporting once a setting turns its hooks off", async () => {
  const project = await HookedProject.with(["claude"]);
  await project.hook("claude", "SessionStart", { cwd: project.root }).answer;
  project.write({ ".claude/settings.json": '\ufeff{ "disableAllHooks": true }' });
  expect((await project.json("status")).agents).toMatchObject([
    { state: "broken", advice: expect.stringContaining(project.path(".claude/settings.json")) },
  ]);
  project.write({ ".claude/settings.local.json": '{ "disableAllHooks": false }' });
  expect((await project.json("status")).agents).toMatchObject([{ state: "reporting" }]);
});

test.for([
  [
    "gemini",
    "../home/.gemini/settings.json",
    (was) => JSON.stringify({ ...JSON.parse(was), hooksConfig: { enabled: false } }),
  ],
  ["gemini", ".gemini/settings.json", () => '{ "hooksConfig": { "disabled": ["other", "anteroom"] } }'],
  ["copilot", ".github/copilot/settings.json", () => '{ "disableAllHooks": true }'],
  ["codex", "../home/.codex/config.toml", () => "\ufeff[features]\r\nhooks = false\r\n"],
  [
    "codex",
    "../home/.codex/config.toml",
    (_, home) => `[hooks.state.'${home}/.codex/hooks.json:pre_tool_use:0:0']\nenabled = false\n`,
  ],
])("status follows a switch of %s in %s, both ways", async ([agent, file, switchedOff]) => {
  const project = await HookedProject.with([agent]);
  const was = project.read(file) ?? "";
  project.write({ [file]: switchedOff(was, project.env.HOME) });
  expect((await project.json("status")).agents).toMatchObject([
    { state: "broken", advice: expect.stringMatching(RegExp(`hooks are off.*${project.path(file)}`)) },
  ]);
  project.write({ [file]: was });
  expect((await project.json("status")).agents).toMatchObject([{ state: "unheard" }]);
});

describe("the launchers", () => {
  function runLine(project: HookedProject, event: string, fixture: string) {
    const input = JSON.stringify(project.payload(fixture, { tool_input: {} }));
    // The agent knows neither Node nor the state folder.
    return spawnSync("/bin/sh", ["-c", hookLine(project, event)], {
      input,
      env: { HOME: project.env.HOME },
      encoding: "utf8",
    });
  }

  test("follow an update, block when Anteroom crashes, and do nothing once it is gone", async () => {
    const project = await HookedProject.with(["claude"]);
    const edit = () => runLine(project, "PreToolUse", "claude/PreToolUse-Edit");
    expect(edit()).toMatchObject({ status: 0, stdout: expect.stringContaining('"deny"') });

    project.write({ "../it's new/cli.js": "process.kill(process.pid, 'SIGKILL')" });
    writeLaunchers(project.stateFolder, project.path("../it's new"));
    expect(edit()).toMatchObject({ status: 2, stderr: expect.stringContaining("denied") });
    expect(runLine(project, "UserPromptSubmit", "claude/UserPromptSubmit-none").status).not.toBe(2);

    fs.rmSync(project.path("../it's new"), { recursive: true });
    expect(edit()).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect((await project.json("status")).agents).toMatchObject([{ state: "broken" }]);
    fs.rmSync(project.stateFolder, { recursive: true });
    expect(edit()).toMatchObject({ status: 0, stdout: "", stderr: "" });
  });

  test("stop waiting once the agent is killed, so that a commit writes the edit itself", async () => {
    const project = await HookedProject.with(["claude"]);
    project.write({ "../payload": JSON.stringify(project.payload("claude/PreToolUse-Edit")) });
    const script = `child_process.execFile("/bin/sh", ["-c", process.argv[1]]).stdin.end(fs.readFileSync("../payload"))`;
    const agent = spawn(process.execPath, ["-e", script, hookLine(project, "PreToolUse")], {
      cwd: project.root,
      env: project.env,
    });
    const { id } = await project.waiting();
    agent.kill("SIGKILL");
    await expect.poll(() => project.review(id).live, { timeout: 60_000 }).toBe(false);
    expect(await project.json("commit", id)).toMatchObject({ state: "committed" });
    expect(project.read("src/a.ts")).toBe(HELLO);
  });

  test("for Windows leave standard input to Anteroom, and take a percent sign as it is", () => {
    const project = new HookedProject();
    const { hook } = writeLaunchers(project.stateFolder, project.path("100%"), "win32");
    const lines = fs.readFileSync(hook, "utf8").split("\r\n");
    expect(lines.filter((line) => line.startsWith("chcp"))).toEqual([expect.stringContaining("<nul")]);
    expect(lines).toContain(`"${process.execPath}" "${project.path("100%%/cli.js")}" hook %*`);
  });

  test("the wrapper guards a conversation, passes its streams through, and leaves other commands alone", async () => {
    const project = await HookedProject.with(["claude"]);
    const { wrapper } = launchersIn(project.stateFolder);
    const input = Buffer.from([0, 255, 10, 13, 65]);
    const wrap = (file: string, flag: string) =>
      spawnSync(wrapper, ["sh", "-c", `tee ${file}; exit 7`, flag], {
        input,
        cwd: project.root,
        env: project.env,
      });

    expect(wrap("held", "stream-json")).toMatchObject({ status: 7, stdout: input });
    expect(wrap("direct", "auth")).toMatchObject({ status: 7, stdout: input });
    expect(project.transactions()).toMatchObject([{ state: "pending" }]);
    writeLaunchers(project.stateFolder, project.path("../gone"));
    expect(wrap("later", "stream-json")).toMatchObject({ status: 7, stdout: input });
    expect(fs.readdirSync(project.root).sort()).toEqual(["direct", "later", "src"]);
  });
});

test("the user's agents are found, each with its default route", () => {
  const project = new HookedProject({ "bin/codex": "", "../home/.cursor/argv.json": "" });
  fs.chmodSync(project.path("bin/codex"), 0o755);
  vi.stubEnv("PATH", project.path("bin")).stubEnv("HOME", project.env.HOME);
  const found = findAgents();
  vi.unstubAllEnvs();
  expect(found).toMatchObject([
    { agent: "codex", route: "run", command: "codex" },
    { agent: "cursor", route: "staging" },
  ]);
});

test("hooks that hold edits but cannot wake the agent, as an earlier version set them, are working", async () => {
  const project = await HookedProject.with(["codex"]);
  const file = `${project.env.HOME}/.codex/hooks.json`;
  const { hooks } = JSON.parse(fs.readFileSync(file, "utf8"));
  expect(JSON.stringify(hooks.Stop[0].hooks.pop())).toContain("anteroom.idle");
  expect(hooks.PreToolUse[0].hooks[0].onFailure).toBe("block");
  delete hooks.PreToolUse[0].hooks[0].onFailure;
  fs.writeFileSync(file, JSON.stringify({ hooks }));
  await project.json("connect", "cursor", "--yes");
  const servers = "../home/.cursor/mcp.json";
  expect(project.read(servers)).toContain('"--from"');
  project.write({ [servers]: project.read(servers).replace('"--from"', '"-C"') });
  expect((await project.json("status")).agents).toMatchObject([{ state: "unheard" }, { state: "unheard" }]);
});
