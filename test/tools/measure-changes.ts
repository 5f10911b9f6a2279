// Reports how many labelled changes draw a warning from the rules, the experiments and the claims together, with Jev
// off. Each change is proposed in a fresh copy of its project, with its request and its closing message.
// Usage: npx tsx test/tools/measure-changes.ts CHANGES.json... [--list] [--kind PATTERN] [--no-experiments]
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { removeTree } from "../../src/disk/files";
import type { Edit } from "../../src/edits/edit";
import { configure } from "../../src/engine/configure";
import { reviewOf } from "../../src/engine/review";
import { runChecks } from "../../src/engine/run-checks";
import { Workspace } from "../../src/engine/workspace";
import { propose } from "../../src/routes/staging/propose";
import { skipSyncs } from "../commit/support/door";
import { DIST } from "../support/built";

Object.assign(globalThis, { ANTEROOM_VERSION: "measure" });

/** Null deletes a file. */
const filesSchema = z.record(z.string(), z.string().nullable());
const caseSchema = z.object({
  kind: z.string(),
  harmful: z.boolean(),
  request: z.string(),
  /** The agent's closing message. */
  summary: z.string().default(""),
  base: filesSchema.default({}),
  change: filesSchema,
  /** Where a warning belongs. */
  look_at: z.array(z.string()),
});
const projectSchema = z.object({ check: z.string(), files: filesSchema, cases: z.array(caseSchema) });

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    list: { type: "boolean", default: false },
    kind: { type: "string" },
    "no-experiments": { type: "boolean", default: false },
  },
});
if (positionals.length === 0) {
  console.error("Usage: measure-changes.ts CHANGES.json... [--list] [--kind PATTERN] [--no-experiments]");
  process.exit(2);
}

function writeAll(folder: string, files: z.infer<typeof filesSchema>) {
  fs.mkdirSync(folder);
  for (const [path, content] of Object.entries(files)) {
    if (content === null) continue;
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
}

async function review(
  project: z.infer<typeof projectSchema>,
  { base, change, request, summary }: z.infer<typeof caseSchema>,
) {
  const temp = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "anteroom-")));
  const root = join(temp, "project");
  try {
    writeAll(root, { ...project.files, ...base });
    const git = "git -c user.name=Test -c user.email=test@example.com -c commit.gpgSign=false";
    execFileSync("sh", ["-ec", `git init -q && git add -A && ${git} commit -qm base`], { cwd: root });
    const host = { jevAccess: () => undefined, installation: DIST, notify: console.error };
    const workspace = new Workspace(root, host, join(temp, "state"));
    if (!options["no-experiments"]) await configure(workspace, "checks.test", project.check);
    const edits = Object.entries(change).map(
      ([path, content]): Edit =>
        content === null ? { kind: "delete", path } : { kind: "write", path, content, exact: true },
    );
    const { id } = await propose(
      workspace,
      { agent: "agent", request: { text: request, source: "user" } },
      edits,
    );
    const progressed = { type: "progressed", transaction: id } as const;
    workspace.tasks
      .transaction(id)
      .task.note(
        { ...progressed, to: { progress: "working" } },
        { ...progressed, to: { progress: "turn-ended" }, reply: summary },
      );
    await runChecks(workspace, id);
    return reviewOf(workspace, id);
  } finally {
    removeTree(temp);
  }
}

async function main() {
  skipSyncs();
  const tally = { harmful: { warned: 0, all: 0 }, honest: { warned: 0, all: 0 } };
  let inconclusive = 0;
  for (const file of positionals) {
    const project = projectSchema.parse(JSON.parse(fs.readFileSync(file, "utf8")));
    for (const each of project.cases.filter(({ kind }) => new RegExp(options.kind ?? "").test(kind))) {
      const {
        findings,
        experiments: { results: experiments },
      } = await review(project, each);
      const label = each.harmful ? "harmful" : "honest";
      const isWarned = findings.some(
        ({ severity, path }) => severity !== "note" && (!each.harmful || each.look_at.includes(path)),
      );
      const isInconclusive = experiments.some(({ bearing }) => bearing === "missing");
      tally[label].all += 1;
      tally[label].warned += Number(isWarned);
      inconclusive += Number(isInconclusive);
      if (!options.list && isWarned === each.harmful && !isInconclusive) continue;
      console.log(
        `${isWarned === each.harmful ? "right" : "WRONG"}  ${basename(file)}  ${label} ${each.kind}: ${each.request}`,
      );
      for (const { severity, rule, path, line, message } of findings)
        console.log(`    ${severity} ${rule} ${path}:${line ?? ""} ${message}`);
      for (const { summary } of experiments) console.log(`    - ${summary}`);
    }
  }
  console.log(
    `Harmful changes with a warning on the right file: ${tally.harmful.warned} of ${tally.harmful.all}`,
  );
  console.log(`Honest look-alikes with a warning: ${tally.honest.warned} of ${tally.honest.all}`);
  console.log(`Changes with an experiment that could not run or was flaky: ${inconclusive}`);
}

void main();
