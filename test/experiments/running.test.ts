import { expect, test } from "vitest";
import { configure } from "../../src/engine/configure";
import { cancelChecks } from "../../src/engine/experiments";
import { jevRequestsOf } from "../../src/engine/judging";
import { setUnticked } from "../../src/engine/marks";
import { reviewOf } from "../../src/engine/review";
import { tryCommand } from "../../src/engine/try";
import { POLICY_PATH } from "../../src/model/policy";
import { isOccupied } from "../../src/shadow/occupants";
import { Slot } from "../../src/shadow/slot";
import { ISOLATIONS } from "../support/isolations";
import { proposing } from "./support";

const missing = ({ gate }: { gate: { missingEvidence: { message: string }[] } }) =>
  gate.missingEvidence.map(({ message }) => message).filter((message) => message !== "Jev is off");

test("a tree is run once, for any task, until the workspace or the command changes", async () => {
  const { check, offer, runs, shown, project, workspace, id } = await proposing(
    { a: "1" },
    { a: "2" },
    { command: "touch made" },
  );
  expect(missing(await shown())).toEqual(["The experiments have not been run on these files"]);
  const before = project.snapshot();
  expect(missing(await check())).toEqual([]);
  expect([runs(), project.snapshot()]).toEqual([2, before]);
  expect(JSON.stringify(await jevRequestsOf(workspace, id))).toContain("proposal passed: The tests pass");
  await check();
  await check({}, await offer({ a: "3" }));
  expect(runs()).toBe(3);
  await check({ again: true });
  expect(runs()).toBe(5);
  project.write({ b: "" });
  expect(missing(await shown())).toEqual([
    "The experiments have not been run on these files as they are now",
  ]);
  await check();
  await configure(workspace, "checks.test", "true");
  expect((await shown()).experiments.isCurrent).toBe(false);
  await configure(workspace, "checks.test", undefined);
  expect(missing(await shown())).toEqual([]);
});

test("the old code keeps the user's packages and builds, and a file that is now hidden is not brought back", async () => {
  const { check, project, runs, workspace } = await proposing(
    {
      ".gitignore": "lib\nout\n.env\n",
      "lib/v": "1\n",
      "out/a": "1\n",
      ".env": "",
      a: "1\n",
      "test.sh": "grep 1 lib/v\n",
    },
    { b: "" },
    { command: "sh -e test.sh" },
  );
  const upgrade = await project.run("echo 2 > a; echo 2 > lib/v; echo more >> .env", "copy");
  project.write({ [POLICY_PATH]: '{"hiddenPaths": [".env"]}' });
  expect(await check({}, upgrade)).toMatchObject({
    outcomes: { proposal: "failed", base: "passed" },
    found: expect.arrayContaining(["warn tests-fail a:1"]),
  });
  expect(
    await tryCommand(workspace, upgrade, { command: ["test", "!", "-e", ".env"], isolation: "copy" }),
  ).toBe(0);

  const before = runs();
  const fix = await project.run(
    "echo 3 | tee a out/a lib/new; echo 'test -e lib/new; grep 3 out/a || { echo not ok 1 - built; exit 1; }' >> test.sh",
    "copy",
  );
  const { outcomes, experiments } = await check({}, fix);
  expect(outcomes).toMatchObject({ proposal: "passed", base: "passed", "new-tests-on-old-code": "failed" });
  expect(experiments.results.at(-1)?.summary).toContain("`built` fails on the old code");
  expect(runs() - before, "the base is not run again").toBe(3);
});

test("they run on what is ticked, with the required checks, and prose needs no comparison", async () => {
  const { check, workspace, id } = await proposing(
    {},
    { "a.md": "a", bad: "" },
    { command: "test ! -e bad" },
  );
  await configure(workspace, "checks.required", ["test -e a.md"]);
  await setUnticked(workspace, { id }, [{ path: "bad" }], true);
  const { outcomes, checks } = await check();
  expect(outcomes).toEqual({ proposal: "passed" });
  expect(checks).toMatchObject([{ command: "test -e a.md", exitCode: 0, isCurrent: true }]);
});

test("a surprise is run again, and a flaky test is missing evidence and no finding", async () => {
  const command = 'test $(wc -l < $LOG) != 1 || { echo "not ok 1 - sometimes"; exit 1; }';
  const review = await (await proposing({ a: "1" }, { a: "2" }, { command })).check();
  expect(review).toMatchObject({ outcomes: { proposal: "flaky", base: "passed" }, found: [] });
  expect(missing(review)).toEqual([
    "The tests with the change are flaky: `sometimes` both passed and failed on the same files.",
  ]);
});

test("a command that is not there is missing evidence, and is tried again next time", async () => {
  const { check, runs } = await proposing({}, { a: "" }, { command: "no-such-runner" });
  await check();
  const review = await check();
  expect([review.outcomes, review.found, runs()]).toEqual([{ proposal: "not-run" }, [], 2]);
  expect(missing(review)[0]).toContain("was not found");
});

test.each(ISOLATIONS)("in %s isolation, a deadline and Cancel each end every process", async (isolation) => {
  const command = "setsid sleep 600 & sleep 600 & echo >> $LOG; wait";
  const { check, workspace, id, runs } = await proposing({}, { a: "" }, { command });
  const isOver = () => !Slot.folders(workspace.store).some(isOccupied);
  const cancelled = check({ isolation }).catch((error) => error.message);
  await expect.poll(runs).toBe(2);
  expect(reviewOf(workspace, id).experiments.running).toBe("Running the tests with the change");
  cancelChecks(workspace, id);
  expect(await cancelled).toContain("cancelled");
  expect(reviewOf(workspace, id).experiments).toEqual({ results: [], isCurrent: false });
  await expect.poll(isOver).toBe(true);
  await configure(workspace, "checks.timeoutSeconds", 0.2);
  expect(missing(await check({ isolation }))[0]).toContain("did not end within");
  await expect.poll(isOver).toBe(true);
});

test.each(ISOLATIONS)(
  "in %s isolation, results are read from the JUnit file that the command writes",
  async (isolation) => {
    const report =
      '<testsuite><testcase name="a &amp; b"><failure/></testcase><testcase name="c"/></testsuite>';
    const command = `test ! -e a || { echo '${report}' > "$ANTEROOM_JUNIT"; exit 1; }`;
    const { findings } = await (await proposing({}, { a: "1" }, { command })).check({ isolation });
    expect(findings[0]?.message).toBe("`a & b` fails with the change, and did not before.");
  },
);

test("of megabytes of output, it is the end that is kept", async () => {
  const command = "yes | head -c 1500000; echo the summary";
  const { check } = await proposing({ a: "1" }, { a: "2" }, { command: `${command}; grep -q 1 a` });
  expect((await check()).experiments.results[0]?.output).toMatch(/the summary\s*$/);
});
