import * as vscode from "vscode";
import { Owner } from "../owner";

const SCHEME = "anteroom-report";

/** Read-only text that Anteroom has written, in an editor tab. Nothing of it reaches the disk. */
export class Reports extends Owner implements vscode.TextDocumentContentProvider {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.changed.event;
  private readonly texts = new Map<string, string>();

  constructor() {
    super();
    this.own(vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
  }

  provideTextDocumentContent({ path }: vscode.Uri): string {
    return (
      this.texts.get(path) ?? "This report is from before the window was reloaded. Run its command again."
    );
  }

  /** The name's ending picks the language. Markdown is shown rendered. */
  async show(name: string, text: string): Promise<void> {
    const uri = this.put(name, text);
    if (name.endsWith(".md")) await vscode.commands.executeCommand("markdown.showPreview", uri);
    else await vscode.window.showTextDocument(uri);
  }

  async compare(name: string, before: string, after: string): Promise<void> {
    const sides = [this.put(`before/${name}`, before), this.put(`after/${name}`, after)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (proposed change)`, {
      preview: false,
    });
  }

  private put(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}` });
    this.texts.set(uri.path, text);
    this.changed.fire(uri);
    return uri;
  }
}
