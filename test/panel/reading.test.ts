import { expect, test } from "vitest";
import { AT, type Files, manyFiles, numbered, propose } from "./proposal";
import { sample } from "./sample";
import { inView, showTab, textOf, useStage } from "./use-stage";

const open = useStage();

test("words, syntax, invisible characters, endings, modes and images are all shown", async () => {
  const { region } = await open(sample(), { height: 2400 });
  const replaced = region("src/client.ts").getByRole("insertion").first();
  await textOf(replaced.locator("mark")).toBe("30_000");
  const colourOf = (text: string) =>
    replaced.getByText(text).evaluate((token) => getComputedStyle(token).color);
  expect(await colourOf("private")).not.toBe(await colourOf("timeoutMs"));
  await textOf(region("src/retry.py")).toContain("# \\u{202e}once");
  await textOf(region("run.sh").getByRole("deletion")).toMatch(/echo hi\s*CRLF/);
  await textOf(region("run.sh")).toContain("now executable");
  for (const side of ["Before", "After"]) {
    const image = region("media/logo.png").getByRole("img", { name: `${side}: media/logo.png` });
    await expect.poll(() => image.evaluate((loaded: HTMLImageElement) => loaded.naturalWidth)).toBe(1);
  }
});

test("side by side, a replaced line faces its replacement, unless the column is too narrow", async () => {
  const { page, button } = await open(propose({ "a.txt": ["one\n", "two\n"] }));
  const drop = async () =>
    Number((await page.getByRole("insertion").boundingBox())?.y) -
    Number((await page.getByRole("deletion").boundingBox())?.y);
  await expect.poll(drop).toBeGreaterThan(0);
  await button("Side by Side").click();
  await expect.poll(drop).toBe(0);
  await page.setViewportSize({ width: 360, height: 800 });
  await expect.poll(drop).toBeGreaterThan(0);
});

test("context expands to the whole file, each line once and rightly numbered", async () => {
  const after = numbered(90, { 10: "line 10\nadded", 70: "seventy" });
  const { page, host, button } = await open(propose({ "a.txt": [numbered(90), after] }), { height: 2600 });
  for (const name of ["Lines below", "7 unchanged lines", "53 unchanged lines", "13 unchanged lines"]) {
    await button(name).click();
  }
  await expect
    .poll(() => page.locator(".code:not(del)").allInnerTexts())
    .toEqual(after.trimEnd().split("\n"));
  const last = page.locator(".line").last();
  expect(await last.getByRole("button").allInnerTexts()).toEqual(["90", "91"]);
  await last.getByRole("button", { name: "91" }).click();
  await expect.poll(() => host.sent("open-file")).toMatchObject([{ path: "a.txt", line: 91 }]);
});

test("a finding jumps to its line, through a filter and a fold", async () => {
  const findings = [
    { rule: "r", severity: "note", path: "yarn.lock", line: 900, message: "In the new file." },
    { rule: "r", severity: "note", path: "z.txt", line: 400, side: "before", message: "In the old file." },
  ] as const;
  const files = {
    ...manyFiles(10),
    "yarn.lock": [null, numbered(2100)],
    "z.txt": [numbered(500), null],
  } satisfies Files;
  const { page, button, region } = await open(propose(files, { findings: [...findings] }));
  await page.getByRole("searchbox").fill("module");
  await showTab(page, "Details");
  await button("yarn.lock:900").click();
  await inView(region("yarn.lock").getByText("line 900", { exact: true })).toBe(true);
  await textOf(page.locator(":focus")).toContain("In the new file.");
  await showTab(page, "Details");
  await button("z.txt:400").click();
  await inView(region("z.txt").getByText("line 400", { exact: true })).toBe(true);
});

test("a jump brings even the last file to the top", async () => {
  const { page, button, region } = await open(sample());
  await showTab(page, "Details");
  await button("Go to src/retry.py").click();
  await textOf(page.locator(":focus")).toContain("retry.py");
  const toolbar = await page.locator(".toolbar").boundingBox();
  await expect
    .poll(async () => (await region("src/retry.py").boundingBox())?.y)
    .toBeCloseTo(Number(toolbar?.y) + Number(toolbar?.height), -0.5);
});

test("a huge line shows where it differs, and says how much is left out", async () => {
  const line = (word: string) => `${"a+".repeat(500_000)}${word}${"+b".repeat(500_000)}\n`;
  const { page } = await open(propose({ "data.js": [line("old"), line("new")] }));
  await textOf(page.getByRole("insertion").locator("mark")).toBe("new");
  await textOf(page.getByRole("insertion")).toContain("999,800 unchanged characters not shown");
});

