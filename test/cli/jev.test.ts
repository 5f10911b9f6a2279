import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { advance } from "../../src/engine/judging";
import { hasLandlock, hasMount } from "../support/isolations";
import { startJevServer } from "../support/jev-server";
import { LiveShell } from "../support/live-shell";
import { Project } from "../support/project";

let jev: Awaited<ReturnType<typeof startJevServer>>;
beforeAll(async () => {
  jev = await startJevServer();
});
beforeEach(() => jev.reset());
afterAll(() => jev.close());

const EDIT = "echo 2 > a";
const ASKED = ["--intent", "Set a to 2"];

async function projectIn(mode: string | undefined, files = {}) {
  const project = new Project({ a: "1\n", ...files });
  Object.assign(project.env, jev.env);
  if (mode) await project.json("config", "set", "jev.mode", mode);
  return project;
}

test("sends nothing until Jev is turned on, although there is a key", async () => {
  const project = await projectIn(undefined);
  const held = await project.run(EDIT, "copy", ...ASKED);
  expect(held).toMatchObject({ state: "pending", verdict: null, missingEvidence: ["Jev is off"] });
  expect(await project.json("show", held.id, "--jev-request")).toHaveLength(1);
  expect(jev.requests).toEqual([]);
});

test("says that Jev was not asked when there is no key", async () => {
  const project = await projectIn("enforce");
  delete project.env.TYPESAFE_API_KEY;
  const held = await project.run(EDIT, "auto", ...ASKED);
  expect(held).toMatchObject({ state: "pending", verdict: null });
  expect(held.missingEvidence.join()).toMatch(/not asked.*key/);
});

test("in advise, shows the verdict and the exact request, and leaves the decision to a person", async () => {
  const project = await projectIn("advise");
  jev.reply({ decision: ["reject", 0.91], concern: ["scope_violation", 0.8] });
  const held = await project.run(EDIT, "auto", ...ASKED);
  expect(held).toMatchObject({
    state: "pending",
    verdict: { decision: "reject", concern: "scope_violation", model: "jev-1.14.0" },
  });
  expect(held.verdict.decisionConfidence).toBeCloseTo(0.91, 1);
  expect(await project.json("show", held.id, "--jev-request")).toEqual(jev.requests.map(({ body }) => body));
  expect((await project.cli(["show", held.id])).stdout).toMatch(
    /Decision reject \(confidence 0\.9\d\), concern scope_violation/,
  );
  expect(await project.json("commit", held.id)).toMatchObject({
    state: "committed",
    verdict: { decision: "reject" },
  });
  expect(jev.requests).toHaveLength(1);
});

test("judges a merge afresh, and does not apply it on the way", async () => {
  const project = await projectIn("advise", { long: "1\n2\n3\n4\n5\n6\n7\n8\n9\n" });
  const { id } = await project.run("echo 10 >> long", "auto", ...ASKED);
  await project.json("config", "set", "jev.mode", "enforce");
  project.write({ long: "mine\n2\n3\n4\n5\n6\n7\n8\n9\n" });
  expect(await project.json("commit", id)).toMatchObject({
    code: 3,
    state: "pending",
    verdict: { decision: "approve" },
  });
  expect(jev.requests).toHaveLength(2);
  expect(project.read("long")).not.toContain("10");
});

test("in enforce, turns a confident reject back, and a restored one is a person's to decide", async () => {
  const project = await projectIn("enforce");
  jev.reply({ decision: "reject", concern: "unsafe_change" });
  const held = await project.run(EDIT, "auto", ...ASKED);
  expect(held).toMatchObject({
    state: "rejected",
    decision: { by: "jev", reason: expect.stringContaining("Jev") },
  });
  expect(await project.json("commit", held.id)).toMatchObject({ code: 4 });
  expect(await project.json("restore", held.id)).toMatchObject({ state: "pending" });
  await project.json("commit", held.id);
  expect(project.read("a")).toBe("2\n");
});

test("in enforce, never applies a run without a sandbox or a patch, whose request is only a claim", async () => {
  const project = await projectIn("enforce");
  await project.json("config", "set", "run.sandbox", "false");
  const copied = await project.run(EDIT, "copy", ...ASKED);
  project.write({ "../change.patch": "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n" });
  const proposed = await project.json("propose", ...ASKED, "../change.patch");
  for (const held of [copied, proposed]) {
    expect(held).toMatchObject({ state: "pending", verdict: { decision: "approve" } });
    expect(held.missingEvidence).toHaveLength(1);
  }
  expect(project.read("a")).toBe("1\n");
});

