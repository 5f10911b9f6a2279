import type { FileState } from "../../src/model/file-state";
import { forShow, type HostMessage, type PanelRead, type PanelRequest } from "../../src/model/panel-messages";
import { imageTypeOf } from "../../src/model/paths";
import { blobs, type Proposal } from "./proposal";
import { TestHost } from "./test-host";

const bytesOf = (state: FileState) => (state.kind === "file" ? Buffer.from(blobs.read(state.blob)) : null);

/** Serves reviews that a test makes up. It has no store, so a mark stays on its way, and on show. */
export class StandInHost extends TestHost {
  /** Set, it is why no content can be read. */
  outage: string | undefined;
  private readonly revisions: Proposal[] = [];
  /** Until it is set, the panel is left loading. */
  private message: HostMessage | undefined;

  /** What the next `ready` is answered with. */
  prepare(next: Proposal | HostMessage) {
    if ("message" in next && "diffs" in next) {
      this.revisions.push(next);
      this.message = next.message;
    } else this.message = next;
  }

  async show(next: Proposal | HostMessage) {
    this.prepare(next);
    await this.send(this.message);
  }

  protected shown() {
    return this.message;
  }

  protected answer(request: PanelRequest) {
    return request.type === "mark" ? undefined : { requestId: request.requestId, ...this.read(request) };
  }

  private read(request: PanelRead) {
    const present = this.revisions.at(-1);
    if (this.outage || present?.message.review.digest !== request.digest) {
      return { type: "unavailable", message: this.outage ?? "The transaction has moved on." };
    }
    const { diffs } = present;
    if (request.type === "read-diffs") {
      return { type: "diffs", diffs: diffs.filter(({ path }) => request.paths.includes(path)).map(forShow) };
    }
    if (request.type === "read-changes" || request.type === "read-folds")
      return { type: "unavailable", message: "There is one revision." };
    const diff = diffs.find(({ path }) => path === request.path);
    if (!diff) return { type: "unavailable", message: "No such change." };
    if (request.type === "read-lines") {
      return { type: "lines", lines: String(bytesOf(diff.after)).replace(/\n$/, "").split(/\r?\n/) };
    }
    const [before, after] = [diff.before, diff.after]
      .map(bytesOf)
      .map((bytes) => bytes && `data:${imageTypeOf(diff.path)};base64,${bytes.toString("base64")}`);
    return { type: "images", before, after };
  }
}
