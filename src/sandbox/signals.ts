import { type ChildProcess, spawn } from "node:child_process";
import { isatty } from "node:tty";
import type { Running } from "./launch";

const SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;
/** A shell that answers one line, unless a signal has ended it first. */
const WITNESS = ["-c", "trap 'exit 1' INT QUIT; read line && exit 0"];

/**
 * Keeps this process alive through the signals that end a command, so that it can capture the work, and passes
 * them on. Make it before the command starts, which may be at work before this process takes another step.
 */
export class SignalRelay implements Disposable {
  /** Set it in the same tick. */
  target: Running | undefined;
  wasSignalled = false;
  private readonly hasTerminal = isatty(0) || isatty(2);
  /**
   * The terminal sends Ctrl-C to the command itself, which must not get it twice. Node cannot tell who sent a
   * signal, so another process of the same group shows whether it came to all or to this one alone.
   */
  private witness: ChildProcess | undefined;

  constructor() {
    for (const signal of SIGNALS) process.on(signal, this.relay);
    this.replaceWitness();
  }

  [Symbol.dispose](): void {
    for (const signal of SIGNALS) process.off(signal, this.relay);
    this.witness?.stdin?.end();
  }

  private readonly relay = (signal: NodeJS.Signals): void => {
    this.wasSignalled = true;
    if (!this.hasTerminal || (signal !== "SIGINT" && signal !== "SIGQUIT")) {
      this.target?.signal(signal);
      return;
    }
    const { witness } = this;
    this.replaceWitness();
    witness?.once("exit", (code) => code === 0 && this.target?.signal(signal)).stdin?.end("\n");
  };

  private replaceWitness(): void {
    if (!this.hasTerminal || process.platform === "win32") return;
    const ignore = (): void => undefined;
    this.witness = spawn("/bin/sh", WITNESS, { stdio: ["pipe", "ignore", "ignore"], cwd: "/", env: {} });
    this.witness.on("error", ignore).stdin?.on("error", ignore);
  }
}
