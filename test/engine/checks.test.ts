import { expect, test } from "vitest";
import { addToSetting, configure } from "../../src/engine/configure";
import { setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { editProposal } from "../../src/engine/reviewer-edits";
import { shellCommand, tryCommand } from "../../src/engine/try";
import { lines } from "../commit/support/trees";
import { ISOLATIONS } from "../support/isolations";
import { open, write } from "./support";

test.each(ISOLATIONS)(
  "a check that outlasts its deadline in %s isolation is killed, and fails",
  async (isolation) => {
    const { workspace, offer } = open();
    const held = await offer(write("a", "1\n"));
    const trial = { ...shellCommand("exec sleep 600"), isolation, stdio: "ignore", deadlineMs: 500 } as const;
    expect(await tryCommand(workspace, held, trial)).toBe(137);
    expect(reviewOf(workspace, held.id).checks).toMatchObject([{ digest: held.digest, exitCode: 137 }]);
  },
);

const check = (line: string, part = {}) => ({ ...shellCommand(line), isolation: "copy", ...part }) as const;

test("a pass counts only while the rest of the workspace is as it was", async () => {
  const { project, workspace, offer } = open({ lib: "1\n", ".gitignore": "cache\n" }, { git: true });
  await configure(workspace, "checks.required", ["grep 1 lib"]);
  const held = await offer(write("a", "a\n"));
  const isMissing = () =>
    JSON.stringify(reviewOf(workspace, held.id).gate.missingEvidence).includes("grep 1 lib");
  await tryCommand(workspace, held, check("grep 1 lib"));
  project.write({ cache: "ignored" });
  expect(isMissing()).toBe(false);
  project.write({ lib: "2\n" });
  expect(isMissing()).toBe(true);
  project.write({ lib: "1\n" });
  expect(isMissing()).toBe(false);
});

test("the try for what is ticked is the current one, and keeps its output", async () => {
  const { workspace, offer } = open();
  const held = await offer(write("a", "a\n"), write("b", "b\n"));
  await tryCommand(workspace, held, check("ls"));
  await setUnticked(workspace, held, [{ path: "b" }], true);
  await tryCommand(workspace, held, check("ls"));
  expect(reviewOf(workspace, held.id).checks).toMatchObject([
    { isCurrent: false, output: "a\nb\n" },
    { isCurrent: true, output: "a\n" },
  ]);
});

test("a check shows as running until it ends", async () => {
  const { project, workspace, offer } = open();
  const held = await offer(write("a", "a\n"));
  const tried = tryCommand(
    workspace,
    held,
    check(`until [ -e ${project.path("../go")} ]; do sleep 0.05; done`),
  );
  const exitCodes = () => reviewOf(workspace, held.id).checks.map(({ exitCode }) => exitCode);
  await expect.poll(exitCodes).toEqual([undefined]);
  project.write({ "../go": "" });
  await tried;
  expect(exitCodes()).toEqual([0]);
});

test("a failure outlasts a merge and a pass on a part, until the whole passes or the work changes", async () => {
  const { project, workspace, offer, shown } = open({ a: lines() });
  const { id } = await offer(write("a", lines({ 1: "agent" })), write("bad", ""));
  const line = `test ! -e bad || test -e ${project.path("../mended")}`;
  await configure(workspace, "checks.required", [line, "false"]);
  await tryCommand(workspace, { id }, check("exit 2"));
  await tryCommand(workspace, { id }, check(line));
  await tryCommand(workspace, { id }, check(line, { only: ["a"] }));
  project.write({ a: lines({ 40: "user" }) });
  expect(await shown({ id })).toMatchObject({ revision: 2, failedChecks: [line] });
  project.write({ "../mended": "" });
  await tryCommand(workspace, { id }, check(line));
  expect((await shown({ id })).failedChecks).toEqual([]);
  await tryCommand(workspace, { id }, check("false"));
  expect((await editProposal(workspace, { id }, "bad", Buffer.from("better"))).failedChecks).toEqual([]);
});

test("two additions to one list at the same moment are both kept", async () => {
  const { workspace } = open({});
  await Promise.all(["a", "b"].map((command) => addToSetting(workspace, "checks.required", [command])));
  expect(workspace.store.settings.read()["checks.required"]).toEqual(["a", "b"]);
});
