import { relative, resolve } from "node:path";
import { inspect } from "node:util";
import { renewLaunchers } from "../../agents/connect/launchers";
import { pathWithin, realPathSoFar } from "../../disk/files";
import { Workspace } from "../../engine/workspace";
import { findWorkspaceRoot } from "../../engine/workspace-root";
import type { JevKey } from "../../evidence/jev/client";
import { OlderVersionAtWork } from "../../migration/older-processes";
import { AnteroomError, messageOf } from "../../model/errors";
import { type EditorNetwork, fetchIn } from "./editor-fetch";
import type { Snapshot } from "./snapshot";
import { WatchedWorkspace } from "./watched-workspace";

const REOPEN_MS = 2000;

/** From the worker to the editor. `root` is a folder as the editor spells it. */
export interface EngineEvents extends EditorNetwork {
  snapshotChanged(root: string, snapshot: Snapshot): void;
  reviewsChanged(root: string): void;
  notify(message: string): void;
  logError(text: string): void;
  progress(done: number, total: number): void;
}

export interface Permissions {
  isTrusted: boolean;
  apiKey: string | undefined;
}

/** The workspaces that one window has open, and what its user lets them do. */
export class OpenWorkspaces {
  private readonly watched = new Map<string, WatchedWorkspace | { failure: unknown }>();
  private isTrusted = false;
  private jevKey: JevKey | undefined;
  private withdrawal = new AbortController();

  constructor(private readonly editor: () => EngineEvents) {}

  /** Its `withdrawn` aborts once the user has replaced it, or taken it back. */
  get key(): JevKey | undefined {
    return this.jevKey;
  }

  async open(root: string): Promise<void> {
    this.close(root);
    const editor = this.editor();
    try {
      const workspace = new Workspace(root, {
        jevAccess: (): JevKey | undefined => this.key,
        installation: __dirname,
        notify: editor.notify,
      });
      const watched = new WatchedWorkspace(workspace, {
        isTrusted: (): boolean => this.isTrusted,
        snapshotChanged: (snapshot): void => editor.snapshotChanged(root, snapshot),
        reviewsChanged: (): void => editor.reviewsChanged(root),
        logError: (error): void => editor.logError(inspect(error)),
      });
      this.watched.set(root, watched);
      await watched.start();
      watched.useKey(this.key);
      renewLaunchers(workspace);
    } catch (failure) {
      this.close(root);
      this.watched.set(root, { failure });
      if (failure instanceof OlderVersionAtWork) this.reopenSoon(root);
      throw failure;
    }
  }

  close(root: string): void {
    const watched = this.watched.get(root);
    this.watched.delete(root);
    if (watched instanceof WatchedWorkspace) watched[Symbol.dispose]();
  }

  closeAll(): void {
    for (const root of this.watched.keys()) this.close(root);
  }

  /** Throws what kept it from being opened. */
  find(root: string): WatchedWorkspace {
    const watched = this.watched.get(root);
    if (watched instanceof WatchedWorkspace) return watched;
    throw watched?.failure ?? new AnteroomError("invalid", `${root} is not open in this window.`);
  }

  permit({ isTrusted, apiKey }: Permissions): void {
    this.isTrusted = isTrusted;
    const usable = isTrusted ? apiKey : undefined;
    if (usable !== this.key?.apiKey) this.replaceKey(usable);
    this.advanceAgain();
  }

  advanceAgain(): void {
    for (const watched of this.working()) watched.advanceAgain();
  }

  async recover(): Promise<void> {
    for (const watched of this.working()) await watched.recover();
  }

  /** These are absolute paths, as the editor spells them. */
  async filesChanged(files: readonly string[]): Promise<void> {
    for (const [root, watched] of this.watched) {
      const paths = files.flatMap((file) => pathWithin(root, file) ?? []);
      if (paths.length > 0 && watched instanceof WatchedWorkspace) await watched.catchUp(paths);
    }
  }

  private replaceKey(apiKey: string | undefined): void {
    this.withdrawal.abort();
    this.withdrawal = new AbortController();
    const baseUrl = process.env.TYPESAFE_BASE_URL || undefined;
    const fetch = fetchIn(this.editor());
    this.jevKey = apiKey ? { apiKey, baseUrl, fetch, withdrawn: this.withdrawal.signal } : undefined;
    for (const watched of this.working()) watched.useKey(this.key);
  }

  private working(): WatchedWorkspace[] {
    return [...this.watched.values()].filter((watched) => watched instanceof WatchedWorkspace);
  }

  /** Nothing says when the older version's work ends. */
  private reopenSoon(root: string): void {
    const refused = this.watched.get(root);
    const reopen = async (): Promise<void> => {
      if (this.watched.get(root) !== refused) return;
      await this.open(root).catch((error: unknown) => {
        if (!(error instanceof OlderVersionAtWork)) this.editor().notify(messageOf(error));
      });
    };
    setTimeout(reopen, REOPEN_MS).unref();
  }
}

/** The workspace that a folder of the window is in, spelled as the editor would spell it. */
export function rootFor(folder: string): string {
  const root = findWorkspaceRoot(folder);
  const spelled = resolve(folder, relative(realPathSoFar(folder), root));
  return realPathSoFar(spelled) === root ? spelled : root;
}
