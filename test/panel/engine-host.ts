import type { Page } from "playwright-core";
import { reviewOf } from "../../src/engine/review";
import type { Workspace } from "../../src/engine/workspace";
import { packAnswer, packReview, storeMark } from "../../src/extension/worker/panel-content";
import { messageOf } from "../../src/model/errors";
import type { PanelRequest } from "../../src/model/panel-messages";
import { TestHost } from "./test-host";

const unpack = (bytes: Uint8Array | undefined) => JSON.parse(new TextDecoder().decode(bytes));

/** Serves a real store through the worker's own calls. */
export class EngineHost extends TestHost {
  constructor(
    page: Page,
    private readonly workspace: Workspace,
    private id: string,
  ) {
    super(page);
  }

  get review() {
    return reviewOf(this.workspace, this.id);
  }

  /** Sends the review as it is now, or another one. */
  async update(id = this.id) {
    this.id = id;
    await this.send(await this.shown());
  }

  protected async shown() {
    const around = { root: this.workspace.root, folderName: "project", othersWaiting: 0, trusted: true };
    return unpack(await packReview(this.workspace, this.id, around));
  }

  protected async answer(request: PanelRequest) {
    const { requestId } = request;
    try {
      if (request.type !== "mark") return unpack(await packAnswer(this.workspace, request));
      await storeMark(this.workspace, request);
      await this.update();
      return { type: "marked", requestId };
    } catch (error) {
      return { type: "unavailable", requestId, message: messageOf(error) };
    }
  }
}
