import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { EngineApi } from "../../src/extension/worker/api";
import { editorNetwork } from "../../src/extension/worker/editor-fetch";
import { denied, HookedProject } from "../hooks/support";
import { type JevServer, startJevServer } from "../support/jev-server";
import { snapshot } from "../support/project";

// The editor's engine has the key. The command line and the hooks have none.

let jev: JevServer;
beforeAll(async () => {
  jev = await startJevServer();
});
beforeEach(() => jev.reset());
afterAll(() => jev.close());

async function openWindow(mode: string, apiKey = jev.apiKey, agents: string[] = []) {
  const project = await HookedProject.with(agents);
  vi.stubEnv("ANTEROOM_HOME", project.stateFolder);
  vi.stubEnv("TYPESAFE_BASE_URL", jev.url);
  const quiet = () => undefined;
  const window = new EngineApi(() => ({
    snapshotChanged: quiet,
    reviewsChanged: quiet,
    notify: quiet,
    logError: quiet,
    ...editorNetwork(),
    progress: quiet,
  }));
  onTestFinished(() => window.closeAll());
  window.permit({ isTrusted: true, apiKey });
  await window.open(project.root);
  await window.configure(project.root, "jev.mode", mode);
  return { project, window };
}

const destructive = { tool_input: { command: "git reset --hard" } };

test("a terminal gets Jev's verdict through the window, and the key reaches neither the disk nor the agent", async () => {
  const { project } = await openWindow("advise");
  jev.reply({ delayMs: 300 });
  const held = await project.run("env > seen.txt");
  expect(held).toMatchObject({ verdict: { decision: "approve" }, missingEvidence: [] });
  expect(held.stderr).toContain("Jev is asked through your editor window");
  expect((await project.cli(["status"])).stdout).toContain("asked through your editor window");
  expect(jev.requests).toHaveLength(1);
  expect(JSON.stringify(snapshot(project.temp))).not.toContain(jev.apiKey);
});

test("a hook asks Jev about a command through the window, and is not left waiting when that closes", async () => {
  const { project, window } = await openWindow("enforce", jev.apiKey, ["claude"]);
  jev.reply({ answers: { destructive: 0.95 } });
  expect(denied(await project.claude("PreToolUse-Bash", destructive).answer)).toContain(
    "Jev, asked through the editor window, thinks",
  );
  expect(window.overview(project.root).jev.spendUsd).toBeGreaterThan(0);

  jev.reply({ hang: true });
  const { answer } = project.claude("PreToolUse-Bash", destructive);
  await expect.poll(() => jev.requests).toHaveLength(2);
  window.closeAll();
  expect(JSON.stringify(await answer)).toContain("The editor window that was asking Jev has closed");
});

test("an untrusted window, or one that has forgotten its key, asks for nobody", async () => {
  const { project, window } = await openWindow("advise");
  for (const permissions of [
    { isTrusted: false, apiKey: jev.apiKey },
    { isTrusted: true, apiKey: undefined },
  ]) {
    window.permit(permissions);
    expect((await project.run("echo 1 > new.txt")).missingEvidence.join()).toContain("no API key");
  }
  expect(jev.requests).toEqual([]);
});

test("Jev is asked again, unprompted, once the key is corrected", async () => {
  const { project, window } = await openWindow("advise", "mistyped");
  const { id, missingEvidence } = await project.run("echo 1 > new.txt");
  expect(missingEvidence.join()).toContain("did not accept the API key");
  window.permit({ isTrusted: true, apiKey: jev.apiKey });
  await expect.poll(() => project.review(id).verdict?.decision).toBe("approve");
});

test("Jev is asked again, unprompted, once the policy is mended", async () => {
  const { project, window } = await openWindow("advise");
  project.write({ ".anteroom/policy.json": '{ "protectedPath": [] }' });
  const { id, verdict } = await project.run("echo 1 > new.txt");
  expect(verdict).toBeNull();
  project.write({ ".anteroom/policy.json": '{ "protectedPaths": [] }' });
  await window.filesChanged([project.path(".anteroom/policy.json")]);
  await expect.poll(() => project.review(id).verdict?.decision).toBe("approve");
});

test("agreement counts what Jev did and the user let stand, and what they reversed", async () => {
  const { project, window } = await openWindow("enforce");
  const { audit } = project.workspace().store;
  const stories = [
    ...Array(8).fill(["approve", "committed"]),
    ["approve", "committed", "undone"],
    ["reject", "rejected"],
    ["reject", "rejected", "restored"],
  ];
  const { verdict } = await project.run("echo 1 > new.txt").then(({ id }) => project.review(id));
  for (const [index, [decision, byJev, byUser]] of stories.entries()) {
    const about = { transaction: `story${index}`, digest: "d", summary: "" };
    audit.add({ ...about, event: "verdict", by: "jev", verdict: { ...verdict, decision } });
    audit.add({ ...about, event: byJev, by: "jev" });
    if (byUser) audit.add({ ...about, event: byUser, by: "user" });
  }
  expect(window.overview(project.root).jev).toMatchObject({
    outcomes: { approve: { committed: 8, discarded: 1 }, reject: { committed: 0, discarded: 1 } },
    agreement: 0.9,
  });
});
