import { describe, expect, test } from "vitest";
import { readPolicy } from "../../src/engine/policy";
import { Privacy } from "../../src/evidence/jev/privacy";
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
    const read = { kind: "read", origin: "agent", summary: "", path: "data/a", seq: 1, at: "" } as const;
    expect(new Privacy(policy, [], []).touchesPrivate(read)).toBe(true);

    project.write({ "../../.anteroom/policy.json": "{" });
    expect(readPolicy(project.workspace()).problem).toContain("../../.anteroom/policy.json, line 1");
  });
});
