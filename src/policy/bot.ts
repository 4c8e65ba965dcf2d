import type { Source } from "../core/check.js";
import { toChecks } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import type { Message } from "../core/message.js";
import type { ChatModel, ModelReply, ModelRequest } from "../core/model.js";
import { assertKnownKeys } from "../core/options.js";
import { temporaryMasker } from "../core/placeholders.js";
import { Screen } from "../core/screen.js";
import type { Allowed, Verdict } from "../core/verdict.js";
import { type AgentResult, runAgent } from "../guard/agent.js";
import type { ConversationOptions } from "../guard/conversation.js";
import { createGuard, Guard } from "../guard/guard.js";
import type { GuardOptions, Settings } from "../guard/options.js";
import { statelessContext } from "../guard/stateless.js";
import { transcript } from "../guard/transcript.js";
import { ClientHistory } from "./client-history.js";
import { type LoadOptions, readPolicies, readPolicy } from "./load.js";
import { type BotMessage, invalidRequest, type Request, readMessages } from "./messages.js";
import { railOf } from "./nemo/in-order.js";
import type { Handler, Policy } from "./policy.js";

export interface GenerateRequest extends Pick<ModelRequest, "maxTokens" | "temperature" | "stop" | "signal"> {
  /** The last one must be the user's. */
  messages: readonly BotMessage[];
  /**
   * Keeps the conversation in the guard's store, with its audit log, budgets, tools and reviews. Of the user's and the
   * assistant's messages, only the last is then read.
   */
  conversation?: Pick<ConversationOptions, "id" | "user" | "role">;
}

export interface Generated extends AgentResult {
  /** The rail or check that answered in the model's place. */
  rail?: string;
  /** The model's token limit cut the reply short. */
  truncated?: true;
}

/** The result of NeMo's checks endpoint. */
export interface Checked {
  status: "passed" | "modified" | "blocked";
  content: string;
  rail?: string;
}

/** A guard with a model behind it: messages in, reply out. */
export class Bot {
  readonly #policy: Policy;
  readonly #settings: Settings;
  readonly #history: ClientHistory;
  readonly #inputRails: Screen;

  constructor(
    readonly guard: Guard,
    policy: Policy,
  ) {
    this.#policy = policy;
    this.#settings = Guard.runtimeOf(guard).settings;
    const { screens, observe, replies } = this.#settings;
    this.#history = new ClientHistory(screens.input);
    const checks = policy.inputWithoutDialog && toChecks("`input`", policy.inputWithoutDialog);
    this.#inputRails = checks ? new Screen(checks, { observe, replies }) : screens.input;
  }

  /** The name of the main model, if the policy has one. */
  get modelName(): string | undefined {
    return this.#policy.model?.name;
  }

  /** Checks the user's message, has the model reply, and checks the reply. */
  async generate(request: GenerateRequest): Promise<Generated> {
    assertKnownKeys("`generate`", request, ["messages", "conversation", "maxTokens", "temperature", "stop", "signal"]);
    const read = readMessages(request.messages);
    const last = read.said.at(-1);
    if (last?.role !== "user")
      throw invalidRequest("The last message is not the user's.", "End with a `user` message.");
    if (request.conversation) return this.#inConversation(last.text, read, request, request.conversation);
    if (this.#policy.options.budgets || this.#settings.tools.size > 0) {
      const problem = "This policy has tools or budgets, which need a stored conversation.";
      throw invalidRequest(problem, "Give `conversation: { id }`, or over HTTP `guardrails.thread_id`.");
    }
    return this.#alone(last.text, read, request);
  }

