import { pii } from "banister";
import { guardFetch } from "banister/fetch";
import { describe, expect, test } from "vitest";
import { testGuard } from "../../../test/support/shop.js";
import { eventStream } from "../../../test/support/wire-server.js";

const CARD = "4111 1111 1111 1111";
const schema = { type: "object", properties: { id: { type: "string", description: "x", enum: ["x"] } } };
const text = (type: string) => [{ type, text: "x", note: "x" }];
const chatCall = { id: "c1", type: "function", function: { name: "f", arguments: '{"a":"x"}' } };
const responsesCall = { type: "function_call", id: "fc_1", call_id: "c1", name: "f", arguments: '{"a":"x"}' };
const reasoning = { type: "reasoning", id: "rs_1", summary: text("summary_text"), content: text("reasoning_text") };
const thinking = { type: "thinking", thinking: "x", signature: "c2ln" };
const citation = { type: "char_location", cited_text: "x", document_title: "x" };

const REQUESTS = {
  "chat/completions": {
    messages: [
      { role: "system", name: "x", content: text("text") },
      { role: "user", name: "x", content: "x", note: "x" },
      { role: "assistant", content: "x", refusal: "x", reasoning_content: "x", tool_calls: [chatCall] },
      { role: "tool", tool_call_id: "c1", content: text("text") },
      { role: "assistant", content: [{ type: "refusal", refusal: "x" }, ...text("text")] },
      { role: "developer", content: "x" },
      { role: "user", content: [...text("text"), ...text("text")] },
    ],
    tools: [{ type: "function", function: { name: "f", description: "x", parameters: schema } }],
    response_format: { type: "json_schema", json_schema: { name: "x", description: "x", schema } },
    prediction: { type: "content", content: "x" },
    stop: ["x"],
    metadata: { note: "x" },
    user: "x",
  },
  responses: {
    instructions: "x",
    input: [
      { role: "developer", content: text("input_text") },
      { role: "user", content: [...text("input_text"), { type: "refusal", refusal: "x" }] },
      reasoning,
      { type: "reasoning", id: "rs_2", summary: [], content: text("reasoning_text") },
      responsesCall,
      { type: "function_call_output", call_id: "c1", output: text("input_text") },
      { type: "message", role: "assistant", phase: "commentary", content: text("output_text") },
      { role: "user", content: "x" },
    ],
    tools: [{ type: "function", name: "f", description: "x", parameters: schema }],
    text: { format: { type: "json_schema", name: "x", schema } },
  },
  messages: {
    system: text("text"),
    messages: [
      {
        role: "user",
        content: [
          { type: "document", title: "x", context: "x", source: { type: "text", media_type: "text/plain", data: "x" } },
          { type: "document", source: { type: "content", content: text("text") } },
          { type: "text", text: "x", cache_control: { type: "ephemeral" } },
        ],
      },
      {
        role: "assistant",
        content: [
          thinking,
          { type: "text", text: "x", citations: [citation] },
          { type: "tool_use", id: "c1", name: "f", input: { a: [{ b: "x" }] } },
        ],
      },
      {
        role: "user",
        content: [
          {
            type: "tool_result",
            tool_use_id: "c1",
            content: [...text("text"), { type: "search_result", source: "x", title: "x", content: text("text") }],
          },
        ],
      },
    ],
    tools: [{ name: "f", description: "x", input_schema: schema, input_examples: [{ id: "x" }] }],
    stop_sequences: ["x"],
  },
};

const PLAIN_REQUESTS = {
  "chat/completions": { messages: [{ role: "user", content: "Hello" }] },
  responses: { input: "Hello" },
  messages: { messages: [{ role: "user", content: "Hello" }] },
};

const logprobs = [{ token: "x", logprob: 0, top_logprobs: [] }];
const message = {
  content: "x",
  refusal: "x",
  reasoning: "x",
  annotations: [{ url_citation: { title: "x" } }],
  note: "x",
};
const item = {
  type: "message",
  content: [
    { type: "output_text", text: "x", annotations: [{ title: "x" }], logprobs },
    { type: "refusal", refusal: "x" },
  ],
};
const response = { instructions: "x", output_text: "x", output: [reasoning, item] };

