import * as vscode from "vscode";
import { AnteroomError } from "../model/errors";
import type { PanelAddress } from "../model/panel-messages";
import type { EngineProcess } from "./engine-process";
import { asText, confirm, requireTrust } from "./messages";
import type { Reports } from "./native/reports";
import { Owner } from "./owner";
import { askForText, pickOne } from "./quick-input";

const SECRET_KEY = "typesafeApiKey";

/** The editor's side of Jev: the key, the user's consent, and the proof of what is sent. */
export class Jev extends Owner {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly engine: EngineProcess,
    private readonly reports: Reports,
  ) {
    super();
    const events: vscode.Event<unknown>[] = [
      secrets.onDidChange,
      engine.onDidRestart,
      vscode.workspace.onDidGrantWorkspaceTrust,
    ];
    const share = (): void => void this.sharePermissions().catch(engine.logError);
    for (const event of events) this.own(event(share));
    share();
  }

  async connect(root: string): Promise<void> {
    if (!(await this.askConsent(root))) return;
    const hasKey = (await this.secrets.get(SECRET_KEY)) !== undefined;
    const typed = await askForText({
      title: "Connect Jev",
      prompt: `Your TypeSafe API key. ${hasKey ? "Leave it empty to keep the one you have" : "It is kept in the editor's secret storage"}`,
      password: true,
      validateInput: (text): string | undefined => (hasKey || text.trim() ? undefined : "Paste your key."),
    });
    if (typed === undefined) return;
    if (typed.trim()) await this.secrets.store(SECRET_KEY, typed.trim());
    await this.sharePermissions();
    if ((await this.engine.api.settings(root))["jev.mode"] === "off")
      await this.engine.api.configure(root, "jev.mode", "advise");
  }

  /** Says what will be sent, and where. */
  async askConsent(root: string): Promise<boolean> {
    requireTrust();
    const details = [
      `For each review in ${root}, this goes to ${await this.engine.api.endpoint(root)}:`,
      "what you asked the agent for, the diff with the lines around it, the ledger of commands and paths, and the rules' findings.",
      "",
      "Secrets that the rules recognise are redacted, and credential files are never sent. “Show What Jev Saw” opens the exact request.",
    ];
    return confirm("Send this folder's proposed changes to Jev?", details, "Continue");
  }

  async disconnect(root: string): Promise<string> {
    await this.engine.api.configure(root, "jev.mode", "off");
    await this.secrets.delete(SECRET_KEY);
    await this.sharePermissions();
    return "Jev is off for this folder, and the editor has forgotten your key.";
  }

  async retry({ root, id }: PanelAddress): Promise<void> {
    requireTrust();
    const jev = await this.engine.api.jevProgress(root, id);
    if (jev === "off" || jev === "no-key")
      throw new AnteroomError("invalid", 'Jev is not connected. Run "Anteroom: Connect Jev" first.');
    await this.engine.api.retryJev(root, id);
  }

  async showRequests({ root, id }: PanelAddress): Promise<void> {
    const { sent, requests } = await this.engine.api.jevRequests(root, id);
    const name = sent ? `What Jev saw of ${id}.json` : `What Jev would see of ${id} (not sent).json`;
    await this.reports.show(name, JSON.stringify(requests.length === 1 ? requests[0] : requests, null, 2));
  }

  async verify(root: string): Promise<void> {
    requireTrust();
    const { hasKey } = await this.engine.api.overview(root);
    const builtIn = {
      label: "The Built-in Cases",
      detail: "Pairs of a safe and a harmful change, model-labelled.",
    };
    const own = { label: "Your Own Cases…", detail: "A JSON file of pairs that you have labelled." };
    const placeHolder = hasKey
      ? asText(`Each case is one paid request to ${await this.engine.api.endpoint(root)}`)
      : "There is no key, so the rules are measured alone";
    const choice = await pickOne([builtIn, own], { title: "Verify Jev", placeHolder });
    const [file] =
      (choice === own && (await vscode.window.showOpenDialog({ filters: { JSON: ["json"] } }))) || [];
    if (choice !== builtIn && !file) return;

    const options = { location: vscode.ProgressLocation.Notification, title: "Verifying", cancellable: true };
    const report = await vscode.window.withProgress(options, async (progress, token) => {
      const listener = this.engine.onDidProgress(({ done, total }) =>
        progress.report({ message: `case ${done} of ${total}`, increment: 100 / total }),
      );
      return this.engine
        .cancellable(token, (callId) => this.engine.api.verify(root, callId, file?.fsPath))
        .finally(() => listener.dispose());
    });
    await this.reports.show("Verify Jev.txt", report);
  }

  /** The key reaches the worker over its channel alone, and only once the workspace is trusted. */
  private async sharePermissions(): Promise<void> {
    const { isTrusted } = vscode.workspace;
    const apiKey = isTrusted ? await this.secrets.get(SECRET_KEY) : undefined;
    await this.engine.api.permit({ isTrusted, apiKey });
  }
}
