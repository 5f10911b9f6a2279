import * as vscode from "vscode";

// When the palette closes, the editor hands the focus back to the review panel a moment later. That would close a
// question that has just opened, so these stay until they are answered or dismissed.
const STAYS = { ignoreFocusOut: true };

export async function pickOne<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: Omit<vscode.QuickPickOptions, "canPickMany">,
): Promise<Item | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ...STAYS });
}

export async function pickMany<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: vscode.QuickPickOptions,
): Promise<Item[] | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ...STAYS, canPickMany: true });
}

export async function pickText(
  texts: readonly string[],
  options: vscode.QuickPickOptions,
): Promise<string | undefined> {
  return (
    await pickOne(
      texts.map((label) => ({ label })),
      options,
    )
  )?.label;
}

export async function askForText(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return vscode.window.showInputBox({ ...options, ...STAYS });
}