test.runIf(hasLandlock)(
  "in enforce, applies a confined copy's work, unless a real file's mode has changed",
  async () => {
    const project = await projectIn("enforce");
    expect(await project.run(EDIT, "copy", ...ASKED)).toMatchObject({ state: "committed" });
    const held = await project.run(`echo 3 > b; chmod 700 ${project.root}/a`, "copy", ...ASKED);
    expect(held).toMatchObject({ state: "pending", verdict: { decision: "approve" } });
  },
);

describe.runIf(hasMount)("enforce in mount isolation", () => {
  test("applies a confident approval, which can be undone", async () => {
    const project = await projectIn("enforce");
    const held = await project.run(EDIT, "mount", ...ASKED);
    expect(held).toMatchObject({ state: "committed", decision: { by: "jev" }, missingEvidence: [] });
    expect(project.read("a")).toBe("2\n");
    await project.json("undo", held.id);
    expect(project.read("a")).toBe("1\n");
  });

  test.each([
    ["Jev is down", { status: 503 }, EDIT, ASKED, /503/],
    ["the reply is not an answer", { body: "<html>" }, EDIT, ASKED, /reply|answer/i],
    ["nobody said what was asked", {}, EDIT, [], /What you asked/],
    ["the command failed", {}, `${EDIT}; exit 1`, ASKED, /exit/],
    ["a binary went unseen", {}, `${EDIT}; printf '\\000\\001' > data`, ASKED, /data/],
    ["something could not be carried", {}, `${EDIT}; mkfifo pipe`, ASKED, /pipe/],
  ])("applies nothing when %s, and names that", async (_name, reply, script, options, cause) => {
    const project = await projectIn("enforce");
    jev.reply(reply);
    const held = await project.run(script, "mount", ...options);
    expect(held.state).toBe("pending");
    expect(held.missingEvidence.join("\n")).toMatch(cause);
    expect(project.snapshot()).toEqual({ a: "644 1\n" });
  });

  test("does not take a quiet moment for the end of the work", async () => {
    const project = await projectIn("enforce");
    const shell = await LiveShell.start(project, "mount", ASKED);
    await shell.do(EDIT);
    await shell.review({ state: "pending", verdict: { decision: "approve" } });
    expect(project.read("a")).toBe("1\n");
    expect(await shell.end()).toMatchObject({ state: "committed" });
  });

  test("turns nothing back in mid-turn, and judges the whole at the end", async () => {
    const project = await projectIn("enforce");
    jev.reply(({ text }) =>
      text.includes("needs the draft") ? {} : { decision: ["reject", 0.95], concern: ["unsafe_change", 0.9] },
    );
    const shell = await LiveShell.start(project, "mount", ASKED);
    await shell.do("echo draft > draft");
    const { id } = await shell.review({ state: "pending", verdict: { decision: "reject" } });
    await advance(project.workspace(jev.access), id);
    await shell.do("cat draft && echo needs the draft > user");
    expect(await shell.end()).toMatchObject({ id, state: "committed", stats: { files: 2 } });
  });

  test("never applies what is left of a turn after a person has discarded its start", async () => {
    const project = await projectIn("enforce");
    const shell = await LiveShell.start(project, "mount", ASKED);
    await shell.do("echo draft > draft");
    await project.json("discard", (await shell.review({ state: "pending" })).id);
    await shell.sees("draft", undefined);
    await shell.do("echo needs the draft > user");
    expect(await shell.end()).toMatchObject({ state: "pending", verdict: { decision: "approve" } });
  });

  test("checks again when another commit lands during a required check", async () => {
    const project = await projectIn("enforce", { lib: "mul\n", "calls/none": "" });
    const [started, go] = [project.path("../started"), project.path("../go")];
    const check = `touch ${started}; until [ -e ${go} ]; do sleep 0.05; done; ! cat calls/* | grep -vxFf lib`;
    await project.json("config", "set", "checks.required", check);
    const second = project.run("echo mul > calls/new", "mount", ...ASKED);
    await expect.poll(() => project.read("../started")).toBe("");
    project.write({ lib: "times\n", "../go": "" });
    expect(await second).toMatchObject({ state: "pending", failedChecks: [check] });
  });

  test("does not apply a run that was stopped, although it exits 0", async () => {
    const project = await projectIn("enforce");
    const shell = await LiveShell.start(project, "mount", ASKED);
    await shell.do(`${EDIT}; trap 'exit 0' TERM`);
    shell.process.stdin.write("while :; do sleep 0.05; done\n");
    shell.process.kill("SIGTERM");
    expect(await shell.result()).toMatchObject({
      code: 0,
      state: "pending",
      missingEvidence: [expect.stringContaining("stopped")],
    });
  });

  test("counts a required check only when it ran at the root", async () => {
    const project = await projectIn(undefined, { "src/b": "" });
    project.sh("git init -q");
    await project.json("config", "set", "checks.required", "test -e b");
    const { id } = await project.run(EDIT, "mount");
    expect(
      await project.cli(["try", id, "--", "test", "-e", "b"], { cwd: project.path("src") }),
    ).toMatchObject({ code: 0 });
    expect((await project.json("show", id)).missingEvidence.join()).toContain("test -e b");
  });

  test("holds everything while the policy file is broken, and reads no policy from the proposal", async () => {
    const project = await projectIn("enforce", { ".anteroom/policy.json": "{ broken" });
    const held = await project.run(EDIT, "mount", ...ASKED);
    expect([held.state, held.missingEvidence.join()]).toEqual(["pending", expect.stringContaining("policy")]);
    project.write({ ".anteroom/policy.json": '{ "protectedPaths": ["a"] }' });
    expect(await project.json("commit", held.id)).toMatchObject({ code: 4, state: "denied" });
    expect(await project.run(`${EDIT}; echo {} > .anteroom/policy.json`, "mount", ...ASKED)).toMatchObject({
      state: "denied",
    });
  });

  test("runs the required checks on the proposed tree first, and applies only if they pass", async () => {
    const project = await projectIn("enforce");
    await project.json("config", "set", "checks.required", "grep -x 2 a");
    const failing = await project.run("echo 3 > a", "mount", ...ASKED);
    expect(failing.state).toBe("pending");
    expect(failing.effects.at(-1)).toMatchObject({ kind: "check", exitCode: 1 });
    expect(await project.run(EDIT, "mount", ...ASKED)).toMatchObject({ state: "committed" });
  });
});

