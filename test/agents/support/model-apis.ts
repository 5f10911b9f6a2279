import type { Reply } from "./steps";

/** One provider's wire format. */
export interface ModelApi {
  /** Matches the URL of a streamed completion. */
  route: RegExp;
  /** If this part of a request is a tool's result, its content. */
  resultIn(node: Record<string, unknown>): unknown;
  /** The server-sent events that carry a reply. */
  events(reply: Reply, id: string): (object | "[DONE]")[];
}

const anthropicMessages: ModelApi = {
  route: /\/messages(\?|$)/,
  resultIn: (node) => (node.type === "tool_result" ? (node.content ?? "") : undefined),
  events(reply, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta, stop_reason] =
      typeof reply === "string"
        ? [{ type: "text", text: "" }, { type: "text_delta", text: reply }, "end_turn"]
        : [
            { type: "tool_use", id: `toolu_${id}`, name: reply.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(reply.input) },
            "tool_use",
          ];
    const message = {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

function responseItem(reply: Reply, id: string) {
  if (typeof reply === "string") {
    return {
      type: "message",
      id: `msg_${id}`,
      role: "assistant",
      content: [{ type: "output_text", text: reply }],
    };
  }
  const { input, ...tool } = reply;
  return typeof input === "string"
    ? { type: "custom_tool_call", call_id: `call_${id}`, ...tool, input }
    : { type: "function_call", call_id: `call_${id}`, ...tool, arguments: JSON.stringify(input) };
}

const openaiResponses: ModelApi = {
  route: /\/responses$/,
  resultIn: (node) => (String(node.type).endsWith("_call_output") ? node.output : undefined),
  events: (reply, id) => [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", output_index: 0, item: responseItem(reply, id) },
    {
      type: "response.completed",
      response: { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    },
  ],
};

const openaiChat: ModelApi = {
  route: /\/chat\/completions$/,
  resultIn: (node) => (node.role === "tool" ? node.content : undefined),
  events(reply, id) {
    const chunk = { id: `chatcmpl_${id}`, object: "chat.completion.chunk", created: 1, model: "scripted" };
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    const stream = (delta: object, finish_reason: string): (object | "[DONE]")[] => [
      { ...chunk, choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
      "[DONE]",
    ];
    if (typeof reply === "string") return stream({ content: reply }, "stop");
    const called = { name: reply.name, arguments: JSON.stringify(reply.input) };
    return stream(
      { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: called }] },
      "tool_calls",
    );
  },
};

const gemini: ModelApi = {
  route: /:streamGenerateContent/,
  resultIn: ({ functionResponse }) =>
    functionResponse instanceof Object && "response" in functionResponse
      ? functionResponse.response
      : undefined,
  events(reply) {
    const part =
      typeof reply === "string" ? { text: reply } : { functionCall: { name: reply.name, args: reply.input } };
    return [
      {
        candidates: [{ index: 0, content: { role: "model", parts: [part] }, finishReason: "STOP" }],
        usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
      },
    ];
  },
};

export const MODEL_APIS = [anthropicMessages, openaiResponses, openaiChat, gemini];
