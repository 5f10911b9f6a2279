import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI } from "../support/built";
import { writeFiles } from "../support/offline-home";
import { setUpAgent } from "./support/agent";
import { AGENTS } from "./support/install";
import { endTurn, shell, write } from "./support/steps";

const PROMPT = "Remember the marmalade";

test.for(AGENTS)(
  "%s and npm work and save under Landlock, in a new home that holds the workspace",
  async (name) => {
    using agent = await setUpAgent(name);
    const { path: home, env } = agent.home;
    const [root, state] = [join(home, "code/app"), join(home, ".local/share/anteroom")];
    env.ANTEROOM_HOME = state;
    writeFiles(root, { "package.json": { name: "app", version: "1.0.0" } });
    agent.model.script(
      write("new.txt", "one\n"),
      shell(`node -e 'fs.writeFileSync("${root}/package.json", "")'; npm config set fund false && npm pack`),
      shell(`echo escaped > ${root}/package.json`),
      endTurn(),
    );
    // Codex would keep its own sandbox instead, and Copilot would refuse the real path itself.
    const command = agent
      .headless(PROMPT)
      .map((word) =>
        word.replace("workspace-write", "danger-full-access").replace("--allow-all-tools", "--allow-all"),
      );

    const { stdout, stderr } = await agent.run(root, [
      CLI,
      "--json",
      "run",
      "--isolation",
      "copy",
      "--",
      ...command,
    ]);

    expect(JSON.parse(stdout), stderr).toMatchObject({
      exitCode: 0,
      enforced: true,
      request: { text: expect.stringContaining(PROMPT) },
      changes: [{ path: "app-1.0.0.tgz" }, { path: "new.txt" }],
    });
    expect(agent.model.results[1]).toContain("EACCES");
    expect(agent.model.results[2]).toContain("You work in a copy");
    expect(readFileSync(join(root, "package.json"), "utf8")).toContain("app");
    rmSync(state, { recursive: true });
    expect(readFileSync(join(home, ".npmrc"), "utf8")).toContain("fund=false");
    expect(existsSync(join(home, ".npm/_cacache"))).toBe(true);
    expect(execFileSync("grep", ["-rl", PROMPT, home], { encoding: "utf8" })).not.toBe("");
  },
);
