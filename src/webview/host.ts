import * as z from "zod";
import { AnteroomError, messageOf } from "../model/errors";
import {
  type HostMessage,
  hostMessageSchema,
  type PanelMessage,
  type PanelRequest,
} from "../model/panel-messages";

export interface WebviewApi {
  postMessage(message: PanelMessage): void;
  getState(): unknown;
  setState(state: unknown): void;
}

export type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

type Request = Without<PanelRequest, "requestId">;
type Reply = Extract<HostMessage, { requestId: number }>;
type ReplyOf<Type extends Reply["type"]> = Extract<Reply, { type: Type }>;
/** What the host says without being asked for content. */
export type News = Exclude<HostMessage, Reply>;

const bytesSchema = z.instanceof(Uint8Array);

/** The panel's end of the protocol. */
export class Host {
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  // A reply to the page before a reload must not answer a request of this one.
  private lastRequestId = Date.now();

  constructor(private readonly api: WebviewApi) {}

  /** For the life of the page. */
  subscribe(listener: (news: News) => void): void {
    window.addEventListener("message", ({ data }) => {
      const message = unpack(data);
      if ("requestId" in message) this.waiting.get(message.requestId)?.(message);
      else listener(message);
    });
    this.post({ type: "ready" });
  }

  post(message: PanelMessage): void {
    this.api.postMessage(message);
  }

  async ask<Type extends Reply["type"]>(request: Request, expected: Type): Promise<ReplyOf<Type>> {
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

function unpack(data: unknown): HostMessage {
  try {
    return hostMessageSchema.parse(JSON.parse(new TextDecoder().decode(bytesSchema.parse(data))));
  } catch (error) {
    const cause =
      error instanceof z.ZodError
        ? z.prettifyError(new z.ZodError(error.issues.slice(0, 1)))
        : messageOf(error);
    return { type: "failed", message: `The panel got a message that it cannot read.\n${cause}` };
  }
}

function isReplyOf<Type extends Reply["type"]>(reply: Reply, type: Type): reply is ReplyOf<Type> {
  return reply.type === type;
}
