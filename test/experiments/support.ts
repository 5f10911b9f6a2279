import { configure } from "../../src/engine/configure";
import { type CheckOptions, runChecks } from "../../src/engine/run-checks";
import { propose } from "../../src/routes/staging/propose";
import { open, write } from "../engine/support";

export const code = (body: string) => `exports.total = (qty) => ${body};\n`;
export const tests = (...cases: [title: string, qty: number, total: number][]) =>
  [
    'const { test } = require("node:test");\nconst assert = require("node:assert");\nconst { total } = require("./cart");\n',
    ...cases.map(
      ([title, qty, total]) => `test("${title}", () => {\n  assert.equal(total(${qty}), ${total});\n});\n`,
    ),
  ].join("\n");

export const RIGHT = code("qty * (qty >= 10 ? 90 : 100)");
export const WRONG = code("qty * (qty > 10 ? 90 : 100)");
export const SHOP = {
  "cart.js": RIGHT,
  "cart.test.js": tests(["charges list price", 2, 200], ["applies the bulk discount", 10, 900]),
};

interface Setting {
  request?: string;
  /** `$LOG` gets a line for each run. */
  command?: string;
}

/** A project with a test command, and a change that waits in it. */
export async function proposing(
  files: Record<string, string>,
  change: Record<string, string>,
  { request = "", command = "node cart.test.js" }: Setting = {},
) {
  const { project, workspace, shown } = open(files);
  const log = project.path("../home/runs");
  await configure(workspace, "checks.test", `LOG=${log}; echo >> $LOG; ${command}`);
  const offer = (changed: Record<string, string>) =>
    propose(
      workspace,
      { agent: "agent", request: { text: request, source: "user" } },
      Object.entries(changed).map(([path, content]) => write(path, content)),
    );
  const held = await offer(change);
  return {
    ...{ project, workspace, offer, id: held.id },
    shown: () => shown(held),
    runs: () => project.read("../home/runs")?.length ?? 0,
    async check(options: CheckOptions = {}, { id } = held) {
      await runChecks(workspace, id, { isolation: "copy", ...options });
      const review = await shown({ id });
      return {
        ...review,
        outcomes: Object.fromEntries(review.experiments.results.map(({ name, outcome }) => [name, outcome])),
        found: review.findings.map(({ severity, rule, path, line }) => `${severity} ${rule} ${path}:${line}`),
      };
    },
  };
}
