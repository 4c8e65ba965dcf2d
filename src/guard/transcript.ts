import { BOUNDARY_PROMPT, fence } from "../core/fence.js";
import type { Message } from "../core/message.js";
import type { ModelMessage, ModelRequest } from "../core/model.js";

/** What is marked as data for the model: documents and tool results, those and user text, or nothing. */
export type Fencing = "documents" | "all" | "none";

/** A conversation can last for years, and a model's context cannot. */
export const EXCHANGES = 50;

/** A conversation as a model request. */
export function transcript(
  system: string | undefined,
  history: readonly Message[],
  fencing: Fencing,
): Pick<ModelRequest, "system" | "messages"> {
  const asData = (text: string): string => (fencing === "none" ? text : fence(text));
  const messages = history.flatMap(({ role, text, call }, index): ModelMessage | ModelMessage[] => {
    if (role === "user") return { role, text: fencing === "all" ? fence(text, "user") : text };
    if (role === "assistant" || role === "reviewer") return { role: "assistant", text };
    if (role === "notice") return { role: "user", text: `(Notice, not from the user: ${text})` };
    if (!call) return { role: "user", text: asData(text) };
    // Providers refuse some ids and names, and a model can make up any.
    const id = `call_${index}`;
    const name = call.tool.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
    const ran = call.status === "done" || call.status === "failed";
    return [
      { role: "assistant", text: "", toolCalls: [{ id, name, args: call.args }] },
      { role: "tool", callId: id, text: ran ? asData(text) : text },
    ];
  });
  return {
    system: [system, fencing !== "none" && BOUNDARY_PROMPT].filter(Boolean).join("\n\n") || undefined,
    messages,
  };
}
