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
const second = propose(LATER, { revision: 2 });

test("Commit names the digest on screen, once however it is clicked", async () => {
  const { host, button } = await open(first);
  host.holdsActions = true;
  await button("Commit 3 files").dblclick();
  await button("Commit 3 files").click({ force: true });
  await button("Open All in the Editor").click();
  await expect.poll(() => host.sent("open-all")).toHaveLength(1);
  expect(host.sent("commit")).toEqual([{ type: "commit", reach: "files", ...seen }]);
  expect(await button("Discard").isDisabled()).toBe(true);
});

test("with nothing ticked there is nothing to commit, and one hunk can be ticked again", async () => {
  const { button, checkbox } = await open(first);
  await checkbox("All listed files").uncheck();
  expect(await button("Commit 0 of 3 files").isDisabled()).toBe(true);
  await checkbox("Hunk 2 of a.txt").check();
  expect(await button("Commit part of 1 file").isEnabled()).toBe(true);
});

test("a new revision cannot be decided on until it is acknowledged, even after a reload", async () => {
  const { page, host, button } = await open(first);
  await expect.poll(() => host.sent("mark")).toHaveLength(1);
  await host.show(second);
  await textOf(page.getByRole("alert")).toContain("Revision 2 has replaced revision 1");
  await button("Commit 3 files").click({ force: true });
  await button("Discard").click({ force: true });
  await page.reload();
  await button("Commit 3 files").click({ force: true });

  await button("Review Revision 2").click();
  await button("Commit 3 files").click();
  await expect.poll(() => host.sent("commit")).toMatchObject([{ digest: second.message.review.digest }]);
  expect(host.sent("discard")).toEqual([]);
});

test("the reviewer's own edit needs no acknowledging, unless the agent's came before it", async () => {
  const { host, button } = await open(first);
  const edited = (revision: number, ownEditsAfter: number) =>
    propose({ ...first.files, "own.txt": [null, `${revision}\n`] }, { revision }, { ownEditsAfter });
  await expect.poll(() => host.sent("mark")).toHaveLength(1);
  await host.show(edited(2, 1));
  await button("Commit 4 files").click();
  await expect
    .poll(() => host.sent("commit"))
    .toMatchObject([{ digest: edited(2, 1).message.review.digest }]);
  await host.show(edited(4, 3));
  await button("Review Revision 4").waitFor();
});

test("a verdict on the same content interrupts nothing", async () => {
  const { page, host, button, region } = await open(first);
  await button("Commit 3 files").waitFor();
  await host.show(propose(FILES, { jev: "asking" }));
  await textOf(region("Attention")).toContain("Asking Jev");
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await button("Commit 3 files").isEnabled()).toBe(true);
});

test("a conflict holds back the commit only while its file is ticked", async () => {
  const conflicts = [{ path: "a.txt", reason: "You changed the same lines." }];
  const { button, checkbox } = await open(propose(FILES, { state: "stale", conflicts }));
  expect(await button("Commit 3 files").isDisabled()).toBe(true);
  expect(await button("Try…").isDisabled()).toBe(true);
  await checkbox("a.txt").uncheck();
  expect(await button("Commit 2 of 3 files").isEnabled()).toBe(true);
  expect(await button("Try…").isEnabled()).toBe(true);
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
