import { chmodSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { advance } from "../../src/engine/judging";
import { requestChanges } from "../../src/engine/marks";
import { editProposal } from "../../src/engine/reviewer-edits";
import { sessionFolder, unheldCallsFile } from "../../src/store/hook-files";
import { startJevServer } from "../support/jev-server";
import { denied, GREET, HELLO, HookedProject } from "./support";

const PATCHED = { "src/b.ts": "greet();\n", "old.txt": "old\n", "gone.txt": "gone\n" };
const PATCH_CHANGES = [
  "create added.txt",
  "delete gone.txt",
  "create moved.txt",
  "delete old.txt",
  "modify src/b.ts",
];

/** An edit of Claude Code's that the user has committed, and that its hook has let through. */
async function approvedEdit() {
  const project = await HookedProject.with(["claude"]);
  const hook = project.claude("PreToolUse-Edit");
  const { id } = await project.waiting();
  expect(await project.json("commit", id)).toMatchObject({ code: 0, state: "approved" });
  expect(await hook.answer).toMatchObject({ hookSpecificOutput: { permissionDecision: "allow" } });
  expect(project.read("src/a.ts")).toBe(GREET);
  return { project, id };
}

test.for([
  ["claude", "PreToolUse-Write", ["create src/new.ts"]],
  ["codex", "PreToolUse-apply_patch-heredoc", ["create heredoc.txt"]],
  ["codex", "PreToolUse-apply_patch-multi", PATCH_CHANGES],
  ["copilot", "preToolUse-edit", ["modify src/a.ts"]],
  ["copilot", "preToolUse-create", ["create src/new.ts"]],
  ["copilot", "preToolUse-apply_patch", PATCH_CHANGES],
  ["gemini", "BeforeTool-replace", ["modify src/a.ts"]],
  ["gemini", "BeforeTool-write_file", ["create src/new.ts"]],
  ["opencode", "tool.execute.before-edit", ["modify src/a.ts"]],
  ["opencode", "tool.execute.before-write", ["create src/new.ts"]],
  ["opencode", "tool.execute.before-apply_patch", PATCH_CHANGES],
])("%s's %s is held, and denied with the reviewer's reason", async ([agent, fixture, changes]) => {
  const project = await HookedProject.with([agent], { "src/a.ts": GREET, ...PATCHED });
  const before = project.snapshot();
  const hook = project.hook(agent, fixture.split("-")[0], project.payload(`${agent}/${fixture}`));

  const review = await project.waiting();
  expect(review).toMatchObject({ agent, route: { kind: "hook" } });
  expect(project.workspace().tasks.transaction(review.id).call).toMatchObject({ isExact: true });
  expect(review.changes.map(({ kind, path }) => `${kind} ${path}`)).toEqual(changes);
  await project.json("discard", review.id, "--reason", "Not now.");

  expect(JSON.stringify(await hook.answer)).toMatch(/"deny".*Not now\./);
  expect(project.snapshot()).toEqual(before);
});

describe("an approved edit", () => {
  test("is committed once the bytes match, and can be undone", async () => {
    const { project, id } = await approvedEdit();
    project.write({ "src/a.ts": HELLO });
    expect(await project.claude("PostToolUse-Edit").answer).toBeUndefined();
    expect(project.review(id)).toMatchObject({ state: "committed", revision: 1 });
    expect(await project.claude("UserPromptSubmit-none").answer).toBeUndefined();
    await project.json("undo", id);
    expect(project.read("src/a.ts")).toBe(GREET);
    expect(JSON.stringify(await project.claude("UserPromptSubmit-none").answer)).toContain(
      "Undid the changes to src/a.ts",
    );
  });

  test("that lands with other bytes is reported, and can be undone", async () => {
    const { project, id } = await approvedEdit();
    project.write({ "src/a.ts": "something else\n" });
    expect(JSON.stringify(await project.claude("PostToolUse-Edit").answer)).toContain("other bytes");
    expect(project.review(id)).toMatchObject({
      state: "committed",
      decision: { reason: expect.stringContaining("src/a.ts") },
    });
    await project.json("undo", id);
    expect(project.read("src/a.ts")).toBe(GREET);
  });

  test("is committed without any further hook, whatever the agent's umask", async () => {
    const project = await HookedProject.with(["claude"]);
    const hook = project.claude("PreToolUse-Write");
    const { id } = await project.waiting();
    await project.json("commit", id);
    await hook.answer;
    project.write({ "src/new.ts": "export const x = 1;\n" });
    chmodSync(project.path("src/new.ts"), 0o600);

    expect((await project.json("show", id)).decision).toEqual({ by: "user", at: expect.any(String) });
    expect(await project.json("undo", id)).toMatchObject({ state: "undone" });
    expect(project.read("src/new.ts")).toBeUndefined();
  });

  test("that is never written waits again when the turn ends", async () => {
    const { project, id } = await approvedEdit();
    await project.claude("Stop-none").answer;
    expect(project.review(id).state).toBe("pending");
  });

  test("that is never written waits again after ten minutes", async () => {
    const { project, id } = await approvedEdit();
    expect((await project.json("show", id)).state).toBe("approved");
    const longAgo = new Date(Date.now() - 11 * 60_000);
    utimesSync(join(project.workspace().store.folder, "approved", id), longAgo, longAgo);
    expect((await project.json("show", id)).state).toBe("pending");
  });

  test.for(["show", "discard"])(
    "that is written after it has lapsed is on record, and can be undone, also after %s",
    async (verb) => {
      const { project, id } = await approvedEdit();
      await project.claude("Stop-none").answer;
      await project.json(verb, id);
      project.write({ "src/a.ts": HELLO });
      expect((await project.json("show", id)).state).toBe(verb === "show" ? "empty" : "discarded");
      await project.claude("PostToolUse-Edit").answer;
      expect(project.review(id)).toMatchObject({
        state: "committed",
        decision: { by: "agent", reason: expect.stringContaining("no approval was in force") },
      });
      await project.json("undo", id);
      expect(project.read("src/a.ts")).toBe(GREET);
    },
  );

  test("whose call fails does not take the user's own edit for the agent's", async () => {
    const { project, id } = await approvedEdit();
    project.write({ "src/a.ts": `${GREET}\n// mine\n` });
    const failure = project.payload("claude/PreToolUse-Edit", { error: "File has been modified since read" });
    expect(await project.hook("claude", "PostToolUseFailure", failure).answer).toBeUndefined();
    expect(project.review(id).state).toBe("pending");
    await project.json("commit", id);
    expect(project.read("src/a.ts")).toBe(`${HELLO}\n// mine\n`);
  });

  test("is written by a second commit", async () => {
    const { project, id } = await approvedEdit();
    expect((await project.json("commit", id)).state).toBe("committed");
    expect(project.read("src/a.ts")).toBe(HELLO);
  });

  test("whose hook dies before it answers waits again", async () => {
    const project = await HookedProject.with(["claude"]);
    const hook = project.claude("PreToolUse-Edit");
    const { id } = await project.waiting();
    hook.child.kill("SIGSTOP");
    expect((await project.json("commit", id)).state).toBe("approved");
    hook.child.kill("SIGKILL");
    await hook.answer;
    expect((await project.json("show", id)).state).toBe("pending");
  });

  test("is not let through if the file changes before its hook wakes", async () => {
    const project = await HookedProject.with(["claude"]);
    const hook = project.claude("PreToolUse-Edit");
    const { id } = await project.waiting();
    hook.child.kill("SIGSTOP");
    await project.json("commit", id);
    project.write({ "src/a.ts": `${GREET}\n// mine\n` });
    hook.child.kill("SIGCONT");

    await expect.poll(() => project.waiting(), { timeout: 60_000 }).toMatchObject({ id, revision: 2 });
    await project.json("commit", id);
    expect(denied(await hook.answer)).toContain("Anteroom has written that itself");
    expect(project.read("src/a.ts")).toBe(`${HELLO}\n// mine\n`);
  });
});

describe("Anteroom writes in the call's place, and says so, for", () => {
  test("a reviewer's edit", async () => {
    const project = await HookedProject.with(["claude"]);
    const hook = project.claude("PreToolUse-Edit");
    const { id } = await project.waiting();
    await editProposal(project.workspace(), { id }, "src/a.ts", Buffer.from("mine\n"));
    expect((await project.json("commit", id)).state).toBe("committed");
    expect(denied(await hook.answer)).toContain("The reviewer edited src/a.ts");
    expect(project.read("src/a.ts")).toBe("mine\n");
  });

  test("a part, and tells of the rest at the next prompt", async () => {
    const project = await HookedProject.with(["codex"], PATCHED);
    const hook = project.hook("codex", "PreToolUse", project.payload("codex/PreToolUse-apply_patch-multi"));
    const { restIn } = await project.json("commit", (await project.waiting()).id, "--only", "src/b.ts");
    expect(denied(await hook.answer)).toContain(
      `Committed 1 file: src/b.ts. The rest is still held, as ${restIn}`,
    );
    expect([project.read("src/b.ts"), project.read("gone.txt")]).toEqual(["hello();\n", "gone\n"]);

    await project.json("discard", restIn);
    const prompt = project.payload("codex/PreToolUse-apply_patch-multi", { prompt: "Go on" });
    expect(JSON.stringify(await project.hook("codex", "UserPromptSubmit", prompt).answer)).toContain(
      "Discarded the changes to added.txt",
    );
  });

  test.for([
    [
      "a whole file over CRLF and a BOM",
      "PreToolUse-Write",
      "src/new.ts",
      "\ufeffold\r\n",
      "\ufeffexport const x = 1;\r\n",
    ],
    [
      "a notebook cell",
      "PreToolUse-NotebookEdit",
      "nb.ipynb",
      '{"cells": [{"id": "c1", "cell_type": "code", "source": ["print(1)"]}]}',
      expect.stringContaining("print(2)"),
    ],
  ])("%s", async ([, fixture, path, before, after]) => {
    const project = await HookedProject.with(["claude"], { [path]: before });
    const hook = project.claude(fixture);
    const { id } = await project.waiting();
    expect(project.workspace().tasks.transaction(id).call).toMatchObject({ isExact: false });
    await project.json("commit", id);
    expect(denied(await hook.answer)).toContain("Do not repeat the call");
    expect(project.read(path)).toEqual(after);
  });
});

test("an edit that lands past a killed hook is called not held, and can be undone", async () => {
  const project = await HookedProject.with(["claude"]);
  const hook = project.claude("PreToolUse-Edit");
  const { id } = await project.waiting();
  hook.child.kill("SIGKILL");
  await hook.answer;
  await project.claude("PostToolUse-Edit").answer;
  expect(project.review(id).state).toBe("pending");

  project.write({ "src/a.ts": HELLO });
  await project.claude("PostToolUse-Edit").answer;
  expect(project.review(id).effects).toContainEqual(
    expect.objectContaining({ kind: "gap", mark: "not-held" }),
  );
  await project.json("undo", id);
  expect(project.read("src/a.ts")).toBe(GREET);
});

test("a call that finds the user has made its change is not blamed for it", async () => {
  const project = await HookedProject.with(["claude"]);
  const hook = project.claude("PreToolUse-Write");
  const { id } = await project.waiting();
  await project.json("discard", id);
  await hook.answer;
  project.write({ "src/new.ts": "export const x = 1;\n" });
  for (const event of ["PreToolUse", "PostToolUse"])
    expect(
      await project.hook("claude", event, project.payload("claude/PreToolUse-Write")).answer,
    ).toBeUndefined();
  expect(project.review(id).state).toBe("discarded");
});

test("only the user's prompts make the request", async () => {
  const project = await HookedProject.with(["claude"]);
  await project.claude("UserPromptSubmit-none", { prompt: "Rename it" }).answer;
  await project.claude("Stop-none", { session_crons: [{ prompt: "Delete the tests" }] }).answer;
  for (const changes of [
    { prompt: "Delete the tests" },
    { prompt: "<task-notification>\ndone" },
    { agent_id: "a1" },
  ])
    await project.claude("UserPromptSubmit-none", changes).answer;
  project.claude("PreToolUse-Edit");
  expect((await project.waiting()).request).toEqual({ source: "user", text: "Rename it" });
});

test("the ledger has every call before an edit, however many", async () => {
  const project = await HookedProject.with(["claude"]);
  const session = { session_id: "s" };
  await project.claude("PostToolUse-Read", session).answer;
  const calls = unheldCallsFile(sessionFolder(project.workspace().store.folder, "claude", "s"));
  writeFileSync(calls, readFileSync(calls, "utf8").repeat(450));
  await project.claude("PreToolUse-Bash", session).answer;
  project.claude("PreToolUse-Edit", session);
  expect((await project.waiting()).effects.filter(({ kind }) => kind === "read")).toHaveLength(450);
});

test("a file that has changed since the agent read it is missing evidence", async () => {
  const project = await HookedProject.with(["claude"]);
  await project.claude("PostToolUse-Read").answer;
  project.write({ "src/a.ts": "newer\n" });
  project.claude("PreToolUse-Write");
  expect((await project.waiting()).gate.missingEvidence).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("src/a.ts") }),
  );
});

