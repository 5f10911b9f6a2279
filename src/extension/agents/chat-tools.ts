import * as vscode from "vscode";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { requireTrust } from "../messages";
import { Owner } from "../owner";

/** Our own package.json. */
interface Manifest {
  version: string;
  contributes: { languageModelTools: { name: string }[] };
}

/** The staging tools, as language-model tools and as an MCP server. Some editors have neither API. */
export class ChatTools extends Owner {
  constructor(
    context: vscode.ExtensionContext,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
  ) {
    super();
    const { version, contributes }: Manifest = context.extension.packageJSON;
    if (typeof vscode.lm?.registerTool === "function") {
      for (const { name } of contributes.languageModelTools) {
        const invoke: vscode.LanguageModelTool<unknown>["invoke"] = ({ input }, token) =>
          this.invoke(name, input, token);
        this.own(vscode.lm.registerTool(name, { invoke }));
      }
      this.own(folders.onDidChange(() => this.offerJevTool()));
    }
    if (typeof vscode.lm?.registerMcpServerDefinitionProvider === "function") {
      this.offerServers(context.asAbsolutePath("dist/cli.js"), version);
    }
  }

  private async invoke(
    name: string,
    input: unknown,
    token: vscode.CancellationToken,
  ): Promise<vscode.LanguageModelToolResult> {
    requireTrust();
    const { engine, folders } = this;
    await folders.ready;
    const roots = folders.guardable.map(({ root }) => root);
    const { text, isError } = await engine.cancellable(token, (callId) =>
      engine.api.callTool(callId, roots, name, input),
    );
    // A result, and not an exception: the model reads it and corrects itself, and nothing renders it as Markdown.
    return new vscode.LanguageModelToolResult([
      new vscode.LanguageModelTextPart(isError ? `Refused: ${text}` : text),
    ]);
  }

  private offerJevTool(): void {
    const isOffered = this.folders.all.some(({ snapshot }) => snapshot?.agentsMayAskJev);
    void vscode.commands.executeCommand("setContext", "anteroom.agentsMayAskJev", isOffered);
  }

  private offerServers(cli: string, version: string): void {
    const changed = this.own(new vscode.EventEmitter<void>());
    this.own(vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()));
    this.own(vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()));
    const serverFor = ({ root, name }: { root: string; name: string }): vscode.McpStdioServerDefinition =>
      new vscode.McpStdioServerDefinition(
        `Anteroom (${name})`,
        process.execPath,
        [cli, "-C", root, "mcp", "--agent", "vscode"],
        { ELECTRON_RUN_AS_NODE: "1" },
        version,
      );
    this.own(
      vscode.lm.registerMcpServerDefinitionProvider("anteroom.staging", {
        onDidChangeMcpServerDefinitions: changed.event,
        provideMcpServerDefinitions: async (): Promise<vscode.McpStdioServerDefinition[]> => {
          await this.folders.ready;
          return vscode.workspace.isTrusted ? this.folders.guardable.map(serverFor) : [];
        },
      }),
    );
  }
}
