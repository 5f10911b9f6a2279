import { type StdioOptions, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import picocolors from "picocolors";
import which from "which";
import { hasErrno, messageOf, reasonOf } from "../model/errors";
import { printable } from "../model/text";
import { errorJson } from "./json";
import { Progress } from "./progress";

export type Colors = ReturnType<typeof picocolors.createColors>;

/** What a shell exits with when it cannot start a command. */
const NOT_STARTED = [126, 127];

/** Results go to standard output, as text or as one JSON value. Everything else goes to standard error. */
export class Output {
  private readonly colors: Colors = colorsFor(process.stdout);
  private readonly asideColors: Colors = colorsFor(process.stderr);
  private underWay: Progress | undefined;
  private answers: AsyncIterator<string> | undefined;
  private hasResult = false;

  constructor(readonly isJson: boolean) {}

  /** For a command that runs on our terminal. */
  get commandStdio(): StdioOptions {
    return ["inherit", this.isJson ? process.stderr.fd : "inherit", "inherit"];
  }

  /** Someone is there to answer a question. */
  get canAsk(): boolean {
    return !this.isJson && process.stdin.isTTY === true && process.stderr.isTTY === true;
  }

  /** Output that cannot be written must not stop a commit half way, or a run from being captured. */
  outlastStreams(): void {
    let lost: Error | undefined;
    process.stderr.on("error", () => undefined);
    process.stdout.on("error", (error) => {
      // A reader that has left, or a terminal that was closed, has all that it wanted.
      if (!hasErrno(error, "EPIPE") && !process.stdout.isTTY) lost ??= error;
    });
    process.on("exit", (code) => {
      if (!lost) return;
      const outcome = code === 0 ? "The command was carried out, but its" : "The";
      this.notice(`${outcome} output could not be written: ${reasonOf(lost)}.`);
      process.exitCode = code || 1;
    });
  }

  result(value: unknown, render: (colors: Colors) => readonly string[]): void {
    this.endProgress();
    this.hasResult = true;
    const lines = this.isJson ? [JSON.stringify(value, null, 2)] : render(this.colors);
    process.stdout.write(lines.map((line) => `${line}\n`).join(""));
  }

  /** A result that may be long. A terminal gets it through the user's pager. */
  page(value: unknown, render: (colors: Colors) => readonly string[]): void {
    const lines = this.isJson ? [] : render(this.colors);
    this.endProgress();
    if (lines.length === 0 || !process.stdout.isTTY || !throughPager(lines)) this.result(value, () => lines);
  }

  /** Lines that are safe to print as they are. */
  aside(render: (colors: Colors) => readonly string[]): void {
    this.endProgress();
    for (const line of render(this.asideColors)) process.stderr.write(`${line}\n`);
  }

  notice(message: string): void {
    this.aside(({ yellow }) => [`${yellow("anteroom:")} ${printable(message)}`]);
  }

  /** Reads a line of standard input. Undefined once that has ended. */
  async ask(question: string): Promise<string | undefined> {
    this.endProgress();
    process.stderr.write(`${this.asideColors.bold(question)} `);
    this.answers ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    process.stdin.resume();
    const { done, value } = await this.answers.next().finally(() => process.stdin.pause());
    if (done || !process.stdin.isTTY) process.stderr.write("\n");
    return done ? undefined : value.trim();
  }

  /** Anything but a yes is a no. */
  async confirm(question: string): Promise<boolean> {
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N]`)) ?? "");
  }

  fail(error: unknown): void {
    this.aside(({ red }) => [`${red("anteroom:")} ${printable(messageOf(error))}`]);
    if (this.isJson && !this.hasResult) this.result(errorJson(error), () => []);
  }

  /** Says what is being done, on a terminal only, until anything else is printed. */
  progress(message: string): void {
    if (!process.stderr.isTTY) return;
    this.underWay ??= new Progress();
    this.underWay.say(printable(message));
  }

  /** For before the terminal is handed to another program. */
  endProgress(): void {
    this.underWay?.end();
    this.underWay = undefined;
  }
}

/** False when there is no pager to be had. */
function throughPager(lines: readonly string[]): boolean {
  const { PAGER, TERM = "dumb" } = process.env;
  const pager = PAGER ?? (TERM !== "dumb" && which.sync("less", { nothrow: true }) ? "less" : "");
  if (pager.trim() === "") return false;
  // Ctrl-C is the pager's to handle.
  process.once("SIGINT", () => undefined);
  const { status } = spawnSync(pager, {
    shell: true,
    input: `${lines.join("\n")}\n`,
    stdio: ["pipe", "inherit", "inherit"],
    env: { LESS: "FRX", LV: "-c", ...process.env },
  });
  return !NOT_STARTED.includes(status ?? 0);
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return picocolors.createColors(stream.isTTY === true && stream.hasColors());
}
