import { expect, test } from "vitest";
import { type Files, numbered, propose } from "./proposal";
import { textOf, useStage } from "./use-stage";

const open = useStage();

const FILES: Files = {
  "a.txt": [numbered(40), numbered(40, { 2: "two", 30: "thirty" })],
  "b.txt": [null, "new\n"],
  "c.txt": ["old\n", null],
};
const LATER: Files = {
  ...FILES,
  "a.txt": [numbered(40), numbered(40, { 2: "two", 15: "fifteen", 30: "thirty" })],
};
const first = propose(FILES);
const seen = { id: "k3f9a2", digest: first.message.review.digest };
const second = propose(LATER, { revision: 2 }, { lastLook: { revision: 1, digest: seen.digest } });

test("Commit names the digest on screen, once however it is clicked", async () => {
  const { host, button } = await open(first);
  host.holdsActions = true;
  await button("Commit 3 files").dblclick();
  await button("Commit 3 files").click({ force: true });
  await button("Open All in the Editor").click();
  await expect.poll(() => host.sent("open-all")).toHaveLength(1);
  expect(host.sent("commit")).toEqual([{ type: "commit", ...seen }]);
  expect(await button("Discard").isDisabled()).toBe(true);
});

test("the ticks decide what is committed, tried and returned", async () => {
  const { host, button, checkbox } = await open(propose(FILES, {}, { draftComments: 2 }));
  await checkbox("c.txt").uncheck();
  await checkbox("Hunk 1 of a.txt").uncheck();
  expect(await checkbox("a.txt").evaluate((input: HTMLInputElement) => input.indeterminate)).toBe(true);
  await button("Try…").click();
  await button("Request Changes (2 comments)").click();
  await button("Commit 2 of 3 files, 1 in part").click();

  const selection = [{ path: "a.txt", hunks: [1] }, { path: "b.txt" }];
  await expect.poll(() => host.sent("commit")).toEqual([{ type: "commit", ...seen, selection }]);
  expect(host.sent("try")).toEqual([{ type: "try", ...seen, selection }]);
  expect(host.sent("request-changes")).toEqual([
    { type: "request-changes", ...seen, rejected: [{ path: "a.txt", hunks: [0] }, { path: "c.txt" }] },
  ]);
});

test("with nothing ticked there is nothing to commit, and one hunk can be ticked again", async () => {
  const { button, checkbox } = await open(first);
  await checkbox("All listed files").uncheck();
  expect(await button("Commit 0 of 3 files").isDisabled()).toBe(true);
  await checkbox("Hunk 2 of a.txt").check();
  expect(await button("Commit part of 1 file").isEnabled()).toBe(true);
});

test("a denied file cannot be ticked, also when the finding is at the old name of a rename", async () => {
  const denied = propose(
    { "a.txt": [null, "a\n"], "ci.yml": ["jobs\n", null], "moved.yml": [null, "jobs\n"] },
    {
      state: "denied",
      findings: [{ rule: "protected", severity: "deny", path: "ci.yml", message: "Protected." }],
    },
  );
  const { host, button, checkbox } = await open(denied);
  expect(await checkbox("moved.yml").isDisabled()).toBe(true);
  await checkbox("All listed files").uncheck();
  await checkbox("All listed files").check();
  await button("Commit 1 of 2 files").click();
  await expect.poll(() => host.sent("commit")).toMatchObject([{ selection: [{ path: "a.txt" }] }]);
});

test("a new revision cannot be decided on until it is acknowledged, even after a reload", async () => {
  const { page, host, button } = await open(first);
  await expect.poll(() => host.sent("looked")).toEqual([{ type: "looked", ...seen, revision: 1 }]);
  await host.show(second);
  await textOf(page.getByRole("alert")).toContain("Revision 2 has replaced revision 1");
  await button("Commit 3 files").click({ force: true });
  await button("Discard").click({ force: true });
  await page.reload();
  await button("Commit 3 files").click({ force: true });
  expect(host.sent("looked")).toHaveLength(1);

  await button("Review Revision 2").click();
  await button("Commit 3 files").click();
  await expect.poll(() => host.sent("commit")).toMatchObject([{ digest: second.message.review.digest }]);
  expect(host.sent("discard")).toEqual([]);
});

