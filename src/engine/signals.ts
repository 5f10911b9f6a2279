import { isatty } from "node:tty";
import type { Running } from "../isolate/launch";

/**
 * Keeps this process alive through the signals that end a command, so that it can capture the work. The
 * terminal sends Ctrl-C to the command itself, so that one is passed on only when there is no terminal.
 */
export function relaySignals(running: Running): Disposable & { wasSignalled(): boolean } {
  const hasTerminal = isatty(0) || isatty(2);
  let wasSignalled = false;
  const relay = (signal: NodeJS.Signals): void => {
    wasSignalled = true;
    if (!hasTerminal || (signal !== "SIGINT" && signal !== "SIGQUIT")) running.signal(signal);
  };
  const signals = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, relay);
  return {
    wasSignalled: (): boolean => wasSignalled,
    [Symbol.dispose](): void {
      for (const signal of signals) process.off(signal, relay);
    },
  };
}
