import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { removeTree } from "../../src/disk/files";
import { CLI } from "../support/built";
import { LiveShell } from "./live-shell";
import { inTurns, type Row, timed } from "./measure";
import { Repository, sourcePath, sourceText } from "./repository";

const ROUNDS = 5;

/** Everything that needs the 50,000-file repository. */
export async function* runRows(): AsyncGenerator<Row> {
  using large = new Repository(50_000);
  using small = new Repository(1000);
  yield* againstShadowGit(large);
  yield* againstSmall(large, small);
  yield* experiments(large);
  yield* memory(large);
  yield* withIgnoredFiles(large);
}

function run(repository: Repository, isolation: string, mark: number | string) {
  return repository.cli(["run", "--isolation", isolation, "--", "sh", "-c", repository.editScript(20, mark)]);
}

/** Editor agents take checkpoints this way: into a git directory of their own. */
async function* againstShadowGit(repository: Repository): AsyncGenerator<Row> {
  const git = `git --git-dir="${repository.temp}/shadow.git" --work-tree=.`;
  const checkpoint = () =>
    timed(() => repository.sh(`${git} add -A; ${git} commit -q --allow-empty -m checkpoint`));
  const afresh = (folder: string, measure: () => Promise<number>) => () => {
    removeTree(folder);
    repository.sh(`${git} init -q; sync`);
    return measure();
  };
  const firstRun = (isolation: string) =>
    afresh(join(repository.workspace().store.shadowsFolder, `${isolation}-1`), () =>
      timed(() => run(repository, isolation, "first")),
    );
  const [firstCheckpoint, ...firstRuns] = await inTurns(
    3,
    afresh(join(repository.temp, "shadow.git"), checkpoint),
    firstRun("mount"),
    firstRun("copy"),
  );
  for (const [isolation, ours] of Object.entries({ mount: firstRuns[0], copy: firstRuns[1] })) {
    yield {
      work: `First guarded run, 50,000 files, \`${isolation}\``,
      ours,
      baseline: firstCheckpoint,
      unit: "ms",
      target: 0.9,
    };
  }

  repository.sh("sync");
  const [baseline, mount, copy] = await inTurns(
    ROUNDS,
    async (round) => {
      const before = await checkpoint();
      repository.sh(repository.editScript(20, round));
      return before + (await checkpoint());
    },
    (round) => timed(() => run(repository, "mount", round)),
    (round) => timed(() => run(repository, "copy", round)),
  );
  for (const [isolation, ours] of Object.entries({ mount, copy })) {
    yield {
      work: `Warm guarded run of a 20-file edit, \`${isolation}\``,
      ours,
      baseline,
      unit: "ms",
      target: 1.5,
    };
  }
}

async function* againstSmall(...repositories: Repository[]): AsyncGenerator<Row> {
  const compare = async (
    work: string,
    measure: (repository: Repository, round: number) => Promise<number>,
    target = 1.3,
  ): Promise<Row> => {
    const [ours, baseline] = await inTurns(
      ROUNDS,
      ...repositories.map((repository) => (round: number) => measure(repository, round)),
    );
    return { work: `${work}, 50,000 files against 1,000`, ours, baseline, unit: "ms", target };
  };
  const patch = (round: number) =>
    `--- /dev/null\n+++ b/packages/p0/m0/new${round}.ts\n@@ -0,0 +1 @@\n+export {};\n`;
  yield await compare("`propose`", (repository, round) =>
    timed(() => repository.cli(["propose"], patch(round))),
  );
  yield await compare("`commit` of 20 files", (repository, round) => {
    const { id } = run(repository, "mount", `commit ${round}`);
    return timed(() => repository.cli(["commit", id]));
  });

  yield await compare(
    "The wait before the agent starts",
    async (repository) => {
      await using shell = new LiveShell(repository);
      return await timed(() => shell.ready());
    },
    1.5,
  );

  await using large = new LiveShell(repositories[0]);
  await using small = new LiveShell(repositories[1]);
  for (const shell of [large, small]) await shell.edit(1);
  await sleep(3000);
  yield await compare("One more edit shown in a live run (with its 700 ms of quiet)", (repository) =>
    timed(() => (repository === large.repository ? large : small).edit(1)),
  );
}

/** With a test command that costs nothing, and a change to source and tests, so that all four experiments run. */
async function* experiments(repository: Repository): AsyncGenerator<Row> {
  repository.write("test/a.test.ts", sourceText("test"));
  const change = (round: number | string) =>
    repository.cli([
      "run",
      "--",
      "sh",
      "-c",
      `${repository.editScript(20, round)}; echo "check('${round}');" > test/a.test.ts`,
    ]);
  const check = (id: string) => {
    repository.cli(["config", "set", "checks.test", "true"]);
    return timed(() => repository.cli(["check", id])).finally(() =>
      repository.cli(["config", "set", "checks.test"]),
    );
  };
  await check(change("warming").id);
  let id: string;
  const [baseline, ours] = await inTurns(
    ROUNDS,
    (round) => timed(() => ({ id } = change(round))),
    () => check(id),
  );
  yield {
    work: "The experiments' own cost in 50,000 files, against a warm run",
    ours,
    baseline,
    unit: "ms",
    target: 1,
  };
}

async function* memory(repository: Repository): AsyncGenerator<Row> {
  const [probe, report] = [join(repository.temp, "peak.cjs"), join(repository.temp, "peak")];
  writeFileSync(
    probe,
    `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS)));`,
  );
  const peakOf = (...args: string[]) => {
    const { id } = JSON.parse(
      repository.exec(process.execPath, ["--require", probe, CLI, "--json", ...args]),
    );
    return { id, megabytes: Number(readFileSync(report, "utf8")) / 1024 };
  };
  // With no shadow yet, which takes the most.
  removeTree(repository.workspace().store.shadowsFolder);
  const plain = peakOf("run", "--", "sh", "-c", `${repository.editScript(20, "memory")}; sleep 5`);
  yield {
    work: "Peak memory of a first live run, 50,000 files",
    ours: plain.megabytes,
    unit: "MB",
    target: 250,
  };
  const held = peakOf("run", "--", "sh", "-c", "head -c 1073741824 /dev/urandom > large.bin");
  const ours = Math.max(
    held.megabytes,
    peakOf("commit", held.id).megabytes,
    peakOf("undo", held.id).megabytes,
  );
  yield { work: "A later run with a 1 GB binary, held, committed and undone", ours, unit: "MB", target: 250 };
}

async function* withIgnoredFiles(repository: Repository): AsyncGenerator<Row> {
  for (let index = 0; index < 100_000; index += 1)
    repository.write(`../node_modules/${sourcePath(index)}`, "module.exports = 1;\n");
  const warm = async (isolation: string) => {
    run(repository, isolation, "warming");
    repository.sh("sync");
    return (await inTurns(ROUNDS, (round) => timed(() => run(repository, isolation, round))))[0];
  };
  // Not in turns, as a shadow would clone them again each time that they came back.
  const without = { mount: await warm("mount"), copy: await warm("copy") };
  repository.sh("mv ../node_modules .");
  for (const [isolation, baseline] of Object.entries(without)) {
    const work = `Warm run with 100,000 ignored files added, \`${isolation}\``;
    yield {
      work,
      ours: await warm(isolation),
      baseline,
      unit: "ms",
      target: 1.3,
    };
  }
}
