import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeFolder, makeHome } from "../support/offline-home";
import { runHostSuite } from "./support/host-suite";
import { makeProbe } from "./support/probe-extension";

function suiteOf(tests: string) {
  const source = `
    import { writeFileSync } from "node:fs";
    import { extensions, workspace } from "vscode";
    import { suite } from ${JSON.stringify(join(__dirname, "host/suite"))};
    export const run = suite({ ${tests} });`;
  return join(makeFolder({ "main.ts": source }), "main.ts");
}

test("runs a suite in the extension host, with two extensions under development", async () => {
  const [home, project] = [makeHome(), makeFolder()];
  const entry = suiteOf(`async activates() {
    const apis = await Promise.all(["test.one", "test.two"].map((id) => extensions.getExtension(id).activate()));
    writeFileSync(workspace.workspaceFolders[0].uri.fsPath + "/seen.json", JSON.stringify(apis));
  }`);

  await runHostSuite({ entry, folders: project, home, extensions: [makeProbe("one"), makeProbe("two")] });

  const api = { home: home.env.ANTEROOM_HOME };
  expect(JSON.parse(readFileSync(join(project, "seen.json"), "utf8"))).toEqual([api, api]);
});

test("fails when a test of the suite fails", async () => {
  const entry = suiteOf(`breaks() { throw new Error("on purpose"); }`);
  const run = runHostSuite({ entry, folders: makeFolder(), extensions: [makeProbe()] });
  // Desktop VS Code prints the cause, and the library reports only the exit code.
  await expect(run).rejects.toThrow(/on purpose|failed with code 1/);
});
