import { isatty } from "node:tty";
import type { Running } from "./launch";

const SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;

/**
 * Keeps this process alive through the signals that end a command, so that it can capture the work. The
 * terminal sends Ctrl-C to the command itself, so that one is passed on only when there is no terminal.
 * Make it before the command starts, which may be at work before this process takes another step.
 */
export class SignalRelay implements Disposable {
  /** Set it in the same tick. */
  target: Running | undefined;
  wasSignalled = false;
  private readonly hasTerminal = isatty(0) || isatty(2);

  constructor() {
    for (const signal of SIGNALS) process.on(signal, this.relay);
  }

  [Symbol.dispose](): void {
    for (const signal of SIGNALS) process.off(signal, this.relay);
  }

  private readonly relay = (signal: NodeJS.Signals): void => {
    this.wasSignalled = true;
    if (!this.hasTerminal || (signal !== "SIGINT" && signal !== "SIGQUIT")) this.target?.signal(signal);
  };
}
