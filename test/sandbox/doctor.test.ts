import { chmodSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { hasLandlock } from "../support/isolations";
import { startJevServer } from "../support/jev-server";
import { Project } from "../support/project";

test.runIf(hasLandlock)(
  "doctor names the guard, git, agents and Jev, each with its next step and no secret",
  async () => {
    const project = new Project({}, { git: true });
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    const programs = {
      bwrap: `echo "bwrap: refused in $HOME for ${token}" >&2; exit 1`,
      claude: `echo "2.1.7 (Claude Code) ${token}"`,
      codex: "echo codex-cli 0.9.1",
      gemini: "exit 1",
    };
    for (const [name, script] of Object.entries(programs)) {
      project.write({ [`../bin/${name}`]: `#!/bin/sh\n${script}\n` });
      chmodSync(project.path(`../bin/${name}`), 0o755);
    }
    symlinkSync(which.sync("git"), project.path("../bin/git"));
    const jev = await startJevServer();
    Object.assign(project.env, jev.env, { PATH: project.path("../bin") });
    await project.json("connect", "claude", "--hooks", "--yes");
    await project.json("config", "set", "jev.mode", "advise");

    const report = await project.json("doctor");
    await jev.close();
    const checks = Object.fromEntries(report.checks.map((check) => [check.name, check]));

    expect(report).toMatchObject({ code: 0, isolation: "copy", enforced: true });
    expect(checks).toMatchObject({
      Guard: {
        isFine: true,
        summary: expect.stringMatching(/Landlock.*refused in ~ for \[REDACTED]/),
        step: expect.stringContaining("bubblewrap"),
      },
      Git: { isFine: true, summary: expect.stringMatching(/^Version 2\./) },
      "Claude Code": {
        isFine: false,
        summary: expect.stringMatching(/2\.1\.7.*not been heard/),
        step: expect.any(String),
      },
      Codex: { isFine: false, summary: expect.stringMatching(/0\.9\.1.*keeps its own sandbox/) },
      "Gemini CLI": { isFine: false },
      Jev: { isFine: true, summary: expect.stringContaining("answered") },
    });

    await project.json("config", "set", "run.sandbox", "false");
    const { stdout } = await project.cli(["doctor"]);
    expect(stdout).toMatch(/!! +Guard +Weaker.*\n +Next: Run: anteroom config set run.sandbox true/);
    expect(stdout).toMatch(/!! +Jev +Jev could not be reached/);
    for (const secret of [token, jev.env.TYPESAFE_API_KEY, project.env.HOME])
      expect(JSON.stringify(report) + stdout).not.toContain(secret);
  },
);
