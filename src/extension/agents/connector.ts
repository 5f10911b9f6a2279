import { basename } from "node:path";
import * as vscode from "vscode";
import type { ConnectionPlan } from "../../agents/connect/connect";
import { AnteroomError } from "../../model/errors";
import { listSome } from "../../model/text";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { asText, confirm, requireTrust } from "../messages";
import type { Reports } from "../native/reports";
import { pickOne } from "../quick-input";
import type { KnownAgent } from "../worker/agents";

const OFFERED = "hasOfferedAgents";
const CLAUDE_EXTENSION = "anthropic.claude-code";
const COPILOT_EXTENSION = "github.copilot-chat";
const CHAT_AGENTS_SINCE = "1.106";
const NO_CHAT_AGENT = `This editor has neither hooks nor the Anteroom chat agent, which needs VS Code ${CHAT_AGENTS_SINCE}. Copilot's edits are held only if you tick Anteroom's tools in the Chat view, and untick those that edit files.`;

const ROUTES = {
  run: {
    label: "Guarded run",
    detail: "You start it under guard. Shell edits are held too, and you review once per task.",
  },
  staging: {
    label: "Staging tools",
    detail: "It edits through Anteroom's tools, and you review once per task. Shell edits are not held.",
  },
  hooks: {
    label: "Hooks",
    detail: "You start it as usual, and each edit waits for you. Shell commands are screened, not held.",
  },
  wrapper: {
    label: "Guard its VS Code extension",
    detail: "Every conversation in Claude Code's panel becomes a guarded run.",
  },
};
type Route = keyof typeof ROUTES;

/** Connects agents, and shows every change to their configuration before it is made. */
export class Connector {
  constructor(
    private readonly state: vscode.Memento,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
    private readonly reports: Reports,
  ) {}

  /** Once on a machine, and only when there is something to offer. */
  async offerOnFirstUse(): Promise<void> {
    await this.folders.ready;
    if (this.state.get(OFFERED) || !vscode.workspace.isTrusted || this.folders.guardable.length === 0) return;
    const titles = (await this.agents()).filter(({ isFound }) => isFound).map(({ title }) => title);
    if (titles.length === 0) return;
    await this.state.update(OFFERED, true);
    const offer = `Anteroom can hold the edits of ${listSome(titles, 7)} for your review.`;
    if (await vscode.window.showInformationMessage(offer, "Connect Agent"))
      await vscode.commands.executeCommand("anteroom.connectAgent");
  }

  /** Returns what the user should do next. */
  async connect(root: string): Promise<string | undefined> {
    requireTrust();
    const agents = (await this.agents()).sort((a, b) => Number(b.isFound) - Number(a.isFound));
    const chosen = await pickOne(
      agents.map((known) => ({
        label: known.title,
        description: known.isFound ? ROUTES[known.route].label : "not found",
        known,
      })),
      { title: "Connect Agent", placeHolder: "Which agent?" },
    );
    const route = chosen && (await chooseRoute(chosen.known));
    if (!chosen || !route) return undefined;
    if (route === "wrapper") return this.wrapClaudeExtension(root);
    return this.carryOut(
      root,
      await this.engine.api.planConnection(root, chosen.known.agent, { hooks: route === "hooks" }),
    );
  }

  async disconnect(root: string): Promise<string | undefined> {
    const connections = this.folders.find(root)?.snapshot?.connections ?? [];
    if (connections.length === 0) throw new AnteroomError("invalid", "No agent is connected to this folder.");
    const chosen = await pickOne(
      connections.map(({ title, route, agent }) => ({
        label: title,
        description: ROUTES[route].label,
        agent,
      })),
      { title: "Disconnect Agent" },
    );
    return chosen && this.carryOut(root, await this.engine.api.planDisconnection(root, chosen.agent));
  }

  private async agents(): Promise<KnownAgent[]> {
    const hasExtension = { claude: isInstalled(CLAUDE_EXTENSION), vscode: isInstalled(COPILOT_EXTENSION) };
    return (await this.engine.api.knownAgents()).map((known) => {
      const isInEditor = (known.agent === "claude" || known.agent === "vscode") && hasExtension[known.agent];
      return { ...known, isFound: known.isFound || isInEditor };
    });
  }

  private async carryOut(root: string, plan: ConnectionPlan): Promise<string | undefined> {
    for (const { file, before, after } of plan.changes)
      await this.reports.compare(basename(file), before ?? "", after ?? "");
    if (plan.changes.length > 0) {
      // Not a modal dialog, which would cover the change that it asks about.
      const files = asText(plan.changes.map(({ file }) => file).join(", "));
      const choices = [{ label: "Make This Change", detail: files }, { label: "Cancel" }];
      const answer = await pickOne(choices, {
        title: "Change the agent's configuration as shown?",
      });
      if (answer !== choices[0]) return undefined;
    }
    await this.engine.api.applyPlan(root, plan);
    return plan.agent === "vscode" && plan.route && !hasChatAgents() ? NO_CHAT_AGENT : plan.next;
  }

  private async wrapClaudeExtension(root: string): Promise<string | undefined> {
    const settings = vscode.workspace.getConfiguration("claudeCode");
    const [before, wrapper] = [
      settings.get<string>("claudeProcessWrapper"),
      await this.engine.api.writeWrapper(root),
    ];
    const details = [
      `The user setting claudeCode.claudeProcessWrapper becomes ${wrapper}`,
      ...(before ? [`It is now ${before}`] : []),
    ];
    if (!(await confirm("Guard Claude Code's extension in every folder?", details, "Change the Setting")))
      return undefined;
    await settings.update("claudeProcessWrapper", wrapper, vscode.ConfigurationTarget.Global);
    return "New conversations in Claude Code's panel are guarded. To stop that, clear claudeCode.claudeProcessWrapper.";
  }
}

async function chooseRoute({ agent, route, title }: KnownAgent): Promise<Route | undefined> {
  const hooks: Route[] = agent === "cursor" ? [] : ["hooks"];
  // On Windows that extension can start only an .exe, and the wrapper is a script.
  const canWrap = agent === "claude" && isInstalled(CLAUDE_EXTENSION) && process.platform !== "win32";
  const wrapper: Route[] = canWrap ? ["wrapper"] : [];
  const choices = [route, ...wrapper, ...hooks].map((each) => ({
    ...ROUTES[each],
    description: each === route ? "recommended" : "",
    route: each,
  }));
  return choices.length === 1 ? route : (await pickOne(choices, { title: `Connect ${title}` }))?.route;
}

function hasChatAgents(): boolean {
  return vscode.version.localeCompare(CHAT_AGENTS_SINCE, "en", { numeric: true }) >= 0;
}

function isInstalled(extension: string): boolean {
  return vscode.extensions.getExtension(extension) !== undefined;
}
