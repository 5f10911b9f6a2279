import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { commit } from "../../src/engine/commit";
import { transactionOf } from "../../src/engine/status";
import { undo } from "../../src/engine/undo";
import { Git } from "../../src/git/git";
import { recoverWorkspace } from "../../src/routes/recovery";
import { intercepting, isWrite, skipSyncs, useRealDisk } from "../commit/support/door";
import { refusal } from "../engine/support";
import { repository, setLine } from "./support";

const SCRIPT = `git checkout -qb work && ${setLine("a", 1, "one")} && git commit -qam One`;
const MOVES_GIT = /update-index|update-ref|symbolic-ref/;
// Recovery tells files apart by their hard links, which Node's own copy would lose.
const copy = (from: string, to: string) => execFileSync("cp", ["-a", from, to]);

test.each(["commit", "undo"])(
  "a kill at any step of a %s leaves files, index and refs all before it or all after",
  async (verb) => {
    const { project, workspace, state } = repository();
    const held = await project.run(SCRIPT);
    skipSyncs();
    onTestFinished(useRealDisk);
    if (verb === "undo") await commit(workspace, held, { git: {} });
    const before = { ...state(), is: transactionOf(workspace, held.id).state };

    const { store } = workspace;
    const parts = [project.root, store.journalFolder, store.tasksFolder];
    const kills: string[] = [];
    const kill = () => {
      const folder = project.path(`../kill-${kills.length}`);
      kills.push(folder);
      mkdirSync(folder);
      for (const [index, part] of parts.entries()) copy(part, `${folder}/${index}`);
    };
    const must = Git.prototype.must;
    const spy = vi.spyOn(Git.prototype, "must").mockImplementation(function (this: Git, args, ...rest) {
      if (this.constructor === Git && MOVES_GIT.test(args.join(" "))) kill();
      return must.call(this, args, ...rest);
    });
    await intercepting(
      (call) =>
        isWrite(call) &&
        call.method !== "sync" &&
        parts.some((part) => call.path.startsWith(`${part}/`)) &&
        kill(),
      () => (verb === "undo" ? undo(workspace, held) : commit(workspace, held, { git: {} })),
    );
    spy.mockRestore();
    const after = { ...state(), is: transactionOf(workspace, held.id).state };

    const sides = new Set<string>();
    for (const folder of kills) {
      for (const [index, part] of parts.entries()) {
        rmSync(part, { recursive: true });
        copy(`${folder}/${index}`, part);
      }
      const restarted = project.workspace();
      await recoverWorkspace(restarted);
      const found = { ...state(), is: transactionOf(restarted, held.id).state };
      sides.add(isDeepStrictEqual(found, before) ? "before" : "after");
      if (!isDeepStrictEqual(found, before)) expect(found, folder).toEqual(after);
    }
    expect([...sides]).toEqual(["before", "after"]);
  },
);

test.each(["index.lock", "HEAD.lock", "refs/heads/work.lock"])(
  "when git cannot take %s, nothing changes",
  async (lock) => {
    const { project, workspace, state } = repository();
    const held = await project.run(SCRIPT);
    const before = state();
    project.write({ [`.git/${lock}`]: "" });
    await expect(commit(workspace, held, { git: {} })).rejects.toMatchObject(refusal("failed", lock));
    expect(state()).toEqual(before);
    rmSync(project.path(`.git/${lock}`));
    expect(await commit(workspace, held, { git: {} })).toMatchObject({ state: "committed" });
  },
);
