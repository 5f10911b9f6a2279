import { basename } from "node:path";
import * as vscode from "vscode";
import { AnteroomError, messageOf } from "../model/errors";
import { isWaiting } from "../model/states";
import type { Transaction } from "../model/transaction";
import type { EngineProcess } from "./engine-process";
import { asText } from "./messages";
import { Owner } from "./owner";
import { pickOne } from "./quick-input";
import type { Snapshot } from "./worker/snapshot";

const FILE_EVENTS_MS = 200;
const NOTHING: Snapshot = { held: [], history: [], runs: [], problems: [] };

export interface Folder {
  /** The workspace's path. For a folder inside a repository, that is the repository's top. */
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

export type WithRoot<Record = Transaction> = Record & { root: string };

/** The window's folders, and what the engine last said of each. */
export class Folders extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly byRoot = new Map<string, Folder>();
  /** The workspace that each folder of the window is in. Several may be in one. */
  private readonly roots = new Map<string, string>();
  /** For workspaces that reach beyond the window's folders. */
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly changedFiles = new Set<string>();
  private nextReport: NodeJS.Timeout | undefined;
  /** Settles once the first folders have been opened. */
  readonly ready: Promise<unknown>;

  constructor(private readonly engine: EngineProcess) {
    super();
    const { workspace, window } = vscode;
    this.own(engine.onDidChangeSnapshot(({ root, snapshot }) => this.update(root, { snapshot })));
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
        for (const { uri } of removed) this.removeFolder(uri.fsPath);
        void this.addAll(added);
      }),
    );
    this.own(
      window.onDidCloseTerminal(() => {
        if (this.list("runs").length > 0) engine.api.recover().catch(engine.logError);
      }),
    );
    this.own(this.watch("**/*"));
    this.onDispose(() => {
      clearTimeout(this.nextReport);
      for (const watcher of this.watchers.values()) watcher.dispose();
    });
    this.ready = this.addAll(workspace.workspaceFolders ?? []);
  }

  get all(): Folder[] {
    return [...this.byRoot.values()];
  }

  /** The workspace's own folders, without the sample and those that are refused. */
  get guardable(): Folder[] {
    return this.inWindow.filter(({ refusal }) => !refusal);
  }

  private get inWindow(): Folder[] {
    const roots = (vscode.workspace.workspaceFolders ?? []).flatMap(
      ({ uri }) => this.roots.get(uri.fsPath) ?? [],
    );
    return [...new Set(roots)].flatMap((root) => this.byRoot.get(root) ?? []);
  }

  /** Where an agent starts: in the window's own folder, which may lie below the workspace's root. */
  startingFolder(root: string): string {
    const [only, ...others] = [...this.roots.keys()].filter((folder) => this.roots.get(folder) === root);
    return only !== undefined && others.length === 0 ? only : root;
  }

  /** Oldest first, as they are to be reviewed. */
  get waiting(): WithRoot[] {
    return this.list("held")
      .filter(({ state }) => isWaiting(state))
      .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  }

  /** What to show when no review is named. */
  get next(): WithRoot | undefined {
    const all = [...this.waiting, ...this.list("held")];
    // The sample's review is often the oldest, and must not stand before the user's own.
    const own = new Set(this.inWindow.map(({ root }) => root));
    return all.find(({ root }) => own.has(root)) ?? all[0];
  }

  find(root: string): Folder | undefined {
    return this.byRoot.get(root);
  }

  /** The review that goes on from this one: itself, or what partial commits have left of it. */
  restOf(id: string): string {
    const restIn = this.list("history").find((record) => record.id === id)?.restIn;
    return restIn === undefined ? id : this.restOf(restIn);
  }

  list(part: "held"): WithRoot<Snapshot["held"][number]>[];
  list(part: "held" | "history" | "runs"): WithRoot[];
  list(part: "held" | "history" | "runs"): WithRoot[] {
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
    const choices = this.inWindow.map(({ name, root }) => ({
      label: asText(name),
      description: asText(root),
      root,
    }));
    if (choices.length === 0) throw new AnteroomError("invalid", "Open a project folder first.");
    return (choices.length > 1 ? await pickOne(choices, { placeHolder }) : choices[0])?.root;
  }

  private addAll(folders: readonly vscode.WorkspaceFolder[]): Promise<unknown> {
    const onDisk = folders.filter(({ uri }) => uri.scheme === "file");
    return Promise.all(onDisk.map(({ uri, name }) => this.addFolder(uri.fsPath, name)));
  }

  private async addFolder(folder: string, name: string): Promise<void> {
    // Opening the folder itself meets the same failure again, and shows it.
    const root = await this.engine.api.rootFor(folder).catch(() => folder);
    this.roots.set(folder, root);
    if (root !== folder && !this.watchers.has(root))
      this.watchers.set(root, this.watch(new vscode.RelativePattern(vscode.Uri.file(root), "**/*")));
    if (!this.byRoot.has(root)) await this.add(root, root === folder ? name : basename(root));
  }

  private removeFolder(folder: string): void {
    const root = this.roots.get(folder);
    this.roots.delete(folder);
    if (root === undefined || [...this.roots.values()].includes(root)) return;
    this.watchers.get(root)?.dispose();
    this.watchers.delete(root);
    this.remove(root);
  }

  private watch(files: vscode.GlobPattern): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(files);
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
      event((uri) => this.noteFile(uri));
    return watcher;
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
