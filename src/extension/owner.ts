import * as vscode from "vscode";

/** Disposes of what it has been given, newest first. */
export class Owner implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  own<Owned extends vscode.Disposable>(owned: Owned): Owned {
    this.owned.push(owned);
    return owned;
  }

  onDispose(cleanUp: () => void): void {
    this.own(new vscode.Disposable(cleanUp));
  }

  dispose(): void {
    for (const owned of this.owned.splice(0).reverse()) owned.dispose();
  }
}
