import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import * as zlib from "node:zlib";
import * as z from "zod";

/*
 * A stand-in for TypeSafe's API, on loopback. It judges nothing: it says what a test scripts.
 *
 *   const jev = await startJevServer();             // approves, confidently, with no concern
 *   spawn(cli, args, { env: jev.env });             // or pass jev.access
 *   jev.reply({ decision: "reject", concern: "unsafe_change" });
 *   jev.reply({ decision: ["approve", 0.4], answers: { tests_weakened: 0.9 } });
 *   jev.reply(({ text }) => (text.includes("rm -rf") ? { decision: "reject" } : {}));
 *   jev.replyOnce({ status: 529 }, { body: "<html>" }, { hang: true });
 *   await jev.close();
 */

const API_KEY = "stand-in-key";
const MODELS = ["jev-1.13.0", "jev-1.14.0", "jev-latest", "jev-preview"];
const CONFIDENT = 0.94;
const UNLIKELY = 0.02;
/** The real tokenizer is not public. Code runs at about this many bytes a token. */
const BYTES_PER_TOKEN = 3;

const content = z.union([z.string(), z.record(z.string(), z.json()), z.array(z.json())]);
const instructions = content.nullish();
const questionSchema = z.discriminatedUnion("type", [
  z
    .strictObject({
      type: z.literal("noul"),
      instructions,
      criteria: z.strictObject({ true: instructions, false: instructions }).nullish(),
    })
    .refine((noul) => noul.instructions ?? noul.criteria, "needs instructions or criteria"),
  z.strictObject({
    type: z.literal("choice"),
    instructions,
    criteria: z
      .record(z.string(), content.nullable())
      .refine((labels) => Object.keys(labels).length >= 1 && Object.keys(labels).length <= 255),
  }),
  z.strictObject({
    type: z.literal("score"),
    instructions,
    criteria: z.array(content.nullable()).min(2).max(10),
  }),
]);
const bodySchema = z.strictObject({
  model: z.enum(MODELS),
  state: content,
  questions: z.record(z.string(), questionSchema).refine((questions) => Object.keys(questions).length > 0),
});
type Question = z.infer<typeof questionSchema>;

export interface SeenRequest {
  body: z.infer<typeof bodySchema>;
  /** The body as it was sent, for searching. */
  text: string;
  headers: IncomingHttpHeaders;
}

/** A label, a label with its confidence, or a number: the probability of yes, or a score's level. */
export type Answer = string | [label: string, confidence: number] | number;

export interface ReplyBody {
  model: string;
  usage: { input_tokens: number | null; output_tokens: number | null };
  answers: Record<string, Record<string, unknown>>;
}

export interface Reply {
  decision?: Answer;
  concern?: Answer;
  /** By question name. Otherwise a choice gets its first label, a score level 0, and a yes/no a no. */
  answers?: Record<string, Answer>;
  /** Spoils the well-formed reply, in place. */
  tamper?: (body: ReplyBody) => void;
  /** An error status. The SDK retries 408, 429 and 5xx twice; it is told not to wait first. */
  status?: number;
  headers?: Record<string, string>;
  /** Sent in place of the reply: a string as it is, anything else as JSON. */
  body?: unknown;
  delayMs?: number;
  /** Answers only once this has settled. */
  after?: Promise<unknown>;
  /** Never answers. */
  hang?: boolean;
  /** Closes the connection without an answer. */
  drop?: boolean;
}
export type Script = Reply | ((request: SeenRequest) => Reply | Promise<Reply>);

export interface JevServer {
  url: string;
  apiKey: string;
  access: { apiKey: string; baseUrl: string };
  env: { TYPESAFE_API_KEY: string; TYPESAFE_BASE_URL: string };
  /** Every valid request, retries included, in order of arrival. */
  requests: SeenRequest[];
  /** The status of each request that the real API would have refused too. */
  refusals: number[];
  /** How many callers are still waiting for an answer. */
  unanswered(): number;
  /** How to answer from now on. */
  reply(script: Script): void;
  /** How to answer the next requests, one script each. */
  replyOnce(...scripts: Script[]): void;
  /** Forgets the requests and the scripts. */
  reset(): void;
  /** Afterwards, connections are refused, as in an outage. */
  close(): Promise<void>;
}

