import { join } from "node:path";
import * as z from "zod";
import { digestOf } from "../diff/digest";
import { disk } from "../disk/disk";
import { readIfPresent, removeTree, replaceFile, uniqueName } from "../disk/files";
import { readJson, unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import { TreeView } from "../disk/tree-view";
import { failuresIn } from "../evidence/experiments/failures";
import { type Attempt, attemptSchema } from "../evidence/experiments/runs";
import type { Delta } from "../model/change";
import type { ExperimentName } from "../model/experiment";
import type { WorkspacePath } from "../model/paths";
import { count } from "../model/text";
import { endOfOutput, runToEnd } from "../sandbox/launch";
import type { Sandbox } from "../sandbox/sandbox";
import { treeDigest } from "../shadow/digest";
import { Shadow } from "../shadow/shadow";
import { Slot } from "../shadow/slot";
import { checkKey } from "./checks";
import type { StoredTransaction } from "./stored-transaction";
import { shellCommand } from "./try";

/** A test command may write JUnit's XML to the file that this names. */
const REPORT_VARIABLE = "ANTEROOM_JUNIT";
const MOST_READ_BYTES = 4 * 1024 * 1024;
const MOST_REMEMBERED = 200;
/** Installed packages and services change unseen, so a result does not last. */
const REMEMBERED_MS = 24 * 3600_000;
const SHELL_PROBLEMS = new Map([
  [126, "the command could not be executed"],
  [127, "a program that the command needs was not found"],
]);

/** How much a run is given of what the task has installed or built. */
type Given = "all" | "what-is-missing" | "nothing";

export interface TestRunOptions {
  command: string;
  sandbox: Sandbox;
  /** Every path that the transaction changes. */
  paths: readonly WorkspacePath[];
  /** Results from before this time are not used. */
  since?: number;
  stop: AbortSignal;
}

/** Runs the test command on copies of the workspace. A tree that it has seen, in any task, is not run again. */
export class TestRuns {
  /** Of the workspace and the task's dependencies. Taken first, so that a later change outdates the results. */
  readonly surroundings: string;
  private readonly tree: string;
  private readonly folder: string;

  constructor(
    private readonly stored: StoredTransaction,
    private readonly options: TestRunOptions,
  ) {
    this.tree = treeDigest(stored.workspace.store);
    this.surroundings = checkKey(stored, this.tree);
    this.folder = join(stored.workspace.store.folder, "test-runs");
  }

  /** At least this many, unless one says nothing of the tests. */
  async attempts(
    name: ExperimentName,
    deltas: readonly Delta[],
    times: number,
    deadlineMs: number,
  ): Promise<Attempt[]> {
    const run = (given: Given): Promise<Attempt[]> => this.recallOrRun(deltas, given, times, deadlineMs);
    // An upgraded package or a fresh build is part of the change, so the old code must not get it.
    if (name === "new-tests-on-old-code") return run("what-is-missing");
    if (name !== "base") return run("all");
    // The workspace as it is serves every task. But it may lack what its own tests need.
    const asItIs = await run("nothing");
    const isSettled = this.surroundings === this.tree || asItIs.every(({ exitCode }) => exitCode === 0);
    return isSettled ? asItIs : run("what-is-missing");
  }

  private async recallOrRun(
    deltas: readonly Delta[],
    given: Given,
    times: number,
    deadlineMs: number,
  ): Promise<Attempt[]> {
    const { command, since = Date.now() - REMEMBERED_MS } = this.options;
    const key = [given === "nothing" ? this.tree : this.surroundings, given, digestOf(deltas), command];
    const file = join(this.folder, hashBytes(JSON.stringify(key)));
    const isFresh = (disk.stat(file)?.mtimeMs ?? 0) >= since;
    const attempts = (isFresh && unlessDamaged(() => readJson(file, z.array(attemptSchema)))) || [];
    while (attempts.length < times) {
      const { attempt, isOfKey } = await this.attempt(deltas, given, deadlineMs);
      if (attempt.problem) return [attempt];
      attempts.push(attempt);
      if (isOfKey) this.remember(file, attempts);
    }
    return attempts;
  }

  private async attempt(
    work: readonly Delta[],
    given: Given,
    deadlineMs: number,
  ): Promise<{ attempt: Attempt; isOfKey: boolean }> {
    const { workspace, task } = this.stored;
    const { command, sandbox, paths, stop } = this.options;
    stop.throwIfAborted();
    using slot = Slot.take(workspace.store, `try-${sandbox.isolation}`);
    const shadow = await Shadow.checkout(slot, {
      sandbox,
      work,
      parked: given === "nothing" ? undefined : task.parkedFolder,
      onlyFillsGaps: given === "what-is-missing",
      asItWouldLand: true,
    });
    // The copy's own digest spares a scan, except where it lacks a hidden file.
    const isOfKey =
      checkKey(this.stored, shadow.baseDigest) === this.surroundings ||
      checkKey(this.stored) === this.surroundings;
    // What the agent built is newer than the old code, and a build tool would take it for up to date.
    const tree = new TreeView(shadow.root);
    for (const path of paths)
      if (tree.stat(path)?.isFile()) disk.setModified(tree.absolute(path), Date.now());
    const reports = join(slot.folder, "reports");
    const report = join(reports, "junit.xml");
    removeTree(reports);
    disk.ensureFolder(reports);

    const { exitCode, output, isOverdue } = await runToEnd(sandbox, shadow, deadlineMs, {
      ...shellCommand(command),
      runId: uniqueName(),
      folder: "",
      // With CI, a runner neither watches for changes nor writes a snapshot that it lacks.
      env: { CI: "true", PYTHONDONTWRITEBYTECODE: "1", [REPORT_VARIABLE]: report },
      installation: workspace.host.installation,
      exposed: [reports],
      keptBytes: MOST_READ_BYTES,
      stop,
    });
    const fromRoot = (text: string): string =>
      text.replaceAll(`file://${shadow.agentRoot}/`, "").replaceAll(join(shadow.agentRoot, "/"), "");
    const stats = disk.stat(report);
    const junit =
      stats?.isFile() && stats.size <= MOST_READ_BYTES ? readIfPresent(report)?.toString() : undefined;
    const printed = fromRoot(output);
    const failures = exitCode === 0 ? [] : failuresIn(printed, fromRoot(junit ?? ""));
    const problem = isOverdue
      ? `they did not end within ${count(Math.ceil(deadlineMs / 1000), "second")}`
      : SHELL_PROBLEMS.get(exitCode);
    return { attempt: { exitCode, failures, output: endOfOutput(printed), problem }, isOfKey };
  }

  private remember(file: string, attempts: readonly Attempt[]): void {
    disk.ensureFolder(this.folder);
    replaceFile(file, JSON.stringify(attempts));
    const newestFirst = disk
      .list(this.folder)
      .map((name) => join(this.folder, name))
      .map((path) => ({ path, at: disk.stat(path)?.mtimeMs ?? 0 }))
      .sort((a, b) => b.at - a.at);
    for (const { path } of newestFirst.slice(MOST_REMEMBERED)) disk.remove(path);
  }
}
