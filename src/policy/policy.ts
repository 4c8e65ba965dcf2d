import type { Rule } from "../actions/tool.js";
import type { CheckLike, Source } from "../core/check.js";
import type { ChatModel } from "../core/model.js";
import type { GuardOptions } from "../guard/options.js";

/** Answers a message that was routed to it, in the model's place. Its reply is checked like the model's. */
export type Handler = (message: { text: string; user: string | undefined }) => string | Promise<string>;

/** All that a policy says: the guard, and how a bot behind it replies. */
export interface Policy {
  options: GuardOptions;
  model?: ChatModel;
  instructions?: string;
  /** By route name. */
  handlers?: Record<string, Handler>;
  /** A further instruction for the model, by the name of the message's topic. */
  guidance?: Record<string, string>;
  /** Finds passages for the model to answer from. */
  retrieve?(question: string): Source[];
  /** The input checks without NeMo's topic rails, which its checks endpoint leaves out. */
  inputWithoutDialog?: readonly CheckLike[];
  /** NeMo's rails on tool calls: each gives a rule for every tool. */
  toolRules?: ((tool: string) => Rule)[];
  /** What `banister lint` should tell the author. */
  notes?: string[];
}
