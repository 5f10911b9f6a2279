import * as vscode from "vscode";
import { messageOf } from "../../model/errors";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { inert } from "../messages";
import { Owner } from "../owner";
import type { Origin, ProposedFile } from "../worker/proposed-files";
import { addressOf, PROPOSAL_SCHEME } from "./proposal-uri";

/** Both sides of every held file, as a file system. Saving the proposed side makes a new revision. */
export class ProposalFiles extends Owner implements vscode.FileSystemProvider {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.FileChangeEvent[]>());
  readonly onDidChangeFile = this.changed.event;
  /** What each file was when the editor last read it. It reads no file that has unsaved edits, unless asked to. */
  private readonly origins = new Map<string, Origin>();
  /** A save may be merged, but the editor takes the file for what it wrote until the file's time moves. */
  private saves = 0;

  constructor(
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    const { workspace } = vscode;
    this.own(workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this, { isCaseSensitive: true }));
    this.own(folders.onDidChange(() => this.refill()));
    this.own(
      workspace.onDidSaveTextDocument(({ uri }) => {
        if (uri.scheme !== PROPOSAL_SCHEME) return;
        this.saves += 1;
        this.refill();
      }),
    );
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    // Before a save, the editor makes sure that the file's folder is there.
    if (this.isFolderOfOpenFile(uri)) return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { bytes, changedAt, isEditable } = await this.read(uri);
    return {
      type: vscode.FileType.File,
      ctime: 0,
      mtime: changedAt + this.saves,
      size: bytes.length,
      permissions: isEditable ? undefined : vscode.FilePermission.Readonly,
    };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { bytes, origin } = await this.read(uri);
    this.origins.set(uri.toString(), origin);
    return bytes;
  }

  async writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    const address = addressOf(uri);
    if (!address || address.side === "before") throw vscode.FileSystemError.NoPermissions(uri);
    // Unsaved edits come back after a reload without the file being read.
    const origin = this.origins.get(uri.toString()) ?? (await this.read(uri)).origin;
    this.origins.set(
      uri.toString(),
      await this.engine.api.saveProposed(address.root, address, bytes, origin).catch(rethrowAsText),
    );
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
  throw new vscode.FileSystemError(inert(messageOf(error)));
}
