import { expect, test } from "vitest";
import type { State } from "../../src/model/states";
import type { Route } from "../../src/model/transaction";
import { propose } from "./proposal";
import { sample } from "./sample";
import { LAPTOP } from "./stage";
import { inView, showTab, textOf, useStage } from "./use-stage";

const open = useStage();

test("loading, empty and failed each lead somewhere", async () => {
  const { page, host, button } = await open();
  await page.getByRole("heading", { name: "Loading the review" }).waitFor();
  await host.show({ type: "empty" });
  await button("Start Guarded Agent").click();
  await button("Open Sample Review").click();
  await host.show({ type: "failed", message: "The record is damaged." });
  await textOf(page.getByRole("alert")).toBe("The record is damaged.");
  host.prepare(sample());
  await button("Try Again").click();
  await button("Commit 6 of 7 files").waitFor();
  expect(host.received.slice(0, 4).map(({ type }) => type)).toEqual([
    "ready",
    "start-agent",
    "open-sample",
    "ready",
  ]);
});

test("a malformed review is refused, naming the field", async () => {
  const { page, host, button } = await open(sample());
  await button("Commit 6 of 7 files").waitFor();
  await host.send({ ...sample().message, trusted: "yes" });
  await textOf(page.getByRole("alert")).toContain("trusted");
  expect(await button(/^Commit/).count()).toBe(0);
});

