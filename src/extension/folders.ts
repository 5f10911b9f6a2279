import * as vscode from "vscode";
import { AnteroomError, messageOf } from "../model/errors";
import { isWaiting } from "../model/states";
import type { Transaction } from "../model/transaction";
import type { EngineProcess } from "./engine-process";
import { inert } from "./messages";
import { Owner } from "./owner";
import type { Snapshot } from "./worker/snapshot";

const FILE_EVENTS_MS = 200;
const NOTHING: Snapshot = { held: [], history: [], runs: [], problems: [] };

export interface Folder {
  /** Its path, by which the engine knows it too. */
  root: string;
  name: string;
  /** Undefined until the engine has first looked. */
  snapshot?: Snapshot;
  /** Why it cannot be guarded at all, as the home folder cannot. That is no fault, so it raises no alarm. */
  refusal?: string;
}

/** A transaction, with the content that was on show. */
export interface ReviewRef {
  root: string;
  id: string;
  digest: string;
}

export type Listed<Record = Transaction> = Record & { root: string };

/** The window's folders, and what the engine last said of each. */
export class Folders extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly byRoot = new Map<string, Folder>();
  private readonly changedFiles = new Set<string>();
  private nextReport: NodeJS.Timeout | undefined;
  /** Settles once the first folders have been opened. */
  readonly ready: Promise<unknown>;

  constructor(private readonly engine: EngineProcess) {
    super();
    const { workspace, window } = vscode;
    this.own(engine.onDidList(({ root, snapshot }) => this.update(root, { snapshot })));
    this.own(
      engine.onDidRestart(() => {
        for (const { root } of this.all) void this.open(root);
      }),
    );
    this.own(
      engine.onDidGiveUp((problem) => {
        for (const { root, snapshot = NOTHING } of this.all)
          this.update(root, { snapshot: { ...snapshot, problems: [problem] } });
      }),
    );
    this.own(
      workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        for (const { uri } of removed) this.remove(uri.fsPath);
        void this.addAll(added);
      }),
    );
    this.own(
      window.onDidCloseTerminal(() => {
        if (this.list("runs").length > 0) engine.api.recover().catch(engine.logError);
      }),
    );
    const watcher = this.own(workspace.createFileSystemWatcher("**/*"));
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
      this.own(event((uri) => this.noteFile(uri)));
    this.onDispose(() => clearTimeout(this.nextReport));
    this.ready = this.addAll(workspace.workspaceFolders ?? []);
  }

  get all(): Folder[] {
    return [...this.byRoot.values()];
  }

  /** The workspace's own folders, without the sample and those that are refused. */
  get guardable(): Folder[] {
    const folders = (vscode.workspace.workspaceFolders ?? []).flatMap(
      ({ uri }) => this.byRoot.get(uri.fsPath) ?? [],
    );
    return folders.filter(({ refusal }) => !refusal);
  }

  /** Oldest first, as they are to be reviewed. */
  get waiting(): Listed[] {
    return this.list("held")
      .filter(({ state }) => isWaiting(state))
      .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  }

  /** What to show when no review is named. */
  get next(): Listed | undefined {
    return this.waiting[0] ?? this.list("held")[0];
  }

  find(root: string): Folder | undefined {
    return this.byRoot.get(root);
  }

  /** The review that goes on from this one: itself, or what partial commits have left of it. */
  restOf(id: string): string {
    const restIn = this.list("history").find((record) => record.id === id)?.restIn;
    return restIn === undefined ? id : this.restOf(restIn);
  }

  list(part: "held"): Listed<Snapshot["held"][number]>[];
  list(part: "held" | "history" | "runs"): Listed[];
  list(part: "held" | "history" | "runs"): Listed[] {
    return this.all.flatMap(({ root, snapshot = NOTHING }) =>
      snapshot[part].map((record) => ({ ...record, root })),
    );
  }

  add(root: string, name: string): Promise<void> {
    this.byRoot.set(root, { root, name });
    return this.open(root);
  }

  remove(root: string): void {
    if (!this.byRoot.delete(root)) return;
    this.engine.api.close(root).catch(this.engine.logError);
    this.changed.fire();
  }

  /** The one folder of the workspace, or the one that the user chooses. Undefined if they cancel. */
  async choose(placeHolder: string): Promise<string | undefined> {
    const choices = (vscode.workspace.workspaceFolders ?? [])
      .filter(({ uri }) => this.byRoot.has(uri.fsPath))
      .map(({ name, uri }) => ({ label: inert(name), description: inert(uri.fsPath), root: uri.fsPath }));
    if (choices.length === 0) throw new AnteroomError("invalid", "Open a project folder first.");
    return (choices.length > 1 ? await vscode.window.showQuickPick(choices, { placeHolder }) : choices[0])
      ?.root;
  }

  private addAll(folders: readonly vscode.WorkspaceFolder[]): Promise<unknown> {
    const onDisk = folders.filter(({ uri }) => uri.scheme === "file");
    return Promise.all(onDisk.map(({ uri, name }) => this.add(uri.fsPath, name)));
  }

  private async open(root: string): Promise<void> {
    try {
      await this.engine.api.open(root);
    } catch (error) {
      this.engine.logError(error);
      const isRefused = error instanceof AnteroomError && ["invalid", "denied"].includes(error.code);
      const cause = messageOf(error);
      this.update(root, isRefused ? { refusal: cause } : { snapshot: { ...NOTHING, problems: [cause] } });
    }
  }

  private update(root: string, news: Partial<Folder>): void {
    const folder = this.byRoot.get(root);
    if (!folder) return;
    this.byRoot.set(root, { ...folder, ...news });
    this.changed.fire();
  }

  private noteFile({ fsPath }: vscode.Uri): void {
    // Builds write thousands of files. With nothing held, only the policy matters.
    if (!fsPath.includes(".anteroom") && !this.all.some(({ snapshot }) => snapshot?.held.length)) return;
    this.changedFiles.add(fsPath);
    this.nextReport ??= setTimeout(() => this.reportFiles(), FILE_EVENTS_MS);
  }

  private reportFiles(): void {
    this.engine.api.filesChanged([...this.changedFiles]).catch(this.engine.logError);
    this.changedFiles.clear();
    this.nextReport = undefined;
  }
}
