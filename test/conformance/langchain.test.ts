import { AIMessage, type BaseMessage, HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { guardMiddleware, withGuard } from "banister/langchain";
import { createAgent } from "langchain";
import { expect } from "vitest";
import type { JsonObject } from "../../src/core/json.js";
import type { DoorSetting, Step } from "./door.js";
import { conformance } from "./suite.js";

function messageOf(step: Step): BaseMessage {
  if (step.role === "user")
    return new HumanMessage({ content: [step.text].flat().map((text) => ({ type: "text", text })) });
  if (step.role === "assistant") return new AIMessage(step.text);
  if (step.role === "result") return new ToolMessage({ content: step.text, tool_call_id: step.id, name: step.name });
  return new AIMessage({ content: "", tool_calls: [{ id: step.id, name: step.name, args: step.args }] });
}

function stepsOf(message: BaseMessage): Step[] {
  const { text, name = "" } = message;
  if (ToolMessage.isInstance(message)) return [{ role: "result", id: message.tool_call_id, name, text }];
  const calls = (message as AIMessage).tool_calls ?? [];
  return [
    ...(text ? [{ role: "assistant" as const, text }] : []),
    ...calls.map(({ id = "", name, args }): Step => ({ role: "call", id, name, args })),
  ];
}

function partsOf({ model, tools }: DoorSetting) {
  return {
    model: new ChatOpenAI({ model: "scripted", apiKey: "provider-key", configuration: { baseURL: model.openaiURL } }),
    tools: tools.map(({ execute, parameters, ...rest }) =>
      tool((args) => execute(args as JsonObject), { ...rest, schema: parameters as { type: "object" } }),
    ),
  };
}

conformance({
  name: "a LangChain agent",
  toolsRunIn: "client",
  takesHistory: true,
  async open(setting) {
    const middleware = guardMiddleware(({ configurable }) => setting.guard.conversation(configurable?.conversation));
    const agent = createAgent({ ...partsOf(setting), middleware: [middleware] });
    return async ({ conversation, system, history }) => {
      const given = [new SystemMessage(system), ...history.map(messageOf)];
      const { messages } = await agent.invoke({ messages: given }, { configurable: { conversation } });
      return messages.slice(given.length).flatMap(stepsOf);
    };
  },
});

conformance({
  name: "a LangGraph graph, streamed",
  toolsRunIn: "client",
  takesHistory: true,
  async open(setting) {
    return async ({ conversation, system, history }) => {
      const { model, tools } = withGuard(setting.guard.conversation(conversation), partsOf(setting));
      const graph = new StateGraph(MessagesAnnotation)
        .addNode("model", async ({ messages }) => ({
          messages: await model.invoke([new SystemMessage(system), ...messages]),
        }))
        .addNode("tools", new ToolNode(tools))
        .addEdge("__start__", "model")
        .addConditionalEdges("model", toolsCondition)
        .addEdge("tools", "model")
        .compile();
      let steps: Step[] = [];
      let tokens = "";
      const stream = await graph.stream({ messages: history.map(messageOf) }, { streamMode: ["values", "messages"] });
      for await (const [mode, data] of stream) {
        if (mode === "values") steps = data.messages.slice(history.length).flatMap(stepsOf);
        else if (data[0].type === "ai") tokens += data[0].text;
      }
      expect(tokens).toBe(steps.map((step) => (step.role === "assistant" ? step.text : "")).join(""));
      return steps;
    };
  },
});
