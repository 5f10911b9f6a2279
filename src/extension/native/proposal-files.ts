import { join } from "node:path";
import * as vscode from "vscode";
import { hashBytes } from "../../disk/read-state";
import { messageOf } from "../../model/errors";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { asText, withoutId } from "../messages";
import { Owner } from "../owner";
import type { ProposedFile } from "../worker/proposed-files";
import { BufferOrigins } from "./buffer-origins";
import { addressOf, PROPOSAL_SCHEME } from "./proposal-uri";

/** Both sides of every held file, as a file system. Saving the proposed side makes a new revision. */
export class ProposalFiles extends Owner implements vscode.FileSystemProvider {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>());
  readonly onDidChangeFile = this.changed.event;
  private readonly origins: BufferOrigins;
  /** When each file was first seen with its present content. The editor reads a file again once its time moves. */
  private readonly times = new Map<string, { hash: string; at: number }>();
  private lastTime = 0;
  private readonly unsaved = new Set<string>();

  constructor(
    storage: vscode.Uri,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    this.origins = new BufferOrigins(join(storage.fsPath, "origins"));
    const { workspace } = vscode;
    this.own(workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this, { isCaseSensitive: true }));
    this.own(engine.onDidChangeReviews(() => this.refill()));
    this.own(workspace.onDidChangeTextDocument(({ document }) => this.followTyping(document)));
    this.own(workspace.onDidSaveTextDocument((document) => this.followTyping(document)));
    this.own(workspace.onDidOpenTextDocument((document) => this.followTyping(document)));
    this.own(workspace.onDidCloseTextDocument(({ uri }) => this.unsaved.delete(`${uri}`)));
    for (const document of workspace.textDocuments) this.followTyping(document);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    // Before a save, the editor makes sure that the file's folder is there.
    if (this.isFolderOfOpenFile(uri)) return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { bytes, isEditable } = await this.read(uri);
    return {
      type: vscode.FileType.File,
      ctime: 0,
      mtime: this.timeOf(uri, bytes),
      // The editor refuses to save over a file whose size has changed. Here a save is merged instead.
      size: isEditable ? 0 : bytes.length,
      permissions: isEditable ? undefined : vscode.FilePermission.Readonly,
    };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { bytes } = await this.read(uri);
    // What is read does not reach a buffer in which the user has begun to type.
    if (!this.unsaved.has(`${uri}`)) this.origins.set(uri, bytes);
    return bytes;
  }

  async writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    const address = addressOf(uri);
    if (!address || address.side === "before") throw vscode.FileSystemError.NoPermissions(uri);
    await this.engine.api
      .saveProposed(address.root, address, bytes, this.origins.get(uri))
      .catch((error: unknown) => rethrowAsText(withoutId(error, address.id)));
    // The buffer holds what was typed, not the merge, until the editor reads it again.
    this.origins.set(uri, bytes);
    if (this.unsaved.has(`${uri}`)) this.origins.keep(uri);
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  readonly createDirectory = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  private followTyping({ uri, isDirty, version }: vscode.TextDocument): void {
    if (uri.scheme !== PROPOSAL_SCHEME || isDirty === this.unsaved.has(`${uri}`)) return;
    if (isDirty) {
      this.unsaved.add(`${uri}`);
      // A buffer that is born with changes comes from before a reload, whatever has been read since.
      if (version > 1) this.origins.keep(uri);
      else this.origins.recall(uri);
      return;
    }
    this.unsaved.delete(`${uri}`);
    this.origins.release(uri);
    this.times.delete(`${uri}`);
    this.refill();
  }

  private timeOf(uri: vscode.Uri, bytes: Uint8Array): number {
    const [known, hash] = [this.times.get(`${uri}`), hashBytes(bytes)];
    if (known?.hash === hash) return known.at;
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    this.times.set(`${uri}`, { hash, at: this.lastTime });
    return this.lastTime;
  }

  private refill(): void {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === PROPOSAL_SCHEME);
    if (open.length > 0)
      this.changed.fire(open.map(({ uri }) => ({ uri, type: vscode.FileChangeType.Changed })));
  }

  private isFolderOfOpenFile(uri: vscode.Uri): boolean {
    return vscode.workspace.textDocuments.some(
      ({ uri: open }) =>
        open.scheme === uri.scheme && open.query === uri.query && open.path.startsWith(`${uri.path}/`),
    );
  }

  private async read(uri: vscode.Uri): Promise<ProposedFile> {
    const address = addressOf(uri);
    if (!address) throw vscode.FileSystemError.FileNotFound(uri);
    await this.folders.ready;
    return this.engine.api.readProposed(address.root, address).catch(rethrowAsText);
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

/** The editor shows these errors in a notification. */
function rethrowAsText(error: unknown): never {
  throw new vscode.FileSystemError(asText(messageOf(error)));
}
