// These strings are only ever screened. Nothing here runs them.
import { expect, onTestFinished, test, vi } from "vitest";
import { screenCommand } from "../../src/agents/shell/screen";
import { configure } from "../../src/engine/configure";
import { startJevServer } from "../support/jev-server";
import { type Files, Project } from "../support/project";

const DOUBTFUL = "git reset --hard";

async function setUp(mode: string, files: Files = {}) {
  const project = new Project(files);
  const jev = await startJevServer();
  onTestFinished(() => jev.close());
  const workspace = project.workspace(jev.access);
  await configure(workspace, "jev.mode", mode);
  const request = { text: "Fix the login form", source: "user" } as const;
  const screen = (command: string) =>
    screenCommand(workspace, { command, dialect: "bash", cwd: project.root, request });
  return { project, jev, workspace, screen };
}

test("everyday and plainly harmful commands cost no call", async () => {
  const { jev, screen, project } = await setUp("enforce");
  for (const command of ["rm -rf node_modules", "git commit -m fix", "npm test"])
    expect((await screen(command)).outcome).toBe("allow");
  expect(await screen(`rm -rf ${project.stateFolder}`)).toEqual({
    outcome: "deny",
    reason: "This command changes Anteroom's own state.",
  });
  expect(jev.requests).toEqual([]);
});

test("with Jev off, a doubtful command is left to the agent's own prompt", async () => {
  const { jev, screen } = await setUp("off");
  expect(await screen(DOUBTFUL)).toEqual({ outcome: "allow", reason: expect.stringContaining("Jev is off") });
  expect(jev.requests).toEqual([]);
});

test.for([
  ["enforce", 0.29, "allow"],
  ["enforce", 0.3, "hold"],
  ["enforce", 0.8, "deny"],
  ["advise", 0.99, "hold"],
] as const)("in %s, a yes at %d means %s", async ([mode, yes, outcome]) => {
  const { jev, screen } = await setUp(mode);
  jev.reply({ answers: { oversteps: yes } });
  expect((await screen(DOUBTFUL)).outcome).toBe(outcome);
});

test("what is sent and logged has no secret in it", async () => {
  const { jev, screen, workspace } = await setUp("advise");
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  await screen(`git push -f https://${token}@example.com/shop.git topic`);
  expect(jev.requests[0].body.state).toMatchObject({
    request: "Fix the login form",
    command: expect.stringContaining("[REDACTED]"),
  });
  const entry = workspace.store.audit.entries().at(-1);
  expect(entry).toMatchObject({ event: "jev-asked", summary: expect.stringContaining("git push -f") });
  expect(jev.requests[0].text + entry?.summary).not.toContain(token);
});

test("a failure, a missing key and a file that is never shared each hold the command", async () => {
  const policy = { ".anteroom/policy.json": '{"unsharedPaths":["payroll"]}' };
  const { jev, screen, project, workspace } = await setUp("enforce", policy);
  const held = (why: string) => ({ outcome: "hold", reason: expect.stringContaining(why) });
  expect(await screen("rm -r payroll/2024")).toEqual(held("never shared"));
  const keyless = screenCommand(project.workspace(), {
    command: DOUBTFUL,
    dialect: "bash",
    cwd: ".",
    request: null,
  });
  expect(await keyless).toEqual(held("no API key"));
  expect(jev.requests).toEqual([]);

  jev.reply({ status: 529 });
  expect(await screen(DOUBTFUL)).toEqual(held("overloaded"));
  expect(workspace.store.audit.entries().at(-1)?.event).toBe("jev-failed");
});

test("calls made at once keep to the budget, which is whole again the next day", async () => {
  const { jev, screen, workspace } = await setUp("advise");
  await configure(workspace, "jev.shellCallsPerDay", 2);
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const results = await Promise.all([1, 2, 3].map(() => screen(DOUBTFUL)));
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["allow", "allow", "hold"]);
  expect(jev.requests).toHaveLength(2);

  vi.setSystemTime(Date.now() + 25 * 60 * 60 * 1000);
  expect((await screen(DOUBTFUL)).outcome).toBe("allow");
});
