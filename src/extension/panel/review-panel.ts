import pLimit from "p-limit";
import * as vscode from "vscode";
import { messageOf } from "../../model/errors";
import type { PanelAction, PanelAddress, PanelMark } from "../../model/panel-messages";
import type { Outcome } from "../decisions";
import type { EngineProcess } from "../engine-process";
import type { Folders } from "../folders";
import { Owner } from "../owner";
import { type Packed, pack } from "./pack";
import { loadPage } from "./page";

const VIEW_TYPE = "anteroom.review";

/** `root` is that of the review on show, if there is one. */
type Perform = (action: PanelAction, root: string | undefined) => Promise<Outcome>;

/** Its schemas take as long to build as the rest of activation, and most windows never open the panel. */
function loadProtocol(): Promise<typeof import("../../model/panel-messages")> {
  return import("../../model/panel-messages");
}

/** The window's one review panel: which transaction it shows, and the host's end of its protocol. */
export class ReviewPanel extends Owner {
  private open: { panel: vscode.WebviewPanel; listeners: Owner } | undefined;
  private address: PanelAddress | undefined;
  private lastSent: Packed | undefined;
  /** Marks on their way to the store. */
  private readonly storing = new Set<Promise<void>>();
  private readonly inTurn = pLimit(1);
  private lastSending = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly engine: EngineProcess,
    private readonly folders: Folders,
    private readonly perform: Perform,
  ) {
    super();
    const events: vscode.Event<unknown>[] = [
      engine.onDidChangeReviews,
      folders.onDidChange,
      vscode.workspace.onDidGrantWorkspaceTrust,
    ];
    for (const event of events) this.own(event(() => this.update()));
    this.own(
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel, state): Promise<void> => {
          const { panelAddressSchema } = await loadProtocol();
          if (this.open) return void panel.dispose();
          this.address = panelAddressSchema.safeParse(state).data;
          this.adopt(panel);
        },
      }),
    );
    this.onDispose(() => this.open?.panel.dispose());
  }

  /** The review that the user can see, if any. */
  get shown(): PanelAddress | undefined {
    return this.open?.panel.visible ? this.address : undefined;
  }

  /** Without an address, it shows whichever review is next. */
  show(address?: PanelAddress): void {
    this.address = address && { root: address.root, id: address.id };
    if (this.open) this.open.panel.reveal();
    else {
      const options = { retainContextWhenHidden: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Review", vscode.ViewColumn.Active, options));
    }
    // The editor's watcher leaves out some folders, so the workspace may have moved unnoticed.
    if (address) this.engine.api.refresh(address.root, address.id).catch(this.engine.logError);
    this.update();
  }

  /** The waiting review after the one on show, going round. */
  showNext(): void {
    const { waiting } = this.folders;
    const at = waiting.findIndex(({ id }) => id === this.shown?.id);
    this.show(waiting[(at + 1) % waiting.length]);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const listeners = new Owner();
    this.open = { panel, listeners };
    const { extensionUri } = this.context;
    const icon = (theme: string): vscode.Uri =>
      vscode.Uri.joinPath(extensionUri, "media", `tab-${theme}.svg`);
    panel.iconPath = { light: icon("light"), dark: icon("dark") };
    listeners.own(
      panel.webview.onDidReceiveMessage((data) => this.receive(data).catch(this.engine.logError)),
    );
    listeners.own(panel.onDidChangeViewState(() => this.update()));
    listeners.own(
      panel.onDidDispose(() => {
        listeners.dispose();
        this.open = undefined;
      }),
    );
    loadPage(panel.webview, vscode.Uri.joinPath(extensionUri, "dist"));
  }

  private async receive(data: unknown): Promise<void> {
    const message = (await loadProtocol()).panelMessageSchema.parse(data);
    const root = this.address?.root;
    if (message.type === "ready") {
      this.lastSent = undefined;
      this.update();
    } else if ("requestId" in message) {
      const { requestId } = message;
      const answer =
        message.type === "mark"
          ? this.store(root ?? "", message)
          : this.engine.api.packAnswer(root ?? "", message);
      this.post(
        await answer.catch((error: unknown) =>
          pack({ type: "unavailable", requestId, message: messageOf(error) }),
        ),
      );
    } else {
      // A commit must not overtake an untick, nor go ahead without one that failed.
      const ending = await Promise.all(this.storing)
        .then(() => this.perform(message, root))
        .then(
          (outcome) => ({ status: "done", message: outcome }) as const,
          (error: unknown) => {
            this.engine.logError(error);
            return { status: "failed", message: messageOf(error) } as const;
          },
        );
      // The result goes first, so that no button is free again while the old state is on show.
      await this.sendSoon();
      this.post(pack({ type: "action", action: message.type, ...ending }));
    }
  }

  private async store(root: string, mark: PanelMark): Promise<Packed> {
    const stored = this.engine.api.storeMark(root, mark);
    this.storing.add(stored);
    await stored.finally(() => this.storing.delete(stored));
    await this.sendSoon();
    return pack({ type: "marked", requestId: mark.requestId });
  }

  /** Resolves once the panel has been sent the review as it is now. Calls that come together share a sending. */
  private sendSoon(): Promise<void> {
    if (this.inTurn.pendingCount === 0) this.lastSending = this.inTurn(() => this.send());
    return this.lastSending;
  }

  private update(): void {
    if (this.open?.panel.visible) void this.sendSoon();
  }

  private async send(): Promise<void> {
    await this.folders.ready;
    const message = await this.describe().catch((error: unknown) =>
      pack({ type: "failed", message: messageOf(error) }),
    );
    if (this.lastSent && Buffer.compare(message, this.lastSent) === 0) return;
    this.lastSent = message;
    this.post(message);
  }

  private async describe(): Promise<Packed> {
    const { folders } = this;
    const chosen = this.address && folders.find(this.address.root) ? this.address : undefined;
    const next = chosen ?? folders.next;
    this.address = next && { root: next.root, id: next.id };
    const { address } = this;
    if (!address) return pack({ type: "empty" });
    const { root, id } = address;
    const review = await this.engine.api.packReview(root, id, {
      root,
      folderName: folders.find(root)?.name ?? "",
      othersWaiting: folders.waiting.filter((other) => other.id !== id).length,
      trusted: vscode.workspace.isTrusted,
    });
    if (this.address !== address) return this.describe();
    if (review) return review;
    this.address = undefined;
    return chosen ? this.describe() : pack({ type: "empty" });
  }

  private post(message: Packed): void {
    // A copy, as the editor sends the whole buffer that a view is on, which may hold other traffic.
    void this.open?.panel.webview.postMessage(message.slice());
  }
}
