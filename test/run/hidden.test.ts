import { describe, expect, test } from "vitest";
import { whyHidden } from "../../src/agents/hook/hidden-reads";
import { screenCommand } from "../../src/agents/shell/screen";
import { commit } from "../../src/engine/commit";
import { discard } from "../../src/engine/decisions";
import { readPolicy } from "../../src/engine/policy";
import { shellCommand, tryCommand } from "../../src/engine/try";
import { POLICY_PATH } from "../../src/model/policy";
import { open, refusal, write } from "../engine/support";
import { denied, HookedProject } from "../hooks/support";
import { inProcess } from "../staging/client";
import { ISOLATIONS } from "../support/isolations";
import { LiveShell } from "../support/live-shell";

const POLICY = { [POLICY_PATH]: '{"hiddenPaths": [".env.production", "*.key"]}' };
const TRACKED = { ".gitignore": ".env*\ncache/\n", "config/open": "1\n", a: "1\n" };
/** One is ignored, one is in an ignored folder, and one is only untracked. */
const SECRETS = { ".env.production": "TOP=hush\n", "cache/a.key": "hush\n", "config/B.KEY": "hush\n" };

function withSecrets() {
  const opened = open({ ...TRACKED, ...POLICY }, { git: true });
  opened.project.write(SECRETS);
  return opened;
}

describe.each(ISOLATIONS)("hidden paths in %s isolation", (isolation) => {
  test("never reach the shadow, are not deleted with their folder, and cannot be written", async () => {
    const { project, workspace } = open(TRACKED, { git: true });
    project.write(SECRETS);
    // A shadow from before the policy has them.
    await project.run("grep hush config/B.KEY", isolation);
    project.write(POLICY);
    const shell = await LiveShell.start(project, isolation);
    const leaks = () => shell.do("grep -rl hush . || true");
    project.write({ "later.key": "hush\n", a: "2\n" });
    await shell.sees("a", "2");
    expect(await leaks()).toBe("");

    await shell.do("echo TOP=guess > .env.production");
    const written = await shell.review({
      state: "denied",
      changes: [{ path: ".env.production", kind: "create" }],
      hiddenAreReadable: isolation === "copy",
    });
    expect(written.findings[0]).toMatchObject({ rule: "hidden-path" });
    await expect(commit(workspace, written)).rejects.toMatchObject(refusal("denied"));
    await discard(workspace, written);
    await shell.sees(".env.production", undefined);

    await shell.do("rm -r config cache");
    const held = await shell.end();
    expect(held).toMatchObject({ state: "pending", changes: [{ path: "config/open" }], ignored: [] });
    expect(await tryCommand(workspace, held, { ...shellCommand("! grep -r hush ."), isolation })).toBe(0);
    await commit(workspace, held);
    for (const [path, content] of Object.entries(SECRETS)) expect(project.read(path)).toBe(content);
    expect(project.sh("grep -rlx 'TOP=hush' $ANTEROOM_HOME || true")).toBe("");
  });
});

test("the staging tools and propose neither show nor change them", async () => {
  const { project, offer } = withSecrets();
  project.sh("ln -s .env.production link");
  const { ok, refused } = inProcess(project);
  for (const path of [...Object.keys(SECRETS), "link"])
    expect(await refused("read", { path })).toContain("hidden");
  expect(await ok("list", { path: "config" })).toBe("config/open");
  for (const path of [".", "cache"])
    expect(await ok("search", { pattern: "hush", path })).not.toMatch(/key|TOP/i);
  for (const edit of [write(".env.production", "x"), { kind: "delete", path: "config" }])
    await expect(offer(edit)).rejects.toMatchObject(refusal("denied", POLICY_PATH));
});

test("a hook refuses to read them, and a search only if it would come to one", async () => {
  const project = await HookedProject.with(["claude"], { ...TRACKED, ...POLICY, ...SECRETS });
  const call = (tool_name: string, tool_input: object) =>
    project.claude("PreToolUse-Bash", { tool_name, tool_input }).answer;
  expect(denied(await call("Read", { file_path: project.path(".env.production") }))).toContain("is hidden");
  expect(await call("Read", { file_path: project.path("a") })).toBeUndefined();

  const search = (input: object) => whyHidden(project.root, project.root, { name: "Grep", input });
  for (const input of [{}, { path: "config" }, { path: "cache" }, { glob: ".env*" }, { path: ".." }])
    expect(search(input), JSON.stringify(input)).toContain("would read");
  for (const input of [{ glob: "*.{ts,js}" }, { glob: "!*.key" }, { path: "a" }])
    expect(search(input), JSON.stringify(input)).toBeUndefined();
});

test("a hook refuses a command that is given one, and not one that only says its name", async () => {
  const { project, workspace } = withSecrets();
  const outcome = async (command: string) =>
    (await screenCommand(workspace, { command, dialect: "bash", cwd: project.root, request: null })).outcome;
  for (const command of [
    "cat .env*",
    "cd config && sed -n 1p B.KEY",
    "wc < cache/a.key",
    "echo > .env.production",
    "node --env-file=.env.production a",
  ])
    expect(await outcome(command), command).toBe("deny");
  for (const command of [
    "echo .env.production >> .gitignore",
    "ls -l config/*",
    "cat *",
    "git commit -m 'Hide a.key'",
    "grep -r x . --exclude .env.production",
  ])
    expect(await outcome(command), command).toBe("allow");
});

test("to name a file that git tracks is a problem with the policy", () => {
  const { project, workspace } = withSecrets();
  expect(readPolicy(workspace).problem).toBeUndefined();
  project.sh("git add config");
  expect(readPolicy(workspace).problem).toContain("names config/B.KEY, which git tracks");
});
