import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import type { JsonObject } from "../../src/core/json.js";
import type { Clients, Identity } from "../support/wire-clients.js";
import type { ClientTool, Door, DoorSetting, Step } from "./door.js";

interface Asking extends Clients {
  system: string;
  history: Step[];
  tools: ClientTool[];
  streamed: boolean;
}

const model = "scripted";

function parts<Type extends string>(type: Type, text: string | string[]) {
  return typeof text === "string" ? text : text.map((part) => ({ type, text: part }));
}

/** Streams go through each client's own helper, which checks the order of events and assembles the reply. */
export const FORMATS = {
  async "Chat Completions"({ openai, system, history, tools, streamed }: Asking): Promise<Step[]> {
    const messages = history.map((step): OpenAI.ChatCompletionMessageParam => {
      if (step.role === "user") return { role: "user", content: parts("text", step.text) };
      if (step.role === "assistant") return { role: "assistant", content: step.text };
      if (step.role === "result") return { role: "tool", tool_call_id: step.id, content: step.text };
      const called = { name: step.name, arguments: JSON.stringify(step.args) };
      return { role: "assistant", tool_calls: [{ id: step.id, type: "function", function: called }] };
    });
    const body = {
      model,
      messages: [{ role: "system" as const, content: system }, ...messages],
      tools: tools.map(({ execute: _, ...rest }) => ({ type: "function" as const, function: rest })),
    };
    const { completions } = openai.chat;
    const reply = await (streamed ? completions.stream(body).finalChatCompletion() : completions.create(body));
    const { content, tool_calls = [] } = reply.choices[0]?.message ?? {};
    return [
      ...(content ? [{ role: "assistant" as const, text: content }] : []),
      ...tool_calls.flatMap((call): Step[] =>
        call.type === "function"
          ? [{ role: "call", id: call.id, name: call.function.name, args: JSON.parse(call.function.arguments) }]
          : [],
      ),
    ];
  },

  async Responses({ openai, system, history, tools, streamed }: Asking): Promise<Step[]> {
    const input = history.map((step): OpenAI.Responses.ResponseInputItem => {
      if (step.role === "user") return { role: "user", content: parts("input_text", step.text) };
      if (step.role === "assistant") return { role: "assistant", content: step.text };
      if (step.role === "result") return { type: "function_call_output", call_id: step.id, output: step.text };
      return { type: "function_call", call_id: step.id, name: step.name, arguments: JSON.stringify(step.args) };
    });
    const offered = tools.map(({ execute: _, ...rest }) => ({ type: "function" as const, strict: false, ...rest }));
    const body = { model, instructions: system, input, tools: offered };
    const reply = await (streamed ? openai.responses.stream(body).finalResponse() : openai.responses.create(body));
    return reply.output.flatMap((item): Step[] => {
      if (item.type === "function_call")
        return [{ role: "call", id: item.call_id, name: item.name, args: JSON.parse(item.arguments) }];
      if (item.type !== "message") return [];
      return item.content.map((part) => ({ role: "assistant", text: "text" in part ? part.text : part.refusal }));
    });
  },

  async Messages({ anthropic, system, history, tools, streamed }: Asking): Promise<Step[]> {
    const messages = history.map((step): Anthropic.MessageParam => {
      if (step.role === "user") return { role: "user", content: parts("text", step.text) };
      if (step.role === "assistant") return { role: "assistant", content: [{ type: "text", text: step.text }] };
      if (step.role === "result")
        return { role: "user", content: [{ type: "tool_result", tool_use_id: step.id, content: step.text }] };
      return { role: "assistant", content: [{ type: "tool_use", id: step.id, name: step.name, input: step.args }] };
    });
    const offered = tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }));
    const body = { model, max_tokens: 500, system, messages, tools: offered };
    const reply = await (streamed ? anthropic.messages.stream(body).finalMessage() : anthropic.messages.create(body));
    return reply.content.flatMap((block): Step[] => {
      if (block.type === "text") return [{ role: "assistant", text: block.text }];
      if (block.type !== "tool_use") return [];
      return [{ role: "call", id: block.id, name: block.name, args: block.input as JsonObject }];
    });
  },
};

export function asText(result: unknown): string {
  return typeof result === "string" ? result : JSON.stringify(result);
}

/** Asks the model, given the steps added so far, and runs its calls until it makes none. */
export async function runLoop(tools: ClientTool[], ask: (added: Step[]) => Promise<Step[]>): Promise<Step[]> {
  const added: Step[] = [];
  for (;;) {
    const steps = await ask(added);
    const calls = steps.filter((step) => step.role === "call");
    const results = calls.map(async ({ id, name, args }): Promise<Step> => {
      const result = await tools.find((each) => each.name === name)?.execute(args);
      return { role: "result", id, name, text: asText(result) };
    });
    added.push(...steps, ...(await Promise.all(results)));
    if (calls.length === 0) return added;
  }
}

type Connect = (setting: DoorSetting) => Promise<(conversation: Identity) => Clients>;

/** An application that calls an official client in a loop and runs the tools itself: one door for each way of asking. */
export function wireDoors(name: string, connect: Connect, streaming = [false, true]): Door[] {
  return Object.entries(FORMATS).flatMap(([format, askModel]) =>
    streaming.map((streamed) => ({
      name: `${name}, ${format}${streamed ? ", streamed" : ""}`,
      toolsRunIn: "client",
      takesHistory: true,
      async open(setting) {
        const clientsFor = await connect(setting);
        const { tools } = setting;
        return ({ conversation, system, history }) => {
          const clients = clientsFor(conversation);
          return runLoop(tools, (added) =>
            askModel({ ...clients, system, history: [...history, ...added], tools, streamed }),
          );
        };
      },
    })),
  );
}
