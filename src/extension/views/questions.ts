import * as vscode from "vscode";
import type { Answer, Question } from "../../store/questions";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { asText, showError } from "../messages";
import { Owner } from "../owner";

export const ANSWER_COMMAND = "anteroom.answerQuestion";
/** What a notification shows whole. Nothing is allowed that could not be read. */
const LONGEST_IN_NOTIFICATION = 300;

const ANSWERS = new Map<string, Answer>([
  ["Allow Once", { allows: true, isForGood: false }],
  ["Deny", { allows: false, isForGood: false }],
  ["Always Allow", { allows: true, isForGood: true }],
  ["Always Forbid", { allows: false, isForGood: true }],
]);
const MORE = "More…";

type Placed = Question & { root: string };

/** Asks the user about the commands of agents that cannot ask themselves. */
export class Questions extends Owner {
  private shown = new Set<string>();

  constructor(
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    this.own(folders.onDidChange(() => this.update()));
    this.own(
      vscode.commands.registerCommand(ANSWER_COMMAND, () => this.showInFull(this.open[0]).catch(showError)),
    );
  }

  private get open(): Placed[] {
    return this.folders.all.flatMap(
      ({ root, snapshot }) => snapshot?.questions?.map((each) => ({ ...each, root })) ?? [],
    );
  }

  private update(): void {
    for (const question of this.open)
      if (!this.shown.has(question.id)) this.notify(question).catch(showError);
    this.shown = new Set(this.open.map(({ id }) => id));
  }

  /** A dialog would take the keyboard, and with it whatever the user is typing. */
  private async notify(question: Placed): Promise<void> {
    const { agent, command, reason } = question;
    const choice = await (command.length > LONGEST_IN_NOTIFICATION
      ? vscode.window.showWarningMessage(asText(`${agent} wants to run a long command. ${reason}`), MORE)
      : vscode.window.showWarningMessage(
          asText(`${agent} wants to run “${command}”. ${reason}`),
          "Allow Once",
          "Deny",
          MORE,
        ));
    await (choice === MORE ? this.showInFull(question) : this.answer(question, choice));
  }

  private async showInFull(question: Placed | undefined): Promise<void> {
    if (!question) return;
    const { agent, command, reason, rules } = question;
    const always =
      rules.length > 0 ? ["", `“Always” is for this workspace, and for: ${rules.join("; ")}`] : [];
    const detail = [...command.split("\n"), "", reason, ...always].map(asText).join("\n");
    const choices = [...ANSWERS]
      .filter(([, { isForGood }]) => !isForGood || rules.length > 0)
      .map(([label]) => label);
    const title = asText(`Let ${agent} run this command?`);
    await this.answer(
      question,
      await vscode.window.showWarningMessage(title, { modal: true, detail }, ...choices),
    );
  }

  private async answer({ root, id }: Placed, choice: string | undefined): Promise<void> {
    const answer = ANSWERS.get(choice ?? "");
    if (answer) await this.engine.api.answerQuestion(root, id, answer);
  }
}
