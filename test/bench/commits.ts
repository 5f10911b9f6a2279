import { execSync } from "node:child_process";
import { dirname, join } from "node:path";
import { gitPatch } from "../../src/diff/git-patch";
import { disk } from "../../src/disk/disk";
import { syncAll } from "../../src/disk/files";
import { commit } from "../../src/engine/commit";
import { listTransactions } from "../../src/engine/status";
import type { Workspace } from "../../src/engine/workspace";
import { propose } from "../../src/routes/staging/propose";
import { CLI } from "../support/built";
import { CHECKOUT } from "../support/tools";
import { inTurns, type Row, timed } from "./measure";
import { Repository, sourcePath, sourceText } from "./repository";

function proposeFiles(workspace: Workspace, files: number, mark: string, lines = 40) {
  const edits = Array.from({ length: files }, (_, index) => ({
    kind: "write" as const,
    path: sourcePath(index),
    content: sourceText(index, lines) + sourceText(`${index}_${mark}`, Math.ceil(lines / 40)),
  }));
  return propose(workspace, { agent: "bench", request: null }, edits);
}

/** The least that makes new content outlast a power cut. */
async function replaceWithSyncs({ root }: Repository, files: number, mark: string) {
  const paths = Array.from({ length: files }, (_, index) => `${root}/${sourcePath(index)}`);
  for (const [index, path] of paths.entries())
    disk.create(`${path}.new`, [Buffer.from(sourceText(index) + sourceText(mark, 1))], 0o644);
  await syncAll(paths.map((path) => `${path}.new`));
  for (const path of paths) disk.rename(`${path}.new`, path);
  await syncAll(paths.map((path) => dirname(path)));
}

export async function* commitRows(): AsyncGenerator<Row> {
  using repository = new Repository(1000);
  const workspace = repository.workspace();
  for (const [files, target] of [
    [20, 2],
    [1000, 2.5],
  ]) {
    const [ours, baseline, bare] = await inTurns(
      7,
      async (round) => {
        const held = await proposeFiles(workspace, files, `ours${round}`);
        repository.sh("sync");
        return timed(() => commit(workspace, held));
      },
      async (round) => {
        const { changes } = workspace.contents.of(
          workspace.tasks.transaction((await proposeFiles(workspace, files, `git${round}`)).id),
        );
        const patch = Buffer.concat([...gitPatch(changes, workspace.store.blobs.read)]);
        repository.sh("sync");
        return timed(() => repository.exec("git", ["apply"], patch));
      },
      (round) => {
        repository.sh("sync");
        return timed(() => replaceWithSyncs(repository, files, `bare${round}`));
      },
    );
    yield {
      work: `Durable commit of ${files.toLocaleString("en-US")} files, against \`git apply\``,
      ours,
      baseline,
      unit: "ms",
      target,
    };
    yield { work: "Its writes and syncs alone, with no journal or check", ours: bare, baseline, unit: "ms" };
  }
}

export async function* scalingRows(): AsyncGenerator<Row> {
  const tenfold = async (
    work: string,
    size: number,
    measure: (size: number) => Promise<number>,
  ): Promise<Row> => {
    const [baseline, ours] = await inTurns(
      3,
      () => measure(size),
      () => measure(10 * size),
    );
    return { work, ours, baseline, unit: "ms", target: 12 };
  };
  const holdAndCommit = async (files: number, lines: number) => {
    using repository = new Repository(files);
    const workspace = repository.workspace();
    return await timed(async () => commit(workspace, await proposeFiles(workspace, files, "scale", lines)));
  };
  yield await tenfold("Hold and commit 5,000 files against 500", 500, (files) => holdAndCommit(files, 40));
  yield await tenfold("Hold and commit 200,000 lines against 20,000", 20_000, (lines) =>
    holdAndCommit(1, lines),
  );

  using repository = new Repository(1);
  const workspace = repository.workspace();
  const listing = async (stored: number) => {
    for (let have = workspace.tasks.all().length; have < stored; have += 1)
      await proposeFiles(workspace, 1, "stored");
    return (await inTurns(15, () => timed(() => listTransactions(repository.workspace()))))[0];
  };
  const [baseline, ours] = [await listing(200), await listing(2000)];
  yield { work: "List 2,000 stored transactions against 200", ours, baseline, unit: "ms", target: 12 };
}

/** The commit of version 0.1.0, which is built here. */
const FIRST_RELEASE = "a163a1f";

export async function* releaseRows(): AsyncGenerator<Row> {
  using release = new Repository(0);
  execSync(`git -C "${CHECKOUT}" archive ${FIRST_RELEASE} | tar x && npm ci`, {
    cwd: release.root,
    stdio: "pipe",
  });
  const holdAndCommit = (cli: string) => async () => {
    using repository = new Repository(5000);
    const patch = repository.sh(`${repository.editScript(5000, "more")}; git diff; git checkout -q .; sync`);
    const anteroom = (args: string[], input?: string) =>
      JSON.parse(repository.exec(process.execPath, [cli, "--json", ...args], input));
    return await timed(() => anteroom(["commit", anteroom(["propose"], patch).id]));
  };
  const [ours, baseline] = await inTurns(
    3,
    holdAndCommit(CLI),
    holdAndCommit(join(release.root, "dist/cli.js")),
  );
  yield {
    work: "`propose` and `commit` 5,000 files, against version 0.1.0",
    ours,
    baseline,
    unit: "ms",
    target: 0.4,
  };
}
