import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { overviewOf } from "../../src/engine/overview";
import { readPolicy } from "../../src/engine/policy";
import { findWorkspaceRoot } from "../../src/engine/workspace-root";
import { Privacy } from "../../src/evidence/jev/privacy";
import { ISOLATIONS } from "../support/isolations";
import { Project } from "../support/project";

const create = (path: string) => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+new\n`;

function monorepo(policy: object | string = {}) {
  const files = {
    ".anteroom/policy.json": typeof policy === "string" ? policy : JSON.stringify(policy),
    ".gitignore": "node_modules\nscratch\n",
    "node_modules/left/index.js": "hoisted\n",
    "packages/shared/index.js": "shared\n",
    "packages/app/index.js": "app\n",
  };
  const project = new Project(files, { git: true });
  const inApp = async (args: string[], input?: string) => {
    const { stdout } = await project.cli(["--json", ...args], { cwd: project.path("packages/app"), input });
    return JSON.parse(stdout);
  };
  return { project, inApp };
}

describe("from a folder of a repository", () => {
  test.each(ISOLATIONS)("a first run in %s has the whole repository, and its policy", async (isolation) => {
    const { project, inApp } = monorepo({ protectedPaths: ["/packages/shared"] });
    const script =
      "cat ../shared/index.js ../../node_modules/left/index.js > got; echo more >> ../shared/index.js";
    const held = await inApp(["run", "--isolation", isolation, "--", "sh", "-ec", script]);
    expect(held).toMatchObject({ state: "denied", findings: [{ path: "packages/shared/index.js" }] });
    expect(await project.json("list")).toMatchObject([{ id: held.id }]);
    await inApp(["commit", held.id, "--only", "got"]);
    expect(project.read("packages/app/got")).toBe("shared\nhoisted\n");
  });

  test("an empty .git on the way up, as Codex's sandbox leaves one, is not the top", async () => {
    const { project, inApp } = monorepo({ protectedPaths: ["/packages/app"] });
    mkdirSync(project.path("packages/app/.git"));
    const held = await inApp(["propose"], create("a"));
    expect(held).toMatchObject({ state: "denied", findings: [{ path: "packages/app/a" }] });
  });

  test.each([
    ["a plain patch", create("a"), "packages/app/a"],
    ["a git patch", `diff --git a/a b/a\nnew file mode 100644\n${create("a")}`, "a"],
    ["a patch that names the folder", create("packages/app/a"), "packages/app/a"],
    [
      "a patch for a file that only the top has",
      "--- .gitignore\n+++ .gitignore\n@@\n-scratch\n+b\n",
      ".gitignore",
    ],
  ])("%s goes where its author meant", async (_name, patch, path) => {
    expect((await monorepo().inApp(["propose"], patch)).changes).toMatchObject([{ path }]);
  });

  test("hooks that are connected there hold an edit anywhere in the repository", async () => {
    const { project, inApp } = monorepo();
    await inApp(["connect", "claude", "--hooks", "--yes"]);
    const input = JSON.stringify({
      cwd: project.path("packages/app"),
      tool_name: "Write",
      tool_input: { file_path: project.path("packages/shared/a"), content: "a" },
    });
    await project.cli(["hook", "claude", "PreToolUse", "--wait", "1"], { input });
    const [{ id }] = await project.json("list");
    expect((await project.json("show", id)).changes).toMatchObject([{ path: "packages/shared/a" }]);
  });

  test("the MCP server serves the repository, and says where paths start", async () => {
    const { project } = monorepo();
    const params = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "a", version: "1" },
    };
    const server = project.start(["mcp", "--from", project.path("packages/app")], { cwd: project.temp });
    const ask = async (id: number, method: string, params: object) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
      return String(await once(server.stdout, "data"));
    };
    expect(await ask(1, "initialize", params)).toContain("paths start from the top of the project.");
    expect(await ask(2, "tools/call", { name: "anteroom_list", arguments: {} })).toContain("packages");
  });

  test("a folder stays a workspace of its own if it has been one, has a policy, or is ignored", async () => {
    const { project, inApp } = monorepo();
    project.write({ "packages/own/.anteroom/policy.json": "{}", "scratch/a": "", "packages/app/src/a": "" });
    await inApp(["-C", ".", "propose"], create("a"));
    const roots = {
      "packages/app/src": "packages/app",
      "packages/own": "packages/own",
      scratch: "scratch",
      packages: "",
    };
    for (const [folder, root] of Object.entries(roots))
      expect(findWorkspaceRoot(project.path(folder), project.stateFolder)).toBe(project.path(root));
  });

  test("a repository that holds the home folder is no workspace", async () => {
    const { project } = monorepo();
    const cwd = project.path("packages");
    const { stdout } = await project.cli(["--json", "status"], { cwd, env: { HOME: project.root } });
    expect(JSON.parse(stdout).workspace).toBe(cwd);
  });
});

describe("a workspace that -C narrows", () => {
  test("is under the repository's policy as well as its own", async () => {
    const { project, inApp } = monorepo({
      protectedPaths: ["/packages/*/locked", "/top", "*.pem", "!packages/app/public.pem"],
      agentPaths: { patch: ["/packages", "!outside"] },
    });
    project.write({ "packages/app/.anteroom/policy.json": '{ "protectedPaths": ["/own", "!locked"] }' });
    const patch = ["a.pem", "locked", "outside", "own", "public.pem", "top"].map(create).join("");
    const { findings } = await inApp(["-C", ".", "propose"], patch);
    expect(findings.filter(({ severity }: { severity: string }) => severity === "deny")).toMatchObject([
      { path: "a.pem" },
      { path: "locked" },
      { path: "outside", message: expect.stringContaining("../../.anteroom/policy.json") },
      { path: "own" },
    ]);
  });

  test("keeps the repository's profile, team rules and unshared paths, and names its broken policy", () => {
    const { project } = monorepo({
      profile: "strict",
      rules: ["No SQL."],
      unsharedPaths: ["/packages/app/data"],
    });
    project.root = project.path("packages/app");
    const { policy } = readPolicy(project.workspace());
    expect(policy).toMatchObject({ profile: "strict", rules: ["No SQL."] });
    expect(overviewOf(project.workspace()).profile).toBe("strict");
    const read = { kind: "read", origin: "agent", summary: "", path: "data/a", seq: 1, at: "" } as const;
    expect(new Privacy(policy, [], []).touchesPrivate(read)).toBe(true);

    project.write({ "../../.anteroom/policy.json": "{" });
    expect(readPolicy(project.workspace()).problem).toContain("../../.anteroom/policy.json, line 1");
  });
});
