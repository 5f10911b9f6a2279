import { basename, dirname, join } from "node:path";
import { disk } from "../disk/disk";
import { exists, replaceDurably, syncAll } from "../disk/files";
import { readJson, unlessDamaged } from "../disk/json";
import { hashBytes } from "../disk/read-state";
import { AnteroomError, hasErrno } from "../model/errors";
import { idSchema } from "../model/id";
import { AuditLog } from "./audit-log";
import { Blobs } from "./blobs";
import { identityFile, signalFile } from "./hook-files";
import { type Identity, identify, identitySchema } from "./identity";
import { inMainCheckout, SettingsFile } from "./settings-file";
import { prepareStateFolder } from "./state-folder";

const POLL_MS = 1000;

export function storeFolders(stateFolder: string): string[] {
  const folder = join(stateFolder, "workspaces");
  return disk.list(folder).map((name) => join(folder, name));
}

export function readIdentity(storeFolder: string): Identity | undefined {
  return unlessDamaged(() => readJson(identityFile(storeFolder), identitySchema));
}

/** Everything that Anteroom keeps about one workspace. `docs/architecture.md` describes the layout. */
export class Store {
  readonly folder: string;
  readonly blobs: Blobs;
  readonly tasksFolder: string;
  readonly transactionsFolder: string;
  readonly settings: SettingsFile;
  readonly audit: AuditLog;
  readonly journalFolder: string;
  readonly lockFolder: string;
  readonly shadowsFolder: string;
  /** Working trees that were past a limit. Only the user removes them. */
  readonly setAsideFolder: string;
  /** For what a process needs only while it runs. */
  readonly scratchFolder: string;
  private readonly signalFolder: string;

  /** `root` is a real path. */
  constructor(
    readonly stateFolder: string,
    readonly root: string,
  ) {
    const name = basename(root)
      .replace(/[^\w-]/g, "_")
      .slice(0, 24);
    this.folder = join(stateFolder, "workspaces", `${name}-${hashBytes(root).slice(0, 12)}`);
    this.blobs = new Blobs(join(this.folder, "blobs"));
    this.tasksFolder = join(this.folder, "tasks");
    this.transactionsFolder = join(this.folder, "transactions");
    this.settings = new SettingsFile(join(this.folder, "settings.json"), () => {
      const main = inMainCheckout(root);
      return main && new Store(stateFolder, main).settings.path;
    });
    this.audit = new AuditLog(join(this.folder, "audit.jsonl"));
    this.journalFolder = join(this.folder, "journal");
    this.lockFolder = join(this.folder, "lock");
    this.shadowsFolder = join(this.folder, "shadows");
    this.setAsideFolder = join(this.folder, "set-aside");
    this.scratchFolder = join(this.folder, "scratch");
    this.signalFolder = dirname(signalFile(this.folder));
  }

  transactionFolder(id: string): string {
    return join(this.transactionsFolder, idSchema.parse(id));
  }

  /** For things that are kept but never applied, such as a bundle of the agent's git commits. */
  keptFolder(transaction: string): string {
    return join(this.transactionFolder(transaction), "kept");
  }

  exists(): boolean {
    return exists(identityFile(this.folder));
  }

  /** An older version wrote it, and it has no logs until it is migrated. */
  isOutdated(): boolean {
    return this.exists() && !exists(this.tasksFolder);
  }

  /** Whether it holds anything. A window that merely opens a folder makes a store. */
  isUsed(): boolean {
    return exists(this.audit.path) || disk.list(this.transactionsFolder).length > 0;
  }

  async prepare(): Promise<void> {
    if (this.isOutdated())
      throw new AnteroomError("failed", `${this.folder} has yet to be upgraded. Run "anteroom recover".`);
    await prepareStateFolder(this.stateFolder);
    const folders = [
      this.blobs.folder,
      this.tasksFolder,
      this.transactionsFolder,
      this.journalFolder,
      this.signalFolder,
    ];
    for (const folder of folders) disk.ensureFolder(folder);
    if (this.exists()) return;
    await syncAll([this.folder, dirname(this.folder), this.stateFolder]);
    await this.writeIdentity(identify(this.root));
  }

  writeIdentity(identity: Identity): Promise<void> {
    return replaceDurably(identityFile(this.folder), JSON.stringify(identity));
  }

  /** Tells every process that watches this store to look again. */
  announce(): void {
    const signal = signalFile(this.folder);
    try {
      disk.remove(signal);
      disk.append(signal, "");
    } catch {
      // A hint must not fail the change that it follows. Watchers also look before they act.
    }
  }

  watch(onChange: () => void): Disposable {
    try {
      const watcher = disk.watch(this.signalFolder, false, onChange).on("error", onChange);
      return { [Symbol.dispose]: (): void => watcher.close() };
    } catch (error) {
      // The system's watches are shared with the editor, which can use them all.
      if (!hasErrno(error, "ENOSPC", "EMFILE")) throw error;
      const timer = setInterval(onChange, POLL_MS);
      return { [Symbol.dispose]: (): void => clearInterval(timer) };
    }
  }
}
