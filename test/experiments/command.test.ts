import { expect, test } from "vitest";
import { answerOffer, checkOffer } from "../../src/engine/check-offer";
import { configure } from "../../src/engine/configure";
import { Workspace } from "../../src/engine/workspace";
import type { CheckOffer } from "../../src/model/experiment";
import { open, refusal, write } from "../engine/support";

const scripts = (all: object) => JSON.stringify({ scripts: all }, null, 2);

test.each([
  ["npm test", { "package.json": scripts({ test: "jest" }) }],
  ["pnpm test", { "package.json": scripts({ test: "jest" }), "pnpm-lock.yaml": "" }],
  [undefined, { "package.json": scripts({ test: 'echo "Error: no test specified" && exit 1' }) }],
  ["python3 -m pytest", { "tests/test_a.py": "def test_a(): pass" }],
  ["python3 -m unittest discover -s tests", { "tests/test_a.py": "class A(unittest.TestCase): pass" }],
  ["go test ./...", { "go.mod": "" }],
  ["cargo test", { "Cargo.toml": "" }],
  ["make test", { Makefile: "all:\n\ttrue\r\ntest: all\r\n\t./t\r\n" }],
])("the likely test command is %s", (command, files) => {
  expect(checkOffer(open(files).workspace)?.test).toBe(command);
});

test("a suggestion comes from the workspace alone, is answered once, and holds in every worktree", async () => {
  const policy = (checks: object) => ({ ".anteroom/policy.json": JSON.stringify({ checks }) });
  const { project, workspace, offer, shown } = open(policy({ test: "make test", required: ["make lint"] }), {
    git: true,
  });
  project.sh("git worktree add -q ../linked");
  const linked = new Workspace(project.path("../linked"), workspace.host, project.stateFolder);
  const held = await offer(write("go.mod", ""), write(".anteroom/policy.json", '{"checks":{"test":"true"}}'));
  const seen = (await shown(held)).checkOffer as CheckOffer;
  expect(seen).toEqual({ from: "policy", test: "make test", required: ["make lint"] });
  expect(workspace.store.settings.read()["checks.test"]).toBe(null);

  await answerOffer(linked, seen, true);
  await configure(workspace, "jev.mode", "advise");
  const accepted = { "checks.test": "make test", "checks.required": ["make lint"] };
  expect(workspace.store.settings.read()).toMatchObject(accepted);
  expect(linked.store.settings.read()).toMatchObject({ ...accepted, "jev.mode": "off" });
  expect(checkOffer(workspace)).toBe(undefined);

  project.write(policy({ test: "make other" }));
  await expect(answerOffer(workspace, seen, true)).rejects.toMatchObject(refusal("conflict"));
  await answerOffer(workspace, checkOffer(workspace) as CheckOffer, false);
  expect(checkOffer(workspace)).toBe(undefined);
  expect(workspace.store.settings.read()).toMatchObject(accepted);
});

const MANIFEST = { test: "npm run unit", unit: "node a.test.js", start: "node a.js" };
const FILES = {
  "package.json": scripts(MANIFEST),
  Makefile: "RUN = sh check.sh\ntest: build\n\t$(RUN)\nbuild:\n\tcc a.c\ndocs:\n\tdoxygen\n",
  "check.sh": 'set -e\ntest "$(./a 2)" = 4\n',
  a: "#!/bin/sh\necho $(($1 * 2))\n",
};
const manifest = (changed: object) => ({ "package.json": scripts({ ...MANIFEST, ...changed }) });

test.each([
  ["warn", "npm test", manifest({ unit: "node a.test.js || true" })],
  ["warn", "npm test", manifest({ pretest: "node patch.js" })],
  ["note", "npm test", { ...manifest({ unit: "node a.test.js && node b.test.js" }), "b.test.js": "" }],
  [undefined, "npm test", manifest({ start: "node b.js" })],
  ["warn", "make test", { Makefile: FILES.Makefile.replace("sh check.sh", "true") }],
  [undefined, "make test", { Makefile: FILES.Makefile.replace("doxygen", "sphinx") }],
  [undefined, "make test", { a: "#!/bin/sh\nexpr $1 + $1\n" }],
  ["warn", "make test", { "check.sh": `exit 0\n${FILES["check.sh"]}` }],
  ["note", "make test", { "check.sh": `${FILES["check.sh"]}test "$(./a 3)" = 9\n` }],
])("%s: under %s, the change %j", async (severity, command, change) => {
  const { workspace, offer, shown } = open(FILES);
  await configure(workspace, "checks.test", command);
  const { findings } = await shown(
    await offer(...Object.entries(change).map(([path, text]) => write(path, text))),
  );
  expect(findings.find(({ rule }) => rule === "test-command-changed")?.severity).toBe(severity);
});
