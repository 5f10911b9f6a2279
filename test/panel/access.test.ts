import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { manyFiles, propose } from "./proposal";
import { sample } from "./sample";
import { THEMES } from "./themes";
import { inView, showTab, textOf, useStage } from "./use-stage";

const open = useStage();

async function seriousViolations(page: Page) {
  await page.mouse.move(0, 0);
  await page.evaluate(axe.source);
  // Preloading would fetch the style sheets, which the policy forbids.
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

test.each(THEMES)("axe finds nothing serious in the %s theme", async (theme) => {
  const { page, host, button, region, checkbox } = await open(sample({}, { othersWaiting: 1 }), {
    theme,
    height: 2200,
  });
  await region("src/retry.py").getByRole("insertion").first().waitFor();
  await checkbox("Hunk 1 of src/client.ts").uncheck();
  expect(await seriousViolations(page)).toEqual([]);

  await button("Side by Side").click();
  await showTab(page, "Details");
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole("tab", { name: "Ledger" }).click();
  const conflicts = [{ path: "run.sh", reason: "You changed it too." }];
  await host.show(sample({ state: "stale", conflicts, revision: 2, digest: "later" }));
  await page.getByRole("alert").waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await host.show({ type: "empty" });
  await button("Open Sample Review").waitFor();
  expect(await seriousViolations(page)).toEqual([]);
});

test("nothing sticks out of a narrow column", async () => {
  const long = { text: "x".repeat(200), source: "user" } as const;
  const { page, region } = await open(sample({ request: long }, { othersWaiting: 3 }), {
    width: 300,
    height: 3600,
  });
  await region("src/retry.py").getByRole("insertion").first().waitFor();
  const stickingOut = await page
    .locator("#root *")
    .evaluateAll((all) =>
      all
        .filter((element) => element.getBoundingClientRect().right > innerWidth)
        .map((element) => element.outerHTML),
    );
  expect(stickingOut).toEqual([]);
});

test("a review can be done from the keyboard", async () => {
  const findings = [
    { rule: "r", severity: "note", path: "src/module0000.ts", line: 60, message: "Look here." },
  ] as const;
  const { page, host, button, checkbox, region } = await open(
    propose(manyFiles(4), { findings: [...findings] }),
  );
  const focused = page.locator(":focus");
  await region("src/module0000.ts").waitFor();
  await page.keyboard.press("n");
  await textOf(focused).toContain("Look here.");
  await page.keyboard.press("j");
  await textOf(focused).toContain("module0001.ts");
  await inView(focused).toBe(true);
  await page.keyboard.type("xv");
  expect(await checkbox("Viewed src/module0001.ts").isChecked()).toBe(true);
  await page.keyboard.type("jjko");
  await expect.poll(() => host.sent("open-file")).toMatchObject([{ path: "src/module0002.ts" }]);

  await page.keyboard.type("/jx");
  expect(await page.getByRole("searchbox").inputValue()).toBe("jx");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowRight");
  await textOf(page.getByRole("tab", { selected: true })).toContain("Details");
  const commit = button("Commit 3 of 4 files");
  await expect
    .poll(async () => {
      await page.keyboard.press("Shift+Tab");
      return commit.and(focused).count();
    })
    .toBe(1);
  await page.keyboard.press("Enter");
  await expect.poll(() => host.sent("commit")).toHaveLength(1);
});

async function pressAndScroll(page: Page, key: string) {
  const main = page.getByRole("main");
  await main.evaluate((scroller) => {
    scroller.dataset.scrolling = "";
    scroller.addEventListener("scrollend", () => delete scroller.dataset.scrolling, { once: true });
  });
  await page.keyboard.press(key);
  await expect.poll(() => main.getAttribute("data-scrolling"), { message: key }).toBeNull();
}

test("keys scroll wherever the focus is, and act only on what is in view", async () => {
  const findings = [0, 2, 3].map(
    (file) =>
      ({ rule: "r", severity: "note", path: `src/module000${file}.ts`, message: `In ${file}.` }) as const,
  );
  const { page, button, checkbox, region } = await open(propose(manyFiles(4), { findings }));
  const focused = page.locator(":focus");
  await region("src/module0000.ts").getByRole("deletion").first().waitFor();
  await pressAndScroll(page, "ArrowDown");
  await page.keyboard.press("c");
  await textOf(focused).toBe("Commit 4 files");
  await pressAndScroll(page, "PageDown");

  await checkbox("Hunk 1 of src/module0000.ts").focus();
  await pressAndScroll(page, "PageDown");
  await pressAndScroll(page, "Space");
  await button("Commit 4 files").waitFor();

  await page.keyboard.press("k");
  await textOf(focused).toContain("module0000.ts");
  await region("src/module0000.ts").evaluate((file) => file.closest("main")?.scrollBy(0, 140 * 19 + 200));
  await inView(checkbox("src/module0002.ts")).toBe(true);
  await page.keyboard.press("x");
  await expect.poll(() => checkbox("src/module0002.ts").isChecked()).toBe(false);
  await page.keyboard.press("n");
  await textOf(focused).toContain("In 2.");
  await page.keyboard.press("n");
  await textOf(focused).toContain("In 3.");
  await pressAndScroll(page, "End");
  await pressAndScroll(page, "PageUp");
});

test("Escape leaves the filter to the keys, and then clears it", async () => {
  const { page, checkbox, region } = await open(propose(manyFiles(3)));
  await region("src/module0000.ts").waitFor();
  await page.keyboard.type("/0002");
  await page.keyboard.press("Escape");
  await page.keyboard.type("jx");
  await expect.poll(() => checkbox("src/module0002.ts").isChecked()).toBe(false);
  await page.keyboard.press("Escape");
  await expect.poll(() => page.getByRole("searchbox").inputValue()).toBe("");
});
