import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { markSeen, marksOf, setComment } from "../../src/engine/marks";
import { write } from "../engine/support";
import { afterTurn } from "./agent-turns";
import { LAPTOP } from "./stage";
import { inView, showTab, textOf, useEngineStage } from "./use-stage";

const open = useEngineStage();

const listed = (page: Page) =>
  expect.poll(() => page.locator(".file").evaluateAll((all) => all.map((file) => file.ariaLabel)));

/** The name is used in hunks of its own, and on every line of the one that has the condition. */
function handler(file: number, name: string, condition = "user.age > 18") {
  const apart = (use: number) =>
    `export const view${use} = () => ${name}(${file});\n${[..."abcdefgh"].map((word) => `// ${word}${use}\n`).join("")}`;
  const together = (use: number) => `  const other${use} = ${name}(${use});\n`;
  const uses = [...Array(file === 27 ? 20 : 1).keys()];
  return `${uses.map(apart).join("")}export function allows(user) {\n${uses.map(together).join("")}  return ${condition};\n}\n`;
}

test("in a rename through 40 files, the one changed condition is on the first screen, and all the rest can be read", async () => {
  const files = [...Array(40).keys()].map((file) => ({ file, path: `src/handler${file + 10}.js` }));
  const { workspace, id } = await afterTurn(
    Object.fromEntries(files.map(({ file, path }) => [path, handler(file, "getUser")])),
    ...files.map(({ file, path }) =>
      write(path, handler(file, "fetchUser", file === 27 ? "user.age >= 18" : undefined)),
    ),
  );
  const { page, button, checkbox, region } = await open(workspace, id, LAPTOP);
  const fold = button(/^`getUser` to `fetchUser`, 118 places in 40 files/);
  await textOf(page.getByRole("insertion")).toBe("  return user.age >= 18;");
  await inView(page.getByRole("insertion")).toBe(true);
  await inView(fold).toBe(true);
  await listed(page).toEqual(["src/handler37.js"]);

  await checkbox("All listed files").uncheck();
  await button("Commit 0 of 40 files").waitFor();
  await textOf(fold).toContain("unticked in 40 files");
  await button(/^\d+ folded lines$/)
    .first()
    .click();
  await textOf(page.getByRole("insertion").first()).toContain("view0 = () => fetchUser(27)");

  await page.getByRole("searchbox").fill("HANDLER49");
  await textOf(region("src/handler49.js")).toContain("fetchUser(39)");
  await page.getByRole("searchbox").fill("");
  await showTab(page, "Details");
  await button("Go to src/handler12.js").click();
  await inView(region("src/handler12.js").getByRole("insertion").first()).toBe(true);
  await button("Back to the other changes").click();
  await listed(page).toEqual(["src/handler37.js"]);
});

test("what is new, and a turn, have folds of their own, and a comment takes its line out of one", async () => {
  const paths = [...Array(6).keys()].map((file) => `src/handler${file}.js`);
  const version = (name: string, last?: string) =>
    paths.map((path, file) => write(path, handler(file, name, file === 5 ? last : undefined)));
  const { workspace, turn, id } = await afterTurn({}, ...version("getUser"));
  const { page, host, button } = await open(workspace, id, LAPTOP);
  await markSeen(workspace, { id }, paths);
  await turn(...version("fetchUser", "user.age >= 18"));
  await host.update();
  await button("Show What Changed").click();
  await button(/^`getUser` to `fetchUser`, 12 places in 6 files/).waitFor();
  await listed(page).toEqual(["src/handler5.js"]);
  await textOf(page.getByRole("insertion")).toBe("  return user.age >= 18;");
  await expect.poll(() => marksOf(workspace, { id }).news).toEqual([]);

  await setComment(workspace, { id }, { path: "src/handler0.js", line: 1, text: "Why?" });
  await host.update();
  await button(/^`getUser` to `fetchUser`, 11 places in 6 files/).waitFor();
  await listed(page).toEqual(["src/handler0.js", "src/handler5.js"]);

  await showTab(page, "Turns");
  await button("Show the diff of turn 2").click();
  await button(/^`getUser` to `fetchUser`, 11 places in 6 files$/).click();
  await textOf(page.getByRole("insertion").first()).toContain("fetchUser(0)");
});

test("findings come first, then source with its tests, and a lock file is the packages that changed", async () => {
  const lock = (version: string) =>
    JSON.stringify({ lockfileVersion: 3, packages: { "node_modules/left-pad": { version } } }, null, 2);
  const { workspace, id } = await afterTurn(
    { "package-lock.json": lock("1.0.0"), "test/z.test.js": 'test("z", () => {});\n' },
    write("README.md", "Read me.\n"),
    write("package-lock.json", lock("1.3.0")),
    write("src/a.js", "export const a = 1;\n"),
    write("src/b.js", "export const b = 2;\n"),
    write("test/a.test.js", 'test("a", () => expect(a).toBe(1));\n'),
    write("test/z.test.js", 'test.skip("z", () => {});\n'),
  );
  const { page, host, region } = await open(workspace, id, { height: 1400 });
  await listed(page).toEqual(["test/z.test.js", "src/a.js", "test/a.test.js", "src/b.js", "README.md"]);
  expect(JSON.stringify(host.sent("read-diffs"))).not.toContain("package-lock.json");
  await region("Mechanical changes").getByRole("button").click();
  await textOf(region("Mechanical changes")).toMatch(/left-pad.*1\.0\.0.*1\.3\.0/);
  await textOf(region("package-lock.json").getByRole("insertion")).toContain("1.3.0");
});
