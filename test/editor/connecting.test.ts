import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUpAgent } from "../agents/support/agent";
import { endTurn, shell, write } from "../agents/support/steps";
import { writeFiles } from "../support/offline-home";
import { startEditor } from "./support/editor";
import { Repository, Reviewer } from "./support/reviewer";

test("a new user is offered their agent, connects its hooks, decides an edit, and disconnects", async () => {
  using agent = await setUpAgent("claude");
  const { home } = agent;
  const ownSettings = '{\n  "env": { "MINE": "1" }\n}\n';
  writeFiles(home.path, { ".claude/settings.json": ownSettings });
  const settings = () => readFileSync(join(home.path, ".claude/settings.json"), "utf8");
  const project = new Repository(home, { "a.txt": "a\n" });
  await using editor = await startEditor({ home });
  const reviewer = new Reviewer(await editor.open(project.root));
  const { window } = reviewer;
  await reviewer.started();

  await window.answerNotification("can hold the edits of Claude Code", "Connect Agent");
  await window.pick("Claude Code");
  await window.pick("Hooks");
  await reviewer.proposedSide.getByText("anteroom-hook").first().waitFor();
  await reviewer.picture("connect-agent");
  expect(settings()).toBe(ownSettings);
  await window.pick("Make This Change");
  await expect.poll(settings).toMatch(/"MINE".*anteroom-hook/s);
  await reviewer.seeStatus("Not guarding");

  agent.model.script(write("new.txt", "new\n"), endTurn("Done."));
  const finished = agent.run(project.root, agent.headless("Add a file"));
  await reviewer.openWaiting("Add a file");
  await reviewer.picture("hooked-edit");
  expect(existsSync(join(project.root, "new.txt"))).toBe(false);
  await reviewer.press(/^Commit/);
  await finished;
  await reviewer.seeState("Committed");
  expect(project.read("new.txt")).toBe("new\n");
  await reviewer.seeStatus("Weaker guard");

  await window.command("Anteroom: Check This Machine (Doctor)");
  await window.page.locator(".tab.active", { hasText: "Anteroom Doctor" }).waitFor();
  expect(await window.copyActiveEditor()).toMatch(/Guard +Enforced by.*Claude Code +Version.*last reported/s);
  await reviewer.picture("doctor");

  // A stand-in, which only says that it ran.
  writeFiles(home.bin, { dropdb: "#!/bin/sh\necho dropped\n" });
  chmodSync(join(home.bin, "dropdb"), 0o755);
  agent.model.script(shell("dropdb shop"), shell("dropdb shop"), endTurn("Done."));
  // Anteroom's yes never stands in for the agent's own permission.
  const dropping = agent.run(project.root, [...agent.headless("Start afresh"), "--allowedTools", "Bash"]);
  await reviewer.seeStatus("Allow a command?");
  await reviewer.picture("command-question");
  await window.answerNotification("wants to run “dropdb shop”", "More…");
  await reviewer.picture("command-question-in-full");
  await window.answerDialog("Always Allow");
  await dropping;
  expect(agent.model.results).toEqual([
    expect.stringContaining("dropped"),
    expect.stringContaining("dropped"),
  ]);

  const connected = settings();
  for (const edited of [ownSettings, { ...JSON.parse(connected), disableAllHooks: true }]) {
    writeFiles(home.path, { ".claude/settings.json": edited });
    await reviewer.seeStatus("Needs attention");
    writeFiles(home.path, { ".claude/settings.json": connected });
    await reviewer.seeStatus("Weaker guard");
  }

  await window.command("Anteroom: Disconnect Agent");
  await window.pick("Claude Code");
  await window.pick("Make This Change");
  await expect.poll(settings).toBe(ownSettings);
  await reviewer.seeStatus("Not guarding");
});
