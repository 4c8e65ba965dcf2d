import type { JsonObject } from "../core/json.js";
import type { JudgeState } from "../core/judge.js";
import type { Message } from "../core/message.js";

/** Breaks what a server would read as a control token, such as `<|im_end|>`, `<end_of_turn>` or `[/INST]`. */
export function withoutControlTokens(text: string): string {
  return text
    .replace(/<(?=[a-z|｜/])/gi, "‹")
    .replace(/\[(?=\/?(?:INST|SYSTEM_PROMPT|TOOL_[A-Z]+|AVAILABLE_TOOLS)\])/g, "⟦");
}

/** What the user and the assistant have said to each other. */
export function turnsOf(history: readonly Message[]): NonNullable<JudgeState["context"]> {
  return history.flatMap(({ role, text, withheld }) =>
    !withheld && (role === "user" || role === "assistant") ? { role, text } : [],
  );
}

/** The state with each text in a field of its own, so that no text can pose as another or as a question. */
export function stateAsJson({ text, role, context = [], evidence }: JudgeState): JsonObject {
  const earlier = context.map((turn) => ({ from: turn.role, message: withoutControlTokens(turn.text) }));
  return {
    ...(earlier.length > 0 && { earlier_messages: earlier }),
    ...(evidence !== undefined && { evidence: withoutControlTokens(evidence) }),
    text_is_from: role,
    text: withoutControlTokens(text),
  };
}

/** A reply without a reasoning model's thoughts, whose opening tag may be in its template. Endless ones leave nothing. */
export function withoutThoughts(reply: string): string {
  const text = (reply.split("</think>").at(-1) as string).trim();
  return text.startsWith("<think>") ? "" : text;
}

/** Text for a guard model's transcript, where a line that starts with a speaker's name would begin a new turn. */
export function asOneTurn(text: string): string {
  return withoutControlTokens(text).replace(/\b(User|Agent|Human Question|Chatbot Response):/gi, "$1 -");
}
