import { type ChildProcess, type StdioOptions, spawn, spawnSync } from "node:child_process";
import { closeSync, constants, fstatSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { isatty } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import { uniqueName } from "../../disk/files";

const KEPT_BYTES = 4000;
/** For what is still in the pipe, when a process that outlives the command keeps that open. */
const DRAIN_MS = 200;
/** A shell that waits for its input to close, and then removes the pipe's name and passes on whatever else comes. */
const STAND_IN = ["-c", 'read line; rm -f "$0"; exec cat <&3'];

type Streams = Exclude<StdioOptions, string>;
type Target = NodeJS.WriteStream & { fd: number };

/** Passes a command's output on unchanged, and keeps its end: all that a command with no hooks says of its work. */
export class LastWords {
  readonly stdio: StdioOptions;
  private readonly reader: Socket;
  private readonly writing: number;
  /** Takes over when this process stops reading or is killed, for the processes that outlive it. */
  private readonly standIn: ChildProcess;
  private kept = Buffer.alloc(0);
  private isCut = false;

  /** Undefined where the output goes to a terminal, which the command must have for itself. */
  static listenTo(stdio: StdioOptions): LastWords | undefined {
    if (!Array.isArray(stdio) || process.platform === "win32") return undefined;
    const target = stdio[1] === "inherit" ? process.stdout : stdio[1] === process.stderr.fd && process.stderr;
    if (!target || isatty(target.fd)) return undefined;
    // Node's own pipes are sockets, and a command cannot open one of those as /dev/stdout. Nor can it open this one
    // inside a sandbox, unless it keeps its name.
    const pipe = join(tmpdir(), `anteroom-${uniqueName()}`);
    if (spawnSync("/usr/bin/mkfifo", ["-m", "600", pipe]).status !== 0) return undefined;
    return new LastWords(stdio, target, pipe);
  }

  private constructor(
    [input, , errors]: Streams,
    private readonly target: Target,
    pipe: string,
  ) {
    const fd = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    this.reader = new Socket({ fd, writable: false }).unref();
    this.writing = openSync(pipe, constants.O_WRONLY);
    const spare = openSync(pipe, constants.O_RDONLY);
    const stdio: Streams = ["pipe", target.fd, "ignore", spare];
    this.standIn = spawn("/bin/sh", [...STAND_IN, pipe], { stdio, cwd: "/", env: {}, detached: true });
    this.standIn.on("error", () => undefined).unref();
    closeSync(spare);

    // Two streams that go to one place must stay in order.
    const [own, other] = [fstatSync(target.fd), fstatSync(process.stderr.fd)];
    this.stdio = [
      input,
      this.writing,
      own.dev === other.dev && own.ino === other.ino ? this.writing : errors,
    ];
    this.reader.on("data", (chunk: Buffer) => {
      this.isCut ||= this.kept.length + chunk.length > KEPT_BYTES;
      this.kept = Buffer.concat([this.kept, chunk]).subarray(-KEPT_BYTES);
    });
    this.reader.pipe(target, { end: false });
    target.once("error", () => this.handOver());
  }

  /** Call it once, when the command has ended. */
  async take(): Promise<string | undefined> {
    const { reader, target } = this;
    closeSync(this.writing);
    if (!reader.destroyed) {
      const closed = new Promise((resolve) => reader.once("close", resolve));
      reader
        .unpipe(target)
        .on("data", (chunk: Buffer) => target.write(chunk))
        .resume()
        .ref();
      await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false }).then(() => setImmediate())]);
    }
    this.handOver();
    const text = stripVTControlCharacters(this.kept.toString());
    // Data is no message.
    if (text.includes("\0")) return undefined;
    return (this.isCut ? `…${text.slice(text.indexOf("\n") + 1)}` : text).trim() || undefined;
  }

  private handOver(): void {
    this.reader.destroy();
    this.standIn.stdin?.destroy();
  }
}
