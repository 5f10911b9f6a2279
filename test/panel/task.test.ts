import { expect, onTestFinished, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { configure } from "../../src/engine/configure";
import { setUnticked } from "../../src/engine/marks";
import { bringHere, editProposal, includeIgnored } from "../../src/engine/reviewer-edits";
import { refresh } from "../../src/engine/revise";
import { rewind } from "../../src/engine/rewind";
import { shellCommand, tryCommand } from "../../src/engine/try";
import { POLICY_PATH } from "../../src/model/policy";
import { open as openProject, write } from "../engine/support";
import { repository, TWO_COMMITS } from "../git/support";
import { startJevServer } from "../support/jev-server";
import { afterTurn } from "./agent-turns";
import { showTab, textOf, useEngineStage } from "./use-stage";

const open = useEngineStage();

test("each turn shows its prompt and its own diff, and can be rewound to, also from an earlier one", async () => {
  const { workspace, turn, id } = await afterTurn({}, write("a.txt", "one\n"));
  await editProposal(workspace, { id }, "a.txt", Buffer.from("one\nmine\n"));
  await turn(write("b.txt", "two\n"), write("c.txt", "three\n"));
  const { page, host, button, region } = await open(workspace, id);
  const turns = page.getByRole("tab", { name: "Turns" });
  await turns.click();
  await textOf(region("Turn 1")).toMatch(/Step 1\s*a\.txt \+1/);
  await textOf(region("Turn 2")).toMatch(/Step 2\s*b\.txt, c\.txt \+2\s*current/);
  await button("Rewind to turn 1").click();
  await expect.poll(() => host.sent("rewind")).toMatchObject([{ turn: 1, digest: host.review.digest }]);

  await rewind(workspace, { id }, 1);
  await host.update();
  await textOf(region("Turn 1")).toContain("current");
  expect(await button("Rewind to turn 2").isEnabled()).toBe(true);
  await button("Show the diff of turn 2").click();
  await expect.poll(() => page.getByRole("insertion").allInnerTexts()).toEqual(["two", "three"]);
  expect(await page.getByRole("checkbox").count()).toBe(0);
  await page.getByRole("combobox", { name: "Changes to list" }).selectOption("All changes");
  await expect.poll(() => page.getByRole("insertion").allInnerTexts()).toEqual(["one"]);
});

test("work from another branch names both, and is committable once it has been brought here", async () => {
  const { project, workspace, offer } = openProject({ "a.txt": "a\n" }, { git: true });
  project.sh("git checkout -q -b feature/a && git commit -q --allow-empty -m more");
  const { id } = await offer(write("b.txt", "b\n"));
  project.sh("git checkout -q main");
  const { host, button, region } = await open(workspace, id);
  await textOf(region("Next step")).toContain("made on feature/a, and the workspace is on main");
  expect(await button("Commit 1 file").isDisabled()).toBe(true);
  await button("Bring It Here").click();
  await expect.poll(() => host.sent("bring-here")).toHaveLength(1);
  await bringHere(workspace, { id });
  await host.update();
  await expect.poll(() => button("Commit 1 file").isEnabled()).toBe(true);
});

test("an ignored file can be read, with its findings, before it is included", async () => {
  const { project, workspace } = openProject(
    { ".gitignore": "*.local\n", "a.local": "old\n" },
    { git: true },
  );
  const { id } = await project.run("echo new >a.local; printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' >b.local");
  const { host, button, region } = await open(workspace, id);
  await textOf(region("Findings")).toContain("b.local:1 not included");
  await textOf(region("b.local").getByRole("note").first()).toContain("conflict");
  await button("See the files").click();
  await button("Go to a.local").click();
  await textOf(region("a.local").getByRole("insertion")).toBe("new");
  await button("Include a.local").click();
  await expect.poll(() => host.sent("include")).toMatchObject([{ path: "a.local" }]);
  await includeIgnored(workspace, { id }, ["a.local"]);
  await host.update();
  await expect.poll(() => button("Commit 1 file").isEnabled()).toBe(true);
});

test("an ignored folder is one row, which opens to its files, and a commit offers the install", async () => {
  const { project, workspace } = openProject({ ".gitignore": "node_modules\n" });
  const { id } = await project.run(
    "echo {} >package.json; mkdir -p node_modules/a node_modules/b; cd node_modules; touch b/only; cd a; seq 40 | xargs touch",
  );
  const { page, host, button, region } = await open(workspace, id);
  await textOf(region("Attention")).toContain("41 ignored files changed too");
  await button("See the files").click();
  await textOf(region("Ignored files")).toMatch(/node_modules\/\s*41 files\s*Include$/);
  await button("node_modules/ 41 files").click();
  await button("a/ 40 files").click();
  await textOf(region("Ignored files")).toMatch(/Show 10 more\s*b\/only/);
  for (const path of ["node_modules/a/1", "node_modules/a"]) {
    await page.getByRole("button", { name: `Include the ignored ${path}`, exact: true }).click();
    await expect.poll(() => host.sent("include").at(-1)).toMatchObject({ path });
  }
  await commit(workspace, { id });
  await host.update();
  await button("Run npm install").click();
  await expect.poll(() => host.sent("install")).toHaveLength(1);
});

test("a check shows while it runs, then its output, and the one for today's ticks stands out", async () => {
  const { project, workspace, id } = await afterTurn({}, write("a.txt", "a\n"), write("bad.txt", "b\n"));
  await configure(workspace, "checks.required", ["lint"]);
  const { page, host, checkbox, region } = await open(workspace, id);
  const check = `until [ -e ${project.temp}/go ]; do sleep 0.05; done; ! grep --color=always -H b *.txt`;
  const run = () =>
    tryCommand(workspace, { id }, { ...shellCommand(check), label: "lint", isolation: "copy" });
  const header = region("Attention");
  await showTab(page, "Details");
  const running = run();
  try {
    await expect.poll(() => host.review.checks).toHaveLength(1);
    await host.update();
    await textOf(header).toContain("1 check running");
    await textOf(region("Checks")).toContain("lint is running on what is ticked");
  } finally {
    project.write({ "../go": "" });
    await running;
  }
  await host.update();
  await textOf(header).toContain("1 check failed");
  await textOf(region("Checks")).toMatch(/exit code 1 on what is ticked.*\nbad\.txt:b$/s);

  await setUnticked(workspace, { id }, [{ path: "bad.txt" }], true);
  await run();
  await host.update();
  await textOf(region("Checks")).toMatch(/passed on what is ticked.*exit code 1 on other ticks/s);
  await showTab(page, "Changes");
  await checkbox("bad.txt").check();
  await showTab(page, "Details");
  await textOf(region("Checks")).toMatch(/exit code 1 on what is ticked.*passed on other ticks/s);
});

test("a denial, and then a mended policy, each give the present reason for the lack of a verdict", async () => {
  const policy = JSON.stringify({ protectedPaths: ["a.txt"] });
  const { project, id } = await afterTurn({ [POLICY_PATH]: policy }, write("a.txt", "a\n"));
  const server = await startJevServer();
  onTestFinished(() => server.close());
  const workspace = project.workspace(server.access);
  await configure(workspace, "jev.mode", "advise");
  const { host, region, checkbox } = await open(workspace, id);
  await textOf(region("Missing evidence")).toContain("because a rule denies part of this");
  project.write({ [POLICY_PATH]: "{}" });
  await refresh(workspace, id);
  await host.update();
  await textOf(region("Missing evidence")).toContain("Jev has not answered yet");
  expect(await checkbox("a.txt").isChecked()).toBe(true);
});

test("the agent's git commits and pushes are shown, and Commit goes as far as was chosen", async () => {
  const { project, workspace } = repository();
  const { id } = await project.run(
    `git checkout -qb work && ${TWO_COMMITS} && git push -qf origin HEAD:main`,
  );
  const { page, host, button, region } = await open(workspace, id);
  await button("See the pushes").click();
  await textOf(region("Git")).toMatch(/on work, with 2 git commits\.\s*A push of main on origin is held/);
  await button("2 git commits").click();
  await button(`Show the diff of ${host.review.git?.commits[1]?.id.slice(0, 7)}`).click();
  await expect.poll(() => page.getByRole("insertion").allInnerTexts()).toEqual(["two"]);

  await page.getByRole("combobox", { name: "What Commit does" }).selectOption("push");
  await expect.poll(() => host.sent("choose-reach")).toMatchObject([{ reach: "push" }]);
  await configure(workspace, "git.commitButton", "push");
  await host.update();
  await host.send({ type: "action", action: "choose-reach", status: "done" });
  await button("Commit 2 files and Push").click();
  await expect.poll(() => host.sent("commit")).toMatchObject([{ reach: "push" }]);
});