test("the reviewer's own edit needs no acknowledging, unless the agent's came before it", async () => {
  const { host, button } = await open(first);
  const edited = (revision: number, ownEditsAfter: number) =>
    propose({ ...first.files, "own.txt": [null, `${revision}\n`] }, { revision }, { ownEditsAfter });
  await expect.poll(() => host.sent("looked")).toHaveLength(1);
  await host.show(edited(2, 1));
  await button("Commit 4 files").click();
  await expect
    .poll(() => host.sent("commit"))
    .toMatchObject([{ digest: edited(2, 1).message.review.digest }]);
  await host.show(edited(4, 3));
  await button("Review Revision 4").waitFor();
});

test("an own edit that ticks a hunk again says so", async () => {
  const { page, host } = await open(propose({ "a.txt": [numbered(60), numbered(60, { 5: "a", 50: "b" })] }));
  await page.getByRole("checkbox", { name: "Hunk 2 of a.txt" }).click();
  const files: Files = { "a.txt": [numbered(60), numbered(60, { 5: "mine", 50: "b" })] };
  await host.show(propose(files, { revision: 2 }, { ownEditsAfter: 1 }));
  await textOf(page.getByRole("alert")).toContain("Every hunk is ticked again in a.txt");
});

test("a verdict on the same content interrupts nothing", async () => {
  const { page, host, button, region } = await open(first);
  await button("Commit 3 files").waitFor();
  await host.show(propose(FILES, { jev: "asking" }));
  await textOf(region("Jev's verdict")).toContain("Asking Jev");
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await button("Commit 3 files").isEnabled()).toBe(true);
});

test("viewed marks and hunk ticks reset only in the file that changed", async () => {
  const { page, host, button, checkbox } = await open(first);
  await checkbox("Hunk 1 of a.txt").uncheck();
  await checkbox("c.txt").uncheck();
  await checkbox("Viewed a.txt").check();
  await checkbox("Viewed b.txt").check();
  await host.show(second);
  await textOf(page.getByRole("alert")).toContain("Every hunk is ticked again in a.txt");
  await button("Commit 2 of 3 files").waitFor();
  expect(await checkbox("Hunk 1 of a.txt").isChecked()).toBe(true);
  expect(await checkbox("Viewed a.txt").isChecked()).toBe(false);
  expect(await checkbox("Viewed b.txt").isChecked()).toBe(true);
});

test("an unticked file stays unticked when the agent changes it again", async () => {
  const { host, button, checkbox } = await open(first);
  await checkbox("a.txt").uncheck();
  await host.show(second);
  await button("Review Revision 2").click();
  await button("Commit 2 of 3 files").click();
  await expect
    .poll(() => host.sent("commit"))
    .toMatchObject([{ selection: [{ path: "b.txt" }, { path: "c.txt" }] }]);
});

test("since the last look, only the new edit shows, without hunk ticks", async () => {
  const { page, host, button, region } = await open(first);
  await region("a.txt").getByText("thirty").waitFor();
  await host.show(second);
  await button("Show What Changed").click();
  await expect.poll(() => page.getByRole("insertion").allInnerTexts()).toEqual(["fifteen"]);
  expect(await page.getByRole("checkbox", { name: /^Hunk/ }).count()).toBe(0);
  expect(await button("Commit 3 files").isEnabled()).toBe(true);
  await button("Since revision 1").click();
  await expect
    .poll(() => page.getByRole("insertion").allInnerTexts())
    .toEqual(["two", "fifteen", "thirty", "new"]);
});

test("ticks and viewed marks survive a reload, each with its own transaction", async () => {
  const { page, host, button, checkbox } = await open(first);
  await checkbox("Hunk 2 of a.txt").uncheck();
  await checkbox("Viewed b.txt").check();
  await host.show(propose(FILES, { id: "other1" }));
  await button("Commit 3 files").waitFor();
  host.prepare(first);
  await page.reload();
  await button("Commit 3 files, 1 in part").waitFor();
  expect(await checkbox("Viewed b.txt").isChecked()).toBe(true);
  expect(await page.evaluate(() => JSON.parse(sessionStorage.state))).toMatchObject({
    root: "file:///projects/shop",
    id: "k3f9a2",
  });
});

test("a failed action gives its cause and can be tried again", async () => {
  const { page, host, button } = await open(first);
  host.holdsActions = true;
  await button("Commit 3 files").click();
  await host.send({
    type: "action",
    action: "commit",
    status: "failed",
    message: "a.txt has unsaved changes.",
  });
  await textOf(page.getByRole("alert")).toContain("a.txt has unsaved changes.");
  await button("Commit 3 files").click();
  await expect.poll(() => host.sent("commit")).toHaveLength(2);
  expect(await page.getByRole("alert").count()).toBe(0);
});