test("a small laptop's first screen has the request, what needs attention, the buttons and a changed line, in order", async () => {
  const { page, button, region } = await open(sample(), LAPTOP);
  let above = 0;
  for (const part of [
    page.getByText("Retry failed charges up to three times"),
    region("Findings").getByText("A test is skipped."),
    page.getByText("1 check failed: npm run lint"),
    page.getByText("Jev says Review, 82% confident. Its doubts: Scope violation, Tests weakened."),
    page.getByText("1 effect was not held"),
    page.getByText("Jev did not see media/logo.png"),
    button("Commit 6 of 7 files"),
    page.getByRole("insertion").first(),
  ]) {
    await inView(part).toBe(true);
    const top = Number((await part.boundingBox())?.y);
    expect(top).toBeGreaterThan(above);
    above = top;
  }
  await page.getByRole("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
  await inView(button("Commit 6 of 7 files")).toBe(true);
  expect(await button("Commit 6 of 7 files").getAttribute("title")).toContain("no git commit");

  await button("See the verdict").click();
  await textOf(region("Jev's verdict")).toMatch(
    /Because of test\/client.test.ts.*Scope violation \(below threshold\).*jev-1.14.0 · 312 ms · 2,960 tokens · \$0.00012/s,
  );
  expect(await page.getByRole("meter", { name: "Decision" }).getAttribute("aria-valuetext")).toBe(
    "82% confident; counts from 69%",
  );
});

test("the overview's buttons ask the host", async () => {
  const { host, button } = await open(sample({}, { othersWaiting: 2 }));
  for (const name of ["Run Checks", "See the verdict", "Show What Jev Saw", "Next Review (2 waiting)"]) {
    await button(name).click();
  }
  await expect.poll(() => host.sent("next-review")).toHaveLength(1);
  expect(host.sent("supply-evidence")).toMatchObject([{ action: "run-checks" }]);
  expect(host.sent("show-jev-request")).toHaveLength(1);
});

test("each state offers only what can be done in it", async () => {
  const held = ["Try…", "Request Changes", "Discard", "Commit 1 file"];
  const offers: [State, string, string[]][] = [
    ["open", "still working", held],
    ["stale", "Resolve each conflict", held],
    ["rejected", "Jev turned this back", ["Restore"]],
    ["approved", "about to write", []],
    ["committing", "being written", []],
    ["committed", "in your workspace", ["Undo"]],
    ["discarded", "Nothing was written", ["Restore"]],
    ["undone", "taken out", ["Restore"]],
    ["empty", "nothing to commit", []],
  ];
  const { page, host, region } = await open();
  for (const [state, advice, buttons] of offers) {
    await host.show(propose(state === "empty" ? {} : { "a.txt": [null, "a\n"] }, { state }));
    await textOf(region("Next step")).toContain(advice);
    const enabled = page.getByRole("toolbar", { name: "Decide" }).getByRole("button", { disabled: false });
    expect(await enabled.allInnerTexts(), state).toEqual(buttons);
  }
});

test("a conflict is named, and can be resolved", async () => {
  const conflicts = [{ path: "src/client.ts", reason: "You changed the same lines." }];
  const { host, button, region } = await open(sample({ state: "stale", conflicts }));
  await textOf(region("Next step")).toContain("You changed the same lines.");
  await button("Resolve src/client.ts").click();
  await expect.poll(() => host.sent("resolve-conflict")).toMatchObject([{ path: "src/client.ts" }]);
});

test("a waiting review can be continued once its agent has gone, and says when it waits for the agent", async () => {
  const { page, host, button, region } = await open(sample({ awaitsAgent: true }));
  await textOf(page.locator(".standing")).toContain("Waiting for the agent");
  expect(await button("Continue").count()).toBe(0);
  await host.show(sample({ awaitsAgent: true, live: false }));
  await textOf(region("Next step")).toContain("Continue starts it with your feedback");
  await button("Continue").click();
  await expect.poll(() => host.sent("continue")).toHaveLength(1);
});

test("each route says what it could not hold", async () => {
  const routes: [Route, string, string][] = [
    [{ kind: "run", isolation: "copy", enforced: false }, "weaker guard", "absolute path"],
    [{ kind: "staging", enforced: false }, "Staging tools", "do not hold edits made through a shell"],
    [{ kind: "hook", enforced: false }, "Hook", "do not hold their edits"],
  ];
  const { page, host, region } = await open();
  for (const [route, name, blindSpot] of routes) {
    await host.show(sample({ route }));
    await showTab(page, "Details");
    await textOf(region("Request")).toContain(name);
    await textOf(region("Not held")).toContain(blindSpot);
  }
});

test("an untrusted workspace is offered nothing that runs or sends", async () => {
  const { button, region } = await open(sample({}, { trusted: false }));
  await textOf(region("Missing evidence")).toContain("not trusted");
  expect(await button("Try…").isDisabled()).toBe(true);
  expect(await button("Run Checks").count()).toBe(0);
});

test("the ledger folds reads, marks effects and filters by kind", async () => {
  const { page, button } = await open(sample());
  await page.getByRole("tab", { name: "Ledger" }).click();
  const ledger = page.getByRole("tabpanel");
  await textOf(ledger).toMatch(
    /2 reads.*scratch\.txt undone.*npm test exit 1.*config refused.*run not held/s,
  );
  expect(await ledger.innerText()).not.toContain("src/auth.ts");
  await ledger.getByText("2 reads").click();
  await textOf(ledger).toContain("src/auth.ts");
  await button("Commands 1").click();
  await expect.poll(() => ledger.getByRole("listitem").count()).toBe(1);
});

test("experiments are sentences with their output, and can be offered, cancelled and run again", async () => {
  const summary =
    "`applies the <b>bulk</b> discount` failed before. It passes now only because its expected value changed.";
  const results = [
    { name: "proposal", outcome: "passed", bearing: "for", summary: "The tests pass with the change." },
    { name: "old-tests-on-new-code", outcome: "failed", bearing: "against", summary, output: "not ok 2" },
  ] as const;
  const experiments = { results: [...results], isCurrent: true };
  const checkOffer = { from: "policy" as const, required: ["make lint"] };
  const { host, page, button, region } = await open(
    sample({ experiments, checkOffer, closingMessage: "Done. Shall I go on?" }),
  );
  await textOf(region("The agent's last words")).toContain("Shall I go on?");
  await button("See the experiments").click();
  await textOf(region("Experiments")).toContain("applies the <b>bulk</b> discount failed before.");
  await region("Experiments").getByText("Output").click();
  await page.getByText("not ok 2").waitFor();
  await button("Use It").click();
  await button("Find Untested Hunks").click();
  await host.show(sample({ experiments: { ...experiments, running: "Taking back hunk 1 of 3" } }));
  await button("Cancel").click();
  await expect.poll(() => host.sent("cancel-checks")).toHaveLength(1);
  expect(host.sent("answer-offer")).toMatchObject([{ offer: checkOffer, isAccepted: true }]);
  expect(host.sent("run-checks")).toMatchObject([{ hunks: true }]);
});
