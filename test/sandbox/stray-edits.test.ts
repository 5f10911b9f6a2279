import { chmodSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { DIST, Project } from "../support/project";

/** Stands for Claude Code: it puts each call to the run's hook, and prints what that says. */
const AGENT = `#!${process.execPath}
const inbox = require("path").dirname(process.argv[2].replace("--plugin-dir=", ""));
const answers = JSON.parse(process.env.CALLS).map(([tool_name, tool_input]) => {
  const input = JSON.stringify({ cwd: process.cwd(), tool_name, tool_input });
  const said = require("child_process").execFileSync(process.execPath, ["${DIST}/report.js", inbox, "claude", "PreToolUse"], { input });
  return said.length > 0 ? JSON.parse(said).hookSpecificOutput.permissionDecisionReason : null;
});
console.log(JSON.stringify({ copy: process.cwd(), answers }));`;

test("with no sandbox, hooks turn back an edit of the real workspace and say where to write", async () => {
  const project = new Project({ "src/a": "1\n", "../bin/claude": AGENT });
  chmodSync(project.path("../bin/claude"), 0o755);
  symlinkSync(project.root, project.path("../alias"));
  await project.workspace().store.prepare();
  await project.workspace().store.settings.write("run.sandbox", false);
  const CALLS = JSON.stringify([
    ["Edit", { file_path: project.path("src/a"), old_string: "1", new_string: "2" }],
    ["Write", { file_path: project.path("../alias/src/new"), content: "" }],
    ["Bash", { command: `cd ${project.root} && sed -i s/1/2/ src/a` }],
    ["Write", { file_path: "src/a", content: project.root }],
    ["Bash", { command: `cp ${project.path("src/a")} b` }],
  ]);

  const { stdout } = await project.cli(["run", "--", project.path("../bin/claude")], { env: { CALLS } });

  const { copy, answers } = JSON.parse(stdout);
  expect(answers).toEqual([
    expect.stringContaining(`Edit ${copy}/src/a instead`),
    expect.stringContaining(`Edit ${copy}/src/new instead`),
    expect.stringContaining(`use ${copy} instead`),
    null,
    null,
  ]);
});