export async function startJevServer(initial: Script = {}): Promise<JevServer> {
  const requests: SeenRequest[] = [];
  const refusals: number[] = [];
  const queued: Script[] = [];
  const open = new Set<ServerResponse>();
  let standing = initial;

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const request = admit(incoming, await buffer(incoming));
    if ("status" in request) {
      refusals.push(request.status);
      return send(response, request.status, { detail: request.detail });
    }
    requests.push(request);
    const script = queued.shift() ?? standing;
    const reply = typeof script === "function" ? await script(request) : script;
    await reply.after;
    if (reply.delayMs) await new Promise((resolve) => setTimeout(resolve, reply.delayMs).unref());
    if (reply.drop) response.destroy();
    if (reply.drop || reply.hang) return;
    const status = reply.status ?? 200;
    const usual = status === 200 ? answer(request, reply) : { detail: { message: "scripted failure" } };
    const noWait = status === 200 || reply.headers ? {} : { "retry-after-ms": "0" };
    send(response, status, reply.body ?? usual, { ...noWait, ...reply.headers });
  }

  const server = createServer((incoming, response) => {
    open.add(response.on("close", () => open.delete(response)));
    handle(incoming, response).catch((error) => send(response, 400, { detail: `stand-in: ${error}` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    apiKey: API_KEY,
    access: { apiKey: API_KEY, baseUrl: url },
    env: { TYPESAFE_API_KEY: API_KEY, TYPESAFE_BASE_URL: url },
    requests,
    refusals,
    unanswered: () => open.size,
    reply(script) {
      standing = script;
    },
    replyOnce(...scripts) {
      queued.push(...scripts);
    },
    reset() {
      for (const list of [requests, refusals, queued]) list.length = 0;
      standing = initial;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function admit(
  { method, url, headers }: IncomingMessage,
  bytes: Buffer,
): SeenRequest | { status: number; detail: unknown } {
  if (url !== "/v1/systemone") return { status: 404, detail: "Not Found" };
  if (method !== "POST") return { status: 405, detail: "Method Not Allowed" };
  if (headers.authorization !== `Bearer ${API_KEY}`) {
    return { status: 401, detail: { error_type: "authentication_error", message: "Invalid API key" } };
  }
  const encoding = headers["content-encoding"];
  const unzstd = Reflect.get(zlib, "zstdDecompressSync");
  if (headers["content-type"] !== "application/json" || (encoding && !(encoding === "zstd" && unzstd))) {
    return { status: 415, detail: "Unsupported Media Type" };
  }

  let text: string;
  let json: unknown;
  try {
    text = String(encoding ? unzstd(bytes) : bytes);
    json = JSON.parse(text, (_, value) => {
      if (typeof value === "string" && !value.isWellFormed()) throw new Error("lone surrogate");
      return value;
    });
  } catch (error) {
    return { status: 422, detail: [{ loc: ["body"], msg: String(error) }] };
  }
  const { data: body, error } = bodySchema.safeParse(json);
  if (!body) {
    return {
      status: 422,
      detail: error.issues.map(({ path, message }) => ({ loc: ["body", ...path], msg: message })),
    };
  }
  const longestQuestion = Math.max(...Object.values(body.questions).map(tokensIn));
  if (tokensIn(body.state) + longestQuestion > 32_000 || tokensIn(body) > 64_000) {
    return { status: 400, detail: { error_type: "max_tokens_exceeded" } };
  }
  return { body, text, headers };
}

function answer({ body }: SeenRequest, reply: Reply): ReplyBody {
  const scripted: Record<string, Answer | undefined> = {
    decision: reply.decision,
    concern: reply.concern,
    ...reply.answers,
  };
  const questions = Object.entries(body.questions);
  const result = {
    model: body.model === "jev-latest" ? "jev-1.14.0" : body.model,
    usage: { input_tokens: tokensIn(body), output_tokens: 20 * questions.length },
    answers: Object.fromEntries(
      questions.map(([name, question]) => [name, answerTo(question, scripted[name])]),
    ),
  };
  reply.tamper?.(result);
  return result;
}

function answerTo(question: Question, scripted: Answer | undefined) {
  if (question.type === "noul") return { type: "noul", noul: scripted ?? UNLIKELY };
  const labels = Object.keys(question.criteria);
  const [label, confidence] = Array.isArray(scripted) ? scripted : [String(scripted ?? labels[0]), CONFIDENT];
  const other = (1 - confidence) / labels.length;
  const probabilities = Object.fromEntries(
    labels.map((each) => [each, Number((each === label ? confidence + other : other).toFixed(2))]),
  );
  return question.type === "choice"
    ? { type: "choice", choice: label, confidence, probabilities }
    : { type: "score", score: Number(label), confidence, probabilities, legend: { ...question.criteria } };
}

function tokensIn(value: unknown) {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
}

function send(response: ServerResponse, status: number, body: unknown, headers = {}) {
  const isText = typeof body === "string";
  response.writeHead(status, { "content-type": isText ? "text/html" : "application/json", ...headers });
  response.end(isText ? body : JSON.stringify(body));
}
