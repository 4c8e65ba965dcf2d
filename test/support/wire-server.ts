import type { ModelReply } from "../../src/core/model.js";
import { toModelReply } from "../../src/providers/scripted.js";
import { type ModelServer, type RawResponse, type ServerScript, startModelServer } from "./model-server.js";

const PIECE = /.{1,4}/gsu;

/** The scripted model server, speaking OpenAI Responses too. */
export function startWireServer(script: ServerScript): Promise<ModelServer> {
  return startModelServer(async (request, turn) => {
    const line = typeof script === "function" ? await script(request, turn) : script[turn];
    if (line === undefined) throw new Error(`The script has no reply for request ${turn + 1}.`);
    if (!request.path.endsWith("/responses") || (typeof line === "object" && "status" in line)) return line;
    const response = responseOf(toModelReply(line), request.body.model, turn);
    return request.body.stream ? eventStream(responseEvents(response)) : { status: 200, body: response };
  });
}

/** Server-sent events, each named by its `type` if it has one. A string is sent as it stands. */
export function eventStream(events: readonly (string | Record<string, unknown>)[]): RawResponse {
  const frames = events.map((event) =>
    typeof event === "string"
      ? `data: ${event}\n\n`
      : `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  return { status: 200, headers: { "content-type": "text/event-stream" }, body: frames.join("") };
}

function responseOf({ text, toolCalls, usage, truncated }: ModelReply, model: string, turn: number) {
  const { inputTokens = 10, outputTokens = 5 } = usage;
  const content = [{ type: "output_text", text, annotations: [] }];
  const message = { type: "message" as const, id: `msg_${turn}`, role: "assistant", status: "completed", content };
  const calls = toolCalls.map(({ id, name, args }) => ({
    type: "function_call" as const,
    id: `fc_${id}`,
    call_id: id,
    name,
    arguments: typeof args === "string" ? args : JSON.stringify(args),
    status: "completed",
  }));
  return {
    id: `resp_${turn}`,
    object: "response",
    created_at: 0,
    model,
    status: truncated ? "incomplete" : "completed",
    error: null,
    incomplete_details: truncated ? { reason: "max_output_tokens" } : null,
    output: [...(text ? [message] : []), ...calls],
    usage: { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens },
  };
}

function responseEvents(response: ReturnType<typeof responseOf>): Record<string, unknown>[] {
  const items = response.output.flatMap((item, output_index) => {
    const event = (type: string, rest: object) => ({ type: `response.${type}`, output_index, ...rest });
    const inner = (type: string, rest: object) => event(type, { item_id: item.id, ...rest });
    if (item.type === "function_call") {
      return [
        event("output_item.added", { item: { ...item, arguments: "", status: "in_progress" } }),
        ...(item.arguments.match(PIECE) ?? []).map((delta) => inner("function_call_arguments.delta", { delta })),
        inner("function_call_arguments.done", { name: item.name, arguments: item.arguments }),
        event("output_item.done", { item }),
      ];
    }
    const [part = { text: "" }] = item.content;
    return [
      event("output_item.added", { item: { ...item, content: [], status: "in_progress" } }),
      inner("content_part.added", { content_index: 0, part: { ...part, text: "" } }),
      ...(part.text.match(PIECE) ?? []).map((delta) => inner("output_text.delta", { content_index: 0, delta })),
      inner("output_text.done", { content_index: 0, text: part.text }),
      inner("content_part.done", { content_index: 0, part }),
      event("output_item.done", { item }),
    ];
  });
  const opening = { ...response, status: "in_progress", output: [], usage: null };
  return [
    { type: "response.created", response: opening },
    ...items,
    { type: `response.${response.status}`, response },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}
