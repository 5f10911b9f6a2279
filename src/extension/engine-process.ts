import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { type BirpcReturn, createBirpc } from "birpc";
import * as vscode from "vscode";
import { AnteroomError, messageOf } from "../model/errors";
import { asText } from "./messages";
import { Owner } from "./owner";
import type { EngineApi } from "./worker/api";
import { editorNetwork } from "./worker/editor-fetch";
import type { EngineEvents } from "./worker/open-workspaces";
import type { Snapshot } from "./worker/snapshot";
import { WIRE } from "./worker/wire";

const MOST_RESTARTS_A_MINUTE = 3;

type Api = BirpcReturn<EngineApi, EngineEvents>;

/** The engine blocks, so it runs in a child process. That starts on first use, and again if it dies. */
export class EngineProcess extends Owner {
  private readonly restarted = this.own(new vscode.EventEmitter<void>());
  private readonly gaveUp = this.own(new vscode.EventEmitter<string>());
  private readonly snapshotChanged = this.own(
    new vscode.EventEmitter<{ root: string; snapshot: Snapshot }>(),
  );
  private readonly reviewsChanged = this.own(new vscode.EventEmitter<string>());
  private readonly progressed = this.own(new vscode.EventEmitter<{ done: number; total: number }>());
  /** A new process knows nothing. What a listener sends reaches it before any other call. */
  readonly onDidRestart = this.restarted.event;
  /** It keeps dying, and stays down until it is next called. */
  readonly onDidGiveUp = this.gaveUp.event;
  readonly onDidChangeSnapshot = this.snapshotChanged.event;
  /** Anything in any review of this root may have changed. */
  readonly onDidChangeReviews = this.reviewsChanged.event;
  readonly onDidProgress = this.progressed.event;

  private running: { child: ChildProcess; api: Api } | undefined;
  private deaths: number[] = [];
  private isDisposed = false;

  constructor(
    private readonly script: string,
    private readonly log: vscode.LogOutputChannel,
  ) {
    super();
  }

  get api(): Api {
    return (this.running ?? this.start()).api;
  }

  /** For work that nobody waits for. */
  readonly logError = (error: unknown): void => {
    if (!this.isDisposed) this.log.error(error instanceof Error ? error : messageOf(error));
  };

  /** Makes a call that the token cancels. */
  async cancellable<Result>(
    token: vscode.CancellationToken | undefined,
    call: (callId: string) => Promise<Result>,
  ): Promise<Result> {
    if (token?.isCancellationRequested) throw new vscode.CancellationError();
    const callId = randomUUID();
    const listener = token?.onCancellationRequested(() => this.api.cancel(callId).catch(this.logError));
    try {
      return await call(callId);
    } catch (error) {
      throw token?.isCancellationRequested ? new vscode.CancellationError() : error;
    } finally {
      listener?.dispose();
    }
  }

  override dispose(): void {
    this.isDisposed = true;
    if (this.running?.child.connected) this.running.child.disconnect();
    this.running?.api.$close(new AnteroomError("failed", "Anteroom is shutting down."));
    super.dispose();
  }

  private start(): { child: ChildProcess; api: Api } {
    const child = fork(this.script, {
      cwd: homedir(),
      env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    const api = createBirpc<EngineApi, EngineEvents>(this.events(), {
      ...WIRE,
      // A message that cannot be sent means that the process has ended, which fails every call.
      post: (message): unknown => child.send(message, () => undefined),
      on: (listener): unknown => child.on("message", listener),
      off: (listener): unknown => child.off("message", listener),
    });
    child.stderr?.setEncoding("utf8").on("data", this.logError);
    child.on("error", (error) => this.handleDeath(child, error.message));
    child.on("exit", (code, signal) => this.handleDeath(child, signal ?? `exit code ${code}`));
    const running = { child, api };
    this.running = running;
    this.log.info(`The engine runs as process ${child.pid}.`);
    if (this.deaths.length > 0) this.restarted.fire();
    return running;
  }

  private handleDeath(child: ChildProcess, cause: string): void {
    if (this.isDisposed || this.running?.child !== child) return;
    const message = `Anteroom's engine stopped (${cause}). Held changes are still held.`;
    this.log.error(message);
    this.running.api.$close(new AnteroomError("failed", message));
    this.running = undefined;
    this.deaths = [...this.deaths.filter((at) => Date.now() - at < 60_000), Date.now()];
    if (this.deaths.length <= MOST_RESTARTS_A_MINUTE) this.start();
    else this.gaveUp.fire(message);
  }

  private events(): EngineEvents {
    return {
      ...editorNetwork(),
      snapshotChanged: (root, snapshot): void => this.snapshotChanged.fire({ root, snapshot }),
      reviewsChanged: (root): void => this.reviewsChanged.fire(root),
      progress: (done, total): void => this.progressed.fire({ done, total }),
      logError: this.logError,
      notify: (message): void => {
        this.log.warn(asText(message));
        void vscode.window.showWarningMessage(asText(message));
      },
    };
  }
}
