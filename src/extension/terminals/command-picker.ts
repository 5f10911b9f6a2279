import * as vscode from "vscode";
import * as z from "zod";
import type { EngineProcess } from "../engine-process";
import { inert } from "../messages";

const RECENT_KEPT = 5;

const AGENTS = new Map([
  ["claude", "Claude Code"],
  ["codex", "Codex"],
  ["gemini", "Gemini CLI"],
  ["copilot", "Copilot CLI"],
  ["opencode", "opencode"],
  ["cursor-agent", "Cursor CLI"],
  ["aider", "Aider"],
]);

type Choice = vscode.QuickPickItem & { line?: string };

/** Asks for a command line, offering the likely ones first. Undefined when the user cancels. */
export class CommandPicker {
  constructor(
    private readonly state: vscode.Memento,
    private readonly engine: EngineProcess,
  ) {}

  async agent(): Promise<string | undefined> {
    const installed = await this.engine.api.installed([...AGENTS.keys()]);
    const offered = installed.map((line) => ({ label: AGENTS.get(line) ?? line, description: line, line }));
    const prompt = "The command to run. What it changes is held for your review";
    return this.ask("recentAgents", offered, {
      title: "Start Guarded Agent",
      prompt,
      placeHolder: "npm run codemod",
    });
  }

  check(required: readonly string[]): Promise<string | undefined> {
    const offered = required.map((line) => ({ label: inert(line), description: "required check", line }));
    const prompt = "The command to run on a copy with the changes applied";
    return this.ask("recentChecks", offered, {
      title: "Try Before You Commit",
      prompt,
      placeHolder: "npm test",
    });
  }

  private async ask(
    key: string,
    offered: Choice[],
    box: vscode.InputBoxOptions,
  ): Promise<string | undefined> {
    const recent = z.array(z.string()).catch([]).parse(this.state.get(key));
    const choices: Choice[] = [
      ...recent.map(
        (line) =>
          offered.find((choice) => choice.line === line) ?? {
            label: inert(line),
            description: "recent",
            line,
          },
      ),
      ...offered.filter(({ line }) => !recent.some((used) => used === line)),
    ];
    const other: Choice = { label: "Another Command…", alwaysShow: true };
    const options = { title: box.title, placeHolder: box.prompt, matchOnDescription: true };
    const choice =
      choices.length > 0 ? await vscode.window.showQuickPick([...choices, other], options) : other;
    const line =
      choice && (choice.line ?? (await vscode.window.showInputBox({ ...box, ignoreFocusOut: true }))?.trim());
    if (!line) return undefined;
    await this.state.update(key, [line, ...recent.filter((used) => used !== line)].slice(0, RECENT_KEPT));
    return line;
  }
}
