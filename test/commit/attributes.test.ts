import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { open, write } from "../engine/support";
import { Project } from "../support/project";
import { callsOf, failing, intercepting } from "./support/door";

const hasTools = spawnSync("sh", ["-c", "command -v setfacl && command -v setfattr"]).status === 0;

/** The ACL is among them. */
const attributesOf = (project: Project, path: string) =>
  project.sh(`stat -c %a ${path}; getfattr -d -m - -e hex ${path} | tail -n +2`);

const RESTRICT = "setfattr -n user.note -v mine a; setfacl -m u:1234:r,g::-,o::- a";

describe.runIf(hasTools || process.env.CI)("attributes and ACLs", () => {
  test.each([
    ["an edit", "", "echo more >> a", "a"],
    ["an edit of a read-only file", "chmod 440 a", "sed -i s/1/one/ a", "a"],
    ["a rename with an edit", "", "mkdir b; mv a b/c; echo more >> b/c", "b/c"],
    ["a deletion", "", "rm a", undefined],
    ["a change to a symlink", "", "ln -sf other a", undefined],
  ])("outlast %s and its undo", async (_name, setUp, script, path) => {
    const project = new Project({ other: "other\n" });
    project.isOrdinaryUser = true;
    project.sh(`seq 50 > a; ${RESTRICT}; ${setUp}`);
    const [own, others] = [attributesOf(project, "a"), attributesOf(project, "other")];
    expect(own).toMatch(/posix_acl_access.*user\.note/s);

    const { id } = await project.run(`echo more >> other; ${script}`);
    expect(await project.json("commit", id)).toMatchObject({ state: "committed" });
    if (path) expect(attributesOf(project, path)).toBe(own);
    expect(attributesOf(project, "other")).toBe(others);
    expect(await project.json("undo", id)).toMatchObject({ state: "undone" });
    expect(attributesOf(project, "a")).toBe(own);
  });

  test("a folder's default ACL goes to new files alone", async () => {
    const { project, workspace, offer } = open({ old: "old" });
    project.sh("setfacl -d -m u:1234:r .");
    await commit(workspace, await offer(write("old", "new"), write("new", "new")));
    expect(project.sh("getfacl -n old")).not.toContain("1234");
    expect(project.sh("getfacl -n new")).toContain("1234");
  });

  test("outlast a rollback, and take one process however many files there are", async () => {
    const { project, workspace, offer } = open({ a: "old", "-b c\n": "old", "d/a": "old" });
    project.sh(RESTRICT);
    const own = attributesOf(project, "a");
    const held = await offer(write("a", "new"), write("-b c\n", "new"), write("d/a", "new"));

    const fault = failing("EIO", ({ path }) => path.endsWith("roll-forward.json"));
    await expect(intercepting(fault, () => commit(workspace, held))).rejects.toThrow("Nothing was written");
    expect([project.read("a"), attributesOf(project, "a")]).toEqual(["old", own]);

    const calls = await callsOf(() => commit(workspace, held));
    expect(calls.filter(({ method }) => method === "copyAttributes")).toHaveLength(1);
    expect([project.read("a"), attributesOf(project, "a")]).toEqual(["new", own]);
    expect(attributesOf(project, "d/a")).not.toContain("user.note");
  });
});

test("a private folder stays private when it is renamed, and when its deletion is undone", async () => {
  const project = new Project({ "moved/in/a": "a\n", "deleted/b": "b\n" });
  project.sh("chmod 700 moved deleted; chmod 750 moved/in");
  const { id } = await project.run("mv moved renamed; rm -r deleted");
  await project.json("commit", id);
  expect(project.sh("stat -c %a renamed renamed/in")).toBe("700\n750\n");
  await project.json("undo", id);
  expect(project.sh("stat -c %a moved moved/in deleted")).toBe("700\n750\n700\n");
});
