import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel, type BindToolsInput } from "@langchain/core/language_models/chat_models";
import { AIMessage, type AIMessageChunk, type BaseMessage } from "@langchain/core/messages";
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs";
import { ensureConfig, type Runnable } from "@langchain/core/runnables";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { invalidOption } from "../../core/errors.js";
import { isRecord, type Json, toJson } from "../../core/json.js";
import { assertWholeHistory } from "../tools.js";
import { guardedReply, type ModelCall } from "../tools-turn.js";
import { textAt } from "../wire/fields.js";
import { readMessages } from "./messages.js";
import { chunksOf, eventsOf, streamedEventsOf } from "./reply.js";
import { type ChatSource, type Code, chatFor, frameworkTool, type LangChainOptions, unobserved } from "./tools.js";

type Inner = Runnable<BaseMessage[], AIMessageChunk> & Pick<BaseChatModel, "bindTools">;
type CallOptions = BaseChatModel["ParsedCallOptions"];

export interface Guarding {
  source: ChatSource;
  options: LangChainOptions;
  /** The code behind a tool that is being bound, or nothing if it only gives the reply's structure. */
  codeOf(tool: BindToolsInput): Code | undefined;
}

/** How an agent asks each provider for a structured response. */
const SCHEMA_OPTIONS = ["response_format", "outputConfig", "responseSchema"];

const definitions = new WeakMap<object, Json>();

/** A chat model inside a conversation. Callbacks and streams see this one only, so nothing unchecked reaches them. */
export class GuardedModel extends BaseChatModel {
  readonly #inner: Inner;
  readonly #guarding: Guarding;
  readonly #code = new Map<string, Code>();
  readonly #answers = new Map<string, BindToolsInput>();
  readonly #bound: object;

  constructor(inner: Runnable, guarding: Guarding, tools: readonly BindToolsInput[] = [], bound: object = {}) {
    super({});
    this.#inner = inner as Inner;
    this.#guarding = guarding;
    this.#bound = bound;
    for (const tool of tools) {
      const code = guarding.codeOf(tool);
      if (code) this.#code.set(code.name, code);
      else this.#answers.set(convertToOpenAITool(tool).function.name, tool);
    }
  }

  _llmType(): string {
    return "banister";
  }

  override bindTools(tools: BindToolsInput[], options?: object): GuardedModel {
    return new GuardedModel(this.#inner, this.#guarding, tools, options);
  }

  /** The tool that this binds is only the reply's structure. */
  override withStructuredOutput = ((...given: Parameters<BaseChatModel["withStructuredOutput"]>) => {
    const answering = new GuardedModel(this.#inner, { ...this.#guarding, codeOf: () => undefined });
    return BaseChatModel.prototype.withStructuredOutput.apply(answering, given);
  }) as BaseChatModel["withStructuredOutput"];

  async _generate(messages: BaseMessage[], options: CallOptions): Promise<ChatResult> {
    let whole: AIMessageChunk | undefined;
    for await (const chunk of await this.#reply(messages, options, false)) whole = whole?.concat(chunk) ?? chunk;
    const { content, tool_calls, additional_kwargs, response_metadata, usage_metadata } = whole as AIMessageChunk;
    const fields = { content, tool_calls, additional_kwargs, response_metadata, usage_metadata };
    // The parser behind `withStructuredOutput` takes only chunks.
    const message = this.#answers.size > 0 ? (whole as AIMessageChunk) : new AIMessage(fields);
    return { generations: [{ text: message.text, message }] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    options: CallOptions,
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    for await (const message of await this.#reply(messages, options, true)) {
      const chunk = new ChatGenerationChunk({ message, text: message.text });
      yield chunk;
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
    }
  }

  async #reply(messages: BaseMessage[], given: CallOptions, streamed: boolean): Promise<AsyncIterable<AIMessageChunk>> {
    const { source, options } = this.#guarding;
    const bound: Record<string, unknown> = { ...this.#bound };
    const settings = { ...bound, ...given };
    assertWholeHistory(settings);
    const config = ensureConfig();
    const { fields, write } = readMessages(messages);
    const format: unknown = Reflect.get(settings, "response_format");
    const offered: BindToolsInput[] = [];
    const isAnswer = (name: string): boolean => this.#answers.has(name);
    const call: ModelCall = {
      model: textAt(Reflect.get(this.#inner, "model")),
      structured: this.#answers.size > 0 || (isRecord(format) && format.type !== "text"),
      signal: given.signal,
      read: (allows) => {
        for (const key of SCHEMA_OPTIONS) if (bound[key]) fields.own(bound, key);
        const allowed = [...this.#code.values()].filter(({ name }) => allows(name));
        for (const tool of [...this.#answers.values(), ...allowed]) {
          const value = definitionOf(tool);
          // The tool itself goes on if it passed, so that the provider gets what it would without Banister.
          fields.add({ kind: "definition", value }, (checked) =>
            offered.push(checked.value === value ? tool : (checked.value as BindToolsInput)),
          );
        }
        return fields;
      },
      toolFor: (name, id) => {
        const code = this.#code.get(name);
        const extra = { toolCallId: id, state: { messages }, config };
        return (
          code &&
          frameworkTool(code, id, (each, signal) => unobserved(code, signal).invoke(each, { ...config, ...extra }))
        );
      },
      ask: async (instructions, signal) => {
        const model = this.#withTools(offered, bound);
        const unobservedCall = { ...given, signal, callbacks: [] };
        return streamed
          ? streamedEventsOf(await model.stream(write(instructions), unobservedCall), isAnswer)
          : eventsOf(await model.invoke(write(instructions), unobservedCall), isAnswer);
      },
    };
    return chunksOf(await guardedReply(chatFor(source, config), call, options));
  }

  #withTools(tools: BindToolsInput[], bound: object): Runnable<BaseMessage[], AIMessageChunk> {
    if (tools.length === 0) return this.#inner.withConfig({ ...bound, tool_choice: undefined } as object);
    if (this.#inner.bindTools) return this.#inner.bindTools(tools, bound);
    throw invalidOption("This model cannot be given tools.", "Pass the chat model itself, with nothing bound to it.");
  }
}

function definitionOf(tool: BindToolsInput): Json {
  const definition = definitions.get(tool) ?? toJson(convertToOpenAITool(tool));
  definitions.set(tool, definition);
  return definition;
}
