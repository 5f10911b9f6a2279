import type { Page } from "playwright-core";
import { type PanelMessage, panelMessageSchema } from "../../src/model/panel-messages";

/** The extension's side of the protocol. It records actions without carrying them out. */
export abstract class TestHost {
  readonly received: PanelMessage[] = [];
  /** Set, actions stay under way. */
  holdsActions = false;

  constructor(private readonly page: Page) {}

  async send(message: unknown) {
    await this.page.evaluate(
      (json) => window.postMessage(new TextEncoder().encode(json), "*"),
      JSON.stringify(message),
    );
  }

  sent(type: PanelMessage["type"]) {
    return this.received.filter((message) => message.type === type);
  }

  /** The reply, if the message has one. */
  async receive(json: string): Promise<string | undefined> {
    const message = panelMessageSchema.parse(JSON.parse(json));
    this.received.push(message);
    if (message.type === "ready") return JSON.stringify(await this.shown());
    if ("requestId" in message) return JSON.stringify(await this.answer(message));
    if (this.holdsActions) return undefined;
    return JSON.stringify({ type: "action", action: message.type, status: "done" });
  }

  protected abstract shown(): unknown;
  protected abstract answer(request: Extract<PanelMessage, { requestId: number }>): unknown;
}