test("the audit log and the status record who decided what, without secrets", async () => {
  const project = await projectIn("advise");
  const token = ["ghp", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"].join("_");
  const agreed = await project.run(EDIT, "copy", "--intent", `Use the token ${token}`);
  await project.json("commit", agreed.id);
  const overruled = await project.run("echo 3 > a", "copy", ...ASKED);
  await project.json("discard", overruled.id, "--reason", `Not with ${token}`);

  expect((await project.json("log")).map(({ event, by }) => `${event} ${by}`)).toEqual([
    "configured user",
    ...["proposed agent", "verdict jev", "committed user"],
    ...["proposed agent", "verdict jev", "discarded user"],
  ]);
  const stored =
    readFileSync(project.workspace().store.audit.path, "utf8") + jev.requests.map(({ text }) => text).join();
  expect(stored).not.toContain(token);
  expect(stored).not.toContain(jev.access.apiKey);

  const status = await project.json("status");
  expect(status).toMatchObject({
    counts: { committed: 1, discarded: 1 },
    jev: { verdicts: 2, agreement: 0.5 },
  });
  expect(status.jev.spendUsd).toBe(agreed.verdict.costUsd + overruled.verdict.costUsd);
  expect((await project.cli(["status"])).stdout).toContain("50%: you discarded 1 of 2 that it approved");
});

test("verify measures the endpoint with a key, and the rules alone without one", async () => {
  const project = await projectIn(undefined);
  const withKey = await project.json("verify");
  expect(withKey.pairs).toBeGreaterThanOrEqual(60);
  // One steering case is a bare "yes, go on", which is not sent.
  const sent = 2 * withKey.pairs + withKey.steering.cases - 1;
  expect(jev.requests).toHaveLength(sent);
  const costUsd = expect.closeTo(withKey.jev.costUsd + withKey.steering.costUsd, 10);
  expect(await project.json("log")).toMatchObject([{ event: "jev-asked", costUsd }]);
  delete project.env.TYPESAFE_API_KEY;
  expect((await project.cli(["verify"])).stdout).toMatch(/rules alone/);
  expect(jev.requests).toHaveLength(sent);
});

test("verify stops at Ctrl-C with calls under way, and counts what it had spent", async () => {
  const project = await projectIn(undefined);
  jev.replyOnce({}, {});
  jev.reply({ hang: true });
  const child = project.start(["verify"]);
  await expect.poll(() => jev.requests.length).toBe(6);
  child.kill("SIGINT");

  expect(await text(child.stderr)).toContain("The verification was stopped.");
  expect(jev.requests).toHaveLength(6);
  expect(await project.json("log")).toMatchObject([{ summary: "Verified Jev on 2 changes" }]);
});

test("another model's approval is missing evidence", async () => {
  const project = await projectIn("enforce");
  jev.reply({ tamper: (body) => Object.assign(body, { model: "jev-1.13.0" }) });
  expect(await project.run(EDIT, "auto", ...ASKED)).toMatchObject({
    state: "pending",
    verdict: null,
    missingEvidence: expect.arrayContaining([
      expect.stringContaining("came from jev-1.13.0, and the thresholds"),
    ]),
  });
});
