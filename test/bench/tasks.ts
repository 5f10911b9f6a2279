import { execFile } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { writeTool } from "../../src/agents/tools/write-tools";
import { discard } from "../../src/engine/decisions";
import { refresh, revise } from "../../src/engine/revise";
import { asking, type Task } from "../../src/engine/task";
import { waitUntil } from "../../src/engine/waiting";
import { WorkspaceDraft } from "../../src/routes/staging/draft";
import { StagingSession } from "../../src/routes/staging/session";
import { CLI } from "../support/built";
import { LiveShell } from "./live-shell";
import { inTurns, type Row, timed } from "./measure";
import { Repository, sourcePath, sourceText } from "./repository";

const ROUNDS = 9;

/** Makes a task of some size, and returns the step that is timed in it. */
type Grow = (repository: Repository, size: number) => Promise<{ step(): unknown; end?(): unknown }>;

/** A long task should cost no more for each step than a short one. */
export async function* taskRows(): AsyncGenerator<Row> {
  yield await compare("One more staged edit, 2,000 files against 20", [2000, 20], staged);
  yield await compare("One more edit shown in a live run, 2,000 files against 20", [2000, 20], live);
  yield await compare("One more hooked edit, after 2,000 against 20", [2000, 20], hooked);
  yield await compare("`show` and `list`, 200 turns against 2", [200, 2], turns);
}

async function compare(work: string, [many, few]: number[], grow: Grow): Promise<Row> {
  using large = new Repository(2100);
  using small = new Repository(2100);
  const tasks = [await grow(large, many), await grow(small, few)];
  const [ours, baseline] = await inTurns(
    ROUNDS,
    ...tasks.map(
      ({ step }) =>
        () =>
          timed(step),
    ),
  );
  for (const { end } of tasks) await end?.();
  return { work, ours, baseline, unit: "ms", target: 1.5 };
}

/** Each call gives the next file, with one line more. */
function writes() {
  let index = -1;
  return () => ({ path: sourcePath(++index), content: sourceText(index) + sourceText("more", 1) });
}

const staged: Grow = async (repository, size) => {
  const [session, next] = [new StagingSession(repository.workspace(), "bench"), writes()];
  const step = () => writeTool.call(session, next());
  for (let made = 0; made < size; made += 1) await session.stage({ kind: "write", ...next() });
  return { step, end: () => session.close() };
};

const live: Grow = async (repository, size) => {
  const shell = new LiveShell(repository);
  await shell.edit(size);
  return { step: () => shell.edit(1), end: () => shell[Symbol.asyncDispose]() };
};

/**
 * Each hooked edit is a transaction of its own, so here it is the conversation that grows. The step is a whole hook,
 * whose edit is discarded as soon as it is up for review.
 */
const hooked: Grow = async (repository, size) => {
  const [workspace, next] = [repository.workspace(), writes()];
  repository.cli(["connect", "claude", "--hooks", "--yes"]);
  let task: Task | undefined;
  const step = async () => {
    const { path, content } = next();
    const { root: cwd, env } = repository;
    const hook = promisify(execFile)(process.execPath, [CLI, "hook", "claude", "PreToolUse"], { cwd, env });
    const call = { tool_name: "Write", tool_input: { file_path: `${cwd}/${path}`, content } };
    hook.child.stdin?.end(
      JSON.stringify({ session_id: "bench", cwd, hook_event_name: "PreToolUse", ...call }),
    );
    await waitUntil(
      workspace,
      () => {
        [task] = workspace.tasks.all();
        return Boolean(task?.current?.isInHand && task.current.proposedDigest);
      },
      {},
    );
    await discard(workspace, { id: task.current.id });
    await hook;
  };
  await step();
  // The rest of the conversation is that edit's lines of the log again, each time under another id.
  const [{ log, current }] = workspace.tasks.all();
  const edit = readFileSync(log.path, "utf8")
    .split(/(?<=\n)/)
    .filter((line) => !line.includes('"joined"'))
    .join("");
  for (let made = 1; made < size; made += 1)
    appendFileSync(
      log.path,
      edit.replaceAll(current.id, workspace.tasks.newId()).replace('"news":[0]', `"news":[${made}]`),
    );
  workspace.tasks.all();
  return { step };
};

/** The first turn is a guarded run. Each later one logs what a run would, without the processes and the scans. */
const turns: Grow = async (repository, size) => {
  const { id } = repository.cli(["run", "--", "sh", "-c", repository.editScript(5, 1)]);
  const workspace = repository.workspace();
  const stored = workspace.tasks.transaction(id);
  for (let turn = 2; turn <= size; turn += 1) {
    await workspace.write(async (locked) => {
      stored.task.note(
        { ...stored.joined, transaction: id },
        asking({ source: "user", text: `Add the constant of turn ${turn}` }, false, id),
        { type: "progressed", transaction: id, to: { progress: "working" } },
      );
      const draft = new WorkspaceDraft(workspace.store, workspace.contents.of(stored).deltas);
      for (const { path } of draft.deltas())
        draft.write(path, Buffer.concat([draft.tree.bytesOf(path), Buffer.from(sourceText(`t${turn}`, 1))]));
      const exited = {
        type: "progressed",
        transaction: id,
        to: { progress: "exited", exitCode: 0 },
      } as const;
      await revise(locked, stored, { author: "agent", deltas: draft.deltas() }, exited);
    });
    await refresh(workspace, id);
  }
  return { step: () => [repository.cli(["show", id]), repository.cli(["list"])] };
};
