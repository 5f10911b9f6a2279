import { delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { AnteroomError } from "../../model/errors";
import type { PanelAddress } from "../../model/panel-messages";
import { listSome, shorten } from "../../model/text";
import type { Transaction } from "../../model/transaction";
import type { EngineProcess } from "../engine-process";
import type { Folders, ReviewRef } from "../folders";
import { asText, confirm, describeBranches, requireTrust } from "../messages";
import { Owner } from "../owner";
import { askForText } from "../quick-input";
import { saveCorrections } from "../unsaved";
import type { TaskAgent } from "../worker/agents";
import type { TerminalJob } from "../worker/terminal-job";
import { CommandPicker } from "./command-picker";

/** An agent takes an Enter that comes sooner for part of a paste. */
const BEFORE_ENTER_MS = 500;

/** Everything that Anteroom runs where the user can watch: guarded agents and trials. */
export class Terminals extends Owner {
  private readonly picker: CommandPicker;
  /** The name of a terminal that the editor is about to make from the profile. */
  private awaited: string | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    this.picker = new CommandPicker(context.workspaceState, engine);
    const variables = context.environmentVariableCollection;
    variables.description = "Adds the `anteroom` command.";
    variables.replace("ANTEROOM_NODE", process.execPath);
    // Again once the shell has started, as a login script may set the PATH afresh. Not on Windows,
    // where Git Bash has by then rewritten its PATH with colons.
    variables.prepend("PATH", context.asAbsolutePath("media/bin") + delimiter, {
      applyAtProcessCreation: true,
      applyAtShellIntegration: process.platform !== "win32",
    });
    this.own(
      vscode.window.registerTerminalProfileProvider("anteroom.guardedAgent", {
        provideTerminalProfile: async (): Promise<vscode.TerminalProfile> => {
          const options = await this.agentTerminal();
          // The editor shows a message whenever it gets no profile, so let it be a true one.
          if (!options) throw new AnteroomError("invalid", "No agent was chosen, so none was started.");
          this.awaited = options.name;
          return new vscode.TerminalProfile(options);
        },
      }),
    );
    // With the panel closed, the editor would leave that terminal out of sight.
    this.own(
      vscode.window.onDidOpenTerminal((terminal) => {
        if (this.awaited === undefined || terminal.creationOptions.name !== this.awaited) return;
        this.awaited = undefined;
        terminal.show();
      }),
    );
  }

  async startAgent(): Promise<void> {
    const options = await this.agentTerminal();
    if (options) vscode.window.createTerminal(options).show();
  }

  /** Starts an agent on a review's work. False if the user cancels. */
  async continue(ref: PanelAddress): Promise<boolean> {
    requireTrust();
    const terminal = await terminalOf(await this.engine.api.agentOf(ref.root, ref.id));
    const options = terminal ? undefined : await this.continuingTerminal(ref);
    (terminal ?? (options && vscode.window.createTerminal(options)))?.show();
    return terminal !== undefined || options !== undefined;
  }

  /** False if the agent is not in one of Anteroom's terminals in this window. */
  async typeTo(agent: TaskAgent, prompt: string): Promise<boolean> {
    const terminal = await terminalOf(agent);
    if (!terminal || !vscode.workspace.isTrusted) return false;
    terminal.sendText(prompt, false);
    await sleep(BEFORE_ENTER_MS);
    terminal.sendText("\r", false);
    return true;
  }

  /** In the real workspace and in the user's own shell, which knows their tools. */
  async install({ root, id }: PanelAddress): Promise<void> {
    requireTrust();
    for (const { folder, command } of await this.engine.api.installs(root, id)) {
      const cwd = vscode.Uri.joinPath(vscode.Uri.file(root), folder);
      const terminal = vscode.window.createTerminal({ name: command, cwd });
      terminal.show();
      terminal.sendText(command);
    }
  }

  /** On what a commit would write at this moment. */
  async tryCommand({ root, id }: ReviewRef): Promise<void> {
    requireTrust();
    const line = await this.picker.check(await this.engine.api.configuredChecks(root));
    if (!line || (await saveCorrections(this.folders, id)) === "refused") return;
    const { digest } = await this.engine.api.record(root, id);
    (await this.trialTerminal(root, `Try: ${line}`, { kind: "try", line, id, digest })).show();
  }

  /** In a terminal, for the environment that the user's own tests have. It stays out of the way of the review, which shows it all. */
  async runChecks(
    { root, id }: ReviewRef,
    { again, hunks }: { again?: boolean; hunks?: boolean } = {},
  ): Promise<void> {
    requireTrust();
    if ((await saveCorrections(this.folders, id)) === "refused") return;
    await this.engine.api.requireCheckable(root, id);
    await this.trialTerminal(root, "Checks", { kind: "check", id, again, hunks });
  }

  private async trialTerminal(root: string, name: string, job: TerminalJob): Promise<vscode.Terminal> {
    const options = await this.terminalFor(root, name, job);
    return vscode.window.createTerminal({
      ...options,
      iconPath: new vscode.ThemeIcon("play"),
      isTransient: true,
    });
  }

  private async agentTerminal(): Promise<vscode.TerminalOptions | undefined> {
    requireTrust();
    const root = await this.folders.choose("The folder to guard");
    if (!root) return undefined;
    const refusal = this.folders.find(root)?.refusal;
    if (refusal) throw new AnteroomError("invalid", refusal);
    const running = new Set(this.folders.list("runs").map(({ task }) => task));
    const waiting = this.folders.waiting.filter(
      (review) => review.root === root && !running.has(review.task),
    );
    const line = await this.picker.agent(waiting.toReversed());
    if (typeof line !== "string") return line && this.continuingTerminal(line);
    const intent = await this.askIntent(root, line);
    if (intent === undefined) return undefined;
    return this.terminalFor(root, `Guarded: ${line}`, { kind: "run", line, intent });
  }

  private async continuingTerminal({ root, id }: PanelAddress): Promise<vscode.TerminalOptions | undefined> {
    const { api } = this.engine;
    const { isRunning, canResume } = await api.agentOf(root, id);
    if (isRunning)
      throw new AnteroomError(
        "conflict",
        "An agent is already running on this. Go on there, or end it first.",
      );
    if ((await saveCorrections(this.folders, id)) === "refused") return undefined;

    const review = await api.record(root, id);
    const here = review.elsewhere !== undefined;
    if (here && !(await confirm("Continue on this branch?", [describeBranches(review)], "Bring It Here")))
      return undefined;
    const resolve = review.conflicts.length > 0;
    if (resolve && !(await confirmHandingOver(review))) return undefined;
    const line = canResume ? undefined : await this.picker.agentToContinue();
    if (!canResume && !line) return undefined;
    const job = { kind: "run", line, continues: { id, here, resolve } } as const;
    return this.terminalFor(root, `Guarded: ${line ?? review.agent}`, job);
  }

  /** Only when Jev will judge the work against a request that it cannot learn otherwise. */
  private async askIntent(root: string, line: string): Promise<string | undefined> {
    const isJevOff = (await this.engine.api.settings(root))["jev.mode"] === "off";
    if (isJevOff || (await this.engine.api.reportsPrompts(line))) return "";
    const prompt = "What is this run for? Jev compares the changes with it. You may leave it empty";
    return askForText({ title: "Start Guarded Agent", prompt });
  }

  private async terminalFor(root: string, name: string, job: TerminalJob): Promise<vscode.TerminalOptions> {
    const node = process.platform === "win32" ? await this.engine.api.locate("node.exe") : process.execPath;
    const [worker, jobFile] = [
      this.context.asAbsolutePath("dist/worker.js"),
      await this.engine.api.writeTerminalJob(root, job),
    ];
    return {
      name: asText(shorten(name, 40)),
      iconPath: new vscode.ThemeIcon("shield"),
      cwd: vscode.Uri.file(this.folders.startingFolder(root)),
      ...(node
        ? { env: { ELECTRON_RUN_AS_NODE: "1" }, shellPath: node, shellArgs: [worker, jobFile] }
        : throughConsole(worker, jobFile)),
    };
  }
}