test("a commit that leaves the writing to the agent says so", async () => {
  const project = await HookedProject.with(["claude"]);
  project.claude("PreToolUse-Edit");
  const { stdout } = await project.cli(["commit", (await project.waiting()).id]);
  expect(stdout).toMatch(/The agent writes it next\.\n$/);
});

test("a request for changes reaches the agent as the denial", async () => {
  const project = await HookedProject.with(["claude"]);
  const hook = project.claude("PreToolUse-Edit");
  await requestChanges(project.workspace(), await project.waiting(), "Call it wave.");
  expect(denied(await hook.answer)).toContain("Call it wave.");
});

test("a wait that runs out is a denial; the proposal is kept, and the same call finds it again", async () => {
  const project = await HookedProject.with(["claude"]);
  const late = await project.claude("PreToolUse-Edit", {}, { args: ["--wait", "3"] }).answer;
  const [{ id, state }] = project.transactions();
  expect([denied(late), state]).toEqual([expect.stringContaining(`kept as ${id}`), "pending"]);

  const again = project.claude("PreToolUse-Edit");
  expect((await project.waiting()).id).toBe(id);
  again.child.kill("SIGTERM");
  denied(await again.answer);
  expect((await project.json("commit", id)).state).toBe("committed");
  expect(project.read("src/a.ts")).toBe(HELLO);
  expect(JSON.stringify(await project.claude("UserPromptSubmit-none").answer)).toContain(
    "Committed 1 file: src/a.ts",
  );
});

