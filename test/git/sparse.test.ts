import { expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { undo } from "../../src/engine/undo";
import { LiveShell } from "../support/live-shell";
import { repository } from "./support";

const changes = (result) => result.changes.map(({ kind, path }) => `${kind} ${path}`).sort();

/** Only `in` is checked out, and the branch `side` changes what is not. */
function sparse(...options: string[]) {
  const scene = repository({ "in/1": "1\n", "out/2": "2\n", "out/3": "3\n", "out/4": "4\n" });
  scene.project.sh(`git switch -qc side; echo side > out/2; git rm -q out/3; git commit -qam Side; git switch -q main
    git sparse-checkout set --cone ${options.join(" ")} in`);
  return scene;
}

test("what the agent changes outside the cone is reviewed, and lands once that is checked out", async () => {
  const { project, git, workspace } = sparse();
  const shell = await LiveShell.start(project, "copy");
  await shell.do(
    `git cherry-pick -x side; git sparse-checkout add out; rm out/4; echo one > in/1; git commit -qm One in
     git sparse-checkout set out`,
  );
  const held = await shell.review({ state: "stale", stats: { files: 4 } });
  expect(changes(held)).toEqual(["delete out/3", "delete out/4", "modify in/1", "modify out/2"]);
  expect(held.findings.filter(({ severity }) => severity !== "note")).toEqual([]);
  expect(held.conflicts).toEqual(
    ["out/2", "out/3", "out/4"].map((path) => ({ path, reason: expect.stringContaining("sparse checkout") })),
  );

  git("sparse-checkout add out");
  const last = await shell.end();
  expect([changes(last), last.conflicts]).toEqual([changes(held), []]);
  await commit(workspace, last, { git: {} });
  expect(git("diff --name-status origin/main HEAD")).toBe("M\tin/1\nM\tout/2\nD\tout/3\nD\tout/4");
  expect(git("status --short")).toBe("");
});

test("what the agent merges stays outside the cone, through a commit and its undo", async () => {
  const { project, git, workspace, state, subjects } = sparse("--sparse-index");
  const before = state();
  const held = await project.run("git merge -q side; echo one > in/1; git commit -qam One");
  expect(changes(held)).toEqual(["modify in/1"]);

  await commit(workspace, held, { git: {} });
  expect(subjects()).toEqual(["One", "Side", "base"]);
  expect([git("status --short"), git("ls-files -t out")]).toEqual(["", "S out/2\nS out/4"]);
  await undo(workspace, { id: held.id });
  expect([git("status --short"), state()]).toEqual(["", before]);
});

test("files that the user leaves out during a run are not the agent's deletions", async () => {
  const { project, git } = sparse();
  git("sparse-checkout add out");
  const shell = await LiveShell.start(project, "copy");
  git("sparse-checkout set in");
  await shell.sees("out/2", undefined);
  await shell.do("echo one > in/1; git add in");
  expect(changes(await shell.end())).toEqual(["modify in/1"]);
});

test("in a partial clone, commits on top of a pull land once the user has pulled too", async () => {
  const { project, git, workspace, subjects } = sparse("--sparse-index");
  project.sh(`git -C ../remote.git config uploadpack.allowFilter true
    git config remote.origin.promisor true; git config remote.origin.partialCloneFilter blob:none
    git clone -q ../remote.git ../other; cd ../other; echo up > out/2; git commit -qam Up; git push -q`);
  const held = await project.run(
    "git pull -q origin main; echo one > in/1; git commit -qam One; echo two > in/2",
  );
  await expect(commit(workspace, held, { git: {} })).rejects.toThrow("Pull that first");

  project.sh("git pull -q origin main; echo mine > a; git commit -qam Mine");
  await commit(workspace, held, { git: { message: "Two" } });
  expect([subjects(), git("status --short")]).toEqual([["Two", "One", "Mine", "Up", "base"], ""]);
});
