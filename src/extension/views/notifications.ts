import * as vscode from "vscode";
import { isWaiting, type State } from "../../model/states";
import { count } from "../../model/text";
import type { Folders, WithRoot } from "../folders";
import { asText, titleOf } from "../messages";
import { Owner } from "../owner";

/** Logs each change of state, and speaks up only for what Jev decided, or if the user has asked for more. */
export class Notifications extends Owner {
  /** By root. What a folder already had when it was opened is not news. */
  private states = new Map<string, Map<string, State>>();

  constructor(
    private readonly folders: Folders,
    private readonly log: vscode.LogOutputChannel,
  ) {
    super();
    this.own(folders.onDidChange(() => this.update()));
  }

  private update(): void {
    const earlier = this.states;
    this.states = new Map();
    for (const { root, snapshot } of this.folders.all) {
      if (!snapshot) continue;
      const records = [...snapshot.held, ...snapshot.history];
      this.states.set(root, new Map(records.map(({ id, state }) => [id, state])));
      const known = earlier.get(root);
      for (const record of records) {
        const was = known?.get(record.id);
        if (known && was !== record.state) this.tell({ ...record, root }, was);
      }
    }
  }

  private tell(record: WithRoot, was: State | undefined): void {
    const { id, state, decision, stats, agent } = record;
    this.log.info(asText(`${id} from ${agent} is ${state}.`));
    const what = `${count(stats.files, "file")} from ${agent}: ${titleOf(record)}`;
    if (decision?.by === "jev" && state === "committed") void offer(`Jev committed ${what}`, record, "Undo");
    if (decision?.by === "jev" && state === "rejected")
      void offer(`Jev turned back ${what}`, record, "Restore");
    const isWanted = vscode.workspace.getConfiguration("anteroom").get("notifyWhenWaiting") === true;
    const hasArrived = isWaiting(state) && (was === undefined || was === "open" || was === "empty");
    if (isWanted && hasArrived && !record.splitFrom) void offer(`Anteroom holds ${what}`, record);
  }
}

const COMMANDS = { "Open Review": "anteroom.openReview", Undo: "anteroom.undo", Restore: "anteroom.restore" };

async function offer(message: string, record: WithRoot, ...more: (keyof typeof COMMANDS)[]): Promise<void> {
  const choice = await vscode.window.showInformationMessage(asText(message), "Open Review", ...more);
  if (choice) await vscode.commands.executeCommand(COMMANDS[choice], record);
}