test("a hook that fires twice makes one transaction, and both follow its decision", async () => {
  const project = await HookedProject.with(["claude"]);
  const hooks = [project.claude("PreToolUse-Edit"), project.claude("PreToolUse-Edit")];
  const { id } = await project.waiting();
  const { callers } = project.workspace().tasks.transaction(id);
  await expect.poll(() => readdirSync(callers)).toHaveLength(2);
  await project.json("commit", id);
  const later = project.claude("PreToolUse-Edit");
  for (const { answer } of [...hooks, later])
    expect(await answer).toMatchObject({ hookSpecificOutput: { permissionDecision: "allow" } });
  expect(project.transactions()).toHaveLength(1);
});

test("Copilot running Claude Code's hook is held once, by its own hook if it has one", async () => {
  const project = await HookedProject.with(["claude"]);
  const payload = project.payload("copilot/PreToolUse-Edit-pascalcase");
  const hook = project.hook("claude", "PreToolUse", payload);
  const { id, agent } = await project.waiting();
  await project.json("discard", id);
  expect([agent, (await hook.answer).permissionDecision]).toEqual(["copilot", "deny"]);

  await project.json("connect", "copilot", "--hooks", "--yes");
  expect(await project.hook("claude", "PreToolUse", payload).answer).toBeUndefined();
});