/** Each `x` is a place for text that a model wrote. A list is a stream. */
const REPLIES: [keyof typeof REQUESTS, object][] = [
  ["chat/completions", { choices: [{ message, logprobs: { content: logprobs } }, { message }], citations: ["x"] }],
  [
    "chat/completions",
    [0, 1].map((index) => ({ choices: [{ index, delta: message, logprobs: { content: logprobs } }] })),
  ],
  ["responses", response],
  [
    "responses",
    [
      { type: "response.created", response },
      { type: "response.output_item.added", item: reasoning },
      { type: "response.reasoning_summary_text.delta", delta: "x" },
      { type: "response.output_item.done", item: reasoning },
      { type: "response.output_item.added", item },
      { type: "response.output_text.delta", delta: "x", logprobs },
      { type: "response.output_text.done", text: "x", logprobs },
      { type: "response.content_part.done", part: item.content[0] },
      { type: "response.output_item.done", item },
      { type: "response.something_new", text: "x" },
      { type: "response.completed", response },
    ],
  ],
  ["messages", { content: [thinking, { type: "text", text: "x", citations: [citation] }], stop_details: { why: "x" } }],
  [
    "messages",
    [
      { type: "message_start", message: { content: text("text") } },
      { type: "content_block_start", content_block: thinking },
      { type: "content_block_delta", delta: { type: "thinking_delta", thinking: "x" } },
      { type: "content_block_stop" },
      { type: "content_block_start", content_block: { type: "text", text: "x" } },
      { type: "content_block_delta", delta: { type: "text_delta", text: "x" } },
      { type: "content_block_delta", delta: { type: "citations_delta", citation } },
      { type: "content_block_stop" },
      { type: "message_delta", delta: { stop_details: { why: "x" } } },
      { type: "message_stop" },
    ],
  ],
];

/** Copies of `value`, each with a card number in place of one match. */
function* withCardAt(value: object, place: RegExp): Generator<string> {
  const json = JSON.stringify(value);
  for (const { 0: match, index } of json.matchAll(place))
    yield `${json.slice(0, index)} ${CARD} ${json.slice(index + match.length)}`;
}

function post(guard: ReturnType<typeof testGuard>, path: string, body: string, upstream: typeof fetch) {
  const chat = guard.conversation({ id: crypto.randomUUID() });
  return guardFetch(chat, { fetch: upstream })(`http://127.0.0.1/v1/${path}`, { method: "POST", body });
}

const MASKING = { input: [pii()], document: [pii()], output: [pii()] };

describe("a card number in any one string", () => {
  test.each(Object.entries(REQUESTS))("of a %s request never reaches the upstream", async (path, request) => {
    const guard = testGuard(MASKING);
    const sent: string[] = [];
    const upstream: typeof fetch = async (_url, init) => new Response(String(sent.push(String(init?.body))));
    // Keys too. What is not masked must be dropped or refused.
    for (const body of withCardAt(request, /(?<=")[\w/]+(?=\\?")/g)) await post(guard, path, body, upstream);
    expect(sent.filter((body) => body.includes(CARD))).toEqual([]);

    sent.length = 0;
    const inText = [...withCardAt(request, /(?<=")x(?=\\?")/g)];
    for (const body of inText) await post(guard, path, body, upstream);
    expect(sent).toHaveLength(inText.length);
  });

  test.each(REPLIES)("of a %s reply never reaches the client (%#)", async (path, reply) => {
    const guard = testGuard(MASKING);
    const stream = Array.isArray(reply);
    const request = JSON.stringify({ ...PLAIN_REQUESTS[path], stream });
    const received: string[] = [];
    for (const json of withCardAt(reply, /(?<=")x(?=")/g)) {
      const body = stream ? eventStream([...JSON.parse(json), ...(path === "messages" ? [] : ["[DONE]"])]).body : json;
      received.push(await (await post(guard, path, request, async () => new Response(String(body)))).text());
    }
    expect(received.filter((body) => body.includes(CARD) || body.includes('"api_error"'))).toEqual([]);
    expect(received.join()).toContain("[CARD_1]");
  });
});
