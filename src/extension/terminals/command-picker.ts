import * as vscode from "vscode";
import * as z from "zod";
import type { EngineProcess } from "../engine-process";
import type { WithRoot } from "../folders";
import { asText, describe, titleOf } from "../messages";
import { askForText, pickOne } from "../quick-input";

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

/** It stands for a command line, or for something else that is offered below those. */
type Choice<Other> = vscode.QuickPickItem & { line?: string; other?: Other };

/** Asks for a command line, offering the likely ones first. Undefined when the user cancels. */
export class CommandPicker {
  constructor(
    private readonly state: vscode.Memento,
    private readonly engine: EngineProcess,
  ) {}

  /** A command for a new task, or one of the waiting reviews to go on with. */
  agent(waiting: readonly WithRoot[]): Promise<string | WithRoot | undefined> {
    const box = {
      title: "Start Guarded Agent",
      prompt: "The command to run. What it changes is held for your review",
    };
    const tasks = waiting.map((review) => ({
      label: asText(titleOf(review)),
      description: asText(describe(review)),
      other: review,
    }));
    const heading = { label: "Continue waiting work", kind: vscode.QuickPickItemKind.Separator };
    return this.askForAgent(box, tasks.length > 0 ? [heading, ...tasks] : []);
  }

  /** For work whose own agent cannot be resumed. */
  agentToContinue(): Promise<string | undefined> {
    const box = { title: "Continue", prompt: "The command to run. It starts with the held changes in place" };
    return this.askForAgent<never>(box, []);
  }

  check(required: readonly string[]): Promise<string | undefined> {
    const offered = required.map((line) => ({ label: asText(line), description: "required check", line }));
    const prompt = "The command to run on a copy with the changes applied";
    return this.ask<never>("recentChecks", offered, {
      title: "Try Before You Commit",
      prompt,
      placeHolder: "npm test",
    });
  }

  private async askForAgent<Other>(
    box: vscode.InputBoxOptions,
    below: Choice<Other>[],
  ): Promise<string | Other | undefined> {
    const installed = await this.engine.api.installed([...AGENTS.keys()]);
    const offered = installed.map((line) => ({ label: AGENTS.get(line) ?? line, description: line, line }));
    return this.ask("recentAgents", offered, { ...box, placeHolder: "npm run codemod" }, below);
  }

  private async ask<Other>(
    key: string,
    offered: Choice<Other>[],
    box: vscode.InputBoxOptions,
    below: Choice<Other>[] = [],
  ): Promise<string | Other | undefined> {
    const recent = z.array(z.string()).catch([]).parse(this.state.get(key));
    const choices: Choice<Other>[] = [
      ...recent.map(
        (line) =>
          offered.find((choice) => choice.line === line) ?? {
            label: asText(line),
            description: "recent",
            line,
          },
      ),
      ...offered.filter(({ line }) => !recent.some((used) => used === line)),
    ];
    const typed: Choice<Other> = { label: "Another Command…", alwaysShow: true };
    const options = { title: box.title, placeHolder: box.prompt, matchOnDescription: true };
    const choice =
      choices.length + below.length > 0 ? await pickOne([...choices, typed, ...below], options) : typed;
    if (choice?.other) return choice.other;
    const line = choice && (choice.line ?? (await askForText(box))?.trim());
    if (!line) return undefined;
    await this.state.update(key, [line, ...recent.filter((used) => used !== line)].slice(0, RECENT_KEPT));
    return line;
  }
}
