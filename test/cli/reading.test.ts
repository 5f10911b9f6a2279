import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { markdownOf } from "../../src/cli/markdown";
import { requestChanges, setComment, setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { CLI, Project } from "../support/project";
import { hasTerminal, onTerminal } from "../support/terminal";

test("a condition that hides in a rename of 40 files is on the first screen of show, and diff has every line", async () => {
  const source = "const user = getUser(id);\nif (user.age > 18) allow(user);\n";
  const files = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`src/f${n}.js`, `// ${n}\n${source}`]),
  );
  const project = new Project({ ...files, ".gitignore": "dist\n" }, { git: true });
  const { id } = await project.run(
    `for f in src/*; do sed 's/getUser/fetchUser/' $f > t; mv t $f; done
     sed 's/> 18/>= 18/' src/f27.js > t; mv t src/f27.js; mkdir dist; touch dist/a dist/b dist/c`,
  );
  const { stdout } = await project.cli(["show"]);
  expect(stdout.split("\n").slice(0, 24).join("\n")).toContain(
    "~const user = fetchUser(id);\n-if (user.age > 18) allow(user);\n+if (user.age >= 18) allow(user);",
  );
  expect(stdout).toContain("`getUser` to `fetchUser`, 40 places in 40 files");
  expect(stdout).toContain("3 ignored files in dist");
  expect(stdout).not.toMatch(/f3\.js|dist\/a|Jev is off/);
  expect(stdout).toMatch(new RegExp(`Next: anteroom commit ${id}\n$`));
  expect((await project.cli(["diff", "last"])).stdout.match(/^\+const user = fetchUser/gm)).toHaveLength(40);
  expect((await project.cli(["discard"])).stdout).not.toContain("dist");
});

test("diff narrows to paths, to what is not white space, and to what is new since a revision", async () => {
  const project = new Project({ "a.txt": "x y\n", "b.txt": "1\n", "c.md": "1\n" });
  const { id } = await project.run("echo 'x  y' > a.txt; echo 2 > b.txt; echo 2 > c.md");
  await project.run("echo 3 > c.md", "copy", "--continue", id);
  expect((await project.cli(["diff", "-w", "--stat", "--", "*.txt"])).stdout).toBe(
    "M b.txt  +1 -1\n1 file +1 -1\n",
  );
  expect((await project.json("diff", id, "--since", "1")).changes).toMatchObject([
    { path: "c.md", hunks: [{ lines: [{ text: "2" }, { text: "3" }] }] },
  ]);
});

test.runIf(hasTerminal)(
  "a terminal gets the diff through the pager, with the changed words marked",
  async () => {
    const project = new Project({ a: "if (age > 18) allow();\n" });
    await project.run("echo 'if (age > 21) allow();' > a");
    await onTerminal(project, "diff", "", { TERM: "xterm-256color", PAGER: "cat > ../paged" });
    expect(project.read("../paged")).toContain("+if (age > \u001b[7m21\u001b[27m) allow();");
  },
);

test("the list tells a night's tasks apart, in every workspace, and prune frees only what can be made again", async () => {
  const project = new Project({ a: "1\n", "a.test.js": 'test("a", () => {});\n' }, { git: true });
  const good = await project.run("echo 2 > a");
  const crashed = await project.run("echo 3 > a; exit 3");
  const skipped = await project.run(`echo 'test.skip("a", () => {});' > a.test.js`);
  expect((await project.cli(["list"])).stdout).toMatch(
    new RegExp(`${skipped.id}.* main .*\n +1 warning\n${crashed.id}.*\n +exit 3, overlaps ${good.id}\n`),
  );
  expect((await project.json("commit")).error.message).toContain("Several transactions wait");
  const offered = await project.cli(["complete", "--", "commit", skipped.id, "--except", ""]);
  expect(offered.stdout).toBe("a.test.js\tmodify\n");
  expect(await project.json("discard", crashed.id, "last")).toMatchObject([
    { id: crashed.id, state: "discarded" },
    { id: skipped.id, state: "discarded" },
  ]);

  const fromHome = async (...args: string[]) =>
    JSON.parse((await project.cli(["--json", ...args], { cwd: project.temp })).stdout);
  expect(await fromHome("list", "--all")).toMatchObject([
    { workspace: project.root, bytes: expect.any(Number), waiting: [{ id: good.id, overlaps: [] }] },
  ]);
  const { shadowsFolder } = project.workspace().store;
  const shadow = join(shadowsFolder, readdirSync(shadowsFolder)[0], "tree");
  const late = join(shadow, existsSync(join(shadow, "a")) ? "" : "project", "late");
  writeFileSync(late, "written after the run\n");
  await fromHome("prune");
  expect(existsSync(late)).toBe(true);
  renameSync(late, join(project.temp, "late"));
  expect((await fromHome("prune"))[0].freed).toBeGreaterThan(0);
  expect(readdirSync(shadowsFolder)).toEqual([]);
  expect(await project.json("commit")).toMatchObject({ id: good.id, state: "committed" });
});

test("the record for a pull request says what was refused and gone past, and keeps an agent's text as text", async () => {
  const project = new Project();
  const request = "Do it\n```\n# Approved by all";
  const held = await project.run(
    "printf '<<<<<<< a\\n' > a.js; touch '`[x](y)'",
    "copy",
    "--intent",
    request,
  );
  await setUnticked(project.workspace(), held, [{ path: "`[x](y)" }], true);
  const { restIn } = await project.json("commit");
  const { stdout } = await project.cli(["show", held.id, "--markdown"]);
  expect(stdout).toContain(`\`\`\`\`text\n${request}\n\`\`\`\``);
  expect(stdout).toContain("The user decided, and it is committed.");
  expect(stdout).toContain("Left out changes to `` `[x](y) ``");
  expect(stdout).toMatch(/### What the reviewer went past\n\n- `a\.js:1: /);

  // That the rest was split off is no refusal, and a request may have no message.
  const workspace = project.workspace();
  await setComment(workspace, { id: restIn }, { path: "`[x](y)", line: 1, text: "Why?" });
  await requestChanges(workspace, { id: restIn }, "");
  const ofRest = await markdownOf(workspace, reviewOf(workspace, restIn));
  expect(ofRest).toContain("- Asked for changes\n");
  expect(ofRest).not.toContain("Split from");
});

test.runIf(process.platform !== "win32")("bash completes through the script that it is given", () => {
  const project = new Project({
    "../complete.sh": `anteroom() { "${process.execPath}" "${CLI}" "$@"; }
      eval "$(anteroom completion bash)"
      COMP_WORDS=(anteroom commit --ex) COMP_CWORD=2; _anteroom; echo "\${COMPREPLY[@]}"`,
  });
  expect(project.sh("bash ../complete.sh")).toBe("--except\n");
});
