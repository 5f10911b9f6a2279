import * as vscode from "vscode";
import { Owner } from "../owner";
import { addressOf } from "./proposal-uri";

export const COMMENTS_ID = "anteroom";

/** How long after a comment's box has gone it is clear whether its file has gone from view too. */
const SETTLE_MS = 300;

interface Typing {
  text: string;
  /** The proposal's files that were in view. The editor does not say which the box belongs to. */
  files: vscode.Uri[];
}

/**
 * Comments that have been typed and not yet added. Each box is a document while it is in view, and the editor
 * keeps its text to itself once the file's tab is hidden, so that is remembered here.
 */
export class UnfinishedComments extends Owner {
  private readonly byBox = new Map<string, Typing>();

  constructor() {
    super();
    const { workspace } = vscode;
    this.own(workspace.onDidOpenTextDocument((box) => this.noteText(box)));
    this.own(workspace.onDidChangeTextDocument(({ document }) => this.noteText(document)));
    this.own(workspace.onDidCloseTextDocument((document) => this.noteClosing(document)));
  }

  /** Their words, for the reviews that `isIn` accepts. */
  list(isIn: (id: string) => boolean): string[] {
    return [...this.byBox.values()]
      .filter(({ files }) => files.some((uri) => isIn(addressOf(uri)?.id ?? "")))
      .map(({ text }) => text);
  }

  /** For words that have been added, or given up. */
  forget(words: string): void {
    for (const [box, { text }] of this.byBox) if (text === words.trim()) this.byBox.delete(box);
  }

  private noteText(box: vscode.TextDocument): void {
    if (box.uri.scheme !== "comment" || box.uri.authority !== COMMENTS_ID) return;
    const text = box.getText().trim();
    this.byBox.delete(`${box.uri}`);
    // A box that comes back into view is a new document.
    this.forget(text);
    if (text) this.byBox.set(`${box.uri}`, { text, files: filesInView() });
  }

  private noteClosing({ uri }: vscode.TextDocument): void {
    const typing = this.byBox.get(`${uri}`);
    if (!typing) return;
    setTimeout(() => {
      const inView = filesInView().map(String);
      // With its file still in view, the box was closed on purpose.
      if (typing.files.every((file) => inView.includes(`${file}`))) this.byBox.delete(`${uri}`);
    }, SETTLE_MS);
  }
}

function filesInView(): vscode.Uri[] {
  return vscode.window.visibleTextEditors.map(({ document }) => document.uri).filter(addressOf);
}
