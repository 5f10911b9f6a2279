import type { StdioOptions } from "node:child_process";
import { createInterface } from "node:readline/promises";
import picocolors from "picocolors";
import { hasErrno, messageOf, reasonOf } from "../model/errors";
import { printable } from "../model/text";
import { errorJson } from "./json";

export type Colors = ReturnType<typeof picocolors.createColors>;

const CLEAR_LINE = "\r\u001b[2K";

/** Results go to standard output, as text or as one JSON value. Everything else goes to standard error. */
export class Output {
  private readonly colors: Colors = colorsFor(process.stdout);
  private readonly asideColors: Colors = colorsFor(process.stderr);
  private hasProgress = false;
  private hasResult = false;

  constructor(readonly isJson: boolean) {}

  /** For a command that runs on our terminal. */
  get commandStdio(): StdioOptions {
    return ["inherit", this.isJson ? process.stderr.fd : "inherit", "inherit"];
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

  /** Lines that are safe to print as they are. */
  aside(render: (colors: Colors) => readonly string[]): void {
    this.endProgress();
    for (const line of render(this.asideColors)) process.stderr.write(`${line}\n`);
  }

  notice(message: string): void {
    this.aside(({ yellow }) => [`${yellow("anteroom:")} ${printable(message)}`]);
  }

  /** Asks on the terminal. Anything but a yes is a no. */
  async confirm(question: string): Promise<boolean> {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
    terminal.close();
    return /^y(es)?$/i.test(answer.trim());
  }

  fail(error: unknown): void {
    this.aside(({ red }) => [`${red("anteroom:")} ${printable(messageOf(error))}`]);
    if (this.isJson && !this.hasResult) this.result(errorJson(error), () => []);
  }

  /** One line that the next replaces, on a terminal only. */
  progress(message: string): void {
    if (!process.stderr.isTTY) return;
    process.stderr.write(CLEAR_LINE + this.asideColors.dim(message));
    this.hasProgress = true;
  }

  private endProgress(): void {
    if (this.hasProgress) process.stderr.write(CLEAR_LINE);
    this.hasProgress = false;
  }
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return picocolors.createColors(stream.isTTY === true && stream.hasColors());
}
