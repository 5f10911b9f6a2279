import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { commit } from "../../src/engine/commit";
import { discard } from "../../src/engine/decisions";
import { requestChanges, setComment } from "../../src/engine/marks";
import { POLICY_PATH } from "../../src/model/policy";
import { write } from "../engine/support";
import { afterTurn } from "./agent-turns";
import { numbered } from "./proposal";
import { textOf, useEngineStage } from "./use-stage";

const open = useEngineStage();

const threeFiles = () =>
  afterTurn(
    { "a.txt": numbered(40), "c.txt": "old\n" },
    write("a.txt", numbered(40, { 2: "two", 30: "thirty" })),
    write("b.txt", "new\n"),
    { kind: "delete", path: "c.txt" },
  );
const FIFTEEN = write("a.txt", numbered(40, { 2: "two", 15: "fifteen", 30: "thirty" }));

const insertions = (page: Page) =>
  expect.poll(() => page.getByRole("tabpanel").locator("ins.code").allInnerTexts());

test("ticks and viewed marks outlive the tab and a revision, and decide what any commit writes", async () => {
  const { project, workspace, turn, id } = await threeFiles();
  const first = await open(workspace, id);
  await first.checkbox("c.txt").uncheck();
  await first.checkbox("Hunk 2 of a.txt").uncheck();
  await first.checkbox("Viewed b.txt").check();
  await expect.poll(() => first.host.review.marks.viewed).toEqual(["b.txt"]);
  await first.page.close();

  await turn(FIFTEEN);
  const { host, button, checkbox, region } = await open(workspace, id, { height: 1400 });
  await button("Commit 2 of 3 files, 1 in part").waitFor();
  expect(await checkbox("Hunk 2 of a.txt").isChecked()).toBe(true);
  expect(await checkbox("Hunk 3 of a.txt").isChecked()).toBe(false);
  expect(await checkbox("Viewed b.txt").isChecked()).toBe(true);

  const { restIn } = await commit(workspace, { id });
  expect(project.read("a.txt")).toBe(numbered(40, { 2: "two", 15: "fifteen" }));
  expect(project.read("c.txt")).toBe("old\n");
  await host.update(restIn);
  await textOf(button(/^Commit/)).toBe("Commit 0 of 2 files");
  await textOf(region("c.txt")).toContain("refused before");
});

test("a tick that the store refuses is taken back, with the reason", async () => {
  const { workspace, id } = await threeFiles();
  const { page, button, checkbox } = await open(workspace, id);
  await button("Commit 3 files").waitFor();
  await discard(workspace, { id });
  await checkbox("a.txt").click();
  await textOf(page.getByRole("alert")).toMatch(/not stored.*already discarded/);
  await expect
    .poll(() => page.getByRole("checkbox", { name: "a.txt", exact: true, checked: false }).count())
    .toBe(0);
});

test("a denied file is left out, also by the old name of a rename", async () => {
  const policy = JSON.stringify({ protectedPaths: ["ci.yml"] });
  const { project, workspace, id } = await afterTurn(
    { [POLICY_PATH]: policy, "ci.yml": "jobs\n" },
    write("a.txt", "a\n"),
    { kind: "move", from: "ci.yml", to: "moved.yml" },
  );
  const { host, button, checkbox } = await open(workspace, id);
  expect(await checkbox("moved.yml").isDisabled()).toBe(true);
  await checkbox("All listed files").uncheck();
  await checkbox("All listed files").check();
  await expect.poll(() => host.sent("mark")).toHaveLength(3);
  await expect.poll(() => host.review.marks.unticked).toEqual([]);
  await button("Commit 1 of 2 files").click();
  await expect.poll(() => host.sent("commit")).toHaveLength(1);
  await commit(workspace, { id });
  expect([project.read("a.txt"), project.read("ci.yml")]).toEqual(["a\n", "jobs\n"]);
});

