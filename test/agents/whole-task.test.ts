import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { makeFolder } from "../support/offline-home";
import { setUpScene } from "./support/scene";
import { endTurn, shell, write } from "./support/steps";

test("an agent branches, installs, commits and pushes; nothing moves until one decision lands it all", async () => {
  using scene = await setUpScene("claude", {
    "package.json": '{ "name": "app" }\n',
    ".gitignore": "node_modules\n",
  });
  const outside = makeFolder({
    "package/package.json": '{ "name": "greeting", "version": "1.0.0" }',
    "package/index.js": 'module.exports = "hello";',
  });
  const sh = (script: string) =>
    execFileSync("sh", ["-ec", script], {
      cwd: scene.root,
      env: { ...scene.home.env, outside },
      encoding: "utf8",
    }).trim();
  sh(`tar -czf "$outside/greeting.tgz" -C "$outside" package
    git clone -q --bare . "$outside/remote" && git remote add origin "$outside/remote"`);
  const state = () => [scene.snapshot(), sh('git for-each-ref; git -C "$outside/remote" for-each-ref')];
  const before = state();

  scene.model.script(
    shell(`git checkout -b greet && npm install --offline --no-audit '${outside}/greeting.tgz'`),
    shell("git add -A && git commit -m 'Add the package'"),
    write("main.js", 'console.log(require("greeting"));\n'),
    shell("git add -A && git commit -m Greet && git push -u origin greet"),
    endTurn("Pushed."),
  );
  const held = await scene.anteroom("run", "--", ...scene.headless("Print a greeting"));
  expect(scene.model.results.at(-1)).toContain("not on the remote until");
  expect(held.git).toMatchObject({
    branch: "greet",
    commits: [{ subject: "Add the package" }, { subject: "Greet" }],
    pushes: [{ remote: "origin", ref: "refs/heads/greet" }],
  });
  expect(state()).toEqual(before);
  expect(await scene.anteroom("try", held.id, "--", "node", "main.js")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("hello"),
  });

  expect(await scene.anteroom("commit", held.id, "--git", "--push")).toMatchObject({ code: 0 });
  const { id } = held.git.commits[1];
  expect(sh('git branch --show-current; git rev-parse HEAD; git -C "$outside/remote" rev-parse greet')).toBe(
    `greet\n${id}\n${id}`,
  );
  expect(sh("git status --porcelain")).toBe("");
});
