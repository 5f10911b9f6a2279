import * as vscode from "vscode";
import type { PanelAddress } from "../model/panel-messages";
import type { EngineProcess } from "./engine-process";
import type { Folders } from "./folders";
import { requireTrust } from "./messages";

/** A real review of a scripted agent's work on a scratch project. It is listed until the window closes. */
export class Sample {
  private readonly root: string;
  private creating: Thenable<PanelAddress> | undefined;

  constructor(
    { storageUri, globalStorageUri }: vscode.ExtensionContext,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    this.root = vscode.Uri.joinPath(storageUri ?? globalStorageUri, "sample").fsPath;
  }

  /** Starts afresh each time. */
  async create(): Promise<PanelAddress> {
    requireTrust();
    const { root, folders, engine } = this;
    const progress = { location: vscode.ProgressLocation.Notification, title: "Running the sample agent…" };
    this.creating ??= vscode.window.withProgress(progress, async () => {
      try {
        folders.remove(root);
        const id = await engine.api.runSample(root);
        await folders.add(root, "the sample project");
        return { root, id };
      } finally {
        this.creating = undefined;
      }
    });
    return this.creating;
  }
}
