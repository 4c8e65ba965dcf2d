import type { JsonObject } from "./json.js";
import type { Usage } from "./usage.js";

export interface ModelToolCall {
  id: string;
  name: string;
  /** As the model wrote them: JSON text, which may be broken, or an object. */
  args: unknown;
}

export type ModelMessage =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; toolCalls?: ModelToolCall[] }
  | { role: "tool"; callId: string; text: string };

export interface ModelTool {
  name: string;
  description?: string;
  /** JSON Schema. */
  parameters: JsonObject;
}

export interface ModelRequest {
  system?: string;
  messages: ModelMessage[];
  tools?: ModelTool[];
  /** Asks for a reply that is JSON of this JSON Schema. */
  schema?: JsonObject;
  maxTokens?: number;
  temperature?: number;
  stop?: string[];
  /** Asks for this many alternatives per token, where the provider offers them. */
  topLogprobs?: number;
  signal?: AbortSignal;
}

export interface TokenChoice {
  token: string;
  logprob: number;
}

export interface ModelReply {
  text: string;
  toolCalls: ModelToolCall[];
  usage: Usage;
  /** The reply stopped at the token limit. */
  truncated?: boolean;
  logprobs?: (TokenChoice & { alternatives: TokenChoice[] })[];
}

/** A chat model, whoever serves it. */
export interface ChatModel {
  name: string;
  complete(request: ModelRequest): Promise<ModelReply>;
}