test("every change in a long line shows, and all that is left out can be opened", async () => {
  const line = (...words: string[]) => `${words.join(` ${"a+".repeat(3000)} `)}\n`;
  const { page, region } = await open(
    propose({
      "a.js": [line("one", "two", "three", "end"), line("uno", "dos", "tres", "end")],
      "b.js": [null, line("first", "second", "third", "last")],
    }),
    { height: 2000 },
  );
  await expect.poll(() => region("a.js").locator("ins mark").allInnerTexts()).toEqual(["uno", "dos", "tres"]);
  const more = region("b.js").getByRole("button", { name: "not shown" });
  await more.click();
  await more.click();
  await textOf(page.getByRole("insertion").last()).toBe(line("first", "second", "third", "last").trim());
});

test("a diff that cannot be read says why, and can be read again", async () => {
  const { page, host, button } = await open();
  host.outage = "The blob is missing.";
  await host.show(propose({ "a.txt": [null, "a\n"] }));
  await textOf(page.getByRole("alert")).toContain("The blob is missing.");
  host.outage = undefined;
  await button("Try Again").click();
  await textOf(page.getByRole("insertion")).toBe("a");
});

test("markup and command links stay text wherever an agent can put them", async () => {
  const markup = '<img src=x onerror=alert(1)><a href="command:quit">[go](command:quit)';
  const path = `${markup}.html`;
  const { page, region } = await open(
    propose(
      {
        [path]: [null, `${markup}<script>alert(1)</script>\n`],
        ["__proto__"]: [null, "x\n"],
        "a\nb\u200b": [null, "y\n"],
      },
      {
        agent: markup,
        request: { text: markup, source: "agent" },
        findings: [{ rule: markup, severity: "warn", path, line: 1, message: markup }],
        effects: [{ seq: 1, at: AT, kind: "comment", origin: "reviewer", summary: markup }],
        gate: { outcome: "hold", reasons: [], missingEvidence: [{ message: markup }] },
      },
    ),
  );
  await textOf(region(path).getByRole("insertion")).toBe(`${markup}<script>alert(1)</script>`);
  await textOf(page.getByRole("heading", { level: 1 })).toBe(markup);
  await textOf(page.getByRole("tabpanel")).toContain("a\\nb\\u{200b}");
  await page.getByRole("checkbox", { name: "__proto__", exact: true }).uncheck();
  expect(await page.locator("#root :is(a, img, script)").count()).toBe(0);
  await page.getByRole("tab", { name: "Ledger" }).click();
  await textOf(page.getByRole("tabpanel")).toContain(markup);
  expect(await page.locator("#root :is(a, img, script)").count()).toBe(0);
});

test("5,000 files and 700,000 lines cost only what is on screen, to the last line", async () => {
  const { page, host, button, region } = await open(propose(manyFiles(5000)));
  await button("Commit 5,000 files").waitFor();
  await region("src/module0000.ts").getByRole("deletion").first().waitFor();
  const lastLine = region("src/module4999.ts").getByText("fresh69");
  await expect
    .poll(async () => {
      await page.getByRole("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
      return lastLine.count();
    })
    .toBe(1);
  expect(await page.locator(".line").count()).toBeLessThan(500);
  expect(host.received.flatMap((message) => ("paths" in message ? message.paths : [])).length).toBeLessThan(
    20,
  );
});

test("the reader's place survives a reload, a look at the ledger, and a revision that adds files above", async () => {
  const files = manyFiles(30);
  // So narrow that every line wraps, and no estimate of a height is right.
  const { page, host, button, region } = await open(propose(files), { width: 400 });
  const line = region("src/module0012.ts").getByText("old30");
  const offset = () =>
    line.evaluate(
      (element) =>
        element.getBoundingClientRect().y - Number(element.closest("main")?.getBoundingClientRect().y),
    );
  await showTab(page, "Details");
  await button("Show 10 more").click();
  await button("Go to src/module0012.ts").click();
  await line.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await expect
    .poll(() =>
      page.evaluate(
        () =>
          JSON.parse(sessionStorage.state).reviews[0].scrollTop -
          Number(document.querySelector("main")?.scrollTop),
      ),
    )
    .toBe(0);
  const before = await offset();

  await page.reload();
  await expect.poll(offset).toBeCloseTo(before, -0.5);
  await page.getByRole("tab", { name: "Ledger" }).click();
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect.poll(offset).toBeCloseTo(before, -0.5);
  await host.show(propose({ "a.txt": [null, numbered(300)], ...files }, { revision: 2 }));
  await page.getByRole("alert").waitFor();
  await expect.poll(offset).toBeCloseTo(before, -0.5);
});
