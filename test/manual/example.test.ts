import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CLI, Project } from "../support/project";
import { CHECKOUT, read } from "./pages";

const SEPARATOR = "-- next command --";
const ID_IN_THE_MANUAL = "5s3cdm";

/** The commands of the page's console blocks, each with the lines that it is said to print. */
const steps = [...read("docs/getting-started.md").matchAll(/^```console\n(.*?)^```/gms)]
  .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  .map((step) => {
    const [command, ...lines] = step.trimEnd().split("\n");
    return { command, lines };
  });

/** A line of three dots stands for any lines, and the manual's id for any id. */
function patternOf(lines: string[]) {
  const literal = (line: string) => line.replace(/[^\w ]/g, "\\$&").replaceAll(ID_IN_THE_MANUAL, "\\w{6}");
  return new RegExp(`^${lines.map((line) => (line === "..." ? "(.*\n)*" : `${literal(line)}\n`)).join("")}$`);
}

test("the worked example prints what the manual shows, and lands the mended work", () => {
  const project = new Project();
  const script = [
    "exec 2>&1",
    `anteroom() { "${process.execPath}" "${CLI}" "$@"; }`,
    ...steps.map(({ command }) => `${command}\necho "${SEPARATOR}"`),
  ].join("\n");
  const { stdout, status } = spawnSync("sh", ["-ec", script], {
    cwd: CHECKOUT,
    env: project.env,
    encoding: "utf8",
  });
  expect(status, stdout).toBe(0);
  const printed = stdout.split(`${SEPARATOR}\n`);
  for (const [index, { command, lines }] of steps.entries())
    expect(printed[index], command).toMatch(patternOf(lines));

  expect(project.sh("cd ~/shop && git status --short && git log --format=%s")).toBe(
    "Add discount codes\nOpen the shop\n",
  );
  expect(project.read("../home/shop/src/discounts.js")).toContain("WELCOME10");
  expect(project.read("../home/shop/test/cart.test.js")).not.toContain("skip");
});
