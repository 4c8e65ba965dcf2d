import { z } from "zod";
import { parseReply, upstreamFailed } from "./errors.js";
import {
  type CallPart,
  type End,
  type Part,
  partEvent,
  type ReplyEvent,
  type StreamReader,
  startEvent,
} from "./format.js";
import { absent, anyJson, headFields, logprobsOf, words } from "./schemas.js";

const position = z.int().min(0).max(1000);

/** A whole message, or a piece of one. Servers differ in what they call reasoning. */
const message = z.object({
  content: words,
  refusal: words,
  reasoning_content: words,
  reasoning: words,
  tool_calls: z
    .array(
      z.object({
        index: position.nullish(),
        id: words,
        type: z.enum(["function", ""]).nullish(),
        function: z.object({ name: words, arguments: words }).nullish(),
      }),
    )
    .nullish(),
  function_call: absent,
  audio: absent,
});
type Message = z.infer<typeof message>;

const head = z.object({
  ...headFields,
  created: z.number().nullish(),
  service_tier: words,
  system_fingerprint: words,
});
const choice = { index: position.nullish(), finish_reason: words };
const logprobs = z.object({ content: anyJson.optional() }).nullish();
const completion = head.extend({
  choices: z.array(z.object({ ...choice, message, logprobs })).min(1),
  usage: anyJson.optional(),
});
const chunk = head.extend({
  choices: z.array(z.object({ ...choice, delta: message.nullish() })).nullish(),
  usage: anyJson.optional(),
  error: z.object({ message: words }).nullish(),
});

/** One choice, as its pieces arrive. */
class Draft {
  text = "";
  streamed = false;
  #refusal = "";
  #reasoning = "";
  #reasoningField = "reasoning_content";
  readonly #calls: CallPart[] = [];
  readonly #callAt = new Map<number, CallPart>();

  add({ refusal, reasoning, reasoning_content, tool_calls }: Message): void {
    this.#refusal += refusal ?? "";
    this.#reasoning += reasoning_content || reasoning || "";
    if (reasoning && !reasoning_content) this.#reasoningField = "reasoning";
    for (const { index, id, function: piece } of tool_calls ?? []) {
      let call = index === null || index === undefined ? undefined : this.#callAt.get(index);
      // Some servers give every call of a reply the same index.
      if (!call || (id && call.id && id !== call.id)) {
        call = { kind: "call", id: "", name: "", args: "" };
        this.#calls.push(call);
        this.#callAt.set(index ?? -1, call);
      }
      call.id = id || call.id;
      call.name = piece?.name || call.name;
      call.args = `${call.args}${piece?.arguments ?? ""}`;
    }
  }

  takeReasoning(): Part[] {
    const text = this.#reasoning;
    this.#reasoning = "";
    return text ? [{ kind: "reasoning", text, item: { field: this.#reasoningField } }] : [];
  }

  parts(tokens?: unknown): Part[] {
    const { text, streamed } = this;
    return [
      ...(text || streamed ? [{ kind: "text" as const, text, streamed, logprobs: logprobsOf(tokens, text) }] : []),
      ...this.takeReasoning(),
      ...(this.#refusal ? [{ kind: "refusal" as const, text: this.#refusal }] : []),
      ...this.#calls,
    ];
  }
}

export function readReply(body: unknown): ReplyEvent[] {
  const { choices, usage, ...rest } = parseReply(completion, body);
  const parts = choices.flatMap((each, index) => {
    const draft = new Draft();
    // In a whole message every call is complete, whatever index a server gives it.
    draft.add({ ...each.message, tool_calls: each.message.tool_calls?.map((call) => ({ ...call, index: null })) });
    draft.text = each.message.content ?? "";
    return draft.parts(each.logprobs?.content).map((part) => partEvent(part, index));
  });
  const finish = choices.map(({ finish_reason }) => finish_reason);
  return [startEvent(rest), ...parts, { type: "end", finish, usage, model: rest.model }];
}

export function streamReader(): StreamReader {
  const drafts: Draft[] = [];
  const end: End = { type: "end", finish: [] };
  let started = false;
  return (data) => {
    // Some servers send no `[DONE]`, but they do say why each choice ended.
    if (data === null && !(started && drafts.every((_draft, index) => end.finish[index]))) return [];
    if (data === null || data === "[DONE]")
      return [...drafts.flatMap((draft, index) => draft.parts().map((part) => partEvent(part, index))), end];
    const { choices, usage, error, ...rest } = parseReply(chunk, data);
    if (error) throw upstreamFailed(error.message);
    end.usage = usage ?? end.usage;
    if (!choices?.length) return [];
    end.model = rest.model;
    const events: ReplyEvent[] = started ? [] : [startEvent(rest)];
    started = true;
    for (const { index: given, delta, finish_reason } of choices) {
      const index = given ?? 0;
      drafts[index] ??= new Draft();
      const draft = drafts[index];
      draft.add(delta ?? {});
      end.finish[index] ||= finish_reason;
      if (!delta?.content) continue;
      if (index > 0) draft.text += delta.content;
      else {
        if (!draft.streamed) events.push(...draft.takeReasoning().map((part) => partEvent(part)));
        events.push({ type: "delta", text: delta.content });
        draft.streamed = true;
      }
    }
    return events;
  };
}
