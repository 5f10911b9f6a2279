import { expect, test } from "vitest";
import { hasMount } from "../support/isolations";
import { Project } from "../support/project";

test.runIf(hasMount)("whatever the command, it is kept from the agents' daemons", async () => {
  const project = new Project({ a: "1\n" });
  project.write({ "../home/.codex/app-server-control/app-server-control.sock": "" });
  const script = "{ ls ~/.codex/app-server-control; env | grep -E '^(CLAUDE_CODE|CODEX)_' | sort; } > seen";
  await project.json("commit", (await project.run(script, "mount")).id);
  expect(project.read("seen")).toBe("CLAUDE_CODE_DISABLE_AGENT_VIEW=1\nCODEX_EXEC_SERVER_URL=\n");
});

test.for([
  ["codex --remote unix://", "--remote"],
  ["opencode attach http://localhost:4096", "attach"],
  ["opencode run --attach=http://localhost:4096 Fix", "--attach"],
  ["copilot --connect", "--connect"],
])("%s is refused, as its edits could not be held", async ([line, word]) => {
  const { code, stderr } = await new Project({}).cli(["run", "--", "env", ...line.split(" ")]);
  expect(code).not.toBe(0);
  expect(stderr).toContain(`Run it without ${word}.`);
});
