import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeFolder } from "../support/offline-home";
import { setUpAgent } from "./support/agent";
import { AGENTS } from "./support/install";
import { endTurn, mcp, meanwhile, read, replace, shell, write } from "./support/steps";
import { CLAUDE_READY, openTerminal, trust } from "./support/terminal";

const contents = (folder: string, path: string) => readFileSync(join(folder, path), "utf8");

test("the suite runs as a non-root user with loopback only, and can mount overlays", () => {
  expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
  expect(process.getuid?.()).not.toBe(0);

  const cwd = makeFolder({ "lower/a": "1\n", "upper/.keep": "", "work/.keep": "" });
  const overlay = `--overlay-src lower --overlay upper work ${cwd}/lower`;
  const args = `--dev-bind / / ${overlay} --unshare-pid --proc /proc --cap-drop ALL`.split(" ");
  execFileSync("bwrap", [...args, "sh", "-c", `echo $$ >> ${cwd}/lower/a`], { cwd });
  expect([contents(cwd, "lower/a"), contents(cwd, "upper/a")]).toEqual(["1\n", "1\n2\n"]);
});

test.for(AGENTS)("unguarded, %s follows the script", async (name) => {
  const project = makeFolder({ "src/a.ts": "// first\ngreet();\n", "old.txt": "old\n" }, "my project");
  const echo = { command: "node", args: [join(__dirname, "support/echo-server.mjs")] };
  using agent = await setUpAgent(name, { mcpServers: { echo } });
  let midway: boolean[] = [];
  agent.model.script(
    read("src/a.ts"),
    replace("src/a.ts", "greet();", "hello();"),
    write("src/b.ts", "one\n\ntwo\n"),
    meanwhile(() => {
      midway = ["src/b.ts", "moved.txt"].map((path) => existsSync(join(project, path)));
    }),
    shell("mv old.txt moved.txt && expr 40 + 2002"),
    mcp("echo", "shout", { text: "quietly" }),
    endTurn("All renamed."),
  );

  const { code, stdout, stderr } = await agent.run(project, agent.headless("Rename the greeting"));

  expect(code, stderr).toBe(0);
  expect(stdout).toContain("All renamed.");
  expect(agent.model.text).toContain("Rename the greeting");
  expect(agent.model.results).toEqual(
    ["// first", "", "", "2042", "QUIETLY"].map((part) => expect.stringContaining(part)),
  );
  expect(midway).toEqual([true, false]);
  expect(contents(project, "src/a.ts")).toBe("// first\nhello();\n");
  expect(contents(project, "src/b.ts")).toBe("one\n\ntwo\n");
  expect(contents(project, "moved.txt")).toBe("old\n");
});

test("an assertion that fails between steps fails the test", async () => {
  using agent = await setUpAgent(AGENTS[0] ?? "claude");
  agent.model.script(meanwhile(() => expect("this").toBe("that")));
  await expect(agent.run(makeFolder(), agent.headless("Go"))).rejects.toThrow("expected 'this'");
});

if (AGENTS.includes("claude")) {
  test("Claude Code takes several turns in a terminal, with no questions", async () => {
    const project = makeFolder();
    execFileSync("git", ["init", "-q"], { cwd: project });
    using agent = await setUpAgent("claude");
    agent.model.script(
      write("a.txt", "a\n"),
      endTurn("Wrote it."),
      shell("cp a.txt b.txt"),
      endTurn("Copied."),
    );
    trust("claude", agent.home, project);
    using terminal = openTerminal(agent.home, project, "claude");

    await terminal.waitFor(CLAUDE_READY);
    await terminal.enter("Write a file");
    await terminal.waitFor("Wrote it.");
    expect(existsSync(join(project, "b.txt"))).toBe(false);
    await terminal.enter("Now copy it");
    await terminal.waitFor("Copied.");
    expect(contents(project, "b.txt")).toBe("a\n");
    await terminal.enter("/exit");
    expect(await terminal.exitCode).toBe(0);
  });
}
