import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { listTransactions } from "../../src/engine/status";
import { CLI } from "../support/built";
import { type Repository, sourcePath } from "./repository";

/** A guarded run that stays open, as an agent's does. */
export class LiveShell implements AsyncDisposable {
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly workspace;
  private edited = 0;

  constructor(readonly repository: Repository) {
    const { root: cwd, env } = repository;
    this.workspace = repository.workspace();
    this.process = spawn(process.execPath, [CLI, "run", "--isolation", "mount", "--", "sh"], { cwd, env });
  }

  async ready() {
    this.process.stdin.write("echo\n");
    await once(this.process.stdout, "data");
  }

  /** Edits so many more files, and waits until the review has them. */
  async edit(files: number) {
    for (let left = files; left > 0; left -= 1)
      this.process.stdin.write(`echo "// live" >> ${sourcePath(this.edited++)}\n`);
    const isShown = () =>
      listTransactions(this.workspace).runs.some(
        ({ progress, stats }) => progress === "quiet" && stats.files === this.edited,
      );
    while (!isShown()) await sleep(10);
  }

  async [Symbol.asyncDispose]() {
    this.process.stdin.end();
    await once(this.process, "exit");
  }
}