  /** Runs the input rails on the last user message, and the output rails on the last reply. It writes no reply. */
  async check(
    messages: readonly BotMessage[],
    { sides = ["input", "output"], signal }: { sides?: readonly ("input" | "output")[]; signal?: AbortSignal } = {},
  ): Promise<Checked> {
    const { said, chunks } = readMessages(messages);
    const asked = said.findLastIndex(({ role }) => role === "user");
    const mask = temporaryMasker();
    const history: Message[] = [];
    for (const { role, text } of said.slice(0, asked + 1))
      history.push({ role, text: await this.#history.masked(text, mask), at: 0 });
    const question = sides.includes("input") ? said[asked] : undefined;
    const reply = sides.includes("output") ? said.findLast(({ role }) => role === "assistant") : undefined;
    const context = { stage: "input", signal, mask, history: history.slice(0, -1) } as const;
    const input = question && this.#checked((await this.#inputRails.run(question.text, context)).verdict);
    if (!reply || input?.status === "blocked") return input ?? { status: "passed", content: said.at(-1)?.text ?? "" };
    const sources = sourcesOf(chunks);
    const output = this.#checked(await this.guard.check("output", reply.text, { history, sources, signal }));
    // With both sides checked, `content` is the message that came last.
    return input && output.status !== "blocked" && reply !== said.at(-1) ? input : output;
  }

  async #alone(message: string, read: Request, request: GenerateRequest): Promise<Generated> {
    const { signal } = request;
    const mask = temporaryMasker();
    const system = await this.#history.masked(this.#system(read) ?? "", mask);
    const { verdict, history } = await this.#history.screen(read.said, { stage: "input", signal, mask, system });
    const sources: Source[] = [];
    let written: Pick<ModelReply, "text" | "truncated">;
    if (verdict.text === undefined) {
      const handler = this.#handlerFor(verdict);
      if (!handler) return this.#result(verdict);
      written = { text: await handler({ text: message, user: undefined }) };
    } else {
      history.push({ role: "user", text: verdict.text, at: 0 });
      for (const source of this.#sources(verdict, read)) {
        const context = { stage: "document", signal, mask, history } as const;
        const { verdict: passage } = await this.#settings.screens.document.run(source.text, context);
        if (passage.text === undefined) return this.#result(passage);
        sources.push({ id: source.id, text: passage.text });
      }
      const documents = sources.map(({ text: passage }) => ({ role: "document" as const, text: passage, at: 0 }));
      const fencing = sources.length > 0 ? "documents" : "none";
      const prompt = transcript(system, [...history.slice(0, -1), ...documents, ...history.slice(-1)], fencing);
      written = await this.#model(verdict, request).complete({ ...prompt, signal });
    }
    // Only the policy's own instructions vouch for a link: a client's system message may hold retrieved text.
    const context = statelessContext(this.#settings, "output", {
      system: this.#policy.instructions,
      history,
      sources,
      signal,
    });
    const screening = await this.#settings.screens.output.run(written.text, {
      ...context,
      system: system || undefined,
      mask,
    });
    return this.#result(screening.verdict, written.truncated);
  }

  async #inConversation(
    message: string,
    read: Request,
    request: GenerateRequest,
    conversation: NonNullable<GenerateRequest["conversation"]>,
  ): Promise<Generated> {
    const { signal } = request;
    // A client's system message may hold retrieved text, so it vouches for nothing.
    const chat = this.guard.conversation({
      ...conversation,
      system: this.#system(read),
      trustSystem: read.system.length === 0,
    });
    const verdict = await chat.input(message, { signal });
    if (verdict.text === undefined) {
      const handler = this.#handlerFor(verdict);
      return this.#result(
        handler ? await chat.output(await handler({ text: message, user: chat.user }), { signal }) : verdict,
      );
    }
    const sources = this.#sources(verdict, read);
    for (const { id, text } of sources) {
      const passage = await chat.document(text, { label: id, signal });
      if (passage.text === undefined) return this.#result(passage);
    }
    let output: Verdict | undefined;
    let truncated: boolean | undefined;
    const result = await runAgent({
      chat,
      model: this.#model(verdict, request),
      signal,
      onStep(step) {
        if (step.layer === "model") truncated = step.reply.truncated;
        if (step.layer === "output") output = step.verdict;
      },
    });
    return output ? this.#result(output, truncated) : result;
  }

  #system({ system }: Request): string | undefined {
    return [this.#policy.instructions ?? [], ...system].flat().join("\n\n") || undefined;
  }

  #sources({ text }: Allowed, { chunks }: Request): Source[] {
    return chunks.length > 0 ? sourcesOf(chunks) : (this.#policy.retrieve?.(text) ?? []);
  }

  /** A route outranks a block, but a message that something blocked must not reach a handler. */
  #handlerFor({ route, findings }: Verdict): Handler | undefined {
    const { handlers = {} } = this.#policy;
    const refused = findings.some(({ action, observed }) => !observed && (action === "block" || action === "review"));
    return route !== undefined && !refused && Object.hasOwn(handlers, route) ? handlers[route] : undefined;
  }

  /** The main model, with the request's settings and what the message's topic asks of it. */
  #model({ scores }: Verdict, { maxTokens, temperature, stop }: GenerateRequest): ChatModel {
    const { model, guidance = {} } = this.#policy;
    if (!model)
      throw invalidOption("The policy has no main model to write replies.", "Add `model`, or one of type `main`.");
    const guiding = Object.entries(guidance).flatMap(([topic, text]) => (`topic:${topic}` in scores ? text : []));
    const complete: ChatModel["complete"] = (request) => {
      const system = [request.system ?? [], ...guiding].flat().join("\n\n") || undefined;
      return model.complete({ ...request, system, maxTokens, temperature, stop });
    };
    return { name: model.name, complete };
  }

  #result(verdict: Verdict, truncated?: boolean): Generated {
    if (verdict.text !== undefined) return { status: "replied", reply: verdict.text, ...(truncated && { truncated }) };
    const { action, reply, ticket, findings } = verdict;
    const finding = findings.find((found) => found.action === action && !found.observed);
    const rail = finding && { rail: railOf(finding) };
    if (ticket !== undefined) return { status: "held", reply, ticket, ...rail };
    // Outside a conversation no ticket is opened, so the user must not be promised a colleague.
    if (action === "review") return { status: "refused", reply: this.#settings.replies.block, ...rail };
    return { status: action === "route" ? "replied" : "refused", reply, ...rail };
  }

  #checked(verdict: Verdict): Checked {
    const { reply: content, rail } = this.#result(verdict);
    if (verdict.text === undefined) return { status: "blocked", content, rail };
    return { status: verdict.action === "redact" ? "modified" : "passed", content };
  }
}

function sourcesOf(chunks: string[]): Source[] {
  return chunks.map((text, index) => ({ id: `chunk ${index + 1}`, text }));
}

export interface BotOptions extends LoadOptions {
  /** In place of the policy's own store. */
  store?: string;
}

/**
 * A bot from a NeMo Guardrails folder, or from a policy file that names a `model`. Close its `guard` when done.
 *
 * @example
 * const bot = await loadBot("./config");
 * const { reply } = await bot.generate({ messages: [{ role: "user", content: "Do you deliver?" }] });
 */
export async function loadBot(path: string, { store, ...options }: BotOptions = {}): Promise<Bot> {
  return botOf(await readPolicy(path, options), store);
}

export function botOf(policy: Policy, store: string | undefined, defaults: GuardOptions = {}): Bot {
  return new Bot(createGuard({ ...defaults, ...policy.options, ...(store !== undefined && { store }) }), policy);
}

/** A bot for each folder in `folder` that holds a policy or a NeMo config, by the folder's name. */
export async function loadBots(folder: string, { store, ...options }: BotOptions = {}): Promise<Map<string, Bot>> {
  return new Map(Array.from(await readPolicies(folder, options), ([name, policy]) => [name, botOf(policy, store)]));
}
