import { join } from "node:path";
import type * as vscode from "vscode";
import { disk } from "../../disk/disk";
import { readIfPresent, replaceFile } from "../../disk/files";
import { hashBytes } from "../../disk/read-state";

/**
 * What each buffer held before it was typed in. Unsaved typing comes back after a reload without the file being
 * read, so its origin is kept on disk: the editor's own storage may lose its last seconds.
 */
export class BufferOrigins {
  private readonly inMemory = new Map<string, Uint8Array>();

  constructor(private readonly folder: string) {}

  get(uri: vscode.Uri): Uint8Array | undefined {
    return this.inMemory.get(`${uri}`) ?? readIfPresent(this.fileFor(uri));
  }

  set(uri: vscode.Uri, bytes: Uint8Array): void {
    this.inMemory.set(`${uri}`, bytes);
  }

  keep(uri: vscode.Uri): void {
    const bytes = this.get(uri);
    if (!bytes) return;
    this.set(uri, bytes);
    disk.ensureFolder(this.folder);
    replaceFile(this.fileFor(uri), [bytes]);
  }

  recall(uri: vscode.Uri): void {
    this.inMemory.delete(`${uri}`);
  }

  release(uri: vscode.Uri): void {
    disk.remove(this.fileFor(uri));
  }

  private fileFor(uri: vscode.Uri): string {
    return join(this.folder, hashBytes(`${uri}`));
  }
}
