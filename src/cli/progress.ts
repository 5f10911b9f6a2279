import { Worker } from "node:worker_threads";

const QUIET_MS = 1000;
const TICK_MS = 250;
const LONGEST_MESSAGE = 200;
const CLEAR_LINE = "\r\u001b[2K";
/** The values of the first shared number. The second is the message's length. */
const [UNSHOWN, WRITING, SHOWN, ENDED] = [0, 1, 2, 3];

/** The engine's file calls block, so a timer on the main thread would not fire while there is work to report. */
const TICKER = `
const { state, text, start, width } = require("node:worker_threads").workerData;
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const take = (from) => Atomics.compareExchange(state, 0, from, ${WRITING}) === from;
for (sleep(start + ${QUIET_MS} - Date.now()); take(${UNSHOWN}) || take(${SHOWN}); sleep(${TICK_MS})) {
  try {
    const line = Buffer.from(text.slice(0, state[1])) + " " + Math.floor((Date.now() - start) / 1000) + " s";
    require("node:fs").writeSync(2, ${JSON.stringify(CLEAR_LINE)} + line.slice(0, width - 1));
  } catch {}
  Atomics.store(state, 0, ${SHOWN});
}`;

/** A line on the terminal that says what is being done and for how long, once that has taken a second. */
export class Progress {
  private readonly state = new Int32Array(new SharedArrayBuffer(8));
  private readonly text = new Uint8Array(new SharedArrayBuffer(LONGEST_MESSAGE));

  constructor() {
    const { state, text } = this;
    const workerData = { state, text, start: Date.now(), width: process.stderr.columns || 80 };
    new Worker(TICKER, { eval: true, workerData }).on("error", () => undefined).unref();
  }

  say(message: string): void {
    const bytes = Buffer.from(message).subarray(0, LONGEST_MESSAGE);
    this.text.set(bytes);
    this.state[1] = bytes.length;
  }

  /** Nothing more is written once this returns. */
  end(): void {
    const take = (from: number): boolean => Atomics.compareExchange(this.state, 0, from, ENDED) === from;
    while (!take(UNSHOWN)) {
      if (!take(SHOWN)) continue;
      process.stderr.write(CLEAR_LINE);
      return;
    }
  }
}
