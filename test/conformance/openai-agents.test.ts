import { Agent, type AgentInputItem, OpenAIProvider, run, setTracingDisabled, tool } from "@openai/agents";
import { guardAgent } from "banister/openai-agents";
import type { JsonObject } from "../../src/core/json.js";
import type { Step } from "./door.js";
import { conformance } from "./suite.js";

setTracingDisabled(true);

function itemOf(step: Step): AgentInputItem {
  if (step.role === "user")
    return { role: "user", content: [step.text].flat().map((text) => ({ type: "input_text", text })) };
  if (step.role === "assistant")
    return { role: "assistant", status: "completed", content: [{ type: "output_text", text: step.text }] };
  const call = { callId: step.id, name: step.name, status: "completed" as const };
  return step.role === "call"
    ? { type: "function_call", ...call, arguments: JSON.stringify(step.args) }
    : { type: "function_call_result", ...call, output: step.text };
}

function stepsOf(item: AgentInputItem): Step[] {
  if (item.type === "function_call")
    return [{ role: "call", id: item.callId, name: item.name, args: JSON.parse(item.arguments) }];
  if (item.type === "function_call_result")
    return [{ role: "result", id: item.callId, name: item.name, text: (item.output as { text: string }).text }];
  if (!("role" in item) || item.role !== "assistant") return [];
  return item.content.flatMap((part) => ("text" in part ? { role: "assistant", text: part.text } : []));
}

for (const [useResponses, stream] of [
  [true, false],
  [true, true],
  [false, true],
]) {
  conformance({
    name: `OpenAI Agents, ${useResponses ? "Responses" : "Chat Completions"}${stream ? ", streamed" : ""}`,
    toolsRunIn: "client",
    takesHistory: true,
    async open({ guard, model, tools: given }) {
      const modelProvider = new OpenAIProvider({ baseURL: model.openaiURL, apiKey: "provider-key", useResponses });
      const tools = given.map(({ execute, parameters, ...rest }) =>
        tool({ ...rest, parameters: parameters as never, execute: (args) => execute(args as JsonObject) }),
      );
      return async ({ conversation, system, history }) => {
        const shop = new Agent({ name: "Shop", model: "scripted", instructions: system, tools });
        const agent = guardAgent(guard.conversation(conversation), shop, { modelProvider });
        const input = history.map(itemOf);
        const result = await (stream ? run(agent, input, { stream }) : run(agent, input));
        if ("completed" in result) await result.completed;
        return result.output.flatMap(stepsOf);
      };
    },
  });
}
