import * as z from "zod";
import { AnteroomError } from "../model/errors";
import {
  type HostMessage,
  hostMessageSchema,
  type PanelMessage,
  type PanelRead,
} from "../model/panel-messages";

export interface WebviewApi {
  postMessage(message: PanelMessage): void;
  getState(): unknown;
  setState(state: unknown): void;
}

export type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

type Read = Without<PanelRead, "requestId">;
type Reply = Extract<HostMessage, { requestId: number }>;
type ReplyOf<Type extends Reply["type"]> = Extract<Reply, { type: Type }>;
/** What the host says without being asked for content. */
export type News = Exclude<HostMessage, Reply>;

/** The panel's end of the protocol. */
export class Host {
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  // A reply to the page before a reload must not answer a request of this one.
  private lastRequestId = Date.now();

  constructor(private readonly api: WebviewApi) {}

  /** For the life of the page. */
  subscribe(listener: (news: News) => void): void {
    window.addEventListener("message", ({ data }) => {
      const parsed = hostMessageSchema.safeParse(data);
      if (!parsed.success) {
        const cause = z.prettifyError(new z.ZodError(parsed.error.issues.slice(0, 1)));
        listener({ type: "failed", message: `The panel got a message that it cannot read.\n${cause}` });
      } else if ("requestId" in parsed.data) this.waiting.get(parsed.data.requestId)?.(parsed.data);
      else listener(parsed.data);
    });
    this.post({ type: "ready" });
  }

  post(message: PanelMessage): void {
    this.api.postMessage(message);
  }

  async read<Type extends Reply["type"]>(request: Read, expected: Type): Promise<ReplyOf<Type>> {
    const requestId = ++this.lastRequestId;
    const reply = await new Promise<Reply>((resolve) => {
      this.waiting.set(requestId, resolve);
      this.post({ ...request, requestId });
    });
    this.waiting.delete(requestId);
    if (isReplyOf(reply, expected)) return reply;
    const cause = reply.type === "unavailable" ? reply.message : `Expected ${expected}, got ${reply.type}.`;
    throw new AnteroomError("failed", cause);
  }
}

function isReplyOf<Type extends Reply["type"]>(reply: Reply, type: Type): reply is ReplyOf<Type> {
  return reply.type === type;
}
