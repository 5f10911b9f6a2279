import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { MODEL_APIS, type ModelApi } from "./model-apis";
import type { ModelRequest, Reply, Step, Toolset } from "./steps";

const Body = z.looseObject({ tools: z.array(z.unknown()).default([]) });

/** A model on loopback that follows a script. When the script has run out, it ends the turn. */
export class ModelServer {
  /** The requests that offered tools. Side requests, such as for a title, are left out. */
  readonly requests: ModelRequest[] = [];
  private readonly steps: Step[] = [];
  private readonly failures: unknown[] = [];
  private replies = 0;
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  constructor(private readonly toolsFor: (request: ModelRequest) => Toolset) {}

  /** Resolves to the server's URL. */
  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Adds to the script, at any time. */
  script(...steps: Step[]) {
    this.steps.push(...steps);
  }

  get stepsLeft() {
    return this.steps.length;
  }

  /** What the tool calls of the latest conversation returned, oldest first. */
  get results() {
    return this.requests.at(-1)?.results ?? [];
  }

  /** All the text of the latest request. */
  get text() {
    return this.requests.at(-1)?.text ?? "";
  }

  /** Throws what a step threw, such as a failed assertion. */
  rethrow() {
    if (this.failures.length > 0) throw this.failures.splice(0)[0];
  }

  close() {
    this.server.close().closeAllConnections();
    this.rethrow();
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse) {
    const api = MODEL_APIS.find(({ route }) => route.test(incoming.url ?? ""));
    if (!api) return void response.writeHead(404).end();
    const request = { ...describeRequest(api, await json(incoming)), url: incoming.url ?? "" };
    const reply = isForTitle(request) ? "Scripted task" : await this.next(request);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(reply, String(++this.replies))) {
      if (typeof event === "object" && "type" in event) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  private async next(request: ModelRequest): Promise<Reply> {
    this.requests.push(request);
    try {
      for (let step = this.steps.shift(); step; step = this.steps.shift()) {
        const reply = await step(this.toolsFor(request), request);
        if (reply !== undefined) return reply;
      }
    } catch (error) {
      // An error status would only make the agent retry.
      this.failures.push(error);
      this.steps.length = 0;
    }
    return "Done.";
  }
}

/** An agent asks for one beside its turn: with no tools, or, as Codex does, with a schema for the answer. */
function isForTitle({ tools, body }: ModelRequest) {
  return tools.length === 0 || objectsIn(body).some(({ name }) => name === "codex_output_schema");
}

function describeRequest(api: ModelApi, body: unknown): Omit<ModelRequest, "url"> {
  const { tools, ...conversation } = Body.parse(body);
  return {
    text: textOf(body),
    results: objectsIn(conversation)
      .map(api.resultIn)
      .filter((result) => result !== undefined)
      .map(textOf),
    tools: objectsIn(tools).flatMap(({ name }) => (typeof name === "string" ? [name] : [])),
    body,
  };
}

function objectsIn(value: unknown): Record<string, unknown>[] {
  return value instanceof Object ? [{ ...value }, ...Object.values(value).flatMap(objectsIn)] : [];
}

function textOf(value: unknown): string {
  if (!(value instanceof Object)) return typeof value === "string" ? value : "";
  const parts = Object.entries(value).map(([key, part]) => (key === "type" ? "" : textOf(part)));
  return parts.filter(Boolean).join("\n");
}
