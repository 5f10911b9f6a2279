import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import { disk } from "../../disk/disk";
import { exists, pathWithin, readIfPresent, removeTree, replaceFile } from "../../disk/files";
import { hashBytes } from "../../disk/read-state";
import type { ConflictView } from "../../engine/reviewer-edits";
import { nameOf } from "../../model/paths";
import type { EngineProcess } from "../engine-process";
import { confirm, showError, withoutId } from "../messages";
import { Owner } from "../owner";
import { addressOf, type ProposalAddress, uriOf } from "./proposal-uri";

/**
 * The editor's three-way merge, for one conflict. It works on copies, because it starts by putting the old lines
 * in each clash, and an auto-save of those must not pass for a resolution. A copy outlasts a reload.
 */
export class MergeEditor extends Owner {
  private readonly folder: string;
  /** The result whose merge the user is completing, so that they need not be asked about it. */
  private completing: string | undefined;

  constructor(
    storage: vscode.Uri,
    private readonly engine: EngineProcess,
  ) {
    super();
    this.folder = join(storage.fsPath, "merges");
    const { tabGroups } = vscode.window;
    this.own(
      tabGroups.onDidChangeTabs(({ closed }) => {
        const open = tabGroups.all.flatMap(({ tabs }) => tabs).map((tab) => this.resultIn(tab));
        for (const result of closed.map((tab) => this.resultIn(tab)))
          if (result && !open.includes(result)) this.finish(result).catch(showError);
      }),
    );
    this.own(vscode.commands.registerCommand("anteroom.completeMerge", this.complete, this));
  }

  async open(address: ProposalAddress, { texts, marked }: ConflictView): Promise<void> {
    if (!texts || !marked) return;
    const conflict = `${uriOf(address)}`;
    const draft = join(this.folder, hashBytes(`${conflict} ${hashBytes(marked)}`).slice(0, 16));
    const copy = (version: string, bytes: Uint8Array): vscode.Uri => {
      const file = join(draft, version, nameOf(address.path).toWellFormed());
      disk.ensureFolder(dirname(file));
      if (!exists(file)) replaceFile(file, [bytes]);
      return vscode.Uri.file(file);
    };
    copy("marked", marked);
    replaceFile(join(draft, "conflict"), conflict);
    const [base, ours, theirs] = texts;
    // The command with which the editor's own git extension opens it. There is no other.
    await vscode.commands.executeCommand("_open.mergeEditor", {
      base: copy("base", base),
      input1: { uri: copy("proposal", theirs), title: "Proposed" },
      input2: { uri: copy("workspace", ours), title: "Workspace" },
      output: copy("anteroom-merge", marked),
    });
  }

  private async complete(): Promise<void> {
    this.completing = this.resultIn(vscode.window.tabGroups.activeTabGroup.activeTab);
    // It asks about clashes that are left, saves, and closes the tab.
    const outcome = await vscode.commands.executeCommand<{ successful?: boolean }>("mergeEditor.acceptMerge");
    if (!outcome?.successful) this.completing = undefined;
  }

  private resultIn(tab: vscode.Tab | undefined): string | undefined {
    const uri = tab?.input instanceof Object && Reflect.get(tab.input, "result");
    return uri instanceof vscode.Uri && pathWithin(this.folder, uri.fsPath) ? uri.fsPath : undefined;
  }

  /** A merge that is not used is kept, and Resolve opens it again. */
  private async finish(result: string): Promise<void> {
    const isCompleted = this.completing === result;
    this.completing = undefined;
    const draft = dirname(dirname(result));
    const [merged, marked, conflict] = [
      result,
      join(draft, "marked", basename(result)),
      join(draft, "conflict"),
    ].map((file) => readIfPresent(file));
    const address = conflict && addressOf(vscode.Uri.parse(new TextDecoder().decode(conflict)));
    if (!merged || !marked || !address || Buffer.compare(merged, marked) === 0) return removeTree(draft);
    const details = [
      "A clash that you left open keeps the old lines, with neither your edit nor the agent's.",
      "It becomes the proposal. Nothing reaches the workspace until you commit.",
    ];
    if (!isCompleted && !(await confirm(`Use your merge of ${address.path}?`, details, "Use It"))) return;
    try {
      await this.engine.api.saveProposed(address.root, address, merged, marked);
      removeTree(draft);
    } catch (error) {
      await vscode.window.showTextDocument(vscode.Uri.file(result), { preview: false });
      throw withoutId(error, address.id);
    }
  }
}