/**
 * On Windows the editor's own program has no console, but joins that of the program which starts it. Paths travel
 * in variables, so that cmd.exe reads nothing in them as its own.
 */
function throughConsole(worker: string, jobFile: string): vscode.TerminalOptions {
  return {
    env: {
      ELECTRON_RUN_AS_NODE: "1",
      ELECTRON_NO_ATTACH_CONSOLE: null,
      ANTEROOM_NODE: process.execPath,
      ANTEROOM_WORKER: worker,
      ANTEROOM_JOB: jobFile,
    },
    shellPath: process.env.ComSpec ?? "cmd.exe",
    shellArgs: '/d /s /c ""%ANTEROOM_NODE%" "%ANTEROOM_WORKER%" "%ANTEROOM_JOB%""',
  };
}

function confirmHandingOver({ conflicts }: Transaction): Promise<boolean> {
  const details = [
    `You and the agent have both changed ${listSome(conflicts.map(({ path }) => path))}.`,
    "It gets both versions between conflict markers, and you review what it makes of them. Your own files stay as they are.",
  ];
  return confirm("Have the agent resolve the conflicts?", details, "Hand Them to the Agent");
}

async function terminalOf({ terminalPid }: TaskAgent): Promise<vscode.Terminal | undefined> {
  if (terminalPid === undefined) return undefined;
  // A terminal that never starts a process never tells its id.
  const patience = sleep(1000, undefined, { ref: false });
  const { terminals } = vscode.window;
  const pids = await Promise.all(terminals.map(({ processId }) => Promise.race([processId, patience])));
  return terminals[pids.indexOf(terminalPid)];
}
