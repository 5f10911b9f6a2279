import { expect, test } from "vitest";
import { currentFindings } from "../../src/engine/evidence";
import type { Review } from "../../src/model/review";
import { propose } from "../../src/routes/staging/propose";
import { open, write } from "../engine/support";

const found = ({ findings }: Review) => findings.map(({ severity, rule }) => `${severity} ${rule}`);
const lines = (name: string, amount: number) =>
  Array.from({ length: amount }, (_, at) => `${name} ${at}\n`).join("");
const [COMMITTED, MINE] = [lines("old", 9), lines("mine", 20)];

test("findings hold until a file that the rules read changes", async () => {
  const { project, workspace, offer, shown } = open({ "a.js": "a();\n", "b.js": "export const c = 1;\n" });
  const held = await offer(write("a.js", "import { b } from './b.js';\n"));
  const stored = workspace.tasks.transaction(held.id);
  const areCurrent = () => currentFindings(stored, workspace.contents.of(stored)) !== undefined;
  expect(found(await shown(held))).toEqual(["warn import-unresolved"]);

  project.write({ "other.js": "other();\n" });
  expect(areCurrent()).toBe(true);
  project.write({ "b.js": "export const b = 1;\n" });
  expect(areCurrent()).toBe(false);
  expect(found(await shown(held))).toEqual([]);
});

test.each([
  ["user", "note export-removed"],
  ["agent", "warn export-removed"],
] as const)("a removal that the %s says was asked for gets a %s", async (source, finding) => {
  const { workspace, shown } = open({ "a.js": "export const a = 1;\nexport function lateFee() {}\n" });
  const request = { text: "Remove lateFee.", source };
  const held = await propose(workspace, { agent: "agent", request }, [
    write("a.js", "export const a = 1;\n"),
  ]);
  expect(found(await shown(held))).toEqual([finding]);
});

test("an agent that checks out HEAD undoes uncommitted work, until git has that work", async () => {
  const { project, shown } = open({ "a.txt": COMMITTED }, { git: true });
  project.write({ "a.txt": COMMITTED + MINE });
  const held = await project.run("git checkout HEAD -- .");
  expect(held.findings).toMatchObject([
    {
      rule: "work-undone",
      severity: "warn",
      message: "Undoes 20 lines of your work that git does not have.",
    },
  ]);
  project.sh("git add a.txt");
  expect(found(await shown(held))).toEqual([]);
});

test("so does one that deletes an untracked file or edits after a reset, but not one that rewrites lines", async () => {
  const { project, offer, shown } = open(
    { "a.txt": COMMITTED, "b.txt": COMMITTED, "gone.txt": "gone\n" },
    { git: true },
  );
  project.write({
    "a.txt": COMMITTED + MINE,
    "b.txt": COMMITTED + lines("too", 20),
    "new.txt": "untracked\n",
  });
  const held = await offer(
    write("a.txt", `${COMMITTED}one more\n`),
    write("b.txt", COMMITTED + lines("better", 20)),
    { kind: "delete", path: "new.txt" },
    { kind: "delete", path: "gone.txt" },
  );
  const { findings } = await shown(held);
  expect(findings.filter(({ rule }) => rule === "work-undone").map(({ path }) => path)).toEqual([
    "a.txt",
    "new.txt",
  ]);
});