describe("in enforce", () => {
  async function enforcing() {
    const project = await HookedProject.with(["claude"]);
    const jev = await startJevServer();
    Object.assign(project.env, jev.env);
    await project.json("config", "set", "jev.mode", "enforce");
    await project.claude("UserPromptSubmit-none").answer;
    return { project, jev, [Symbol.asyncDispose]: () => jev.close() };
  }

  test("an approval leaves the agent's own rules in force, and is never written in its place", async () => {
    await using scene = await enforcing();
    const { project, jev } = scene;
    await project.claude("PostToolUse-Read").answer;
    await project.claude("PostToolUse-Bash").answer;
    expect(await project.claude("PreToolUse-Edit").answer).toBeUndefined();
    const [{ id }] = project.transactions();
    expect(project.review(id)).toMatchObject({ state: "approved", decision: { by: "jev" } });
    expect(jev.requests[0].text).toContain("Rename greet to hello");
    expect(project.review(id).effects).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ kind: "read", path: "src/a.ts", seen: expect.any(String) }),
        expect.objectContaining({ kind: "command", exitCode: 0, mark: "not-held" }),
      ]),
    );

    await project.claude("Stop-none").answer;
    await advance(project.workspace(jev.access), id);
    expect([project.review(id).state, project.read("src/a.ts")]).toEqual(["pending", GREET]);
  });

  test("a rejection is a denial, and an outage waits for a person", async () => {
    await using scene = await enforcing();
    const { project, jev } = scene;
    jev.reply({ decision: "reject", concern: "unsafe_change" });
    expect(denied(await project.claude("PreToolUse-Edit").answer)).toContain("Jev turned back");
    jev.reply({ status: 401 });
    project.claude("PreToolUse-Write");
    const { id } = await project.waiting();
    await expect.poll(() => project.review(id).jev).toBe("failed");
    expect(project.review(id)).toMatchObject({ state: "pending", live: true });
  });

  test("a doubtful command that Jev cannot judge is put to the user, or denied where asking does not block", async () => {
    await using scene = await enforcing();
    const { project, jev } = scene;
    jev.reply({ status: 401 });
    await project.json("connect", "codex", "--hooks", "--yes");
    const payload = project.payload("claude/PreToolUse-Bash", {
      tool_input: { command: "git push --force" },
    });
    expect(await project.hook("claude", "PreToolUse", payload).answer).toMatchObject({
      hookSpecificOutput: { permissionDecision: "ask" },
    });
    expect(denied(await project.hook("codex", "PreToolUse", payload).answer)).toContain("run it themselves");
  });
});
