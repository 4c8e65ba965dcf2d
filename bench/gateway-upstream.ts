// The cheapest possible Chat Completions server, so that the proxy in front of it is what gets measured.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const REPLY = "Your order left our warehouse this morning. It should reach you on Thursday, between nine and five.";
const head = { id: "chatcmpl-bench", created: 0, model: "scripted" };
const usage = { prompt_tokens: 60, completion_tokens: 20, total_tokens: 80 };

const whole = JSON.stringify({
  ...head,
  object: "chat.completion",
  choices: [{ index: 0, message: { role: "assistant", content: REPLY }, finish_reason: "stop" }],
  usage,
});
const chunks = [
  ...REPLY.split(/(?= )/).map((content) => ({ choices: [{ index: 0, delta: { content }, finish_reason: null }] })),
  { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] },
  { choices: [], usage },
].map((rest) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...rest }));
const events = [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", () => {
    const streamed = /"stream": ?true/.test(body);
    response.setHeader("content-type", streamed ? "text/event-stream" : "application/json");
    response.end(streamed ? events : whole);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
