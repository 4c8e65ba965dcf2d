import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, type ModelMessage, stepCountIs, streamText, tool } from "ai";
import { withGuard } from "banister/ai";
import type { JsonObject } from "../../src/core/json.js";
import type { Door, Step } from "./door.js";
import { conformance } from "./suite.js";

function messageOf(step: Step): ModelMessage {
  if (step.role === "user")
    return { role: "user", content: [step.text].flat().map((text) => ({ type: "text", text })) };
  if (step.role === "assistant") return { role: "assistant", content: step.text };
  const call = { toolCallId: step.id, toolName: step.name };
  if (step.role === "call") return { role: "assistant", content: [{ type: "tool-call", ...call, input: step.args }] };
  return { role: "tool", content: [{ type: "tool-result", ...call, output: { type: "text", value: step.text } }] };
}

/** The AI SDK's own loop, whole and streamed. */
function doors(): Door[] {
  return [false, true].map((streamed) => ({
    name: `the AI SDK${streamed ? ", streamed" : ""}`,
    toolsRunIn: "client",
    takesHistory: true,
    async open({ guard, model: server, tools: given }) {
      const openai = createOpenAI({ baseURL: server.openaiURL, apiKey: "provider-key" });
      const tools = Object.fromEntries(
        given.map(({ name, description, parameters, execute }) => [
          name,
          tool({ description, inputSchema: jsonSchema<JsonObject>(parameters), execute }),
        ]),
      );
      return async ({ conversation, system, history }) => {
        const chat = guard.conversation(conversation);
        const settings = {
          ...withGuard(chat, { model: openai.chat("scripted"), tools }),
          system,
          messages: history.map(messageOf),
          stopWhen: stepCountIs(20),
        };
        const steps = await (streamed ? streamText(settings) : await generateText(settings)).steps;
        return steps.flatMap(({ content }) =>
          content.flatMap((part): Step[] => {
            if (part.type === "text") return [{ role: "assistant", text: part.text }];
            if (part.type === "tool-error") throw part.error;
            if (part.type !== "tool-call" && part.type !== "tool-result") return [];
            const call = { id: part.toolCallId, name: part.toolName };
            return part.type === "tool-call"
              ? [{ role: "call", ...call, args: part.input as JsonObject }]
              : [{ role: "result", ...call, text: String(part.output) }];
          }),
        );
      };
    },
  }));
}

for (const door of doors()) conformance(door);