test("a file is new until all of its change has been on screen, whatever a filter or a revision does", async () => {
  const { workspace, turn, id } = await threeFiles();
  const { page, host, button, region } = await open(workspace, id);
  const news = () => expect.poll(() => host.review.marks.news.map(({ path }) => path));
  await region("a.txt").getByText("thirty").waitFor();
  await turn(FIFTEEN, write("long.txt", numbered(150)), write("z.txt", "last\n"));
  await host.update();
  await button("Show What Changed").click();
  await page.getByRole("main").evaluate((main) => main.scrollBy(0, 100));
  await news().toEqual(["long.txt", "z.txt"]);
  await textOf(region("a.txt").getByRole("insertion")).toBe("fifteen");

  await turn(write("b.txt", "newer\n"));
  await host.update();
  await button("Show What Changed").click();
  await page.getByRole("searchbox").fill("b.txt");
  await insertions(page).toEqual(["newer"]);
  await news().toEqual(["long.txt", "z.txt"]);
  await button("2 new files not listed").click();
  await region("long.txt").waitFor();
  await expect
    .poll(async () => {
      await page.getByRole("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
      return host.review.marks.news.map(({ path }) => path);
    })
    .toEqual(["long.txt"]);
  await page.getByRole("main").evaluate((main) => main.scrollTo(0, 0));
  await expect
    .poll(
      async () => {
        await page
          .getByRole("main")
          .evaluate((main) => main.scrollBy(0, main.scrollTop > 3400 ? -3400 : 400));
        return host.review.marks.news;
      },
      { interval: 200 },
    )
    .toEqual([]);
});

test("after a part is committed from what changed, the result shows what was written", async () => {
  const { workspace, turn, id } = await threeFiles();
  const { page, host, button, checkbox, region } = await open(workspace, id, { height: 1400 });
  await checkbox("b.txt").uncheck();
  await turn(FIFTEEN);
  await host.update();
  await button("Show What Changed").click();
  await insertions(page).toEqual(["fifteen"]);
  expect(await page.getByRole("checkbox", { name: /^Hunk/ }).count()).toBe(0);
  await commit(workspace, { id });
  await host.update();
  await insertions(page).toEqual(["two", "fifteen", "thirty"]);
  expect(await region("b.txt").count()).toBe(0);
});

test("in the rest of a partial commit, what was committed does not look taken back since the review", async () => {
  const { workspace, turn, id } = await threeFiles();
  await requestChanges(workspace, { id }, "Spell fifteen too.");
  await turn(FIFTEEN);
  const { restIn = "" } = await commit(workspace, { id }, { only: ["b.txt"] });
  const { page, region } = await open(workspace, restIn, { height: 1400 });
  await insertions(page).toEqual(["two", "fifteen", "thirty"]);
  await page.getByRole("combobox").selectOption("Since your review");
  await insertions(page).toEqual(["fifteen"]);
  expect(await region("b.txt").count()).toBe(0);
});

test("a finding becomes a comment, and the next round opens on the answers", async () => {
  const tests = (name: string, limit: number) =>
    `${name}("pays", () => {});\n${numbered(20)}limit(${limit});\n`;
  const { workspace, turn, id } = await afterTurn(
    { "a.test.js": tests("test", 1) },
    write("a.test.js", tests("test.skip", 2)),
    write("b.txt", "new\n"),
  );
  const { page, host, button, region } = await open(workspace, id, { height: 1400 });
  const add = region("Findings").getByRole("button", { name: "Add as a comment" });
  await add.click();
  await region("a.test.js").getByRole("button", { name: "Delete the comment" }).click();
  await button("Request Changes").waitFor();
  await add.dblclick();
  await button("Request Changes (1 comment)").waitFor();
  const [{ message }] = host.review.findings;
  await setComment(workspace, { id }, { path: "a.test.js", line: 22, text: "Why two?" });
  expect((await requestChanges(workspace, { id }, "Keep the tests.")).text).toContain(message);
  await host.update();
  await textOf(region("a.test.js")).toMatch(/limit\(2\);\s*Why two\? sent/);

  await turn(write("a.test.js", tests("test", 2).replace("line 9\n", "// Payments\nline 9\n")));
  await host.update();
  await insertions(page).toContain("// Payments");
  expect(await region("b.txt").count()).toBe(0);
  await textOf(region("Attention")).toContain("left the lines of 1 comment as they were");
  await button("See the answers").click();
  await textOf(region("Your review")).toMatch(
    /Keep the tests.*a\.test\.js:1 changed\s*test\.skip\("pays".*test\("pays".*Why two\? a\.test\.js:23 not changed/s,
  );
  await button("a.test.js:23").click();
  await textOf(page.locator(":focus")).toContain("Why two?");
  await region("b.txt").waitFor();
});
