import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { reviewOf } from "../../src/engine/review";
import { listTransactions } from "../../src/engine/status";
import type { Review } from "../../src/model/review";
import type { Project } from "./project";

const DONE = "-- done --";

/** A shell that stays open in a guarded run, and stands for an agent without hooks. */
export class LiveShell {
  readonly process;
  private readonly lines;
  private readonly stdout;
  private readonly exited;

  static async start(project: Project, isolation: string, options: readonly string[] = []) {
    const shell = new LiveShell(project, isolation, options);
    await shell.do("true");
    return shell;
  }

  private constructor(
    private readonly project: Project,
    isolation: string,
    options: readonly string[],
  ) {
    this.process = project.start(["run", "--json", "--isolation", isolation, ...options, "--", "sh"]);
    this.exited = once(this.process, "exit");
    this.stdout = text(this.process.stdout);
    this.lines = createInterface(this.process.stderr)[Symbol.asyncIterator]();
  }

  /** Runs a script, and gives what it printed. */
  async do(script: string) {
    this.process.stdin.write(`${script}\necho "${DONE}"\n`);
    const printed: string[] = [];
    for (;;) {
      const { value, done } = await this.lines.next();
      if (done) throw new Error(`The run ended: ${printed.join("\n")}`);
      if (value === DONE) return printed.join("\n");
      printed.push(value);
    }
  }

  /** Waits until the agent sees this in a file, or sees no such file. */
  async sees(path: string, content: string | undefined) {
    const read = () => this.do(`cat '${path}' 2>/dev/null || echo absent`);
    await expect.poll(read).toBe(content?.trimEnd() ?? "absent");
  }

  /** Waits for the run's present transaction to fit, and gives it. */
  async review(expected: object): Promise<Review> {
    const workspace = this.project.workspace();
    let review: Review | undefined;
    const current = () => {
      review = listTransactions(workspace).runs.map(({ id }) => reviewOf(workspace, id))[0];
      return review;
    };
    await expect.poll(current).toMatchObject(expected);
    return review as Review;
  }

  /** Ends the shell, and gives the run's JSON. */
  async end() {
    this.process.stdin.end();
    return this.result();
  }

  async result() {
    const [code] = await this.exited;
    return { ...JSON.parse(await this.stdout), code };
  }

  /** Kills Anteroom and the agent at once. */
  async kill() {
    process.kill(-(this.process.pid as number), "SIGKILL");
    await this.exited;
  }
}
